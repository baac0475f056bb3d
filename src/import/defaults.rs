//! What the importers assume where a file is silent.

use crate::material::{ColorTexture, Material};
use crate::spectrum::Color;

/// The width and height of the image.
pub const DEFAULT_SIZE: [usize; 2] = [960, 540];
/// The sun's angular diameter, in degrees.
pub const SUN_ANGLE: f64 = 0.53;
/// The albedo of a surface that has no material.
pub const DEFAULT_ALBEDO: f32 = 0.8;

pub fn default_material(name: &str) -> Material {
    let color = ColorTexture::constant(Color::flat(DEFAULT_ALBEDO));
    Material { name: name.to_owned(), color, ..Material::default() }
}
