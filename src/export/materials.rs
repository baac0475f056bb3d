//! Converts [`Material`] to glTF's material and its extensions.

use super::glb::GlbBuilder;
use super::textures::{ChannelSources, TexturePacker};
use crate::images::Texture;
use crate::material::{ColorTexture, FloatTexture, Material};
use crate::spectrum::Color;
use glam::Vec3;
use serde_json::{Value, json};
use std::collections::HashMap;

/// A material, with the properties that glTF stores in it although they depend on the mesh.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct MaterialVariant {
    material: usize,
    thickness_bits: Option<u32>,
    blended: bool,
}

impl MaterialVariant {
    pub fn new(index: usize, material: &Material, smallest_extent: f32, vertex_alpha: bool) -> Self {
        // A thickness of 0 would make it a pane.
        let thickness = material.thickness.unwrap_or(smallest_extent).max(1e-6);
        let thickness_bits = material.is_solid().then(|| thickness.to_bits());
        Self { material: index, thickness_bits, blended: material.has_alpha() || vertex_alpha }
    }
}

#[derive(Default)]
pub struct MaterialTable {
    written: HashMap<MaterialVariant, (usize, usize)>,
    pub textures: TexturePacker,
}

impl MaterialTable {
    /// The index of `material` in the file, and how many sets of texture coordinates it needs.
    pub fn add(&mut self, glb: &mut GlbBuilder, material: &Material, variant: MaterialVariant) -> (usize, usize) {
        *self.written.entry(variant).or_insert_with(|| {
            let mut writer =
                MaterialWriter { glb, textures: &mut self.textures, material, json: json!({}), uv_sets: 0 };
            writer.surface(variant.blended);
            writer.specular();
            writer.transmission();
            writer.emission();
            if let Some(bits) = variant.thickness_bits {
                writer.volume(f32::from_bits(bits));
            }
            (writer.glb.push("materials", writer.json), writer.uv_sets)
        })
    }
}

struct MaterialWriter<'a> {
    glb: &'a mut GlbBuilder,
    textures: &'a mut TexturePacker,
    material: &'a Material,
    json: Value,
    uv_sets: usize,
}

