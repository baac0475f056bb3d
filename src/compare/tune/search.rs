//! Coordinate descent over a method's options, with every evaluation cached.

use super::budget::CostBudget;
use super::objective::Objective;
use super::space::{self, RESOLUTIONS, Relief};
use crate::compare::evaluator::Evaluator;
use crate::compare::method_result::{MethodResult, ViewResult};
use crate::compare::pareto::ParetoFront;
use crate::compare::views::View;
use crate::error::Result;
use crate::progress::{Progress, Silent};
use crate::raster::shared::RESOLUTION;
use crate::raster::{self, MethodSpec};
use crate::render::Method;
use crate::sort;

/// This many of the most accurate seeds are refined, beside those on the Pareto front.
const MOST_ACCURATE: usize = 2;
/// A change is kept only if it lowers the objective by at least this fraction of the error.
const MIN_IMPROVEMENT: f64 = 0.02;
/// No engine offers a smaller map, and one is not worth custom code.
const MIN_ENGINE_RESOLUTION: usize = 256;

/// One evaluated configuration.
#[derive(Clone)]
pub struct SearchPoint {
    pub spec: MethodSpec,
    pub result: MethodResult,
    /// Whether its cost is within the budget. If not, its result stops as soon as that is known.
    pub feasible: bool,
}

impl SearchPoint {
    /// This point under the name of `spec`, which resolves to the same options.
    fn respelled(&self, spec: &MethodSpec) -> Self {
        let warnings = self.result.warnings.iter().map(|warning| warning.replacen(self.spec.text(), spec.text(), 1));
        let (name, custom_code) = (spec.to_string(), spec.custom_code());
        let result = MethodResult { name, custom_code, warnings: warnings.collect(), ..self.result.clone() };
        Self { spec: spec.clone(), result, feasible: self.feasible }
    }
}

/// Whether `spec` is a preset that its engine can match without custom code.
pub fn is_stock(spec: &MethodSpec) -> bool {
    spec.custom_code().is_some_and(|custom| custom.is_empty())
}

pub struct LocalSearch<'a> {
    views: &'a [View],
    evaluators: &'a [Evaluator],
    budget: CostBudget,
    objective: Objective,
    progress: &'a dyn Progress,
    pub evaluated: Vec<SearchPoint>,
}

impl<'a> LocalSearch<'a> {
    pub fn new(
        (views, evaluators): (&'a [View], &'a [Evaluator]),
        budget: CostBudget,
        objective: Objective,
        progress: &'a dyn Progress,
    ) -> Self {
        Self { views, evaluators, budget, objective, progress, evaluated: Vec::new() }
    }

    /// Evaluates each seed, refines the promising ones, and sweeps those over every resolution.
    pub fn run(&mut self, seeds: Vec<MethodSpec>) -> Result<()> {
        self.progress.begin("trying each method", seeds.len() as u64);
        let mut starts = Vec::new();
        for seed in seeds {
            starts.extend(self.make_feasible(&seed)?);
            self.progress.advance(1);
        }
        let (stock, custom) = starts.into_iter().partition(|start| is_stock(&start.spec));
        let promising: Vec<_> = [stock, custom].into_iter().flat_map(|starts| self.promising(starts)).collect();
        self.progress.begin("tuning the best", promising.len() as u64);
        for start in promising {
            let refined = self.descend(start)?;
            // The best filter and bias depend on the texel size.
            if let Some(best) = self.sweep_resolution(&refined)? {
                self.descend(best)?;
            }
            self.progress.advance(1);
        }
        Ok(())
    }

    fn evaluate(&mut self, spec: &MethodSpec) -> Result<SearchPoint> {
        if let Some(cached) = self.evaluated.iter().find(|point| point.spec == *spec) {
            return Ok(cached.clone());
        }
        // The same options can be written in another order, or with a default spelled out.
        let is_same = |point: &&SearchPoint| point.spec.name() == spec.name() && point.spec.options() == spec.options();
        let point = match self.evaluated.iter().filter(|point| point.feasible).find(is_same) {
            Some(same) => same.respelled(spec),
            None => self.score(spec, false)?,
        };
        self.evaluated.push(point.clone());
        Ok(point)
    }

    /// Unless it is to be `whole`, it stops as soon as `spec` is known to be over the budget.
    pub fn score(&self, spec: &MethodSpec, whole: bool) -> Result<SearchPoint> {
        let mut result = MethodResult {
            name: spec.to_string(),
            custom_code: spec.custom_code(),
            basis: spec.basis(),
            ..MethodResult::default()
        };
        let least = self.evaluators.iter().map(|it| raster::least_cost(&it.scene, spec, &it.receivers));
        if let Some(cost) = least.filter(|_| !whole).find(|cost| !self.budget.admits(cost)) {
            let result = MethodResult { cost: Some(cost), ..result };
            return Ok(SearchPoint { spec: spec.clone(), result, feasible: false });
        }
        let mut feasible = true;
        for (view, evaluator) in self.views.iter().zip(self.evaluators) {
            let evaluation = evaluator.evaluate_method(&Method::RealTime(spec.clone()), &Silent)?;
            feasible &= evaluation.cost.is_some_and(|cost| self.budget.admits(&cost));
            let (score, name, is_all_umbra) = (evaluation.score, view.name.clone(), evaluator.is_all_umbra());
            let artefacts =
                if feasible || whole { evaluator.artefacts(&evaluation).shares } else { Default::default() };
            let own = ViewResult { score, artefacts, name, is_all_umbra, ..ViewResult::default() };
            result.add_view(own, evaluation.cost, evaluation.warnings);
            if !(feasible || whole) {
                // The cost that is reported must be the one that broke the budget.
                result.cost = evaluation.cost;
                break;
            }
        }
        Ok(SearchPoint { spec: spec.clone(), result, feasible })
    }

