//! PlayCanvas 2: snapped spheres for a sun, a polygon offset for bias, and one atlas that its clustered lamps share.

use super::filters::{self, nearer_than};
use super::frame::{LightFrame, bounds_in, unblended};
use crate::geometry::Bounds;
use crate::raster::rasterizer::{CUBE_FACES, DepthMap, LightProjection, ShadowView, light_axes};
use crate::raster::technique::{EngineMaps, MapSelector, RasterContext, ReceiverLookup, ShadowShader};
use crate::scene::EngineLightKind;
use glam::{Vec2, Vec3, Vec4};

const DEFAULT_BIAS: f32 = 0.05;
/// The texels by which a spot's tile, and a cube face, are inset on each side.
const SPOT_BORDER: usize = 4;
const FACE_BORDER: f32 = 3.0;

pub fn fit(context: &RasterContext, light: usize) -> Option<EngineMaps> {
    let frame = LightFrame::new(context, light);
    let slot = frame.resolution() / (frame.lamps().count() as f32).sqrt().ceil().max(1.0) as usize;
    let (range, bias) = (frame.range.unwrap_or(frame.far), frame.bias.unwrap_or(DEFAULT_BIAS).clamp(0.0, 1.0));
    let depths = [range / 1000.0, range];
    let (mut views, selector) = match frame.kind {
        EngineLightKind::Sun => cascades(&frame),
        EngineLightKind::Spot => {
            let side = slot.saturating_sub(2 * SPOT_BORDER).max(8);
            (frame.spot(side, side, depths), MapSelector::Single)
        }
        EngineLightKind::Point => {
            let side = (slot / 3).max(8);
            let size = (side, side as f32 / 2.0 / (1.0 + 2.0 * FACE_BORDER / side as f32));
            let face = |(forward, name)| frame.perspective(name, light_axes(forward), size, depths);
            (CUBE_FACES.map(face).into(), MapSelector::Cube)
        }
    };
    // A point light's shader writes its own depth, which no polygon offset moves.
    for view in views.iter_mut().filter(|_| frame.kind != EngineLightKind::Point) {
        view.state.slope_bias += 10.0 * bias;
        view.state.constant_bias = 10.0 * bias / 2.0;
    }
    let normal_offset = frame.normal_offset.unwrap_or(0.0).clamp(0.0, 1.0);
    let shader = Shader {
        kind: frame.kind,
        kernel: frame.kernel(),
        lamp: frame.position,
        normal_offset,
        radial_bias: 0.01 * bias * range,
        tile: slot as f32 / 3.0,
    };
    Some(EngineMaps { views, selector, taps: filters::witness_taps(shader.kernel), shader: Box::new(shader) })
}

fn cascades(frame: &LightFrame) -> (Vec<ShadowView>, MapSelector) {
    let (axes, slices, atlas) = (light_axes(frame.direction), frame.slices(frame.distance()), frame.resolution());
    let side = if slices.len() > 1 { (atlas / 2).max(8) } else { atlas };
    let view = |(index, &depths): (usize, &[f32; 2])| {
        let (centre, radius) = frame.frustum_sphere(depths);
        // It rounds to the right and upward, and our y runs down.
        let (origin, step) = (frame.world_origin(axes), Vec3::new(1.0, -1.0, 1.0) * (4.0 * radius / atlas as f32));
        let centre = origin + ((axes * centre - origin) / step).ceil() * step;
        let is_in_view = |bounds: &Bounds| {
            let apart = (axes * bounds.centre() - centre).truncate().abs();
            apart.max_element() < radius + bounds.size().length() / 2.0
        };
        let casters = frame.casters().map(|caster| caster.placement.bounds).filter(is_in_view).reduce(Bounds::union);
        let reach = bounds_in(axes, casters.map_or([Vec3::ZERO; 8], |casters| casters.corners()));
        let (min, max) = ((centre - radius).with_z(reach.min.z - 0.1), (centre + radius).with_z(reach.max.z + 0.1));
        frame.cascade(index, axes, Bounds { min, max }, (Vec2::splat(side as f32), side))
    };
    let selector = match frame.context.scene.sensor().perspective {
        true => frame.by_depth(unblended(&slices), |_| 1.0),
        // It takes the depth from clip-space w, which is 1 in an orthographic view.
        false => MapSelector::Cascades { depth: Vec4::W, ranges: unblended(&slices), strength: Box::new(|_| 1.0) },
    };
    (slices.iter().enumerate().map(view).collect(), selector)
}

struct Shader {
    kind: EngineLightKind,
    kernel: usize,
    lamp: Vec3,
    normal_offset: f32,
    /// A point light's bias, in metres.
    radial_bias: f32,
    /// The side of a cube face in the atlas, before it is rounded down to a viewport.
    tile: f32,
}

impl Shader {
    /// Where the engine looks for `position` on a cube's `face`. It does not round the tile as the viewport was.
    fn unrounded(&self, face: usize, projection: &LightProjection, position: Vec2) -> Vec2 {
        let sign = if face.is_multiple_of(2) { 1.0 } else { -1.0 };
        let [u, v] =
            [[-sign * Vec3::Z, Vec3::NEG_Y], [Vec3::X, sign * Vec3::Z], [sign * Vec3::X, Vec3::NEG_Y]][face / 2];
        let start = |tiles: usize| (tiles as f32 * self.tile).fract() + self.tile.fract() / 2.0;
        let shift = (projection.axes * (u * start(face / 2) + v * start(face % 2))).truncate();
        let middle = projection.resolution as f32 / 2.0;
        middle + shift + (position - middle) * ((self.tile / 2.0 - FACE_BORDER) / projection.scale)
    }
}

impl ShadowShader for Shader {
    fn offset(&self, _: usize, position: Vec3, normal: Vec3) -> Vec3 {
        let (to_light, distance) = (self.lamp - position).normalize_and_length();
        let grazing = (1.0 - normal.dot(to_light)).clamp(0.0, 1.0);
        position
            + normal * (self.normal_offset * if self.kind == EngineLightKind::Point { grazing * distance } else { 1.0 })
    }

    fn visibility(&self, view: usize, map: &DepthMap, at: &ReceiverLookup) -> f32 {
        let (position, depth) = map.projection.project(at.offset);
        match self.kind {
            EngineLightKind::Sun => {
                filters::witness(position, self.kernel, &nearer_than(map, depth.clamp(0.0, 1.0) + 1e-4))
            }
            EngineLightKind::Spot => filters::witness(position, self.kernel, &nearer_than(map, depth)),
            EngineLightKind::Point => {
                let distance = at.offset.distance(self.lamp) - self.radial_bias;
                let is_lit = |texel| map.distance(texel).is_none_or(|z| z * map.secant(texel) >= distance);
                filters::witness(self.unrounded(view, map.projection, position), self.kernel, &is_lit)
            }
        }
    }
}
