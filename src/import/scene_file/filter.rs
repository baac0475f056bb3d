//! `filter`: glass whose transmittance at normal incidence matches a spectrophotometer's measurement.

use super::keys::{FilterKeys, MaterialKeys};
use super::reader::{SceneReader, either};
use crate::bsdf::fresnel;
use crate::error::{Error, Result};
use crate::import::deserializer::Spanned;
use crate::import::spectrum::{ColorRole, VISIBLE};
use crate::material::{ColorTexture, FloatTexture, Material};
use crate::spectrum::Color;

/// How far a measurement may exceed the Fresnel limit without a warning.
const NOISE: f32 = 0.02;

impl SceneReader<'_> {
    /// Turns `material`, whose `thin` and `ior` are already set, into the measured glass.
    pub(super) fn filter(
        &mut self,
        material: &mut Material,
        sheet: &Spanned<FilterKeys>,
        keys: &MaterialKeys,
    ) -> Result<()> {
        if let Some(color) = &keys.color {
            return Err(self.at(color, either("color", "filter")));
        }
        if let Some(color) = &keys.attenuation_color {
            return Err(self.at(color, either("attenuation_color", "filter")));
        }
        let measured = self.spectrum(&sheet.spectrum, ColorRole::Fraction, sheet)?;
        let tint = if sheet.internal == Some(true) { measured } else { self.without_fresnel(measured, material) };
        material.transmission = FloatTexture::constant(1.0);
        (material.metallic, material.roughness) = (FloatTexture::constant(0.0), FloatTexture::constant(0.0));
        if material.alpha_cutoff.is_none() {
            material.alpha = FloatTexture::constant(1.0);
        }
        if material.thin {
            material.color = ColorTexture::constant(tint);
            return Ok(());
        }
        let Some(thickness) = sheet.thickness else {
            let error = Error::new("the `filter` of a solid needs the measured sheet's thickness");
            return Err(self.at(sheet, error.with_fix("add `thickness = 0.003` to it, in metres")));
        };
        material.color = ColorTexture::constant(Color::WHITE);
        (material.attenuation_color, material.attenuation_distance) = (tint, thickness.0 as f32);
        Ok(())
    }

    fn without_fresnel(&mut self, measured: Color, material: &Material) -> Color {
        let Color::Spectrum(points) = &measured else { return measured };
        let reflectance = fresnel::f0(material.ior);
        let clear = (1.0 - reflectance) / (1.0 + reflectance);
        if points.iter().any(|&(nm, passed)| VISIBLE.contains(&f64::from(nm)) && passed > clear + NOISE) {
            self.scene.warnings.push(format!(
                "the filter of material `{}` passes more than the {clear:.3} of clear glass of ior {}, and is capped \
                 there; if the data is internal transmittance, add `internal = true`",
                material.name, material.ior
            ));
        }
        let tint =
            |passed: f32| if material.thin { passed / clear } else { internal_transmittance(passed, reflectance) };
        Color::Spectrum(points.iter().map(|&(nm, passed)| (nm, tint(passed).min(1.0))).collect())
    }
}

/// Solves T = (1 − R)² t / (1 − R² t²), a slab with all its internal reflections, for the internal transmittance t.
fn internal_transmittance(passed: f32, reflectance: f32) -> f32 {
    let faces = (1.0 - reflectance).powi(2);
    2.0 * passed / (faces + faces.hypot(2.0 * passed * reflectance))
}
