//! An octagonal basin of rippled water, round a bowl on a baluster.

use super::material::{LIMESTONE, MOSAIC, PAINT, WATER};
use super::mesh::Mesh;
use super::model::{Model, at, scale, turn};
use super::noise::Rng;
use crate::random;
use glam::{Vec2, Vec2Swizzles, Vec3Swizzles, vec2, vec3};
use std::f32::consts::TAU;

/// To the middle of the basin's inner faces.
const INSIDE: f32 = 1.45;
const FLOOR: f32 = 0.03;
const LEVEL: f32 = 0.48;
const CELLS: usize = 64;
const WAVES: u64 = 10;

pub fn build(model: &mut Model) {
    #[rustfmt::skip]
    let wall = [
        (0.56, -0.02), (0.56, 0.08), (0.545, 0.095), (0.3, 0.095), (0.3, 0.17), (0.24, 0.22), (0.24, 0.43), (0.3, 0.48),
        (0.32, 0.5), (0.32, 0.555), (0.295, 0.58), (0.0, 0.58), (-0.025, 0.555), (-0.025, 0.52), (0.0, 0.51),
    ];
    let basin = Mesh::prism(&wall.map(|(out, y)| (INSIDE + out, y)), 8);
    #[rustfmt::skip]
    let baluster = [
        (0.19, 0.0), (0.19, 0.5), (0.19, 0.5), (0.175, 0.54), (0.11, 0.56), (0.085, 0.6), (0.12, 0.66), (0.128, 0.72),
        (0.08, 0.82), (0.066, 0.88), (0.1, 0.9), (0.08, 0.93), (0.23, 0.96), (0.35, 1.02), (0.4, 1.09), (0.43, 1.1),
        (0.425, 1.125), (0.38, 1.125), (0.31, 1.06), (0.07, 1.03), (0.04, 1.15), (0.068, 1.18), (0.038, 1.21),
        (0.072, 1.27), (0.058, 1.33), (0.0, 1.41),
    ];
    model.add("fountain", &LIMESTONE, basin.with(Mesh::lathe(&baluster, 24)).tinted(vec3(0.8, 0.84, 0.9)));
    let floor = Mesh::prism(&[(INSIDE, FLOOR), (0.0, FLOOR)], 8).edited(|vertex| vertex.uv = vertex.position.xz());
    model.add("basin", &MOSAIC, floor.with(Mesh::prism(&[(INSIDE, 0.51), (INSIDE, FLOOR)], 8)));
    model.add("water", &WATER, water());
    lilies(model);
}

/// Rings spread from the middle, over waves that curve by enough to focus sunlight near the floor.
fn height(point: Vec2) -> f32 {
    let wave = |index: u64| {
        let wavenumber = TAU / (0.28 + 0.3 * random(index + 70));
        let heading = Vec2::from_angle(2.4 * index as f32);
        2.0 / wavenumber.powi(2) * (wavenumber * heading.dot(point) + TAU * random(index + 90)).sin()
    };
    LEVEL + (0..WAVES).map(wave).sum::<f32>() * 0.8 + 0.006 * (21.0 * point.length()).sin()
}

/// A closed solid, which reaches into the basin's walls and floor so that no air lies between them.
fn water() -> Mesh {
    let top = |column: usize, row: usize| {
        let square = vec2(column as f32, row as f32) / CELLS as f32 * 2.0 - 1.0;
        let disc = square * (1.0 - square.yx() * square.yx() / 2.0).map(f32::sqrt) * (INSIDE + 0.15);
        vec3(disc.x, height(disc), -disc.y)
    };
    let rim = |step: usize| match (step / CELLS % 4, step % CELLS) {
        (0, along) => top(along, 0),
        (1, along) => top(CELLS, along),
        (2, along) => top(CELLS - along, CELLS),
        (_, along) => top(0, CELLS - along),
    };
    let below = FLOOR - 0.015;
    let hull = Mesh::grid(4 * CELLS, 2, |step, row| [vec3(0.0, below, 0.0), rim(step).with_y(below), rim(step)][row]);
    Mesh::grid(CELLS, CELLS, top).with(hull)
}

fn lilies(model: &mut Model) {
    let pad = Mesh::grid(14, 1, |column, row| {
        let (sin, cos) = (0.2 + (TAU - 0.4) * column as f32 / 14.0).sin_cos();
        [vec3(sin, 0.05, cos), vec3(0.0, 0.0, 0.0)][row]
    });
    let pad = model.part("lily pad", &PAINT, pad.tinted(vec3(0.09, 0.2, 0.035)));
    let whorl = |(reach, rise): (f32, f32)| {
        let petal = Mesh::grid(1, 2, |column, row| {
            let (out, up, width) = [(0.0, 0.0, 0.1), (0.65, 0.4, 0.36), (1.0, 1.0, 0.0)][row];
            vec3((0.5 - column as f32) * width, up * rise, out * reach)
        });
        petal.around(9).moved(turn(3.0 * reach))
    };
    let flower = Mesh::from_iter([(0.8, 0.3), (0.55, 0.55), (0.25, 0.65)].map(whorl));
    let flower = model.part("water lily", &PAINT, flower.tinted(vec3(0.85, 0.5, 0.6)));
    let mut rng = Rng::new(3);
    let pads = [
        (0.9, 0.5),
        (1.12, 0.3),
        (0.68, 0.72),
        (0.95, 0.8),
        (0.8, 0.22),
        (-0.7, -0.8),
        (-0.95, -0.6),
        (-0.42, -1.0),
        (-0.85, 0.55),
    ];
    for (index, (x, z)) in pads.into_iter().enumerate() {
        let place = at(x, height(vec2(x, -z)) + 0.012, z) * turn(rng.angle()) * scale(rng.between(0.1, 0.14));
        model.place(pad, place);
        if index % 3 == 0 {
            model.place(flower, place * at(0.3, 0.06, 0.0));
        }
    }
}
