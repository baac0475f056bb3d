//! A column with an Attic base and a crocket capital.

use super::mesh::Mesh;
use glam::{Vec3, vec3};

const SIDES: usize = 18;

/// It stands on Y = 0, and its shaft's radius is 0.07.
pub fn column(height: f32) -> Mesh {
    #[rustfmt::skip]
    let base = [
        (0.1, 0.08), (0.117, 0.092), (0.12, 0.108), (0.108, 0.126), (0.09, 0.132), (0.085, 0.148), (0.095, 0.16),
        (0.098, 0.172), (0.088, 0.186), (0.072, 0.192), (0.07, 0.23),
    ];
    #[rustfmt::skip]
    let capital = [
        (0.064, 0.34), (0.066, 0.315), (0.081, 0.308), (0.085, 0.296), (0.079, 0.284), (0.067, 0.278), (0.068, 0.21),
        (0.078, 0.15), (0.098, 0.1), (0.125, 0.07),
    ];
    let profile = [&base[..], &capital.map(|(radius, drop)| (radius, height - drop))].concat();
    let plinth = Mesh::block(vec3(-0.125, 0.0, -0.125), vec3(0.125, 0.082, 0.125), 0.008);
    let abacus = [(0.0, 0.075), (0.118, 0.075), (0.142, 0.04), (0.142, 0.0), (0.0, 0.0)];
    let abacus = Mesh::prism(&abacus.map(|(reach, drop)| (reach, height - drop)), 4);
    let upper = crocket(height - 0.26, 0.185, 0.088).moved(super::model::turn(std::f32::consts::FRAC_PI_4));
    let crockets = upper.with(crocket(height - 0.28, 0.125, 0.05)).around(4);
    let grime = |position: Vec3| 0.72 + 0.28 * (position.y / 0.25).min(1.0);
    let column = Mesh::from_iter([Mesh::lathe(&profile, SIDES), plinth, abacus, crockets]);
    column.edited(|vertex| vertex.color *= grime(vertex.position))
}

/// A leaf that rises along the bell of the capital, and curls over at its tip.
fn crocket(foot: f32, rise: f32, reach: f32) -> Mesh {
    let spine = [(0.0, 0.0, 0.026), (0.18, 0.55, 0.034), (0.6, 0.95, 0.028), (1.0, 0.92, 0.02), (0.9, 0.68, 0.008)];
    Mesh::grid(2, spine.len() - 1, |column, row| {
        let ((out, up, width), across) = (spine[row], column as f32 - 1.0);
        vec3(across * width, foot + up * rise, 0.08 + out * reach - 0.014 * across.abs())
    })
}
