//! Maps from the unit square to discs, cones and spheres, and the frame that turns them.

use glam::{Vec2, Vec3};
use std::f32::consts::{FRAC_PI_4, SQRT_2};

/// Three axes at right angles, with the last along a given normal.
#[derive(Debug, Clone, Copy)]
pub struct Frame {
    pub x: Vec3,
    pub y: Vec3,
    pub z: Vec3,
}

impl Frame {
    #[inline]
    pub fn around(z: Vec3) -> Self {
        let (x, y) = z.any_orthonormal_pair();
        Self { x, y, z }
    }

    #[inline]
    pub fn to_local(self, v: Vec3) -> Vec3 {
        Vec3::new(v.dot(self.x), v.dot(self.y), v.dot(self.z))
    }

    #[inline]
    pub fn to_world(self, v: Vec3) -> Vec3 {
        self.x * v.x + self.y * v.y + self.z * v.z
    }
}

/// A direction in the plane and a radius, such that radius × direction is uniform on the unit disc.
/// Squares map to rings, which keeps strata compact (Shirley and Chiu 1997).
#[inline]
fn concentric(random: Vec2) -> (Vec2, f32) {
    let square = random * 2.0 - 1.0;
    let size = square.abs();
    let radius = size.max_element();
    // The angle from the diagonal is within ±π/4, where these series are exact to rounding.
    let angle = FRAC_PI_4 * (size.y - size.x) / radius.max(f32::MIN_POSITIVE);
    let a2 = angle * angle;
    let sin = angle * (1.0 + a2 * (-1.0 / 6.0 + a2 * (1.0 / 120.0 + a2 * (-1.0 / 5040.0 + a2 / 362_880.0))));
    let cos = 1.0 + a2 * (-0.5 + a2 * (1.0 / 24.0 + a2 * (-1.0 / 720.0 + a2 / 40_320.0)));
    ((Vec2::new(cos - sin, cos + sin) / SQRT_2).copysign(square), radius)
}

/// Uniform on the unit disc.
#[inline]
pub fn disc(random: Vec2) -> Vec2 {
    let (direction, radius) = concentric(random);
    direction * radius
}

/// About +Z, with density cos θ / π.
#[inline]
pub fn cosine_hemisphere(random: Vec2) -> Vec3 {
    let (direction, radius) = concentric(random);
    (direction * radius).extend((1.0 - radius * radius).max(1e-12).sqrt())
}

/// Uniform in the cone about +Z where 1 − cos θ is below `versine`; its solid angle is 2π × `versine`.
#[inline]
pub fn cone(random: Vec2, versine: f32) -> Vec3 {
    let (direction, radius) = concentric(random);
    let drop = radius * radius * versine;
    (direction * (drop * (2.0 - drop)).max(0.0).sqrt()).extend(1.0 - drop)
}

/// Uniform over all directions.
#[inline]
pub fn sphere(random: Vec2) -> Vec3 {
    cone(random, 2.0)
}

/// 1 − cos θ from sin² θ, without cancellation at small angles.
#[inline]
pub fn versine(sine_squared: f32) -> f32 {
    sine_squared / (1.0 + (1.0 - sine_squared).max(0.0).sqrt())
}

/// The weights of the second and third corner of a point uniform on a triangle (Heitz 2019).
#[inline]
pub fn triangle(random: Vec2) -> Vec2 {
    let half = random.min_element() / 2.0;
    random - half
}

/// The share of a sample that its own technique keeps against another (Veach's power heuristic).
#[inline]
pub fn power_heuristic(own_pdf: f32, other_pdf: f32) -> f32 {
    let ratio = other_pdf / own_pdf;
    1.0 / (1.0 + ratio * ratio)
}
