//! Packet traversal of sixteen coherent rays (Wald et al. 2001).
//!
//! One test of the frustum that holds them all culls most of a node's eight boxes. Each box that is left is then
//! tested against the rays in SIMD, and rays that have diverged from the rest go on alone.

use super::bvh8::{Bvh8, Child, Node, STACK, WIDTH};
use super::ray::{Instance, LEAST_COMPONENT, ROUND_UP, RayF64, RayQuery, Visit, axes_around};
use super::single::{self, push_in_order};
use super::triangles::{Triangles, edge_test};
use crate::simd::lanes;
use arrayvec::ArrayVec;
use fearless_simd::{f32x8, f32x16, prelude::*};

/// The most rays in a packet.
pub const PACKET: usize = 16;

/// With no more rays than this, tracing each alone is quicker.
const STRAGGLERS: u32 = 1;

/// A packet's traversal of one BVH.
#[derive(Clone, Copy)]
pub struct PacketQuery<'a> {
    pub rays: &'a [RayF64; PACKET],
    /// A bit for each ray that takes part.
    pub active: u32,
    /// The instance in whose space they are.
    pub instance: Option<&'a Instance>,
}

/// Rays side by side, with their coordinates in the order of `axes`.
pub struct Packet<'a, S: Simd> {
    simd: S,
    query: PacketQuery<'a>,
    axes: [usize; 3],
    origin: [f32x16<S>; 3],
    inverse: [f32x16<S>; 3],
    slopes: [f32x16<S>; 2],
    frustum: Frustum,
}

/// Bounds on where the rays are, by their depth along the major axis.
struct Frustum {
    /// The coordinate of the hindmost origin, and 1 or −1 as they travel up or down the axis.
    base: f32,
    way: f32,
    /// Across each other axis: the least and the greatest position at depth 0, and the same of the slope.
    positions: [[f32; 2]; 2],
    slopes: [[f32; 2]; 2],
}

impl<'a, S: Simd> Packet<'a, S> {
    /// The packet of the active rays; `None` if they are few or not coherent.
    #[inline(always)]
    pub fn new(simd: S, query: PacketQuery<'a>) -> Option<Self> {
        let PacketQuery { rays, active, .. } = query;
        if active.count_ones() <= STRAGGLERS {
            return None;
        }
        let leader = &rays[active.trailing_zeros() as usize % PACKET];
        let axes = axes_around(leader.major_axis());
        let (mut origins, mut directions) = ([[0.0; PACKET]; 3], [[0.0; PACKET]; 3]);
        for lane in 0..PACKET {
            let ray = if active >> lane & 1 == 1 { &rays[lane] } else { leader }.rounded();
            for axis in 0..3 {
                (origins[axis][lane], directions[axis][lane]) = (ray.origin[axis], ray.direction[axis]);
            }
        }
        let zero = f32x16::splat(simd, 0.0);
        let (mut origin, mut direction, mut inverse) = ([zero; 3], [zero; 3], [zero; 3]);
        for (place, axis) in axes.into_iter().enumerate() {
            origin[place] = f32x16::load_array(simd, origins[axis]);
            direction[place] = f32x16::load_array(simd, directions[axis]);
            inverse[place] = (zero + 1.0) / direction[place].abs().max(LEAST_COMPONENT).copysign(direction[place]);
        }
        let slopes = [direction[0] * inverse[2], direction[1] * inverse[2]];
        let way = leader.direction[axes[2]].signum() as f32;
        let together = (inverse[2] * way).simd_gt(0.0) & slopes[0].abs().max(slopes[1].abs()).simd_lt(2.0);
        if !together.all_true() {
            return None;
        }
        Some(Self { simd, query, axes, origin, inverse, slopes, frustum: Frustum::new(origin, slopes, way) })
    }

    /// The depths at which the frustum enters each box, and which boxes it may meet.
    #[inline(always)]
    fn cull(&self, node: &Node) -> ([f32; WIDTH], u32) {
        let (simd, frustum) = (self.simd, &self.frustum);
        let (along, backward) = (&node.planes[self.axes[2]], frustum.way < 0.0);
        let near = ((f32x8::load_array(simd, along[usize::from(backward)]) - frustum.base) * frustum.way).max(0.0);
        let far = (f32x8::load_array(simd, along[usize::from(!backward)]) - frustum.base) * frustum.way;
        let mut met = near.simd_le(far);
        for across in 0..2 {
            let ([low, high], [falling, rising]) = (frustum.positions[across], frustum.slopes[across]);
            let planes = &node.planes[self.axes[across]];
            met &= ((near * falling).min(far * falling) + low).simd_le(f32x8::load_array(simd, planes[1]));
            met &= ((near * rising).max(far * rising) + high).simd_ge(f32x8::load_array(simd, planes[0]));
        }
        (near.to_array(), met.to_bitmask() as u32)
    }

