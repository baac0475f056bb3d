//! Transmittance and free-flight sampling along one segment of a ray.

use super::majorant::MajorantGrid;
use super::throughput::Throughput;
use crate::geometry::Ray;
use crate::sampling::Rng;
use crate::spectrum::{SampledSpectrum, SampledWavelengths, Spectrum};
use std::sync::Arc;

/// Coefficients are per metre, at a density of 1.
#[derive(Debug, Clone)]
pub struct Medium {
    pub absorption: Spectrum,
    pub scattering: Spectrum,
    /// The mean of that over the wavelengths and the volume, for heuristics. 0 if it does not scatter.
    pub mean_scattering: f32,
    pub anisotropy: f32,
    /// `None` if it is homogeneous.
    pub grid: Option<Arc<MajorantGrid>>,
}

/// A part of a ray that lies in one medium.
#[derive(Clone, Copy)]
pub struct MediumSegment<'a> {
    /// The solid that the medium fills.
    pub object: u32,
    pub medium: &'a Medium,
    pub length: f32,
    pub grid: Option<GridRay<'a>>,
}

/// A segment of a heterogeneous medium.
#[derive(Clone, Copy)]
pub struct GridRay<'a> {
    pub grid: &'a MajorantGrid,
    /// In the grid's unit cube, by metres from the segment's start.
    pub ray: Ray,
}

impl Medium {
    /// The free-flight distance that `u` gives the `hero` wavelength, if the medium is homogeneous.
    #[inline(always)]
    pub fn free_flight(&self, wavelengths: &SampledWavelengths, hero: usize, u: f32) -> f32 {
        let scattering = self.scattering.at(wavelengths).lane(hero);
        if scattering > 0.0 { optical_depth(u) / scattering } else { f32::INFINITY }
    }
}

impl MediumSegment<'_> {
    /// Its first `length` metres.
    #[inline(always)]
    pub fn truncated(&self, length: f32) -> Self {
        Self { length, ..*self }
    }

    /// The scattering coefficient at `t`.
    #[inline(always)]
    pub fn scattering_at(&self, t: f32, wavelengths: &SampledWavelengths) -> SampledSpectrum {
        self.medium.scattering.at(wavelengths) * self.grid.map_or(1.0, |grid| grid.density_at(t))
    }

    /// Beer-Lambert in a homogeneous medium, and ratio tracking in a heterogeneous one (Novák, Selle and Jarosz 2014).
    #[inline(always)]
    pub fn transmittance(&self, wavelengths: &SampledWavelengths, rng: &mut Rng) -> SampledSpectrum {
        let extinction = self.medium.absorption.at(wavelengths) + self.medium.scattering.at(wavelengths);
        match &self.grid {
            Some(grid) => grid.ratio_track(self.length, extinction, rng),
            None => (extinction * -self.length).exp(),
        }
    }

    /// Weighs a path by a free flight of `distance` in a homogeneous medium, and says whether it scatters before the
    /// segment ends. Only scattering is sampled: absorption lowers the throughput.
    #[inline(always)]
    pub fn apply_free_flight(
        &self,
        distance: f32,
        throughput: &mut Throughput,
        wavelengths: &SampledWavelengths,
    ) -> bool {
        let (scatters, flown) = (distance < self.length, distance.min(self.length));
        let absorbed = (self.medium.absorption.at(wavelengths) * -flown).exp();
        if let Spectrum::Flat(_) = self.medium.scattering {
            // Every wavelength has the same pdf, so all but the absorption cancels.
            throughput.weight *= absorbed;
        } else {
            let scattering = self.medium.scattering.at(wavelengths);
            let pdf = (scattering * -flown).exp() * if scatters { scattering } else { SampledSpectrum::ONE };
            throughput.add_event(absorbed * pdf, pdf);
        }
        scatters
    }

    /// Samples the distance to the next scattering in a heterogeneous medium, by delta tracking with spectral MIS
    /// (Miller, Georgiev and Jarosz 2019). `None` if the path leaves the segment.
    pub fn delta_track(
        &self,
        throughput: &mut Throughput,
        wavelengths: &SampledWavelengths,
        u: f32,
        rng: &mut Rng,
    ) -> Option<f32> {
        let scattering = self.medium.scattering.at(wavelengths);
        let extinction = scattering + self.medium.absorption.at(wavelengths);
        let mut collisions = Collisions::new(self.grid.as_ref()?, self.length, extinction);
        let mut u = u;
        while let Some((t, density)) = collisions.next(u).filter(|_| !throughput.weight.is_zero()) {
            let (real, draws) = (scattering * density, rng.two());
            if draws.x < real.lane(throughput.hero) {
                throughput.add_event(real, real);
                return Some(t);
            }
            if density > 0.0 {
                throughput.add_event(SampledSpectrum::ONE - extinction * density, SampledSpectrum::ONE - real);
                throughput.weight *= russian_roulette(throughput.weight, rng);
            }
            u = draws.y;
        }
        None
    }
}

