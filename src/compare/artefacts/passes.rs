//! A shadow pass beside the true one, and how they differ at and around a pixel.

use crate::images::Image;
use crate::math::luminance;
use glam::{IVec2, Vec3};

/// A difference in the pass that can be seen.
pub const VISIBLE: f32 = 0.1;

pub const AROUND: [IVec2; 8] =
    [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y, IVec2::ONE, IVec2::NEG_ONE, IVec2::new(1, -1), IVec2::new(-1, 1)];

/// Both passes are clipped to [0, 1], since a missing caustic is none of the artefacts.
pub struct Passes<'a> {
    pub truth: &'a Image,
    pub test: &'a Image,
    pub weights: &'a [f32],
    /// A pixel with no more weight than this is too dim to count.
    pub least_weight: f32,
}

impl Passes<'_> {
    #[inline]
    pub(super) fn counts(&self, pixel: usize) -> bool {
        self.weights[pixel] > self.least_weight
    }

    #[inline]
    pub(super) fn true_rgb(&self, pixel: usize) -> Vec3 {
        self.truth.rgb[pixel].clamp(Vec3::ZERO, Vec3::ONE)
    }

    #[inline]
    pub(super) fn test_rgb(&self, pixel: usize) -> Vec3 {
        self.test.rgb[pixel].clamp(Vec3::ZERO, Vec3::ONE)
    }

    /// How much brighter the test is than the truth.
    #[inline]
    pub(super) fn excess(&self, pixel: usize) -> f32 {
        if self.counts(pixel) { luminance(self.test_rgb(pixel) - self.true_rgb(pixel)) } else { 0.0 }
    }

    /// 1 where the test is visibly too bright, −1 where it is too dark, and else 0.
    #[inline]
    pub(super) fn sign(&self, pixel: usize) -> i8 {
        let excess = self.excess(pixel);
        i8::from(excess > VISIBLE) - i8::from(excess < -VISIBLE)
    }

    /// The pixel at `offset` from `pixel`, if that is in the image.
    #[inline]
    pub(super) fn beside(&self, pixel: usize, offset: IVec2) -> Option<usize> {
        let (width, height) = (self.truth.width as u32, self.truth.height as u32);
        let (x, y) = (
            (pixel as u32 % width).wrapping_add_signed(offset.x),
            (pixel as u32 / width).wrapping_add_signed(offset.y),
        );
        (x < width && y < height).then(|| (y * width + x) as usize)
    }

    pub(super) fn neighbours(&self, pixel: usize) -> impl Iterator<Item = usize> {
        AROUND.iter().filter_map(move |&offset| self.beside(pixel, offset))
    }

    /// The least and the greatest true colour of the pixels that count, in eight directions up to `radius`.
    pub(super) fn true_range(&self, pixel: usize, radius: i32) -> (Vec3, Vec3) {
        let mut range = (self.true_rgb(pixel), self.true_rgb(pixel));
        for distance in (1..=radius).rev().step_by((radius as usize).div_ceil(3)) {
            for other in AROUND.iter().filter_map(|offset| self.beside(pixel, offset * distance)) {
                if self.counts(other) {
                    range = (range.0.min(self.true_rgb(other)), range.1.max(self.true_rgb(other)));
                }
            }
        }
        range
    }

    /// This share of the image's height, in pixels, and at least `least`.
    pub(super) fn length(&self, share: f32, least: u16) -> u16 {
        ((share * self.truth.height as f32) as u16).max(least)
    }
}