    fn error(&self, point: &SearchPoint) -> f64 {
        self.objective.of(&point.spec, &point.result)
    }

    /// What another point's objective must be under to replace `point`.
    fn threshold(&self, point: &SearchPoint) -> f64 {
        self.error(point) - MIN_IMPROVEMENT * point.result.error(self.objective.ranking)
    }

    /// Makes `seed` cheaper step by step until it is within the budget. `None` if it never is.
    fn make_feasible(&mut self, seed: &MethodSpec) -> Result<Option<SearchPoint>> {
        let mut point = self.evaluate(seed)?;
        let work_budget = CostBudget { bytes: u64::MAX, ..self.budget };
        for (relief, fallback) in space::fallbacks(seed, self.evaluators) {
            let would_help = match relief {
                Relief::Memory => point.result.bytes().is_some_and(|bytes| bytes > self.budget.bytes),
                Relief::Work => !point.feasible && !point.result.cost.is_some_and(|cost| work_budget.admits(&cost)),
                Relief::Both => !point.feasible,
            };
            if would_help && let Some(cheaper) = space::apply(&point.spec, &[fallback]) {
                point = self.evaluate(&cheaper)?;
            }
        }
        Ok(point.feasible.then_some(point))
    }

    /// The starting points that are worth refining.
    fn promising(&self, mut starts: Vec<SearchPoint>) -> Vec<SearchPoint> {
        // Of starts that give the same shadow, as all do in a scene with nothing translucent, the cheapest is kept.
        sort::by(&mut starts, |a, b| {
            self.error(a).total_cmp(&self.error(b)).then(a.result.bytes().cmp(&b.result.bytes()))
        });
        starts.dedup_by(|a, b| self.error(a) == self.error(b));
        let accurate = starts.get(MOST_ACCURATE).map_or(f64::INFINITY, |start| self.error(start));
        let mut front = ParetoFront::new(self.objective.ranking, 0.0);
        sort::by(&mut starts, |a, b| front.order(&a.result, &b.result));
        starts.retain(|start| {
            let on_front = front.admits(&start.result);
            if on_front {
                front.insert(&start.result);
            }
            // An engine's default mips and culling can hide how good a method is, so all of its starts are refined.
            let starts_badly = start.spec.is_preset() || start.spec.tune_spaces().iter().any(|it| it.needs_filtering);
            on_front || self.error(start) < accurate || starts_badly
        });
        starts
    }

    /// Keeps the best alternative of each knob in turn. A stock configuration moves only to other stock ones.
    fn descend(&mut self, mut best: SearchPoint) -> Result<SearchPoint> {
        for knob in space::knobs(&best.spec, self.evaluators) {
            let (from, threshold) = (best.spec.clone(), self.threshold(&best));
            for spec in knob.0.iter().filter_map(|alternative| space::apply(&from, alternative)) {
                if is_stock(&from) && !is_stock(&spec) {
                    continue;
                }
                let point = self.evaluate(&spec)?;
                if point.feasible && self.error(&point) < threshold.min(self.error(&best)) {
                    best = point;
                }
            }
        }
        Ok(best)
    }

    /// Evaluates `start` at each resolution that memory allows, until more no longer helps, and returns the best.
    fn sweep_resolution(&mut self, start: &SearchPoint) -> Result<Option<SearchPoint>> {
        let mut best: Option<SearchPoint> = None;
        let smallest = if start.spec.is_preset() { MIN_ENGINE_RESOLUTION } else { 0 };
        for resolution in RESOLUTIONS.into_iter().filter(|&resolution| resolution >= smallest) {
            let spec = space::apply(&start.spec, &[RESOLUTION.set(resolution)]).unwrap_or_else(|| start.spec.clone());
            if is_stock(&start.spec) && !is_stock(&spec) {
                continue;
            }
            let point = self.evaluate(&spec)?;
            let Some(cost) = point.result.cost.filter(|_| point.feasible) else { break };
            let helps = best.as_ref().is_none_or(|it| self.error(&point) < self.threshold(it));
            if helps {
                best = Some(point);
            }
            // Only the maps grow with the resolution, and not a voxel grid or a BVH.
            let map_bytes = if spec.has_own_map() { cost.bytes } else { cost.depth_bytes };
            let all_grow = spec.settings().lamp_resolution.is_none();
            if all_grow && 4 * map_bytes > self.budget.bytes || (!helps && resolution >= 1024) {
                break;
            }
        }
        Ok(best)
    }
}
