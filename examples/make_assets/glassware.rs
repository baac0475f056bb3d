//! Glasses and what they hold. A liquid reaches into its glass's wall, so that no air lies between them.

use crate::mesh::{Mesh, grid};
use glam::{Vec2, Vec3};

const SIDES: usize = 56;

/// A closed solid of revolution. Each run of (radius, height) in millimetres is rounded, and meets the next in a crease.
fn turned(runs: &[&[(f32, f32)]]) -> Mesh {
    let mut mesh = Mesh::default();
    for run in runs {
        let profile: Vec<Vec2> = run.iter().map(|&point| Vec2::from(point) / 1000.0).collect();
        mesh.lathe(&cut_corners(&cut_corners(&profile)), SIDES);
    }
    mesh
}

/// One round of Chaikin's algorithm, which keeps the ends.
fn cut_corners(line: &[Vec2]) -> Vec<Vec2> {
    let cuts = line.windows(3).flat_map(|three| [three[1].lerp(three[0], 0.25), three[1].lerp(three[2], 0.25)]);
    [line[0]].into_iter().chain(cuts).chain([line[line.len() - 1]]).collect()
}

pub fn tumbler() -> Mesh {
    turned(&[
        &[(0.0, 0.0), (32.0, 0.0)],
        &[(32.0, 0.0), (36.0, 1.0), (38.0, 14.0), (42.0, 60.0), (42.0, 92.0)],
        &[(42.0, 92.0), (40.6, 94.0), (39.2, 92.0)],
        &[(39.2, 92.0), (39.0, 60.0), (35.0, 22.0), (32.0, 13.0), (20.0, 13.0), (0.0, 13.0)],
    ])
}

pub fn drink() -> Mesh {
    turned(&[&[(0.0, 8.0), (34.5, 8.0)], &[(34.5, 8.0), (36.4, 18.0), (39.4, 52.0)], &[(39.4, 52.0), (0.0, 52.0)]])
}

pub fn goblet() -> Mesh {
    let outside = [
        (35.0, 2.0),
        (12.0, 4.0),
        (3.5, 10.0),
        (3.2, 40.0),
        (4.0, 66.0),
        (26.0, 76.0),
        (46.0, 102.0),
        (41.0, 135.0),
        (33.0, 160.0),
    ];
    turned(&[
        &[(0.0, 0.0), (35.0, 0.0)],
        &[(35.0, 0.0), (36.0, 1.0), (35.0, 2.0)],
        &outside,
        &[(33.0, 160.0), (31.8, 161.0), (31.0, 159.5)],
        &[(31.0, 159.5), (39.0, 135.0), (44.0, 102.5), (25.0, 78.0), (8.0, 72.0), (0.0, 72.0)],
    ])
}

pub fn wine() -> Mesh {
    turned(&[&[(0.0, 69.0), (7.0, 69.5), (25.5, 77.0), (41.0, 97.0), (42.4, 108.0)], &[(42.4, 108.0), (0.0, 108.0)]])
}

/// A unit cube whose edges have melted.
pub fn ice() -> Mesh {
    let steps = [-0.5, -0.45, -0.39, -0.33, -0.28, 0.0, 0.28, 0.33, 0.39, 0.45, 0.5];
    let rounded = |point: Vec3| {
        let core = point.clamp(Vec3::splat(-0.33), Vec3::splat(0.33));
        core + (point - core).normalize() * 0.17
    };
    let frames =
        [[Vec3::X, Vec3::Y], [Vec3::Y, Vec3::Z], [Vec3::Z, Vec3::X]].into_iter().flat_map(|[a, b]| [[a, b], [b, a]]);
    let face = |[right, up]: [Vec3; 2]| {
        grid(steps.len() - 1, steps.len() - 1, |column, row| {
            rounded(right * steps[column] + up * steps[row] + right.cross(up) / 2.0)
        })
    };
    let mut mesh = Mesh::default();
    mesh.patch(frames.flat_map(face));
    mesh
}
