//! Triangulates polygons: by a fan where that is valid, and otherwise by ear clipping.

use earcut::Earcut;
use glam::{DVec2, DVec3};

/// Keeps its buffers from face to face.
#[derive(Default)]
pub struct Triangulator {
    earcut: Earcut<f64>,
    flat: Vec<DVec2>,
    ears: Vec<u32>,
}

impl Triangulator {
    /// Adds the n − 2 triangles of the face with n `corners`, wound as it is.
    pub fn triangulate(&mut self, corners: &[u32], position: impl Fn(u32) -> DVec3, triangles: &mut Vec<[u32; 3]>) {
        if corners.len() == 3 || !self.flatten(corners, position) || self.fans_out() {
            triangles.extend(corners[1..].windows(2).map(|pair| [corners[0], pair[0], pair[1]]));
            return;
        }
        let whole = triangles.len() + corners.len() - 2;
        self.earcut.earcut(self.flat.iter().map(DVec2::to_array), &[], &mut self.ears);
        for &[a, b, c] in self.ears.as_chunks().0 {
            let turns_left = turn([a, b, c].map(|corner| self.flat[corner as usize])) >= 0.0;
            triangles.push(if turns_left { [a, b, c] } else { [a, c, b] }.map(|corner| corners[corner as usize]));
        }
        // earcut drops degenerate triangles, but the triangle count should not depend on the triangulation.
        triangles.resize(whole, [corners[0]; 3]);
    }

    /// Projects the face to 2D, counter-clockwise. Returns false if it has no area.
    fn flatten(&mut self, corners: &[u32], position: impl Fn(u32) -> DVec3) -> bool {
        let origin = position(corners[0]);
        let offset = |corner: u32| position(corner) - origin;
        let area: DVec3 = corners.windows(2).map(|pair| offset(pair[0]).cross(offset(pair[1]))).sum();
        let Some(normal) = area.try_normalize() else { return false };
        // Dropping an axis, unlike a rotation, keeps collinear points exactly collinear.
        let axis = normal.abs().max_position();
        let project = |point: DVec3| DVec2::new(point[(axis + 1) % 3] * normal[axis].signum(), point[(axis + 2) % 3]);
        self.flat.clear();
        self.flat.extend(corners.iter().map(|&corner| project(offset(corner))));
        true
    }

    /// Whether a fan from the first corner has no inverted triangle.
    fn fans_out(&self) -> bool {
        self.flat[1..].windows(2).all(|pair| turn([self.flat[0], pair[0], pair[1]]) >= 0.0)
    }
}

fn turn([a, b, c]: [DVec2; 3]) -> f64 {
    (b - a).perp_dot(c - a)
}
