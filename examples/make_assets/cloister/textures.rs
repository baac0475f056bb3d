//! Stone, wood, tile and cloth. Each repeats at its edges.
//!
//! There are no normal maps: they would turn specks of a wall that faces away from the sun into receivers.

use super::noise::{fbm, noise, smoothstep};
use crate::{paint, random};
use glam::{Vec2, Vec3, vec2, vec3};
use image::RgbaImage;

const LIMESTONE: Vec3 = vec3(0.815, 0.78, 0.715);
const MORTAR: Vec3 = vec3(0.54, 0.5, 0.44);

pub fn opaque() -> [(&'static str, RgbaImage); 5] {
    let texture = |size: u32, color: fn(Vec2) -> Vec3| paint(size, size, |point| color(point).extend(1.0).to_array());
    [
        ("ashlar", texture(1024, ashlar)),
        ("voussoirs", texture(384, voussoirs)),
        ("stone", texture(512, |point| Vec3::splat(0.8) * weathering(point, 3))),
        ("grain", texture(256, grain)),
        ("mosaic", texture(256, mosaic)),
    ]
}

/// Stains, mottling and pits, about 1.
fn weathering(point: Vec2, cells: i32) -> Vec3 {
    let stain = smoothstep(0.0, 0.7, fbm(point, [cells; 2], 6, 1));
    let pits = smoothstep(0.62, 0.9, noise(point, [cells * 45; 2], 2) + 0.35 * fbm(point, [cells * 3; 2], 2, 3) - 0.15);
    Vec3::ONE.lerp(vec3(0.87, 0.85, 0.81), stain) * (1.0 + 0.06 * fbm(point, [cells * 5; 2], 5, 4) - 0.13 * pits)
}

/// The block of a coursed wall that a point lies in, and the distance to its nearest joint.
fn block(point: Vec2) -> (u64, f32) {
    let (courses, up) = (11.0, point.y.rem_euclid(1.0) * 11.0);
    let course = up as u64;
    let count = 5 + (2.0 * random(course + 300)) as u64;
    let along = (point.x + random(course + 200)).rem_euclid(1.0) * count as f32;
    let joint = |index: u64| {
        index as f32 + if index.is_multiple_of(count) { 0.0 } else { 0.5 * random(course * 16 + index) - 0.25 }
    };
    let index = (0..count).rfind(|&index| joint(index) <= along).unwrap_or(0);
    let to_perpend = (along - joint(index)).min(joint(index + 1) - along) / count as f32;
    let to_bed = up.fract().min(1.0 - up.fract()) / courses;
    (course * 16 + index, to_perpend.min(to_bed) + 0.0009 * fbm(point, [40; 2], 3, 5))
}

/// Each block comes from its own bed of the quarry.
fn quarried(key: u64) -> Vec3 {
    LIMESTONE.lerp(vec3(0.81, 0.72, 0.59), random(key + 500).powi(3)) * (0.91 + 0.12 * random(key + 900))
}

fn ashlar(point: Vec2) -> Vec3 {
    let (key, to_joint) = block(point);
    let face = quarried(key) * weathering(point + random(key), 6) * (0.95 + 0.05 * smoothstep(0.0, 0.012, to_joint));
    MORTAR.lerp(face, smoothstep(0.0006, 0.002, to_joint))
}

/// Joints one way only, for mouldings.
fn voussoirs(point: Vec2) -> Vec3 {
    let up = point.y * 7.0;
    let face = quarried(up as u64 + 40).lerp(LIMESTONE, 0.25) * weathering(point + random(up as u64), 4);
    MORTAR.lerp(face, smoothstep(0.005, 0.025, up.fract().min(1.0 - up.fract())))
}

fn grain(point: Vec2) -> Vec3 {
    let wander = vec2(0.025 * fbm(point, [3, 2], 2, 7), 0.0);
    Vec3::splat(0.68 + 0.2 * fbm(point + wander, [24, 2], 3, 8))
}

fn mosaic(point: Vec2) -> Vec3 {
    let (cell, within) = ((point * 16.0).floor(), (point * 16.0).fract());
    let glaze = vec3(0.56, 0.74, 0.74).lerp(vec3(0.74, 0.81, 0.77), random((cell.x * 16.0 + cell.y) as u64));
    if within.min_element() < 0.07 { vec3(0.55, 0.6, 0.57) } else { glaze }
}

/// Stripes, of which the pale ones are woven more openly.
pub fn canvas() -> RgbaImage {
    paint(512, 4, |point| match (point.x - 0.5).abs() {
        ..0.19 | 0.235..0.265 => [0.8, 0.24, 0.16, 1.0],
        _ => [0.93, 0.92, 0.88, 0.55],
    })
}
