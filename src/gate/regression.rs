//! Whether a shadow pass is further from its reference than the blessed one was from its own, in any patch.
//!
//! An edit moves a method's aliasing along with the shadows, so errors cannot be compared pixel by pixel. Only the error
//! that no small shift of an edge explains is compared.

use super::strata::StratumMeans;
use super::summed_area::{PATCH_SIDES, SummedAreaTable, worst_patch};
use crate::images::Image;
use crate::metrics::Patch;
use crate::parallel;
use glam::Vec3;

/// An edge may be off by this share of the image's longer side, and by at least two pixels.
const SHIFT: f32 = 0.01;
/// The reference's noise, in standard errors, that is no error.
const SIGMAS: f32 = 3.0;
/// A pixel of the reference has changed if it has moved by more than this, beyond its noise.
const CHANGED: f32 = 0.1;
/// Errors may grow by this factor, as when a caster comes nearer.
const GROWTH: f64 = 1.25;

/// After an edit, a patch may be off by this much more: a new caster brings its own acne, and a hard edge for a soft one.
const EDIT_MARGIN: f64 = 0.25;

/// A shadow pass, and the reference that it was scored against. All images of a comparison have one size.
#[derive(Clone, Copy)]
pub struct ScoredPass<'a> {
    pub pass: &'a Image,
    pub truth: &'a Image,
}

/// The patch that has got worse by most, if any has. Its `flip` holds its mean unexplained error.
/// `is_edited` says whether the references show different scenes.
pub fn worsened_patch(before: ScoredPass, after: ScoredPass, weights: &[f32], is_edited: bool) -> Option<Patch> {
    let whole = [after.pass.width, after.pass.height];
    let [old_errors, new_errors] = [before, after].map(|scored| scored.unexplained_errors(weights));
    let usual = is_edited.then(|| StratumMeans::new(&before.truth.rgb, weights, &|pixel| old_errors[pixel]));
    let usual = usual.unwrap_or_default();
    let [old, new] = [(before, &old_errors), (after, &new_errors)].map(|(scored, errors)| {
        let unusual = |pixel: usize| errors[pixel] - GROWTH as f32 * usual.at(scored.truth.rgb[pixel]);
        SummedAreaTable::new(whole, &|pixel| unusual(pixel).max(Vec3::ZERO))
    });
    let changed = SummedAreaTable::new(whole, &|pixel| {
        let [was, now] = [before, after].map(|scored| scored.truth.rgb[pixel].min(Vec3::ONE));
        let change = (now - was).abs() - before.noise(pixel) - after.noise(pixel);
        Vec3::splat(f32::from(weights[pixel] > 0.0 && change.max_element() > CHANGED))
    });
    // Rounding leaves the sum of no pixels a little off 0.
    let has_changed = |corner, size| changed.sum(corner, size).x > 0.5;
    let worst_of_side = |side: usize| {
        let old_error = |corner, size| old.sum(corner, size).max_element();
        // What was edited may have taken its error along from any other place that changed.
        let carried =
            worst_patch(whole, side, &|at, size| if has_changed(at, size) { old_error(at, size) } else { 0.0 });
        let margin = if is_edited { (1.5 / side as f64).max(EDIT_MARGIN) } else { (0.8 / side as f64).max(0.02) };
        let excess = worst_patch(whole, side, &|corner, size| {
            let area = (size[0] * size[1]) as f64;
            let was = if has_changed(corner, size) { carried.flip * area } else { old_error(corner, size) };
            new.sum(corner, size).max_element() - GROWTH * was - margin * area
        });
        (excess.flip > 0.0).then_some(excess)
    };
    let patch = PATCH_SIDES
        .into_iter()
        .filter_map(worst_of_side)
        .max_by(|a, b| (a.flip * a.width as f64).total_cmp(&(b.flip * b.width as f64)))?;
    let sum = SummedAreaTable::new(whole, &|pixel| new_errors[pixel])
        .sum([patch.x, patch.y], [patch.width, patch.height])
        .max_element();
    Some(Patch { flip: sum / (patch.width * patch.height) as f64, ..patch })
}

