//! Finds what rays hit: an 8-wide tree, traversed with the processor's widest vectors.
//!
//! Closest-hit, any-hit and all-hit queries are one search. It calls `visit` for each hit within
//! reach, and `visit` returns the new reach: the hit's distance to close in on the nearest,
//! [`STOP`] to end the search, or [`GO_ON`]. No surface is reported twice, even along an edge.

mod assemble;
mod build;
mod collapse;
mod packet;
mod probe;
mod search;
mod single;
#[cfg(test)]
mod tests;
mod tree;
mod triangles;

pub use assemble::Placed;
pub use packet::PACKET;
pub use probe::Hit;

use crate::error::Result;
use crate::geometry::Ray;
use crate::simd::Backend;
use assemble::Trees;
use fearless_simd::dispatch;
use probe::Line;

pub const STOP: f32 = -1.0;
pub const GO_ON: f32 = f32::INFINITY;

pub struct Accel {
    trees: Trees,
    pub backend: Backend,
}

impl Accel {
    pub fn new(objects: &[Placed]) -> Result<Self> {
        Ok(Self { trees: Trees::new(objects)?, backend: Backend::best() })
    }

    pub fn bytes(&self) -> usize {
        self.trees.bytes()
    }

    /// Searches past `start` and up to `reach`, near boxes first.
    pub fn nearest(&self, ray: &Ray, start: f64, reach: f32, visit: &mut dyn FnMut(&Hit) -> f32) {
        dispatch!(self.backend.0, simd => self.trees.search::<_, true>(simd, &Line::new(ray), (start, reach), visit));
    }

    /// Searches up to `reach`, in whatever order is quickest.
    pub fn within(&self, ray: &Ray, reach: f32, visit: &mut dyn FnMut(&Hit) -> f32) {
        dispatch!(self.backend.0, simd => self.trees.search::<_, false>(simd, &Line::new(ray), (0.0, reach), visit));
    }

    /// Searches along up to [`PACKET`] rays, near boxes first; `visit` is told which ray hit.
    /// It pays when the rays run close together.
    pub fn together(&self, rays: &[Ray], mut reach: [f32; PACKET], visit: &mut dyn FnMut(usize, &Hit) -> f32) {
        let mut lines = [Line::default(); PACKET];
        for (line, ray) in lines.iter_mut().zip(rays) {
            *line = Line::new(ray);
        }
        let active = (1 << rays.len()) - 1;
        dispatch!(self.backend.0, simd => self.trees.search_together(simd, &lines, active, &mut reach, visit));
    }
}
