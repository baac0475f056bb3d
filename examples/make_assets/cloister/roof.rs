//! The roofs of the walks, in barrel tiles.

use super::material::TERRACOTTA;
use super::mesh::Mesh;
use super::model::{Model, at, side, turn};
use super::noise::Rng;
use super::{ARCADE, BAY, OUTER_WALL, WALL_HEIGHT};
use glam::{Affine3A, Vec3, vec3};
use std::f32::consts::{FRAC_PI_2, PI};

const EAVES: f32 = ARCADE - 0.55;
const RIDGE: f32 = ARCADE + BAY / 2.0;
const RISE: f32 = 1.35;
const SPACING: f32 = 0.2;
const COURSES: u8 = 8;

pub fn build(model: &mut Model) {
    let deck = [(OUTER_WALL + 0.4, 0.0), (RIDGE, RISE), (EAVES, 0.03), (EAVES, 0.0), (OUTER_WALL + 0.4, 0.0)];
    let deck = Mesh::prism(&deck, 4).moved(at(0.0, WALL_HEIGHT - 0.01, 0.0));
    model.add("roof", &TERRACOTTA, deck.tinted(Vec3::splat(0.45)));
    let mut rng = Rng::new(1);
    let length = (RIDGE - EAVES).hypot(RISE);
    let rows = [(); 4].map(|()| model.part("tiles", &TERRACOTTA, row(&mut rng, length)));
    let pitch = Affine3A::from_rotation_x(RISE.atan2(RIDGE - EAVES));
    for walk in 0..4 {
        // At the corners, each slope runs on out of sight under the next.
        for index in 0..(2.0 * RIDGE / SPACING) as u8 {
            let foot = at(f32::from(index) * SPACING - RIDGE, WALL_HEIGHT + 0.02, rng.signed(0.015) + 0.05 - EAVES);
            model.place(rng.pick(&rows), side(walk) * foot * pitch);
        }
        for index in 0..8u8 {
            let start = at(f32::from(index) * RIDGE / 4.0 - RIDGE, WALL_HEIGHT + RISE + 0.02, -RIDGE);
            model.place(rng.pick(&rows), side(walk) * start * turn(-FRAC_PI_2));
        }
    }
}

/// Cover tiles running along −Z, each lapping the one before.
fn row(rng: &mut Rng, length: f32) -> Mesh {
    let gauge = length / f32::from(COURSES);
    let tile = |course: u8| {
        let tile = Mesh::grid(6, 1, |column, row| {
            let (sin, cos) = (PI * column as f32 / 6.0).sin_cos();
            let (radius, lift) = [(0.085, 0.02), (0.066, 0.0)][row];
            vec3(-cos * radius, sin * radius + lift, -gauge * (f32::from(course) + 1.12 * row as f32))
        });
        tile.tinted(vec3(rng.between(0.85, 1.0), rng.between(0.75, 1.0), 0.9) * rng.between(0.55, 1.0))
    };
    (0..COURSES).map(tile).collect()
}
