//! The whole of `tune`: render the references, search, and select the Pareto front.

use super::budget::{BrokenLimit, CostBudget};
use super::front::{FrontSelector, drop_refitting};
use super::objective::Objective;
use super::search::{LocalSearch, SearchPoint};
use super::space;
use crate::compare::evaluator::{EvalSettings, Evaluator};
use crate::compare::method_result::MethodResult;
use crate::compare::pareto::ParetoFront;
use crate::compare::record::Record;
use crate::compare::views::View;
use crate::error::Result;
use crate::limits;
use crate::progress::Progress;
use crate::raster::{METHODS, MethodSpec};
use crate::render::ReferenceRender;
use crate::sort;
use serde::Serialize;

/// If nothing fits, this many of the nearest misses are scored in full.
const MISSES: usize = 8;

pub struct Tuner<'a> {
    pub views: &'a [View],
    /// One for each view if they were rendered earlier, and else none.
    pub references: Vec<ReferenceRender>,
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
    /// If nothing is within the budget.
    pub nearest_miss: Option<NearestMiss>,
    /// The settings of the front, or else that of the nearest miss; and the views' references.
    #[serde(skip)]
    pub winners: Vec<MethodSpec>,
    #[serde(skip)]
    pub references: Vec<ReferenceRender>,
}

#[derive(Debug, Serialize)]
pub struct NearestMiss {
    #[serde(flatten)]
    pub result: MethodResult,
    pub broken: Vec<BrokenLimit>,
}

impl Tuner<'_> {
    pub fn run(self, mut record: Record, progress: &dyn Progress) -> Result<TuneResult> {
        // Every view's G-buffer and reference stay in memory.
        limits::check(self.views.len(), limits::VIEWS, "views and frames to tune over")?;
        let (mut evaluators, mut references) = (Vec::new(), self.references.into_iter());
        for view in self.views {
            let evaluator = match references.next() {
                Some(reference) => Evaluator::new(&view.scene, &self.settings, reference)?,
                None => Evaluator::render(&view.scene, &self.settings, progress)?,
            };
            record.add_view(view, &evaluator, evaluator.noise_floor()?.map(|floor| floor.score).as_ref());
            evaluators.push(evaluator);
        }
        let (budget, engine, objective) =
            (self.budget, self.engine.as_ref(), Objective::new(record.ranked_by, &evaluators));
        let mut search = LocalSearch::new((self.views, &evaluators), budget, objective, progress);
        let baseline = engine.map(|engine| search.score(engine, true)).transpose()?;
        search.evaluated.extend(baseline.clone());
        search.run(space::seeds(&evaluators, engine, budget.shimmer.is_some())?)?;

        let mut points = std::mem::take(&mut search.evaluated);
        let is_tried = |name: &&str| points.iter().any(|point| point.spec.method_names().any(|used| used == *name));
        let methods_tried = METHODS.iter().map(|method| method.name).filter(is_tried).collect();
        let price = |point: &SearchPoint| objective.of(&point.spec, &point.result);
        sort::by(&mut points, |a, b| a.result.bytes().cmp(&b.result.bytes()).then(price(a).total_cmp(&price(b))));
        let selector = FrontSelector::new(&evaluators, budget, progress)?;
        let tried = points.len();
        drop_refitting(&mut points, objective, budget);
        let note = selector.select(&mut points, &price, &|| ParetoFront::new(record.ranked_by, record.noise_floor))?;
        record.notes.extend(note);
        let mut winners: Vec<_> = points.iter().filter(|point| point.result.best_trade_off).cloned().collect();
        record.methods = winners.iter().map(|point| point.result.clone()).collect();
        record.notes.extend(engine.iter().flat_map(|engine| engine.notes()));
        record.rank();
        sort::by_key(&mut record.methods, MethodResult::bytes);

        let mut nearest_miss = None;
        let mut misses = Vec::new();
        for miss in by_overshoot(&points, budget, &price).into_iter().take(MISSES).filter(|_| winners.is_empty()) {
            misses.push(if miss.feasible { miss.clone() } else { search.score(&miss.spec, true)? });
        }
        if let Some(mut point) = by_overshoot(&misses, budget, &price).first().copied().cloned() {
            selector.measure_shimmer(&mut point)?;
            nearest_miss = Some(NearestMiss { broken: budget.broken_by(&point.result), result: point.result.clone() });
            winners.push(point);
        }
        Ok(TuneResult {
            record,
            limits: budget,
            tried,
            methods_tried,
            engine: baseline.map(|point| point.result),
            nearest_miss,
            winners: winners.into_iter().map(|point| point.spec).collect(),
            references: evaluators.iter().map(|evaluator| evaluator.reference.clone()).collect(),
        })
    }
}

/// The points that are over the budget, by the factor by which they are over and then by `price`.
fn by_overshoot<'p>(
    points: &'p [SearchPoint],
    budget: CostBudget,
    price: &dyn Fn(&SearchPoint) -> f64,
) -> Vec<&'p SearchPoint> {
    let factor = |it: &BrokenLimit| if it.limit > 0.0 { it.value / it.limit } else { 1.0 + it.value };
    let overshoot = |point: &SearchPoint| budget.broken_by(&point.result).iter().map(factor).product::<f64>();
    let mut over: Vec<_> = points.iter().filter(|point| overshoot(point) > 1.0).collect();
    sort::by(&mut over, |a, b| overshoot(a).total_cmp(&overshoot(b)).then(price(a).total_cmp(&price(b))));
    over
}
