//! A maple about 4 m tall: tubes of wood, and cards that each show a sprig of leaves.

use crate::mesh::{Mesh, grid};
use crate::{paint, random};
use glam::{Quat, Vec2, Vec3};
use image::RgbaImage;
use std::f32::consts::TAU;

const GENERATIONS: u32 = 4;
const CARD: f32 = 0.46;

#[derive(Default)]
struct Tree {
    wood: Mesh,
    leaves: Mesh,
    draws: u64,
}

/// The wood and the leaves.
pub fn grow() -> (Mesh, Mesh) {
    let mut tree = Tree::default();
    tree.branch(Vec3::new(0.0, -0.05, 0.0), Vec3::Y, 1.7, 0.12, 0);
    (tree.wood, tree.leaves)
}

impl Tree {
    fn between(&mut self, low: f32, high: f32) -> f32 {
        self.draws += 1;
        low + (high - low) * random(self.draws)
    }

    fn jitter(&mut self) -> Vec3 {
        Vec3::from([(); 3].map(|()| self.between(-1.0, 1.0)))
    }

    fn branch(&mut self, foot: Vec3, mut heading: Vec3, length: f32, radius: f32, generation: u32) {
        let steps = if generation < 2 { 6 } else { 3 };
        let mut spine = vec![(foot, heading)];
        for step in 0..steps {
            heading = (heading + (0.05 + 0.05 * generation as f32) * self.jitter() + 0.08 * Vec3::Y).normalize();
            spine.push((spine[step].0 + heading * length / steps as f32, heading));
        }
        self.tube(&spine, radius, generation);
        if generation + 1 >= GENERATIONS {
            spine[1..].iter().for_each(|&(point, heading)| self.sprig(point, heading));
        }
        if generation == GENERATIONS {
            return;
        }
        let (children, start) = (if generation == 0 { 5 } else { 3 }, self.between(0.0, TAU));
        for child in 0..children {
            // The first child carries the branch on; the others leave it lower down and spread.
            let (foot, along) = spine[steps - usize::from(child > 0) * (1 + child % 2).min(steps / 3)];
            let around = Quat::from_axis_angle(along, start + TAU * child as f32 / (children - 1) as f32);
            let spread = if child == 0 { self.between(0.1, 0.3) } else { self.between(0.75, 1.15) };
            let heading = along * spread.cos() + around * along.any_orthonormal_vector() * spread.sin();
            let length = length * self.between(0.6, 0.72) * if child == 0 { 0.85 } else { 1.0 };
            self.branch(foot, heading, length, radius * if child == 0 { 0.62 } else { 0.47 }, generation + 1);
        }
    }

    fn tube(&mut self, spine: &[(Vec3, Vec3)], radius: f32, generation: u32) {
        let sides = [14, 8, 5, 4, 3][generation as usize];
        let (first, last) = (spine[0].1, spine.len() - 1);
        self.wood.patch(grid(sides, last, |side, row| {
            let (centre, heading) = spine[row];
            let flare = if generation == 0 && row == 0 { 1.45 } else { 1.0 };
            let outwards = Quat::from_axis_angle(first, TAU * (side % sides) as f32 / sides as f32)
                * first.any_orthonormal_vector();
            centre
                + Quat::from_rotation_arc(first, heading)
                    * outwards
                    * radius
                    * flare
                    * (1.0 - 0.38 * row as f32 / last as f32)
        }));
    }

    /// Leaves lie nearly level, to face the sky.
    fn sprig(&mut self, foot: Vec3, heading: Vec3) {
        let along =
            ((heading + 1.2 * self.jitter()) * Vec3::new(1.0, 0.45, 1.0)).normalize() * CARD * self.between(0.8, 1.2);
        let across = along.cross(Vec3::Y + 0.8 * self.jitter()).normalize() * along.length() / 2.0;
        self.leaves.card([foot - across, foot + across, foot + across + along, foot - across + along], 1.0);
    }
}

/// Where each leaf of the sprig joins its stalk, its turn from upright, and its length.
const LEAVES: [(Vec2, f32, f32); 5] = [
    (Vec2::new(0.5, 0.71), 0.0, 0.27),
    (Vec2::new(0.29, 0.56), 0.85, 0.25),
    (Vec2::new(0.71, 0.55), -0.9, 0.25),
    (Vec2::new(0.3, 0.22), 1.5, 0.23),
    (Vec2::new(0.7, 0.2), -1.45, 0.22),
];

/// Five palmate leaves on a stalk, with an alpha that fades over two texels at their edges.
pub fn sprig() -> RgbaImage {
    let texels = 256;
    paint(texels, texels, |point| {
        let each = (0..).zip(LEAVES).map(|(index, (base, turn, length))| {
            let blade = blade_depth(Vec2::from_angle(-turn).rotate(point - base) / length) * length;
            let fork = Vec2::new(0.5, (base.y - 0.18).max(0.02));
            let stalk = 0.007 - to_segment(point, fork, base).min(to_segment(point, Vec2::new(0.5, 0.0), fork));
            let ripeness = (0.75 * random(index + 40) + 0.3 * point.distance(base) / length).min(1.0);
            (blade.max(stalk), Vec3::new(0.95, 0.72, 0.16).lerp(Vec3::new(0.84, 0.24, 0.1), ripeness))
        });
        let (depth, color) = each.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
        color.extend((0.5 + depth * texels as f32 / 2.0).clamp(0.0, 1.0)).to_array()
    })
}

/// How far inside a blade of length 1 along +Y the point lies; negative outside.
fn blade_depth(point: Vec2) -> f32 {
    let lobe = |(turn, length): (f32, f32)| {
        let Vec2 { x, y } = Vec2::from_angle(turn).rotate(Vec2::new(point.x.abs(), point.y)) / length;
        (0.95 * y * (1.0 - y) - x.abs()).min(y) * length
    };
    [(0.0, 1.0), (0.8, 0.88), (1.65, 0.62)].map(lobe).into_iter().fold(f32::MIN, f32::max)
}

fn to_segment(point: Vec2, from: Vec2, to: Vec2) -> f32 {
    let share = (point - from).dot(to - from) / from.distance_squared(to);
    point.distance(from.lerp(to, share.clamp(0.0, 1.0)))
}
