//! Scores methods and outside pictures against the reference, and ranks them.

mod alignment;
mod capture;
mod contest;
mod diagnose;
mod judge;
mod ladder;
mod record;
mod scope;
mod shimmer;
mod tune;
mod views;

pub use capture::Capture;
pub use contest::{Contest, Entrant, Plate};
pub use judge::{Judge, Terms, Trial};
pub use ladder::{CAUSES, shares};
pub use record::{Ranking, Record, Standing};
pub use scope::{Length, Region, Scope};
pub use tune::{Allowance, Target, Tuned, Tuning};
pub use views::{Choice, Direction, Pose, View, views};
