//! A path's weight at each wavelength, with spectral MIS (Wilkie et al. 2014).

use crate::spectrum::{LANES, SampledSpectrum};

/// One lane, the hero, makes every choice that depends on wavelength. Any lane might have been the
/// hero, so each is weighed against the mean of the densities with which they would have chosen this path.
#[derive(Debug, Clone, Copy)]
pub struct Throughput {
    /// The path's value over that mean.
    pub weight: SampledSpectrum,
    /// Each lane's own density over that mean.
    shares: SampledSpectrum,
    pub hero: usize,
}

impl Throughput {
    /// Any lane must be as likely to be the `hero`.
    #[inline]
    pub fn new(hero: usize) -> Self {
        Self { weight: SampledSpectrum::ONE, shares: SampledSpectrum::ONE, hero }
    }

    /// Adds an event that has this `value`, and this density had each lane been the hero.
    #[inline]
    pub fn add_event(&mut self, value: SampledSpectrum, density: SampledSpectrum) {
        let shares = self.shares * density;
        let scale = 1.0 / shares.mean().max(f32::MIN_POSITIVE);
        (self.weight, self.shares) = (self.weight * value * scale, shares * scale);
    }

    /// Ends every lane but the hero's, where their paths would part.
    pub fn keep_hero(&mut self) {
        let hero = SampledSpectrum::from_fn(|lane| f32::from(lane == self.hero));
        self.add_event(hero, hero);
        self.shares = hero * LANES as f32;
    }

    /// Whether the hero is all that is left.
    #[inline]
    pub fn is_hero_alone(&self) -> bool {
        self.shares.lane(self.hero) >= LANES as f32
    }
}
