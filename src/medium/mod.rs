//! What fills solids, and which solids a path is in.

mod density;
mod fill;
mod stack;
mod throughput;

pub use density::Density;
pub use fill::{Field, Medium, Stretch};
pub use stack::SolidStack;
pub use throughput::Throughput;
