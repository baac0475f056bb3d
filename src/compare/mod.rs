//! Scores methods and other renderers' captures against the reference, and ranks them.

mod ablation;
mod albedo_leak;
mod alignment;
mod artefacts;
mod candidate;
mod capture;
mod capture_checks;
mod comparison;
mod evaluator;
mod mask;
mod method_result;
mod motion;
mod pareto;
mod record;
mod tune;
mod views;

pub use ablation::{CAUSES, shares};
pub use artefacts::Artefact;
pub use candidate::{Candidate, evaluate_capture};
pub use capture::Capture;
pub use comparison::{Comparison, ResultImages};
pub use evaluator::{EvalSettings, Evaluation, Evaluator};
pub use mask::{ImageLength, Region, ScoreMask};
pub use method_result::{Aggregate, MethodResult, Metric, Ranking, add_new};
pub use record::{Record, ranking_warning};
pub use tune::{CostBudget, DeviceClass, TuneResult, Tuner};
pub use views::{View, views};
