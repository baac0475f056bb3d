//! The Hamburger reconstruction of a distribution of depths from its first four moments (Peters and Klein 2015).

/// The moments are biased toward these, to keep their Hankel matrix positive definite (Peters et al. 2017).
const BIAS_MOMENTS: [f64; 4] = [0.0, 0.375, 0.0, 0.375];

/// The fraction of the distribution in front of `z`, for depths from −1 to 1. An `overestimation` of 0 gives the least
/// that the moments allow, and 1 the most.
#[inline]
pub fn fraction_before(moments: [f32; 4], z: f64, bias: f64, overestimation: f64) -> f32 {
    let [m1, m2, m3, m4] = [0, 1, 2, 3].map(|k| f64::from(moments[k]) * (1.0 - bias) + BIAS_MOMENTS[k] * bias);
    // The moments are matched by three impulses, one of them at `z`. This solves H·c = (1, z, z²) by eliminating the
    // first row and column, then the second.
    let (variance, skew, rest) = (m2 - m1 * m1, m3 - m1 * m2, m4 - m2 * m2);
    let ratio = skew / variance;
    let c2 = (z * z - m2 - ratio * (z - m1)) / (rest - ratio * skew);
    let c1 = (z - m1) / variance - ratio * c2;
    let c0 = 1.0 - c1 * m1 - c2 * m2;
    // The roots of c₀ + c₁z + c₂z², in the form that avoids cancellation.
    let q = -0.5 * (c1 + (c1 * c1 - 4.0 * c0 * c2).sqrt().copysign(c1));
    let (first, second) = (c0 / q, (q / c2).clamp(-1e12, 1e12));
    // A depth's weight is the expectation of the Lagrange polynomial that is 1 there and 0 at the other two.
    let weight = |at: f64, a: f64, b: f64| (m2 - (a + b) * m1 + a * b) / ((at - a) * (at - b));
    let if_before = |at: f64, other: f64| if at < z { weight(at, other, z) } else { 0.0 };
    let fraction = overestimation * weight(z, first, second) + if_before(first, second) + if_before(second, first);
    // With no bias, a single layer makes the matrix singular. That layer lies at the mean depth.
    if fraction.is_finite() { fraction.clamp(0.0, 1.0) as f32 } else { f32::from(m1 < z) }
}
