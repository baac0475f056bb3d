//! Babylon.js 9: a sun's map holds the casters' boxes, depth spans the camera's range, and with no filter it is a half float.

use super::filters::{self, nearer_than};
use super::frame::{LightFrame, bounds_in, look_along};
use crate::geometry::Bounds;
use crate::raster::caster::Caster;
use crate::raster::rasterizer::{DepthMap, ShadowView};
use crate::raster::technique::{CascadeRange, EngineMaps, MapSelector, RasterContext, ReceiverLookup, ShadowShader};
use crate::scene::EngineLightKind;
use glam::{IVec2, Vec2, Vec3};
use half::f16;

const DEFAULT_BIAS: f32 = 0.00005;
/// `shadowOrthoScale` and `cascadeBlendPercentage`.
const PADDING: f32 = 0.1;
const BLEND: f32 = 0.1;
const POISSON: [Vec3; 4] =
    [Vec3::new(-1.0, -1.0, -1.0), Vec3::new(1.0, 1.0, -1.0), Vec3::new(-1.0, 1.0, -1.0), Vec3::new(1.0, 1.0, 1.0)];

pub fn fit(context: &RasterContext, light: usize) -> Option<EngineMaps> {
    let mut frame = LightFrame::new(context, light);
    if frame.direction.y.abs() == 1.0 {
        // The engine's way out of a degenerate look-at. It decides which way up the dither is.
        frame.direction.z = 1e-9;
    }
    let (side, depths) = (frame.resolution(), [frame.near, frame.far]);
    let is_cascaded = frame.kind == EngineLightKind::Sun && frame.settings.fit.cascades > 1;
    let (views, selector) = match frame.kind {
        EngineLightKind::Sun if is_cascaded => cascades(&frame)?,
        EngineLightKind::Sun => (vec![single(&frame)?], MapSelector::Single),
        EngineLightKind::Spot => (frame.spot(side, side, depths), MapSelector::Single),
        EngineLightKind::Point => (frame.cube(side, depths), MapSelector::Cube),
    };
    let kernel = frame.kernel();
    let shader = Shader {
        kind: frame.kind,
        kernel,
        bias: frame.bias.unwrap_or(DEFAULT_BIAS),
        is_cascaded,
        side: side as f32,
        normal_offset: frame.normal_offset.unwrap_or(0.0),
        light: if frame.kind == EngineLightKind::Sun { frame.direction } else { frame.position },
    };
    let taps = if frame.kind == EngineLightKind::Point && kernel > 1 { 4 } else { filters::witness_taps(kernel) };
    Some(EngineMaps { views, selector, shader: Box::new(shader), taps })
}

fn single(frame: &LightFrame) -> Option<ShadowView> {
    let (axes, side) = (look_along(frame.direction, Vec3::Y), frame.resolution());
    let casters = Some(bounds_in(axes, frame.casters().flat_map(Caster::corners))).filter(|it| !it.is_empty())?;
    let at = axes * frame.position;
    let (centre, half) = match frame.settings.fit.extent {
        Some(extent) => (at, Vec3::splat(extent / 2.0)),
        None => (casters.centre(), casters.size() * (0.5 + PADDING)),
    };
    let bounds =
        Bounds { min: (centre - half).with_z(at.z + frame.near), max: (centre + half).with_z(at.z + frame.far) };
    Some(frame.cascade(0, axes, bounds, (Vec2::splat(side as f32), side)))
}

