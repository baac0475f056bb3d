//! Images are measured tile by tile: each fits in a core's cache, and is skipped if the two images are equal on it.

use super::error_map::ErrorMap;
use super::plane::{APRON, AlignedRow, PaddedPlane, Plane, SPAN, WIDTH};
use crate::parallel;
use crate::simd::dispatch;
use glam::Vec3;
use std::ops::Range;

const HEIGHT: usize = 64;

/// A rectangle of an image.
pub struct MetricTile {
    /// The size of the whole image.
    pub size: [usize; 2],
    pub columns: Range<usize>,
    pub rows: Range<usize>,
}

impl MetricTile {
    /// The tiles that cover an image, row by row.
    pub fn cover(size @ [width, height]: [usize; 2]) -> Vec<Self> {
        let mut tiles = Vec::new();
        for rows in parallel::ranges(height, HEIGHT) {
            tiles.extend(parallel::ranges(width, WIDTH).map(|columns| Self { size, columns, rows: rows.clone() }));
        }
        tiles
    }

    /// A plane that is `value` everywhere.
    pub fn filled(&self, value: f32) -> Plane {
        vec![AlignedRow([value; WIDTH]); self.rows.len()]
    }

    /// The indices of the pixels in each of its rows.
    pub fn pixels(&self) -> impl Iterator<Item = Range<usize>> {
        self.rows.clone().map(|y| y * self.size[0] + self.columns.start..y * self.size[0] + self.columns.end)
    }

    /// The indices of the pixels in each row of the tile and its apron, where the image's edge rows repeat.
    fn padded_pixels(&self) -> impl Iterator<Item = Range<usize>> {
        let [width, height] = self.size;
        let (left, right) = (self.columns.start.saturating_sub(APRON), width.min(self.columns.end + APRON));
        let starts = (self.rows.start..self.rows.end + 2 * APRON).map(move |y| y.saturating_sub(APRON).min(height - 1));
        starts.map(move |y| y * width + left..y * width + right)
    }

    /// Whether two images differ anywhere that the filters of this tile read.
    pub fn differs(&self, a: &[Vec3], b: &[Vec3]) -> bool {
        self.padded_pixels().any(|row| a[row.clone()] != b[row])
    }

    /// The red, green and blue of the tile and its apron, where the image's edges repeat.
    pub fn gather(&self, pixels: &[Vec3]) -> [PaddedPlane; 3] {
        let mut planes = [(); 3].map(|()| Vec::with_capacity(self.rows.len() + 2 * APRON));
        let mut rows = [AlignedRow([0.0; SPAN]); 3];
        let first = APRON.saturating_sub(self.columns.start);
        dispatch!(_ => for indices in self.padded_pixels() {
            let end = first + indices.len();
            let [red, green, blue] = rows.each_mut().map(|row| &mut row.0[first..end]);
            for (((pixel, red), green), blue) in pixels[indices].iter().zip(red).zip(green).zip(blue) {
                (*red, *green, *blue) = (*pixel).into();
            }
            for (plane, AlignedRow(row)) in planes.iter_mut().zip(&mut rows) {
                let edges = (row[first], row[end - 1]);
                row[..first].fill(edges.0);
                row[end..].fill(edges.1);
                plane.push(AlignedRow(*row));
            }
        });
        planes
    }
}

/// Joins the `planes` of the tiles that cover an image of `size`.
pub fn assemble(size @ [width, height]: [usize; 2], planes: &[Plane]) -> ErrorMap {
    debug_assert_eq!(planes.len(), MetricTile::cover(size).len());
    let mut values = vec![0.0; width * height];
    parallel::for_each(values.chunks_mut(width).enumerate(), |(y, row)| {
        let band = &planes[y / HEIGHT * width.div_ceil(WIDTH)..];
        for (part, plane) in row.chunks_mut(WIDTH).zip(band) {
            part.copy_from_slice(&plane[y % HEIGHT].0[..part.len()]);
        }
    });
    ErrorMap { width, height, values }
}