impl MaterialWriter<'_> {
    fn surface(&mut self, blended: bool) {
        let Material { name, color, alpha, alpha_cutoff, roughness, metallic, normal_map, .. } = self.material;
        let [red, green, blue, _] = rgb_of(color);
        let mut normals = Value::Null;
        if let Some((texture, scale)) = normal_map {
            normals = self.texture([Some((texture, 0)), Some((texture, 1)), Some((texture, 2)), None], false);
            normals["scale"] = (*scale).into();
        }
        self.json = json!({
            "name": name,
            "doubleSided": self.material.double_sided,
            "alphaMode": if alpha_cutoff.is_some() { Some("MASK") } else { blended.then_some("BLEND") },
            "alphaCutoff": alpha_cutoff,
            "normalTexture": normals,
            "pbrMetallicRoughness": {
                "baseColorFactor": self.tint(&color.color).extend(alpha.value).to_array(),
                "baseColorTexture": self.texture([red, green, blue, channel_of(alpha)], true),
                "metallicFactor": metallic.value,
                "roughnessFactor": roughness.value,
                "metallicRoughnessTexture": self.texture([None, channel_of(roughness), channel_of(metallic), None], false),
            },
        });
    }

    fn specular(&mut self) {
        let Material { ior, specular, specular_color, transmission, .. } = self.material;
        if *ior != 1.5 {
            self.extend("KHR_materials_ior", json!({"ior": ior}));
        }
        // In glTF `specular` dims the reflection of glass too, so what is all glass keeps the default.
        let all_glass = transmission.value == 1.0 && transmission.map.is_none();
        let plain = specular.value == 1.0 && specular.map.is_none() && specular_color.map.is_none();
        if all_glass || (plain && specular_color.color == Color::WHITE) {
            return;
        }
        let extension = json!({
            "specularFactor": specular.value,
            "specularTexture": self.texture([None, None, None, channel_of(specular)], false),
            "specularColorFactor": specular_color.color.rgb().max(Vec3::ZERO).to_array(),
            "specularColorTexture": self.texture(rgb_of(specular_color), true),
        });
        self.extend("KHR_materials_specular", extension);
    }

    fn transmission(&mut self) {
        let Material { transmission, diffuse_transmission: diffuse, diffuse_transmission_color, color, .. } =
            self.material;
        if transmission.value > 0.0 {
            let texture = self.texture([channel_of(transmission), None, None, None], false);
            let glass = json!({"transmissionFactor": transmission.value, "transmissionTexture": texture});
            self.extend("KHR_materials_transmission", glass);
        }
        if diffuse.value > 0.0 {
            let tint = diffuse_transmission_color.as_ref().unwrap_or(color);
            let leaf = json!({
                "diffuseTransmissionFactor": diffuse.value,
                "diffuseTransmissionTexture": self.texture([None, None, None, channel_of(diffuse)], false),
                "diffuseTransmissionColorFactor": self.tint(&tint.color).to_array(),
                "diffuseTransmissionColorTexture": self.texture(rgb_of(tint), true),
            });
            self.extend("KHR_materials_diffuse_transmission", leaf);
        }
    }

    fn volume(&mut self, thickness: f32) {
        let Material { name, attenuation_color, attenuation_distance, scattering, density, abbe, .. } = self.material;
        let mut transmittance = self.tint(attenuation_color);
        if *scattering != Color::BLACK {
            self.glb.unsupported("scattering: what is scattered is absorbed instead", name);
            transmittance *= (-scattering.rgb().max(Vec3::ZERO) * *attenuation_distance).exp();
        }
        if let Some(grid) = density {
            self.glb.unsupported("a heterogeneous medium: it has its mean density throughout", name);
            transmittance = transmittance.powf(grid.mean());
        }
        let mut volume = json!({"thicknessFactor": thickness});
        if transmittance != Vec3::ONE {
            volume["attenuationColor"] = json!(transmittance.to_array());
            volume["attenuationDistance"] = json!(attenuation_distance);
        }
        self.extend("KHR_materials_volume", volume);
        if let Some(abbe) = abbe {
            self.extend("KHR_materials_dispersion", json!({"dispersion": 20.0 / abbe}));
        }
    }

    fn emission(&mut self) {
        let Material { name, emission, emission_strength, .. } = self.material;
        let (color, strength) = emissive_factor(self.glb, &emission.color, *emission_strength, name);
        if strength == 0.0 {
            return;
        }
        self.json["emissiveFactor"] = json!(color);
        self.json["emissiveTexture"] = self.texture(rgb_of(emission), true);
        if strength != 1.0 {
            self.extend("KHR_materials_emissive_strength", json!({"emissiveStrength": strength}));
        }
    }

    fn tint(&mut self, color: &Color) -> Vec3 {
        if !matches!(color, Color::Rgb(_)) {
            self.glb.unsupported(SPECTRA, &self.material.name);
        }
        color.rgb().clamp(Vec3::ZERO, Vec3::ONE)
    }

    /// A reference to a texture that has `channels`, or null if there are none.
    fn texture(&mut self, channels: ChannelSources, srgb: bool) -> Value {
        let reference = self.textures.add(self.glb, channels, srgb, &self.material.name);
        self.uv_sets = self.uv_sets.max(reference["texCoord"].as_u64().map_or(0, |set| set as usize + 1));
        reference
    }

    fn extend(&mut self, name: &'static str, content: Value) {
        self.glb.extend(&mut self.json, name, content);
    }
}

const SPECTRA: &str = "spectra: they are the nearest sRGB colours";

/// An emitted colour with no channel above 1, as glTF wants, and the strength that goes with it.
pub fn emissive_factor(glb: &mut GlbBuilder, color: &Color, strength: f32, name: &str) -> ([f32; 3], f32) {
    if !matches!(color, Color::Rgb(_)) {
        glb.unsupported(SPECTRA, name);
    }
    let rgb = color.emission_rgb().max(Vec3::ZERO);
    let peak = rgb.max_element().max(1.0);
    ((rgb / peak).to_array(), if rgb == Vec3::ZERO { 0.0 } else { strength * peak })
}

fn channel_of(factor: &FloatTexture) -> Option<(&Texture, usize)> {
    factor.map.as_ref().map(|(texture, channel)| (texture, *channel))
}

fn rgb_of(texture: &ColorTexture) -> ChannelSources<'_> {
    [0, 1, 2, 3].map(|channel| texture.map.as_ref().filter(|_| channel < 3).map(|texture| (texture, channel)))
}
