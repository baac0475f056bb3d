//! What every engine's fit starts from: one light, the camera's frustum, and the casters' bounds.

use crate::geometry::Bounds;
use crate::light::{Emitter, EmitterShape};
use crate::raster::caster::Caster;
use crate::raster::rasterizer::{CUBE_FACES, LightProjection, RasterState, ShadowView};
use crate::raster::settings::{FilterKind, PipelineSettings};
use crate::raster::technique::{CascadeRange, MapSelector, RasterContext};
use crate::scene::EngineLightKind;
use glam::{Mat3A, Mat4, Vec2, Vec3};

pub struct LightFrame<'a> {
    pub context: &'a RasterContext<'a>,
    pub settings: &'a PipelineSettings,
    pub kind: EngineLightKind,
    /// In scene space. A sun stands behind the whole scene.
    pub position: Vec3,
    pub direction: Vec3,
    /// A spot's half angle, in radians.
    pub half_angle: f32,
    pub range: Option<f32>,
    /// The camera's clipping planes.
    pub near: f32,
    pub far: f32,
    pub bias: Option<f32>,
    pub normal_offset: Option<f32>,
}

impl<'a> LightFrame<'a> {
    pub fn new(context: &'a RasterContext<'a>, index: usize) -> Self {
        let (scene, settings) = (context.scene, context.settings);
        let (light, [near, far]) = (scene.engine_light(index), scene.clip_range().map(|it| it as f32));
        let bias = if light.kind == EngineLightKind::Sun { settings.sun_bias } else { settings.lamp_bias };
        Self {
            context,
            settings,
            kind: light.kind,
            position: (light.position - scene.origin()).as_vec3(),
            direction: light.direction.as_vec3(),
            half_angle: light.outer_angle.to_radians() as f32,
            range: settings.lamps.range_of(scene, index),
            near,
            far,
            bias: bias.depth,
            normal_offset: bias.normal,
        }
    }

    pub fn resolution(&self) -> usize {
        let own = self.settings.lamp_resolution.filter(|_| self.kind != EngineLightKind::Sun);
        own.unwrap_or(self.settings.resolution)
    }

    /// The width of its PCF kernel; 1 for a hard filter.
    pub fn kernel(&self) -> usize {
        if self.settings.filter.kind == FilterKind::Hard { 1 } else { self.settings.filter.kernel }
    }

    /// The lamps that cast shadows.
    pub fn lamps(&self) -> impl Iterator<Item = (usize, &Emitter)> {
        let lights = self.context.scene.emitters().iter().enumerate();
        lights.filter(|(index, it)| self.context.casting[*index] && !matches!(it.shape, EmitterShape::Sun { .. }))
    }

    /// The world's origin in the light's `axes`, which texel snapping counts from.
    pub fn world_origin(&self, axes: Mat3A) -> Vec3 {
        (axes.as_dmat3() * -self.context.scene.origin()).as_vec3()
    }

    /// The corners of the view frustum between two depths, the near ones first.
    pub fn frustum(&self, [near, far]: [f32; 2]) -> [Vec3; 8] {
        let sensor = self.context.scene.sensor();
        std::array::from_fn(|corner| {
            let depth = if corner < 4 { near } else { far };
            let side = Vec2::new((corner & 1) as f32, (corner >> 1 & 1) as f32) - 0.5;
            let across = side * Vec2::new(sensor.width as f32, sensor.height as f32) * sensor.footprint(depth);
            sensor.position + sensor.forward * depth + sensor.right * across.x + sensor.up * across.y
        })
    }

    /// The sphere about the mean of the frustum's corners that holds them all.
    pub fn frustum_sphere(&self, depths: [f32; 2]) -> (Vec3, f32) {
        let corners = self.frustum(depths);
        let centre = corners.iter().sum::<Vec3>() / 8.0;
        (centre, corners.iter().map(|corner| corner.distance(centre)).fold(0.0, f32::max))
    }

    /// The depths of each cascade out to `far`: by the stated splits, or else halfway between linear and logarithmic ones
    /// (Zhang et al. 2006).
    pub fn slices(&self, far: f32) -> Vec<[f32; 2]> {
        let (near, fit) = (self.near, self.settings.fit);
        let end = |index: usize| match (fit.splits, index as f32 / fit.cascades as f32) {
            (_, 0.0) => near,
            (_, 1.0) => far,
            (Some(splits), _) => near + (far - near) * splits.fractions()[index - 1],
            (None, share) => (near + (far - near) * share + near * (far / near).powf(share)) / 2.0,
        };
        (0..fit.cascades).map(|index| [end(index), end(index + 1)]).collect()
    }

