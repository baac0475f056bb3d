//! How smoke scatters (Henyey and Greenstein 1941). `g` is the mean cosine of a turn.

use crate::sampling::warp::Frame;
use glam::{Vec2, Vec3};
use std::f32::consts::{PI, TAU};

/// Per steradian, of a turn with this `cosine`.
#[inline(always)]
pub fn henyey_greenstein(g: f32, cosine: f32) -> f32 {
    let spread = (1.0 + g * g - 2.0 * g * cosine).max((1.0 - g.abs()).powi(2));
    (1.0 - g * g) / (4.0 * PI * spread * spread.sqrt())
}

/// A direction with that density, for light that was going along `heading`.
#[inline(always)]
pub fn sample(g: f32, heading: Vec3, random: Vec2) -> Vec3 {
    // The inverse of the distribution, arranged so that it holds at g = 0.
    let even = 2.0 * random.x - 1.0;
    let shrink = 1.0 / (1.0 + g * even);
    let cosine = (((even + g) + 0.5 * g * (1.0 - g * g) * (1.0 - even * even) * shrink) * shrink).clamp(-1.0, 1.0);
    let turned = (Vec2::from_angle(TAU * random.y) * (1.0 - cosine * cosine).sqrt()).extend(cosine);
    // One step of Newton's method keeps rounding from adding up over many turns.
    let wi = Frame::around(heading).to_world(turned);
    wi * (1.5 - 0.5 * wi.length_squared())
}
