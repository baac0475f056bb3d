//! The random numbers of one path: Owen-scrambled Sobol points for its first bounces, and independent numbers after.

use crate::math::{BELOW_ONE, mix};
use crate::sampling::{Rng, Sobol, SplitPoints};
use crate::spectrum::{LANES, SampledWavelengths};
use glam::{Vec2, Vec4, Vec4Swizzles};

/// Past this many bounces, stratification gains nothing.
const STRATIFIED_BOUNCES: u32 = 3;

/// This many batches continue one sequence.
pub const STRATIFIED_BATCHES: u32 = 8;

/// Sobol dimensions come in groups of four. Each bounce has one for each [`Purpose`].
const START_GROUP: u32 = 0;
const WAVELENGTH_GROUP: u32 = 1;
const FIRST_BOUNCE_GROUP: u32 = 2;

#[derive(Clone, Copy)]
enum Purpose {
    Scattering,
    AnalyticLights,
    OtherLights,
    Equiangular,
}

/// Where a batch takes its samples from.
#[derive(Debug, Clone, Copy)]
pub struct BatchSequence {
    pub seed: u64,
    /// How many batches of the same size have used the sequence before it; under [`STRATIFIED_BATCHES`].
    pub position: u32,
}

impl BatchSequence {
    pub fn new(seed: u64) -> Self {
        Self { seed, position: 0 }
    }

    /// A seed that the other batches of the sequence do not share.
    #[inline(always)]
    pub fn own_seed(&self) -> u64 {
        mix(self.seed.wrapping_add(self.position.into()))
    }
}

/// How paths sample their wavelengths.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WavelengthMode {
    Rgb,
    /// Sets of wavelengths are stratified.
    Spectral,
    /// Heroes are stratified, since they alone survive dispersion.
    Dispersive,
}

#[derive(Clone)]
pub struct PathSampler {
    sobol: Sobol,
    /// For whatever a path needs an unknown number of.
    pub rng: Rng,
    bounce: u32,
    /// One number decides each discrete choice of a bounce, and is rescaled to [0, 1) after each.
    choice: f32,
    /// The share of its range that is left, which tells when its bits run out. 0 until it is drawn.
    choice_range: f32,
    /// For the first free flight after the bounce.
    distance: Option<f32>,
}

impl PathSampler {
    /// Path `index` of the sequence `seed`.
    #[inline(always)]
    pub fn new(seed: u64, index: u32) -> Self {
        Self::of(Sobol::new(seed, index), Rng::new(mix(!seed ^ u64::from(index))))
    }

    #[inline(always)]
    fn of(sobol: Sobol, rng: Rng) -> Self {
        Self { sobol, rng, bounce: 0, choice: 0.0, choice_range: 0.0, distance: None }
    }

    /// The sampler of a path that splits off from this one, as path `index` of the sequence `seed`.
    #[inline(always)]
    pub fn split(&mut self, seed: u64, index: u32) -> Self {
        Self::of(Sobol::new(mix(!seed ^ u64::from(self.bounce)), index), self.rng.fork())
    }

    /// Where in its pixel, or its domain, a path starts; and the point of the light that it first uses.
    #[inline(always)]
    pub fn start(&self) -> (Vec2, Vec2) {
        let four = self.sobol.four(START_GROUP);
        (four.xy(), four.zw())
    }

    /// `count` points of the light in place of that one. Its place in the pixel is then the second of [`Self::start`].
    #[inline(always)]
    pub fn light_points(&self, count: u32) -> SplitPoints {
        self.sobol.split(START_GROUP, count)
    }

    /// The number by which `point` chooses its wavelengths.
    #[inline(always)]
    pub fn wavelength_number(point: Sobol) -> f32 {
        point.evenly_spaced(WAVELENGTH_GROUP)
    }

