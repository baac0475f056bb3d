//! The G-buffer: the receivers that the camera sees, at which every method evaluates its shadows.

mod bounds;
mod buffer;
mod direct_light;
mod planes;
mod sample;
mod sample_pattern;

pub use bounds::ReceiverBounds;
pub use buffer::{FitBounds, GBuffer, RUN, UnshadowedRadiance};
pub use direct_light::{light_weight, pixel_color};
pub use planes::{GBufferPass, GBufferPlanes};
pub use sample::{GBufferSample, ShadingPoints};
pub use sample_pattern::SamplePattern;