fn cascades(frame: &LightFrame) -> Option<(Vec<ShadowView>, MapSelector)> {
    let (axes, side) = (look_along(frame.direction, Vec3::Y), frame.resolution());
    let casters = frame.casters().map(|caster| caster.placement.bounds).reduce(Bounds::union)?;
    let (casters, slices) = (bounds_in(axes, casters.corners()), frame.slices(frame.distance()));
    let view = |(index, &depths): (usize, &[f32; 2])| {
        let (centre, radius) = frame.frustum_sphere(depths);
        let (centre, radius) = (axes * centre, (radius * 16.0).ceil() / 16.0);
        let Bounds { mut min, mut max } = match frame.settings.fit.snap {
            true => Bounds { min: centre - radius, max: centre + radius },
            false => bounds_in(axes, frame.frustum(depths)),
        };
        if casters.min.z <= max.z {
            min.z = min.z.max(casters.min.z);
            max.z = max.z.min(casters.max.z).max(min.z + 1.0);
        }
        let texel = (max - min) / side as f32;
        let origin = (frame.world_origin(axes) - (min + max) / 2.0) / texel;
        let shift = ((origin - origin.round()) * texel).with_z(0.0);
        frame.cascade(index, axes, Bounds { min: min + shift, max: max + shift }, (Vec2::splat(side as f32), side))
    };
    let range = |&[near, end]: &[f32; 2]| CascadeRange { blend_start: end - BLEND * (end - near), end };
    Some((slices.iter().enumerate().map(view).collect(), frame.by_depth(slices.iter().map(range).collect(), |_| 1.0)))
}

struct Shader {
    kind: EngineLightKind,
    kernel: usize,
    bias: f32,
    is_cascaded: bool,
    side: f32,
    normal_offset: f32,
    /// A sun's direction, or a lamp's position.
    light: Vec3,
}

impl Shader {
    /// Babylon's depth metric: from 0 to 1, and linear in the distance `z` from the light.
    fn metric(&self, map: &DepthMap, z: f32) -> f32 {
        let (near, far) = (map.projection.near, map.projection.far);
        match self.kind {
            EngineLightKind::Sun => (z - near) / (far - near),
            EngineLightKind::Spot => (((far + near) * z - 2.0 * far * near) / (far - near) + near) / (near + far),
            EngineLightKind::Point => (z + near) / (near + far),
        }
    }

    /// What the colour map holds at a texel.
    fn stored(&self, map: &DepthMap, texel: IVec2) -> f32 {
        let Some(z) = map.distance(texel) else { return 1.0 };
        let distance = if self.kind == EngineLightKind::Point { z * map.secant(texel) } else { z };
        f16::from_f32(self.metric(map, distance) + self.bias).to_f32()
    }
}

impl ShadowShader for Shader {
    /// The engine moves casters inward, which on a smooth surface is the same as moving the receiver outward.
    fn offset(&self, _: usize, position: Vec3, normal: Vec3) -> Vec3 {
        let way =
            if self.kind == EngineLightKind::Sun { self.light } else { (position - self.light).normalize_or_zero() };
        position + normal * (self.normal_offset * normal.cross(way).length())
    }

    fn visibility(&self, _: usize, map: &DepthMap, at: &ReceiverLookup) -> f32 {
        let (position, depth) = map.projection.project(at.offset);
        if self.kind == EngineLightKind::Point {
            let (way, distance) = (at.offset - self.light).normalize_and_length();
            let metric = self.metric(map, distance).min(1.0);
            let tap = |offset: &Vec3| {
                let position = map.projection.project(self.light + way + *offset * (2.0 / self.side)).0;
                f32::from(filters::bilinear(position, &|texel| self.stored(map, texel)) >= metric)
            };
            return match self.kernel {
                1 => filters::nearest(position, &|texel| self.stored(map, texel) >= metric),
                _ => POISSON.iter().map(tap).sum::<f32>() / 4.0,
            };
        }
        if self.kernel == 1 {
            let metric = self.metric(map, map.projection.to_view(at.offset).z).clamp(0.0, 1.0);
            return filters::nearest(position, &|texel| self.stored(map, texel) >= metric);
        }
        // The bias is added in clip space, and under depth clamping once more to the fragment.
        let biased = match self.is_cascaded {
            true => depth.clamp(0.0, 1.0) + 1.5 * self.bias,
            false if depth < 0.0 => return 1.0,
            false => depth + 0.5 * self.bias,
        };
        filters::witness(position, self.kernel, &nearer_than(map, biased))
    }
}
