//! Selects the Pareto front under a limit on shimmer.

use super::search::SearchPoint;
use crate::compare::evaluator::Evaluator;
use crate::compare::pareto::ParetoFront;
use crate::compare::shimmer::ShimmerSequence;
use crate::error::Result;
use crate::math::mean;
use crate::progress::{Progress, Silent};

/// Once this many points with the same method and memory have failed the shimmer limit, the rest are skipped.
const MAX_SHIMMER_FAILURES: usize = 2;

/// Shimmer takes nine renders, so it is measured only for points that would otherwise join the front.
pub struct FrontSelector<'a> {
    sequences: Vec<ShimmerSequence<'a>>,
    max_shimmer: Option<f32>,
    progress: &'a dyn Progress,
}

impl<'a> FrontSelector<'a> {
    pub fn new(evaluators: &'a [Evaluator], max_shimmer: Option<f32>, progress: &'a dyn Progress) -> Result<Self> {
        let sequences =
            evaluators.iter().filter(|_| max_shimmer.is_some()).map(|it| ShimmerSequence::new(it, progress));
        Ok(Self { sequences: sequences.collect::<Result<_>>()?, max_shimmer, progress })
    }

    /// Sets `best_trade_off` on those of `points` that join `front`. They must be sorted in its order.
    pub fn mark(&self, mut front: ParetoFront, points: Vec<&mut SearchPoint>) -> Result<()> {
        self.progress.begin("selecting the Pareto front", points.len() as u64);
        let mut failed = Vec::new();
        for point in points {
            self.progress.advance(1);
            let group = (point.spec.name().to_owned(), point.result.bytes());
            let failures = failed.iter().filter(|other| **other == group).count();
            if !front.admits(&point.result) || failures >= MAX_SHIMMER_FAILURES {
                continue;
            }
            if self.is_stable(point)? {
                front.insert(&point.result);
                point.result.best_trade_off = true;
            } else {
                failed.push(group);
            }
        }
        Ok(())
    }

    fn is_stable(&self, SearchPoint { spec, result, .. }: &mut SearchPoint) -> Result<bool> {
        let Some(limit) = self.max_shimmer else { return Ok(true) };
        if result.shimmer.is_none() {
            let scores = self.sequences.iter().map(|sequence| Ok(sequence.shimmer(spec, &Silent)?.score));
            result.shimmer = Some(mean(scores.collect::<Result<Vec<_>>>()?.into_iter()));
        }
        Ok(result.shimmer.is_some_and(|shimmer| shimmer <= limit.into()))
    }
}
