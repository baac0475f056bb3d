//! Parts, and where their instances stand.

use super::material::Material;
use super::mesh::Mesh;
use glam::{Affine3A, Vec3, vec3};
use std::collections::BTreeMap;
use std::f32::consts::FRAC_PI_2;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Part(pub usize);

pub type Instances = BTreeMap<Part, Vec<Affine3A>>;

#[derive(Default)]
pub struct Model {
    pub parts: Vec<(&'static str, &'static Material, Mesh)>,
    pub still: Instances,
    /// Groups that rock in the wind, each about its pivot.
    pub swaying: Vec<(Vec3, Instances)>,
}

impl Model {
    pub fn part(&mut self, name: &'static str, material: &'static Material, mesh: Mesh) -> Part {
        self.parts.push((name, material, mesh));
        Part(self.parts.len() - 1)
    }

    pub fn place(&mut self, part: Part, transform: Affine3A) {
        self.still.entry(part).or_default().push(transform);
    }

    /// Adds a part that is used once.
    pub fn add(&mut self, name: &'static str, material: &'static Material, mesh: Mesh) {
        let part = self.part(name, material, mesh);
        self.place(part, Affine3A::IDENTITY);
    }

    pub fn sway(&mut self, pivot: Vec3, members: impl IntoIterator<Item = (Part, Affine3A)>) {
        let mut instances = Instances::new();
        for (part, transform) in members {
            instances.entry(part).or_default().push(Affine3A::from_translation(-pivot) * transform);
        }
        self.swaying.push((pivot, instances));
    }
}

pub fn at(x: f32, y: f32, z: f32) -> Affine3A {
    Affine3A::from_translation(vec3(x, y, z))
}

pub fn turn(radians: f32) -> Affine3A {
    Affine3A::from_rotation_y(radians)
}

pub fn scale(factor: f32) -> Affine3A {
    Affine3A::from_scale(Vec3::splat(factor))
}

pub const NORTH: usize = 0;
pub const WEST: usize = 1;
pub const SOUTH: usize = 2;
pub const EAST: usize = 3;

/// Takes what is modelled on the north side to another.
pub fn side(index: usize) -> Affine3A {
    turn(FRAC_PI_2 * index as f32)
}
