//! Renders the true coloured soft shadow of glass, leaves and smoke, and scores real-time shadow
//! methods against it.
//!
//! Load a [`Scene`], render its [`Reference`], and score a [`Method`] or any [`Image`] of the shadow pass:
//!
//! ```
//! use shadowref::{Reference, Scene, Settings};
//!
//! let scene = Scene::load("scenes/starter.toml")?.with_size(96, 54)?;
//! let truth = Reference::render(&scene, Settings::default().spp(32))?;
//! let grey = truth.score_method(&"transmittance".parse()?)?;
//! let coloured = truth.score_method(&"colored".parse()?)?;
//! assert!(coloured.error < grey.error);
//! # Ok::<(), shadowref::Error>(())
//! ```
//!
//! The library never prints or exits. Results have the same bits on any number of threads.
//!
//! The default feature `cli` builds the `shadowref` command. The API is the same without it.

// That feature exposes private types to the benchmarks.
#![cfg_attr(feature = "internals", allow(missing_docs))]
// Shared modules hold items that only one feature calls. The default build still reports those that nothing calls.
#![cfg_attr(not(all(feature = "cli", feature = "fbx", feature = "usd")), allow(dead_code, unused_imports))]

// Layer 0
#[cfg(feature = "cli")]
mod allocation;
mod error;
mod files;
mod guard;
mod limits;
mod math;
mod parallel;
mod progress;
mod simd;
mod sort;

// Layer 1
mod geometry;
mod sampling;
mod spectrum;

// Layer 1, apart from the renderer
#[cfg(feature = "cli")]
mod unity;

// Layer 2
mod accel;
mod animation;
mod bsdf;
mod camera;
mod images;
mod medium;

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
mod integrator;
mod raster;

// Layer 7
mod live;

// Layer 8
mod render;

// Layer 9
mod compare;

// Layer 10
#[cfg(feature = "cli")]
mod report;

// Layer 11
#[cfg(feature = "cli")]
mod figure;
#[cfg(feature = "cli")]
mod gate;

// Layer 12
mod api;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;

// Layer 13
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod bindings;

pub use api::{Method, Reference, Rendering, Settings, build};
pub use error::{Error, ErrorKind, Result};
pub use images::{Image, Picture};
pub use metrics::Score;
pub use progress::Progress;
pub use raster::{Casting, Cost, Fragment, FragmentCounts, Lookup, ShadowMethod, Translucency};
pub use scene::{Pass, Scene};

/// The manual's examples are doctests.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Manual;
