//! A place where a path may turn, and the lobes by which it can.

use super::draws::Leg;
use crate::accel::Hit;
use crate::bsdf::{BsdfSample, Bxdf, Lobe, TransportMode};
use crate::sampling::Rng;
use crate::sampling::warp::Frame;
use crate::scene::{SpawnPoint, SurfacePoint};
use crate::spectrum::SampledSpectrum;
use arrayvec::ArrayVec;
use glam::Vec3;

/// Diffuse on both sides, gloss, and glass that mirrors and passes.
const MOST_LOBES: usize = 5;

/// Which lobes a path may use.
#[derive(Debug, Clone, Copy)]
pub struct Allowed {
    /// Those that scatter rather than bend, and media.
    pub broad: bool,
    pub opaque_reflection: bool,
}

impl Allowed {
    pub const ALL: Self = Self { broad: true, opaque_reflection: true };
}

pub enum Matter {
    Surface {
        hit: Hit,
        surface: SurfacePoint,
        coverage: f32,
    },
    /// With its scattering per metre.
    Medium(SampledSpectrum),
}

pub struct Vertex {
    pub site: SpawnPoint,
    /// The surface's object, or the solid whose medium it is.
    pub object: u32,
    pub matter: Matter,
    /// Around the shading normal.
    pub frame: Frame,
    /// The way the path came, in `frame`.
    pub wo: Vec3,
    /// What passes without turning.
    pub straight: SampledSpectrum,
    /// The share of the surface that is neither glass nor a hole.
    pub opaque: f32,
    /// Whether refraction here parts the wavelengths.
    pub disperses: bool,
    lobes: ArrayVec<Lobe, MOST_LOBES>,
    albedos: [f32; MOST_LOBES],
    /// The sum of those.
    pub albedo: f32,
}

impl Vertex {
    /// Puts one with no lobes yet in `slot`, which a path reuses because a vertex is too large to copy.
    /// `wo` is the way the path came.
    #[inline(always)]
    pub fn place(
        slot: &mut Option<Self>,
        site: SpawnPoint,
        object: u32,
        matter: Matter,
        normal: Vec3,
        wo: Vec3,
    ) -> &mut Self {
        let frame = Frame::around(normal);
        let wo = frame.to_local(wo);
        match slot {
            Some(vertex) => {
                (vertex.site, vertex.object, vertex.matter, vertex.frame, vertex.wo) =
                    (site, object, matter, frame, wo);
                (vertex.straight, vertex.opaque, vertex.disperses, vertex.albedo) =
                    (SampledSpectrum::ZERO, 0.0, false, 0.0);
                vertex.lobes.clear();
                vertex
            }
            None => {
                let (straight, lobes, albedos) = (SampledSpectrum::ZERO, ArrayVec::new(), [0.0; MOST_LOBES]);
                slot.insert(Self {
                    site,
                    object,
                    matter,
                    frame,
                    wo,
                    straight,
                    opaque: 0.0,
                    disperses: false,
                    lobes,
                    albedos,
                    albedo: 0.0,
                })
            }
        }
    }

    #[inline(always)]
    pub fn add(&mut self, lobe: Lobe, allowed: Allowed) {
        let wanted = (allowed.broad || lobe.kind.is_near_specular())
            && (allowed.opaque_reflection || !lobe.kind.is_opaque_reflection());
        // A path that comes from under the shading normal's horizon ends here.
        let albedo = if wanted && self.wo.z > 0.0 { lobe.albedo(self.wo) } else { 0.0 };
        if albedo > 0.0 {
            self.albedos[self.lobes.len()] = albedo;
            self.lobes.push(lobe);
            self.albedo += albedo;
        }
    }

    #[inline]
    pub fn has(&self, test: impl Fn(&Bxdf) -> bool) -> bool {
        self.lobes.iter().any(|lobe| test(&lobe.kind))
    }

    /// The sum over the lobes of value × cosine × `share(kind, pdf)`, toward `wi`.
    /// The pdf includes the chance of picking the lobe.
    #[inline(always)]
    pub fn evaluate(&self, wi: Vec3, transport: TransportMode, share: impl Fn(&Bxdf, f32) -> f32) -> SampledSpectrum {
        let local = self.frame.to_local(wi);
        let Some(correction) = self.normal_correction(local, wi, transport) else { return SampledSpectrum::ZERO };
        let mut sum = SampledSpectrum::ZERO;
        for (lobe, albedo) in self.lobes.iter().zip(self.albedos) {
            if let Some(BsdfSample { weight, pdf, .. }) = lobe.evaluate(self.wo, local, transport) {
                sum += weight * (pdf * correction * share(&lobe.kind, pdf * albedo / self.albedo));
            }
        }
        sum
    }

    /// Picks a lobe and a direction of it, in scene space.
    #[inline]
    pub fn scatter(&self, leg: &mut Leg, transport: TransportMode, random: &mut Rng) -> Option<(Bxdf, BsdfSample)> {
        let (last, mut left) = (self.lobes.len().checked_sub(1)?, self.albedo);
        let picked = (0..last).find(|&index| {
            let chance = self.albedos[index] / left;
            left = (left - self.albedos[index]).max(self.albedos[last]);
            leg.choice.take(chance, random)
        });
        let (lobe, albedo) = (&self.lobes[picked.unwrap_or(last)], self.albedos[picked.unwrap_or(last)]);
        let BsdfSample { wi: local, weight, pdf } = lobe.sample(self.wo, leg.direction, transport)?;
        let (wi, chance) = (self.frame.to_world(local).normalize(), albedo / self.albedo);
        let correction = self.normal_correction(local, wi, transport)?;
        Some((lobe.kind, BsdfSample { wi, weight: weight * (correction / chance), pdf: pdf * chance }))
    }

    /// The cosine of the way the path came to the shading normal, over that to the geometric one.
    #[inline]
    pub fn shading_gain(&self) -> f32 {
        self.wo.z / self.frame.to_world(self.wo).dot(self.site.normal).max(f32::MIN_POSITIVE)
    }

    /// What a shading normal costs a path from a light (Veach 1997, §5.3); `None` where the two
    /// normals disagree on the side of `wi`.
    #[inline]
    fn normal_correction(&self, local: Vec3, wi: Vec3, transport: TransportMode) -> Option<f32> {
        if matches!(self.matter, Matter::Medium(_)) {
            return Some(1.0);
        }
        let cosine = wi.dot(self.site.normal);
        (cosine * local.z > 0.0).then(|| match transport {
            TransportMode::Importance if self.frame.z != self.site.normal => self.shading_gain() * cosine / local.z,
            _ => 1.0,
        })
    }
}
