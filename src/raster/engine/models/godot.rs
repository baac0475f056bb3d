//! Godot 4.6, Forward+: biases move the receiver, lamps get atlas slots by their size on screen, and a point light's cube
//! is resampled into two paraboloids.

use super::filters;
use super::frame::{LightFrame, look_along, unblended};
use crate::geometry::Bounds;
use crate::raster::rasterizer::{DepthMap, ShadowView};
use crate::raster::settings::DepthFormat;
use crate::raster::technique::{EngineMaps, MapSelector, RasterContext, ReceiverLookup, ShadowShader};
use crate::scene::EngineLightKind;
use crate::sort;
use glam::{IVec2, Vec2, Vec3};

const LAMP_NEAR: f32 = 0.025;
/// The range that its glTF import gives a light without one.
const DEFAULT_RANGE: f32 = 4096.0;
const PANCAKE: f32 = 20.0;
const FADE_START: f32 = 0.8;
/// The atlas's slots of each size, the largest first. Each size is half the one before.
const SLOTS: [usize; 3] = [8, 16, 64];

pub fn fit(context: &RasterContext, light: usize) -> Option<EngineMaps> {
    let frame = LightFrame::new(context, light);
    let disc = match frame.kernel() {
        1 => Disc { taps: 0, radius: 1.0 },
        3 => Disc { taps: 1, radius: 1.5 },
        kernel => Disc { taps: if kernel == 5 { 4 } else { 8 }, radius: 2.0 },
    };
    let (range, taps) = (frame.range.unwrap_or(DEFAULT_RANGE).max(2.0 * LAMP_NEAR), disc.taps.max(1));
    if frame.kind == EngineLightKind::Sun {
        let (views, selector, shader) = cascades(&frame, disc);
        return Some(EngineMaps { views, selector, shader: Box::new(shader), taps });
    }
    let side = slot_side(&frame, light)?;
    let normal_offset = frame.normal_offset.unwrap_or(1.0) * 10.0 / side as f32;
    if frame.kind == EngineLightKind::Spot {
        let bias = frame.bias.unwrap_or(0.03) / 100.0 * disc.radius;
        let shader = Box::new(SpotShader { lamp: frame.position, disc, bias, normal_offset });
        return Some(EngineMaps {
            views: frame.spot(side, side, [LAMP_NEAR, range]),
            selector: MapSelector::Single,
            shader,
            taps,
        });
    }
    let mut views = frame.cube(side / 2, [LAMP_NEAR, range]);
    views.iter_mut().for_each(|view| view.state.format = DepthFormat::Float32);
    let step = if frame.settings.depth_format == DepthFormat::Unorm16 { range / 65535.0 } else { range / 16_777_216.0 };
    let shader = OmniShader {
        lamp: frame.position,
        disc,
        bias: frame.bias.unwrap_or(0.1),
        normal_offset,
        side: side as f32,
        range,
        step,
    };
    Some(EngineMaps { views, selector: MapSelector::Cube, shader: Box::new(shader), taps })
}

/// The side of the atlas slot that `light` gets. `None` if the atlas is full.
fn slot_side(frame: &LightFrame, light: usize) -> Option<usize> {
    let (largest, mut free) = (frame.resolution(), SLOTS);
    let mut lamps: Vec<_> = frame.lamps().map(|(index, _)| (index, LightFrame::new(frame.context, index))).collect();
    sort::by_key(&mut lamps, |(index, _)| *index);
    for (index, lamp) in lamps {
        let wanted = ((2.0 * largest as f32 * coverage(&lamp)).min(largest as f32) as usize).next_power_of_two();
        let needed = if lamp.kind == EngineLightKind::Point { 2 } else { 1 };
        let size = (0..SLOTS.len())
            .find(|&size| free[size] >= needed && (largest >> size <= wanted || size + 1 == SLOTS.len()));
        size.iter().for_each(|&size| free[size] -= needed);
        if index == light {
            return size.map(|size| (largest >> size).max(16));
        }
    }
    None
}

/// The diameter of a lamp's range on screen, over the screen's half width plus its half height.
fn coverage(lamp: &LightFrame) -> f32 {
    let (sensor, range) = (lamp.context.scene.sensor(), lamp.range.unwrap_or(DEFAULT_RANGE));
    let (sin, cos) = if lamp.kind == EngineLightKind::Spot { lamp.half_angle.sin_cos() } else { (1.0, 0.0) };
    let depth = (lamp.position + lamp.direction * (range * cos) - sensor.position).dot(sensor.forward);
    4.0 * range * sin / (sensor.footprint(depth.max(lamp.near)) * (sensor.width + sensor.height) as f32)
}

