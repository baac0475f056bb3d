//! A material as a real-time method sees it: one RGB transmittance at each point.

use super::mips::{MipCache, Mipped};
use super::settings::Mips;
use crate::geometry::Attributes;
use crate::material::{FloatTexture, Material};
use crate::math::luminance;
use glam::{Vec2, Vec3};

/// One point of a surface.
#[derive(Debug, Clone, Copy)]
pub struct Sheet {
    pub alpha: f32,
    /// Alpha after any cutoff.
    pub coverage: f32,
    /// The share of the covered part that is glass.
    pub glass: f32,
    pub tint: Vec3,
}

impl Sheet {
    /// A filter that passes `tint`.
    pub fn filter(tint: Vec3) -> Self {
        Self { alpha: 1.0, coverage: 1.0, glass: 1.0, tint }
    }

    #[inline]
    pub fn transmittance(&self) -> Vec3 {
        (1.0 - self.coverage) + self.coverage * self.glass * self.tint
    }

    /// The opacity that it would have with the alpha `alpha`. With no glass, that is exactly `alpha`.
    #[inline]
    pub fn opacity_at(&self, alpha: f32) -> f32 {
        alpha * (1.0 - self.glass * luminance(self.tint))
    }
}

/// The mip level of each of a surface's textures.
pub type Levels = [f32; 4];

const ALPHA: usize = 0;
const COLOR: usize = 1;
const TRANSMISSION: usize = 2;
const METALLIC: usize = 3;

/// How casters read their textures.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub cache: &'a MipCache,
    pub mips: Mips,
    /// Whether a surface with no glass needs its tint too.
    pub always_tints: bool,
}

pub struct Surface<'a> {
    pub material: &'a Material,
    color: Vec3,
    maps: [Option<Mipped>; 4],
    /// Absorption and scattering per metre, if it is a solid.
    pub extinction: Vec3,
}

impl<'a> Surface<'a> {
    pub fn new(material: &'a Material, reading: Reading) -> Self {
        let glass = material.has_glass();
        let tinted = glass || (reading.always_tints && material.has_alpha());
        let mipped = |texture, mask| reading.cache.mipped(texture, reading.mips, mask);
        let of_glass = |factor: &'a FloatTexture| factor.map.as_ref().filter(|_| glass).map(|map| mipped(&map.0, None));
        let cutoff = (material.alpha_cutoff.unwrap_or(0.5) / material.alpha.value * 255.0).ceil() as u8;
        let maps = [
            material.alpha.map.as_ref().map(|(texture, channel)| mipped(texture, Some((*channel, cutoff)))),
            material.color.map.as_ref().filter(|_| tinted).map(|texture| mipped(texture, None)),
            of_glass(&material.transmission),
            of_glass(&material.metallic),
        ];
        let extinction = if material.is_solid() { extinction(material) } else { Vec3::ZERO };
        Self { material, color: material.color.color.rgb().max(Vec3::ZERO), maps, extinction }
    }

    pub fn is_textured(&self) -> bool {
        self.maps.iter().any(Option::is_some)
    }

    /// The levels for a fragment whose texture coordinates change by `steps` to the next column and row.
    pub fn levels(&self, steps: [[Vec2; 2]; 2], bias: f32) -> Levels {
        self.maps.each_ref().map(|map| map.as_ref().map_or(0.0, |map| map.level(steps, bias)))
    }

    /// The surface alone at `point`, without what fills a solid.
    #[inline]
    pub fn at(&self, point: &Attributes, levels: &Levels) -> Sheet {
        let material = self.material;
        let factor = |factor: &FloatTexture, slot: usize| match (&self.maps[slot], &factor.map) {
            (Some(map), Some((_, channel))) => {
                factor.value * map.sample(levels[slot], |texture| texture.sample_channel(point.uvs, *channel))
            }
            _ => factor.value,
        };
        let alpha = (factor(&material.alpha, ALPHA) * point.color.w).clamp(0.0, 1.0);
        let mut tint = self.color * point.color.truncate();
        if let Some(map) = &self.maps[COLOR] {
            tint *= map.sample(levels[COLOR], |texture| texture.sample(point.uvs)).truncate();
        }
        Sheet {
            alpha,
            coverage: material.alpha_cutoff.map_or(alpha, |cutoff| f32::from(alpha >= cutoff)),
            glass: factor(&material.transmission, TRANSMISSION) * (1.0 - factor(&material.metallic, METALLIC)),
            tint: tint.clamp(Vec3::ZERO, Vec3::ONE),
        }
    }
}

fn extinction(material: &Material) -> Vec3 {
    let left = material.attenuation_color.rgb().clamp(Vec3::splat(1e-12), Vec3::ONE);
    let total = -left.map(f32::ln) / material.attenuation_distance + material.scattering.rgb().max(Vec3::ZERO);
    total.min(Vec3::splat(1e20))
}
