//! The random numbers of one path, by what they are for.

use crate::math::{BELOW_ONE, mix};
use crate::sampling::{Rng, Sobol};
use crate::spectrum::{LANES, SampledWavelengths};
use glam::{Vec2, Vec4, Vec4Swizzles};

/// Past this many turns a path gains nothing from evenly spread numbers, and takes cheaper ones.
const SPREAD_TURNS: u32 = 2;

const START_GROUP: u32 = 0;
const WAVELENGTH_GROUP: u32 = 1;
const FIRST_TURN_GROUP: u32 = 2;

pub struct Draws {
    sobol: Sobol,
    /// For whatever a path needs an unknown number of.
    pub random: Rng,
}

/// How paths choose their wavelengths.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Palette {
    Rgb,
    /// Sets are spread evenly.
    Spectral,
    /// Heroes are spread evenly, since they alone survive dispersion.
    Dispersive,
}

/// The numbers for one flight and the turn that ends it.
pub struct Leg {
    pub direction: Vec2,
    pub distance: f32,
    pub choice: Choice,
}

/// The numbers for lighting one vertex.
pub struct Lighting {
    pub point: Vec2,
    pub pick: f32,
}

/// One number that decides a run of choices: each leaves it spread evenly again for the next.
pub struct Choice {
    value: f32,
    /// The share of the first range that is left, which tells when its bits run out.
    range: f32,
}

impl Draws {
    /// Path `index` of the sequence `seed`.
    #[inline]
    pub fn new(seed: u64, index: u32) -> Self {
        Self { sobol: Sobol::new(seed, index), random: Rng::new(mix(!seed ^ u64::from(index))) }
    }

    /// The numbers of one of `count` paths into which this one splits.
    #[inline]
    pub fn branch(&mut self, number: u32, count: u32) -> Self {
        Self { sobol: self.sobol.branch(number, count), random: self.random.fork() }
    }

    /// Where in its pixel, or its beam, a path starts; and the point of the light that it first uses.
    #[inline]
    pub fn start(&self) -> (Vec2, Vec2) {
        let four = self.sobol.four(START_GROUP);
        (four.xy(), four.zw())
    }

    /// The path's wavelengths, and its hero among them.
    #[inline]
    pub fn wavelengths(&mut self, palette: Palette) -> (&'static SampledWavelengths, usize) {
        let spread = self.sobol.evenly_spaced(WAVELENGTH_GROUP);
        match palette {
            Palette::Rgb => (SampledWavelengths::rgb(), self.hero()),
            Palette::Spectral => (SampledWavelengths::sample(spread), self.hero()),
            Palette::Dispersive => {
                let hero = (spread * LANES as f32) as usize;
                (SampledWavelengths::sample(spread * LANES as f32 - hero as f32), hero)
            }
        }
    }

    #[inline]
    pub fn hero(&mut self) -> usize {
        (self.random.one() * LANES as f32) as usize
    }

    #[inline]
    pub fn leg(&mut self, turns: u32) -> Leg {
        Leg::new(self.four(turns, 0))
    }

    /// A leg of cheaper numbers.
    #[inline]
    pub fn idle_leg(&mut self) -> Leg {
        Leg::new(self.random.four())
    }

    #[inline]
    pub fn lighting(&mut self, turns: u32) -> Lighting {
        let four = self.four(turns, 1);
        Lighting { point: four.xy(), pick: four.z }
    }

    /// For lighting a vertex from the sky or from glowing surfaces.
    #[inline]
    pub fn ambient(&mut self, turns: u32) -> Lighting {
        let four = self.four(turns, 2);
        Lighting { point: four.xy(), pick: four.z }
    }

    #[inline]
    fn four(&mut self, turns: u32, purpose: u32) -> Vec4 {
        if turns < SPREAD_TURNS { self.sobol.four(FIRST_TURN_GROUP + 3 * turns + purpose) } else { self.random.four() }
    }
}

impl Leg {
    #[inline]
    fn new(four: Vec4) -> Self {
        Self { direction: four.xy(), distance: four.w, choice: Choice { value: four.z, range: 1.0 } }
    }
}

impl Choice {
    /// True with this `chance`.
    #[inline]
    pub fn take(&mut self, chance: f32, random: &mut Rng) -> bool {
        const WORN_OUT: f32 = 1.0 / 1024.0;
        if chance >= 1.0 || chance <= 0.0 {
            return chance >= 1.0;
        }
        if self.range < WORN_OUT {
            *self = Self { value: random.one(), range: 1.0 };
        }
        let taken = self.value < chance;
        let (start, width) = if taken { (0.0, chance) } else { (chance, 1.0 - chance) };
        *self = Self { value: ((self.value - start) / width).min(BELOW_ONE), range: self.range * width };
        taken
    }
}
