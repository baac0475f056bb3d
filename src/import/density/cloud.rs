//! A procedural cloud.

use super::grid_from_fn;
use crate::material::Density;
use crate::math::{hash, unit_float};
use glam::{IVec3, Vec3};

/// A cloud with about `billows` lumps across it. Its density is up to 1, and 0 outside the grid's inscribed sphere.
pub fn grid(billows: f32, seed: u32, side: usize) -> Density {
    grid_from_fn([side; 3], |cell| {
        let point = (Vec3::from(cell.map(|index| index as f32)) + 0.5) / side as f32 - 0.5;
        let depth = 1.0 - 2.0 * point.length();
        if depth <= 0.0 {
            return 0.0;
        }
        // The noise erodes the sphere's edge, and lowers the density a little inside.
        let distance = worley(point * billows, seed);
        let edge = ((depth - 1.1 * (distance - 0.3).max(0.0)) / 0.12).clamp(0.0, 1.0);
        edge * edge * (3.0 - 2.0 * edge) * (1.3 - distance).clamp(0.0, 1.0)
    })
}

/// Three octaves of cellular noise (Worley 1996): low inside a lump, high between lumps.
fn worley(point: Vec3, seed: u32) -> f32 {
    let octave = |(index, (frequency, weight)): (u64, (f32, f32))| {
        let point = point * frequency;
        let to_feature = |neighbour: i32| {
            let cell = point.floor().as_ivec3() + IVec3::new(neighbour % 3, neighbour / 3 % 3, neighbour / 9) - 1;
            let bits = hash([u64::from(seed) << 2 | index, cell.x as u64, cell.y as u64, cell.z as u64]);
            let jitter = Vec3::from([0, 16, 32].map(|shift| unit_float((bits >> shift) as u32)));
            point.distance_squared(cell.as_vec3() + jitter)
        };
        weight * (0..27).map(to_feature).fold(1.0, f32::min).sqrt()
    };
    (0..).zip([(1.0, 0.6), (2.3, 0.28), (5.1, 0.12)]).map(octave).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cloud_is_thick_inside_and_gone_at_the_edge() {
        let grid = super::grid(3.0, 0, 24);
        assert!(grid.at(Vec3::splat(0.5)) > 0.3 && grid.values.iter().all(|value| (0.0..=1.0).contains(value)));
        assert!([Vec3::ZERO, Vec3::new(0.9, 0.9, 0.5)].iter().all(|&outside| grid.at(outside) == 0.0));
        assert_ne!(grid, super::grid(3.0, 1, 24));
    }
}
