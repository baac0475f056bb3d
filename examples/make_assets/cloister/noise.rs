//! Seeded random numbers, and noise that tiles.

use crate::random;
use glam::{FloatExt, Vec2, Vec3};
use std::f32::consts::TAU;

pub struct Rng(u64);

impl Rng {
    pub fn new(seed: u64) -> Self {
        Self(seed << 32)
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        self.0 += 1;
        low + (high - low) * random(self.0)
    }

    pub fn signed(&mut self, reach: f32) -> f32 {
        self.between(-reach, reach)
    }

    pub fn angle(&mut self) -> f32 {
        self.between(0.0, TAU)
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.between(0.0, choices.len() as f32) as usize % choices.len()]
    }

    pub fn in_ball(&mut self) -> Vec3 {
        loop {
            let point = Vec3::from([(); 3].map(|()| self.signed(1.0)));
            if point.length_squared() < 1.0 {
                return point;
            }
        }
    }

    /// A vertex colour no darker than `darkest`, a little warm or cool, that tells one stone or leaf from the next.
    pub fn tone(&mut self, darkest: f32) -> Vec3 {
        let warmth = self.between(-0.04, 0.09);
        (Vec3::new(1.0, 1.0 - warmth, 1.0 - 2.0 * warmth) * self.between(darkest, 1.0)).min(Vec3::ONE)
    }
}

/// Value noise from −1 to 1, with `cells` across the unit square, at whose edges it repeats.
pub fn noise(point: Vec2, cells: [i32; 2], seed: u64) -> f32 {
    let point = point * Vec2::new(cells[0] as f32, cells[1] as f32);
    let (cell, within) = (point.floor().as_ivec2(), point - point.floor());
    let corner = |right: i32, up: i32| {
        let (x, y) = ((cell.x + right).rem_euclid(cells[0]), (cell.y + up).rem_euclid(cells[1]));
        2.0 * random(seed << 32 | (x as u64) << 16 | y as u64) - 1.0
    };
    let [across, up] = within.to_array().map(|share| smoothstep(0.0, 1.0, share));
    corner(0, 0).lerp(corner(1, 0), across).lerp(corner(0, 1).lerp(corner(1, 1), across), up)
}

/// Fractal noise: each octave is twice as fine as the last, and fainter.
pub fn fbm(point: Vec2, cells: [i32; 2], octaves: u8, seed: u64) -> f32 {
    let octave = |index: u8| {
        0.6 * 0.65f32.powi(index.into()) * noise(point, cells.map(|count| count << index), 16 * seed + u64::from(index))
    };
    (0..octaves).map(octave).sum()
}

pub fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
