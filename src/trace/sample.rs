//! One sample of one pixel.

use super::draws::Draws;
use crate::spectrum::Wavelengths;
use glam::Vec2;

pub struct Sample {
    /// Within its tile.
    pub pixel: usize,
    pub draws: Draws,
    pub wavelengths: &'static Wavelengths,
    pub hero: usize,
    /// The point of the light for its first vertex, spread evenly with its place in the pixel.
    pub light_point: Vec2,
    /// Whether it goes on after it first scatters, and the share of its pixel's samples that do.
    pub bounces: bool,
    pub bouncing_share: f32,
}
