//! Pearson's test that a sampler of directions follows its pdf.

use super::Rng;
use glam::{Vec2, Vec3};
use std::f32::consts::{PI, TAU};

const ROWS: usize = 16;
const COLUMNS: usize = 16;
/// Steps each way with which the pdf is integrated over a cell.
const STEPS: usize = 24;
const SAMPLES: usize = 40_000;

/// Cells are equal in polar angle and azimuth.
#[track_caller]
pub fn assert_follows(name: &str, sample: impl Fn(Vec2) -> Option<Vec3>, pdf: impl Fn(Vec3) -> f32) {
    let mut seen = [0.0f32; ROWS * COLUMNS];
    let mut random = Rng::new(11);
    for direction in (0..SAMPLES).filter_map(|_| sample(random.two())) {
        let row = (direction.z.clamp(-1.0, 1.0).acos() / PI * ROWS as f32) as usize;
        let column = (direction.y.atan2(direction.x).rem_euclid(TAU) / TAU * COLUMNS as f32) as usize;
        seen[row.min(ROWS - 1) * COLUMNS + column.min(COLUMNS - 1)] += 1.0;
    }
    let step = Vec2::new(TAU / (COLUMNS * STEPS) as f32, PI / (ROWS * STEPS) as f32);
    let mut expected = [0.0f32; ROWS * COLUMNS];
    for (y, x) in (0..ROWS * STEPS).flat_map(|y| (0..COLUMNS * STEPS).map(move |x| (y, x))) {
        let angles = (Vec2::new(x as f32, y as f32) + 0.5) * step;
        let direction = (Vec2::from_angle(angles.x) * angles.y.sin()).extend(angles.y.cos());
        expected[y / STEPS * COLUMNS + x / STEPS] +=
            pdf(direction) * angles.y.sin() * step.element_product() * SAMPLES as f32;
    }
    // Cells that expect few samples are pooled, as the test requires.
    let (mut cells, rare): (Vec<_>, Vec<_>) = seen.into_iter().zip(expected).partition(|cell| cell.1 >= 5.0);
    cells.push(rare.into_iter().fold((5.0, 5.0), |sum, cell| (sum.0 + cell.0, sum.1 + cell.1)));
    let statistic: f32 = cells.iter().map(|(seen, expected)| (seen - expected).powi(2) / expected).sum();
    let freedom = cells.len() as f32;
    assert!(freedom > 4.0, "{name} covers too few cells to judge");
    assert!(statistic < freedom + 5.0 * (2.0 * freedom).sqrt(), "{name}: χ² is {statistic} for {freedom} cells");
}
