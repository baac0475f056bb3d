//! The G-buffer: the receivers that the camera sees, at which every method evaluates its shadows.

mod bounds;
mod buffer;
mod sample;
mod sample_pattern;

pub use bounds::ReceiverBounds;
pub use buffer::{FitBounds, GBuffer, UnshadowedRadiance};
pub use sample::{GBufferSample, ShadingPoints};
