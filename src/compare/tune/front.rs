//! Selects the Pareto front under the limits on shimmer and on visible error.

use super::budget::CostBudget;
use super::search::SearchPoint;
use crate::compare::evaluator::Evaluator;
use crate::compare::motion::FrameSequence;
use crate::compare::pareto::ParetoFront;
use crate::error::Result;
use crate::math::mean;
use crate::progress::{Progress, Silent};
use crate::render::Method;

/// Once this many points with the same method and memory have failed the shimmer limit, the rest are skipped.
const MAX_SHIMMER_FAILURES: usize = 2;
/// Shimmer is measured in at most this many views, evenly spread.
const MOST_VIEWS: usize = 3;

/// Shimmer takes fourteen renders, so it is measured only for points that would otherwise join the front.
pub struct FrontSelector<'a> {
    /// The shimmer path and the turning one.
    paths: Vec<[FrameSequence<'a>; 2]>,
    budget: CostBudget,
    progress: &'a dyn Progress,
}

impl<'a> FrontSelector<'a> {
    pub fn new(evaluators: &'a [Evaluator], budget: CostBudget, progress: &'a dyn Progress) -> Result<Self> {
        let lit: Vec<_> = evaluators.iter().filter(|it| evaluators.len() == 1 || !it.is_all_umbra()).collect();
        let chosen = lit.iter().step_by(lit.len().div_ceil(MOST_VIEWS).max(1)).filter(|_| budget.shimmer.is_some());
        let paths = chosen.map(|it| Ok([FrameSequence::shimmer(it, progress)?, FrameSequence::turning(it, progress)?]));
        Ok(Self { paths: paths.collect::<Result<_>>()?, budget, progress })
    }

    /// Sets `best_trade_off` on those of `points` that join `front`: for each size of memory, the first that can.
    pub fn mark(&self, mut front: ParetoFront, points: Vec<&mut SearchPoint>) -> Result<()> {
        self.progress.begin("selecting the Pareto front", points.len() as u64);
        let (mut failed, mut filled) = (Vec::new(), None);
        for point in points {
            self.progress.advance(1);
            let group = (point.spec.name().to_owned(), point.result.bytes());
            let failures = failed.iter().filter(|other| **other == group).count();
            let is_within = |point: &SearchPoint| self.budget.broken_by(&point.result).is_empty();
            if filled == Some(group.1)
                || !front.admits(&point.result)
                || failures >= MAX_SHIMMER_FAILURES
                || !is_within(point)
            {
                continue;
            }
            self.measure_shimmer(point)?;
            if is_within(point) {
                front.insert(&point.result);
                (point.result.best_trade_off, filled) = (true, Some(group.1));
            } else {
                failed.push(group);
            }
        }
        Ok(())
    }

    pub fn measure_shimmer(&self, SearchPoint { spec, result, .. }: &mut SearchPoint) -> Result<()> {
        if result.shimmer.is_none() && !self.paths.is_empty() {
            let measure = |path: usize| {
                let scores = self
                    .paths
                    .iter()
                    .map(|paths| Ok(paths[path].measure(&Method::RealTime(spec.clone()), &Silent)?.flicker));
                scores.collect::<Result<Vec<_>>>().map(|scores| Some(mean(scores.into_iter())))
            };
            (result.shimmer, result.turn_shimmer) = (measure(0)?, measure(1)?);
        }
        Ok(())
    }
}
