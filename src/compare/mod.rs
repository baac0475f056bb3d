//! Scores methods and outside pictures against the reference, and ranks them.

mod alignment;
mod capture;
mod diagnose;
mod judge;
mod scope;

pub use capture::{Capture, Captured};
pub use judge::{Judge, Terms, Trial};
pub use scope::{Region, Scope};
