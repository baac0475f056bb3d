//! Whether a shadow pass has moved from its blessed image, overall or in any patch.
//!
//! Channels are compared one by one, so a change of hue counts as much as one of brightness.

use super::summed_area::{PATCH_SIDES, SummedAreaTable, worst_patch};
use crate::images::Image;
use crate::metrics::{ErrorMap, Patch, in_shadow};
use crate::parallel;
use glam::{DVec3, Vec3};

/// A patch of this side has the overall limit, and smaller ones more in proportion. At the default limit one
/// pixel may then flip, as it can where two platforms round a sine differently, but two together may not.
const SIDE_OF_OVERALL_LIMIT: f64 = 100.0;
/// The tolerance, in standard errors, of a sum over path-traced pixels. It is high since there are millions of patches.
const SIGMAS: f64 = 6.0;

/// A change beyond its limit. Changes are means of the channel that moved most.
#[derive(Debug)]
pub struct Drift {
    /// Per pixel of shadow, so that framing does not dilute it.
    pub overall: f64,
    /// The one that is furthest over its own limit; its `flip` holds the change.
    pub patch: Patch,
    pub patch_limit: f64,
}

impl Drift {
    /// `None` if the pixels whose weight is above 0 are within `limit`. The images have one size. A change within
    /// a pixel's `quantisation` does not count.
    pub fn between(
        [blessed, present]: [&Image; 2],
        weights: &[f32],
        quantisation: Option<&[Vec3]>,
        limit: f64,
    ) -> Option<Self> {
        let (sums, size) = (ChangeSums::new(blessed, present, weights, quantisation), [blessed.width, blessed.height]);
        let scored = || blessed.rgb.iter().zip(weights).filter(|(_, weight)| **weight > 0.0);
        let area =
            [scored().filter(|(rgb, _)| in_shadow(rgb)).count(), scored().count()].into_iter().find(|&n| n > 0)?;
        let overall = sums.change([0, 0], size) / area as f64;
        let side = |patch: &Patch| ((patch.width * patch.height) as f64).sqrt();
        let worst = PATCH_SIDES.map(|side| worst_patch(size, side, &|corner, size| sums.change(corner, size)));
        let patch = worst.into_iter().max_by(|a, b| (a.flip * side(a)).total_cmp(&(b.flip * side(b))))?;
        let patch_limit = limit * SIDE_OF_OVERALL_LIMIT / side(&patch);
        (overall > limit || patch.flip > patch_limit).then_some(Self { overall, patch, patch_limit })
    }
}

/// How far each pixel has moved, stretched by a square root so that small changes show.
pub fn change_map(blessed: &Image, present: &Image, weights: &[f32]) -> ErrorMap {
    let change =
        |pixel: usize| (scale(blessed, present, weights, pixel) * (present.rgb[pixel] - blessed.rgb[pixel])).abs();
    let values = parallel::tabulate(weights.len(), |pixel| change(pixel).max_element().min(1.0).sqrt());
    ErrorMap { width: blessed.width, height: blessed.height, values }
}

/// The weight of a change: 0 in a pixel that is not scored, and relative to the brightness in a caustic.
fn scale(blessed: &Image, present: &Image, weights: &[f32], pixel: usize) -> f32 {
    f32::from(weights[pixel] > 0.0) / blessed.rgb[pixel].midpoint(present.rgb[pixel]).max_element().max(1.0)
}

/// The change, and its variance if both images are path-traced.
struct ChangeSums {
    change: SummedAreaTable,
    variance: Option<SummedAreaTable>,
}

