//! One ray against eight boxes at a time.

use super::bvh8::{Bvh8, Child, Node, STACK, WIDTH};
use super::ray::{ROUND_UP_ULPS, RayPrecompute, RayQuery, Visit};
use super::triangles::Triangles;
use crate::simd::lanes;
use arrayvec::ArrayVec;
use fearless_simd::{f32x8, i32x8, prelude::*};

/// A ray's side of the slab test, spread over the lanes.
struct Slabs<S: Simd> {
    origin: [f32x8<S>; 3],
    inverse: [f32x8<S>; 3],
    backward: [bool; 3],
    start: i32x8<S>,
}

impl<S: Simd> Slabs<S> {
    #[inline(always)]
    fn new(simd: S, precomputed: &RayPrecompute, start: f64) -> Self {
        let ([x, y, z], [u, v, w]) = (precomputed.origin, precomputed.inverse);
        Self {
            origin: [f32x8::splat(simd, x), f32x8::splat(simd, y), f32x8::splat(simd, z)],
            inverse: [f32x8::splat(simd, u), f32x8::splat(simd, v), f32x8::splat(simd, w)],
            backward: [u < 0.0, v < 0.0, w < 0.0],
            start: f32x8::splat(simd, start as f32).bitcast(),
        }
    }

    #[inline(always)]
    fn axis(&self, simd: S, node: &Node, axis: usize) -> (i32x8<S>, i32x8<S>) {
        let (planes, backward) = (&node.planes[axis], self.backward[axis]);
        let near = (f32x8::load_array(simd, planes[usize::from(backward)]) - self.origin[axis]) * self.inverse[axis];
        let far = (f32x8::load_array(simd, planes[usize::from(!backward)]) - self.origin[axis]) * self.inverse[axis];
        (near.bitcast(), far.bitcast())
    }

    /// The bits of each box's entry distance, and which boxes are hit. Distances are compared as
    /// integers, which is quicker and orders all that matter: those that are not negative.
    #[inline(always)]
    fn test(&self, simd: S, node: &Node, t_max: f32) -> (i32x8<S>, u32) {
        let (x, y, z) = (self.axis(simd, node, 0), self.axis(simd, node, 1), self.axis(simd, node, 2));
        let near = x.0.max(y.0).max(z.0.max(self.start));
        let far = x.1.min(y.1).min(z.1.min(i32x8::splat(simd, t_max.to_bits() as i32))) + ROUND_UP_ULPS;
        (near, near.simd_gt(far).to_bitmask() as u32 ^ 0xff)
    }
}

/// Puts `entry` among those above `floor`, so that the least is on top.
#[inline(always)]
pub fn push_in_order(stack: &mut ArrayVec<u64, STACK>, floor: usize, entry: u64) {
    let mut place = stack.len();
    stack.push(entry);
    while place > floor && stack[place - 1] < entry {
        stack[place] = stack[place - 1];
        place -= 1;
    }
    stack[place] = entry;
}

/// Gives `enter` each leaf under `root` that the ray meets within `t_max`, the nearest first if `ORDERED`.
/// `enter` is told the t_max and returns the new one, which this returns at the end; below 0 stops the search.
/// `culls` is told a node and the t_max, and may rule the node out.
#[inline(always)]
pub fn descend<S: Simd, Leaf: Copy, const ORDERED: bool>(
    simd: S,
    tree: &Bvh8<Leaf>,
    root: Child,
    precomputed: &RayPrecompute,
    (start, mut t_max): (f64, f32),
    culls: impl Fn(usize, f32) -> bool,
    mut enter: impl FnMut(&Leaf, f32) -> f32,
) -> f32 {
    let slabs = Slabs::new(simd, precomputed, start);
    // An entry is the bits of its distance above its child, so that entries sort as integers.
    let mut stack = ArrayVec::<u64, STACK>::new();
    let mut child = root;
    loop {
        if child.is_leaf() {
            t_max = enter(&tree.leaves[child.index()], t_max);
            if t_max < 0.0 {
                return t_max;
            }
        } else if !culls(child.index(), t_max) {
            let node = &tree.nodes[child.index()];
            let (near, mask) = slabs.test(simd, node, t_max);
            if mask != 0 {
                let first = mask.trailing_zeros() as usize % WIDTH;
                let others = mask & (mask - 1);
                child = node.children[first];
                tree.prefetch(child);
                if others != 0 {
                    let near = near.to_array();
                    let entry =
                        |slot: usize| (near[slot % WIDTH] as u64) << 32 | u64::from(node.children[slot % WIDTH].0);
                    let (mut nearest, floor) = (entry(first), stack.len());
                    for other in lanes(others).map(entry) {
                        tree.prefetch(Child(other as u32));
                        if ORDERED {
                            push_in_order(&mut stack, floor, other.max(nearest));
                            nearest = other.min(nearest);
                        } else {
                            stack.push(other);
                        }
                    }
                    child = Child(nearest as u32);
                }
                continue;
            }
        }
        child = loop {
            let Some(entry) = stack.pop() else { return t_max };
            if !ORDERED || (entry >> 32) as i32 <= t_max.to_bits() as i32 + ROUND_UP_ULPS {
                break Child(entry as u32);
            }
        };
    }
}

/// [`descend`] through a BVH of triangles, giving `visit` each hit.
#[inline(never)]
pub fn intersect<S: Simd, V: Visit + ?Sized, const ORDERED: bool>(
    simd: S,
    bvh: &Bvh8<Triangles>,
    root: Child,
    query: &RayQuery,
    visit: &mut V,
) -> f32 {
    simd.vectorize(
        #[inline(always)]
        || {
            let precomputed = &RayPrecompute::new(&query.ray.rounded(), query.major_axis);
            descend::<S, _, ORDERED>(
                simd,
                bvh,
                root,
                precomputed,
                (query.t_min, query.t_max),
                |_, _| false,
                #[inline(always)]
                |leaf, mut t_max| {
                    let (areas, candidates) = leaf.candidates(simd, &precomputed.shear);
                    for lane in lanes(candidates) {
                        let areas = [areas[0][lane % 4], areas[1][lane % 4], areas[2][lane % 4]];
                        if let Some(hit) = leaf.refine_hit(lane, areas, &RayQuery { t_max, ..*query }) {
                            t_max = t_max.min(visit(query.lane, &hit));
                        }
                    }
                    t_max
                },
            )
        },
    )
}