fn cascades(frame: &LightFrame, disc: Disc) -> (Vec<ShadowView>, MapSelector, SunShader) {
    let axes = look_along(frame.direction, if frame.direction.y.abs() > 0.999 { Vec3::NEG_Z } else { Vec3::Y });
    let far = if frame.context.scene.sensor().perspective { frame.distance() } else { frame.far };
    let (slices, tile) = (frame.slices(far), frame.resolution());
    // Two cascades each take the atlas's whole width.
    let side = if slices.len() == 2 { 2 * tile } else { tile };
    let (mut views, mut shader) = (Vec::new(), SunShader { direction: frame.direction, disc, cascades: Vec::new() });
    for (index, &depths) in slices.iter().enumerate() {
        let (centre, radius) = frame.frustum_sphere(depths);
        let (centre, radius) = (axes * centre, radius * side as f32 / (side - 2) as f32);
        let (origin, step) = (frame.world_origin(axes), 4.0 * radius / side as f32);
        let snapped = |corner: Vec3| origin + ((corner - origin) / step + 0.5).floor() * step;
        let min = snapped(centre - radius).with_z(centre.z - radius - PANCAKE);
        let max = snapped(centre + radius).with_z(centre.z + radius);
        views.push(frame.cascade(index, axes, Bounds { min, max }, (Vec2::new(side as f32, tile as f32), side)));
        shader.cascades.push(CascadeBias {
            depth: frame.bias.unwrap_or(0.1) / 100.0 * (max.z - min.z) * disc.radius,
            normal: frame.normal_offset.unwrap_or(2.0) * 2.0 * radius / side as f32,
            blur: slices[0][1] / depths[1],
        });
    }
    let strength = move |depth: f32| {
        let faded = ((depth / far - FADE_START) / (1.0 - FADE_START)).clamp(0.0, 1.0);
        1.0 - faded * faded * (3.0 - 2.0 * faded)
    };
    (views, frame.by_depth(unblended(&slices), strength), shader)
}

/// The taps of a filter quality. With none, it is one comparison at the centre.
#[derive(Clone, Copy)]
struct Disc {
    taps: usize,
    /// In texels. It scales the biases too.
    radius: f32,
}

impl Disc {
    /// The mean of `tap` over offsets in texels, with y up.
    fn mean(self, at: &ReceiverLookup, tap: &dyn Fn(Vec2) -> f32) -> f32 {
        match self.taps {
            0 => tap(Vec2::ZERO),
            taps => filters::vogel(taps, -filters::noise_angle(at.pixel, at.jitter), &|it| tap(it * self.radius)),
        }
    }

    fn filter(self, map: &DepthMap, at: &ReceiverLookup, blur: f32, bias: f32) -> f32 {
        let (position, depth) = map.projection.project(at.offset);
        let is_lit = |texel| depth + bias > map.at(texel);
        self.mean(at, &|tap| filters::witness(position + tap * Vec2::new(blur, -blur), 1, &is_lit))
    }
}

/// In metres, and the factor of the filter's radius.
struct CascadeBias {
    depth: f32,
    normal: f32,
    blur: f32,
}

struct SunShader {
    direction: Vec3,
    disc: Disc,
    cascades: Vec<CascadeBias>,
}

impl ShadowShader for SunShader {
    fn offset(&self, view: usize, position: Vec3, normal: Vec3) -> Vec3 {
        let bias = &self.cascades[view];
        position - self.direction * bias.depth + normal.reject_from_normalized(self.direction) * bias.normal
    }

    fn visibility(&self, view: usize, map: &DepthMap, at: &ReceiverLookup) -> f32 {
        self.disc.filter(map, at, self.cascades[view].blur, 0.0)
    }
}

/// The receiver moved along its normal by `offset` per metre from the lamp, and less where it faces that.
fn lamp_offset(lamp: Vec3, offset: f32, position: Vec3, normal: Vec3) -> Vec3 {
    let (way, distance) = (position - lamp).normalize_and_length();
    position + normal * (offset * distance * (1.0 - normal.dot(way).abs()))
}

struct SpotShader {
    lamp: Vec3,
    disc: Disc,
    /// In clip space.
    bias: f32,
    normal_offset: f32,
}

impl ShadowShader for SpotShader {
    fn offset(&self, _: usize, position: Vec3, normal: Vec3) -> Vec3 {
        lamp_offset(self.lamp, self.normal_offset, position, normal)
    }

    fn visibility(&self, _: usize, map: &DepthMap, at: &ReceiverLookup) -> f32 {
        self.disc.filter(map, at, 1.0, self.bias / map.projection.to_view(at.offset).z)
    }
}

struct OmniShader {
    lamp: Vec3,
    disc: Disc,
    bias: f32,
    normal_offset: f32,
    /// Of a paraboloid's map.
    side: f32,
    range: f32,
    /// Between the distances that it can store.
    step: f32,
}

impl ShadowShader for OmniShader {
    fn offset(&self, _: usize, position: Vec3, normal: Vec3) -> Vec3 {
        lamp_offset(self.lamp, self.normal_offset, position, normal)
    }

    fn visibility(&self, _: usize, map: &DepthMap, at: &ReceiverLookup) -> f32 {
        let (way, distance) =
            ((at.offset - self.lamp).normalize_or_zero(), at.position.distance(self.lamp) - self.bias);
        let (half, stretch) = (self.side / 2.0, 1.0 + way.z.abs());
        let is_lit = |texel: IVec2| {
            let point = (texel.as_vec2() + 0.5 - half) / half * (1.0 + 2.0 / self.side);
            let ray = point.extend(way.z.signum() * (1.0 - point.length_squared()) / 2.0).normalize();
            // The cube's depth is interpolated, not compared, so every silhouette grows.
            let depth = filters::bilinear(map.projection.project(self.lamp + ray).0, &|texel| map.at(texel));
            let radial = map.projection.distance(depth) / (map.projection.axes * ray).z;
            distance < self.range - ((self.range - radial) / self.step).round() * self.step
        };
        let centre = half + way.truncate() / stretch * (half - 1.0);
        self.disc.mean(at, &|tap| filters::witness(centre + tap / stretch, 1, &is_lit))
    }
}
