//! What the importers assume where a file is silent.

use crate::material::{ColorTexture, Material};
use crate::spectrum::Color;

/// The width and height of the image.
pub const DEFAULT_SIZE: [usize; 2] = [960, 540];
/// The sun's angular diameter, in degrees.
pub const SUN_ANGLE: f64 = 0.53;
/// The albedo of a surface that has no material.
pub const DEFAULT_ALBEDO: f32 = 0.8;

/// The image size with this width-to-height ratio whose longer side is the default width.
pub fn size_of_aspect(aspect: f64) -> [usize; 2] {
    [aspect, 1.0 / aspect].map(|fraction| (DEFAULT_SIZE[0] as f64 * fraction.min(1.0)).round().max(1.0) as usize)
}

pub fn default_material(name: &str) -> Material {
    let color = ColorTexture::constant(Color::flat(DEFAULT_ALBEDO));
    Material { name: name.to_owned(), color, ..Material::default() }
}
