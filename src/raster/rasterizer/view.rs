//! One cascade, spot map or cube face, and the depth range of its translucent casters.

use super::projection::LightProjection;
use crate::raster::caster::Caster;
use crate::raster::settings::DepthFormat;

#[derive(Debug, Clone)]
pub struct ShadowView {
    pub name: String,
    pub projection: LightProjection,
    /// The distance in metres that casters move away from the light.
    pub depth_bias: f32,
    /// The largest distance in metres that casters move against their normals.
    pub normal_bias: f32,
    pub state: RasterState,
}

/// The depth format and the polygon offset.
#[derive(Debug, Clone, Copy)]
pub struct RasterState {
    pub format: DepthFormat,
    /// In multiples of a triangle's largest change of depth per texel.
    pub slope_bias: f32,
    /// In the format's least steps.
    pub constant_bias: f32,
}

/// The distances from the light over which a method's normalised depth runs from 0 to 1.
#[derive(Debug, Clone, Copy)]
pub struct TranslucentRange {
    start: f32,
    length: f32,
}

impl TranslucentRange {
    /// The range of the biased translucent casters, padded so that a Fourier series does not wrap around.
    pub fn new(casters: &[Caster], view: &ShadowView) -> Self {
        let LightProjection { near, far, .. } = view.projection;
        let translucent = casters.iter().filter(|caster| caster.casts_translucent());
        let ranges = translucent.filter_map(|caster| view.projection.depth_bounds(caster));
        let ranges = ranges.filter(|&(first, last)| first <= far && last >= near);
        // A perspective warp moves depths away from the casters' own.
        let is_affine = view.projection.warp.is_none_or(|warp| warp.row(3) == glam::Vec4::W);
        let (first, last) =
            ranges.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).filter(|_| is_affine).unwrap_or((near, far));
        let (first, last) = (first.max(near), last.min(far) + view.depth_bias);
        let length = ((last - first) * 1.2).max(0.01 * (far - near));
        Self { start: (first + last - length) / 2.0, length }
    }

    #[inline]
    pub fn depth(&self, z: f32) -> f32 {
        ((z - self.start) / self.length).clamp(0.0, 1.0)
    }

    /// Receivers beyond the range are clamped to 1, so fragments are kept short of it.
    #[inline]
    pub fn fragment_depth(&self, z: f32) -> f32 {
        self.depth(z).min(0.98)
    }

    #[inline]
    pub fn distance(&self, depth: f32) -> f32 {
        self.start + depth * self.length
    }
}
