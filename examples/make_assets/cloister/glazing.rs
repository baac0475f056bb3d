//! The stained glass of one bay: pieces of flat colour, with lead wherever two meet.

use super::tracery::{EYE_RADIUS, GLAZED, LANCET, PETALS, ROSE, ROSE_RADIUS};
use super::wall::SILL;
use crate::random;
use glam::{Vec2, Vec3, vec2, vec3};
use image::RgbaImage;
use std::f32::consts::TAU;

const RUBY: Vec3 = vec3(0.98, 0.3, 0.27);
const COBALT: Vec3 = vec3(0.34, 0.58, 0.98);
const AZURE: Vec3 = vec3(0.6, 0.85, 0.98);
const GOLD: Vec3 = vec3(1.0, 0.78, 0.22);
const EMERALD: Vec3 = vec3(0.38, 0.8, 0.55);
const MURREY: Vec3 = vec3(0.76, 0.34, 0.82);
const PEARL: Vec3 = vec3(0.98, 0.95, 0.8);
const LEAD: Vec3 = Vec3::splat(0.06);
const HALF_CAME: f32 = 0.005;

/// What tells a piece from its neighbours, and its colour.
type Piece = ([i32; 3], Vec3);

pub fn paint() -> RgbaImage {
    crate::paint(448, 640, |point| {
        let point = GLAZED[0] + point * (GLAZED[1] - GLAZED[0]);
        let (key, color) = piece(point);
        let on_edge =
            (0..8u8).any(|way| piece(point + HALF_CAME * Vec2::from_angle(TAU * f32::from(way) / 8.0)).0 != key);
        // No two sheets from the pot are equally dense.
        let density = 0.75 + 0.5 * random(key.iter().fold(0, |hash, &part| hash * 512 + (part + 256) as u64));
        if on_edge { LEAD } else { color.powf(density) }.extend(1.0).to_array()
    })
}

/// Which of `count` equal sectors an offset lies in. The first is centred on +X.
fn sector(offset: Vec2, count: u8) -> i32 {
    ((offset.to_angle() / TAU * f32::from(count)).round() as i32).rem_euclid(count.into())
}

fn piece(point: Vec2) -> Piece {
    let in_lancet = vec2(point.x.abs() - LANCET.half_span, point.y);
    if point.distance(ROSE) < ROSE_RADIUS {
        rose(point - ROSE)
    } else if point.y < LANCET.height(in_lancet.x) {
        lancet(in_lancet, point.x > 0.0)
    } else {
        let cell = quarry(in_lancet, 0.16);
        ([0, cell[0], cell[1]], [GOLD, PEARL, GOLD, EMERALD][(cell[0] % 2 + cell[1] % 2 * 2) as usize])
    }
}

/// The cell of a diamond lattice.
fn quarry(point: Vec2, width: f32) -> [i32; 2] {
    [point.y * 0.75 + point.x, point.y * 0.75 - point.x].map(|along| (along / width).floor() as i32)
}

fn rose(offset: Vec2) -> Piece {
    let (radius, petal) = (offset.length(), sector(offset, PETALS));
    let local = Vec2::from_angle(-TAU * petal as f32 / f32::from(PETALS)).rotate(offset);
    let from_jewel = local.distance(vec2(0.47, 0.0));
    match radius {
        ..0.07 => ([1, 0, 0], RUBY),
        ..EYE_RADIUS => ([2, petal, 0], GOLD),
        _ if from_jewel < 0.06 => ([3, petal, 0], [GOLD, PEARL][petal as usize % 2]),
        0.47.. if from_jewel > 0.18 => ([4, petal, 0], GOLD),
        _ => ([5, petal, 2 * (radius / 0.118) as i32 + i32::from(local.y > 0.0)], [COBALT, RUBY][petal as usize % 2]),
    }
}

/// Quatrefoil medallions on a field of quarries, inside a border.
fn lancet(point: Vec2, right: bool) -> Piece {
    let pitch = 0.69;
    let tier = ((point.y - SILL) / pitch).floor();
    let offset = vec2(point.x, point.y - SILL - (tier + 0.5) * pitch);
    let (tier, swapped) = (tier as i32, (tier as i32 % 2 == 0) == right);
    let from_foil = offset.abs().distance(vec2(0.15, 0.0)).min(offset.abs().distance(vec2(0.0, 0.15)));
    let inside = LANCET.widened(-0.16);
    if point.x.abs() > inside.half_span || point.y > inside.height(point.x) {
        let step = (point.y / 0.138) as i32;
        return ([6, step, 0], [RUBY, RUBY, GOLD][step as usize % 3]);
    }
    match from_foil {
        _ if offset.length() < 0.065 => ([7, tier, 0], PEARL),
        _ if offset.abs().element_sum() < 0.17 => {
            ([8, tier, sector(offset, 4)], if swapped { EMERALD } else { MURREY })
        }
        ..0.14 => ([9, tier, sector(offset, 8)], if swapped { RUBY } else { GOLD }),
        ..0.18 => ([10, tier, sector(offset, 12)], PEARL),
        _ => {
            let [a, b] = quarry(point, 0.13);
            ([11, a, b], if (a + b) % 2 == 0 { AZURE } else { COBALT })
        }
    }
}
