//! Selects the Pareto front under the limits on shimmer and on visible error.

use super::budget::CostBudget;
use super::objective::{Objective, SevereArtefacts};
use super::search::{SearchPoint, is_stock};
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
/// Shadowing too much never leaks, so leaks are accepted if the objective is this many times higher without them.
const LEAK_FREE_FACTOR: f64 = 1.2;

/// Drops each point whose maps refit if a steady one within the budget is as good. The front ranks by error alone, so
/// it would not see the price of refitting.
pub fn drop_refitting(points: &mut Vec<SearchPoint>, objective: Objective, budget: CostBudget) {
    let figures = |it: &SearchPoint| {
        (it.result.bytes(), SevereArtefacts::of(&it.result), !is_stock(&it.spec), objective.of(&it.spec, &it.result))
    };
    let fits = |it: &SearchPoint| it.feasible && budget.broken_by(&it.result).is_empty();
    let steady: Vec<_> = points.iter().filter(|it| fits(it) && !objective.refits(&it.spec)).map(figures).collect();
    points.retain(|point| {
        let own = figures(point);
        let is_beaten = steady.iter().any(|it| it.0 <= own.0 && it.1 <= own.1 && it.2 <= own.2 && it.3 < own.3);
        !(point.feasible && objective.refits(&point.spec) && is_beaten)
    });
}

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

    /// Marks the front of the `points` with the mildest artefacts that has any within the budget.
    /// Returns a note if those are not free of them.
    pub fn select(
        &self,
        points: &mut [SearchPoint],
        price: &dyn Fn(&SearchPoint) -> f64,
        front: &dyn Fn() -> ParetoFront,
    ) -> Result<Option<String>> {
        let artefacts = |point: &SearchPoint| SevereArtefacts::of(&point.result);
        let best = |kind| points.iter().filter(|it| it.feasible && artefacts(it) == kind).map(price).reduce(f64::min);
        let tolerated = match best(SevereArtefacts::NEITHER).zip(best(SevereArtefacts::LEAKS)) {
            Some((clean, leaking)) if clean > LEAK_FREE_FACTOR * leaking => SevereArtefacts::LEAKS,
            _ => SevereArtefacts::NEITHER,
        };
        for (mildest, unavoidable) in [
            (SevereArtefacts::NEITHER, None),
            (SevereArtefacts::LEAKS, Some("both visible acne and leaks")),
            (SevereArtefacts::ACNE, Some("visible acne")),
            (SevereArtefacts::BOTH, Some("visible acne or leaks")),
        ] {
            let is_eligible =
                |it: &&mut SearchPoint| it.feasible && (mildest..=mildest.max(tolerated)).contains(&artefacts(it));
            self.mark(front(), points.iter_mut().filter(is_eligible).filter(|it| is_stock(&it.spec)).collect())?;
            self.mark(front(), points.iter_mut().filter(is_eligible).collect())?;
            if let Some(worst) = points.iter().filter(|it| it.result.best_trade_off).map(artefacts).max() {
                let note = unavoidable.map(|it| format!("no setting that was tried within the budget is free of {it}"));
                let accepted = "settings with visible leaks are listed, because those without are far less accurate";
                return Ok(note.or((worst > mildest).then(|| accepted.to_owned())));
            }
        }
        Ok(None)
    }

    /// Sets `best_trade_off` on those of `points` that join `front`: for each size of memory, the first that can.
    fn mark(&self, mut front: ParetoFront, points: Vec<&mut SearchPoint>) -> Result<()> {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compare::method_result::{MethodResult, Ranking, ViewResult};
    use crate::metrics::Score;
    use crate::raster::Cost;

    fn point(spec: &str, error: f64, visible: f64) -> SearchPoint {
        let (mut result, score) = (MethodResult::default(), Score { error, visible, ..Score::default() });
        result.add_view(ViewResult { score, ..ViewResult::default() }, Some(Cost::default()), Vec::new());
        SearchPoint { spec: spec.parse().unwrap(), result, feasible: true }
    }

    #[test]
    fn a_setting_over_the_limit_on_visible_error_displaces_none_within_it() {
        let objective = Objective { ranking: Ranking::default(), has_turning_camera: true };
        for (limit, winner) in [(None, 0.1), (Some(0.03), 0.2)] {
            let budget = CostBudget { visible: limit, ..CostBudget::of(None) };
            let mut points = vec![point("colored:distance=10,snap=true", 0.1, 0.05), point("colored", 0.2, 0.01)];
            assert_eq!([0, 1].map(|index| objective.refits(&points[index].spec)), [false, true]);
            drop_refitting(&mut points, objective, budget);
            let (price, front) = (|_: &SearchPoint| 1.0, || ParetoFront::new(Ranking::default(), 0.0));
            FrontSelector::new(&[], budget, &Silent).unwrap().select(&mut points, &price, &front).unwrap();
            points.retain(|point| point.result.best_trade_off);
            assert_eq!(points.iter().map(|point| point.result.error(Ranking::default())).collect::<Vec<_>>(), [winner]);
        }
    }
}
