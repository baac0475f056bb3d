//! The trait behind which every shadow-map method stands, and what it is given.

use super::lookup::Lookup;
use super::surface::Sheet;
use crate::math::{GOLDEN_STEP, luminance, mix, unit_float};
use glam::Vec3;

/// A way to keep translucent surfaces in a shadow map, and to read them back.
///
/// The pipeline fits the maps, rasterises and biases the casters, keeps the opaque depth map and
/// places the filter. A method says what a translucent fragment does to its own texel, which is a
/// slice of [`Self::Value`], and what a receiver makes of the texels under the filter.
pub trait ShadowMethod: Send + Sync {
    /// What a texel is made of.
    type Value: Copy + Send + Sync;

    /// How surfaces of the kind `kind` are drawn.
    fn casting(&self, _kind: Translucency) -> Casting {
        Casting::Blended
    }

    /// Whether a [`Casting::Clipped`] fragment writes the opaque depth map.
    fn keeps(&self, _fragment: &Fragment) -> bool {
        true
    }

    /// A texel on which nothing has been drawn. Empty for a method with no map of its own.
    fn clear(&self) -> Vec<Self::Value> {
        Vec::new()
    }

    /// What a texel would take on a GPU, on top of the opaque depth.
    fn bytes_per_texel(&self) -> usize {
        size_of_val(self.clear().as_slice())
    }

    /// Adds a [`Casting::Blended`] fragment to its texel. Fragments come in the scene's order, unsorted.
    fn blend(&self, _texel: &mut [Self::Value], _fragment: &Fragment) {}

    /// The depth of what casts in `texel`, if the method knows one. `pcss` takes its penumbra from it.
    fn blocker_depth(&self, _texel: &[Self::Value]) -> Option<f32> {
        None
    }

    /// The share of the light, in linear RGB, that reaches a receiver.
    fn visibility(&self, lookup: &Lookup<Self::Value>) -> [f32; 3] {
        [lookup.opaque(); 3]
    }
}

/// Why a material is not opaque.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Translucency {
    /// Its alpha is cut to 0 or 1.
    Masked,
    /// Its alpha is below 1.
    Blended,
    /// It has transmission.
    Glass,
}

/// How a translucent surface is drawn into a light's maps.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Casting {
    /// Not at all.
    Nothing,
    /// Into the opaque depth map, as if it were opaque.
    Whole,
    /// Into the opaque depth map, where [`ShadowMethod::keeps`] says so.
    Clipped,
    /// Into the method's own map by [`ShadowMethod::blend`], in a second pass.
    Blended,
    /// As `Blended`, but costed as discarding within the depth pass, as further samples of that map are.
    Multisampled,
}

/// A translucent surface at one texel of a light's map.
#[derive(Debug, Clone, Copy)]
pub struct Fragment {
    pub(super) sheet: Sheet,
    pub(super) kind: Translucency,
    pub(super) cutoff: Option<f32>,
    pub(super) texel: [usize; 2],
    pub(super) depth: f32,
    pub(super) hidden: bool,
    /// Stands for the seed and the surface.
    pub(super) salt: u64,
}

/// Less than this much light counts as this much, so that absorbance is finite.
const LEAST_TRANSMITTANCE: f32 = 0.001;

/// −ln t, which adds up from layer to layer.
#[inline]
pub fn absorbance(transmittance: Vec3) -> Vec3 {
    -transmittance.max(Vec3::splat(LEAST_TRANSMITTANCE)).map(f32::ln)
}

impl Fragment {
    /// t = (1 − alpha) + alpha × transmission × tint, after any alpha cutoff.
    #[inline]
    pub fn transmittance(&self) -> [f32; 3] {
        self.sheet.transmittance().into()
    }

    /// 1 less the luminance of t.
    #[inline]
    pub fn opacity(&self) -> f32 {
        self.sheet.opacity_at(self.sheet.coverage)
    }

    /// The material's alpha, before any cutoff.
    #[inline]
    pub fn alpha(&self) -> f32 {
        self.sheet.alpha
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
        let place = (self.texel[1] as u64) << 32 | self.texel[0] as u64;
        unit_float(mix(self.salt ^ place.wrapping_mul(GOLDEN_STEP)) as u32)
    }

    /// t, or its luminance in every channel if there is to be only one.
    #[inline]
    pub(super) fn transmittance_in(&self, channels: usize) -> Vec3 {
        let rgb = self.sheet.transmittance();
        if channels == 1 { Vec3::splat(luminance(rgb)) } else { rgb }
    }
}
