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
use crate::simd::{Backend, lanes};
use assemble::{Instance, Trees};
use fearless_simd::{Simd, dispatch};
use glam::Vec2;
use packet::Packet;
use probe::{Line, Probe, major_axis};
use tree::Child;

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
        dispatch!(self.backend.0, simd => self.search::<_, true>(simd, ray, (start, reach), visit));
    }

    /// Searches up to `reach`, in whatever order is quickest.
    pub fn within(&self, ray: &Ray, reach: f32, visit: &mut dyn FnMut(&Hit) -> f32) {
        dispatch!(self.backend.0, simd => self.search::<_, false>(simd, ray, (0.0, reach), visit));
    }

    /// Searches along up to [`PACKET`] rays, near boxes first; `visit` is told which ray hit.
    /// It pays when the rays run close together.
    pub fn together(&self, rays: &[Ray], reach: [f32; PACKET], visit: &mut dyn FnMut(usize, &Hit) -> f32) {
        if !dispatch!(self.backend.0, simd => self.search_packet(simd, rays, reach, visit)) {
            for (lane, ray) in rays.iter().enumerate() {
                self.nearest(ray, 0.0, reach[lane], &mut |hit| visit(lane, hit));
            }
        }
    }

    #[inline(always)]
    fn search<S: Simd, const ORDERED: bool>(
        &self,
        simd: S,
        ray: &Ray,
        (start, mut reach): (f64, f32),
        visit: &mut dyn FnMut(&Hit) -> f32,
    ) {
        let Trees { flat, instances, .. } = &self.trees;
        let (probe, line) = (Probe::new(ray, major_axis(ray)), Line::new(ray));
        if !flat.nodes.is_empty() {
            let whole = (flat, Child::ROOT);
            reach = single::cross_triangles::<S, ORDERED>(simd, whole, (&probe, &line), (start, reach), &mut *visit);
        }
        if !instances.nodes.is_empty() && reach >= 0.0 {
            self.search_instances::<S, ORDERED>(simd, Child::ROOT, (&probe, &line), (start, reach), visit);
        }
    }

    #[inline(never)]
    fn search_instances<S: Simd, const ORDERED: bool>(
        &self,
        simd: S,
        root: Child,
        (probe, line): (&Probe, &Line),
        (start, reach): (f64, f32),
        visit: &mut dyn FnMut(&Hit) -> f32,
    ) -> f32 {
        let instances = &self.trees.instances;
        simd.vectorize(
            #[inline(always)]
            || {
                single::descend::<S, ORDERED>(
                    simd,
                    &instances.nodes,
                    root,
                    probe,
                    (start, reach),
                    #[inline(always)]
                    |leaf, reach| {
                        let instance = &instances.leaves[leaf];
                        let line = line.transformed(&instance.from_scene);
                        let visit = |hit: &Hit| visit(&instance.to_scene(hit));
                        let Some(shared) = instance.shared else { return cross_sphere(&line, (start, reach), visit) };
                        let (ray, whole) = (line.rounded(), (&self.trees.shared[shared], Child::ROOT));
                        let probe = Probe::new(&ray, major_axis(&ray));
                        single::cross_triangles::<S, ORDERED>(simd, whole, (&probe, &line), (start, reach), visit)
                    },
                )
            },
        )
    }

    /// False, with nothing done, if the rays make no packet.
    #[inline(always)]
    fn search_packet<S: Simd>(
        &self,
        simd: S,
        rays: &[Ray],
        mut reach: [f32; PACKET],
        visit: &mut dyn FnMut(usize, &Hit) -> f32,
    ) -> bool {
        let Trees { flat, instances, .. } = &self.trees;
        let active = (1 << rays.len()) - 1;
        let Some(packet) = Packet::new(simd, rays, active) else { return false };
        let mut lines = [Line::default(); PACKET];
        for (line, ray) in lines.iter_mut().zip(rays) {
            *line = Line::new(ray);
        }
        if !flat.nodes.is_empty() {
            packet.cross_triangles(flat, &lines, active, &mut reach, &mut *visit);
        }
        if !instances.nodes.is_empty() {
            packet.descend(
                &instances.nodes,
                active,
                &mut reach,
                #[inline(always)]
                |child, active, reach| {
                    if child.is_leaf() && self.enter_together(simd, child.index(), &lines, active, reach, visit) {
                        return;
                    }
                    for lane in lanes(active) {
                        let ray = (&Probe::new(&rays[lane], major_axis(&rays[lane])), &lines[lane]);
                        let (span, visit) = ((0.0, reach[lane]), &mut |hit: &Hit| visit(lane, hit));
                        reach[lane] = self.search_instances::<S, true>(simd, child, ray, span, visit);
                    }
                },
            );
        }
        true
    }

    /// Takes a packet into an instance. False, with nothing done, if the rays should go in one by one.
    #[inline(always)]
    fn enter_together<S: Simd>(
        &self,
        simd: S,
        leaf: usize,
        lines: &[Line; PACKET],
        active: u32,
        reach: &mut [f32; PACKET],
        visit: &mut dyn FnMut(usize, &Hit) -> f32,
    ) -> bool {
        let instance = &self.trees.instances.leaves[leaf];
        let Some(shared) = instance.shared else { return false };
        let (mut lines, mut rays) = (*lines, [Ray::default(); PACKET]);
        for lane in lanes(active) {
            lines[lane] = lines[lane].transformed(&instance.from_scene);
            rays[lane] = lines[lane].rounded();
        }
        let Some(packet) = Packet::new(simd, &rays, active) else { return false };
        let visit = |lane, hit: &Hit| visit(lane, &instance.to_scene(hit));
        packet.cross_triangles(&self.trees.shared[shared], &lines, active, reach, visit);
        true
    }
}

impl Instance {
    #[inline(always)]
    fn to_scene(&self, hit: &Hit) -> Hit {
        Hit { object: self.object, normal: self.from_scene.matrix3.transpose() * hit.normal, ..*hit }
    }
}

/// Visits both crossings of the sphere of diameter 1, by the stable form of Haines et al. 2019.
#[inline(always)]
fn cross_sphere(line: &Line, (start, mut reach): (f64, f32), mut visit: impl FnMut(&Hit) -> f32) -> f32 {
    let speed_squared = line.direction.length_squared();
    let middle = -line.origin.dot(line.direction) / speed_squared;
    let nearest = line.origin + line.direction * middle;
    let half_chord = ((0.25 - nearest.length_squared()) / speed_squared).sqrt();
    for (triangle, step) in [(0, -half_chord), (1, half_chord)] {
        let distance = middle + step;
        if distance > start && distance < f64::from(reach) {
            let normal = nearest + line.direction * step;
            reach = reach.min(visit(&Hit { distance, normal, object: 0, triangle, weights: Vec2::ZERO }));
        }
    }
    reach
}
