//! Eight wavelengths' values in one vector.

use std::ops::{Add, AddAssign, Div, Mul, MulAssign, Neg, Sub};
use wide::f32x8;

pub const LANES: usize = 8;

/// A quantity at each of a path's [`Wavelengths`](super::Wavelengths).
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Spectrum(f32x8);

impl Spectrum {
    pub const ZERO: Self = Self::flat(0.0);
    pub const ONE: Self = Self::flat(1.0);

    #[inline]
    pub const fn flat(value: f32) -> Self {
        Self(f32x8::splat(value))
    }

    #[inline]
    pub fn from_fn(value: impl FnMut(usize) -> f32) -> Self {
        Self(f32x8::from_array(std::array::from_fn(value)))
    }

    #[inline]
    pub fn lane(self, lane: usize) -> f32 {
        self.0.to_array()[lane % LANES]
    }

    #[inline]
    pub fn sum(self) -> f32 {
        // Spelled out, because a library's order of addition varies with the instruction set.
        let [a, b, c, d, e, f, g, h] = self.0.to_array();
        ((a + e) + (c + g)) + ((b + f) + (d + h))
    }

    #[inline]
    pub fn mean(self) -> f32 {
        self.sum() / LANES as f32
    }

    #[inline]
    pub fn peak(self) -> f32 {
        self.0.fast_reduce_max()
    }

    #[inline]
    pub fn is_zero(self) -> bool {
        self.0.simd_eq(f32x8::ZERO).all()
    }

    #[inline]
    pub fn at_least(self, floor: f32) -> Self {
        Self(self.0.fast_max(f32x8::splat(floor)))
    }

    #[inline]
    pub fn at_most(self, ceiling: f32) -> Self {
        Self(self.0.fast_min(f32x8::splat(ceiling)))
    }

    #[inline]
    pub fn sqrt(self) -> Self {
        Self(self.0.sqrt())
    }

    /// e to the power of each lane, none of which is above 80. The library's is twice as slow without SSE4.
    #[inline(always)]
    pub fn exp(self) -> Self {
        // Past this the result would be denormal, which is slow and of no account.
        const LEAST_EXPONENT: f32 = -80.0;
        // ln 2 in two parts, of which the first multiplies exactly (Cody and Waite 1980).
        const LN_2: [f32; 2] = [355.0 / 512.0, -2.121_944_4e-4];
        let power = self.at_least(LEAST_EXPONENT).0;
        let doublings = (power * std::f32::consts::LOG2_E).fast_round_int();
        let whole = f32x8::from_i32x8(doublings);
        let rest = power - whole * LN_2[0] - whole * LN_2[1];
        // Taylor's series, in pairs of terms that do not wait for each other.
        let (square, pair) = (rest * rest, |low: f32, high: f32| rest * high + low);
        let tail = pair(1.0 / 2.0, 1.0 / 6.0) + square * (pair(1.0 / 24.0, 1.0 / 120.0) + square * (1.0 / 720.0));
        let scale: f32x8 = wide::bytemuck::cast((doublings + 127) << 23);
        Self(((rest + square * tail + 1.0) * scale) & self.0.simd_gt(f32x8::splat(LEAST_EXPONENT)))
    }
}

macro_rules! lanewise {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for Spectrum {
            type Output = Self;
            #[inline]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }

        impl $operator<f32> for Spectrum {
            type Output = Self;
            #[inline]
            fn $method(self, other: f32) -> Self {
                self.$method(Self::flat(other))
            }
        }
    )*};
}

lanewise!(Add add, Sub sub, Mul mul, Div div);

impl Neg for Spectrum {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl AddAssign for Spectrum {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<Factor> MulAssign<Factor> for Spectrum
where
    Self: Mul<Factor, Output = Self>,
{
    #[inline]
    fn mul_assign(&mut self, other: Factor) {
        *self = *self * other;
    }
}
