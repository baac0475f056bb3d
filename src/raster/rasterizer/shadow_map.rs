//! The storage of one shadow map. Only the tiles that are both drawn and read take memory.

use super::projection::LightProjection;
use super::tile_mask::{MAX_KERNEL, TILE};
use super::view::TranslucentRange;
use crate::raster::settings::DepthFormat;
use glam::IVec2;

/// Rounds device depth as a depth format does. Depth is reversed: 1 at the near plane and 0 at the far one.
#[derive(Debug, Clone, Copy)]
pub struct DepthQuantizer {
    /// The stored value of the near plane.
    pub scale: f32,
    /// The smallest difference in device depth that the format is sure to resolve.
    pub unit: f32,
    /// Adding and subtracting this rounds any smaller value to an integer.
    rounder: f32,
}

impl DepthQuantizer {
    pub fn new(format: DepthFormat) -> Self {
        let unorm = |bits: u32| {
            let scale = ((1 << bits) - 1) as f32;
            Self { scale, unit: 1.0 / scale, rounder: (1 << 23) as f32 }
        };
        match format {
            DepthFormat::Unorm16 => unorm(16),
            DepthFormat::Unorm24 => unorm(24),
            DepthFormat::Float32 => Self { scale: 1.0, unit: f32::EPSILON, rounder: 0.0 },
        }
    }

    /// Depths in front of the near plane are clamped to it (shadow pancaking).
    #[inline]
    pub fn quantize(self, depth: f32) -> f32 {
        let scaled = if depth < 1.0 { depth * self.scale } else { self.scale };
        if scaled < self.rounder { scaled + self.rounder - self.rounder } else { scaled }
    }
}

/// `None` until a fragment is blended into it.
type TexelTile<V> = Option<Box<[V]>>;

/// The opaque depth map of one view, and a method's own texels.
pub struct ShadowMap<V> {
    pub projection: LightProjection,
    pub range: TranslucentRange,
    /// The stored value of the near plane.
    pub depth_scale: f32,
    /// Quantised depths in row order, padded for a kernel's last read. Zeroed memory is a cleared map.
    depths: Vec<f32>,
    tiles_per_row: usize,
    tiles: Vec<TexelTile<V>>,
    clear: Vec<V>,
}

/// The opaque depth map alone. Texels beyond its edge are clamped to it.
pub struct DepthMap<'a> {
    pub projection: &'a LightProjection,
    depths: &'a [f32],
    scale: f32,
}

impl DepthMap<'_> {
    /// The device depth, which is 0 where nothing was drawn.
    #[inline]
    pub fn at(&self, texel: IVec2) -> f32 {
        let side = self.projection.resolution;
        let texel = texel.clamp(IVec2::ZERO, IVec2::splat(side as i32 - 1));
        self.depths[texel.y as usize * side + texel.x as usize] / self.scale
    }

    /// The distance z of the caster at `texel`, if there is one.
    #[inline]
    pub fn distance(&self, texel: IVec2) -> Option<f32> {
        Some(self.at(texel)).filter(|&depth| depth > 0.0).map(|depth| self.projection.distance(depth))
    }

    /// In perspective, the length of the ray through `texel` for each metre of z.
    #[inline]
    pub fn secant(&self, texel: IVec2) -> f32 {
        ((texel.as_vec2() + 0.5 - self.projection.resolution as f32 / 2.0) / self.projection.scale).extend(1.0).length()
    }
}

/// A method's texels in one row of tiles.
pub struct TileRow<'a, V> {
    tiles: &'a mut [TexelTile<V>],
    clear: &'a [V],
}

impl<V: Copy> TileRow<'_, V> {
    #[inline]
    pub fn texel(&mut self, column: usize, row: usize) -> &mut [V] {
        let tile = self.tiles[column / TILE].get_or_insert_with(|| self.clear.repeat(TILE * TILE).into());
        &mut tile[(row % TILE * TILE + column % TILE) * self.clear.len()..][..self.clear.len()]
    }
}

impl<V: Copy> ShadowMap<V> {
    pub(super) fn new(projection: LightProjection, range: TranslucentRange, depth_scale: f32, clear: Vec<V>) -> Self {
        let depths = vec![0.0; projection.resolution.pow(2) + MAX_KERNEL];
        let tiles_per_row = projection.resolution.div_ceil(TILE);
        Self { projection, range, depth_scale, depths, tiles_per_row, tiles: vec![None; tiles_per_row.pow(2)], clear }
    }

    /// The depths and texels of each row of tiles, for one thread each.
    pub(super) fn tile_rows(&mut self) -> impl Iterator<Item = (&mut [f32], TileRow<'_, V>)> {
        let rows = self.tiles.chunks_mut(self.tiles_per_row).map(|tiles| TileRow { tiles, clear: &self.clear });
        self.depths.chunks_mut(self.projection.resolution * TILE).zip(rows)
    }
}

impl<V> ShadowMap<V> {
    pub fn depth_map(&self) -> DepthMap<'_> {
        DepthMap { projection: &self.projection, depths: &self.depths, scale: self.depth_scale }
    }

    /// The stored depths from a texel onward.
    #[inline]
    pub fn depths_from(&self, column: usize, row: usize) -> &[f32] {
        &self.depths[row * self.projection.resolution + column..]
    }

    /// The device depth of the opaque map at a texel.
    #[inline]
    pub fn opaque_depth(&self, column: usize, row: usize) -> f32 {
        self.depths_from(column, row)[0] / self.depth_scale
    }

    /// Converts a method's normalised depth to device depth. `None` gives 0, the far plane.
    #[inline]
    pub fn device_depth(&self, depth: Option<f32>) -> f32 {
        depth.map_or(0.0, |depth| self.projection.device_depth(self.range.distance(depth).max(self.projection.near)))
    }

    #[inline]
    pub fn texel(&self, column: usize, row: usize) -> &[V] {
        match &self.tiles[row / TILE * self.tiles_per_row + column / TILE] {
            Some(tile) => &tile[(row % TILE * TILE + column % TILE) * self.clear.len()..][..self.clear.len()],
            None => &self.clear,
        }
    }

    /// Calls `visit` for consecutive texels of a row from `column` on, one for each of `weights`.
    #[inline]
    pub fn visit_row(&self, column: usize, row: usize, weights: &[f32], mut visit: impl FnMut(&[V], f32)) {
        let (length, (first, second)) = (self.clear.len(), weights.split_at(weights.len().min(TILE - column % TILE)));
        for (column, weights) in [(column, first), (column + first.len(), second)] {
            if weights.is_empty() {
                break;
            }
            let Some(tile) = &self.tiles[row / TILE * self.tiles_per_row + column / TILE] else {
                visit(&self.clear, weights.iter().sum());
                continue;
            };
            let texels = &tile[(row % TILE * TILE + column % TILE) * length..];
            for (offset, &weight) in weights.iter().enumerate() {
                visit(&texels[offset * length..][..length], weight);
            }
        }
    }

    /// Whether no tile under a square of `size` texels was blended into. `size` is at most a tile's side.
    #[inline]
    pub fn is_clear(&self, column: usize, row: usize, size: usize) -> bool {
        let (left, right, stride) = (column / TILE, (column + size - 1) / TILE, self.tiles_per_row);
        let is_clear = |y: usize| self.tiles[y * stride + left].is_none() && self.tiles[y * stride + right].is_none();
        is_clear(row / TILE) && is_clear((row + size - 1) / TILE)
    }
}