    /// The shadow distance, but no farther than the camera sees.
    pub fn distance(&self) -> f32 {
        self.settings.fit.distance.map_or(self.far, |distance| distance.min(self.far)).max(1.001 * self.near)
    }

    pub fn by_depth(&self, ranges: Vec<CascadeRange>, strength: impl Fn(f32) -> f32 + Sync + 'static) -> MapSelector {
        let sensor = self.context.scene.sensor();
        let depth = sensor.forward.extend(-sensor.forward.dot(sensor.position));
        MapSelector::Cascades { depth, ranges, strength: Box::new(strength) }
    }

    pub fn casters(&self) -> impl Iterator<Item = &Caster<'a>> {
        self.context.shadow_casters().filter(|caster| !caster.mesh.triangles.is_empty())
    }

    /// A view that clips and quantises as the settings say, with no polygon offset of the engine's own.
    pub fn view(&self, name: String, projection: LightProjection) -> ShadowView {
        let PipelineSettings { bias, filter, depth_format, .. } = *self.settings;
        let depth = if projection.perspective { projection.far.min(self.far) / 2.0 } else { 1.0 };
        let texel = depth / projection.scale * filter.radius();
        let state = RasterState { format: depth_format, slope_bias: bias.slope, constant_bias: 0.0 };
        ShadowView { name, projection, depth_bias: texel * bias.depth, normal_bias: texel * bias.normal, state }
    }

    /// The map of a box in the light's `axes`, which spans `texels` about the middle of a square map.
    pub fn cascade(&self, index: usize, axes: Mat3A, bounds: Bounds, (texels, side): (Vec2, usize)) -> ShadowView {
        let (size, origin) = (bounds.size().max(Vec3::splat(1e-9)), axes.transpose() * bounds.centre());
        let scale = texels / size.truncate();
        let mut projection = LightProjection::orthographic(origin, axes, side, scale.min_element(), size.z / 2.0);
        let depth = Mat4::from_translation(Vec3::Z * 0.5) * Mat4::from_scale(scale.extend(-1.0 / size.z));
        projection.warp = (scale.x != scale.y).then_some(depth);
        self.view(format!("cascade{}", index + 1), projection)
    }

    /// A lamp's map along `axes`, of `scale` texels to a unit of tangent.
    pub fn perspective(
        &self,
        name: &str,
        axes: Mat3A,
        (side, scale): (usize, f32),
        [near, far]: [f32; 2],
    ) -> ShadowView {
        self.view(name.to_owned(), LightProjection::perspective(self.position, axes, side, scale, [near, far]))
    }

    /// A spot's map, whose outer cone spans `texels` of the map's `side`.
    pub fn spot(&self, side: usize, texels: usize, depths: [f32; 2]) -> Vec<ShadowView> {
        let scale = texels as f32 / 2.0 / self.half_angle.max(1e-4).tan();
        vec![self.perspective("spot", look_along(self.direction, Vec3::Y), (side, scale), depths)]
    }

    /// Six faces of `texels` over 90°. Each has a guard band, in place of a cube map's seamless filtering.
    pub fn cube(&self, texels: usize, depths: [f32; 2]) -> Vec<ShadowView> {
        const GUARD: usize = 8;
        let size = (texels + 2 * GUARD, texels as f32 / 2.0);
        let axes = |forward: Vec3| look_along(forward, if forward.y == 0.0 { Vec3::Y } else { -forward.y * Vec3::Z });
        CUBE_FACES.map(|(forward, name)| self.perspective(name, axes(forward), size, depths)).into()
    }
}

/// The rotation to the axes right, down and `forward`.
pub fn look_along(forward: Vec3, up: Vec3) -> Mat3A {
    let right = forward.cross(up).try_normalize().unwrap_or_else(|| forward.cross(Vec3::NEG_Z).normalize());
    Mat3A::from_cols(right.into(), forward.cross(right).into(), forward.into()).transpose()
}

/// The bounds of `points` in `axes`.
pub fn bounds_in(axes: Mat3A, points: impl IntoIterator<Item = Vec3>) -> Bounds {
    Bounds::of(points.into_iter().map(|point| axes * point))
}

/// Cascades that end where the `slices` do, and do not blend.
pub fn unblended(slices: &[[f32; 2]]) -> Vec<CascadeRange> {
    slices.iter().map(|&[_, end]| CascadeRange { blend_start: end, end }).collect()
}
