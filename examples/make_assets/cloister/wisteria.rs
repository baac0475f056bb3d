//! Wisteria, which climbs the buttresses, runs under the eaves and hangs in front of the arches.

use super::material::{BARK, LEAVES, RACEME};
use super::mesh::Mesh;
use super::model::{EAST, Model, NORTH, SOUTH, WEST, at, scale, side, turn};
use super::noise::Rng;
use super::{ARCADE, BAY};
use glam::{Vec3, vec3};

pub fn plant(model: &mut Model) {
    let rng = &mut Rng::new(6);
    let leaf = |_| {
        let foot = rng.in_ball() * vec3(0.3, 0.22, 0.3);
        let along = (foot + 0.2 * rng.in_ball() - 0.1 * Vec3::Y).normalize() * rng.between(0.17, 0.26);
        Mesh::card(foot, along, Vec3::Y + rng.in_ball(), 0.85 * along.length()).tinted(rng.tone(0.6))
    };
    let leaves = model.part("wisteria leaves", &LEAVES, (0..40).map(leaf).collect());
    let raceme = |_| {
        let (foot, length) = (rng.in_ball() * vec3(0.36, 0.2, 0.36) - 0.12 * Vec3::Y, rng.between(0.3, 0.52));
        let card = Mesh::card(Vec3::ZERO, Vec3::NEG_Y * length, Vec3::Z, length / 3.0).tinted(rng.tone(0.8));
        let crossed = card.clone().with(card.moved(side(1)));
        crossed.moved(at(foot.x, foot.y, foot.z) * turn(rng.angle()))
    };
    let flowers = model.part("wisteria flowers", &RACEME, (0..9).map(raceme).collect());
    let stem = model.part("wisteria stem", &BARK, stem());
    for (walk, pier) in
        [(NORTH, 1.5), (WEST, -1.5), (WEST, 0.5), (WEST, -0.5), (EAST, 0.5), (EAST, -1.5), (SOUTH, -0.5), (SOUTH, 1.5)]
    {
        let root = side(walk) * at(pier * BAY, 0.0, -ARCADE);
        model.place(stem, root);
        let mut members = Vec::new();
        for index in 0..46 {
            // Most follow the eaves, thinning away from the pier; the rest clothe the buttress.
            let along = rng.signed(1.0);
            let spot = if index < 32 {
                vec3(2.1 * along, 4.85 - rng.between(0.0, 1.25) * (1.05 - along.abs()), rng.between(0.5, 0.85))
            } else {
                vec3(0.55 * along, rng.between(1.9, 4.0), rng.between(0.55, 0.9))
            };
            let place = root * at(spot.x, spot.y, spot.z) * turn(rng.angle()) * scale(rng.between(0.8, 1.15));
            members.push((leaves, place));
            if index % 4 != 0 {
                members.push((flowers, place));
            }
        }
        model.sway(root.transform_point3(vec3(0.0, 4.8, 0.5)), members);
    }
}

/// Two stems that twine up the face of a buttress.
fn stem() -> Mesh {
    let strand = |phase: f32| {
        let point = |step: u8| {
            let y = 0.2 * f32::from(step);
            let (sin, cos) = (4.5 * y + phase).sin_cos();
            vec3(0.05 * sin + 0.08 * (1.7 * y).sin(), y, 0.88 - 0.06 * y + 0.04 * cos)
        };
        Mesh::tube(&(0..24).map(point).collect::<Vec<_>>(), [0.042, 0.016], 5)
    };
    strand(0.0).with(strand(3.0))
}
