//! A material as a real-time method sees it: one RGB transmittance at each point.

use super::mips::{Footprint, MipCache, MipChain};
use crate::geometry::Attributes;
use crate::images::{MinFilter, Texture};
use crate::material::{FloatTexture, Material};
use crate::math::luminance;
use crate::raster::settings::{MipMode, MipSettings, PipelineSettings};
use glam::{Vec2, Vec3};

/// A material evaluated at one point.
#[derive(Debug, Clone, Copy)]
pub struct MaterialSample {
    pub alpha: f32,
    /// The texture's part of that.
    pub texture_alpha: f32,
    /// Alpha after any cutoff.
    pub coverage: f32,
    /// The fraction of the covered part that transmits.
    pub transmission: f32,
    pub tint: Vec3,
}

impl MaterialSample {
    /// A colour filter whose transmittance is `tint`.
    pub fn filter(tint: Vec3) -> Self {
        Self { alpha: 1.0, texture_alpha: 1.0, coverage: 1.0, transmission: 1.0, tint }
    }

    #[inline]
    pub fn transmittance(&self) -> Vec3 {
        (1.0 - self.coverage) + self.coverage * self.transmission * self.tint
    }

    /// The opacity that it would have with the alpha `alpha`. With no transmission, that is exactly `alpha`.
    #[inline]
    pub fn opacity_at(&self, alpha: f32) -> f32 {
        alpha * (1.0 - self.transmission * luminance(self.tint))
    }
}

/// Transmittance is clamped to this, so that absorbance is finite.
const MIN_TRANSMITTANCE: f32 = 0.001;

/// −ln t, which is additive over layers.
#[inline]
pub fn absorbance(transmittance: Vec3) -> Vec3 {
    -transmittance.max(Vec3::splat(MIN_TRANSMITTANCE)).map(f32::ln)
}

/// Where each of a material's textures is read.
pub type MipLevels = [Footprint; 4];

const ALPHA: usize = 0;
const COLOR: usize = 1;
const TRANSMISSION: usize = 2;
const METALLIC: usize = 3;

pub struct CasterMaterial<'a> {
    pub source: &'a Material,
    color: Vec3,
    maps: [Option<MipChain>; 4],
    reads_vertex_alpha: bool,
    /// The extinction coefficient per metre, if it is a solid.
    pub extinction: Vec3,
}

impl<'a> CasterMaterial<'a> {
    pub fn new(material: &'a Material, settings: &PipelineSettings, mip_cache: &MipCache) -> Self {
        let glass = material.has_glass();
        let tinted = glass || (settings.casters.tints_blended && material.has_alpha());
        let chain = |texture: &Texture, mask| {
            let has_mips = !settings.mips.heeds_sampler || texture.min_filter.is_none_or(MinFilter::has_mips);
            mip_cache.chain(texture, if has_mips { settings.mips.mode } else { MipMode::Off }, mask)
        };
        let of_glass = |factor: &'a FloatTexture| factor.map.as_ref().filter(|_| glass).map(|map| chain(&map.0, None));
        let cutoff = (material.alpha_cutoff.unwrap_or(0.5) / material.alpha.value * 255.0).ceil() as u8;
        let maps = [
            material.alpha.map.as_ref().map(|(texture, channel)| chain(texture, Some((*channel, cutoff)))),
            material.color.map.as_ref().filter(|_| tinted).map(|texture| chain(texture, None)),
            of_glass(&material.transmission),
            of_glass(&material.metallic),
        ];
        let extinction = if material.is_solid() { extinction(material) } else { Vec3::ZERO };
        let (color, reads_vertex_alpha) =
            (material.color.color.rgb().max(Vec3::ZERO), settings.casters.reads_vertex_alpha);
        Self { source: material, color, maps, reads_vertex_alpha, extinction }
    }

    pub fn is_textured(&self) -> bool {
        self.maps.iter().any(Option::is_some)
    }

    /// The levels for a fragment whose texture coordinates have these `derivatives` along the column and row.
    pub fn mip_levels(&self, derivatives: [[Vec2; 2]; 2], mips: MipSettings) -> MipLevels {
        self.maps.each_ref().map(|map| map.as_ref().map(|map| map.footprint(derivatives, mips)).unwrap_or_default())
    }

    /// The surface at `point`, without a solid's interior.
    #[inline]
    pub fn sample(&self, point: &Attributes, levels: &MipLevels) -> MaterialSample {
        let material = self.source;
        let texel = |factor: &FloatTexture, slot: usize| match (&self.maps[slot], &factor.map) {
            (Some(map), Some((_, channel))) => map.sample_channel(&levels[slot], point.uvs, *channel),
            _ => 1.0,
        };
        let factor = |factor: &FloatTexture, slot: usize| factor.value * texel(factor, slot);
        let (texture_alpha, vertex_alpha) =
            (texel(&material.alpha, ALPHA), if self.reads_vertex_alpha { point.color.w } else { 1.0 });
        let alpha = (material.alpha.value * texture_alpha * vertex_alpha).clamp(0.0, 1.0);
        let mut tint = self.color * point.color.truncate();
        if let Some(map) = &self.maps[COLOR] {
            tint *= map.sample(levels[COLOR].level, |texture| texture.sample(point.uvs)).truncate();
        }
        MaterialSample {
            alpha,
            texture_alpha,
            coverage: material.alpha_cutoff.map_or(alpha, |cutoff| f32::from(alpha >= cutoff)),
            transmission: factor(&material.transmission, TRANSMISSION) * (1.0 - factor(&material.metallic, METALLIC)),
            tint: tint.clamp(Vec3::ZERO, Vec3::ONE),
        }
    }
}

fn extinction(material: &Material) -> Vec3 {
    let attenuation = material.attenuation_color.rgb().clamp(Vec3::splat(1e-12), Vec3::ONE);
    let total = -attenuation.map(f32::ln) / material.attenuation_distance + material.scattering.rgb().max(Vec3::ZERO);
    total.min(Vec3::splat(1e20))
}
