//! What the rasteriser hands to a method's shader.

use crate::math::{GOLDEN_STEP, luminance, mix, unit_float};
use crate::raster::caster::MaterialSample;
use glam::Vec3;

/// How a translucent surface is drawn into a light's maps.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Casting {
    /// Not at all.
    Nothing,
    /// Into the opaque depth map, as if it were opaque.
    Whole,
    /// Into the opaque depth map, where [`ShadowMethod::keeps`](crate::ShadowMethod::keeps) returns true.
    Clipped,
    /// Into the method's own map by [`ShadowMethod::blend`](crate::ShadowMethod::blend), in a second pass.
    Blended,
    /// As `Blended`, but its cost is that of a discarding shader in a multisampled depth pass.
    Multisampled,
}

/// A translucent surface at one texel of a light's map.
#[derive(Debug, Clone, Copy)]
pub struct Fragment {
    pub(in crate::raster) material: MaterialSample,
    pub(in crate::raster) cutoff: Option<f32>,
    pub(in crate::raster) texel: [usize; 2],
    pub(in crate::raster) depth: f32,
    pub(in crate::raster) hidden: bool,
    /// A hash of the seed and the surface.
    pub(in crate::raster) salt: u64,
    /// What TAA adds to a dither pattern in this frame.
    pub(in crate::raster) jitter: f32,
}

impl Fragment {
    /// t = (1 − alpha) + alpha × transmission × tint, after any alpha cutoff.
    #[inline]
    pub fn transmittance(&self) -> [f32; 3] {
        self.material.transmittance().into()
    }

    /// 1 minus the luminance of t.
    #[inline]
    pub fn opacity(&self) -> f32 {
        self.material.opacity_at(self.material.coverage)
    }

    /// The material's alpha, before any cutoff.
    #[inline]
    pub fn alpha(&self) -> f32 {
        self.material.alpha
    }

    /// The biased distance from the light: linear, and 0 to 1 over the translucent casters' padded range.
    #[inline]
    pub fn depth(&self) -> f32 {
        self.depth
    }

    /// Its column and row in the map.
    #[inline]
    pub fn texel(&self) -> [usize; 2] {
        self.texel
    }

    /// Whether it lies behind the opaque depth map, where a depth test would drop it.
    #[inline]
    pub fn is_hidden(&self) -> bool {
        self.hidden
    }

    /// A number in [0, 1), hashed from the texel, the surface and the seed.
    #[inline]
    pub fn random(&self) -> f32 {
        let position = (self.texel[1] as u64) << 32 | self.texel[0] as u64;
        unit_float(mix(self.salt ^ position.wrapping_mul(GOLDEN_STEP)) as u32)
    }

    /// t, or its luminance in every channel if `channels` is 1.
    #[inline]
    pub(in crate::raster) fn transmittance_in(&self, channels: usize) -> Vec3 {
        let rgb = self.material.transmittance();
        if channels == 1 { Vec3::splat(luminance(rgb)) } else { rgb }
    }
}
