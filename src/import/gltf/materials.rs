//! Converts glTF's materials and their extensions to [`Material`].

use super::diagnostics::Diagnostics;
use super::schema::material::{self as schema, AlphaMode, OptionalTexture, SpecularGlossiness};
use super::textures::TextureCache;
use super::values::{color, fraction, not_negative};
use crate::error::{Error, Result};
use crate::images::Texture;
use crate::import::bitmaps::ALPHA;
use crate::material::{ColorTexture, FloatTexture, Material};
use crate::spectrum::Color;
use glam::Vec3;
use std::cell::RefCell;
use std::collections::BTreeSet;

const RED: usize = 0;
const GREEN: usize = 1;
const BLUE: usize = 2;

/// The reflectance at normal incidence (F0) for the default ior of 1.5.
const DEFAULT_F0: f32 = 0.04;

/// Material `number` of the file. `vertex_alpha` is the least in the meshes that use it.
pub fn convert(
    source: &schema::Material,
    number: usize,
    vertex_alpha: f32,
    textures: &TextureCache,
    diagnostics: &mut Diagnostics,
) -> Result<Material> {
    let name = source.name.clone().filter(|name| !name.is_empty()).unwrap_or_else(|| format!("material_{number}"));
    let converter = MaterialConverter { source, textures, uv_sets: source.uv_sets(), clamped: RefCell::default() };
    let material = Material { name: name.clone(), double_sided: source.double_sided, ..Material::default() };
    let material =
        converter.fill(material, vertex_alpha).map_err(|error| error.within(format!("material `{name}`")))?;
    converter.diagnose(&material, diagnostics);
    for key in converter.clamped.take() {
        diagnostics.warn(format!("material `{name}`: {key} is outside 0 to 1, and is clamped"));
    }
    Ok(material)
}

struct MaterialConverter<'a> {
    source: &'a schema::Material,
    textures: &'a TextureCache<'a>,
    uv_sets: Vec<usize>,
    /// The factors that were out of range.
    clamped: RefCell<BTreeSet<String>>,
}

