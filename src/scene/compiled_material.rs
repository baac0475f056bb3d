//! A material with its colours turned into spectra.

use crate::error::{Error, Result};
use crate::limits;
use crate::material::Material;
use crate::medium::{MajorantGrid, Medium};
use crate::spectrum::{SampledSpectrum, SampledWavelengths, Spectrum};
use std::sync::Arc;

/// The Fraunhofer d, F and C lines, in nanometres.
const LINES: [f32; 3] = [587.56, 486.13, 656.27];

#[derive(Debug, Clone)]
pub struct CompiledMaterial {
    pub source: Material,
    pub color: Spectrum,
    pub diffuse_transmission_color: Option<Spectrum>,
    pub specular_color: Spectrum,
    pub emission: Option<Spectrum>,
    /// What fills it, unless that is clear.
    pub medium: Option<Medium>,
    /// B in Cauchy's n = A + B / λ², in nm².
    pub dispersion: f32,
    /// Whether anything varies over its surface.
    pub is_textured: bool,
    /// Whether it is glass all over and emits nothing.
    pub is_plain_glass: bool,
}

impl CompiledMaterial {
    pub fn new(material: &Material) -> Self {
        let spread = LINES[1].powi(-2) - LINES[2].powi(-2);
        let emission = Spectrum::emission(&material.emission.color, material.emission_strength);
        let diffuse_transmission = material.diffuse_transmission_color.as_ref();
        Self {
            source: material.clone(),
            color: Spectrum::reflectance(&material.color.color),
            diffuse_transmission_color: diffuse_transmission.map(|texture| Spectrum::reflectance(&texture.color)),
            specular_color: Spectrum::coefficient(&material.specular_color.color),
            is_plain_glass: material.is_all_glass() && emission.is_zero(),
            emission: Some(emission).filter(|spectrum| !spectrum.is_zero()),
            medium: material.is_solid().then(|| medium(material)).flatten(),
            dispersion: material.abbe.map_or(0.0, |abbe| (material.ior - 1.0) / abbe / spread),
            is_textured: material.is_textured(),
        }
    }

    pub fn scatters(&self) -> bool {
        self.medium.as_ref().is_some_and(|medium| medium.mean_scattering > 0.0)
    }

    /// Whether a thin surface of it only tints.
    #[inline(always)]
    pub fn is_filter(&self) -> bool {
        self.is_plain_glass && self.source.ior == 1.0
    }

    /// Whether its surface neither scatters, tints nor emits.
    pub fn is_null(&self) -> bool {
        self.is_filter() && self.dispersion == 0.0 && !self.is_textured && matches!(self.color, Spectrum::Flat(1.0))
    }

    /// Refuses a heterogeneous medium too dense to track across `size` metres: a ray takes a step for each free path.
    pub fn check_depth(&self, size: f32) -> Result<()> {
        let Some(Medium { absorption, scattering, grid: Some(grid), .. }) = &self.medium else { return Ok(()) };
        let depth = (absorption.peak() + scattering.peak()) * grid.max() * size;
        if depth <= limits::SMOKE_DEPTH {
            return Ok(());
        }
        let (name, limit) = (&self.source.name, limits::SMOKE_DEPTH);
        Err(Error::limit(format!("the smoke `{name}` is {depth:.0} free paths across, and the limit is {limit}"))
            .with_fix("lower its `scattering`, or raise its `attenuation_distance`"))
    }

    #[inline]
    pub fn ior_at(&self, wavelengths: &SampledWavelengths) -> SampledSpectrum {
        let inverse_square = SampledSpectrum::ONE / (wavelengths.nanometres * wavelengths.nanometres);
        // An extreme Abbe number must not take the far red's index to 0.
        ((inverse_square - LINES[0].powi(-2)) * self.dispersion + self.source.ior).at_least(0.1)
    }
}

/// `None` if it neither absorbs nor scatters.
fn medium(material: &Material) -> Option<Medium> {
    // Per metre: black at any thickness, and still finite.
    const BLACK: f32 = 1e20;
    // A density grid thins a medium out, and must be tracked, so there black is only this dark.
    const DARKEST_IN_GRID: f32 = 1e-12;
    let darkest = if material.density.is_some() { DARKEST_IN_GRID } else { 0.0 };
    let per_metre = |left: f32| (-left.clamp(darkest, 1.0).ln() / material.attenuation_distance).min(BLACK);
    let absorption = Spectrum::reflectance(&material.attenuation_color).map(per_metre);
    let scattering = Spectrum::coefficient(&material.scattering);
    (!(absorption.is_zero() && scattering.is_zero())).then(|| Medium {
        mean_scattering: scattering.mean() * material.density.as_ref().map_or(1.0, |grid| grid.mean()),
        absorption,
        scattering,
        anisotropy: material.anisotropy.clamp(-0.9999, 0.9999),
        grid: material.density.clone().map(|density| Arc::new(MajorantGrid::new(density))),
    })
}
