//! A material's colours, made ready to be read at a path's wavelengths.

use crate::error::{Error, Result};
use crate::limits;
use crate::material::Material;
use crate::medium::Medium;
use crate::spectrum::{SampledSpectrum, SampledWavelengths, Spectrum};

/// The Fraunhofer d, F and C lines, in nanometres.
const LINES: [f32; 3] = [587.56, 486.13, 656.27];

#[derive(Debug, Clone)]
pub struct CompiledMaterial {
    pub color: Spectrum,
    pub diffuse_transmission_color: Option<Spectrum>,
    pub specular_color: Spectrum,
    pub emission: Option<Spectrum>,
    /// What fills it, unless that is clear.
    pub medium: Option<Medium>,
    pub scatters: bool,
    pub peak_density: f32,
    pub ior: f32,
    /// B in Cauchy's n = A + B / λ², in nm².
    pub dispersion: f32,
    /// Whether anything varies over its surface.
    pub is_textured: bool,
    /// Whether it is glass all over and gives no light.
    pub is_plain_glass: bool,
}

impl CompiledMaterial {
    pub fn new(material: &Material) -> Self {
        // Black is taken as this dark, which keeps the coefficient finite.
        const DARKEST: f32 = 1e-12;
        let per_metre = |left: f32| -left.clamp(DARKEST, 1.0).ln() / material.attenuation_distance;
        let medium = material.is_solid().then(|| Medium {
            absorption: Spectrum::reflectance(&material.attenuation_color).map(per_metre),
            scattering: Spectrum::coefficient(&material.scattering),
            anisotropy: material.anisotropy.clamp(-0.9999, 0.9999),
        });
        let spread = LINES[1].powi(-2) - LINES[2].powi(-2);
        let emission = Spectrum::emission(&material.emission.color, material.emission_strength);
        Self {
            color: Spectrum::reflectance(&material.color.color),
            diffuse_transmission_color: material
                .diffuse_transmission_color
                .as_ref()
                .map(|paint| Spectrum::reflectance(&paint.color)),
            specular_color: Spectrum::coefficient(&material.specular_color.color),
            is_plain_glass: material.is_all_glass() && emission.is_zero(),
            emission: Some(emission).filter(|curve| !curve.is_zero()),
            scatters: medium.as_ref().is_some_and(|medium| !medium.scattering.is_zero()),
            medium: medium.filter(|medium| !(medium.absorption.is_zero() && medium.scattering.is_zero())),
            peak_density: material.density.as_ref().map_or(1.0, |grid| grid.values.iter().copied().fold(0.0, f32::max)),
            ior: material.ior,
            dispersion: material.abbe.map_or(0.0, |abbe| (material.ior - 1.0) / abbe / spread),
            is_textured: material.is_textured(),
        }
    }

    /// Whether a sheet of it only tints.
    #[inline]
    pub fn is_filter(&self) -> bool {
        self.is_plain_glass && self.ior == 1.0
    }

    /// Whether its surface neither bends, tints nor gives light.
    pub fn is_invisible(&self) -> bool {
        self.is_filter() && self.dispersion == 0.0 && !self.is_textured && matches!(self.color, Spectrum::Flat(1.0))
    }

    /// Refuses uneven smoke too thick to track across `size` metres: a ray takes a step for each free path.
    pub fn check_depth(&self, material: &Material, size: f32) -> Result<()> {
        let Some(medium) = self.medium.as_ref().filter(|_| material.density.is_some()) else { return Ok(()) };
        let depth = (medium.absorption.peak() + medium.scattering.peak()) * self.peak_density * size;
        if depth <= limits::SMOKE_DEPTH {
            return Ok(());
        }
        let message = format!(
            "the smoke `{}` is {depth:.0} free paths across, and the limit is {}",
            material.name,
            limits::SMOKE_DEPTH
        );
        Err(Error::limit(message).with_fix("lower its `scattering`, or raise its `attenuation_distance`"))
    }

    #[inline]
    pub fn ior_at(&self, wavelengths: &SampledWavelengths) -> SampledSpectrum {
        let inverse_square = SampledSpectrum::ONE / (wavelengths.nanometres * wavelengths.nanometres);
        // An extreme Abbe number must not take the far red's index to 0.
        ((inverse_square - LINES[0].powi(-2)) * self.dispersion + self.ior).at_least(0.1)
    }
}
