//! Independent random numbers.

use crate::math::{GOLDEN_STEP, mix, unit_float};
use glam::{Vec2, Vec4};

/// Independent numbers in [0, 1), from SplitMix64.
#[derive(Debug, Clone)]
pub struct Rng(u64);

impl Rng {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    #[inline(always)]
    pub fn one(&mut self) -> f32 {
        self.two().x
    }

    /// Another stream, independent of this one.
    #[inline(always)]
    pub fn fork(&mut self) -> Self {
        Self(self.bits())
    }

    #[inline(always)]
    fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(GOLDEN_STEP);
        mix(self.0)
    }

    #[inline(always)]
    pub fn two(&mut self) -> Vec2 {
        let bits = self.bits();
        Vec2::new(unit_float((bits >> 32) as u32), unit_float(bits as u32))
    }

    #[inline(always)]
    pub fn four(&mut self) -> Vec4 {
        let (first, second) = (self.two(), self.two());
        Vec4::new(first.x, first.y, second.x, second.y)
    }
}
