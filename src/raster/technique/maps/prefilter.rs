//! Shadow maps that are blurred before they are read. Each texel holds functions of its depth, whose means bound visibility.
//!
//! The blur is linear, so it is taken at each lookup: the result is that of a box blur and one bilinear read.

use crate::raster::hamburger;
use crate::raster::rasterizer::DepthMap;
use crate::raster::settings::{Prefilter, ShadowFilter};
use glam::{DVec4, IVec2, Vec2};

/// EVSM's exponent for its negative warp, over depths from −1 to 1.
const NEGATIVE_EXPONENT: f64 = 5.0;
/// The moment bias that 32-bit floats need.
const MOMENT_BIAS: f64 = 3e-7;

/// The visibility of a receiver at the texel coordinates `position`, and the distance `z` from the light.
pub fn visibility(kind: Prefilter, filter: &ShadowFilter, map: &DepthMap, position: Vec2, z: f32) -> f32 {
    let (near, far) = (map.projection.near, map.projection.far);
    let linear = |z: f32| f64::from(((z - near) / (far - near)).clamp(0.0, 1.0));
    let corner = (position - 0.5).floor();
    let (fraction, first) = (position - 0.5 - corner, corner.as_ivec2() - filter.kernel as i32 / 2);
    let weight = |index: usize, fraction: f32| match index {
        0 => 1.0 - fraction,
        last if last == filter.kernel => fraction,
        _ => 1.0,
    };
    let texel = |(x, y): (usize, usize)| {
        let depth = map.distance(first + IVec2::new(x as i32, y as i32)).map_or(1.0, linear);
        stored(kind, filter, depth) * f64::from(weight(x, fraction.x) * weight(y, fraction.y))
    };
    let sum: DVec4 = (0..=filter.kernel).flat_map(|y| (0..=filter.kernel).map(move |x| (x, y))).map(texel).sum();
    reconstruct(kind, filter, sum / filter.kernel.pow(2) as f64, linear(z))
}

/// What a texel holds for a linear `depth` from 0 to 1.
fn stored(kind: Prefilter, filter: &ShadowFilter, depth: f64) -> DVec4 {
    let (exponent, signed) = (f64::from(filter.exponent), 2.0 * depth - 1.0);
    match kind {
        Prefilter::Variance => DVec4::new(depth, depth * depth, 0.0, 0.0),
        Prefilter::Exponential => DVec4::X * (exponent * depth).exp(),
        Prefilter::ExponentialVariance => {
            let (positive, negative) = ((exponent / 2.0 * signed).exp(), -(-NEGATIVE_EXPONENT * signed).exp());
            DVec4::new(positive, positive * positive, negative, negative * negative)
        }
        Prefilter::Moments => DVec4::new(signed, signed.powi(2), signed.powi(3), signed.powi(4)),
    }
}

/// The visibility at `depth`, from the `mean` of what texels hold.
fn reconstruct(kind: Prefilter, filter: &ShadowFilter, mean: DVec4, depth: f64) -> f32 {
    // The texture holds 32-bit floats.
    let (mean, own) = (mean.as_vec4().as_dvec4(), stored(kind, filter, depth));
    let least = f64::from(filter.min_variance);
    let bound = match kind {
        Prefilter::Variance => chebyshev([mean.x, mean.y], depth, least),
        Prefilter::Exponential => (mean.x / own.x) as f32,
        Prefilter::ExponentialVariance => {
            // The least variance is scaled by each warp's slope at the receiver.
            let slopes = [f64::from(filter.exponent) * own.x, 2.0 * NEGATIVE_EXPONENT * own.z];
            let positive = chebyshev([mean.x, mean.y], own.x, least * slopes[0].powi(2));
            positive.min(chebyshev([mean.z, mean.w], own.z, least * slopes[1].powi(2)))
        }
        Prefilter::Moments => 1.0 - hamburger::fraction_before(mean.as_vec4().into(), own.x, MOMENT_BIAS, 0.0),
    };
    ((bound - filter.bleed_reduction) / (1.0 - filter.bleed_reduction)).clamp(0.0, 1.0)
}

/// The most of a distribution that can lie at or beyond `depth`, by the one-sided Chebyshev inequality.
fn chebyshev([mean, mean_square]: [f64; 2], depth: f64, least_variance: f64) -> f32 {
    let variance = (mean_square - mean * mean).max(least_variance);
    if depth <= mean { 1.0 } else { (variance / (variance + (depth - mean).powi(2))) as f32 }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Prefilter::*;

    /// Checks the visibility at `depth`, where each of `surfaces` is a depth and its share of the filter.
    #[track_caller]
    fn assert_passes(kind: Prefilter, filter: ShadowFilter, surfaces: &[(f64, f64)], depth: f64, expected: f32) {
        let mean = surfaces.iter().map(|&(depth, share)| stored(kind, &filter, depth) * share).sum();
        let found = reconstruct(kind, &filter, mean, depth);
        assert!((found - expected).abs() < 1e-3, "{kind:?}: {found}");
    }

    #[test]
    fn one_caster_over_one_receiver_gives_what_pcf_does() {
        for kind in [Variance, Exponential, ExponentialVariance] {
            assert_passes(kind, ShadowFilter::HARD, &[(0.2, 0.7), (0.6, 0.3)], 0.6, 0.3);
        }
        assert_passes(Moments, ShadowFilter::HARD, &[(0.2, 0.7), (0.6, 0.3)], 0.59, 0.3);
    }

    #[test]
    fn variance_bleeds_behind_two_casters_and_its_successors_do_not() {
        // The variance is 0.09, and the receiver is 0.4 behind the mean: 0.09 / (0.09 + 0.16).
        let casters = [(0.1, 0.5), (0.7, 0.5)];
        assert_passes(Variance, ShadowFilter::HARD, &casters, 0.8, 0.36);
        assert_passes(Variance, ShadowFilter { bleed_reduction: 0.2, ..ShadowFilter::HARD }, &casters, 0.8, 0.2);
        for kind in [Exponential, ExponentialVariance, Moments] {
            assert_passes(kind, ShadowFilter::HARD, &casters, 0.8, 0.0);
        }
    }

    #[test]
    fn an_exponential_map_leaks_just_behind_a_caster() {
        assert_passes(Exponential, ShadowFilter::HARD, &[(0.5, 1.0)], 0.5125, (-1f32).exp());
    }
}
