//! three.js r188: a fixed square for a sun, a bias in device depth, and five taps on a disc that turns with the pixel.

use super::filters::{self, nearer_than};
use super::frame::{LightFrame, look_along};
use crate::geometry::Bounds;
use crate::raster::rasterizer::DepthMap;
use crate::raster::technique::{EngineMaps, MapSelector, RasterContext, ReceiverLookup, ShadowShader};
use crate::scene::EngineLightKind;
use glam::{Vec2, Vec3};

const DEPTHS: [f32; 2] = [0.5, 500.0];
const TAPS: usize = 5;

pub fn webgl(context: &RasterContext, light: usize) -> Option<EngineMaps> {
    fit(LightFrame::new(context, light), Some(context.scene.sensor().height))
}

pub fn webgpu(context: &RasterContext, light: usize) -> Option<EngineMaps> {
    fit(LightFrame::new(context, light), None)
}

fn fit(frame: LightFrame, flipped_height: Option<usize>) -> Option<EngineMaps> {
    let (side, depths) = (frame.resolution(), [DEPTHS[0], frame.range.unwrap_or(DEPTHS[1]).max(1.001 * DEPTHS[0])]);
    let (views, selector) = match frame.kind {
        EngineLightKind::Sun => {
            let (axes, half) = (look_along(frame.direction, Vec3::Y), Vec2::splat(frame.settings.fit.extent? / 2.0));
            let at = axes * frame.position;
            let bounds = Bounds { min: at + (-half).extend(DEPTHS[0]), max: at + half.extend(DEPTHS[1]) };
            (vec![frame.cascade(0, axes, bounds, (Vec2::splat(side as f32), side))], MapSelector::Single)
        }
        EngineLightKind::Spot => (frame.spot(side, side, depths), MapSelector::Single),
        EngineLightKind::Point => (frame.cube(side, depths), MapSelector::Cube),
    };
    let shader = Shader {
        bias: frame.bias.unwrap_or(0.0),
        normal_offset: frame.normal_offset.unwrap_or(0.0),
        radius: (frame.kernel() / 2) as f32,
        cube_side: (frame.kind == EngineLightKind::Point).then_some(side as f32),
        flipped_height,
    };
    Some(EngineMaps { views, selector, taps: if shader.radius > 0.0 { TAPS } else { 1 }, shader: Box::new(shader) })
}

struct Shader {
    bias: f32,
    normal_offset: f32,
    /// In texels. 0 is `BasicShadowMap`.
    radius: f32,
    cube_side: Option<f32>,
    /// In WebGL, where pixels and texels count from the bottom, the image's height.
    flipped_height: Option<usize>,
}

impl ShadowShader for Shader {
    fn offset(&self, _: usize, position: Vec3, normal: Vec3) -> Vec3 {
        position + normal * self.normal_offset
    }

    fn visibility(&self, _: usize, map: &DepthMap, at: &ReceiverLookup) -> f32 {
        let (centre, depth) = map.projection.project(at.offset);
        if !(0.0..=1.0).contains(&depth) && (self.cube_side.is_some() || depth < self.bias) {
            return 1.0;
        }
        if self.radius == 0.0 {
            return filters::nearest(centre, &nearer_than(map, depth - self.bias));
        }
        let row = self.flipped_height.map_or(at.pixel[1], |height| height - 1 - at.pixel[1]);
        let down = if self.flipped_height.is_some() { -1.0 } else { 1.0 };
        filters::vogel(TAPS, filters::noise_angle([at.pixel[0], row], at.jitter), &|tap| {
            let (position, depth) = match self.cube_side {
                None => (centre + tap * Vec2::new(self.radius, down * self.radius), depth),
                Some(side) => {
                    let (way, distance) = (at.offset - map.projection.origin).normalize_and_length();
                    let tangent = way.cross(if way.x.abs() > way.z.abs() { Vec3::Y } else { Vec3::X }).normalize();
                    let aside = tangent * tap.x + way.cross(tangent) * tap.y;
                    map.projection.project(at.offset + aside * (distance * self.radius / side))
                }
            };
            filters::witness(position, 1, &nearer_than(map, depth - self.bias))
        })
    }
}
