//! The camera rays at which maps are read.

use super::noise::random_pair;
use crate::accel::PACKET;
use crate::camera::Sensor;
use crate::geometry::Ray;
use crate::math::{hash, unit_float};
use crate::parallel;
use glam::Vec2;
use std::array::from_fn;

/// Where in its pixel each sample lies: a Hammersley set, which for four samples is the rotated grid.
#[derive(Debug, Clone, Copy)]
pub struct Pattern {
    /// A power of two.
    pub count: usize,
    shift: Vec2,
}

impl Pattern {
    /// As many samples a pixel as a power of two can be, up to `most`.
    pub fn new(most: usize, seed: u64) -> Self {
        Self { count: 1 << most.max(1).ilog2(), shift: random_pair(hash([seed])) }
    }

    /// What `look` makes of every sample's ray, pixel by pixel. It is given neighbours together.
    pub fn map_rays<T: Send>(&self, view: &Sensor, look: impl Fn(&[Ray; PACKET]) -> [T; PACKET] + Sync) -> Vec<T> {
        let total = view.pixel_count() * self.count;
        let packet = |number: usize| look(&from_fn(|lane| self.ray(view, (number * PACKET + lane).min(total - 1))));
        let mut seen = parallel::tabulate(total.div_ceil(PACKET), packet).into_flattened();
        seen.truncate(total);
        seen
    }

    /// Which of its pixel's samples the one at `index` is.
    #[inline]
    pub fn place_in_pixel(&self, index: usize) -> usize {
        index & (self.count - 1)
    }

    /// Each pixel slides the set within its strata, by Roberts's R2 sequence, so that the errors of
    /// neighbours along an edge cancel.
    #[inline]
    fn ray(&self, view: &Sensor, index: usize) -> Ray {
        const R2: [u32; 2] = [0xc13f_a9a9, 0x91e1_0da5];
        let (pixel, column) = ((index >> self.count.trailing_zeros()) as u32, self.place_in_pixel(index) as u32);
        let (x, y) = (pixel % view.width as u32, pixel / view.width as u32);
        let row = (u64::from(column.reverse_bits() ^ 0x5555_5555) * self.count as u64) >> 32;
        let slide = |a: u32, b: u32, shift: f32| {
            let turn = a.wrapping_mul(R2[0]).wrapping_add(b.wrapping_mul(R2[1]));
            unit_float(turn.wrapping_add((shift * u32::MAX as f32) as u32))
        };
        let within = Vec2::new(column as f32 + slide(x, y, self.shift.x), row as f32 + slide(y, x, self.shift.y));
        view.ray(Vec2::new(x as f32, y as f32) + within / self.count as f32)
    }
}
