//! A path's vertex, on a surface or in a medium.

use crate::accel::Hit;
use crate::bsdf::{Bsdf, TransportMode};
use crate::geometry::{Attributes, Ray};
use crate::medium::MediumSegment;
use crate::scene::SpawnPoint;
use crate::spectrum::SampledSpectrum;

pub enum InteractionKind {
    Surface {
        hit: Hit,
        attributes: Attributes,
        coverage: f32,
    },
    /// With the part of the ray that lies in the medium.
    Medium {
        start: f32,
        length: f32,
    },
}

/// It is too large to copy, so a path reuses one.
pub struct Interaction {
    pub spawn: SpawnPoint,
    /// The surface's object, or the solid whose medium it is.
    pub object: u32,
    /// How far along its ray the path has come.
    pub t: f32,
    pub kind: InteractionKind,
    pub bsdf: Bsdf,
    /// What passes without scattering.
    pub null_transmittance: SampledSpectrum,
    /// The share of the surface that is neither glass nor a hole.
    pub opaque: f32,
    /// Whether refraction here separates the wavelengths.
    pub disperses: bool,
    /// Whether a path from the other end would find the same BSDF.
    pub is_reciprocal: bool,
}

impl Default for Interaction {
    fn default() -> Self {
        Self {
            spawn: SpawnPoint::default(),
            object: 0,
            t: 0.0,
            kind: InteractionKind::Medium { start: 0.0, length: 0.0 },
            bsdf: Bsdf::default(),
            null_transmittance: SampledSpectrum::ZERO,
            opaque: 0.0,
            disperses: false,
            is_reciprocal: true,
        }
    }
}

impl Interaction {
    /// Becomes the point `distance` into a `segment` of `ray` that begins at `start`.
    #[inline(always)]
    pub fn set_in_medium(
        &mut self,
        ray: &Ray,
        start: f32,
        segment: &MediumSegment,
        distance: f32,
        mode: TransportMode,
    ) {
        (self.object, self.t, self.disperses, self.is_reciprocal) = (segment.object, start + distance, false, true);
        self.kind = InteractionKind::Medium { start, length: segment.length };
        self.spawn.set_in_medium(ray.at(self.t));
        self.bsdf.reset_to_phase(segment.medium.anisotropy, -ray.direction, mode);
    }

    #[inline(always)]
    pub fn is_in_medium(&self) -> bool {
        matches!(self.kind, InteractionKind::Medium { .. })
    }
}
