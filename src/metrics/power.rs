//! Polynomial approximations of `powf`, which vectorise where the standard library's does not.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2};

/// `base` to the `exponent`, which is from 0 to 1, within a few parts in a million. 0 if `base` is not above 0.
#[inline(always)]
pub fn power(base: f32, exponent: f32) -> f32 {
    let result = exp2(exponent * log2(base));
    if base >= f32::MIN_POSITIVE { result } else { 0.0 }
}

/// [`crate::math::srgb_encode`] of `linear` clipped to the range from black to white.
#[inline(always)]
pub fn srgb_encode_clipped(linear: f32) -> f32 {
    let linear = linear.clamp(0.0, 1.0);
    let curved = 1.0 + 1.055 * (power(linear, 1.0 / 2.4) - 1.0);
    if linear <= 0.003_130_8 { 12.92 * linear } else { curved }
}

/// Splits `x` into a power of two and a factor near 1, whose logarithm is the series of artanh.
#[inline(always)]
fn log2(x: f32) -> f32 {
    let whole = x.to_bits().wrapping_sub(FRAC_1_SQRT_2.to_bits()).cast_signed() >> 23;
    let near_one = f32::from_bits(x.to_bits().wrapping_sub((whole << 23).cast_unsigned()));
    let t = (near_one - 1.0) / (near_one + 1.0);
    let square = t * t;
    whole as f32 + 2.0 / LN_2 * t * (1.0 + square * (1.0 / 3.0 + square * (1.0 / 5.0 + square * (1.0 / 7.0))))
}

/// Splits `x` into a whole number and a rest, whose power is the series of exp.
#[inline(always)]
fn exp2(x: f32) -> f32 {
    // Adding this rounds to a whole number, and leaves it in the low bits.
    const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
    let rounded = x + ROUNDER;
    let t = (x - (rounded - ROUNDER)) * LN_2;
    let tail = 1.0 / 6.0 + t * (1.0 / 24.0 + t * (1.0 / 120.0 + t * (1.0 / 720.0)));
    let series = 1.0 + t * (1.0 + t * (0.5 + t * tail));
    f32::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << 23))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::srgb_encode;

    #[test]
    fn powers_agree_with_the_library() {
        for step in -20_000..8_000 {
            let base = (step as f32 / 1000.0).exp2();
            for exponent in [0.0, 1.0 / 3.0, 0.7, 1.0] {
                let exact = f64::from(base).powf(f64::from(exponent));
                assert!((f64::from(power(base, exponent)) / exact - 1.0).abs() < 2e-6, "{base}^{exponent}");
            }
            assert!((srgb_encode_clipped(base) - srgb_encode(base.min(1.0))).abs() < 5e-7, "{base}");
        }
        assert_eq!([power(0.0, 0.7), power(-1.0, 0.7), power(1.0, 0.7)], [0.0, 0.0, 1.0]);
    }
}
