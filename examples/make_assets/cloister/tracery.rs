//! Bar tracery of two cusped lancets under a rose, and the glass that it holds.

use super::arch::{Arch, MAIN, arc};
use super::mesh::Mesh;
use super::model::at;
use super::wall::SILL;
use glam::{Affine3A, Vec2, Vec3Swizzles, vec2, vec3};
use std::f32::consts::{PI, TAU};

/// Each is centred half its span from the middle of the bay.
pub const LANCET: Arch = Arch { half_span: 0.6, springing: 2.0, radius: 0.9 };
/// The rose touches both lancets and the main arch.
pub const ROSE: Vec2 = vec2(0.0, 3.32);
pub const ROSE_RADIUS: f32 = 0.7;
pub const PETALS: u8 = 8;
pub const EYE_RADIUS: f32 = 0.2;
/// The corners of the glazing's texture.
pub const GLAZED: [Vec2; 2] = [vec2(-1.25, SILL), vec2(1.25, 4.2)];

/// A chamfered bar.
fn bar(path: &[Vec2], half_width: f32, half_depth: f32) -> Mesh {
    let profile = [(0.35, 1.0), (-0.35, 1.0), (-1.0, 0.0), (-0.35, -1.0), (0.35, -1.0), (1.0, 0.0), (0.35, 1.0)];
    Mesh::sweep(path, &profile.map(|(offset, z)| (offset * half_width, z * half_depth)))
}

pub fn head() -> Mesh {
    let foil = [vec![vec2(-0.58, 2.0)], arc(vec2(-0.27, 2.17), 0.29, [PI, 1.4], 5)].concat();
    let top = Arch { half_span: 0.23, springing: 2.45, radius: 0.37 };
    let foils = bar(&foil, 0.026, 0.05).around(2).with(bar(&top.curve(4), 0.026, 0.05));
    let lancet = bar(&LANCET.curve(8), 0.062, 0.115).with(foils).moved(at(LANCET.half_span, 0.0, 0.0));
    let spoke = bar(&[vec2(EYE_RADIUS, 0.0), vec2(0.49, 0.0)], 0.02, 0.045);
    let petal = spoke.with(bar(&arc(Vec2::from_angle(PI / 8.0) * 0.46, 0.185, [2.0 - 0.12, -1.1], 6), 0.02, 0.045));
    let petals = (0..PETALS).map(|index| {
        petal.clone().moved(Affine3A::from_rotation_z(TAU * (f32::from(index) + 0.5) / f32::from(PETALS)))
    });
    let rings = [
        bar(&arc(Vec2::ZERO, ROSE_RADIUS - 0.01, [TAU, 0.0], 36), 0.052, 0.1),
        bar(&arc(Vec2::ZERO, EYE_RADIUS, [TAU, 0.0], 16), 0.024, 0.05),
    ];
    lancet.around(2).with(petals.chain(rings).collect::<Mesh>().moved(at(ROSE.x, ROSE.y, 0.0)))
}

/// A sheet from `bottom` up into the main arch.
fn glass(bottom: impl Fn(f32) -> f32) -> Mesh {
    let sheet = Mesh::grid(40, 1, |column, row| {
        let x = MAIN.half_span * (column as f32 / 20.0 - 1.0);
        vec3(x, [bottom(x), MAIN.widened(0.03).height(x)][row], 0.0)
    });
    sheet.edited(|vertex| vertex.uv = (vertex.position.xy() - GLAZED[0]) / (GLAZED[1] - GLAZED[0]))
}

/// Above the lancets only, which stay open to the garth.
pub fn head_glass() -> Mesh {
    glass(|x| LANCET.height(x.abs() - LANCET.half_span))
}

pub fn whole_glass() -> Mesh {
    glass(|_| SILL)
}

/// The iron bars that stiffen a glazed lancet.
pub fn saddle_bars() -> Mesh {
    [1.31, 2.0].map(|y| Mesh::tube(&[vec3(-1.2, y, 0.0), vec3(1.2, y, 0.0)], [0.012; 2], 5)).into_iter().collect()
}
