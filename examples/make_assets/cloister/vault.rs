//! A quadripartite rib vault over one bay, about the origin.

use super::HALF_WALL;
use super::arch::{Arch, MAIN, symmetric};
use super::mesh::Mesh;
use super::model::turn;
use glam::{Vec2, vec2, vec3};
use std::f32::consts::{FRAC_PI_4, SQRT_2};

fn section() -> Arch {
    MAIN.widened(HALF_WALL)
}

/// The four cells, each a pointed barrel cut off at the groins.
pub fn webs() -> Mesh {
    let curve = section().curve(10);
    let cell = Mesh::grid(1, curve.len() - 1, |column, row| {
        let Vec2 { x, y } = curve[row];
        vec3(x, y, [section().half_span + 0.02, x.abs()][column])
    });
    // Smaller stones than the walls', in courses that run along the ridge.
    cell.edited(|vertex| vertex.uv = 1.7 * vec2(vertex.position.z, vertex.uv.y)).around(4)
}

pub fn ribs() -> Mesh {
    let groin: Vec<Vec2> = section().curve(12).iter().map(|point| vec2(point.x * SQRT_2, point.y)).collect();
    let profile = [
        (0.06, 0.075),
        (-0.05, 0.075),
        (-0.05, 0.075),
        (-0.075, 0.035),
        (-0.075, 0.035),
        (-0.11, 0.046),
        (-0.145, 0.028),
        (-0.16, 0.0),
    ];
    let rib = Mesh::sweep(&groin, &symmetric(&profile));
    let crown = section().height(0.0);
    let boss = [(0.0, 0.25), (0.06, 0.24), (0.08, 0.2), (0.14, 0.215), (0.19, 0.16), (0.17, 0.0)];
    let boss = Mesh::lathe(&boss.map(|(radius, drop)| (radius, crown - drop)), 12);
    Mesh::from_iter([rib.clone().moved(turn(FRAC_PI_4)), rib.moved(turn(-FRAC_PI_4)), boss])
}