impl ChangeSums {
    /// Between noisy images the change keeps its sign, so that noise cancels and a bias does not.
    fn new(blessed: &Image, present: &Image, weights: &[f32], quantisation: Option<&[Vec3]>) -> Self {
        let (size, stderrs) = ([blessed.width, blessed.height], blessed.stderr.as_ref().zip(present.stderr.as_ref()));
        let scale = |pixel| scale(blessed, present, weights, pixel);
        let change = |pixel: usize| {
            let (change, allowed) = (present.rgb[pixel] - blessed.rgb[pixel], quantisation.map(|it| it[pixel]));
            let counted = (change.abs() - allowed.unwrap_or_default()).max(Vec3::ZERO);
            scale(pixel) * if stderrs.is_some() { change } else { counted }
        };
        let variance = stderrs.map(|(a, b)| {
            SummedAreaTable::new(size, &|pixel| (a[pixel] * a[pixel] + b[pixel] * b[pixel]) * scale(pixel).powi(2))
        });
        Self { change: SummedAreaTable::new(size, &change), variance }
    }

    /// The summed change in a rectangle, beyond what noise explains.
    fn change(&self, corner: [usize; 2], size: [usize; 2]) -> f64 {
        let noise = self.variance.as_ref().map(|variance| variance.sum(corner, size).max(DVec3::ZERO).map(f64::sqrt));
        (self.change.sum(corner, size).abs() - SIGMAS * noise.unwrap_or_default()).max_element().max(0.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::{LUMINANCE, hash, unit_float};

    const SIDE: usize = 256;

    fn image(shade: impl Fn(usize, usize) -> Vec3) -> Image {
        Image::opaque(SIDE, SIDE, (0..SIDE * SIDE).map(|pixel| shade(pixel % SIDE, pixel / SIDE)).collect())
    }

    fn drift(blessed: &Image, present: &Image) -> Option<Drift> {
        Drift::between([blessed, present], &vec![1.0; SIDE * SIDE], None, 0.004)
    }

    fn grey_with_square(side: usize, color: Vec3) -> Image {
        image(
            |x, y| {
                if (101..101 + side).contains(&x) && (77..77 + side).contains(&y) { color } else { Vec3::splat(0.5) }
            },
        )
    }

    /// `mean` with uniform noise, whose standard deviation is its width over √12.
    fn noisy(mean: Image, seed: u64) -> Image {
        let noise = |pixel: usize| 0.3 * (unit_float(hash([seed, pixel as u64]) as u32) - 0.5);
        let rgb = mean.rgb.iter().enumerate().map(|(pixel, rgb)| rgb + noise(pixel)).collect();
        Image { rgb, stderr: Some(vec![Vec3::splat(0.3 / 12f32.sqrt()); SIDE * SIDE]), ..mean }
    }

    #[test]
    fn one_pixel_may_flip_but_a_small_patch_is_found() {
        let blessed = grey_with_square(0, Vec3::ZERO);
        assert!(drift(&blessed, &grey_with_square(1, Vec3::ZERO)).is_none());
        let Drift { overall, patch, .. } = drift(&blessed, &grey_with_square(3, Vec3::splat(0.25))).unwrap();
        assert_eq!((patch, overall), (Patch { x: 101, y: 77, width: 3, height: 3, flip: 0.25 }, 2.25 / 65536.0));
    }

    #[test]
    fn a_shift_of_hue_at_equal_luminance_is_found() {
        let shifted = Vec3::splat(0.5) + 0.02 * Vec3::new(LUMINANCE.y, -LUMINANCE.x, 0.0);
        assert!(drift(&image(|_, _| Vec3::splat(0.5)), &image(|_, _| shifted)).is_some());
    }

    #[test]
    fn lit_floor_does_not_dilute_a_change() {
        let shadow = |level| image(|x, y| Vec3::splat(if x < 10 && y < 10 { level } else { 1.0 }));
        assert!((drift(&shadow(0.5), &shadow(0.51)).unwrap().overall - 0.01).abs() < 1e-6);
    }

    #[test]
    fn noise_passes_but_a_bias_beneath_it_does_not() {
        let flat = |level| image(|_, _| Vec3::splat(level));
        assert!(drift(&noisy(flat(0.5), 1), &noisy(flat(0.5), 2)).is_none());
        assert!(drift(&noisy(flat(0.5), 1), &noisy(flat(0.51), 2)).is_some());
        assert!(drift(&noisy(flat(0.5), 1), &noisy(grey_with_square(8, Vec3::splat(0.2)), 2)).is_some());
    }
}
