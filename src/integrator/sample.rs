//! One sample of one pixel.

use super::draws::Draws;
use crate::bsdf::Bxdf;
use crate::spectrum::SampledWavelengths;
use glam::Vec2;

pub struct Sample {
    /// Within its tile.
    pub pixel: usize,
    pub draws: Draws,
    pub wavelengths: &'static SampledWavelengths,
    pub hero: usize,
    /// The point of the light for its first vertex, spread evenly with its place in the pixel.
    pub light_point: Vec2,
    pub follows: Follows,
    /// How many paths bounce for each of its pixel's samples. From 2 up it is whole, and each sample splits into so many.
    pub bounces: f32,
}

/// The lobes by which a sample goes on, until it has scattered once.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Follows {
    Any,
    /// It adds only to the direct light.
    Sharp,
    /// It is a branch of one that does.
    Broad,
}

impl Follows {
    #[inline]
    pub fn includes(self, kind: &Bxdf) -> bool {
        self == Self::Any || kind.is_near_specular() == (self == Self::Sharp)
    }
}