impl ScoredPass<'_> {
    fn noise(&self, pixel: usize) -> Vec3 {
        let stderr = |image: &Image| image.stderr.as_ref().map_or(Vec3::ZERO, |stderr| stderr[pixel]);
        SIGMAS * (stderr(self.pass) + stderr(self.truth))
    }

    /// How far each pixel of either image lies outside the range of the other's nearby pixels, as in a Hausdorff distance.
    /// Caustics count as lit, since they would drown a lost shadow.
    fn unexplained_errors(&self, weights: &[f32]) -> Vec<Vec3> {
        let Image { width, height, .. } = *self.pass;
        let radius = ((SHIFT * width.max(height) as f32) as usize).max(2);
        let is_scored = |pixel: usize| weights[pixel] > 0.0 && self.truth.alpha[pixel] > 0.0;
        let value = |image: &Image, pixel: usize| image.rgb[pixel].clamp(Vec3::ZERO, Vec3::ONE);
        let [pass_ranges, truth_ranges] = [self.pass, self.truth].map(|image| {
            let own = |pixel| if is_scored(pixel) { [value(image, pixel); 2] } else { EMPTY };
            let rows = dilate(&parallel::tabulate(weights.len(), own), radius, 1, width);
            dilate(&rows, radius, width, height)
        });
        let outside = |value: Vec3, [least, most]: [Vec3; 2]| (least - value).max(value - most);
        parallel::tabulate(weights.len(), |pixel| {
            let error = outside(value(self.pass, pixel), truth_ranges[pixel])
                .max(outside(value(self.truth, pixel), pass_ranges[pixel]));
            if is_scored(pixel) { (error - self.noise(pixel)).max(Vec3::ZERO) } else { Vec3::ZERO }
        })
    }
}

const EMPTY: [Vec3; 2] = [Vec3::ONE, Vec3::ZERO];

/// The union of the ranges within `radius` along the axis whose `length` pixels are `stride` apart.
fn dilate(ranges: &[[Vec3; 2]], radius: usize, stride: usize, length: usize) -> Vec<[Vec3; 2]> {
    parallel::tabulate(ranges.len(), |pixel| {
        let at = pixel / stride % length;
        let near = (at.saturating_sub(radius)..(at + radius + 1).min(length))
            .map(|to| ranges[pixel + to * stride - at * stride]);
        near.fold(EMPTY, |all, [least, most]| [all[0].min(least), all[1].max(most)])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIDE: usize = 128;

    /// Squares of shadow, each given by its left edge, top edge, side and level.
    fn squares(squares: &[(usize, usize, usize, f32)]) -> Image {
        let level = |pixel: usize| {
            let covers = |&&(left, top, side, _): &&(usize, usize, usize, f32)| {
                (left..left + side).contains(&(pixel % SIDE)) && (top..top + side).contains(&(pixel / SIDE))
            };
            Vec3::splat(squares.iter().find(covers).map_or(1.0, |square| square.3))
        };
        Image::opaque(SIDE, SIDE, (0..SIDE * SIDE).map(level).collect())
    }

    /// Beside the crate lies a pane's shadow, which the method always draws black.
    fn worsened(crates: [&[(usize, usize, usize, f32)]; 4]) -> Option<Patch> {
        let [old_pass, old_truth, pass, truth] =
            [0, 1, 2, 3].map(|index| squares(&[&[(4, 4, 40, [0.0, 0.9][index % 2])], crates[index]].concat()));
        let before = ScoredPass { pass: &old_pass, truth: &old_truth };
        worsened_patch(before, ScoredPass { pass: &pass, truth: &truth }, &vec![1.0; SIDE * SIDE], true)
    }

    #[test]
    fn an_error_that_moves_with_its_caster_is_no_regression() {
        let (here, there) = ([(60, 60, 10, 0.0)], [(100, 90, 10, 0.0)]);
        assert_eq!(worsened([&[(61, 60, 10, 0.0)], &here, &[(98, 92, 10, 0.0)], &there]), None);
        assert_eq!(worsened([&[], &here, &[], &there]), None);
    }

    #[test]
    fn a_small_shadow_that_is_lost_or_left_behind_is_found_beside_a_larger_error() {
        let (here, there) = ([(60, 60, 4, 0.0)], [(100, 90, 4, 0.0)]);
        let lost = worsened([&here, &here, &[], &there]).unwrap();
        assert!(lost.x.abs_diff(100) < 3 && lost.y.abs_diff(90) < 3, "{lost}");
        assert!(worsened([&here, &here, &here, &[]]).is_some());
        assert!(worsened([&here, &here, &[], &here]).is_some());
    }
}
