//! Leaves of four triangles, and the watertight test that gives each edge one owner.
//!
//! A SIMD edge test finds candidate triangles. Each of those few is then decided
//! exactly, and its distance taken from its plane in double precision. There is no fused
//! multiply-add, so a shared edge cancels and every back end gives the same bits.

use super::collapse::LEAF_SIZE;
use super::ray::{Hit, RayF64, RayPrecompute, RayQuery, Shear};
use crate::geometry::Bounds;
use fearless_simd::{f32x4, prelude::*};
use glam::{DVec3, Vec2, Vec3};

#[derive(Debug, Clone, Copy, Default)]
#[repr(C, align(64))]
pub struct Triangles {
    /// By axis, then corner, then lane.
    corners: [[[f32; LEAF_SIZE]; 3]; 3],
    objects: [u32; LEAF_SIZE],
    numbers: [u32; LEAF_SIZE],
    /// A bit for each lane in use.
    pub used: u32,
}

/// A triangle's box, grown by the error of the shear, so that no ray that its test accepts misses the box.
#[inline]
pub fn padded_bounds(corners: [Vec3; 3]) -> Bounds {
    let bounds = Bounds::of(corners);
    let size = bounds.size();
    let shear_error = Vec3::select(size.cmpgt(Vec3::ZERO), Vec3::splat(size.max_element()), Vec3::ZERO);
    // The last term keeps a ray that runs in a face at coordinate 0 inside the box.
    let pad = (shear_error * 4.0 + bounds.magnitude()) * f32::EPSILON + 1e-20;
    Bounds { min: bounds.min - pad, max: bounds.max + pad }
}

/// Twice the signed areas that the ray cuts each triangle into, and the lanes in which no two disagree in sign.
#[inline(always)]
pub fn edge_test<S: Simd, V: SimdFloat<S, Element = f32>>(x: [V; 3], y: [V; 3]) -> ([V; 3], u32) {
    let areas = [x[1] * y[2] - y[1] * x[2], x[2] * y[0] - y[2] * x[0], x[0] * y[1] - y[0] * x[1]];
    let (least, most) = (areas[0].min(areas[1]).min(areas[2]), areas[0].max(areas[1]).max(areas[2]));
    (areas, (least.simd_ge(0.0) | most.simd_le(0.0)).to_bitmask() as u32)
}

impl Triangles {
    /// Packs each triangle's corners, object and number in its mesh.
    pub fn new(triangles: impl Iterator<Item = ([Vec3; 3], u32, u32)>) -> Self {
        let mut leaf = Self::default();
        for (lane, (corners, object, number)) in triangles.enumerate() {
            for (axis, coordinates) in leaf.corners.iter_mut().enumerate() {
                for (corner, lanes) in coordinates.iter_mut().enumerate() {
                    lanes[lane] = corners[corner][axis];
                }
            }
            (leaf.objects[lane], leaf.numbers[lane]) = (object, number);
            leaf.used |= 1 << lane;
        }
        leaf
    }

    #[inline(always)]
    pub fn corner(&self, lane: usize, corner: usize) -> [f32; 3] {
        let lane = lane % LEAF_SIZE;
        [self.corners[0][corner][lane], self.corners[1][corner][lane], self.corners[2][corner][lane]]
    }

    /// The [`edge_test`] of one ray against all four.
    #[inline(always)]
    pub fn candidates<S: Simd>(&self, simd: S, shear: &Shear) -> ([f32x4<S>; 3], u32) {
        let zero = f32x4::splat(simd, 0.0);
        let (mut x, mut y) = ([zero; 3], [zero; 3]);
        let [across, up, along] = shear.axes;
        for corner in 0..3 {
            let z = f32x4::load_array(simd, self.corners[along][corner]) - shear.origin[2];
            x[corner] = f32x4::load_array(simd, self.corners[across][corner]) - shear.origin[0] - z * shear.slopes[0];
            y[corner] = f32x4::load_array(simd, self.corners[up][corner]) - shear.origin[1] - z * shear.slopes[1];
        }
        let (areas, mask) = edge_test(x, y);
        (areas, mask & self.used)
    }

    /// The hit on a candidate, in scene space, if the triangle owns the point and it lies within the query's range.
    #[inline(always)]
    pub fn refine_hit(&self, lane: usize, mut areas: [f32; 3], query: &RayQuery) -> Option<Hit> {
        let corner = |corner| Vec3::from_array(self.corner(lane, corner)).as_dvec3();
        let (a, b, c): (DVec3, DVec3, DVec3) = (corner(0), corner(1), corner(2));
        let normal = (b - a).cross(c - a);
        let t = normal.dot(a - query.ray.origin) / normal.dot(query.ray.direction);
        if !(t > query.t_min && t < f64::from(query.t_max)) {
            return None;
        }
        if areas[0] == 0.0 || areas[1] == 0.0 || areas[2] == 0.0 {
            areas = self.break_tie(lane, query.ray, query.major_axis)?;
        }
        let barycentrics = Vec2::new(areas[1], areas[2]) / (areas[0] + areas[1] + areas[2]);
        let lane = lane % LEAF_SIZE;
        let hit = Hit { t, normal, object: self.objects[lane], triangle: self.numbers[lane], barycentrics };
        Some(if let Some(instance) = query.instance { instance.hit_in_scene(&hit) } else { hit })
    }

    /// Redoes the areas exactly. One that is still zero takes the sign that it would have if the ray
    /// moved an infinitesimal step right, and a smaller one up: the rasteriser's top-left rule.
    #[cold]
    fn break_tie(&self, lane: usize, ray: &RayF64, major_axis: usize) -> Option<[f32; 3]> {
        let shear = RayPrecompute::new(&ray.rounded(), major_axis).shear;
        let points = [0, 1, 2].map(|corner| shear.apply(self.corner(lane, corner)).map(f64::from));
        let edges = [(1, 2), (2, 0), (0, 1)].map(|(from, to)| (points[from], points[to]));
        let areas = edges.map(|(from, to)| from[0] * to[1] - from[1] * to[0]);
        let sides = [0, 1, 2].map(|edge| {
            let (from, to) = edges[edge];
            [areas[edge], from[1] - to[1], to[0] - from[0]].into_iter().find(|&side| side != 0.0).map(|side| side > 0.0)
        });
        let sum: f64 = areas.iter().sum();
        (sum != 0.0 && sides[0] == sides[1] && sides[1] == sides[2]).then(|| areas.map(|area| (area / sum) as f32))
    }
}
