//! Triangle setup: clipping, snapping to sub-texels, and coverage by edge functions with the top-left rule.

use glam::{DVec3, DVec4, Vec2, Vec3, Vec4Swizzles};
use smallvec::SmallVec;
use std::ops::Range;

/// Vertices snap to 1/256 of a texel, as Direct3D requires.
const SUBTEXELS: i64 = 256;
/// Texels from the centre of the map within which no clipping is needed, since edge functions fit 64 bits.
const GUARD_BAND: f64 = (1 << 20) as f64;

/// A triangle after clipping and snapping, ready for scan conversion.
#[derive(Debug, Clone)]
pub struct TriangleSetup {
    /// In sub-texels, clockwise on the map.
    corners: [[i32; 2]; 3],
    pub columns: Range<i32>,
    pub rows: Range<i32>,
    /// A plane equation: the change per column, the change per row, and the value at the first column and row.
    depth: Vec3,
    /// Plane equations of the second and third barycentric coordinates over w, and of 1 over w.
    barycentrics: [Vec3; 3],
}

/// The map that triangles are set up for.
#[derive(Debug, Clone, Copy)]
pub struct Viewport {
    pub resolution: usize,
    /// The near clipping plane, as the smallest w that is drawn.
    pub near: f64,
    pub slope_bias: f32,
    /// Subtracted from every device depth.
    pub constant_bias: f32,
    /// The steps to a texel that vertices are snapped to, if those are coarser than our own.
    pub coarse_steps: Option<f64>,
}

/// Negative if the triangle's counter-clockwise side faces the light, and 0 if it is edge-on.
#[inline]
pub fn orientation([a, b, c]: &[DVec4; 3]) -> f64 {
    a.xyw().dot(b.xyw().cross(c.xyw()))
}

impl Viewport {
    /// Culls and clips the triangle with these clip-space corners, and emits the triangles that remain.
    #[inline]
    pub fn set_up(&self, corners: &[DVec4; 3], mut emit: impl FnMut(TriangleSetup)) {
        let half = self.resolution as f64 / 2.0;
        let outside = |test: fn(DVec4, f64) -> bool| corners.iter().all(|&corner| test(corner, half * corner.w));
        let beside = outside(|v, edge| v.x > edge) || outside(|v, edge| v.x < -edge);
        if beside || outside(|v, edge| v.y > edge) || outside(|v, edge| v.y < -edge) || outside(|v, _| v.z < 0.0) {
            return;
        }
        let coarse = self.coarse_steps.map(|steps| corners.map(|corner| self.coarsened(corner, steps)));
        let corners = coarse.as_ref().unwrap_or(corners);
        let mut fan = |polygon: &[DVec4]| {
            for next in 2..polygon.len() {
                let snapped = [0, next - 1, next].map(|corner| self.snap(polygon[corner]));
                self.triangle(snapped, corners).into_iter().for_each(&mut emit);
            }
        };
        if corners.iter().all(|v| v.w >= self.near && v.x.abs().max(v.y.abs()) <= GUARD_BAND * v.w) {
            fan(corners);
        } else {
            fan(&self.clip(corners));
        }
    }

    /// Such snapping is enough to tilt a small triangle's depth and shift its texture, so it comes before their set-up.
    fn coarsened(&self, corner: DVec4, steps: f64) -> DVec4 {
        let snapped = (corner.xy() / corner.w * steps).round() / steps * corner.w;
        if corner.w >= self.near { snapped.extend(corner.z).extend(corner.w) } else { corner }
    }

