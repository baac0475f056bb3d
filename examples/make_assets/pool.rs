//! A closed body of water with a rippled top.

use crate::mesh::{Mesh, grid};
use crate::random;
use glam::{Vec2, Vec3};
use std::f32::consts::TAU;

const SIZE: Vec2 = Vec2::new(4.2, 2.8);
const DEPTH: f32 = 1.0;
const CELLS: [usize; 2] = [132, 88];
const WAVES: u64 = 14;

/// The waves curve about equally, by enough to focus sunlight near the bottom.
fn height(point: Vec2) -> f32 {
    let wave = |index: u64| {
        let wavenumber = TAU / (0.3 + 0.5 * random(index));
        let heading = Vec2::from_angle(2.4 * index as f32);
        1.15 / wavenumber.powi(2) * (wavenumber * heading.dot(point) + TAU * random(index + WAVES)).sin()
    };
    (0..WAVES).map(wave).sum()
}

/// Its mean surface is at Y = 0.
pub fn water() -> Mesh {
    let [columns, rows] = CELLS;
    let top = |column: usize, row: usize| {
        let point = (Vec2::new(column as f32 / columns as f32, row as f32 / rows as f32) - 0.5) * SIZE;
        Vec3::new(point.x, height(point), -point.y)
    };
    let mut mesh = Mesh::default();
    mesh.patch(grid(columns, rows, top));
    let sides: [Vec<Vec3>; 4] = [
        (0..=columns).map(|column| top(column, 0)).collect(),
        (0..=rows).map(|row| top(columns, row)).collect(),
        (0..=columns).rev().map(|column| top(column, rows)).collect(),
        (0..=rows).rev().map(|row| top(0, row)).collect(),
    ];
    let below = |point: Vec3| point.with_y(-DEPTH);
    for side in &sides {
        mesh.patch(grid(side.len() - 1, 1, |step, row| if row == 0 { below(side[step]) } else { side[step] }));
    }
    mesh.patch(
        sides.iter().flat_map(|side| side.windows(2)).map(|edge| [below(Vec3::ZERO), below(edge[1]), below(edge[0])]),
    );
    mesh
}
