//! The orthographic or perspective projection of one shadow map.

use crate::geometry::Bounds;
use crate::raster::caster::Caster;
use glam::{DVec4, Mat3A, Mat4, Vec2, Vec3, Vec4};

pub const CUBE_FACES: [(Vec3, &str); 6] = [
    (Vec3::X, "east"),
    (Vec3::NEG_X, "west"),
    (Vec3::Y, "up"),
    (Vec3::NEG_Y, "down"),
    (Vec3::Z, "south"),
    (Vec3::NEG_Z, "north"),
];

/// The index into [`CUBE_FACES`] of the face that `offset` from the cube's centre points at.
#[inline]
pub fn cube_face(offset: Vec3) -> Option<usize> {
    let axis = offset.abs().max_position();
    (offset[axis] != 0.0).then(|| 2 * axis + usize::from(offset[axis] < 0.0))
}

/// The rotation from scene space to the axes right, down and `forward`, with +Y up where it can be.
pub fn light_axes(forward: Vec3) -> Mat3A {
    let up = if forward.y.abs() < 0.9999 { Vec3::Y } else { Vec3::NEG_Z };
    let right = forward.cross(up).normalize();
    Mat3A::from_cols(right.into(), forward.cross(right).into(), forward.into()).transpose()
}

/// A square map. In its view space x runs right, y down and z away from the light, in metres.
///
/// Its device depth is reversed, 1 at `near` and 0 at `far`, and is linear across the map on any plane.
#[derive(Debug, Clone)]
pub struct LightProjection {
    /// The lamp, or a point on the central axis of a sun's map.
    pub origin: Vec3,
    pub axes: Mat3A,
    pub perspective: bool,
    /// Texels along a side.
    pub resolution: usize,
    /// Texels per metre; in perspective, at z = 1.
    pub scale: f32,
    pub near: f32,
    pub far: f32,
    /// From view space to clip space, for a sun's map that is stretched or warped. `scale` then only bounds the map.
    pub warp: Option<Mat4>,
}

impl LightProjection {
    /// It reaches `half_depth` before and behind `origin`.
    pub fn orthographic(origin: Vec3, axes: Mat3A, resolution: usize, scale: f32, half_depth: f32) -> Self {
        Self { origin, axes, perspective: false, resolution, scale, near: -half_depth, far: half_depth, warp: None }
    }

    pub fn perspective(origin: Vec3, axes: Mat3A, resolution: usize, scale: f32, [near, far]: [f32; 2]) -> Self {
        Self { origin, axes, perspective: true, resolution, scale, near, far, warp: None }
    }

    /// The texel coordinates and device depth of a scene-space point, under any warp.
    #[inline]
    pub fn project(&self, point: Vec3) -> (Vec2, f32) {
        let local = self.to_view(point);
        match self.warp.map(|warp| warp.project_point3(local)) {
            Some(warped) => (warped.truncate() + self.resolution as f32 / 2.0, warped.z),
            None => (self.to_texels(local), self.device_depth(local.z)),
        }
    }

    /// Whether a scene-space point is in front of the light and within the map's sides, under any warp.
    #[inline]
    pub fn covers(&self, point: Vec3) -> bool {
        let texel = self.project(point).0;
        self.clip_w(self.to_view(point).z) > 0.0
            && texel.min_element() >= 0.0
            && texel.max_element() <= self.resolution as f32
    }

    /// The side of a square as large as the texel at a scene-space point, under any warp.
    pub fn texel_width_at(&self, point: Vec3) -> f32 {
        let local = self.to_view(point);
        let Some(warp) = self.warp else { return self.texel_width(local.z) };
        let across = Mat3A::from_mat4_minor(warp, 2, 2);
        ((across * local.with_z(1.0)).z.powi(3) / across.determinant()).abs().sqrt()
    }

    #[inline]
    pub fn to_view(&self, point: Vec3) -> Vec3 {
        self.axes * (point - self.origin)
    }

    /// The width of a texel at the distance `z`, in metres.
    #[inline]
    pub fn texel_width(&self, z: f32) -> f32 {
        self.clip_w(z) / self.scale
    }

    /// The column and row of a view-space point, counted from the top left corner.
    #[inline]
    pub fn to_texels(&self, local: Vec3) -> Vec2 {
        local.truncate() * (self.scale / self.clip_w(local.z)) + self.resolution as f32 / 2.0
    }

