//! The phase function of Henyey and Greenstein 1941. `g` is the mean cosine of the scattering angle.

use crate::sampling::warp::{self, Frame};
use glam::{Vec2, Vec3};
use std::f32::consts::PI;

/// Per steradian, for a scattering angle with this `cosine`.
#[inline(always)]
pub fn henyey_greenstein(g: f32, cosine: f32) -> f32 {
    let spread = (1.0 + g * g - 2.0 * g * cosine).max((1.0 - g.abs()).powi(2));
    (1.0 - g * g) / (4.0 * PI * spread * spread.sqrt())
}

/// A direction with that density, for light that was going along `heading`.
#[inline(always)]
pub fn sample(g: f32, heading: Vec3, u: Vec2) -> Vec3 {
    let (azimuth, radius) = warp::concentric(u);
    // The inverse of the CDF, arranged so that it holds at g = 0.
    let uniform = 1.0 - 2.0 * radius * radius;
    let shrink = 1.0 / (1.0 + g * uniform);
    let cosine = ((uniform + g) + 0.5 * g * (1.0 - g * g) * (1.0 - uniform * uniform) * shrink) * shrink;
    let cosine = cosine.clamp(-1.0, 1.0);
    Frame::around(heading).to_world((azimuth * (1.0 - cosine * cosine).sqrt()).extend(cosine))
}