    /// Sutherland and Hodgman (1974), against the near plane and the guard band.
    #[cold]
    fn clip(&self, corners: &[DVec4; 3]) -> SmallVec<[DVec4; 8]> {
        let sides = [DVec4::X, DVec4::NEG_X, DVec4::Y, DVec4::NEG_Y].map(|axis| (axis + DVec4::W * GUARD_BAND, 0.0));
        let planes = [(DVec4::W, self.near)].into_iter().chain(sides);
        planes.fold(SmallVec::from_slice(corners), |polygon, (normal, offset)| {
            let signed_distance = |corner: DVec4| corner.dot(normal) - offset;
            let mut kept = SmallVec::new();
            for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
                kept.extend((signed_distance(from) >= 0.0).then_some(from));
                if (signed_distance(from) >= 0.0) != (signed_distance(to) >= 0.0) {
                    // Interpolating from the inside vertex gives both triangles on an edge the same intersection.
                    let (inner, outer) = if signed_distance(from) >= 0.0 { (from, to) } else { (to, from) };
                    kept.push(
                        inner
                            + (outer - inner)
                                * (signed_distance(inner) / (signed_distance(inner) - signed_distance(outer))),
                    );
                }
            }
            kept
        })
    }

    #[inline]
    fn snap(&self, corner: DVec4) -> [i32; 2] {
        // Truncating a positive number is a floor, without the library call.
        const SHIFT: i64 = 1 << 30;
        [corner.x, corner.y].map(|value| {
            let subtexels = (value / corner.w + self.resolution as f64 / 2.0) * SUBTEXELS as f64;
            ((subtexels + (SHIFT as f64 + 0.5)) as i64).clamp(SHIFT / 2, 3 * SHIFT / 2).wrapping_sub(SHIFT) as i32
        })
    }

    /// Values are interpolated in homogeneous space from the `unclipped` triangle (Olano and Greer 1997), so
    /// clipping needs no attributes.
    #[inline]
    fn triangle(&self, [a, b, c]: [[i32; 2]; 3], unclipped: &[DVec4; 3]) -> Option<TriangleSetup> {
        let [columns, rows] = [0, 1].map(|axis| {
            let (min, max) = (a[axis].min(b[axis]).min(c[axis]), a[axis].max(b[axis]).max(c[axis]));
            ((min + 127) >> 8).max(0)..((max + 128) >> 8).min(self.resolution as i32)
        });
        let area = EdgeFunction::new(a, b).at(c.map(i64::from));
        if columns.is_empty() || rows.is_empty() || area == 0 {
            return None;
        }
        let first = [columns.start, rows.start].map(|index| f64::from(index) + 0.5 - self.resolution as f64 / 2.0);
        let ([p, q, r], inverse) = (unclipped.map(Vec4Swizzles::xyw), orientation(unclipped).recip());
        let planes = [q.cross(r), r.cross(p), p.cross(q)].map(|plane| plane * inverse);
        let rebase = |plane: DVec3| plane.with_z(plane.x * first[0] + plane.y * first[1] + plane.z).as_vec3();
        let mut depth = rebase(planes[0] * unclipped[0].z + planes[1] * unclipped[1].z + planes[2] * unclipped[2].z);
        depth.z -= self.slope_bias * depth.x.abs().max(depth.y.abs()) + self.constant_bias;
        let barycentrics = [planes[1], planes[2], planes[0] + planes[1] + planes[2]].map(rebase);
        let corners = if area > 0 { [a, b, c] } else { [a, c, b] };
        depth.is_finite().then_some(TriangleSetup { corners, columns, rows, depth, barycentrics })
    }
}

/// An edge function: x·`dx` + y·`dy` + `constant` is positive on the inner side (Pineda 1988).
#[derive(Clone, Copy)]
struct EdgeFunction {
    dx: i64,
    dy: i64,
    constant: i64,
}

impl EdgeFunction {
    #[inline]
    fn new(from: [i32; 2], to: [i32; 2]) -> Self {
        let ([x, y], [to_x, to_y]) = (from.map(i64::from), to.map(i64::from));
        let (dx, dy) = (y - to_y, to_x - x);
        Self { dx, dy, constant: -dx * x - dy * y }
    }

    #[inline]
    fn at(&self, [x, y]: [i64; 2]) -> i64 {
        self.dx * x + self.dy * y + self.constant
    }

    /// Narrows `columns` to those whose centres in `row` are inside. A centre on the edge itself is
    /// inside only if that is a top or a left edge.
    #[inline]
    fn narrow(&self, row: i32, columns: Range<i64>) -> Range<i64> {
        let is_top_left = self.dx > 0 || (self.dx == 0 && self.dy > 0);
        let value = self.at([SUBTEXELS / 2, i64::from(row) * SUBTEXELS + SUBTEXELS / 2]) - i64::from(!is_top_left);
        let step = self.dx * SUBTEXELS;
        let inside = |column: i64| value + step * column >= 0;
        match (inside(columns.start), inside(columns.end - 1)) {
            (true, true) => columns,
            (false, false) => 0..0,
            _ if step > 0 => -value.div_euclid(step)..columns.end,
            _ => columns.start..value.div_euclid(-step) + 1,
        }
    }
}

impl TriangleSetup {
    /// For each of `rows` that it touches, the row and the columns that it covers.
    #[inline]
    pub fn spans(&self, rows: Range<i32>) -> impl Iterator<Item = (usize, Range<usize>)> {
        let [a, b, c] = self.corners;
        let edges = [EdgeFunction::new(a, b), EdgeFunction::new(b, c), EdgeFunction::new(c, a)];
        (rows.start.max(self.rows.start)..rows.end.min(self.rows.end)).filter_map(move |row| {
            let all = i64::from(self.columns.start)..i64::from(self.columns.end);
            let span =
                edges.iter().try_fold(all, |span, edge| Some(edge.narrow(row, span)).filter(|s| !s.is_empty()))?;
            Some((row as usize, span.start as usize..span.end as usize))
        })
    }

