//! Searches methods and options for the best trade-offs of error against memory, within an allowance.

mod allowance;
mod search;
mod space;

pub use allowance::{Allowance, Target};

use super::evaluator::{EvalSettings, Evaluator};
use super::method_result::MethodResult;
use super::pareto::ParetoFront;
use super::record::Record;
use super::shimmer::ShimmerSequence;
use super::views::View;
use crate::error::Result;
use crate::math::mean;
use crate::progress::{Progress, Silent};
use crate::raster::Spec;
use search::{Search, SearchPoint, is_stock};
use serde::Serialize;

/// How many candidates of one method and memory may shimmer too much before the rest are passed over.
const CHANCES: usize = 2;

/// What to search.
pub struct Tuning {
    pub views: Vec<View>,
    pub terms: EvalSettings,
    pub allowance: Allowance,
    /// A preset, to search only what could be built in its engine.
    pub engine: Option<Spec>,
}

/// What a search found.
#[derive(Debug, Serialize)]
pub struct Tuned {
    /// Its methods are the best trade-offs, from the least memory up; for an engine, the best stock ones too.
    #[serde(flatten)]
    pub record: Record,
    pub limits: Allowance,
    pub tried: usize,
    /// The engine as it comes.
    pub engine: Option<MethodResult>,
}

impl Tuning {
    pub fn run(&self, mut record: Record, progress: &dyn Progress) -> Result<Tuned> {
        let mut judges = Vec::new();
        for view in &self.views {
            let judge = Evaluator::render(&view.scene, &self.terms, progress)?;
            record.add_view(&view.name, &judge, judge.noise_floor()?.map(|floor| floor.score.error));
            judges.push(judge);
        }
        let (allowance, engine) = (self.allowance, self.engine.as_ref());
        let knobs = space::knobs(&judges, engine.is_some());
        let mut search =
            Search { judges: &judges, allowance, ranking: record.ranked_by, knobs, tried: Vec::new(), progress };
        let engine_as_it_comes = engine.map(|engine| search.evaluate(engine)).transpose()?;
        search.explore(space::seeds(&judges, engine, allowance.shimmer.is_some())?)?;

        let tried = search.tried.len();
        let mut fitting: Vec<_> = search.tried.into_iter().filter(|candidate| candidate.fits).collect();
        let motions =
            judges.iter().filter(|_| allowance.shimmer.is_some()).map(|judge| ShimmerSequence::new(judge, progress));
        let choice = Choice { motions: motions.collect::<Result<_>>()?, most_shimmer: allowance.shimmer, progress };
        let frontier = || ParetoFront::new(record.ranked_by, record.noise_floor);
        fitting.sort_by(|a, b| frontier().order(&a.standing, &b.standing));
        choice.mark(frontier(), fitting.iter_mut().filter(|candidate| is_stock(&candidate.spec)))?;
        choice.mark(frontier(), fitting.iter_mut())?;

        record.methods = fitting.into_iter().map(|it| it.standing).filter(|it| it.best_trade_off).collect();
        record.rank();
        record.methods.sort_by_key(MethodResult::bytes);
        Ok(Tuned { record, limits: allowance, tried, engine: engine_as_it_comes.map(|engine| engine.standing) })
    }
}

/// Picks the best trade-offs. Shimmer takes nine renders, so it is measured only for those about to be picked.
struct Choice<'a> {
    motions: Vec<ShimmerSequence<'a>>,
    most_shimmer: Option<f32>,
    progress: &'a dyn Progress,
}

impl Choice<'_> {
    /// `candidates` come in the frontier's order.
    fn mark<'c>(&self, mut frontier: ParetoFront, candidates: impl Iterator<Item = &'c mut SearchPoint>) -> Result<()> {
        let candidates: Vec<_> = candidates.collect();
        self.progress.begin("choosing", candidates.len() as u64);
        let mut unsteady = Vec::new();
        for candidate in candidates {
            self.progress.advance(1);
            let kind = (candidate.spec.name().to_owned(), candidate.standing.bytes());
            let failures = unsteady.iter().filter(|other| **other == kind).count();
            if !frontier.admits(&candidate.standing) || failures >= CHANCES {
                continue;
            }
            if self.is_steady(candidate)? {
                frontier.insert(&candidate.standing);
                candidate.standing.best_trade_off = true;
            } else {
                unsteady.push(kind);
            }
        }
        Ok(())
    }

    fn is_steady(&self, SearchPoint { spec, standing, .. }: &mut SearchPoint) -> Result<bool> {
        let Some(most) = self.most_shimmer else { return Ok(true) };
        if standing.shimmer.is_none() {
            let scores = self.motions.iter().map(|motion| Ok(motion.shimmer(spec, &Silent)?.score));
            standing.shimmer = Some(mean(scores.collect::<Result<Vec<_>>>()?.into_iter()));
        }
        Ok(standing.shimmer.is_some_and(|shimmer| shimmer <= most.into()))
    }
}
