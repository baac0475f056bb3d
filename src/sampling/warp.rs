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
    pub const IDENTITY: Self = Self { x: Vec3::X, y: Vec3::Y, z: Vec3::Z };

    #[inline(always)]
    pub fn around(z: Vec3) -> Self {
        let (x, y) = z.any_orthonormal_pair();
        Self { x, y, z }
    }

    #[inline(always)]
    pub fn to_local(self, v: Vec3) -> Vec3 {
        Vec3::new(v.dot(self.x), v.dot(self.y), v.dot(self.z))
    }

    #[inline(always)]
    pub fn to_world(self, v: Vec3) -> Vec3 {
        self.x * v.x + self.y * v.y + self.z * v.z
    }
}

/// A direction in the plane and a radius, such that radius × direction is uniform on the unit disc.
/// Squares map to rings, which keeps strata compact (Shirley and Chiu 1997).
#[inline(always)]
pub fn concentric(u: Vec2) -> (Vec2, f32) {
    let square = u * 2.0 - 1.0;
    let size = square.abs();
    let radius = size.max_element();
    // The angle from the diagonal is within ±π/4, where these series are exact to rounding.
    let angle = FRAC_PI_4 * (size.y - size.x) / radius.max(f32::MIN_POSITIVE);
    let a2 = angle * angle;
    let sin = angle * (1.0 + a2 * (-1.0 / 6.0 + a2 * (1.0 / 120.0 + a2 * (-1.0 / 5040.0 + a2 / 362_880.0))));
    let cos = 1.0 + a2 * (-0.5 + a2 * (1.0 / 24.0 + a2 * (-1.0 / 720.0 + a2 / 40_320.0)));
    ((Vec2::new(cos - sin, cos + sin) / SQRT_2).copysign(square), radius)
}

/// About +Z, with density cos θ / π.
#[inline(always)]
pub fn cosine_hemisphere(u: Vec2) -> Vec3 {
    let (direction, radius) = concentric(u);
    (direction * radius).extend((1.0 - radius * radius).max(1e-12).sqrt())
}

/// Uniform in the cone about +Z where 1 − cos θ is below `versine`; its solid angle is 2π × `versine`.
#[inline(always)]
pub fn cone(u: Vec2, versine: f32) -> Vec3 {
    let (direction, radius) = concentric(u);
    let drop = radius * radius * versine;
    (direction * (drop * (2.0 - drop)).max(0.0).sqrt()).extend(1.0 - drop)
}

/// Uniform over all directions.
#[inline(always)]
pub fn sphere(u: Vec2) -> Vec3 {
    cone(u, 2.0)
}

/// The direction at `point` of the octahedral map of the sphere to the unit square (Praun and Hoppe 2003),
/// and the area of the square per steradian there.
#[inline(always)]
pub fn octahedral(point: Vec2) -> (Vec3, f32) {
    let square = point * 2.0 - 1.0;
    let y = 1.0 - square.abs().element_sum();
    let folded = square - Vec2::splat((-y).max(0.0)).copysign(square);
    let on_octahedron = Vec3::new(folded.x, y, folded.y);
    let length = on_octahedron.length();
    (on_octahedron / length, length * length * length / 4.0)
}

/// The inverse of [`octahedral`], with the same Jacobian.
#[inline(always)]
pub fn inverse_octahedral(direction: Vec3) -> (Vec2, f32) {
    let length = direction.abs().element_sum().recip();
    let folded = Vec2::new(direction.x, direction.z) * length;
    let square = folded + Vec2::splat((-direction.y * length).max(0.0)).copysign(folded);
    (square * 0.5 + 0.5, length * length * length / 4.0)
}

/// 1 − cos θ from sin² θ, without cancellation at small angles.
#[inline(always)]
pub fn versine(sine_squared: f32) -> f32 {
    sine_squared / (1.0 + (1.0 - sine_squared).max(0.0).sqrt())
}

/// The weights of the second and third corner of a point uniform on a triangle (Heitz 2019).
#[inline(always)]
pub fn triangle(u: Vec2) -> Vec2 {
    let half = u.min_element() / 2.0;
    u - half
}

/// The MIS weight of a sample against one other technique (Veach and Guibas 1995).
#[inline(always)]
pub fn power_heuristic(own_pdf: f32, other_pdf: f32) -> f32 {
    let ratio = other_pdf / own_pdf;
    1.0 / (1.0 + ratio * ratio)
}
