//! Tries methods and options, and remembers how each came out.

use super::allowance::Allowance;
use super::space::{self, RESOLUTIONS, Setting};
use crate::compare::evaluator::Evaluator;
use crate::compare::method_result::{MethodResult, Ranking};
use crate::compare::pareto::ParetoFront;
use crate::error::Result;
use crate::progress::{Progress, Silent};
use crate::raster::Spec;
use crate::render::Method;

/// Beside those that are best for their memory, this many of the most accurate starts are refined.
const MOST_ACCURATE: usize = 2;
/// An option that lowers the error by less than this share is not worth its place in the answer.
const WORTHWHILE: f64 = 0.02;
/// No preset offers a smaller map, and one is not worth custom code.
const SMALLEST_IN_AN_ENGINE: usize = 256;

#[derive(Clone)]
pub struct SearchPoint {
    pub spec: Spec,
    pub standing: MethodResult,
    /// Whether it is within the allowance, shimmer aside.
    pub fits: bool,
}

/// Whether an engine does it by its settings alone.
pub fn is_stock(spec: &Spec) -> bool {
    spec.custom_code().is_some_and(|custom| custom.is_empty())
}

pub struct Search<'a> {
    pub judges: &'a [Evaluator],
    pub allowance: Allowance,
    pub ranking: Ranking,
    pub knobs: Vec<Vec<Setting>>,
    pub tried: Vec<SearchPoint>,
    pub progress: &'a dyn Progress,
}

impl Search<'_> {
    /// Tries each seed, tunes the promising ones a knob at a time, and then tries those at every resolution.
    pub fn explore(&mut self, seeds: Vec<Spec>) -> Result<()> {
        self.progress.begin("trying each method", seeds.len() as u64);
        let mut starts = Vec::new();
        for seed in seeds {
            starts.extend(self.shrink_to_fit(&seed)?);
            self.progress.advance(1);
        }
        let (stock, custom) = starts.into_iter().partition(|start| is_stock(&start.spec));
        let promising: Vec<_> = [stock, custom].into_iter().flat_map(|starts| self.promising(starts)).collect();
        self.progress.begin("tuning the best", promising.len() as u64);
        for start in promising {
            let tuned = self.descend(start)?;
            // The best filter and bias depend on the texel's size.
            if let Some(largest) = self.sweep(&tuned)? {
                self.descend(largest)?;
            }
            self.progress.advance(1);
        }
        Ok(())
    }

    pub fn evaluate(&mut self, spec: &Spec) -> Result<SearchPoint> {
        if let Some(known) = self.tried.iter().find(|known| known.spec == *spec) {
            return Ok(known.clone());
        }
        let mut standing =
            MethodResult { name: spec.to_string(), custom_code: spec.custom_code(), ..MethodResult::default() };
        let mut fits = true;
        for judge in self.judges {
            let trial = judge.evaluate_method(&Method::RealTime(spec.clone()), &Silent)?;
            fits &= trial.cost.is_some_and(|cost| self.allowance.admits(&cost));
            standing.add_view(&trial.score, trial.cost, trial.warnings);
        }
        let candidate = SearchPoint { spec: spec.clone(), standing, fits };
        self.tried.push(candidate.clone());
        Ok(candidate)
    }

    fn error(&self, candidate: &SearchPoint) -> f64 {
        candidate.standing.error(self.ranking)
    }

    /// `seed`, made cheaper step by step until it fits.
    fn shrink_to_fit(&mut self, seed: &Spec) -> Result<Option<SearchPoint>> {
        let mut candidate = self.evaluate(seed)?;
        let savings = [("filter", "hard"), ("cascades", "1"), ("samples", "1"), ("grid", "64"), ("resolution", "256")];
        let last_resorts = [("grid", "32"), ("resolution", "128"), ("resolution", "64")];
        for (key, value) in savings.into_iter().chain(last_resorts) {
            let over_memory = candidate.standing.bytes().is_some_and(|bytes| bytes > self.allowance.bytes);
            let would_help = match key {
                "grid" | "resolution" => over_memory,
                "filter" | "samples" => !candidate.fits && !self.fits_but_for_memory(&candidate),
                _ => !candidate.fits,
            };
            if let Some(cheaper) = space::apply(&candidate.spec, &vec![(key, value.to_owned())]).filter(|_| would_help)
            {
                candidate = self.evaluate(&cheaper)?;
            }
        }
        Ok(candidate.fits.then_some(candidate))
    }

    fn fits_but_for_memory(&self, candidate: &SearchPoint) -> bool {
        candidate.standing.cost.is_some_and(|cost| Allowance { bytes: u64::MAX, ..self.allowance }.admits(&cost))
    }

    fn promising(&self, mut starts: Vec<SearchPoint>) -> Vec<SearchPoint> {
        // Starts that draw the same shadow, as all do in a scene with nothing translucent, count as the cheapest.
        starts
            .sort_by(|a, b| self.error(a).total_cmp(&self.error(b)).then(a.standing.bytes().cmp(&b.standing.bytes())));
        starts.dedup_by(|a, b| self.error(a) == self.error(b));
        let accurate = starts.get(MOST_ACCURATE).map_or(f64::INFINITY, |start| self.error(start));
        let mut frontier = ParetoFront::new(self.ranking, 0.0);
        starts.sort_by(|a, b| frontier.order(&a.standing, &b.standing));
        starts.retain(|start| {
            let leads = frontier.admits(&start.standing);
            if leads {
                frontier.insert(&start.standing);
            }
            // A dither is poor until it is filtered, so it always gets a chance.
            leads || self.error(start) < accurate || start.spec.option("pattern").is_some()
        });
        starts
    }

    /// Keeps the best setting of each knob in turn. Stock settings lead only to stock settings.
    fn descend(&mut self, mut best: SearchPoint) -> Result<SearchPoint> {
        for knob in self.knobs.clone() {
            let (from, to_beat) = (best.spec.clone(), self.error(&best) * (1.0 - WORTHWHILE));
            for spec in knob.iter().filter_map(|setting| space::apply(&from, setting)) {
                if is_stock(&from) && !is_stock(&spec) {
                    continue;
                }
                let rival = self.evaluate(&spec)?;
                if rival.fits && self.error(&rival) < to_beat.min(self.error(&best)) {
                    best = rival;
                }
            }
        }
        Ok(best)
    }

    /// Tries `tuned` at each resolution that memory allows, until more no longer helps, and returns the best.
    fn sweep(&mut self, tuned: &SearchPoint) -> Result<Option<SearchPoint>> {
        let mut best: Option<SearchPoint> = None;
        let smallest = if tuned.spec.preset().is_some() { SMALLEST_IN_AN_ENGINE } else { 0 };
        for side in RESOLUTIONS.into_iter().filter(|&side| side >= smallest) {
            let spec = space::apply(&tuned.spec, &space::resolution(side)).unwrap_or_else(|| tuned.spec.clone());
            if is_stock(&tuned.spec) && !is_stock(&spec) {
                continue;
            }
            let candidate = self.evaluate(&spec)?;
            let Some(cost) = candidate.standing.cost.filter(|_| candidate.fits) else { break };
            let helps = best.as_ref().is_none_or(|it| self.error(&candidate) < self.error(it) * (1.0 - WORTHWHILE));
            if helps {
                best = Some(candidate);
            }
            let next_bytes = if spec.option("grid").is_some() { cost.depth_bytes } else { cost.bytes } * 4;
            if next_bytes > self.allowance.bytes || (!helps && side >= 1024) {
                break;
            }
        }
        Ok(best)
    }
}
