//! Trees in the garth and beyond the roofs. Each is one limb and one spray of leaves, instanced many times.

use super::material::{BARK, EVERGREEN, LEAVES, MAPLE};
use super::mesh::Mesh;
use super::model::{Model, Part, at, scale, turn};
use super::noise::Rng;
use glam::{Affine3A, Quat, Vec3, vec3};

const LIMBS: u8 = 8;

struct Kit {
    trunk: Part,
    limb: Part,
    /// Where a limb bears leaves.
    twigs: Vec<Vec3>,
}

pub fn plant(model: &mut Model) {
    let rng = &mut Rng::new(5);
    let mut twigs = Vec::new();
    let limb = branch(rng, &mut twigs, [Vec3::ZERO, Vec3::Y * 1.42], 0.055, 2);
    let spine =
        [(0.0, -0.1), (0.02, 0.3), (0.07, 0.8), (0.03, 1.3), (0.0, 1.8), (0.0, 2.3)].map(|(x, y)| vec3(x, y, 0.0));
    let trunk = Mesh::tube(&spine, [0.15, 0.055], 12);
    let kit = Kit { trunk: model.part("trunk", &BARK, trunk), limb: model.part("limb", &BARK, limb), twigs };
    let maple = model.part("maple leaves", &MAPLE, spray(rng, 40, 0.19, Vec3::ONE));
    let ash = model.part("ash leaves", &LEAVES, spray(rng, 24, 0.19, vec3(0.9, 0.95, 0.9)));
    for (leaves, x, z, size) in [(maple, -4.7, -3.0, 0.82), (maple, -4.5, 4.3, 0.92), (ash, 4.6, 4.0, 1.15)] {
        for (pivot, members) in kit.tree(model, rng, leaves, at(x, 0.0, z) * scale(size)) {
            model.sway(pivot, members);
        }
    }
    let oak = model.part("holm oak leaves", &EVERGREEN, spray(rng, 90, 0.17, vec3(0.6, 0.7, 0.7)));
    for (x, z, size) in [
        (-6.5, -19.5, 2.6),
        (10.0, -19.5, 2.4),
        (19.5, 3.0, 2.6),
        (19.0, 11.0, 2.3),
        (9.0, 19.0, 2.2),
        (-15.0, -19.0, 2.3),
        (19.0, -16.0, 2.4),
    ] {
        let limbs = kit.tree(model, rng, oak, at(x, 0.0, z) * scale(size));
        limbs.into_iter().flat_map(|(_, members)| members).for_each(|(part, place)| model.place(part, place));
    }
    let cypress = model.part("cypress", &EVERGREEN, cypress(rng));
    for (x, z, size) in [
        (-4.2, -14.0, 1.0),
        (-2.2, -14.5, 0.85),
        (8.0, -14.0, 1.0),
        (14.0, -2.5, 1.0),
        (14.5, 7.0, 1.1),
        (-14.5, -14.0, 1.1),
        (-11.0, -15.0, 0.95),
    ] {
        for _ in 0..8 {
            model.place(cypress, at(x, 0.0, z) * turn(rng.angle()) * scale(size * rng.between(0.92, 1.03)));
        }
    }
}

impl Kit {
    /// Places the trunk, and returns each limb's foot and parts.
    fn tree(
        &self,
        model: &mut Model,
        rng: &mut Rng,
        leaves: Part,
        root: Affine3A,
    ) -> Vec<(Vec3, Vec<(Part, Affine3A)>)> {
        let root = root * turn(rng.angle());
        model.place(self.trunk, root);
        let size = root.x_axis.length();
        let limb = |index: u8| {
            // Low limbs spread and high ones rise, a golden angle apart.
            let share = f32::from(index) / f32::from(LIMBS - 1);
            let lean = Affine3A::from_rotation_x(1.15 - share) * turn(rng.angle()) * scale(rng.between(0.85, 1.05));
            let place = root * at(0.0, 1.45 + 0.8 * share, 0.0) * turn(2.4 * f32::from(index)) * lean;
            let sprays = self.twigs.iter().map(|&twig| {
                let tilt = Affine3A::from_quat(Quat::from_scaled_axis(0.4 * rng.in_ball()));
                (
                    leaves,
                    Affine3A::from_translation(place.transform_point3(twig)) * tilt * turn(rng.angle()) * scale(size),
                )
            });
            (place.translation.into(), sprays.chain([(self.limb, place)]).collect())
        };
        (0..LIMBS).map(limb).collect()
    }
}

fn branch(rng: &mut Rng, twigs: &mut Vec<Vec3>, [foot, along]: [Vec3; 2], radius: f32, forks: usize) -> Mesh {
    let mut spine = vec![foot];
    for step in 0..3 {
        spine.push(spine[step] + (along + 0.3 * along.length() * rng.in_ball()) / 3.0);
    }
    let mut wood = Mesh::tube(&spine, [radius, 0.6 * radius], 3 + 2 * forks);
    if forks < 2 {
        twigs.push(spine[3]);
    }
    let start = rng.angle();
    for child in 0..if forks > 0 { 3u8 } else { 0 } {
        let around = Quat::from_axis_angle(along.normalize(), start + 2.1 * f32::from(child));
        let outwards = around * along.normalize().any_orthonormal_vector() * along.length();
        let shoot = [spine[3 - usize::from(child == 2)], 0.56 * along + rng.between(0.25, 0.5) * outwards];
        wood = wood.with(branch(rng, twigs, shoot, 0.56 * radius, forks - 1));
    }
    wood
}

/// A flat cloud of cards that lie nearly level, to face the sky.
fn spray(rng: &mut Rng, cards: usize, size: f32, tint: Vec3) -> Mesh {
    let card = |_| {
        let foot = rng.in_ball() * vec3(0.46, 0.18, 0.46);
        let along = (foot.with_y(-0.08) + 0.25 * rng.in_ball()).normalize() * size * rng.between(0.8, 1.2);
        Mesh::card(foot, along, Vec3::Y + 0.9 * rng.in_ball(), along.length()).tinted(tint * rng.tone(0.6))
    };
    (0..cards).map(card).collect()
}

/// A thin spindle of cards. Several, turned, make one dense tree.
fn cypress(rng: &mut Rng) -> Mesh {
    let card = |_| {
        let (share, outwards) = (rng.between(0.0, 1.0), Quat::from_rotation_y(rng.angle()) * Vec3::Z);
        let foot = outwards * 0.85 * (1.0 - share * share) * rng.between(0.6, 1.0) + Vec3::Y * (4.0 + 7.5 * share);
        let along = (Vec3::Y + 0.25 * outwards + 0.2 * rng.in_ball()) * 0.65;
        Mesh::card(foot, along, outwards + 0.6 * rng.in_ball(), 0.36).tinted(vec3(0.22, 0.32, 0.42) * rng.tone(0.6))
    };
    (0..220).map(card).collect()
}
