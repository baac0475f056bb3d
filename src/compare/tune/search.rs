//! Coordinate descent over a method's options, with every evaluation cached.

use super::budget::CostBudget;
use super::space::{self, RESOLUTIONS, Relief};
use crate::compare::evaluator::Evaluator;
use crate::compare::method_result::{MethodResult, Ranking};
use crate::compare::pareto::ParetoFront;
use crate::error::Result;
use crate::progress::{Progress, Silent};
use crate::raster::MethodSpec;
use crate::raster::shared::RESOLUTION;
use crate::render::Method;
use crate::sort;

/// This many of the most accurate seeds are refined, beside those on the Pareto front.
const MOST_ACCURATE: usize = 2;
/// A change is kept only if it lowers the error by at least this fraction.
const MIN_IMPROVEMENT: f64 = 0.02;
/// No engine offers a smaller map, and one is not worth custom code.
const MIN_ENGINE_RESOLUTION: usize = 256;

/// One evaluated configuration.
#[derive(Clone)]
pub struct SearchPoint {
    pub spec: MethodSpec,
    pub result: MethodResult,
    /// Whether it is within the budget, apart from shimmer.
    pub feasible: bool,
}

/// Whether `spec` is a preset that its engine can match without custom code.
pub fn is_stock(spec: &MethodSpec) -> bool {
    spec.custom_code().is_some_and(|custom| custom.is_empty())
}

pub struct LocalSearch<'a> {
    evaluators: &'a [Evaluator],
    budget: CostBudget,
    ranking: Ranking,
    progress: &'a dyn Progress,
    pub evaluated: Vec<SearchPoint>,
}

impl<'a> LocalSearch<'a> {
    pub fn new(evaluators: &'a [Evaluator], budget: CostBudget, ranking: Ranking, progress: &'a dyn Progress) -> Self {
        Self { evaluators, budget, ranking, progress, evaluated: Vec::new() }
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

    pub fn evaluate(&mut self, spec: &MethodSpec) -> Result<SearchPoint> {
        if let Some(cached) = self.evaluated.iter().find(|point| point.spec == *spec) {
            return Ok(cached.clone());
        }
        let mut result =
            MethodResult { name: spec.to_string(), custom_code: spec.custom_code(), ..MethodResult::default() };
        let mut feasible = true;
        for evaluator in self.evaluators {
            let evaluation = evaluator.evaluate_method(&Method::RealTime(spec.clone()), &Silent)?;
            feasible &= evaluation.cost.is_some_and(|cost| self.budget.admits(&cost));
            result.add_view(&evaluation.score, evaluation.cost, evaluation.warnings);
        }
        let point = SearchPoint { spec: spec.clone(), result, feasible };
        self.evaluated.push(point.clone());
        Ok(point)
    }

    fn error(&self, point: &SearchPoint) -> f64 {
        point.result.error(self.ranking)
    }

    /// Makes `seed` cheaper step by step until it is within the budget. `None` if it never is.
    fn make_feasible(&mut self, seed: &MethodSpec) -> Result<Option<SearchPoint>> {
        let mut point = self.evaluate(seed)?;
        let work_budget = CostBudget { bytes: u64::MAX, ..self.budget };
        for (relief, fallback) in space::fallbacks(seed) {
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
        let mut front = ParetoFront::new(self.ranking, 0.0);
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
            let (from, threshold) = (best.spec.clone(), self.error(&best) * (1.0 - MIN_IMPROVEMENT));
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
            let helps = best.as_ref().is_none_or(|it| self.error(&point) < self.error(it) * (1.0 - MIN_IMPROVEMENT));
            if helps {
                best = Some(point);
            }
            // Only the maps grow with the resolution, and not a voxel grid or a BVH.
            let map_bytes = if spec.has_own_map() { cost.bytes } else { cost.depth_bytes };
            if 4 * map_bytes > self.budget.bytes || (!helps && resolution >= 1024) {
                break;
            }
        }
        Ok(best)
    }
}
