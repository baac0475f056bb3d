//! `alpha-test`: a fragment writes depth if it is opaque enough.

use crate::raster::method::{Casting, Fragment, ShadowMethod, Translucency};
use crate::raster::options::{self as keys, Options};

#[derive(Clone, Copy)]
pub struct AlphaTest {
    /// Overrides every material's own.
    cutoff: Option<f32>,
    /// For a material that has none.
    fallback: f32,
    tests_alpha: bool,
}

impl AlphaTest {
    pub fn new(options: &Options, fallback: f32) -> Self {
        Self { cutoff: options.optional(&keys::CUTOFF), fallback, tests_alpha: options.word(&keys::TEST) == "alpha" }
    }

    /// Alpha or opacity, before the material's cutoff.
    #[inline]
    pub fn tested(&self, fragment: &Fragment) -> f32 {
        if self.tests_alpha { fragment.alpha() } else { fragment.sheet.opacity_at(fragment.alpha()) }
    }
}

impl ShadowMethod for AlphaTest {
    type Value = ();

    fn casting(&self, _: Translucency) -> Casting {
        Casting::Clipped
    }

    #[inline]
    fn keeps(&self, fragment: &Fragment) -> bool {
        self.tested(fragment) >= self.cutoff.or(fragment.cutoff).unwrap_or(self.fallback)
    }
}
