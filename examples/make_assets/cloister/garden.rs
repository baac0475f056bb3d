//! The beds of the garth, with their hedges, lawns and flowers, and the pots that stand about.

use super::ARCADE;
use super::material::{BLOSSOM, EVERGREEN, GRASS, LAVENDER, TERRACOTTA, TURF};
use super::mesh::Mesh;
use super::model::{Model, Part, at, scale, side, turn};
use super::noise::Rng;
use super::wall::SILL;
use glam::{Affine3A, Quat, Vec2, Vec3, vec2, vec3};

/// The hedge round the south-east bed. Its near corner is cut off, to leave room round the fountain.
const BED: [Vec2; 5] = [vec2(1.3, 3.3), vec2(1.3, 6.7), vec2(6.7, 6.7), vec2(6.7, 1.3), vec2(3.3, 1.3)];

struct Plants {
    shrub: Part,
    box_hedge: Part,
    lavender: Part,
    grass: Part,
    flowers: [Part; 3],
}

pub fn plant(model: &mut Model) {
    let rng = &mut Rng::new(7);
    let colors = [vec3(0.95, 0.22, 0.36), vec3(0.95, 0.9, 0.8), vec3(0.9, 0.06, 0.04)];
    let plants = Plants {
        shrub: model.part("shrub", &EVERGREEN, dome(rng, 110, 0.42).tinted(vec3(0.55, 0.7, 0.6))),
        box_hedge: model.part("hedge", &EVERGREEN, hedge(rng)),
        lavender: model.part("lavender", &LAVENDER, tuft(rng, 44, 0.14, vec2(0.28, 0.56), 0.7)),
        grass: model.part("grass", &GRASS, tuft(rng, 130, 0.55, vec2(0.17, 0.13), 0.4)),
        flowers: colors.map(|color| model.part("flowers", &BLOSSOM, flowers(rng).tinted(color))),
    };
    let centre = vec3(4.0, 0.02, 4.0);
    let turf = Mesh::grid(BED.len(), 1, |corner, row| [vec3(BED[corner % 5].x, 0.02, BED[corner % 5].y), centre][row]);
    let turf = model.part("turf", &TURF, turf.edited(|vertex| vertex.uv = vec2(vertex.position.x, vertex.position.z)));
    let core = Mesh::block(vec3(-0.15, 0.0, -0.24), vec3(0.15, 0.38, 0.24), 0.06);
    let core = model.part("hedge core", &TURF, core.tinted(Vec3::splat(0.35)));
    // The north-east quarter is left paved, for the terrace.
    for quarter in [0, 2, 3].map(side) {
        model.place(turf, quarter);
        plants.bed(model, rng, quarter, core);
    }
    border(model, rng, &plants);
    pots(model, rng, &plants);
}

/// Lavender and roses at the foot of the north arcade.
fn border(model: &mut Model, rng: &mut Rng, plants: &Plants) {
    for (column, row) in (0..7u8).flat_map(|column| (0..3u8).map(move |row| (column, row))) {
        let (x, z) = (1.2 + 0.45 * f32::from(column) + rng.signed(0.1), -7.7 + 0.55 * f32::from(row) + rng.signed(0.1));
        let place = at(x, 0.0, z) * turn(rng.angle());
        if (column + 2 * row) % 4 == 0 {
            plants.rose(model, rng, place * at(0.0, 0.42, 0.0) * scale(0.5));
        } else {
            model.place(plants.lavender, place * scale(rng.between(1.15, 1.45)));
        }
    }
}

impl Plants {
    fn bed(&self, model: &mut Model, rng: &mut Rng, quarter: Affine3A, core: Part) {
        for (from, to) in (0..BED.len()).map(|corner| (BED[corner], BED[(corner + 1) % BED.len()])) {
            let (steps, heading) = ((from.distance(to) / 0.33).round(), (to - from).normalize());
            for step in 0..steps as u8 {
                let spot = from.lerp(to, (f32::from(step) + 0.5) / steps);
                let place = quarter * at(spot.x, 0.0, spot.y) * turn(heading.x.atan2(heading.y));
                model.place(core, place);
                model.place(self.box_hedge, place * side(rng.pick(&[0, 2])) * scale(rng.between(0.96, 1.06)));
                let spot = spot - heading.perp() * rng.between(0.5, 0.7);
                let place = quarter * at(spot.x, 0.0, spot.y) * turn(rng.angle());
                match step % 6 {
                    1..=3 => model.place(self.lavender, place * scale(rng.between(1.1, 1.5))),
                    5 => self.rose(model, rng, place * at(0.0, 0.4, 0.0) * scale(0.55)),
                    _ => {}
                }
            }
        }
        for (column, row) in (0..7u8).flat_map(|column| (0..7u8).map(move |row| (column, row))) {
            if column + row > 1 {
                let [x, z] = [column, row].map(|index| 2.05 + 0.65 * f32::from(index));
                model.place(self.grass, quarter * at(x, 0.02, z) * turn(rng.angle()));
            }
        }
    }

