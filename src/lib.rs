//! Renders the true coloured soft shadow of glass, leaves and smoke, and scores real-time shadow
//! methods against it.

// Layer 0
mod error;
mod files;
mod limits;
mod math;
mod progress;

// Layer 1
mod geometry;
mod spectrum;

// Layer 2
mod camera;
mod picture;

// Layer 3
mod light;
mod material;

// Layer 4
mod metrics;
mod scene;

// Layer 5
mod export;
mod film;
mod import;

// Layer 6
mod raster;
mod trace;

// Layer 7
mod render;

// Layer 8
mod compare;

// Layer 9
#[doc(hidden)]
pub mod cli;

pub use error::{Error, Result};
