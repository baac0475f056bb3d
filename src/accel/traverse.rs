//! Ray queries: through the BVH of unshared triangles, and then through the TLAS into each instance's BLAS.
//!
//! Closest-hit, any-hit and all-hit queries are one traversal. It calls `visit(lane, hit)` for each hit before `t_max`,
//! and `visit` returns the new `t_max`: the hit's own `t` to close in on the nearest, [`STOP`](super::STOP) or
//! [`CONTINUE`](super::CONTINUE). No surface is reported twice, even along an edge.
//!
//! The kernels are compiled once for each type of `visit`, so cold callers should pass a `&mut dyn FnMut`.

use super::bvh8::{Bvh8, Child};
use super::packet::{PACKET, Packet, PacketQuery};
use super::ray::{Instance, RayF64, RayPrecompute, RayQuery, Visit};
use super::single;
use super::sphere;
use super::triangles::Triangles;
use super::two_level::Bvh;
use crate::geometry::Ray;
use crate::simd::{dispatch, lanes};
use fearless_simd::Simd;

impl Bvh {
    /// Visits the hits between `t_min` and `t_max`, near boxes first.
    #[inline(always)]
    pub fn traverse_ordered(&self, ray: &Ray, t_min: f64, t_max: f32, visit: &mut (impl Visit + ?Sized)) {
        let ray = RayF64::new(ray);
        dispatch!(self.backend, simd => self.traverse::<_, _, true>(simd, RayQuery::new(&ray, 0, t_min, t_max, None), visit));
    }

    /// Visits the hits before `t_max`, in whatever order is quickest.
    #[inline(always)]
    pub fn traverse_unordered(&self, ray: &Ray, t_max: f32, visit: &mut (impl Visit + ?Sized)) {
        let ray = RayF64::new(ray);
        dispatch!(self.backend, simd => self.traverse::<_, _, false>(simd, RayQuery::new(&ray, 0, 0.0, t_max, None), visit));
    }

    /// Visits the hits of up to [`PACKET`] rays, near boxes first. It pays when the rays are coherent.
    pub fn traverse_packet(&self, rays: &[Ray], mut t_max: [f32; PACKET], visit: &mut (impl Visit + ?Sized)) {
        dispatch!(self.backend, simd => {
            let mut precise = [RayF64::default(); PACKET];
            for (precise, ray) in precise.iter_mut().zip(rays) {
                *precise = RayF64::new(ray);
            }
            let query = PacketQuery { rays: &precise, active: (1 << rays.len()) - 1, instance: None };
            if !self.flat.nodes.is_empty() {
                intersect_packet(simd, &self.flat, query, &mut t_max, visit);
            }
            if !self.tlas.nodes.is_empty() {
                self.traverse_tlas_packet(simd, query, &mut t_max, visit);
            }
        });
    }

    #[inline(always)]
    fn traverse<S: Simd, V: Visit + ?Sized, const ORDERED: bool>(&self, simd: S, mut query: RayQuery, visit: &mut V) {
        if !self.flat.nodes.is_empty() {
            query.t_max = single::intersect::<S, V, ORDERED>(simd, &self.flat, Child::ROOT, &query, visit);
        }
        if !self.tlas.nodes.is_empty() && query.t_max >= 0.0 {
            self.traverse_tlas::<S, V, ORDERED>(simd, Child::ROOT, &query, visit);
        }
    }

    #[inline(never)]
    fn traverse_tlas<S: Simd, V: Visit + ?Sized, const ORDERED: bool>(
        &self,
        simd: S,
        root: Child,
        query: &RayQuery,
        visit: &mut V,
    ) -> f32 {
        simd.vectorize(
            #[inline(always)]
            || {
                let rounded = query.ray.rounded();
                single::descend::<S, _, ORDERED>(
                    simd,
                    &self.tlas,
                    root,
                    &RayPrecompute::new(&rounded, 0),
                    (query.t_min, query.t_max),
                    #[inline(always)]
                    |node, t_max| self.inscribed_balls.get(node).is_some_and(|ball| ball.contains(&rounded, t_max)),
                    #[inline(always)]
                    |instance, t_max| {
                        let Some(blas) = instance.blas else {
                            return sphere::intersect(&RayQuery { t_max, ..*query }, &rounded, instance, visit);
                        };
                        let ray = query.ray.transformed(&instance.from_scene);
                        let query = RayQuery::new(&ray, query.lane, query.t_min, t_max, Some(instance));
                        single::intersect::<S, V, ORDERED>(simd, &self.blases[blas], Child::ROOT, &query, visit)
                    },
                )
            },
        )
    }

    #[inline(always)]
    fn traverse_tlas_packet<S: Simd, V: Visit + ?Sized>(
        &self,
        simd: S,
        query: PacketQuery,
        t_max: &mut [f32; PACKET],
        visit: &mut V,
    ) {
        let rays = query.rays;
        let mut enter = |child, active, t_max: &mut _| {
            self.enter_tlas(simd, child, PacketQuery { rays, active, instance: None }, t_max, visit)
        };
        match Packet::new(simd, query) {
            Some(packet) => packet.descend(&self.tlas, t_max, enter),
            None => enter(Child::ROOT, query.active, t_max),
        }
    }

    /// Takes rays into one instance as a packet, or under `child` one by one.
    #[inline(never)]
    fn enter_tlas<S: Simd, V: Visit + ?Sized>(
        &self,
        simd: S,
        child: Child,
        query: PacketQuery,
        t_max: &mut [f32; PACKET],
        visit: &mut V,
    ) {
        let instance = child.is_leaf().then(|| &self.tlas.leaves[child.index()]);
        if let Some(Instance { blas: Some(blas), from_scene, .. }) = instance {
            let rays = &query.rays.map(|ray| ray.transformed(from_scene));
            return intersect_packet(simd, &self.blases[*blas], PacketQuery { rays, instance, ..query }, t_max, visit);
        }
        for lane in lanes(query.active) {
            if t_max[lane] >= 0.0 {
                let query = RayQuery::new(&query.rays[lane], lane, 0.0, t_max[lane], None);
                t_max[lane] = self.traverse_tlas::<S, V, true>(simd, child, &query, visit);
            }
        }
    }
}

/// Takes rays through a BVH of triangles: as a packet, if they are coherent.
#[inline(never)]
fn intersect_packet<S: Simd, V: Visit + ?Sized>(
    simd: S,
    bvh: &Bvh8<Triangles>,
    query: PacketQuery,
    t_max: &mut [f32; PACKET],
    visit: &mut V,
) {
    simd.vectorize(
        #[inline(always)]
        || {
            if let Some(packet) = Packet::new(simd, query) {
                return packet.intersect(bvh, t_max, visit);
            }
            for lane in lanes(query.active) {
                let query = RayQuery::new(&query.rays[lane], lane, 0.0, t_max[lane], query.instance);
                t_max[lane] = single::intersect::<S, V, true>(simd, bvh, Child::ROOT, &query, visit);
            }
        },
    );
}
