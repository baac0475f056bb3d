//! The sub-pixel positions of the G-buffer's samples.

use crate::accel::PACKET;
use crate::camera::Sensor;
use crate::geometry::Ray;
use crate::math::{hash, unit_float};
use crate::parallel;
use crate::raster::noise::random_pair;
use glam::Vec2;
use std::array::from_fn;

/// A Hammersley point set in each pixel, which for four samples is the rotated grid.
#[derive(Debug, Clone, Copy)]
pub struct SamplePattern {
    /// A power of two.
    pub count: usize,
    /// `None` if every pixel has its samples in the middles of their strata.
    shift: Option<Vec2>,
}

impl SamplePattern {
    pub const CENTRE: Self = Self { count: 1, shift: None };

    /// The sample count is `max_count` rounded down to a power of two.
    pub fn new(max_count: usize, seed: u64) -> Self {
        Self { count: 1 << max_count.max(1).ilog2(), shift: Some(random_pair(hash([seed]))) }
    }

    /// The same in every pixel, as a GPU's is.
    pub fn fixed(self) -> Self {
        Self { shift: None, ..self }
    }

    /// Maps every sample's camera ray through `trace`, in pixel order and in coherent packets.
    pub fn map_rays<T: Send>(&self, sensor: &Sensor, trace: impl Fn(&[Ray; PACKET]) -> [T; PACKET] + Sync) -> Vec<T> {
        let total = sensor.pixel_count() * self.count;
        let packet = |number: usize| trace(&self.packet(sensor, number * PACKET));
        let mut results = parallel::tabulate(total.div_ceil(PACKET), packet).into_flattened();
        results.truncate(total);
        results
    }

    /// The camera rays from the sample at `first` on. Past the end, the last one repeats.
    #[inline]
    pub fn packet(&self, sensor: &Sensor, first: usize) -> [Ray; PACKET] {
        from_fn(|lane| self.ray(sensor, (first + lane).min(sensor.pixel_count() * self.count - 1)))
    }

    /// The index within its pixel of the sample at `index`.
    #[inline]
    pub fn index_in_pixel(&self, index: usize) -> usize {
        index & (self.count - 1)
    }

    /// The middle of each sample's stratum, from the pixel's centre.
    pub fn offsets(&self) -> Vec<[f32; 2]> {
        (0..self.count as u32).map(|column| ((self.stratum(column) + 0.5) / self.count as f32 - 0.5).into()).collect()
    }

    #[inline]
    fn stratum(&self, column: u32) -> Vec2 {
        Vec2::new(column as f32, ((u64::from(column.reverse_bits() ^ 0x5555_5555) * self.count as u64) >> 32) as f32)
    }

    /// Each pixel offsets the set within its strata by the R2 sequence (Roberts 2018), so that the errors of
    /// neighbours along an edge cancel.
    #[inline]
    fn ray(&self, sensor: &Sensor, index: usize) -> Ray {
        const R2: [u32; 2] = [0xc13f_a9a9, 0x91e1_0da5];
        let (pixel, column) = ((index >> self.count.trailing_zeros()) as u32, self.index_in_pixel(index) as u32);
        let (x, y) = (pixel % sensor.width as u32, pixel / sensor.width as u32);
        let offset = |a: u32, b: u32, shift: f32| {
            let phase = a.wrapping_mul(R2[0]).wrapping_add(b.wrapping_mul(R2[1]));
            unit_float(phase.wrapping_add((shift * u32::MAX as f32) as u32))
        };
        let jitter = self.shift.map_or(Vec2::splat(0.5), |it| Vec2::new(offset(x, y, it.x), offset(y, x, it.y)));
        let within = self.stratum(column) + jitter;
        sensor.ray(Vec2::new(x as f32, y as f32) + within / self.count as f32)
    }
}
