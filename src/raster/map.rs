//! The storage of one shadow map. Only the tiles that are both drawn on and read take memory.

use super::method::ShadowMethod;
use super::projection::{LayerRange, Projection};
use super::settings::DepthFormat;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Texels along a tile's side.
pub const TILE: usize = 16;
/// The most texels that a filter reads along a row, and so past the end of the last one.
pub const WIDEST_KERNEL: usize = 8;

/// The tiles of a map that some receiver will read.
pub struct Demand {
    across: usize,
    tiles: Vec<AtomicBool>,
}

impl Demand {
    pub fn new(side: usize) -> Self {
        let across = side.div_ceil(TILE);
        Self { across, tiles: (0..across * across).map(|_| AtomicBool::new(false)).collect() }
    }

    pub fn is_empty(&self) -> bool {
        !self.tiles.iter().any(|tile| tile.load(Relaxed))
    }

    pub fn want_all(&self) {
        self.tiles.iter().for_each(|tile| tile.store(true, Relaxed));
    }

    /// Wants whatever a fixed filter reads around `place`.
    #[inline]
    pub fn want_around(&self, place: glam::Vec2) {
        let reach = (WIDEST_KERNEL / 2 + 1) as f32;
        let [xs, ys] = [place.x, place.y].map(|at| [at - reach, at + reach].map(|end| self.tile_at(end)));
        for tile in [(0, 0), (0, 1), (1, 0), (1, 1)].map(|(x, y)| &self.tiles[ys[y] * self.across + xs[x]]) {
            // Threads that only read share the cache line.
            if !tile.load(Relaxed) {
                tile.store(true, Relaxed);
            }
        }
    }

    #[inline]
    fn tile_at(&self, texel: f32) -> usize {
        ((texel as i32).max(0) as usize / TILE).min(self.across - 1)
    }
}

type Tile<V> = Option<Box<[V]>>;

/// The opaque depths of one map, and a method's own texels.
pub struct Map<V> {
    pub projection: Projection,
    pub range: LayerRange,
    pub format: DepthFormat,
    /// Row by row, as the format stores them. The far plane is 0, so untouched memory is a cleared map.
    depths: Vec<f32>,
    across: usize,
    tiles: Vec<Tile<V>>,
    clear: Vec<V>,
}

/// One row of a map's tiles, for one thread to draw on.
pub struct Band<'a, V> {
    pub index: usize,
    side: usize,
    depths: &'a mut [f32],
    tiles: &'a mut [Tile<V>],
    wanted: &'a [AtomicBool],
    clear: &'a [V],
}

impl<V: Copy + Send + Sync> Map<V> {
    pub fn new(projection: Projection, range: LayerRange, format: DepthFormat, clear: Vec<V>) -> Self {
        let (depths, across) = (vec![0.0; projection.side.pow(2) + WIDEST_KERNEL], projection.side.div_ceil(TILE));
        Self { projection, range, format, depths, across, tiles: vec![None; across * across], clear }
    }

    pub fn bands<'a>(&'a mut self, demand: &'a Demand) -> impl Iterator<Item = Band<'a, V>> {
        let (side, clear) = (self.projection.side, self.clear.as_slice());
        let rows = self.depths.chunks_mut(side * TILE).zip(self.tiles.chunks_mut(self.across));
        let rows = rows.zip(demand.tiles.chunks(self.across)).enumerate();
        rows.map(move |(index, ((depths, tiles), wanted))| Band { index, side, depths, tiles, wanted, clear })
    }
}

impl<V> Map<V> {
    /// The stored depths from a texel onward.
    #[inline]
    pub fn depths_from(&self, column: usize, row: usize) -> &[f32] {
        &self.depths[row * self.projection.side + column..]
    }

    #[inline]
    pub fn texel(&self, column: usize, row: usize) -> &[V] {
        match &self.tiles[row / TILE * self.across + column / TILE] {
            Some(tile) => &tile[(row % TILE * TILE + column % TILE) * self.clear.len()..][..self.clear.len()],
            None => &self.clear,
        }
    }

    /// Calls `visit` for one texel of a row for each of `weights`, from `column` on.
    #[inline]
    pub fn each_along(&self, column: usize, row: usize, weights: &[f32], mut visit: impl FnMut(&[V], f32)) {
        let (length, (first, second)) = (self.clear.len(), weights.split_at(weights.len().min(TILE - column % TILE)));
        for (column, weights) in [(column, first), (column + first.len(), second)] {
            if weights.is_empty() {
                break;
            }
            let Some(tile) = &self.tiles[row / TILE * self.across + column / TILE] else {
                visit(&self.clear, weights.iter().sum());
                continue;
            };
            let texels = &tile[(row % TILE * TILE + column % TILE) * length..];
            for (offset, &weight) in weights.iter().enumerate() {
                visit(&texels[offset * length..][..length], weight);
            }
        }
    }

    /// The device depth of what `method` has as the blocker in a texel; 0 if it has none.
    #[inline]
    pub fn blocker_depth(&self, method: &impl ShadowMethod<Value = V>, column: usize, row: usize) -> f32 {
        let distance = method.blocker_depth(self.texel(column, row)).map(|depth| self.range.distance(depth));
        distance.map_or(0.0, |distance| self.projection.device_depth(distance.max(self.projection.near)))
    }

    /// Whether the method surely drew nothing in the square of `size` texels, at most a tile, from a texel.
    #[inline]
    pub fn is_clear(&self, column: usize, row: usize, size: usize) -> bool {
        let (left, right) = (column / TILE, (column + size - 1) / TILE);
        let is_clear =
            |y: usize| self.tiles[y * self.across + left].is_none() && self.tiles[y * self.across + right].is_none();
        is_clear(row / TILE) && is_clear((row + size - 1) / TILE)
    }
}

impl<V: Copy> Band<'_, V> {
    #[inline]
    pub fn wants(&self, column: usize) -> bool {
        self.wanted[column / TILE].load(Relaxed)
    }

    #[inline]
    pub fn depths(&mut self, row: usize) -> &mut [f32] {
        &mut self.depths[row % TILE * self.side..][..self.side]
    }

    #[inline]
    pub fn texel(&mut self, column: usize, row: usize) -> &mut [V] {
        let tile = self.tiles[column / TILE].get_or_insert_with(|| self.clear.repeat(TILE * TILE).into());
        &mut tile[(row % TILE * TILE + column % TILE) * self.clear.len()..][..self.clear.len()]
    }
}
