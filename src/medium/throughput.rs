//! A path's throughput at each wavelength, with spectral MIS (Wilkie et al. 2014).

use crate::spectrum::{LANES, SampledSpectrum};

/// One lane, the hero, makes every choice that depends on wavelength. Any lane might have been the
/// hero, so each is weighed against the mean of the pdfs with which they would have chosen this path.
#[derive(Debug, Clone, Copy)]
pub struct Throughput {
    /// The path's value over that mean.
    pub weight: SampledSpectrum,
    /// Each lane's own pdf over that mean.
    pdf_ratios: SampledSpectrum,
    pub hero: usize,
}

impl Throughput {
    /// Any lane must be as likely to be the `hero`.
    #[inline(always)]
    pub fn new(hero: usize) -> Self {
        Self { weight: SampledSpectrum::ONE, pdf_ratios: SampledSpectrum::ONE, hero }
    }

    /// Adds an event that has this `value`, and this `pdf` had each lane been the hero.
    #[inline(always)]
    pub fn add_event(&mut self, value: SampledSpectrum, pdf: SampledSpectrum) {
        let pdf_ratios = self.pdf_ratios * pdf;
        let scale = 1.0 / pdf_ratios.mean().max(f32::MIN_POSITIVE);
        (self.weight, self.pdf_ratios) = (self.weight * value * scale, pdf_ratios * scale);
    }

    /// Ends every wavelength but the hero, where dispersion would part their paths.
    pub fn terminate_secondary(&mut self) {
        let hero = SampledSpectrum::from_fn(|lane| f32::from(lane == self.hero));
        self.add_event(hero, hero);
        self.pdf_ratios = hero * LANES as f32;
    }

    /// Makes what follows an estimate of its own, with a new `hero`.
    #[inline(always)]
    pub fn restart(&mut self, hero: usize) {
        *self = Self { weight: self.weight, ..Self::new(hero) };
    }

    /// Whether the hero is all that is left.
    #[inline(always)]
    pub fn secondary_terminated(&self) -> bool {
        self.pdf_ratios.lane(self.hero) >= LANES as f32
    }
}