    /// The path's wavelengths, and its hero among them (Wilkie et al. 2014).
    #[inline(always)]
    pub fn wavelengths(&mut self, mode: WavelengthMode) -> (&'static SampledWavelengths, usize) {
        self.wavelengths_of(self.sobol, mode)
    }

    /// The same from another `point`, which other paths may share.
    #[inline(always)]
    pub fn wavelengths_of(&mut self, point: Sobol, mode: WavelengthMode) -> (&'static SampledWavelengths, usize) {
        let u = Self::wavelength_number(point);
        match mode {
            WavelengthMode::Rgb => (SampledWavelengths::rgb(), self.hero()),
            WavelengthMode::Spectral => (SampledWavelengths::sample(u), self.hero()),
            WavelengthMode::Dispersive => {
                let hero = (u * LANES as f32) as usize;
                (SampledWavelengths::sample(u * LANES as f32 - hero as f32), hero)
            }
        }
    }

    #[inline(always)]
    pub fn hero(&mut self) -> usize {
        (self.rng.one() * LANES as f32) as usize
    }

    /// Begins the next bounce, and returns the numbers for its direction.
    #[inline(always)]
    pub fn next_bounce(&mut self) -> Vec2 {
        self.bounce += 1;
        self.draw_bounce()
    }

    /// True with this `probability`.
    #[inline(always)]
    pub fn choose(&mut self, probability: f32) -> bool {
        if probability >= 1.0 || probability <= 0.0 {
            return probability >= 1.0;
        }
        let chosen = self.peek_choice() < probability;
        let (start, width) = if chosen { (0.0, probability) } else { (probability, 1.0 - probability) };
        (self.choice, self.choice_range) = (((self.choice - start) / width).min(BELOW_ONE), self.choice_range * width);
        chosen
    }

    /// All that is left of the number for choices.
    #[inline(always)]
    pub fn take_choice(&mut self) -> f32 {
        let choice = self.peek_choice();
        self.choice_range = f32::MIN_POSITIVE;
        choice
    }

    #[inline(always)]
    pub fn distance(&mut self) -> f32 {
        if self.choice_range == 0.0 {
            self.draw_first_flight();
        }
        self.distance.take().unwrap_or_else(|| self.rng.one())
    }

    /// For NEE at the present vertex: a point of a light, the choice of light, and one more number.
    #[inline(always)]
    pub fn analytic_lights(&mut self) -> Vec4 {
        self.four(Purpose::AnalyticLights)
    }

    /// The same for the environment and area lights.
    #[inline(always)]
    pub fn other_lights(&mut self) -> Vec4 {
        self.four(Purpose::OtherLights)
    }

    /// The same for equiangular sampling of the present ray, whose distance takes the last number.
    pub fn equiangular(&mut self) -> Vec4 {
        self.four(Purpose::Equiangular)
    }

    #[inline(always)]
    fn peek_choice(&mut self) -> f32 {
        const WORN_OUT: f32 = 1.0 / 1024.0;
        if self.choice_range == 0.0 {
            self.draw_first_flight();
        } else if self.choice_range < WORN_OUT {
            (self.choice, self.choice_range) = (self.rng.one(), 1.0);
        }
        self.choice
    }

    /// Most first rays have nothing to choose, so their numbers are drawn on demand.
    #[inline(never)]
    fn draw_first_flight(&mut self) {
        self.draw_bounce();
    }

    #[inline(always)]
    fn draw_bounce(&mut self) -> Vec2 {
        let four = self.four(Purpose::Scattering);
        (self.choice, self.choice_range, self.distance) = (four.z, 1.0, Some(four.w));
        four.xy()
    }

    #[inline(always)]
    fn four(&mut self, purpose: Purpose) -> Vec4 {
        if self.bounce < STRATIFIED_BOUNCES {
            self.sobol.four(FIRST_BOUNCE_GROUP + 4 * self.bounce + purpose as u32)
        } else {
            self.rng.four()
        }
    }
}