impl GridRay<'_> {
    #[inline]
    fn density_at(&self, t: f32) -> f32 {
        self.grid.density.at(self.ray.at(t))
    }

    fn ratio_track(&self, length: f32, extinction: SampledSpectrum, rng: &mut Rng) -> SampledSpectrum {
        let (mut collisions, mut transmittance) = (Collisions::new(self, length, extinction), SampledSpectrum::ONE);
        while let Some((_, density)) = collisions.next(rng.one()).filter(|_| !transmittance.is_zero()) {
            transmittance *= SampledSpectrum::ONE - extinction * density;
            transmittance *= russian_roulette(transmittance, rng);
        }
        transmittance
    }
}

/// Tentative collisions along a ray, under a piecewise-constant majorant.
struct Collisions<'a> {
    along: &'a GridRay<'a>,
    length: f64,
    /// A little above the greatest, so that no weight is rounded below 0.
    extinction: f32,
    t: f64,
    /// The greatest density from `t` to `cell_end`.
    max_density: f32,
    cell_end: f64,
}

impl<'a> Collisions<'a> {
    fn new(along: &'a GridRay<'a>, length: f32, extinction: SampledSpectrum) -> Self {
        let extinction = extinction.peak() * 1.001;
        Self { along, length: length.into(), extinction, t: 0.0, max_density: 0.0, cell_end: 0.0 }
    }

    /// The next one's distance, and the density there over the majorant.
    #[inline(always)]
    fn next(&mut self, u: f32) -> Option<(f32, f32)> {
        let mut depth = f64::from(optical_depth(u));
        loop {
            let majorant = self.max_density * self.extinction;
            let in_cell = f64::from(majorant) * (self.cell_end - self.t);
            if depth < in_cell {
                self.t += depth / f64::from(majorant);
                return Some((self.t as f32, self.along.density_at(self.t as f32).min(self.max_density) / majorant));
            }
            if self.cell_end >= self.length {
                return None;
            }
            (depth, self.t) = (depth - in_cell, self.cell_end);
            let (origin, direction) = (self.along.ray.origin.as_dvec3(), self.along.ray.direction.as_dvec3());
            let (max_density, length) = self.along.grid.ahead(origin + direction * self.t, direction, self.extinction);
            (self.max_density, self.cell_end) = (max_density, (self.t + length).max(self.t.next_up()).min(self.length));
        }
    }
}

#[inline(always)]
fn optical_depth(u: f32) -> f32 {
    -(1.0 - u).ln()
}

/// For tracking that has all but died out: 0, or the factor that makes up for it.
#[inline]
fn russian_roulette(weight: SampledSpectrum, rng: &mut Rng) -> f32 {
    const THRESHOLD: f32 = 1e-3;
    if weight.peak() >= THRESHOLD { 1.0 } else { 2.0 * f32::from(rng.one() < 0.5) }
}
