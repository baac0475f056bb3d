//! `[material.NAME]`, and the same keys as changes to a mesh's material.

use super::keys::{DensityKeys, MaterialKeys, WrapName};
use super::reader::{SceneReader, either};
use super::value::{ColorValue, SpectrumValue};
use crate::error::{Error, Result};
use crate::files;
use crate::images::Wrap;
use crate::import::density::{cloud, npy};
use crate::import::deserializer::Spanned;
use crate::import::spectrum::ColorRole;
use crate::import::{bitmaps, stained_glass, vdb};
use crate::material::{ColorTexture, Density, FloatTexture, Material};
use std::sync::Arc;

impl<'a> SceneReader<'a> {
    /// `material` with the changes that `keys` state. The keys that set several things go first, so the others win.
    pub(super) fn material(&mut self, mut material: Material, keys: &'a MaterialKeys) -> Result<Material> {
        material.thin = keys.thin.unwrap_or(material.thin);
        material.ior = keys.ior.map_or(material.ior, |ior| ior.0 as f32);
        if let Some(sheet) = &keys.filter {
            self.filter(&mut material, sheet, keys)?;
        }
        self.set_coverage_and_tint(&mut material, keys)?;
        if keys.alpha_as_glass == Some(true) {
            stained_glass::make_glass(&mut material, &mut self.context.bitmaps)?;
        }
        self.set_surface(&mut material, keys)?;
        self.set_interior(&mut material, keys)?;
        self.scene
            .warnings
            .extend(warnings(&material, keys).map(|warning| format!("material `{}` {warning}", material.name)));
        Ok(material)
    }

    fn set_coverage_and_tint(&mut self, material: &mut Material, keys: &MaterialKeys) -> Result<()> {
        if let Some(color) = &keys.color {
            material.color.color = self.color(color, ColorRole::Fraction)?;
        }
        if let Some(name) = &keys.texture {
            let texture = self.context.bitmaps.texture(&self.texture_files(name)?, true, &mut self.scene)?;
            if self.context.bitmaps.is_blank(&texture.bitmap) {
                self.scene
                    .notes
                    .push(format!("the alpha of {} is 0 everywhere, so it is not taken as opacity", **name));
            }
            material.alpha.map =
                self.context.bitmaps.has_alpha(&texture.bitmap).then(|| (texture.clone(), bitmaps::ALPHA));
            material.color.map = Some(texture);
        }
        if let Some(name) = keys.wrap {
            let wrap = match name {
                WrapName::Repeat => Wrap::Repeat,
                WrapName::Clamp => Wrap::Clamp,
                WrapName::Mirror => Wrap::Mirror,
            };
            let alpha = material.alpha.map.as_mut().map(|(texture, _)| texture);
            material.color.map.iter_mut().chain(alpha).for_each(|texture| texture.wrap = [wrap; 2]);
        }
        material.alpha.value = keys.alpha.map_or(material.alpha.value, |alpha| alpha.0 as f32);
        material.alpha_cutoff = keys.alpha_cutoff.map(|cutoff| cutoff.0 as f32).or(material.alpha_cutoff);
        Ok(())
    }

    fn set_surface(&mut self, material: &mut Material, keys: &MaterialKeys) -> Result<()> {
        // Metal is never glass, and glTF's materials are metal unless they say otherwise.
        if keys.transmission.is_some_and(|share| share.0 > 0.0) && material.metallic.map.is_none() {
            material.metallic.value = 0.0;
        }
        for (factor, stated) in [
            (&mut material.transmission, keys.transmission),
            (&mut material.diffuse_transmission, keys.diffuse_transmission),
            (&mut material.roughness, keys.roughness),
            (&mut material.metallic, keys.metallic),
            (&mut material.specular, keys.specular),
        ] {
            if let Some(share) = stated {
                *factor = FloatTexture::constant(share.0 as f32);
            }
        }
        if let Some(emission) = &keys.emission {
            material.emission = ColorTexture::constant(self.color(emission, ColorRole::Emission)?);
        }
        material.emission_strength = keys.emission_strength.map_or(material.emission_strength, |times| times.0 as f32);
        Ok(())
    }

    fn set_interior(&mut self, material: &mut Material, keys: &'a MaterialKeys) -> Result<()> {
        material.abbe = keys.abbe.map(|abbe| abbe.0 as f32).or(material.abbe);
        material.anisotropy = keys.anisotropy.map_or(material.anisotropy, |mean_cosine| mean_cosine.0 as f32);
        if let Some(distance) = keys.attenuation_distance {
            if let Some(sheet) = &keys.filter {
                return Err(self.at(sheet, either("attenuation_distance", "filter")));
            }
            material.attenuation_distance = distance.0 as f32;
        }
        if let Some(color) = &keys.attenuation_color {
            material.attenuation_color = self.color(color, ColorRole::Fraction)?;
        }
        if let Some(color) = &keys.scattering {
            material.scattering = self.color(color, ColorRole::Coefficient)?;
        }
        if let Some(grid) = &keys.density {
            material.density = Some(self.density(grid)?);
        }
        Ok(())
    }

    fn density(&mut self, keys: &'a Spanned<DensityKeys>) -> Result<Arc<Density>> {
        if let Some(grid) = self.densities.get(&**keys) {
            return Ok(grid.clone());
        }
        let grid = match **keys {
            DensityKeys { file: Some(ref name), noise: None, seed: None, resolution: None } => {
                let path = self.file(name, keys)?;
                self.scene.sources.push(path.clone());
                match &*files::extension(&path) {
                    "vdb" => vdb::read_density(&path, &mut self.scene)?,
                    _ => npy::read(&path)?,
                }
            }
            DensityKeys { file: None, noise: Some(billows), seed, .. } => {
                cloud::grid(billows.0 as f32, seed.unwrap_or(0), keys.cloud_side())
            }
            _ => {
                let error = Error::new("`density` takes either `file`, or `noise` with its `seed` and `resolution`");
                return Err(self.at(keys, error));
            }
        };
        Ok(self.densities.entry(keys).or_insert(Arc::new(grid)).clone())
    }
}

/// Settings that are valid, but probably a mistake.
fn warnings(material: &Material, keys: &MaterialKeys) -> impl Iterator<Item = &'static str> {
    let is_file = |color: &Option<Spanned<ColorValue>>| match color.as_deref() {
        Some(ColorValue::Spectrum(table)) => matches!(table.spectrum, SpectrumValue::File(_)),
        _ => false,
    };
    let measured = is_file(&keys.color) || (material.is_solid() && is_file(&keys.attenuation_color));
    let has_interior = keys.attenuation_color.is_some() || keys.scattering.is_some() || keys.density.is_some();
    let stated_solid = keys.thin == Some(false);
    let stated_holes = keys.alpha.is_some() || keys.texture.is_some();
    [
        (
            measured && material.has_glass() && material.ior > 1.0,
            "tints glass with a spectrum file: a measured sheet's data already holds the loss by reflection, which \
             is now charged twice; write `filter = { spectrum = …, thickness = … }` instead",
        ),
        (
            (stated_solid || stated_holes) && !material.thin && material.has_glass() && material.has_alpha(),
            "is a solid with alpha below 1, so it is taken as thin: it bends and absorbs nothing",
        ),
        (stated_solid && !material.has_glass(), "has `thin = false` but lets no light in; add `transmission = 1`"),
        (
            has_interior && material.thin,
            "is thin, so its absorption and scattering are ignored; a solid needs `transmission = 1` and `thin = false`",
        ),
    ]
    .into_iter()
    .filter_map(|(holds, warning)| holds.then_some(warning))
}
