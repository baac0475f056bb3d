//! The cut-out textures of foliage cards. Each grows from the middle of its bottom edge.

use super::noise::Rng;
use crate::paint;
use glam::{Vec2, Vec3, vec2, vec3};
use image::RgbaImage;
use std::f32::consts::TAU;

const STALK: Vec3 = vec3(0.4, 0.46, 0.2);

/// A leaf, petal or stalk: pointed at both ends, and widest in the middle.
struct Blade {
    foot: Vec2,
    along: Vec2,
    half_width: f32,
    color: Vec3,
}

/// `lean` is anticlockwise from upright.
fn blade(foot: Vec2, lean: f32, length: f32, half_width: f32, color: Vec3) -> Blade {
    Blade { foot, along: Vec2::from_angle(lean).perp() * length, half_width, color }
}

pub fn all() -> [(&'static str, RgbaImage); 6] {
    let rng = &mut Rng::new(4);
    [
        ("maple", draw([128, 128], &maple(rng))),
        ("leaves", draw([128, 128], &pinnate(rng))),
        ("raceme", draw([64, 192], &raceme(rng))),
        ("grass", draw([96, 96], &grass(rng))),
        ("lavender", draw([96, 192], &lavender(rng))),
        ("blossom", draw([64, 64], &blossom())),
    ]
}

/// Later blades lie on top. They are measured in heights of the texture, from the middle of its bottom edge.
fn draw([width, height]: [u32; 2], blades: &[Blade]) -> RgbaImage {
    paint(width, height, |point| {
        let point = vec2((point.x - 0.5) * width as f32 / height as f32, point.y);
        let (mut depth, mut color) = (f32::MIN, Vec3::ZERO);
        for blade in blades {
            let (length, offset) = (blade.along.length(), point - blade.foot);
            let (share, across) = (offset.dot(blade.along) / length.powi(2), offset.perp_dot(blade.along) / length);
            let within = share.clamp(0.0, 1.0);
            let inside = 4.0 * within * (1.0 - within) * blade.half_width - across.hypot((share - within) * length);
            // Clear texels take the nearest blade's colour, so that filtering leaves no fringe.
            if inside > depth.min(0.0) {
                color = blade.color * if across > 0.0 && inside > 0.0 { 0.93 } else { 1.0 };
            }
            depth = depth.max(inside);
        }
        color.extend((4.0 * (0.5 + depth * height as f32 / 1.5).clamp(0.0, 1.0)).round() / 4.0).to_array()
    })
}

fn maple(rng: &mut Rng) -> Vec<Blade> {
    let mut blades = Vec::new();
    for (foot, lean) in [(vec2(0.0, 0.62), 0.0), (vec2(-0.17, 0.3), 1.15), (vec2(0.17, 0.28), -1.2)] {
        let color = vec3(0.9, 0.27, 0.13).lerp(vec3(0.98, 0.6, 0.18), rng.between(0.0, 1.0));
        blades.push(Blade { foot: Vec2::ZERO, along: foot * 1.2, half_width: 0.01, color: color * 0.6 });
        for lobe in [-3.0f32, 3.0, -2.0, 2.0, -1.0, 1.0, 0.0] {
            blades.push(blade(foot, lean + 0.62 * lobe, 0.33 - 0.02 * lobe * lobe, 0.042, color));
        }
    }
    blades
}

fn pinnate(rng: &mut Rng) -> Vec<Blade> {
    let mut green = || vec3(0.42, 0.62, 0.17).lerp(vec3(0.64, 0.76, 0.24), rng.between(0.0, 1.0));
    let mut blades =
        vec![blade(vec2(0.0, -0.2), 0.0, 1.0, 0.012, STALK), blade(vec2(0.0, 0.64), 0.0, 0.35, 0.075, green())];
    for (y, lean, length) in [(0.08, 1.25, 0.42), (0.26, 1.15, 0.46), (0.43, 1.0, 0.45), (0.59, 0.8, 0.39)] {
        blades.extend([lean, -lean].map(|lean| blade(vec2(0.0, y), lean, length, 0.072, green())));
    }
    blades
}

/// Wisteria opens from the stalk, where it is palest, toward the tip.
fn raceme(rng: &mut Rng) -> Vec<Blade> {
    let mut blades = vec![blade(vec2(0.0, -0.3), 0.0, 1.2, 0.005, STALK)];
    for index in 0..90u8 {
        let share = f32::from(index) / 90.0;
        let foot = vec2(rng.signed(0.1) * (1.05 - share), 0.06 + 0.87 * share);
        let color = vec3(0.88, 0.8, 0.98).lerp(vec3(0.56, 0.4, 0.88), 0.55 * share + rng.between(0.0, 0.45));
        blades.push(blade(foot, rng.signed(1.6), 0.065 - 0.025 * share, 0.024 - 0.012 * share, color));
    }
    blades
}

fn grass(rng: &mut Rng) -> Vec<Blade> {
    let one = |_| {
        let color = vec3(0.42, 0.6, 0.18).lerp(vec3(0.66, 0.74, 0.28), rng.between(0.0, 1.0));
        blade(vec2(rng.signed(0.3), -0.4), rng.signed(0.18), rng.between(0.9, 1.38), 0.022, color)
    };
    (0..14).map(one).collect()
}

fn lavender(rng: &mut Rng) -> Vec<Blade> {
    let mut blades = Vec::new();
    for stem in -3..=3 {
        let (lean, length) = (0.07 * stem as f32 + rng.signed(0.02), rng.between(0.72, 0.96));
        let along = Vec2::from_angle(lean).perp() * length;
        blades.push(blade(Vec2::ZERO, lean, length, 0.006, vec3(0.5, 0.62, 0.4)));
        for step in 0..6u8 {
            let (share, way) = (f32::from(step), if step % 2 == 0 { 0.5 } else { -0.5 });
            blades.push(blade(along * (0.1 + 0.07 * share), lean + way, 0.16, 0.013, vec3(0.5, 0.62, 0.42)));
            let color = vec3(0.58, 0.46, 0.8).lerp(vec3(0.78, 0.66, 0.9), rng.between(0.0, 1.0));
            blades.push(blade(along * (0.76 + 0.04 * share), lean + 0.4 * way, 0.045, 0.011, color));
        }
    }
    blades
}

/// A pale double flower, for vertex colours to tint.
fn blossom() -> Vec<Blade> {
    let whorl = |(length, tone): (f32, f32)| {
        (0..7u8).map(move |petal| {
            blade(vec2(0.0, 0.5), TAU * f32::from(petal) / 7.0 + 9.0 * length, length, 0.36 * length, Vec3::splat(tone))
        })
    };
    [(0.48, 0.97), (0.34, 0.88), (0.2, 0.76)].into_iter().flat_map(whorl).collect()
}