    /// The rays that meet one box within their t_max.
    #[inline(always)]
    fn rays_through(&self, node: &Node, slot: usize, t_max: &[f32; PACKET]) -> u32 {
        let (mut near, mut far) = (f32x16::splat(self.simd, 0.0), f32x16::load_array(self.simd, *t_max));
        for place in 0..3 {
            let planes = &node.planes[self.axes[place]];
            let low = (f32x16::splat(self.simd, planes[0][slot]) - self.origin[place]) * self.inverse[place];
            let high = (f32x16::splat(self.simd, planes[1][slot]) - self.origin[place]) * self.inverse[place];
            (near, far) = (near.max(low.min(high)), far.min(low.max(high)));
        }
        near.simd_le(far * ROUND_UP).to_bitmask() as u32
    }

    /// Gives `enter` each leaf that rays meet, nearest first, and each subtree that only stragglers meet.
    #[inline(always)]
    pub fn descend<Leaf: Copy>(
        &self,
        tree: &Bvh8<Leaf>,
        t_max: &mut [f32; PACKET],
        mut enter: impl FnMut(Child, u32, &mut [f32; PACKET]),
    ) {
        // An entry is the bits of a box's depth above its node and slot.
        let mut stack = ArrayVec::<u64, STACK>::new();
        let (mut child, mut active) = (Child::ROOT, self.query.active);
        loop {
            if child.is_leaf() || active.count_ones() <= STRAGGLERS {
                enter(child, active, t_max);
            } else {
                let node = &tree.nodes[child.index()];
                let ((depths, met), floor) = (self.cull(node), stack.len());
                for slot in lanes(met) {
                    tree.prefetch(node.children[slot % WIDTH]);
                    let place = (child.index() * WIDTH + slot) as u64;
                    push_in_order(&mut stack, floor, u64::from(depths[slot % WIDTH].to_bits()) << 32 | place);
                }
            }
            (child, active) = loop {
                let Some(entry) = stack.pop() else { return };
                let (node, slot) = (&tree.nodes[entry as u32 as usize / WIDTH], entry as usize % WIDTH);
                let through = self.rays_through(node, slot, t_max) & self.query.active;
                if through != 0 {
                    break (node.children[slot], through);
                }
            };
        }
    }

    /// Gives `visit` each hit of each ray on a BVH of triangles.
    #[inline(always)]
    pub fn intersect<V: Visit + ?Sized>(&self, bvh: &Bvh8<Triangles>, t_max: &mut [f32; PACKET], visit: &mut V) {
        self.descend(
            bvh,
            t_max,
            #[inline(always)]
            |child, active, t_max| {
                if child.is_leaf() {
                    return self.intersect_leaf(&bvh.leaves[child.index()], active, t_max, visit);
                }
                for lane in lanes(active) {
                    let query = self.single(lane, t_max[lane]);
                    t_max[lane] = single::intersect::<S, V, true>(self.simd, bvh, child, &query, visit);
                }
            },
        );
    }

    #[inline(always)]
    fn single(&self, lane: usize, t_max: f32) -> RayQuery<'a> {
        let PacketQuery { rays, instance, .. } = self.query;
        RayQuery { ray: &rays[lane], lane, major_axis: self.axes[2], t_min: 0.0, t_max, instance }
    }

    #[inline(always)]
    fn intersect_leaf(
        &self,
        leaf: &Triangles,
        active: u32,
        t_max: &mut [f32; PACKET],
        visit: &mut (impl Visit + ?Sized),
    ) {
        for triangle in lanes(leaf.used) {
            let zero = f32x16::splat(self.simd, 0.0);
            let (mut x, mut y) = ([zero; 3], [zero; 3]);
            for corner in 0..3 {
                let point = leaf.corner(triangle, corner);
                let z = f32x16::splat(self.simd, point[self.axes[2]]) - self.origin[2];
                x[corner] = f32x16::splat(self.simd, point[self.axes[0]]) - self.origin[0] - z * self.slopes[0];
                y[corner] = f32x16::splat(self.simd, point[self.axes[1]]) - self.origin[1] - z * self.slopes[1];
            }
            let (areas, candidates) = edge_test(x, y);
            for lane in lanes(candidates & active).map(|lane| lane % PACKET) {
                let areas = [areas[0][lane], areas[1][lane], areas[2][lane]];
                if let Some(hit) = leaf.refine_hit(triangle, areas, &self.single(lane, t_max[lane])) {
                    t_max[lane] = t_max[lane].min(visit(lane, &hit));
                }
            }
        }
    }
}

impl Frustum {
    #[inline(always)]
    fn new<S: Simd>(origin: [f32x16<S>; 3], slopes: [f32x16<S>; 2], way: f32) -> Self {
        // Far more than the rounding of the few operations in the test.
        const MARGIN: f32 = 32.0 * f32::EPSILON;
        let base = (origin[2] * way).reduce_min() * way;
        let mut frustum = Self { base, way, positions: [[0.0; 2]; 2], slopes: [[0.0; 2]; 2] };
        for across in 0..2 {
            let (slope, shift) = (slopes[across] * way, slopes[across] * (origin[2] - base));
            let (position, error) = (origin[across] - shift, (origin[across].abs() + shift.abs()) * MARGIN);
            frustum.positions[across] = [(position - error).reduce_min(), (position + error).reduce_max()];
            frustum.slopes[across] = [slope.reduce_min() - MARGIN, slope.reduce_max() + MARGIN];
        }
        frustum
    }
}
