//! Tools for Unity shaders. They are independent of the renderer.

pub mod variants;
pub mod varyings;
