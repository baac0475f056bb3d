//! Plain shapes of unit size, and paving.

use crate::mesh::Mesh;
use crate::{paint, random};
use glam::{Vec2, Vec3};
use image::RgbaImage;
use std::f32::consts::TAU;

/// Of diameter 1, facing +Y.
pub fn disc() -> Mesh {
    let mut mesh = Mesh::default();
    mesh.lathe(&[Vec2::new(0.5, 0.0), Vec2::ZERO], 64);
    mesh
}

/// A tube of this `radius` around the edge of the disc.
pub fn torus(radius: f32) -> Mesh {
    let steps = if radius > 0.1 { 20 } else { 8 };
    let point = |step| Vec2::new(0.5, 0.0) + Vec2::from_angle(TAU * (step % steps) as f32 / steps as f32) * radius;
    let mut mesh = Mesh::default();
    mesh.lathe(&(0..=steps).map(point).collect::<Vec<_>>(), 64);
    mesh
}

/// Equilateral, with every edge 1 long. It stands on Y = 0 and points along +Z.
pub fn prism() -> Mesh {
    let reach = 3f32.sqrt() / 6.0;
    let foot = [Vec3::new(0.0, 0.0, 2.0 * reach), Vec3::new(0.5, 0.0, -reach), Vec3::new(-0.5, 0.0, -reach)];
    let mut mesh = Mesh::default();
    mesh.face(&[foot[2], foot[1], foot[0]]);
    mesh.face(&foot.map(|corner| corner + Vec3::Y));
    for (from, to) in [(foot[0], foot[1]), (foot[1], foot[2]), (foot[2], foot[0])] {
        mesh.face(&[from, to, to + Vec3::Y, from + Vec3::Y]);
    }
    mesh
}

/// The unit square facing +Y, which holds its texture eight times a side.
pub fn paving() -> Mesh {
    let mut mesh = Mesh::default();
    mesh.card([(-0.5, 0.5), (0.5, 0.5), (0.5, -0.5), (-0.5, -0.5)].map(|(x, z)| Vec3::new(x, 0.0, z)), 8.0);
    mesh
}

/// Four by four grey tiles, each of its own shade, with darker joints.
pub fn tiles() -> RgbaImage {
    paint(512, 512, |point| {
        let (tile, within) = ((point * 4.0).floor(), (point * 4.0).fract());
        let is_joint = within.min(1.0 - within).min_element() < 0.01;
        let shade = if is_joint { 0.66 } else { 0.91 + 0.09 * random((tile.x + 4.0 * tile.y) as u64) };
        [shade, shade, shade, 1.0]
    })
}
