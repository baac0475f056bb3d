//! UDIM tiles, laid side by side in one bitmap.

use super::locate::locate;
use crate::images::{Bitmap, PreciseTexels};
use crate::parallel;
use glam::{Affine2, Vec2};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Tile 1001 + column + 10 × row covers the unit square from (column, row), with v up.
pub const TILES: std::ops::RangeInclusive<usize> = 1001..=1100;

/// The name of a tile, if `pattern` has the token.
pub fn tile_name(pattern: &str, number: usize) -> Option<String> {
    let at = pattern.to_ascii_lowercase().find("<udim>")?;
    Some(format!("{}{number}{}", &pattern[..at], &pattern[at + "<udim>".len()..]))
}

/// The tiles of `pattern` that exist, from `folder`.
pub fn find(folder: &Path, pattern: &str) -> Vec<(usize, PathBuf)> {
    TILES.filter_map(|number| Some((number, locate(folder, &tile_name(pattern, number)?)?))).collect()
}

/// The tiles along u and v, and the texels along each tile.
pub fn layout(tiles: &[(usize, Arc<Bitmap>)]) -> ([usize; 2], [usize; 2]) {
    let most = |value: &dyn Fn(usize, &Bitmap) -> usize| {
        tiles.iter().map(|(number, tile)| value(number - TILES.start(), tile)).max().unwrap_or(1)
    };
    ([most(&|at, _| at % 10 + 1), most(&|at, _| at / 10 + 1)], [most(&|_, it| it.width), most(&|_, it| it.height)])
}

/// Smaller tiles are magnified, and absent ones are opaque white.
pub fn atlas(tiles: &[(usize, Arc<Bitmap>)]) -> Bitmap {
    let ([columns, rows], [across, down]) = layout(tiles);
    let (width, height) = (columns * across, rows * down);
    let places: Vec<_> = TILES.map(|number| tiles.iter().find(|tile| tile.0 == number).map(|tile| &*tile.1)).collect();
    let source = |index: usize| {
        let (x, y) = (index % width, index / width);
        let tile = places[x / across + 10 * (rows - 1 - y / down)]?;
        Some((tile, y % down * tile.height / down * tile.width + x % across * tile.width / across))
    };
    let texels =
        parallel::tabulate(width * height, |index| source(index).map_or([u8::MAX; 4], |(it, at)| it.texels[at]));
    let stored = |index: usize| source(index).map_or([1.0; 4], |(tile, at)| tile.stored(at).to_array());
    let precise = match tiles.iter().find_map(|(_, tile)| tile.precise.as_ref()) {
        None => None,
        Some(PreciseTexels::Float(_)) => Some(PreciseTexels::Float(parallel::tabulate(texels.len(), stored))),
        Some(PreciseTexels::Unorm16(_)) => {
            let codes = |index| stored(index).map(|value| (65535.0 * value).round() as u16);
            Some(PreciseTexels::Unorm16(parallel::tabulate(texels.len(), codes)))
        }
    };
    Bitmap { width, height, texels, precise }
}

/// From a mesh's coordinates, whose v runs down from 1 at the foot of the first row, to the atlas's.
pub fn to_atlas([columns, rows]: [usize; 2]) -> Affine2 {
    let scale = Vec2::new(columns as f32, rows as f32).recip();
    Affine2::from_scale_angle_translation(scale, 0.0, Vec2::new(0.0, 1.0 - scale.y))
}