impl MaterialConverter<'_> {
    fn fraction(&self, key: &str, value: f32) -> Result<f32> {
        fraction(key, value, &mut self.clamped.borrow_mut())
    }

    fn fill(&self, mut material: Material, vertex_alpha: f32) -> Result<Material> {
        let core = &self.source.pbr_metallic_roughness;
        let (factor, map) = match &self.source.extensions.specular_glossiness {
            Some(legacy) => (legacy.diffuse_factor, &legacy.diffuse_texture),
            None => (core.base_color_factor, &core.base_color_texture),
        };
        let [red, green, blue, alpha] = factor.unwrap_or([1.0; 4]);
        material.color = self.tint("baseColorFactor", Some([red, green, blue]), map)?;
        self.coverage(&mut material, self.fraction("the alpha of baseColorFactor", alpha)?, map, vertex_alpha)?;
        if self.source.extensions.unlit.is_some() {
            return Ok(material);
        }
        match &self.source.extensions.specular_glossiness {
            Some(legacy) => self.specular_glossiness(&mut material, legacy)?,
            None => self.metallic_roughness(&mut material)?,
        }
        self.transmission(&mut material)?;
        self.volume(&mut material)?;
        self.emission(&mut material)?;
        let scale = self.source.normal_texture.as_ref().and_then(|map| map.scale).unwrap_or(1.0);
        not_negative("the size of a normal map's scale", scale.abs())?;
        material.normal_map = self.texture(&self.source.normal_texture, false)?.map(|texture| (texture, scale));
        Ok(material)
    }

    /// Alpha that never reduces coverage is dropped, so that a volume with such a mask is still a solid.
    fn coverage(&self, material: &mut Material, alpha: f32, map: &OptionalTexture, vertex_alpha: f32) -> Result<()> {
        let map = self.texture_and_alpha(map, true)?.filter(|&(_, least)| least < u8::MAX);
        let least = alpha * vertex_alpha * map.as_ref().map_or(1.0, |&(_, least)| f32::from(least) / 255.0);
        if self.source.alpha_mode == AlphaMode::Mask {
            material.alpha_cutoff = Some(not_negative("alphaCutoff", self.source.alpha_cutoff.unwrap_or(0.5))?);
        }
        if self.source.alpha_mode != AlphaMode::Opaque && least < material.alpha_cutoff.unwrap_or(1.0) {
            material.alpha = FloatTexture { value: alpha, map: map.map(|(texture, _)| (texture, ALPHA)) };
        }
        // A cutoff above 1 hides everything.
        if material.alpha_cutoff.is_some_and(|cutoff| cutoff > 1.0) {
            (material.alpha, material.alpha_cutoff) = (FloatTexture::constant(0.0), Some(1.0));
        }
        Ok(())
    }

    fn metallic_roughness(&self, material: &mut Material) -> Result<()> {
        let (core, gloss) = (&self.source.pbr_metallic_roughness, &self.source.extensions.specular);
        let packed = &core.metallic_roughness_texture;
        material.metallic = self.factor("metallicFactor", core.metallic_factor.unwrap_or(1.0), packed, BLUE)?;
        material.roughness = self.factor("roughnessFactor", core.roughness_factor.unwrap_or(1.0), packed, GREEN)?;
        let weight = gloss.specular_factor.unwrap_or(1.0);
        material.specular = self.factor("specularFactor", weight, &gloss.specular_texture, ALPHA)?;
        let mut tint = color("specularColorFactor", gloss.specular_color_factor, not_negative)?;
        match self.source.extensions.ior.ior {
            // An ior of 0 means that the specular colour is F0 itself.
            Some(0.0) => tint /= DEFAULT_F0,
            Some(ior) if (1.0..=1000.0).contains(&ior) => material.ior = ior,
            Some(ior) => return Err(Error::new(format!("ior is {ior}, and must be from 1 to 1000"))),
            None => {}
        }
        material.specular_color = self.color_texture(tint, &gloss.specular_color_texture)?;
        Ok(())
    }

    /// The legacy specular-glossiness model is a dielectric with a given F0, and roughness 1 − glossiness.
    fn specular_glossiness(&self, material: &mut Material, legacy: &SpecularGlossiness) -> Result<()> {
        let packed = &legacy.specular_glossiness_texture;
        material.specular = FloatTexture::constant(1.0);
        let reflectance = color("specularFactor", legacy.specular_factor, |key, value| self.fraction(key, value))?;
        material.specular_color = self.color_texture(reflectance / DEFAULT_F0, packed)?;
        let glossiness = self.fraction("glossinessFactor", legacy.glossiness_factor.unwrap_or(1.0))?;
        material.roughness = match self.texture_and_alpha(packed, false)?.filter(|&(_, least)| least < u8::MAX) {
            None => FloatTexture::constant(1.0 - glossiness),
            Some((texture, _)) => {
                let bitmap = self.textures.roughness_from_glossiness(&texture.bitmap, glossiness)?;
                FloatTexture { value: 1.0, map: Some((Texture { bitmap, ..texture }, GREEN)) }
            }
        };
        Ok(())
    }

    fn transmission(&self, material: &mut Material) -> Result<()> {
        let schema::Extensions { transmission: clear, diffuse_transmission: diffuse, .. } = &self.source.extensions;
        material.transmission =
            self.factor("transmissionFactor", clear.transmission_factor, &clear.transmission_texture, RED)?;
        let (factor, map) = (diffuse.diffuse_transmission_factor, &diffuse.diffuse_transmission_texture);
        material.diffuse_transmission = self.factor("diffuseTransmissionFactor", factor, map, ALPHA)?;
        if factor > 0.0 {
            let (factor, map) =
                (diffuse.diffuse_transmission_color_factor, &diffuse.diffuse_transmission_color_texture);
            material.diffuse_transmission_color = Some(self.tint("diffuseTransmissionColorFactor", factor, map)?);
        }
        Ok(())
    }

    /// Distances are in the world, whatever the node's scale. Only a thickness above 0 makes a volume.
    fn volume(&self, material: &mut Material) -> Result<()> {
        let schema::Extensions { volume, dispersion, .. } = &self.source.extensions;
        material.thickness = Some(not_negative("thicknessFactor", volume.thickness_factor)?).filter(|&it| it > 0.0);
        material.thin = material.thickness.is_none();
        material.abbe = Some(20.0 / not_negative("dispersion", dispersion.dispersion)?).filter(|abbe| abbe.is_normal());
        let tint = color("attenuationColor", volume.attenuation_color, |key, value| self.fraction(key, value))?;
        // Exporters write the default, infinity, as 0 or as a huge number.
        if let Some(distance) = volume.attenuation_distance.filter(|&distance| distance != 0.0 && distance < 1e12) {
            material.attenuation_distance = not_negative("attenuationDistance", distance)?;
            material.attenuation_color = Color::Rgb(tint);
        }
        Ok(())
    }

    fn emission(&self, material: &mut Material) -> Result<()> {
        let emissive = color("emissiveFactor", Some(self.source.emissive_factor), not_negative)?;
        let strength = self.source.extensions.emissive.emissive_strength.unwrap_or(1.0);
        material.emission_strength = not_negative("emissiveStrength", strength)?;
        // If its texture is missing, a partly emissive surface would emit everywhere, so it emits nothing.
        let color_texture = self.color_texture(emissive, &self.source.emissive_texture)?;
        if color_texture.map.is_some() || self.source.emissive_texture.is_none() {
            material.emission = color_texture;
        }
        Ok(())
    }

    fn diagnose(&self, material: &Material, diagnostics: &mut Diagnostics) {
        let (name, extensions) = (&material.name, &self.source.extensions);
        if extensions.unlit.is_some() {
            diagnostics.note("unlit materials are taken as matte, so that they receive shadows");
        }
        if let Some(set) = self.uv_sets.get(2) {
            diagnostics.warn(format!("material `{name}`: two sets of coordinates are read, and not TEXCOORD_{set}"));
        }
        if material.transmission.value > 0.0 && !material.has_glass() {
            diagnostics
                .warn(format!("material `{name}` has transmission but is metal, so it is opaque: set metallicFactor"));
        }
        if material.has_glass() && !material.thin && material.has_alpha() {
            diagnostics.warn(format!(
                "material `{name}` is a volume with alpha below 1, so it is taken as thin: it bends and absorbs nothing"
            ));
        }
        if material.has_glass() && extensions.specular.specular_factor.is_some_and(|weight| weight < 1.0) {
            diagnostics
                .note(format!("material `{name}` is glass, so it reflects by its ior whatever its specularFactor"));
        }
        let tinted = extensions.volume.attenuation_color.is_some_and(|color| color != [1.0; 3]);
        if tinted && material.has_glass() && (material.thin || material.attenuation_color == Color::WHITE) {
            let lacks = if material.thin { "thicknessFactor" } else { "attenuationDistance" };
            diagnostics
                .warn(format!("material `{name}` has an attenuationColor but no {lacks}, so it absorbs nothing"));
        }
        if tinted && !material.has_glass() && material.diffuse_transmission.value > 0.0 {
            diagnostics
                .warn(format!("material `{name}` transmits only diffusely, as a sheet, so its volume absorbs nothing"));
        }
    }

    fn factor(&self, key: &str, value: f32, map: &OptionalTexture, channel: usize) -> Result<FloatTexture> {
        let value = self.fraction(key, value)?;
        Ok(FloatTexture {
            value,
            map: self.texture(map, false)?.filter(|_| value > 0.0).map(|texture| (texture, channel)),
        })
    }

    fn tint(&self, key: &str, factor: Option<[f32; 3]>, map: &OptionalTexture) -> Result<ColorTexture> {
        self.color_texture(color(key, factor, |key, value| self.fraction(key, value))?, map)
    }

    fn color_texture(&self, rgb: Vec3, map: &OptionalTexture) -> Result<ColorTexture> {
        Ok(ColorTexture { color: Color::Rgb(rgb), map: self.texture(map, true)?.filter(|_| rgb != Vec3::ZERO) })
    }

    fn texture(&self, map: &OptionalTexture, srgb: bool) -> Result<Option<Texture>> {
        Ok(self.texture_and_alpha(map, srgb)?.map(|(texture, _)| texture))
    }

    fn texture_and_alpha(&self, map: &OptionalTexture, srgb: bool) -> Result<Option<(Texture, u8)>> {
        let Some(used) = map else { return Ok(None) };
        let slot = self.uv_sets.iter().take(2).position(|&set| set == used.uv_set());
        slot.map_or(Ok(None), |slot| self.textures.get(used, slot, srgb))
    }
}