    /// A flowering bush of about unit radius.
    fn rose(&self, model: &mut Model, rng: &mut Rng, place: Affine3A) {
        model.place(self.shrub, place);
        model.place(self.shrub, place * turn(2.0) * scale(0.75));
        model.place(rng.pick(&self.flowers), place);
    }
}

fn pots(model: &mut Model, rng: &mut Rng, plants: &Plants) {
    #[rustfmt::skip]
    let profile = [
        (0.42, 0.0), (0.45, 0.06), (0.43, 0.1), (0.62, 0.55), (0.68, 0.95), (0.68, 0.95), (0.75, 0.98), (0.76, 1.08),
        (0.68, 1.12), (0.63, 1.0), (0.0, 1.0),
    ];
    let pot = model.part("pot", &TERRACOTTA, Mesh::lathe(&profile, 20));
    #[rustfmt::skip]
    let spots = [
        (2.7, SILL, -ARCADE, 0.17), (-6.3, SILL, -ARCADE, 0.2), (-4.3, 0.46, -11.45, 0.22), (3.0, 0.0, -1.6, 0.34),
        (7.2, 0.0, -1.7, 0.5), (7.3, 0.0, -6.4, 0.42), (4.9, 0.0, -7.3, 0.5), (-0.9, 0.0, -7.5, 0.36),
        (4.0, SILL, ARCADE, 0.2), (-2.8, SILL, ARCADE, 0.2), (-ARCADE, SILL, 2.8, 0.2), (-ARCADE, SILL, -4.0, 0.2),
        (ARCADE, SILL, -2.8, 0.2), (1.3, 0.0, 9.3, 0.36),
    ];
    for (x, y, z, size) in spots {
        let place = at(x, y, z) * turn(rng.angle()) * scale(size);
        model.place(pot, place);
        plants.rose(model, rng, place * at(0.0, 1.45, 0.0) * scale(1.15));
    }
}

/// Cards that grow outwards from the origin, to about unit radius.
fn dome(rng: &mut Rng, cards: usize, size: f32) -> Mesh {
    let card = |_| {
        let outwards = (rng.in_ball() + 0.25 * Vec3::Y).normalize();
        let along = (outwards + rng.in_ball()).normalize() * size;
        Mesh::card(outwards * rng.between(0.3, 0.65), along, outwards + Vec3::Y, size).tinted(rng.tone(0.55))
    };
    (0..cards).map(card).collect()
}

fn flowers(rng: &mut Rng) -> Mesh {
    let card = |_| {
        let outwards = (rng.in_ball() + 0.5 * Vec3::Y).normalize();
        let (facing, size) = ((outwards + 0.5 * rng.in_ball()).normalize(), rng.between(0.16, 0.24));
        let along = facing.any_orthonormal_vector() * size;
        Mesh::card(outwards * rng.between(0.82, 1.0) - along / 2.0, along, facing, size)
    };
    (0..44).map(card).collect()
}

/// The clipped top and sides of a short length of hedge, which runs along Z.
fn hedge(rng: &mut Rng) -> Mesh {
    let card = |_| {
        let outwards = Quat::from_rotation_z(rng.signed(2.5)) * Vec3::Y;
        let foot = outwards / outwards.abs().max_element().powf(0.8) * vec3(0.17, 0.2, 0.0)
            + vec3(0.0, 0.21, rng.signed(0.24));
        let along = (0.5 * outwards + rng.in_ball()).normalize() * 0.095;
        Mesh::card(foot, along, outwards + 0.5 * rng.in_ball(), 0.095).tinted(vec3(0.55, 0.68, 0.55) * rng.tone(0.5))
    };
    (0..210).map(card).collect()
}

/// Upright cards of one `size`, rooted within `radius`, that lean outwards by up to `spread`.
fn tuft(rng: &mut Rng, cards: usize, radius: f32, size: Vec2, spread: f32) -> Mesh {
    let card = |_| {
        let offset = Quat::from_rotation_y(rng.angle()) * Vec3::Z * rng.between(0.0, 1.0).sqrt();
        let along = (Vec3::Y + spread * offset).normalize() * size.y * rng.between(0.75, 1.15);
        Mesh::card(radius * offset, along, Quat::from_rotation_y(rng.angle()) * Vec3::Z, size.x).tinted(rng.tone(0.7))
    };
    (0..cards).map(card).collect()
}
