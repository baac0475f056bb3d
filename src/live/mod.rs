//! Runs a real engine: exports the scene, has a driver capture it with shadows on and off, and divides the two.
//! `docs/live-engines.md` describes the job that a driver is given.

mod browser;
mod capture;
mod discovery;
mod drivers;
mod job;
mod process;
mod spec;
mod stage;

pub use capture::render;
pub use drivers::{DRIVERS, write_sources};
pub use spec::LiveSpec;
