//! The GGX (Trowbridge-Reitz) microfacet distribution, about +Z (Walter et al. 2007; Heitz 2014).

use crate::sampling::warp;
use glam::{Vec2, Vec3};
use std::f32::consts::PI;

#[derive(Debug, Clone, Copy)]
pub struct Ggx {
    /// The square of glTF's roughness.
    pub alpha: f32,
}

impl Ggx {
    pub const SMOOTH: Self = Self { alpha: 0.0 };

    #[inline]
    pub fn new(roughness: f32) -> Self {
        // Narrower lobes than this are beyond single precision.
        const LEAST_ALPHA: f32 = 1e-3;
        let alpha = roughness * roughness;
        if alpha < LEAST_ALPHA { Self::SMOOTH } else { Self { alpha } }
    }

    #[inline]
    pub fn is_delta(self) -> bool {
        self.alpha == 0.0
    }

    /// The pdf of the visible normal `wm`, over its cosine to `wo`.
    #[inline]
    pub fn vndf_pdf(self, wo: Vec3, wm: Vec3) -> f32 {
        let squared = self.alpha * self.alpha;
        let density = 1.0 / (PI * squared * (wm.truncate().length_squared() / squared + wm.z * wm.z).powi(2));
        density / ((1.0 + self.lambda(wo)) * wo.z)
    }

    /// Height-correlated masking-shadowing, over the masking of `wo` alone.
    #[inline]
    pub fn g2_over_g1(self, wo: Vec3, wi: Vec3) -> f32 {
        (1.0 + self.lambda(wo)) / (1.0 + self.lambda(wo) + self.lambda(wi))
    }

    /// A visible normal, by the spherical cap of Dupuy and Benyoub 2023.
    #[inline]
    pub fn sample_vndf(self, wo: Vec3, u: Vec2) -> Vec3 {
        let stretch = Vec3::new(self.alpha, self.alpha, 1.0);
        let stretched = (wo * stretch).normalize();
        ((warp::cone(u, 1.0 + stretched.z) + stretched) * stretch).normalize_or(Vec3::Z)
    }

    /// Smith's Λ.
    #[inline]
    fn lambda(self, direction: Vec3) -> f32 {
        let tangent_squared = direction.truncate().length_squared() / (direction.z * direction.z).max(1e-20);
        ((1.0 + self.alpha * self.alpha * tangent_squared).sqrt() - 1.0) / 2.0
    }
}
