//! Flagstones, in the walks and the garth, and the ground under everything.

use super::material::{ASHLAR, FLAGSTONE};
use super::mesh::Mesh;
use super::model::{Model, at, side, turn};
use super::noise::Rng;
use super::{BAY, OUTER_WALL};
use glam::{Vec3, vec2, vec3};
use std::f32::consts::PI;

/// From the fountain to the wall round the grounds, which hides the horizon from the windows.
const PRECINCT: f32 = 19.0;
const COURSES: u8 = 6;

pub fn build(model: &mut Model) {
    let mut rng = Rng::new(2);
    let mut courses =
        |tint: Vec3| [(); 5].map(|()| model.part("flagstones", &FLAGSTONE, course(&mut rng).tinted(tint)));
    // Stone in the open has weathered darker.
    let (sheltered, weathered) = (courses(Vec3::ONE), courses(vec3(0.56, 0.54, 0.5)));
    for (column, row) in (-3..=3).flat_map(|column| (-3..=3).map(move |row| (column, row))) {
        // Courses run across each walk.
        let bay = at(column as f32 * BAY, 0.0, row as f32 * BAY) * side(usize::from(i32::abs(row) == 3));
        let courses = if i32::abs(column).max(row.abs()) == 3 { sheltered } else { weathered };
        for index in 0..COURSES {
            let z = BAY * ((f32::from(index) + 0.5) / f32::from(COURSES) - 0.5);
            model.place(rng.pick(&courses), bay * at(0.0, 0.0, z) * turn(rng.pick(&[0.0, PI])));
        }
    }
    let mortar = Mesh::prism(&[(OUTER_WALL, -0.012), (0.0, -0.012)], 4);
    model.add("mortar", &FLAGSTONE, mortar.tinted(vec3(0.3, 0.3, 0.22)));
    model.add("grounds", &FLAGSTONE, Mesh::prism(&[(PRECINCT, -0.012), (OUTER_WALL, -0.012)], 4));
    model.add("precinct wall", &ASHLAR, Mesh::prism(&[(PRECINCT, 1.85), (PRECINCT, -0.1)], 4));
}

/// A row of stones, one bay long, each settled a little differently.
fn course(rng: &mut Rng) -> Mesh {
    let count = rng.pick(&[4u8, 5]);
    let joint = |index: u8| {
        BAY * ((f32::from(index) + if index.is_multiple_of(count) { 0.0 } else { rng.signed(0.28) }) / f32::from(count)
            - 0.5)
    };
    let joints: Vec<f32> = (0..=count).map(joint).collect();
    let half = BAY / f32::from(COURSES) / 2.0 - 0.004;
    let stone = |ends: &[f32]| {
        let stone =
            Mesh::block(vec3(ends[0] + 0.004, -0.05, -half), vec3(ends[1] - 0.004, rng.signed(0.003), half), 0.009);
        let shift = vec2(rng.signed(2.0), rng.signed(2.0));
        stone.edited(|vertex| vertex.uv += shift).tinted(rng.tone(0.72))
    };
    joints.windows(2).map(stone).collect()
}
