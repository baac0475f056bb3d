//! Percentage-closer filtering (Reeves, Salesin and Cook 1987): the texels under a filter, and their weights.

use crate::raster::rasterizer::{MAX_KERNEL, ShadowMap};
use glam::{IVec2, Vec2, Vec3A};

/// Four texels that are blended bilinearly, and the receiver's device depth there.
#[derive(Debug, Clone, Copy, Default)]
pub struct BilinearTap {
    corner: [usize; 2],
    fraction: Vec2,
    depth: f32,
}

impl BilinearTap {
    /// The tap is clamped to a map of `resolution` texels.
    #[inline]
    pub fn new(position: Vec2, depth: f32, resolution: usize) -> Self {
        let start = (position - 0.5).max(Vec2::ZERO).min(Vec2::splat((resolution - 1) as f32));
        let corner = start.as_ivec2().min(IVec2::splat(resolution as i32 - 2));
        Self { corner: [corner.x as usize, corner.y as usize], fraction: start - corner.as_vec2(), depth }
    }

    #[inline]
    fn occlusion<V>(&self, map: &ShadowMap<V>) -> f32 {
        let ([column, row], receiver) = (self.corner, self.depth * map.depth_scale);
        let along = |row: usize| {
            let depths = map.depths_from(column, row);
            let (left, right) = (f32::from(depths[0] > receiver), f32::from(depths[1] > receiver));
            left + (right - left) * self.fraction.x
        };
        let upper = along(row);
        upper + (along(row + 1) - upper) * self.fraction.y
    }
}

/// A square of texels under separable weights: URP's soft shadows.
#[derive(Debug, Clone, Copy)]
pub struct PcfKernel {
    corner: [usize; 2],
    size: usize,
    weights: [[f32; MAX_KERNEL]; 2],
    depth: f32,
}

impl PcfKernel {
    /// `width` 3 is four bilinear taps half a texel out; 5 and 7 are tents.
    #[inline]
    pub fn new(position: Vec2, depth: f32, resolution: usize, width: usize) -> Self {
        let (radius, size) = if width == 3 { (1.0, 3) } else { (width as f32 / 2.0, width + 1) };
        let [(column, across), (row, down)] = [position.x, position.y].map(|at| {
            let start = (at - radius).max(0.0).min((resolution - size) as f32 + 0.999);
            let fraction = start - start as i32 as f32;
            let low = [0.5 - fraction / 2.0, 0.5, fraction / 2.0, 0.0, 0.0, 0.0, 0.0, 0.0];
            (start as i32 as usize, if width == 3 { low } else { tent(fraction, radius) })
        });
        Self { corner: [column, row], size, weights: [across, down], depth }
    }

    #[inline]
    fn occlusion<V>(&self, map: &ShadowMap<V>) -> f32 {
        let (receiver, mut columns) = (self.depth * map.depth_scale, [0.0f32; MAX_KERNEL]);
        for (row, &weight) in (self.corner[1]..).zip(&self.weights[1][..self.size]) {
            let depths: [f32; MAX_KERNEL] =
                map.depths_from(self.corner[0], row).first_chunk().copied().unwrap_or_default();
            columns = std::array::from_fn(|x| columns[x] + if depths[x] > receiver { weight } else { 0.0 });
        }
        let occlusion: f32 = columns.iter().zip(self.weights[0]).map(|(column, weight)| column * weight).sum();
        // The weights sum to 1 only to within rounding, and an umbra should be exactly black.
        if occlusion > 0.999_999 { 1.0 } else { occlusion }
    }
}

/// The integral over each texel of a unit-area tent that begins `start` into the first, as in URP's tent filters.
#[inline]
fn tent(start: f32, radius: f32) -> [f32; MAX_KERNEL] {
    let area_before = |edge: f32| {
        let x = ((edge - (start + radius)) * radius.recip()).clamp(-1.0, 1.0);
        x - x * x.abs() * 0.5
    };
    std::array::from_fn(|edge| area_before(edge as f32 + 1.0) - area_before(edge as f32))
}

/// The texels that a filter reads.
#[derive(Debug, Clone, Copy)]
pub enum FilterFootprint<'a> {
    /// Taps of equal weight.
    Taps(&'a [BilinearTap]),
    Kernel(&'a PcfKernel),
}

/// One receiver's view of a map, through the filter. Depths are those of [`Fragment::depth`](crate::Fragment::depth).
pub struct Lookup<'a, V> {
    map: &'a ShadowMap<V>,
    footprint: FilterFootprint<'a>,
    opaque: f32,
    distance: f32,
}

impl<'a, V> Lookup<'a, V> {
    /// For a receiver at the distance `distance` from the light.
    #[inline]
    pub(super) fn new(map: &'a ShadowMap<V>, footprint: FilterFootprint<'a>, distance: f32) -> Self {
        let occlusion = match footprint {
            FilterFootprint::Taps(taps) => taps.iter().map(|tap| tap.occlusion(map)).sum::<f32>() / taps.len() as f32,
            FilterFootprint::Kernel(kernel) => kernel.occlusion(map),
        };
        Self { map, footprint, opaque: 1.0 - occlusion, distance }
    }

