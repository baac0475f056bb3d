//! The whole of `tune`: render the references, search, and select the Pareto front.

use super::budget::CostBudget;
use super::front::FrontSelector;
use super::search::{LocalSearch, is_stock};
use super::space;
use crate::compare::evaluator::{EvalSettings, Evaluator};
use crate::compare::method_result::MethodResult;
use crate::compare::pareto::ParetoFront;
use crate::compare::record::Record;
use crate::compare::views::View;
use crate::error::Result;
use crate::progress::Progress;
use crate::raster::{METHODS, MethodSpec};
use crate::sort;
use serde::Serialize;

pub struct Tuner {
    pub views: Vec<View>,
    pub settings: EvalSettings,
    pub budget: CostBudget,
    /// A preset, which restricts the search to its engine's pipeline.
    pub engine: Option<MethodSpec>,
}

#[derive(Debug, Serialize)]
pub struct TuneResult {
    /// Its methods are the Pareto front, by ascending memory. For an engine they include the front of stock settings.
    #[serde(flatten)]
    pub record: Record,
    pub limits: CostBudget,
    /// The number of configurations that were scored.
    pub tried: usize,
    /// The methods that those configurations use.
    pub methods_tried: Vec<&'static str>,
    /// The result of the engine's preset as it was given.
    pub engine: Option<MethodResult>,
}

impl Tuner {
    pub fn run(&self, mut record: Record, progress: &dyn Progress) -> Result<TuneResult> {
        let mut evaluators = Vec::new();
        for view in &self.views {
            let evaluator = Evaluator::render(&view.scene, &self.settings, progress)?;
            record.add_view(&view.name, &evaluator, evaluator.noise_floor()?.map(|floor| floor.score.error));
            evaluators.push(evaluator);
        }
        let (budget, engine) = (self.budget, self.engine.as_ref());
        let mut search = LocalSearch::new(&evaluators, budget, record.ranked_by, progress);
        let baseline = engine.map(|engine| search.evaluate(engine)).transpose()?;
        search.run(space::seeds(&evaluators, engine, budget.shimmer.is_some())?)?;

        let (tried, mut points) = (search.evaluated.len(), search.evaluated);
        let is_tried = |name: &&str| points.iter().any(|point| point.spec.method_names().any(|used| used == *name));
        let methods_tried = METHODS.iter().map(|method| method.name).filter(is_tried).collect();
        let front = || ParetoFront::new(record.ranked_by, record.noise_floor);
        points.retain(|point| point.feasible);
        sort::by(&mut points, |a, b| front().order(&a.result, &b.result));
        let selector = FrontSelector::new(&evaluators, budget.shimmer, progress)?;
        selector.mark(front(), points.iter_mut().filter(|point| is_stock(&point.spec)).collect())?;
        selector.mark(front(), points.iter_mut().collect())?;

        record.methods = points.into_iter().map(|point| point.result).filter(|result| result.best_trade_off).collect();
        record.rank();
        sort::by_key(&mut record.methods, MethodResult::bytes);
        Ok(TuneResult { record, limits: budget, tried, methods_tried, engine: baseline.map(|point| point.result) })
    }
}
