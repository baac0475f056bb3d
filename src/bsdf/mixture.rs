//! The BSDF at one vertex: its shading frame and its lobes.

use super::bxdf::{BsdfSample, TransportMode};
use super::diffuse::DiffuseProfile;
use super::lobe::{Lobe, LobeFlags};
use crate::sampling::Rng;
use crate::sampling::warp::Frame;
use crate::spectrum::SampledSpectrum;
use arrayvec::ArrayVec;
use glam::{Vec2, Vec3};

/// Diffuse on both sides, gloss, and glass that reflects and transmits; the last three with a multiple-scattering term.
const MOST_LOBES: usize = 8;

/// Directions that its methods take and return are in scene space.
pub struct Bsdf {
    /// Around the shading normal. In a medium it is the scene's own axes.
    frame: Frame,
    /// The geometric normal on the side of `wo`; zero in a medium.
    normal: Vec3,
    /// In `frame`.
    pub wo: Vec3,
    mode: TransportMode,
    /// The classes that [`Self::add`] accepts, and those that it has been given.
    allowed: LobeFlags,
    classes: LobeFlags,
    lobes: ArrayVec<Lobe, MOST_LOBES>,
    albedos: [f32; MOST_LOBES],
    /// The sum of those.
    pub albedo: f32,
}

/// One lobe, evaluated for a pair of directions.
pub struct LobeValue<'a> {
    pub lobe: &'a Lobe,
    /// In the shading frame.
    pub wi: Vec3,
    /// The lobe's own, per steradian.
    pub pdf: f32,
    pub eta: f32,
    /// Its share of the BSDF's albedo.
    pub share: f32,
}

impl Default for Bsdf {
    #[inline(always)]
    fn default() -> Self {
        Self {
            frame: Frame::IDENTITY,
            normal: Vec3::ZERO,
            wo: Vec3::Z,
            mode: TransportMode::Radiance,
            allowed: LobeFlags::NONE,
            classes: LobeFlags::NONE,
            lobes: ArrayVec::new(),
            albedos: [0.0; MOST_LOBES],
            albedo: 0.0,
        }
    }
}

impl Bsdf {
    /// Starts again on a surface, with no lobes. A BSDF is too large to copy, so paths reuse one.
    #[inline(always)]
    pub fn reset(&mut self, [geometric, shading]: [Vec3; 2], wo: Vec3, mode: TransportMode, allowed: LobeFlags) {
        self.frame = Frame::around(shading);
        (self.normal, self.wo, self.mode) = (geometric, self.frame.to_local(wo), mode);
        // A path that arrives from under the shading normal's horizon ends here.
        self.allowed = if self.wo.z > 0.0 { allowed } else { LobeFlags::NONE };
        (self.classes, self.albedo) = (LobeFlags::NONE, 0.0);
        self.lobes.clear();
    }

    /// Becomes the phase function with the mean cosine `g`.
    #[inline(always)]
    pub fn reset_to_phase(&mut self, g: f32, wo: Vec3, mode: TransportMode) {
        let lobe = Lobe::phase(g);
        (self.frame, self.normal, self.wo, self.mode) = (Frame::IDENTITY, Vec3::ZERO, wo, mode);
        (self.allowed, self.classes, self.albedos[0], self.albedo) = (lobe.class, lobe.class, 1.0, 1.0);
        self.lobes.clear();
        self.lobes.push(lobe);
    }

    #[inline(always)]
    pub fn accepts(&self, classes: LobeFlags) -> bool {
        self.allowed.intersects(classes)
    }

    #[inline(always)]
    pub fn add(&mut self, lobe: Lobe) {
        let albedo = if self.accepts(lobe.class) { lobe.albedo(self.wo) } else { 0.0 };
        if albedo > 0.0 {
            self.albedos[self.lobes.len() % MOST_LOBES] = albedo;
            (self.classes, self.albedo) = (self.classes.or(lobe.class), self.albedo + albedo);
            self.lobes.push(lobe);
        }
    }

    #[inline(always)]
    pub fn has(&self, classes: LobeFlags) -> bool {
        self.classes.intersects(classes)
    }

    #[inline(always)]
    pub fn is_phase_function(&self) -> bool {
        self.normal == Vec3::ZERO
    }

    #[inline(always)]
    pub fn shading_normal(&self) -> Vec3 {
        self.frame.z
    }

    /// Its lobe of opaque diffuse reflection, which is added after any of metal.
    #[inline(always)]
    pub fn diffuse(&self) -> Option<(&Lobe, DiffuseProfile)> {
        self.lobes.iter().rev().find_map(|lobe| Some((lobe, DiffuseProfile::of(lobe)?)))
    }

