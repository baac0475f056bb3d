//! Per-pixel errors: their worst patch, and their heat map.

use crate::images::Image;
use crate::parallel;
use glam::{Mat3, Vec3};
use std::fmt;
use std::sync::LazyLock;

/// An error from 0 to 1 for each pixel, row by row.
#[derive(Debug, Clone, PartialEq)]
pub struct ErrorMap {
    pub width: usize,
    pub height: usize,
    pub values: Vec<f32>,
}

/// A square of pixels, clipped to the image, and its mean error.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
pub struct Patch {
    pub x: usize,
    pub y: usize,
    pub width: usize,
    pub height: usize,
    pub flip: f64,
}

impl fmt::Display for Patch {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "the {}x{} pixels at ({}, {})", self.width, self.height, self.x, self.y)
    }
}

/// Errors are summed in fixed point with this scale, so that a sliding sum does not drift.
const UNIT: f32 = (1 << 24) as f32;

impl ErrorMap {
    /// The square of `side` pixels whose mean error is highest; the first on a tie.
    pub fn worst_patch(&self, side: usize) -> Patch {
        let (width, height) = (side.clamp(1, self.width), side.clamp(1, self.height));
        let units =
            |y: usize| self.values[y * self.width..][..self.width].iter().map(|error| i64::from((error * UNIT) as i32));
        let mut columns = vec![0; self.width];
        let (mut most, mut x, mut y) = (0, 0, 0);
        for bottom in 0..self.height {
            columns.iter_mut().zip(units(bottom)).for_each(|(column, error)| *column += error);
            let Some(top) = (bottom + 1).checked_sub(height) else { continue };
            let mut sum: i64 = columns[..width - 1].iter().sum();
            for (left, window) in columns.windows(width).enumerate() {
                sum += window[width - 1];
                if sum > most {
                    (most, x, y) = (sum, left, top);
                }
                sum -= window[0];
            }
            columns.iter_mut().zip(units(top)).for_each(|(column, error)| *column -= error);
        }
        Patch { x, y, width, height, flip: most as f64 / f64::from(UNIT) / (width * height) as f64 }
    }

    /// The errors in the colours of [`heat`], to be shown with the default `Display`.
    pub fn heat_map(&self) -> Image {
        Image::opaque(self.width, self.height, parallel::tabulate(self.values.len(), |pixel| heat(self.values[pixel])))
    }
}

/// The linear sRGB colour that stands for `error`, from black at 0 to pale yellow at 1.
pub fn heat(error: f32) -> Vec3 {
    static RAMP: LazyLock<[Vec3; 256]> = LazyLock::new(|| std::array::from_fn(|step| ramp(step as f32 / 255.0)));
    RAMP[usize::from((error * 255.0 + 0.5) as u8)]
}

/// A helix in Oklab. Lightness rises evenly, so the order survives grey print and colour blindness, while the hue
/// turns from blue through magenta and orange to yellow.
fn ramp(share: f32) -> Vec3 {
    let lightness = 0.12 + 0.85 * share;
    let chroma = 0.02 + 0.055 * share + 0.13 * (std::f32::consts::PI * share).sin();
    let (sin, cos) = (262.0 + 200.0 * share).to_radians().sin_cos();
    from_oklab(Vec3::new(lightness, chroma * cos, chroma * sin))
}

/// Oklab to linear sRGB (Ottosson 2020). The matrices are column-major.
fn from_oklab(lab: Vec3) -> Vec3 {
    let to_lms = [[1.0; 3], [0.396_337_8, -0.105_561_3, -0.089_484_2], [0.215_803_8, -0.063_854_2, -1.291_485_5]];
    let to_rgb = [
        [4.076_741_7, -1.268_438, -0.004_196_1],
        [-3.307_711_6, 2.609_757_4, -0.703_418_6],
        [0.230_969_9, -0.341_319_4, 1.707_614_7],
    ];
    let roots = Mat3::from_cols_array_2d(&to_lms) * lab;
    Mat3::from_cols_array_2d(&to_rgb) * (roots * roots * roots)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::{hash, luminance, unit_float};

    #[test]
    fn the_ramp_stays_in_gamut_and_only_brightens() {
        let colors: Vec<Vec3> = (0..=255).map(|step| heat(step as f32 / 255.0)).collect();
        assert!(colors.iter().all(|color| color.min_element() >= 0.0 && color.max_element() <= 1.0), "{colors:?}");
        assert!(colors.is_sorted_by(|a, b| luminance(*a) < luminance(*b)));
    }

    #[test]
    fn the_worst_patch_is_the_one_that_brute_force_finds() {
        let (width, height) = (23, 17);
        let values: Vec<f32> = (0..width * height).map(|at| unit_float(hash([at as u64]) as u32)).collect();
        let mean =
            |(x, y): (usize, usize)| (0..16).map(|at| values[(y + at / 4) * width + x + at % 4]).sum::<f32>() / 16.0;
        let places = (0..=height - 4).flat_map(|y| (0..=width - 4).map(move |x| (x, y)));
        let worst = places.max_by(|&a, &b| mean(a).total_cmp(&mean(b))).unwrap();
        let map = ErrorMap { width, height, values: values.clone() };
        let patch = map.worst_patch(4);
        assert_eq!((patch.x, patch.y), worst);
        assert!((patch.flip - f64::from(mean(worst))).abs() < 1e-6);
        assert_eq!((map.worst_patch(100).width, map.worst_patch(100).height), (width, height));
    }
}
