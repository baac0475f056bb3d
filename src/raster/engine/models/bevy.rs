//! Bevy 0.19: overlapping cascades that blend, and biases that move the receiver by metres and by texels.

use super::filters::{self, nearer_than};
use super::frame::{LightFrame, bounds_in, look_along};
use crate::geometry::Bounds;
use crate::raster::rasterizer::{DepthMap, LightProjection, ShadowView};
use crate::raster::technique::{CascadeRange, EngineMaps, MapSelector, RasterContext, ReceiverLookup, ShadowShader};
use crate::scene::EngineLightKind;
use glam::{Mat3A, Vec2, Vec3};
use std::f32::consts::SQRT_2;

const NEAR: f32 = 0.1;
const OVERLAP: f32 = 0.2;
/// The radius of a point light's filter, per metre from the light.
const POINT_BLUR: f32 = 0.003;
/// Direct3D's eight multisample positions, in eighths.
const POINT_TAPS: [[i8; 2]; 8] = [[1, -3], [-1, 3], [5, 1], [-3, -5], [-5, 5], [-7, -1], [3, 7], [7, -7]];

pub fn fit(context: &RasterContext, light: usize) -> Option<EngineMaps> {
    let frame = LightFrame::new(context, light);
    let (side, range) = (frame.settings.resolution, frame.range.unwrap_or(f32::INFINITY));
    // Its lamps' projections have no far plane.
    let depths = [NEAR, 2.0 * frame.far.max(NEAR) + frame.position.length()];
    let (views, selector) = match frame.kind {
        EngineLightKind::Sun => cascades(&frame),
        EngineLightKind::Spot => {
            let (right, up) = (-frame.direction).any_orthonormal_pair();
            let axes = Mat3A::from_cols(right.into(), (-up).into(), frame.direction.into()).transpose();
            let scale = side as f32 / 2.0 / frame.half_angle.max(1e-4).tan();
            (vec![frame.perspective("spot", axes, (side, scale), depths)], MapSelector::Single)
        }
        EngineLightKind::Point => (frame.cube(frame.resolution(), depths), MapSelector::Cube),
    };
    let is_point = frame.kind == EngineLightKind::Point;
    let shader = Shader {
        projections: views.iter().map(|view| view.projection.clone()).collect(),
        is_point,
        is_soft: frame.kernel() > 1,
        bias: frame.bias.unwrap_or(if is_point { 0.08 } else { 0.02 }),
        normal_offset: frame.normal_offset.unwrap_or(if is_point { 0.6 } else { 1.8 }) * SQRT_2,
        range,
    };
    let taps = if !shader.is_soft {
        1
    } else if is_point {
        POINT_TAPS.len()
    } else {
        filters::witness_taps(5)
    };
    Some(EngineMaps { views, selector, shader: Box::new(shader), taps })
}

fn cascades(frame: &LightFrame) -> (Vec<ShadowView>, MapSelector) {
    let axes = look_along(frame.direction, if frame.direction.y.abs() > 0.999 { Vec3::NEG_Z } else { Vec3::Y });
    let (fit, side) = (frame.settings.fit, frame.resolution());
    let distance = fit.distance.unwrap_or(frame.far);
    let slices: Vec<_> =
        fit.cascade_ranges().into_iter().map(|(near, far)| [near, far].map(|it| it * distance)).collect();
    // As its driver sets `minimum_distance`.
    let start = if frame.context.scene.sensor().perspective { NEAR.min(frame.near) } else { -1.0 };
    let view = |(index, &[near, far]): (usize, &[f32; 2])| {
        let corners = frame.frustum([if index == 0 { start } else { (1.0 - OVERLAP) * near }, far]);
        let (bounds, origin) = (bounds_in(axes, corners), frame.world_origin(axes));
        let width = corners[7].distance(corners[0]).max(corners[7].distance(corners[4])).ceil();
        // It rounds to the left and downward, and our y runs down.
        let step = Vec3::new(1.0, -1.0, 1.0) * (width / side as f32);
        let centre = origin + ((bounds.centre() - origin) / step).floor() * step;
        let (min, max) = ((centre - width / 2.0).with_z(bounds.min.z), (centre + width / 2.0).with_z(bounds.max.z));
        frame.cascade(index, axes, Bounds { min, max }, (Vec2::splat(side as f32), side))
    };
    let range = |&[_, end]: &[f32; 2]| CascadeRange { blend_start: (1.0 - OVERLAP) * end, end };
    (slices.iter().enumerate().map(view).collect(), frame.by_depth(slices.iter().map(range).collect(), |_| 1.0))
}

struct Shader {
    projections: Vec<LightProjection>,
    is_point: bool,
    is_soft: bool,
    /// In metres.
    bias: f32,
    /// In texels.
    normal_offset: f32,
    range: f32,
}

impl ShadowShader for Shader {
    fn offset(&self, view: usize, position: Vec3, normal: Vec3) -> Vec3 {
        let projection = &self.projections[view];
        let depth = match self.is_point {
            true => (position - projection.origin).abs().max_element(),
            false => projection.to_view(position).z,
        };
        position
            + normal * (self.normal_offset * projection.texel_width(depth))
            + projection.to_light(position).0 * self.bias
    }

    fn visibility(&self, _: usize, map: &DepthMap, at: &ReceiverLookup) -> f32 {
        let (projection, (position, depth)) = (map.projection, map.projection.project(at.offset));
        let is_lit = nearer_than(map, depth);
        let is_beyond =
            if projection.perspective { at.position.distance(projection.origin) > self.range } else { depth > 1.0 };
        if is_beyond || depth < 0.0 {
            return 1.0;
        }
        if !(self.is_point && self.is_soft) {
            return filters::witness(position, if self.is_soft { 5 } else { 1 }, &is_lit);
        }
        // Its cube's z is flipped.
        let flip = Vec3::new(1.0, 1.0, -1.0);
        let (right, up) = ((at.offset - projection.origin) * flip).normalize().any_orthonormal_pair();
        let radius = POINT_BLUR * (at.position - projection.origin).abs().max_element();
        let tap = |offset: [i8; 2]| {
            let offset = Vec2::from(offset.map(f32::from)) / 8.0;
            let position = projection.project(at.offset + (right * offset.x + up * offset.y) * flip * radius).0;
            Vec2::new(filters::witness(position, 1, &is_lit), 1.0) * (-offset.length_squared() / 2.0).exp()
        };
        let sums: Vec2 = POINT_TAPS.into_iter().map(tap).sum();
        sums.x / sums.y
    }
}
