//! Participating media, and the stack of nested solids that hold a point.

mod bricks;
mod density;
mod majorant;
mod segment;
mod stack;
mod throughput;

pub use bricks::{BRICK_VOXELS, BrickIndex};
pub use density::Density;
pub use majorant::MajorantGrid;
pub use segment::{GridRay, Medium, MediumSegment};
pub use stack::{Crossing, MediumStack, Solid};
pub use throughput::Throughput;