    /// The biased device depth at a texel, and its change per column.
    #[inline]
    pub fn depth_at(&self, column: usize, row: usize) -> (f32, f32) {
        (self.depth.dot(self.offset(column, row)), self.depth.x)
    }

    /// The perspective-correct barycentric coordinates of the second and third corner at a texel.
    #[inline]
    pub fn barycentrics_at(&self, column: usize, row: usize) -> Vec2 {
        let offset = self.offset(column, row);
        Vec2::new(self.barycentrics[0].dot(offset), self.barycentrics[1].dot(offset)) / self.barycentrics[2].dot(offset)
    }

    #[inline]
    fn offset(&self, column: usize, row: usize) -> Vec3 {
        Vec3::new((column as i32 - self.columns.start) as f32, (row as i32 - self.rows.start) as f32, 1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::{hash, unit_float};

    const SIDE: usize = 16;
    const VIEWPORT: Viewport =
        Viewport { resolution: SIDE, near: 0.1, slope_bias: 0.0, constant_bias: 0.0, coarse_steps: None };

    fn flat(x: f64, y: f64) -> DVec4 {
        DVec4::new(x - 8.0, y - 8.0, 0.5, 1.0)
    }

    /// How often each texel is drawn.
    fn coverage(triangles: impl IntoIterator<Item = [DVec4; 3]>) -> [[u8; SIDE]; SIDE] {
        let mut counts = [[0; SIDE]; SIDE];
        for corners in triangles {
            VIEWPORT.set_up(&corners, |triangle| {
                for (row, span) in triangle.spans(0..SIDE as i32) {
                    counts[row][span].iter_mut().for_each(|count| *count += 1);
                }
            });
        }
        counts
    }

    #[test]
    fn centres_on_the_top_and_left_edges_are_in_and_on_the_others_out() {
        let [a, b, c, d] = [flat(2.5, 3.5), flat(6.5, 3.5), flat(6.5, 7.5), flat(2.5, 7.5)];
        let expected: [[u8; SIDE]; SIDE] =
            std::array::from_fn(|y| std::array::from_fn(|x| u8::from((2..6).contains(&x) && (3..7).contains(&y))));
        assert_eq!(coverage([[a, b, c], [a, d, c]]), expected);
    }

    #[test]
    fn a_mesh_covers_each_texel_once_even_with_vertices_on_centres() {
        for seed in 0..200 {
            let jitter = |i: u64, j: u64, axis| (hash([seed, i, j, axis]) % 5) as f64 / 2.0 - 1.0;
            let at =
                |i: u64, j: u64| flat(i as f64 * 7.0 - 2.0 + jitter(i, j, 0), j as f64 * 7.0 - 2.0 + jitter(i, j, 1));
            let cells = (0..9).map(|cell| (cell % 3, cell / 3));
            let halves = |(i, j)| [at(i + 1, j), at(i, j + 1)].map(|third| [at(i, j), at(i + 1, j + 1), third]);
            assert_eq!(coverage(cells.flat_map(halves)), [[1; SIDE]; SIDE], "seed {seed}");
        }
    }

    #[test]
    fn clipping_leaves_no_gap_or_overlap() {
        for seed in 0..200 {
            // A pyramid around the lamp: its apex is in view and its base is behind.
            let random = |index| f64::from(unit_float(hash([seed, index]) as u32)) - 0.5;
            let apex = DVec4::new(20.0 * random(0), 20.0 * random(1), 0.5, 2.0);
            let base = |corner: u64| {
                let angle = (corner % 5) as f64 * 1.25 + 0.5 * random(2 + corner % 5);
                DVec4::new(1e7 * angle.cos(), 1e7 * angle.sin(), 0.5, -1.0)
            };
            assert_eq!(coverage((0..5).map(|side| [apex, base(side), base(side + 1)])), [[1; SIDE]; SIDE], "{seed}");
        }
    }

    #[test]
    fn barycentrics_are_perspective_correct() {
        let corners =
            [DVec4::new(-7.0, -7.0, 0.9, 1.0), DVec4::new(28.0, -28.0, 0.4, 4.0), DVec4::new(0.0, 14.0, 0.6, 2.0)];
        let mut checked = 0;
        VIEWPORT.set_up(&corners, |triangle| {
            let barycentrics = triangle.barycentrics_at(9, 5).as_dvec2();
            let point =
                corners[0] + (corners[1] - corners[0]) * barycentrics.x + (corners[2] - corners[0]) * barycentrics.y;
            let expected = DVec3::new(1.5, -2.5, f64::from(triangle.depth_at(9, 5).0));
            assert!((point.truncate() / point.w).abs_diff_eq(expected, 1e-5));
            checked += 1;
        });
        assert_eq!(checked, 1);
    }
}
