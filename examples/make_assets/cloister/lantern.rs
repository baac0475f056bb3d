//! A six-sided lantern with tinted panes. Its flame is at the origin, and its rod reaches a vault's boss.

use super::material::{AMBER_GLASS, IRON, RUBY_GLASS, TEAL_GLASS};
use super::mesh::Mesh;
use super::model::{Model, turn};
use glam::{Vec3, vec3};
use std::f32::consts::TAU;

/// The glass, as (distance from the axis, height) from the bottom up.
const TIERS: [(f32, f32); 4] = [(0.07, -0.26), (0.15, -0.13), (0.17, 0.12), (0.075, 0.25)];

pub fn model() -> Model {
    let mut model = Model::default();
    let corner = |(reach, y): (f32, f32), way: f32| vec3(way * reach * (TAU / 12.0).tan(), y, reach);
    let pane = |tier: usize| Mesh::grid(1, 1, |column, row| corner(TIERS[tier + row], 2.0 * column as f32 - 1.0));
    let others = turn(TAU / 6.0);
    model.add("amber panes", &AMBER_GLASS, pane(1).around(6).with(pane(0).with(pane(2)).around(3)));
    model.add("ruby panes", &RUBY_GLASS, pane(0).around(3).moved(others));
    model.add("teal panes", &TEAL_GLASS, pane(2).around(3).moved(others));
    let bar = |from: Vec3, to: Vec3, radius: f32| Mesh::tube(&[from, to], [radius; 2], 4);
    let rings = TIERS.map(|tier| bar(corner(tier, -1.0), corner(tier, 1.0), 0.008));
    let posts = TIERS.windows(2).map(|pair| bar(corner(pair[0], 1.0), corner(pair[1], 1.0), 0.008));
    let lattice = [-1.0, 1.0].map(|way| bar(corner(TIERS[1], way), corner(TIERS[2], -way), 0.004));
    let cage = posts.chain(rings).chain(lattice).collect::<Mesh>().around(6);
    let cap = Mesh::lathe(&[(0.0, 0.25), (0.1, 0.25), (0.04, 0.3), (0.025, 0.36), (0.007, 0.38), (0.007, 2.0)], 6);
    let finial = Mesh::lathe(&[(0.0, -0.36), (0.02, -0.32), (0.01, -0.3), (0.08, -0.26), (0.0, -0.26)], 6);
    model.add("lantern", &IRON, Mesh::from_iter([cage, cap, finial]));
    model
}
