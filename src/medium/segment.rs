//! Absorption and scattering inside a solid.

use super::{Density, Throughput};
use crate::geometry::Ray;
use crate::sampling::Rng;
use crate::spectrum::{SampledSpectrum, SampledWavelengths, Spectrum};

/// Coefficients per metre, at a density of 1.
#[derive(Debug, Clone)]
pub struct Medium {
    pub absorption: Spectrum,
    pub scattering: Spectrum,
    pub anisotropy: f32,
}

/// A piece of a ray that lies in one medium.
pub struct MediumSegment<'a> {
    /// The solid that the medium fills.
    pub object: u32,
    pub medium: &'a Medium,
    pub length: f32,
    /// For uneven smoke.
    pub density: Option<DensitySegment<'a>>,
}

/// A density along a stretch.
pub struct DensitySegment<'a> {
    pub grid: &'a Density,
    pub peak: f32,
    /// The stretch in the grid's unit cube, by metres from its start.
    pub ray: Ray,
}

impl MediumSegment<'_> {
    /// The share of light that is neither absorbed nor scattered: exact in an even medium, and by
    /// ratio tracking in an uneven one (Novák, Selle and Jarosz 2014).
    #[inline(always)]
    pub fn transmittance(&self, wavelengths: &SampledWavelengths, random: &mut Rng) -> SampledSpectrum {
        let extinction = self.medium.absorption.at(wavelengths) + self.medium.scattering.at(wavelengths);
        match &self.density {
            Some(field) => self.track_ratio(field, extinction, random),
            None => (extinction * -self.length).exp(),
        }
    }

    fn track_ratio(&self, field: &DensitySegment, extinction: SampledSpectrum, random: &mut Rng) -> SampledSpectrum {
        let (majorant, mut through) = (field.majorant(extinction), SampledSpectrum::ONE);
        let mut distance = free_path(majorant, random.one());
        while distance < self.length && !through.is_zero() {
            through *= SampledSpectrum::ONE - extinction * (field.at(distance) / majorant);
            through *= survival(through, random);
            distance += free_path(majorant, random.one());
        }
        through
    }

    /// Follows a path until it scatters, and returns how far that is and the scattering coefficient
    /// there; or to the end. Only scattering is left to chance: absorption lowers the throughput.
    #[inline(always)]
    pub fn fly(
        &self,
        throughput: &mut Throughput,
        wavelengths: &SampledWavelengths,
        first: f32,
        random: &mut Rng,
    ) -> Option<(f32, SampledSpectrum)> {
        let (scattering, absorption) = (self.medium.scattering.at(wavelengths), self.medium.absorption.at(wavelengths));
        let extinction = scattering + absorption;
        if let Some(field) = &self.density {
            return self.track(field, (scattering, extinction), throughput, first, random);
        }
        let free = free_path(scattering.lane(throughput.hero), first);
        let (distance, event) =
            if free < self.length { (free, scattering) } else { (self.length, SampledSpectrum::ONE) };
        if let Spectrum::Flat(_) = self.medium.scattering {
            // Every lane would have scattered alike, so all but the absorption cancels.
            throughput.weight *= (absorption * -distance).exp();
        } else {
            throughput.add_event((extinction * -distance).exp() * event, (scattering * -distance).exp() * event);
        }
        (free < self.length).then_some((distance, scattering))
    }

    /// Delta tracking, with every lane's chance of each null collision (Miller, Georgiev and Jarosz 2019).
    fn track(
        &self,
        field: &DensitySegment,
        (scattering, extinction): (SampledSpectrum, SampledSpectrum),
        throughput: &mut Throughput,
        first: f32,
        random: &mut Rng,
    ) -> Option<(f32, SampledSpectrum)> {
        let majorant = field.majorant(extinction);
        let mut distance = free_path(majorant, first);
        while distance < self.length && !throughput.weight.is_zero() {
            let (density, draws) = (field.at(distance), random.two());
            let scatters = scattering * (density / majorant);
            if draws.x < scatters.lane(throughput.hero) {
                throughput.add_event(scatters, scatters);
                return Some((distance, scattering * density));
            }
            if density > 0.0 {
                throughput.add_event(
                    SampledSpectrum::ONE - extinction * (density / majorant),
                    SampledSpectrum::ONE - scatters,
                );
                throughput.weight *= survival(throughput.weight, random);
            }
            distance += free_path(majorant, draws.y);
        }
        None
    }
}

impl DensitySegment<'_> {
    #[inline]
    fn at(&self, distance: f32) -> f32 {
        self.grid.at(self.ray.at(distance))
    }

    /// A little above the densest, so that no weight is rounded below 0.
    fn majorant(&self, extinction: SampledSpectrum) -> f32 {
        extinction.peak() * self.peak * 1.001
    }
}

#[inline]
fn free_path(per_metre: f32, random: f32) -> f32 {
    if per_metre > 0.0 { -(1.0 - random).ln() / per_metre } else { f32::INFINITY }
}

/// Russian roulette for tracking that has all but died out: 0, or the factor that makes up for it.
#[inline]
fn survival(weight: SampledSpectrum, random: &mut Rng) -> f32 {
    const FAINT: f32 = 1e-3;
    if weight.peak() >= FAINT { 1.0 } else { 2.0 * f32::from(random.one() < 0.5) }
}
