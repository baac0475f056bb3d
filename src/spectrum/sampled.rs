//! A spectral quantity at the eight wavelengths of one path.

use std::ops::{Add, AddAssign, Div, Mul, MulAssign, Neg, Sub};

pub const LANES: usize = 8;

/// A quantity at each of a path's [`SampledWavelengths`](super::SampledWavelengths).
///
/// It is a plain array, which the compiler vectorises for whichever back end it is inlined into.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[repr(align(32))]
pub struct SampledSpectrum([f32; LANES]);

impl SampledSpectrum {
    pub const ZERO: Self = Self::splat(0.0);
    pub const ONE: Self = Self::splat(1.0);

    #[inline(always)]
    pub const fn splat(value: f32) -> Self {
        Self([value; LANES])
    }

    #[inline(always)]
    pub fn from_fn(mut value: impl FnMut(usize) -> f32) -> Self {
        Self([value(0), value(1), value(2), value(3), value(4), value(5), value(6), value(7)])
    }

    #[inline(always)]
    pub fn lane(self, lane: usize) -> f32 {
        self.0[lane % LANES]
    }

    #[inline(always)]
    pub fn sum(self) -> f32 {
        self.reduce(|a, b| a + b)
    }

    #[inline(always)]
    pub fn mean(self) -> f32 {
        self.sum() / LANES as f32
    }

    #[inline(always)]
    pub fn peak(self) -> f32 {
        self.reduce(|a, b| if a > b { a } else { b })
    }

    #[inline(always)]
    pub fn is_zero(self) -> bool {
        self.0.iter().fold(true, |all, &value| all & (value == 0.0))
    }

    #[inline(always)]
    pub fn at_least(self, floor: f32) -> Self {
        self.map(|value| if value > floor { value } else { floor })
    }

    #[inline(always)]
    pub fn at_most(self, ceiling: f32) -> Self {
        self.map(|value| if value < ceiling { value } else { ceiling })
    }

    #[inline(always)]
    pub fn sqrt(self) -> Self {
        self.map(f32::sqrt)
    }

    /// e to the power of each lane, none of which is above 80. The standard library's does not vectorise.
    #[inline(always)]
    pub fn exp(self) -> Self {
        // Past this the result would be denormal, which is slow and of no account.
        const LEAST_EXPONENT: f32 = -80.0;
        // ln 2 in two parts, of which the first multiplies exactly (Cody and Waite 1980).
        const LN_2: [f32; 2] = [355.0 / 512.0, -2.121_944_4e-4];
        // Adding this rounds to an integer, which is then in the low bits.
        const ROUNDER: f32 = (3 << 22) as f32;
        let power = self.at_least(LEAST_EXPONENT);
        let shifted = power * std::f32::consts::LOG2_E + ROUNDER;
        let whole = shifted - ROUNDER;
        let rest = power - whole * LN_2[0] - whole * LN_2[1];
        // Taylor's series, by Estrin's scheme.
        let (square, pair) = (rest * rest, |low: f32, high: f32| rest * high + low);
        let tail = pair(1.0 / 2.0, 1.0 / 6.0) + square * (pair(1.0 / 24.0, 1.0 / 120.0) + square * (1.0 / 720.0));
        let scale = shifted.map(|shifted| f32::from_bits(shifted.to_bits().wrapping_add(127) << 23));
        let value = (rest + square * tail + 1.0) * scale;
        Self::from_fn(|lane| if self.0[lane] > LEAST_EXPONENT { value.0[lane] } else { 0.0 })
    }

    #[inline(always)]
    fn map(self, change: impl Fn(f32) -> f32) -> Self {
        Self::from_fn(|lane| change(self.0[lane]))
    }

    /// In a fixed order, so that every back end gives the same bits.
    #[inline(always)]
    fn reduce(self, join: impl Fn(f32, f32) -> f32) -> f32 {
        let [a, b, c, d, e, f, g, h] = self.0;
        join(join(join(a, e), join(c, g)), join(join(b, f), join(d, h)))
    }
}

macro_rules! lanewise {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for SampledSpectrum {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self::from_fn(|lane| self.0[lane].$method(other.0[lane]))
            }
        }

        impl $operator<f32> for SampledSpectrum {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: f32) -> Self {
                self.$method(Self::splat(other))
            }
        }
    )*};
}

lanewise!(Add add, Sub sub, Mul mul, Div div);

impl Neg for SampledSpectrum {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        self.map(|value| -value)
    }
}

impl AddAssign for SampledSpectrum {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<Factor> MulAssign<Factor> for SampledSpectrum
where
    Self: Mul<Factor, Output = Self>,
{
    #[inline(always)]
    fn mul_assign(&mut self, other: Factor) {
        *self = *self * other;
    }
}
