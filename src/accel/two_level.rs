//! Takes rays through the scene's own triangles, and then into its instances.

use super::assemble::{Instance, TwoLevel};
use super::bvh8::{Bvh8, Child};
use super::packet::{PACKET, Packet};
use super::ray::{Hit, RayF64, RayPrecompute};
use super::single;
use super::triangles::Triangles;
use crate::simd::lanes;
use fearless_simd::Simd;
use glam::Vec2;

impl TwoLevel {
    #[inline(always)]
    pub fn search<S: Simd, const ORDERED: bool>(
        &self,
        simd: S,
        line: &RayF64,
        (start, mut t_max): (f64, f32),
        visit: &mut dyn FnMut(&Hit) -> f32,
    ) {
        if !self.flat.nodes.is_empty() {
            let (whole, ray) = ((&self.flat, Child::ROOT), (line, line.major_axis()));
            t_max = single::cross_triangles::<S, ORDERED>(simd, whole, ray, (start, t_max), visit);
        }
        if !self.instances.nodes.is_empty() && t_max >= 0.0 {
            self.search_instances::<S, ORDERED>(simd, Child::ROOT, line, (start, t_max), visit);
        }
    }

    #[inline(never)]
    fn search_instances<S: Simd, const ORDERED: bool>(
        &self,
        simd: S,
        root: Child,
        line: &RayF64,
        (start, t_max): (f64, f32),
        visit: &mut dyn FnMut(&Hit) -> f32,
    ) -> f32 {
        simd.vectorize(
            #[inline(always)]
            || {
                single::descend::<S, _, ORDERED>(
                    simd,
                    &self.instances,
                    root,
                    &RayPrecompute::new(&line.rounded(), 0),
                    (start, t_max),
                    #[inline(always)]
                    |instance, t_max| {
                        let line = &line.transformed(&instance.from_scene);
                        let visit = &mut |hit: &Hit| visit(&instance.to_scene(hit));
                        let Some(shared) = instance.shared else { return cross_sphere(line, (start, t_max), visit) };
                        let (whole, ray) = ((&self.shared[shared], Child::ROOT), (line, line.major_axis()));
                        single::cross_triangles::<S, ORDERED>(simd, whole, ray, (start, t_max), visit)
                    },
                )
            },
        )
    }

    #[inline(always)]
    pub fn search_together<S: Simd>(
        &self,
        simd: S,
        lines: &[RayF64; PACKET],
        active: u32,
        t_max: &mut [f32; PACKET],
        visit: &mut dyn FnMut(usize, &Hit) -> f32,
    ) {
        if !self.flat.nodes.is_empty() {
            cross_together(simd, &self.flat, (lines, active), t_max, visit);
        }
        if self.instances.nodes.is_empty() {
            return;
        }
        let mut enter = |child, active, t_max: &mut _| self.enter_instances(simd, child, (lines, active), t_max, visit);
        match Packet::new(simd, lines, active) {
            Some(packet) => packet.descend(&self.instances.nodes, active, t_max, enter),
            None => enter(Child::ROOT, active, t_max),
        }
    }

    /// Takes rays into one instance together, or under `child` one by one.
    #[inline(never)]
    fn enter_instances<S: Simd>(
        &self,
        simd: S,
        child: Child,
        (lines, active): (&[RayF64; PACKET], u32),
        t_max: &mut [f32; PACKET],
        visit: &mut dyn FnMut(usize, &Hit) -> f32,
    ) {
        let instance = child.is_leaf().then(|| &self.instances.leaves[child.index()]);
        if let Some(instance @ Instance { shared: Some(shared), .. }) = instance {
            let lines = lines.map(|line| line.transformed(&instance.from_scene));
            let visit = &mut |lane, hit: &Hit| visit(lane, &instance.to_scene(hit));
            return cross_together(simd, &self.shared[*shared], (&lines, active), t_max, visit);
        }
        for lane in lanes(active) {
            if t_max[lane] >= 0.0 {
                let (span, visit) = ((0.0, t_max[lane]), &mut |hit: &Hit| visit(lane, hit));
                t_max[lane] = self.search_instances::<S, true>(simd, child, &lines[lane], span, visit);
            }
        }
    }
}

/// Takes rays through a tree of triangles: as a packet, if they make one.
#[inline(never)]
fn cross_together<S: Simd>(
    simd: S,
    tree: &Bvh8<Triangles>,
    (lines, active): (&[RayF64; PACKET], u32),
    t_max: &mut [f32; PACKET],
    visit: &mut dyn FnMut(usize, &Hit) -> f32,
) {
    simd.vectorize(
        #[inline(always)]
        || {
            if let Some(packet) = Packet::new(simd, lines, active) {
                return packet.cross_triangles(tree, active, t_max, visit);
            }
            for lane in lanes(active) {
                let (ray, span) = ((&lines[lane], lines[lane].major_axis()), (0.0, t_max[lane]));
                t_max[lane] = single::cross_triangles::<S, true>(simd, (tree, Child::ROOT), ray, span, &mut |hit| {
                    visit(lane, hit)
                });
            }
        },
    );
}

impl Instance {
    #[inline(always)]
    fn to_scene(&self, hit: &Hit) -> Hit {
        Hit { object: self.object, normal: self.from_scene.matrix3.transpose() * hit.normal, ..*hit }
    }
}

/// Visits both crossings of the sphere of diameter 1, by the stable form of Haines et al. 2019.
fn cross_sphere(line: &RayF64, (start, mut t_max): (f64, f32), visit: &mut dyn FnMut(&Hit) -> f32) -> f32 {
    let speed_squared = line.direction.length_squared();
    let middle = -line.origin.dot(line.direction) / speed_squared;
    let nearest = line.origin + line.direction * middle;
    let half_chord = ((0.25 - nearest.length_squared()) / speed_squared).sqrt();
    for (triangle, step) in [(0, -half_chord), (1, half_chord)] {
        let distance = middle + step;
        if distance > start && distance < f64::from(t_max) {
            let normal = nearest + line.direction * step;
            t_max = t_max.min(visit(&Hit { t: distance, normal, object: 0, triangle, barycentrics: Vec2::ZERO }));
        }
    }
    t_max
}
