//! Rays as the box and triangle tests need them, and their hits.

use super::ball::Ball;
use crate::geometry::Ray;
use glam::{DAffine3, DVec3, Vec2, Vec3A};

/// What a hit callback returns to end the traversal.
pub const STOP: f32 = -1.0;
/// What it returns to leave `t_max` as it is.
pub const CONTINUE: f32 = f32::INFINITY;

/// Where a ray crosses a surface.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hit {
    /// In double precision, so that the point lies on the surface however far the ray has come.
    pub t: f64,
    /// The geometric normal by the winding in scene space, which a mirroring transform reverses. Not of unit length.
    pub normal: DVec3,
    pub object: u32,
    pub triangle: u32,
    /// Of the triangle's second and third corner.
    pub barycentrics: Vec2,
}

/// A hit callback: it takes a ray's lane in its packet and a hit, and returns the ray's new `t_max`.
pub trait Visit: FnMut(usize, &Hit) -> f32 {}
impl<F: FnMut(usize, &Hit) -> f32 + ?Sized> Visit for F {}

/// One object that shares a BLAS with others.
#[derive(Clone, Copy)]
pub struct Instance {
    pub object: u32,
    /// `None` is the analytic sphere.
    pub blas: Option<usize>,
    pub from_scene: DAffine3,
    /// −1 if the transform mirrors, else 1.
    pub handedness: f64,
    /// Empty unless it is a sphere.
    pub inscribed_ball: Ball,
}

impl Instance {
    #[inline(always)]
    pub fn hit_in_scene(&self, hit: &Hit) -> Hit {
        let normal = self.from_scene.matrix3.transpose() * hit.normal * self.handedness;
        Hit { object: self.object, normal, ..*hit }
    }
}

/// A ray in double precision. In an instance's space its direction is not of unit length, so that `t` stays the scene's.
#[derive(Debug, Clone, Copy, Default)]
pub struct RayF64 {
    pub origin: DVec3,
    pub direction: DVec3,
}

impl RayF64 {
    #[inline(always)]
    pub fn new(ray: &Ray) -> Self {
        Self { origin: ray.origin.as_dvec3(), direction: ray.direction.as_dvec3() }
    }

    #[inline(always)]
    pub fn transformed(&self, map: &DAffine3) -> Self {
        Self { origin: map.transform_point3(self.origin), direction: map.transform_vector3(self.direction) }
    }

    /// The axis of its direction's largest component.
    #[inline(always)]
    pub fn major_axis(&self) -> usize {
        let [x, y, z] = self.direction.abs().to_array();
        if z > x.max(y) { 2 } else { usize::from(y > x) }
    }

    #[inline(always)]
    pub fn rounded(&self) -> Ray {
        Ray { origin: self.origin.as_vec3(), direction: self.direction.as_vec3() }
    }
}

/// One ray's traversal of one BVH.
#[derive(Clone, Copy)]
pub struct RayQuery<'a> {
    pub ray: &'a RayF64,
    /// Its place in a packet, which the callback is told.
    pub lane: usize,
    /// The axis that the triangle test shears it onto. It must stay the same within a mesh, to be watertight.
    pub major_axis: usize,
    pub t_min: f64,
    pub t_max: f32,
    /// The instance in whose space it is.
    pub instance: Option<&'a Instance>,
}

impl<'a> RayQuery<'a> {
    #[inline(always)]
    pub fn new(ray: &'a RayF64, lane: usize, t_min: f64, t_max: f32, instance: Option<&'a Instance>) -> Self {
        Self { ray, lane, major_axis: ray.major_axis(), t_min, t_max, instance }
    }
}

/// Box distances are scaled outward by this much, to cover their rounding (Ize 2013).
pub const ROUND_UP: f32 = 1.0 + 8.0 * f32::EPSILON;
/// At least as much, added to the bits of a distance that is not negative.
pub const ROUND_UP_ULPS: i32 = 16;

/// Direction components are kept this far from zero, so that no box test meets 0 × ∞.
pub const LEAST_COMPONENT: f32 = 1e-30;

/// The order of axes that puts `major` last.
#[inline(always)]
pub fn axes_around(major: usize) -> [usize; 3] {
    [[1, 2, 0], [2, 0, 1], [0, 1, 2]][major.min(2)]
}

/// What the single-precision tests need of one ray.
pub struct RayPrecompute {
    pub origin: [f32; 3],
    pub inverse: [f32; 3],
    pub shear: Shear,
}

/// The map that turns a ray into the last of `axes` (Woop, Benthin and Wald 2013).
#[derive(Clone, Copy)]
pub struct Shear {
    pub axes: [usize; 3],
    /// The ray's origin, in the order of `axes`.
    pub origin: [f32; 3],
    pub slopes: [f32; 2],
}

impl RayPrecompute {
    #[inline(always)]
    pub fn new(ray: &Ray, major: usize) -> Self {
        let direction = Vec3A::from(ray.direction);
        let inverse = (Vec3A::ONE / direction.abs().max(Vec3A::splat(LEAST_COMPONENT)).copysign(direction)).to_array();
        let (origin, direction, axes) = (ray.origin.to_array(), direction.to_array(), axes_around(major));
        let [x, y, z] = [axes[0].min(2), axes[1].min(2), axes[2].min(2)];
        let slopes = [direction[x] * inverse[z], direction[y] * inverse[z]];
        Self { origin, inverse, shear: Shear { axes: [x, y, z], origin: [origin[x], origin[y], origin[z]], slopes } }
    }
}

impl Shear {
    /// Where `point` lies across the ray. The SIMD kernels round in just the same way.
    #[inline(always)]
    pub fn apply(&self, point: [f32; 3]) -> [f32; 2] {
        let [x, y, z] = [0, 1, 2].map(|axis| point[self.axes[axis]] - self.origin[axis]);
        [x - self.slopes[0] * z, y - self.slopes[1] * z]
    }
}