    /// The sum of the albedos of its lobes in `classes`.
    #[inline(always)]
    pub fn albedo_of(&self, classes: LobeFlags) -> f32 {
        self.lobes.iter().zip(self.albedos).filter(|(lobe, _)| lobe.class.intersects(classes)).map(|(_, own)| own).sum()
    }

    /// |cos θ| of a direction in the shading frame; 1 in a medium, which has no foreshortening.
    #[inline(always)]
    pub fn cosine(&self, local: Vec3) -> f32 {
        if self.is_phase_function() { 1.0 } else { local.z.abs() }
    }

    #[inline(always)]
    pub fn to_local(&self, direction: Vec3) -> Vec3 {
        self.frame.to_local(direction)
    }

    /// The sum over the lobes of f × cos θ × `weigh(lobe)`, toward `wi`.
    #[inline(always)]
    pub fn evaluate(&self, wi: Vec3, mut weigh: impl FnMut(&LobeValue) -> f32) -> SampledSpectrum {
        let local = self.frame.to_local(wi);
        let Some(correction) = self.normal_correction(local, wi) else { return SampledSpectrum::ZERO };
        let mut sum = SampledSpectrum::ZERO;
        for (lobe, albedo) in self.lobes.iter().zip(&self.albedos) {
            if let Some(BsdfSample { weight, pdf, eta, .. }) =
                lobe.bxdf.evaluate(lobe.weight, self.wo, local, self.mode)
            {
                let value = LobeValue { lobe, wi: local, pdf, eta, share: albedo / self.albedo };
                sum += weight * (pdf * correction * weigh(&value));
            }
        }
        sum
    }

    /// Selects one of the lobes in `classes` by albedo, or by its root if `flattened`. `choose(p)` is true with
    /// probability p. Returns it, that probability, and its share of the whole BSDF's albedo.
    #[inline(always)]
    pub fn select(
        &self,
        classes: LobeFlags,
        flattened: bool,
        mut choose: impl FnMut(f32) -> bool,
    ) -> Option<(&Lobe, f32, f32)> {
        if let [only] = &self.lobes[..] {
            return only.class.intersects(classes).then_some((only, 1.0, 1.0));
        }
        let weight = |index: usize| if flattened { self.albedos[index].sqrt() } else { self.albedos[index] };
        let candidates = || (0..self.lobes.len()).filter(|&index| self.lobes[index].class.intersects(classes));
        let (total, last) = (candidates().map(weight).sum::<f32>(), candidates().next_back()?);
        let mut left = total;
        let chosen = candidates().find(|&index| {
            let probability = weight(index) / left;
            left = (left - weight(index)).max(weight(last));
            index == last || choose(probability)
        })?;
        Some((&self.lobes[chosen], weight(chosen) / total, self.albedos[chosen] / self.albedo))
    }

    /// Samples a direction from one of its lobes.
    #[inline(always)]
    pub fn sample(&self, lobe: &Lobe, u: Vec2, rng: &mut Rng) -> Option<BsdfSample> {
        let sample = lobe.bxdf.sample(lobe.weight, self.wo, (u, rng), self.mode)?;
        let wi = self.frame.to_world(sample.wi);
        // One Newton step keeps rounding from adding up over many bounces.
        let wi = wi * (1.5 - 0.5 * wi.length_squared());
        Some(BsdfSample { wi, weight: sample.weight * self.normal_correction(sample.wi, wi)?, ..sample })
    }

    /// What [`Self::sample`] would have returned had it drawn `wi`.
    #[inline(always)]
    pub fn evaluate_lobe(&self, lobe: &Lobe, wi: Vec3) -> Option<BsdfSample> {
        let sample = lobe.bxdf.evaluate(lobe.weight, self.wo, self.frame.to_local(wi), self.mode)?;
        Some(BsdfSample { wi, weight: sample.weight * self.normal_correction(sample.wi, wi)?, ..sample })
    }

    /// The cosine of `wo` to the shading normal, over that to the geometric one.
    #[inline]
    pub fn shading_cosine_ratio(&self) -> f32 {
        self.wo.z / self.frame.to_world(self.wo).dot(self.normal).max(f32::MIN_POSITIVE)
    }

    /// The adjoint correction for shading normals (Veach 1997, §5.3); `None` where the two normals disagree
    /// on the side of `wi`.
    #[inline(always)]
    fn normal_correction(&self, local: Vec3, wi: Vec3) -> Option<f32> {
        if self.is_phase_function() {
            return Some(1.0);
        }
        let cosine = wi.dot(self.normal);
        (cosine * local.z > 0.0).then(|| match self.mode {
            TransportMode::Importance if self.frame.z != self.normal => self.shading_cosine_ratio() * cosine / local.z,
            _ => 1.0,
        })
    }
}
