//! Random numbers that are a pure function of their seed, and ways to shape them.

#[cfg(test)]
pub mod chi_square;
mod discrete;
mod quadtree;
mod rng;
mod sobol;
pub mod warp;

pub use discrete::Distribution1D;
pub use quadtree::{Quadtree, TrainingSample, clipping_level};
pub use rng::Rng;
pub use sobol::{Sobol, SplitPoints};
