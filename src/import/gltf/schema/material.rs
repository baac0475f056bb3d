//! Materials, their extensions, and textures.

use super::Index;
use crate::import::options::ImportOptions;
use serde::Deserialize;

/// A material's use of a texture, if it has one.
pub type OptionalTexture = Option<Box<TextureUse>>;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Material {
    pub name: Option<String>,
    pub pbr_metallic_roughness: MetallicRoughness,
    pub normal_texture: OptionalTexture,
    pub emissive_factor: [f32; 3],
    pub emissive_texture: OptionalTexture,
    pub alpha_mode: AlphaMode,
    pub alpha_cutoff: Option<f32>,
    pub double_sided: bool,
    pub extensions: Extensions,
}

impl Material {
    /// The textures that are read, those that matter most to a shadow first.
    pub fn textures(&self) -> impl Iterator<Item = &TextureUse> {
        let Extensions { transmission, diffuse_transmission: diffuse, specular, .. } = &self.extensions;
        let core = &self.pbr_metallic_roughness;
        let (color, finish) = match &self.extensions.specular_glossiness {
            Some(legacy) => (&legacy.diffuse_texture, &legacy.specular_glossiness_texture),
            None => (&core.base_color_texture, &core.metallic_roughness_texture),
        };
        let all = [
            color,
            &transmission.transmission_texture,
            finish,
            &diffuse.diffuse_transmission_texture,
            &diffuse.diffuse_transmission_color_texture,
            &self.emissive_texture,
            &self.normal_texture,
            &specular.specular_texture,
            &specular.specular_color_texture,
        ];
        all.into_iter().filter_map(Option::as_deref)
    }

    /// Each `TEXCOORD_n` that they use, in that order; set 0 if there are none.
    pub fn uv_sets(&self) -> Vec<usize> {
        let mut sets = Vec::new();
        for set in self.textures().map(TextureUse::uv_set) {
            if !sets.contains(&set) {
                sets.push(set);
            }
        }
        if sets.is_empty() { vec![0] } else { sets }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum AlphaMode {
    #[default]
    Opaque,
    Mask,
    Blend,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct MetallicRoughness {
    pub base_color_factor: Option<[f32; 4]>,
    pub base_color_texture: OptionalTexture,
    pub metallic_factor: Option<f32>,
    pub roughness_factor: Option<f32>,
    pub metallic_roughness_texture: OptionalTexture,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Extensions {
    #[serde(rename = "KHR_materials_transmission")]
    pub transmission: Transmission,
    #[serde(rename = "KHR_materials_volume")]
    pub volume: Volume,
    #[serde(rename = "KHR_materials_ior")]
    pub ior: Ior,
    #[serde(rename = "KHR_materials_dispersion")]
    pub dispersion: Dispersion,
    #[serde(rename = "KHR_materials_diffuse_transmission")]
    pub diffuse_transmission: DiffuseTransmission,
    #[serde(rename = "KHR_materials_specular")]
    pub specular: Specular,
    #[serde(rename = "KHR_materials_emissive_strength")]
    pub emissive: EmissiveStrength,
    #[serde(rename = "KHR_materials_pbrSpecularGlossiness")]
    pub specular_glossiness: Option<SpecularGlossiness>,
    #[serde(rename = "KHR_materials_unlit")]
    pub unlit: Option<serde::de::IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Transmission {
    pub transmission_factor: f32,
    pub transmission_texture: OptionalTexture,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Volume {
    pub thickness_factor: f32,
    pub attenuation_distance: Option<f32>,
    pub attenuation_color: Option<[f32; 3]>,
}

#[derive(Default, Deserialize)]
pub struct Ior {
    pub ior: Option<f32>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Dispersion {
    pub dispersion: f32,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DiffuseTransmission {
    pub diffuse_transmission_factor: f32,
    pub diffuse_transmission_texture: OptionalTexture,
    pub diffuse_transmission_color_factor: Option<[f32; 3]>,
    pub diffuse_transmission_color_texture: OptionalTexture,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Specular {
    pub specular_factor: Option<f32>,
    pub specular_texture: OptionalTexture,
    pub specular_color_factor: Option<[f32; 3]>,
    pub specular_color_texture: OptionalTexture,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct EmissiveStrength {
    pub emissive_strength: Option<f32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SpecularGlossiness {
    pub diffuse_factor: Option<[f32; 4]>,
    pub diffuse_texture: OptionalTexture,
    pub specular_factor: Option<[f32; 3]>,
    pub glossiness_factor: Option<f32>,
    pub specular_glossiness_texture: OptionalTexture,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TextureUse {
    pub index: Index,
    #[serde(default)]
    tex_coord: Index,
    /// Of a normal map.
    pub scale: Option<f32>,
    #[serde(default)]
    pub extensions: TextureUseExtensions,
}

impl TextureUse {
    pub fn uv_set(&self) -> usize {
        self.extensions.transform.tex_coord.unwrap_or(self.tex_coord).0
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct TextureUseExtensions {
    #[serde(rename = "KHR_texture_transform")]
    pub transform: TextureTransform,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TextureTransform {
    pub offset: [f32; 2],
    pub rotation: f32,
    pub scale: Option<[f32; 2]>,
    tex_coord: Option<Index>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Texture {
    pub sampler: Option<Index>,
    source: Option<Index>,
    extensions: TextureExtensions,
}

impl Texture {
    /// A plain image goes before a block-compressed one, which has lost more.
    pub fn image(&self, options: ImportOptions) -> Option<Index> {
        let TextureExtensions { webp, ktx2, dds } = &self.extensions;
        let [webp, ktx2, dds] = [webp, ktx2, dds].map(|extension| extension.as_ref()?.source);
        webp.or(self.source).or(ktx2.or(dds).filter(|_| options.reads_all_textures))
    }
}

#[derive(Default, Deserialize)]
struct TextureExtensions {
    #[serde(rename = "EXT_texture_webp")]
    webp: Option<OtherSource>,
    #[serde(rename = "KHR_texture_basisu")]
    ktx2: Option<OtherSource>,
    #[serde(rename = "MSFT_texture_dds")]
    dds: Option<OtherSource>,
}

#[derive(Deserialize)]
struct OtherSource {
    source: Option<Index>,
}

#[derive(PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ImageDef {
    pub uri: Option<String>,
    pub buffer_view: Option<Index>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Sampler {
    pub mag_filter: Option<Index>,
    pub min_filter: Option<Index>,
    pub wrap_s: Option<Index>,
    pub wrap_t: Option<Index>,
}
