//! Pictures in memory and on disk, and textures.

mod texture;

pub use texture::{Bitmap, Texture, Wrap};

use glam::Vec3;

/// A picture in linear sRGB. Row 0 is the top.
#[derive(Debug, Clone, PartialEq)]
pub struct Picture {
    pub(crate) width: usize,
    pub(crate) height: usize,
    pub(crate) rgb: Vec<Vec3>,
    /// In a shadow pass, 1 where there is a lit receiver and else 0.
    pub(crate) alpha: Vec<f32>,
    /// The standard error of each pixel of a reference.
    pub(crate) stderr: Option<Vec<Vec3>>,
}

impl Picture {
    /// An opaque picture of `rgb`, row by row.
    pub(crate) fn opaque(width: usize, height: usize, rgb: Vec<Vec3>) -> Self {
        debug_assert_eq!(rgb.len(), width * height);
        Self { width, height, alpha: vec![1.0; rgb.len()], rgb, stderr: None }
    }
}
