//! The tiles of a shadow map that some receiver reads. The rasteriser skips the others.

use glam::Vec2;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Texels along a tile's side.
pub const TILE: usize = 16;
/// The most texels that a fixed filter reads along a row.
pub const MAX_KERNEL: usize = 8;

pub struct TileMask {
    tiles_per_row: usize,
    tiles: Vec<AtomicBool>,
}

impl TileMask {
    /// An empty mask for a map of `resolution` texels a side.
    pub fn new(resolution: usize) -> Self {
        let tiles_per_row = resolution.div_ceil(TILE);
        Self { tiles_per_row, tiles: (0..tiles_per_row.pow(2)).map(|_| AtomicBool::new(false)).collect() }
    }

    pub fn is_empty(&self) -> bool {
        !self.tiles.iter().any(|tile| tile.load(Relaxed))
    }

    #[inline]
    pub fn contains(&self, tile_column: usize, tile_row: usize) -> bool {
        self.tiles[tile_row * self.tiles_per_row + tile_column].load(Relaxed)
    }

    pub fn mark_all(&self) {
        self.tiles.iter().for_each(|tile| tile.store(true, Relaxed));
    }

    /// Marks the tiles that a fixed filter reads around the texel coordinates `position`.
    #[inline]
    pub fn mark_around(&self, position: Vec2) {
        let radius = (MAX_KERNEL / 2 + 1) as f32;
        let [xs, ys] = [position.x, position.y].map(|at| [at - radius, at + radius].map(|end| self.tile_at(end)));
        for tile in [(0, 0), (0, 1), (1, 0), (1, 1)].map(|(x, y)| &self.tiles[ys[y] * self.tiles_per_row + xs[x]]) {
            // Loading first keeps the cache line shared between threads.
            if !tile.load(Relaxed) {
                tile.store(true, Relaxed);
            }
        }
    }

    #[inline]
    fn tile_at(&self, texel: f32) -> usize {
        ((texel as i32).max(0) as usize / TILE).min(self.tiles_per_row - 1)
    }
}
