//! A striped awning over a table, against the east arcade.

use super::material::{CANVAS, IRON, OAK, PAINT, TERRACOTTA};
use super::mesh::Mesh;
use super::model::{Model, at, scale};
use super::noise::Rng;
use glam::{Vec3, vec2, vec3};
use std::f32::consts::PI;

/// The awning's corners: low at the poles, and high at the buttresses.
const LOW: Vec3 = vec3(4.1, 2.45, -5.5);
const HIGH: Vec3 = vec3(7.9, 3.3, -1.3);
/// One scallop to each repeat of the stripes.
const SCALLOPS: usize = 7;

pub fn build(model: &mut Model) {
    let columns = 6 * SCALLOPS;
    let cloth = |column: usize, share: f32| {
        let across = column as f32 / columns as f32;
        let sag = (PI * share).sin()
            * (0.2 + 0.07 * (2.0 * PI * across).sin().abs() + 0.012 * (37.0 * across + 3.0 * share).sin());
        LOW + (HIGH - LOW) * vec3(share, share, across) - sag * Vec3::Y
    };
    let canopy = Mesh::grid(columns, 9, |column, row| cloth(column, row as f32 / 9.0));
    let valance = Mesh::grid(columns, 1, |column, row| {
        let drop = 0.15 + 0.1 * (PI * column as f32 / 6.0).sin().abs().sqrt();
        cloth(column, 0.0) + [vec3(0.02 * (0.9 * column as f32).sin(), -drop, 0.0), Vec3::ZERO][row]
    });
    model.add(
        "awning",
        &CANVAS,
        canopy.with(valance).edited(|vertex| vertex.uv = vec2(vertex.position.z - LOW.z, 0.0)),
    );
    let rod = |from: Vec3, to: Vec3, radius: f32| Mesh::tube(&[from, to], [radius; 2], 8);
    let rails = [LOW, HIGH].map(|end| rod(end.with_z(LOW.z - 0.15), end.with_z(HIGH.z + 0.15), 0.018));
    let frames = [LOW.z - 0.03, HIGH.z + 0.03].map(|z| {
        rod(vec3(LOW.x, 0.0, z), vec3(LOW.x, LOW.y + 0.2, z), 0.026).with(rod(
            LOW.with_z(z),
            (HIGH + vec3(0.4, 0.09, 0.0)).with_z(z),
            0.014,
        ))
    });
    model.add("awning frame", &IRON, rails.into_iter().chain(frames).collect());
    furniture(model);
}

fn furniture(model: &mut Model) {
    let rng = &mut Rng::new(8);
    let centre = at(6.1, 0.0, -3.9);
    let table = model.part("table", &OAK, trestle(rng, 4, 0.76));
    let bench = model.part("bench", &OAK, trestle(rng, 2, 0.45));
    model.place(table, centre);
    [-0.8, 0.8].into_iter().for_each(|x| model.place(bench, centre * at(x, 0.0, 0.0)));
    let jug = [(0.05, 0.0), (0.085, 0.06), (0.095, 0.13), (0.07, 0.2), (0.04, 0.25), (0.055, 0.31), (0.035, 0.26)];
    let bowl = [(0.07, 0.0), (0.15, 0.04), (0.19, 0.09), (0.18, 0.09), (0.13, 0.04), (0.0, 0.02)];
    let top = centre * at(0.0, 0.76, 0.0);
    let crockery =
        Mesh::lathe(&jug, 14).moved(at(0.1, 0.0, -0.4)).with(Mesh::lathe(&bowl, 16).moved(at(-0.05, 0.0, 0.3)));
    model.add("crockery", &TERRACOTTA, crockery.moved(top));
    let lemon: Vec<_> =
        (0..=6u8).map(|step| (PI * f32::from(step) / 6.0).sin_cos()).map(|(sin, cos)| (sin, -cos)).collect();
    let lemon = model.part("lemon", &PAINT, Mesh::lathe(&lemon, 10).tinted(vec3(0.85, 0.6, 0.04)));
    for (x, y, z) in
        [(-0.12, 0.08, 0.3), (-0.02, 0.08, 0.37), (0.0, 0.08, 0.25), (-0.05, 0.135, 0.3), (-0.2, 0.04, 0.65)]
    {
        model.place(lemon, top * at(x, y, z) * scale(0.042));
    }
}

/// Boards along Z, on two pairs of legs.
fn trestle(rng: &mut Rng, boards: u8, height: f32) -> Mesh {
    let half = 0.095 * f32::from(boards);
    let board = |index: u8| {
        let left = 0.19 * f32::from(index) - half;
        Mesh::block(vec3(left + 0.004, height - 0.045, -1.1), vec3(left + 0.186, height, 1.1), 0.007)
            .tinted(rng.tone(0.7))
    };
    let leg = |x: f32| Mesh::block(vec3(x - 0.035, 0.0, 0.8), vec3(x + 0.035, height - 0.04, 0.87), 0.007);
    let rail = Mesh::block(vec3(0.02 - half, height - 0.12, 0.81), vec3(half - 0.02, height - 0.04, 0.86), 0.007);
    let end = Mesh::from_iter([leg(0.08 - half), leg(half - 0.08), rail]);
    (0..boards).map(board).collect::<Mesh>().with(end.around(2))
}