    /// For a receiver whose visibility in the opaque depth map is known.
    #[inline]
    pub(super) fn filtered(map: &'a ShadowMap<V>, footprint: FilterFootprint<'a>, opaque: f32, distance: f32) -> Self {
        Self { map, footprint, opaque, distance }
    }

    /// For a receiver behind everything, as if nothing were opaque.
    pub(super) fn behind_all(map: &'a ShadowMap<V>, footprint: FilterFootprint<'a>) -> Self {
        Self { map, footprint, opaque: 1.0, distance: f32::INFINITY }
    }

    /// The filtered visibility of the opaque depth map: 0 in its umbra.
    #[inline]
    pub fn opaque(&self) -> f32 {
        self.opaque
    }

    /// The receiver's depth, clamped to between 0 and 1.
    #[inline]
    pub fn depth(&self) -> f32 {
        self.map.range.depth(self.distance)
    }

    /// Calls `visit(texel, weight, depth)` for the texels under the filter, whose weights sum to 1.
    /// `depth` is the receiver's at that texel, which `pcss` takes from the receiver's plane.
    #[inline]
    pub fn each(&self, mut visit: impl FnMut(&[V], f32, f32)) {
        let mut square = |[left, top]: [usize; 2], across: &[f32], down: &[f32], weight: f32, depth: f32| {
            if self.map.is_clear(left, top, across.len()) {
                return visit(self.map.texel(left, top), weight, depth);
            }
            for (row, down) in (top..).zip(down) {
                self.map.visit_row(left, row, across, |texel, across| visit(texel, weight * down * across, depth));
            }
        };
        match self.footprint {
            FilterFootprint::Kernel(PcfKernel { corner, size, weights: [across, down], .. }) => {
                square(*corner, &across[..*size], &down[..*size], 1.0, self.depth());
            }
            FilterFootprint::Taps(taps) => {
                for &BilinearTap { corner, fraction, depth } in taps {
                    let on_plane = || self.map.range.depth(self.map.projection.distance(depth));
                    let depth = if taps.len() == 1 { self.depth() } else { on_plane() };
                    let weight = (taps.len() as f32).recip();
                    square(corner, &[1.0 - fraction.x, fraction.x], &[1.0 - fraction.y, fraction.y], weight, depth);
                }
            }
        }
    }

    /// The weighted mean of `transmittance(texel, depth)` over [`Self::each`] texel.
    #[inline]
    pub fn filter(&self, transmittance: impl Fn(&[V], f32) -> [f32; 3]) -> [f32; 3] {
        // Summing occlusion keeps a lit receiver at exactly 1.
        let mut occlusion = Vec3A::ZERO;
        self.each(|texel, weight, depth| occlusion += (1.0 - Vec3A::from(transmittance(texel, depth))) * weight);
        (1.0 - occlusion).into()
    }

    /// [`Self::filter`] times [`Self::opaque`], which is the visibility of most methods.
    #[inline]
    pub fn attenuate(&self, transmittance: impl Fn(&[V], f32) -> [f32; 3]) -> [f32; 3] {
        if self.opaque == 0.0 { [0.0; 3] } else { self.filter(transmittance).map(|filtered| filtered * self.opaque) }
    }
}

impl<V> std::fmt::Debug for Lookup<'_, V> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Lookup").field("opaque", &self.opaque).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tent_weighs_each_texel_by_its_area_there() {
        // Centred on a texel, a tent of half-width 2.5 has the areas (2, 6, 9, 6, 2) / 25.
        let kernel = PcfKernel::new(Vec2::splat(10.5), 0.0, 32, 5);
        assert_eq!(kernel.corner, [8, 8]);
        for (weight, parts) in kernel.weights[0].iter().zip([2.0, 6.0, 9.0, 6.0, 2.0, 0.0, 0.0, 0.0]) {
            assert!((weight - parts / 25.0).abs() < 1e-6, "{:?}", kernel.weights);
        }
    }

    #[test]
    fn every_kernel_sums_to_one_and_is_centred() {
        for (width, step) in [3, 5, 7].into_iter().flat_map(|width| (0..20).map(move |step| (width, step))) {
            let at = 10.0 + step as f32 * 0.07;
            let PcfKernel { corner, size, weights: [across, _], .. } = PcfKernel::new(Vec2::splat(at), 0.0, 32, width);
            let centre: f32 = (corner[0]..).zip(across).map(|(texel, weight)| (texel as f32 + 0.5) * weight).sum();
            assert!((across[..size].iter().sum::<f32>() - 1.0).abs() < 1e-5 && (centre - at).abs() < 0.01);
        }
    }
}
