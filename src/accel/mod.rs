//! Finds what rays hit: an 8-wide tree, traversed with the processor's widest vectors.
//!
//! Closest-hit, any-hit and all-hit queries are one search. It calls `visit` for each hit within
//! t_max, and `visit` returns the new t_max: the hit's distance to close in on the nearest,
//! [`STOP`] to end the search, or [`CONTINUE`]. No surface is reported twice, even along an edge.

mod assemble;
mod build;
mod bvh8;
mod collapse;
mod packet;
mod ray;
mod single;
#[cfg(test)]
mod tests;
mod triangles;
mod two_level;

pub use assemble::PlacedShape;
pub use packet::PACKET;
pub use ray::Hit;

use crate::error::Result;
use crate::geometry::Ray;
use crate::simd::{Backend, dispatch};
use assemble::TwoLevel;
use ray::RayF64;

pub const STOP: f32 = -1.0;
pub const CONTINUE: f32 = f32::INFINITY;

pub struct Bvh {
    trees: TwoLevel,
    pub backend: Backend,
}

impl Bvh {
    pub fn new(objects: &[PlacedShape]) -> Result<Self> {
        Ok(Self { trees: TwoLevel::new(objects)?, backend: Backend::current() })
    }

    pub fn bytes(&self) -> usize {
        self.trees.bytes()
    }

    /// Searches past `start` and up to `t_max`, near boxes first.
    pub fn traverse_ordered(&self, ray: &Ray, start: f64, t_max: f32, visit: &mut dyn FnMut(&Hit) -> f32) {
        dispatch!(self.backend, simd => self.trees.search::<_, true>(simd, &RayF64::new(ray), (start, t_max), visit));
    }

    /// Searches up to `t_max`, in whatever order is quickest.
    pub fn traverse_unordered(&self, ray: &Ray, t_max: f32, visit: &mut dyn FnMut(&Hit) -> f32) {
        dispatch!(self.backend, simd => self.trees.search::<_, false>(simd, &RayF64::new(ray), (0.0, t_max), visit));
    }

    /// Searches along up to [`PACKET`] rays, near boxes first; `visit` is told which ray hit.
    /// It pays when the rays run close together.
    pub fn traverse_packet(&self, rays: &[Ray], mut t_max: [f32; PACKET], visit: &mut dyn FnMut(usize, &Hit) -> f32) {
        let mut lines = [RayF64::default(); PACKET];
        for (line, ray) in lines.iter_mut().zip(rays) {
            *line = RayF64::new(ray);
        }
        let active = (1 << rays.len()) - 1;
        dispatch!(self.backend, simd => self.trees.search_together(simd, &lines, active, &mut t_max, visit));
    }
}
