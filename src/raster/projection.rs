//! How one shadow map sees the scene.

use super::body::Body;
use crate::geometry::Bounds;
use glam::{DVec4, Mat3A, Vec2, Vec3};

/// The rotation from scene space to the axes right, down and `forward`, with +Y up where it can be.
pub fn light_axes(forward: Vec3) -> Mat3A {
    let up = if forward.y.abs() < 0.9999 { Vec3::Y } else { Vec3::NEG_Z };
    let right = forward.cross(up).normalize();
    Mat3A::from_cols(right.into(), forward.cross(right).into(), forward.into()).transpose()
}

/// A square map. In its *local* space x runs right, y down and z away from the light, in metres.
///
/// Its *device depth* is 1 at `near` and 0 at `far`, and is linear across the map on any plane.
#[derive(Debug, Clone, Copy)]
pub struct Projection {
    /// The lamp, or a point on the middle line of a sun's map.
    pub origin: Vec3,
    pub axes: Mat3A,
    pub perspective: bool,
    /// Texels along a side.
    pub side: usize,
    /// Texels per metre; in perspective, at z = 1.
    pub scale: f32,
    pub near: f32,
    pub far: f32,
}

impl Projection {
    #[inline]
    pub fn local(&self, point: Vec3) -> Vec3 {
        self.axes * (point - self.origin)
    }

    /// The side of a texel at the distance `z`, in metres.
    #[inline]
    pub fn texel_at(&self, z: f32) -> f32 {
        self.divisor(z) / self.scale
    }

    /// The column and row of a local point, counted from the top left corner.
    #[inline]
    pub fn place(&self, local: Vec3) -> Vec2 {
        local.truncate() * (self.scale / self.divisor(local.z)) + self.side as f32 / 2.0
    }

    /// Whether a local point is before the far plane, and at least `margin` texels inside the map.
    #[inline]
    pub fn holds(&self, local: Vec3, margin: f32) -> bool {
        let off_centre = local.x.abs().max(local.y.abs()) * self.scale;
        off_centre < (self.side as f32 / 2.0 - margin) * self.divisor(local.z) && local.z <= self.far
    }

    #[inline]
    pub fn device_depth(&self, z: f32) -> f32 {
        (self.far - z) * self.depth_scale() / self.divisor(z)
    }

    /// The distance z at a device depth.
    #[inline]
    pub fn distance(&self, device_depth: f32) -> f32 {
        let share = device_depth / self.depth_scale();
        if self.perspective { self.far / (1.0 + share) } else { self.far - share }
    }

    /// The change of device depth per column and row, on the plane through `local` whose scene-space
    /// normal is `normal`. Planes within about 3° of edge-on count as that steep.
    pub fn slope(&self, local: Vec3, normal: Vec3) -> Vec2 {
        let normal = self.axes * normal;
        let (sight, gain) = if self.perspective { (local, self.far) } else { (Vec3::Z, 1.0) };
        let facing = normal.dot(sight);
        let facing = facing.abs().max(0.05 * sight.length()).copysign(facing);
        normal.truncate() * (gain * self.depth_scale() / (facing * self.scale))
    }

    /// Homogeneous coordinates: over w, they are texels from the map's middle, and device depth.
    #[inline]
    pub fn clip(&self, point: Vec3) -> DVec4 {
        let offset = point.as_dvec3() - self.origin.as_dvec3();
        let local = self.axes.as_dmat3() * offset;
        let depth = (f64::from(self.far) - local.z) * f64::from(self.depth_scale());
        (local.truncate() * f64::from(self.scale)).extend(depth).extend(if self.perspective { local.z } else { 1.0 })
    }

    /// The unit vector from a point to the light, and how far the light is.
    #[inline]
    pub fn way_to_light(&self, point: Vec3) -> (Vec3, f32) {
        if self.perspective {
            (self.origin - point).normalize_and_length()
        } else {
            (-Vec3::from(self.axes.row(2)), f32::INFINITY)
        }
    }

    /// Bounds on z over the part of `body` that is within the map's sides; `None` if no part is.
    pub fn span_of(&self, body: &Body) -> Option<(f32, f32)> {
        let corners = body.corners().map(|corner| self.local(corner));
        let half = self.side as f32 / 2.0 / self.scale;
        let beyond = |way: Vec3| corners.iter().all(|corner| corner.dot(way) > half * self.divisor(corner.z));
        if body.mesh.triangles.is_empty() || [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y].into_iter().any(beyond) {
            return None;
        }
        let local = Bounds::of(corners);
        let (mut first, mut last) = (local.min.z, local.max.z);
        // A wide floor under a slanting sun is deep, but the part of it in the map is not.
        for axis in (0..3).filter(|&axis| !self.perspective && self.axes.col(axis).z.abs() > 1e-3) {
            let (along, Bounds { min, max }) = (self.axes.col(axis), body.placement.bounds);
            let slack = half * (along.x.abs() + along.y.abs());
            let [a, b] = [min[axis] - slack, max[axis] + slack].map(|side| (side - self.origin[axis]) / along.z);
            (first, last) = (first.max(a.min(b)), last.min(a.max(b)));
        }
        Some((first.min(last), last.max(first)))
    }

    #[inline]
    fn divisor(&self, z: f32) -> f32 {
        if self.perspective { z } else { 1.0 }
    }

    #[inline]
    fn depth_scale(&self) -> f32 {
        self.divisor(self.near) / (self.far - self.near)
    }
}

/// The distances over which a method's own depths run from 0 to 1.
#[derive(Debug, Clone, Copy)]
pub struct LayerRange {
    start: f32,
    length: f32,
}

impl LayerRange {
    /// Around the translucent casters, as biased by up to `bias` metres. Without the padding a Fourier
    /// series would wrap around.
    pub fn around(bodies: &[Body], projection: &Projection, bias: f32) -> Self {
        let Projection { near, far, .. } = *projection;
        let spans = bodies.iter().filter(|body| body.casts_translucent()).filter_map(|body| projection.span_of(body));
        let spans = spans.filter(|&(first, last)| first <= far && last >= near);
        let (first, last) = spans.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((near, far));
        let (first, last) = (first.max(near), last.min(far) + bias);
        let length = ((last - first) * 1.2).max(0.01 * (far - near));
        Self { start: (first + last - length) / 2.0, length }
    }

    #[inline]
    pub fn depth(&self, z: f32) -> f32 {
        ((z - self.start) / self.length).clamp(0.0, 1.0)
    }

    /// A fragment stays short of 1, which is where every receiver beyond the range is.
    #[inline]
    pub fn fragment_depth(&self, z: f32) -> f32 {
        self.depth(z).min(0.98)
    }

    #[inline]
    pub fn distance(&self, depth: f32) -> f32 {
        self.start + depth * self.length
    }
}