    /// Whether a view-space point is before the far plane, and at least `margin` texels inside the map.
    #[inline]
    pub fn contains(&self, local: Vec3, margin: f32) -> bool {
        let off_centre = local.x.abs().max(local.y.abs()) * self.scale;
        off_centre < (self.resolution as f32 / 2.0 - margin) * self.clip_w(local.z) && local.z <= self.far
    }

    #[inline]
    pub fn device_depth(&self, z: f32) -> f32 {
        (self.far - z) * self.depth_scale() / self.clip_w(z)
    }

    /// The distance z at a device depth.
    #[inline]
    pub fn distance(&self, device_depth: f32) -> f32 {
        let scaled = device_depth / self.depth_scale();
        if self.perspective { self.far / (1.0 + scaled) } else { self.far - scaled }
    }

    /// The change of device depth per column and row on the plane through `local` whose scene-space normal is `normal`,
    /// for receiver-plane depth bias (Isidoro 2006). The slope is clamped about 3° short of edge-on.
    pub fn depth_gradient(&self, local: Vec3, normal: Vec3) -> Vec2 {
        let normal = self.axes * normal;
        let (view_ray, gain) = if self.perspective { (local, self.far) } else { (Vec3::Z, 1.0) };
        let facing = normal.dot(view_ray);
        let facing = facing.abs().max(0.05 * view_ray.length()).copysign(facing);
        normal.truncate() * (gain * self.depth_scale() / (facing * self.scale))
    }

    /// Clip-space coordinates. Divided by w, they are texels from the map's centre, and device depth.
    #[inline]
    pub fn to_clip(&self, point: Vec3) -> DVec4 {
        let offset = point.as_dvec3() - self.origin.as_dvec3();
        let local = self.axes.as_dmat3() * offset;
        if let Some(warp) = &self.warp {
            return warp.as_dmat4() * local.extend(1.0);
        }
        let depth = (f64::from(self.far) - local.z) * f64::from(self.depth_scale());
        (local.truncate() * f64::from(self.scale)).extend(depth).extend(if self.perspective { local.z } else { 1.0 })
    }

    /// The unit vector from a point to the light, and the distance to the light.
    #[inline]
    pub fn to_light(&self, point: Vec3) -> (Vec3, f32) {
        if self.perspective {
            (self.origin - point).normalize_and_length()
        } else {
            (-Vec3::from(self.axes.row(2)), f32::INFINITY)
        }
    }

    /// Whether all of `points` are beyond one side of the frustum, even if each moves by `margin` metres.
    #[inline]
    pub fn is_beside(&self, points: &[Vec3; 3], margin: f32) -> bool {
        let half = 1.01 * self.resolution as f32 / 2.0 / self.scale;
        let margin = margin * if self.perspective { 1.0 + half } else { 1.0 };
        let sides = |point: &Vec3| {
            let local = self.to_view(*point);
            let limit = half * self.clip_w(local.z) + margin;
            Vec4::new(local.x, -local.x, local.y, -local.y).cmpgt(Vec4::splat(limit)).bitmask()
        };
        sides(&points[0]) & sides(&points[1]) & sides(&points[2]) != 0
    }

    /// Bounds on z over the part of `caster` that is within the frustum's sides; `None` if no part is.
    pub fn depth_bounds(&self, caster: &Caster) -> Option<(f32, f32)> {
        let corners = caster.corners().map(|corner| self.to_view(corner));
        let half = self.resolution as f32 / 2.0 / self.scale;
        let beyond =
            |direction: Vec3| corners.iter().all(|corner| corner.dot(direction) > half * self.clip_w(corner.z));
        if caster.mesh.triangles.is_empty() || [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y].into_iter().any(beyond) {
            return None;
        }
        let local = Bounds::of(corners);
        let (mut first, mut last) = (local.min.z, local.max.z);
        // A large floor under an oblique sun spans a great depth, but the part of it inside the map does not.
        for axis in (0..3).filter(|&axis| !self.perspective && self.axes.col(axis).z.abs() > 1e-3) {
            let (along, Bounds { min, max }) = (self.axes.col(axis), caster.placement.bounds);
            let extent = half * (along.x.abs() + along.y.abs());
            let [a, b] = [min[axis] - extent, max[axis] + extent].map(|side| (side - self.origin[axis]) / along.z);
            (first, last) = (first.max(a.min(b)), last.min(a.max(b)));
        }
        Some((first.min(last), last.max(first)))
    }

    #[inline]
    fn clip_w(&self, z: f32) -> f32 {
        if self.perspective { z } else { 1.0 }
    }

    #[inline]
    fn depth_scale(&self) -> f32 {
        self.clip_w(self.near) / (self.far - self.near)
    }
}
