//! Rays, boxes and meshes.

mod bounds;
mod mesh;
mod uv_palette;

pub use bounds::Bounds;
pub use mesh::{Attributes, Closure, Mesh};
pub use uv_palette::UvPalette;

use glam::Vec3;

/// A half line. Its direction has unit length unless a function says otherwise.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Ray {
    pub origin: Vec3,
    pub direction: Vec3,
}

impl Ray {
    #[inline]
    pub fn at(&self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }
}
