//! The one material, with glTF's meanings, as a scene states it.

mod class;

pub use crate::medium::Density;
pub use class::MaterialClass;

use crate::geometry::Attributes;
use crate::images::Texture;
use crate::spectrum::Color;
use glam::Vec3;
use std::sync::Arc;

/// A number that one channel of a texture may multiply.
#[derive(Debug, Clone)]
pub struct FloatTexture {
    pub value: f32,
    pub map: Option<(Texture, usize)>,
}

impl FloatTexture {
    pub const fn constant(value: f32) -> Self {
        Self { value, map: None }
    }

    /// The least that it is anywhere, or a little less.
    pub fn least(&self) -> f32 {
        let Some((texture, channel)) = &self.map else { return self.value };
        let least = texture.bitmap.texels.iter().min_by_key(|texel| texel[*channel]);
        let rounding = u8::from(texture.bitmap.precise.is_some());
        let least = least.map(|texel| texture.decode(texel.map(|code| code.saturating_sub(rounding)))[*channel]);
        0.999 * self.value * least.unwrap_or(0.0)
    }

    #[inline(always)]
    pub fn at(&self, point: &Attributes) -> f32 {
        match &self.map {
            Some((texture, channel)) => self.value * texture.sample_channel(point.uvs, *channel),
            None => self.value,
        }
    }
}

/// A colour that a texture's RGB may multiply.
#[derive(Debug, Clone)]
pub struct ColorTexture {
    pub color: Color,
    pub map: Option<Texture>,
}

impl ColorTexture {
    pub const fn constant(color: Color) -> Self {
        Self { color, map: None }
    }

    /// What the texture multiplies the colour by at `point`.
    #[inline]
    pub fn texel(&self, point: &Attributes) -> Vec3 {
        self.map.as_ref().map_or(Vec3::ONE, |texture| texture.sample(point.uvs).truncate())
    }
}

/// A surface and, if it is a solid, what fills it. Importers keep every value in its range.
#[derive(Debug, Clone)]
pub struct Material {
    pub name: String,
    /// Albedo, and the tint of what is transmitted. Vertex colours multiply it.
    pub color: ColorTexture,
    /// Coverage before any cutoff. Vertex alpha multiplies it.
    pub alpha: FloatTexture,
    pub alpha_cutoff: Option<f32>,
    /// The share of the non-metal part that is glass.
    pub transmission: FloatTexture,
    /// A pane, rather than the boundary of a solid.
    pub thin: bool,
    pub ior: f32,
    pub abbe: Option<f32>,
    pub attenuation_color: Color,
    pub attenuation_distance: f32,
    /// Per metre.
    pub scattering: Color,
    pub anisotropy: f32,
    /// Multiplies absorption and scattering from place to place.
    pub density: Option<Arc<Density>>,
    pub diffuse_transmission: FloatTexture,
    /// The tint of diffusely transmitted light, where it is not `color`.
    pub diffuse_transmission_color: Option<ColorTexture>,
    pub roughness: FloatTexture,
    pub metallic: FloatTexture,
    pub specular: FloatTexture,
    /// Multiplies the face-on gloss of the opaque part.
    pub specular_color: ColorTexture,
    /// Radiance from both sides: `emission` read as a light's colour, times `emission_strength`.
    pub emission: ColorTexture,
    pub emission_strength: f32,
    /// A tangent-space normal map (+Y is up in the image), and its scale.
    pub normal_map: Option<(Texture, f32)>,
    /// glTF's `thicknessFactor`, in the mesh's own units. Only real-time methods use it.
    pub thickness: Option<f32>,
    /// glTF's `doubleSided`. Real-time methods cull by it, and the reference pairs twin faces.
    pub double_sided: bool,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            name: String::new(),
            color: ColorTexture::constant(Color::WHITE),
            alpha: FloatTexture::constant(1.0),
            alpha_cutoff: None,
            transmission: FloatTexture::constant(0.0),
            thin: true,
            ior: 1.5,
            abbe: None,
            attenuation_color: Color::WHITE,
            attenuation_distance: 1.0,
            scattering: Color::BLACK,
            anisotropy: 0.0,
            density: None,
            diffuse_transmission: FloatTexture::constant(0.0),
            diffuse_transmission_color: None,
            roughness: FloatTexture::constant(0.0),
            metallic: FloatTexture::constant(0.0),
            specular: FloatTexture::constant(0.0),
            specular_color: ColorTexture::constant(Color::WHITE),
            emission: ColorTexture::constant(Color::BLACK),
            emission_strength: 1.0,
            normal_map: None,
            thickness: None,
            double_sided: true,
        }
    }
}

impl Material {
    /// The share of light that meets the surface at `point`, after any cutoff.
    #[inline(always)]
    pub fn coverage(&self, point: &Attributes) -> f32 {
        let alpha = self.alpha.at(point) * point.color.w;
        self.alpha_cutoff.map_or(alpha, |cutoff| f32::from(alpha >= cutoff))
    }

    /// The share of the covered surface that is glass at `point`. Metal never is.
    #[inline]
    pub fn glass_share(&self, point: &Attributes) -> f32 {
        if self.transmission.value == 0.0 {
            return 0.0;
        }
        self.transmission.at(point) * (1.0 - self.metallic.at(point))
    }

    /// Whether all of it that is not glass reflects diffusely and does nothing else.
    #[inline(always)]
    pub fn is_lambertian(&self) -> bool {
        self.metallic.value == 0.0 && self.specular.value == 0.0 && self.diffuse_transmission.value == 0.0
    }

    /// Whether any part of it can be glass.
    pub fn has_glass(&self) -> bool {
        self.transmission.value > 0.0 && (self.metallic.value < 1.0 || self.metallic.map.is_some())
    }

    /// Whether every part of it is glass.
    pub fn is_all_glass(&self) -> bool {
        self.transmission.value == 1.0 && self.transmission.map.is_none() && self.metallic.value == 0.0
    }

    /// Whether its alpha can be below 1. Importers leave out an alpha map that is wholly opaque.
    pub fn has_alpha(&self) -> bool {
        self.alpha.value < 1.0 || self.alpha.map.is_some()
    }

    /// Whether it has any texture.
    pub fn is_textured(&self) -> bool {
        let factors = [
            &self.alpha,
            &self.transmission,
            &self.diffuse_transmission,
            &self.roughness,
            &self.metallic,
            &self.specular,
        ];
        let mut colors =
            [&self.color, &self.specular_color, &self.emission].into_iter().chain(&self.diffuse_transmission_color);
        factors.iter().any(|factor| factor.map.is_some())
            || colors.any(|color| color.map.is_some())
            || self.normal_map.is_some()
    }

    /// Whether it bounds a volume. One that has holes in its alpha is taken as thin.
    pub fn is_solid(&self) -> bool {
        !self.thin && self.has_glass() && !self.has_alpha()
    }
}
