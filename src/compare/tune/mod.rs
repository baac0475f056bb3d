//! Searches methods and options for the Pareto front of error against memory, within a cost budget.

mod budget;
mod front;
mod objective;
mod search;
mod space;
mod tuner;

pub use budget::{CostBudget, DeviceClass};
pub use tuner::{TuneResult, Tuner};
