//! What fills solids, and which solids a path is in.

mod density;
mod segment;
mod stack;
mod throughput;

pub use density::Density;
pub use segment::{DensitySegment, Medium, MediumSegment};
pub use stack::MediumStack;
pub use throughput::Throughput;
