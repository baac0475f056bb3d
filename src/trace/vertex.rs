//! A place where a path may turn, and the lobes by which it can.

use super::draws::Leg;
use crate::accel::Hit;
use crate::bsdf::{Kind, Lobe, Scatter, Transport};
use crate::sampling::Random;
use crate::sampling::warp::Frame;
use crate::scene::{Site, Surface};
use crate::spectrum::Spectrum;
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
        surface: Surface,
        coverage: f32,
    },
    /// With its scattering per metre.
    Medium(Spectrum),
}

pub struct Vertex {
    pub site: Site,
    /// The surface's object, or the solid whose medium it is.
    pub object: u32,
    pub matter: Matter,
    /// Around the shading normal.
    pub frame: Frame,
    /// The way the path came, in `frame`.
    pub back: Vec3,
    /// What passes without turning.
    pub straight: Spectrum,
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
    /// `back` is the way the path came.
    #[inline(always)]
    pub fn place(
        slot: &mut Option<Self>,
        site: Site,
        object: u32,
        matter: Matter,
        normal: Vec3,
        back: Vec3,
    ) -> &mut Self {
        let frame = Frame::around(normal);
        let back = frame.to_local(back);
        match slot {
            Some(vertex) => {
                (vertex.site, vertex.object, vertex.matter, vertex.frame, vertex.back) =
                    (site, object, matter, frame, back);
                (vertex.straight, vertex.opaque, vertex.disperses, vertex.albedo) = (Spectrum::ZERO, 0.0, false, 0.0);
                vertex.lobes.clear();
                vertex
            }
            None => {
                let (straight, lobes, albedos) = (Spectrum::ZERO, ArrayVec::new(), [0.0; MOST_LOBES]);
                slot.insert(Self {
                    site,
                    object,
                    matter,
                    frame,
                    back,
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
        let wanted =
            (allowed.broad || lobe.kind.is_sharp()) && (allowed.opaque_reflection || !lobe.kind.is_opaque_reflection());
        // A path that comes from under the shading normal's horizon ends here.
        let albedo = if wanted && self.back.z > 0.0 { lobe.albedo(self.back) } else { 0.0 };
        if albedo > 0.0 {
            self.albedos[self.lobes.len()] = albedo;
            self.lobes.push(lobe);
            self.albedo += albedo;
        }
    }

    #[inline]
    pub fn has(&self, test: impl Fn(&Kind) -> bool) -> bool {
        self.lobes.iter().any(|lobe| test(&lobe.kind))
    }

    /// The sum over the lobes of value × cosine × `share(kind, pdf)`, toward `onward`.
    /// The pdf includes the chance of picking the lobe.
    #[inline(always)]
    pub fn evaluate(&self, onward: Vec3, transport: Transport, share: impl Fn(&Kind, f32) -> f32) -> Spectrum {
        let local = self.frame.to_local(onward);
        let Some(correction) = self.normal_correction(local, onward, transport) else { return Spectrum::ZERO };
        let mut sum = Spectrum::ZERO;
        for (lobe, albedo) in self.lobes.iter().zip(self.albedos) {
            if let Some(Scatter { weight, pdf, .. }) = lobe.evaluate(self.back, local, transport) {
                sum += weight * (pdf * correction * share(&lobe.kind, pdf * albedo / self.albedo));
            }
        }
        sum
    }

    /// Picks a lobe and a direction of it, in scene space.
    #[inline]
    pub fn scatter(&self, leg: &mut Leg, transport: Transport, random: &mut Random) -> Option<(Kind, Scatter)> {
        let (last, mut left) = (self.lobes.len().checked_sub(1)?, self.albedo);
        let picked = (0..last).find(|&index| {
            let chance = self.albedos[index] / left;
            left = (left - self.albedos[index]).max(self.albedos[last]);
            leg.choice.take(chance, random)
        });
        let (lobe, albedo) = (&self.lobes[picked.unwrap_or(last)], self.albedos[picked.unwrap_or(last)]);
        let Scatter { onward: local, weight, pdf } = lobe.sample(self.back, leg.direction, transport)?;
        let (onward, chance) = (self.frame.to_world(local).normalize(), albedo / self.albedo);
        let correction = self.normal_correction(local, onward, transport)?;
        Some((lobe.kind, Scatter { onward, weight: weight * (correction / chance), pdf: pdf * chance }))
    }

    /// The cosine of the way the path came to the shading normal, over that to the geometric one.
    #[inline]
    pub fn shading_gain(&self) -> f32 {
        self.back.z / self.frame.to_world(self.back).dot(self.site.normal).max(f32::MIN_POSITIVE)
    }

    /// What a shading normal costs a path from a light (Veach 1997, §5.3); `None` where the two
    /// normals disagree on the side of `onward`.
    #[inline]
    fn normal_correction(&self, local: Vec3, onward: Vec3, transport: Transport) -> Option<f32> {
        if matches!(self.matter, Matter::Medium(_)) {
            return Some(1.0);
        }
        let cosine = onward.dot(self.site.normal);
        (cosine * local.z > 0.0).then(|| match transport {
            Transport::FromLight if self.frame.z != self.site.normal => self.shading_gain() * cosine / local.z,
            _ => 1.0,
        })
    }
}
