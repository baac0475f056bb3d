//! Which of a path's light can be [reused](super::reuse) by other pixels.

use super::reuse::{DiffusePoint, ReconnectionVertex, ReusablePath};
use crate::bsdf::Lobe;
use crate::integrator::interaction::Interaction;
use crate::integrator::path_state::PathState;
use crate::spectrum::SampledSpectrum;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ReuseStage {
    /// Nothing more is reusable.
    None,
    /// At a primary vertex.
    AtPrimary,
    /// Between that and its next vertex.
    InFlight,
    /// At its reconnection vertex, or past it by the diffuse lobe.
    AtReconnection,
    Past,
}

/// From its primary vertex on, a reusable path's throughput leaves out what belongs to its own pixel.
#[derive(Clone, Copy)]
pub struct ReusableLight {
    pub stage: ReuseStage,
    /// What is left out.
    pub own_weight: SampledSpectrum,
    /// The share that is reusable of the light that the path takes next.
    pub share: SampledSpectrum,
    pub radiance: SampledSpectrum,
    /// With its profile toward the path's own primary vertex.
    vertex: Option<(ReconnectionVertex, f32)>,
}

/// `vertex` and its diffuse lobe, if it has one and a reconnection to it needs nothing else.
#[inline(always)]
pub fn diffuse_point<'v>(path: &PathState, vertex: &'v Interaction) -> Option<(DiffusePoint, &'v Lobe)> {
    let is_plain = path.media.is_empty() && vertex.spawn.contact().is_empty() && path.throughput.is_achromatic();
    let (lobe, profile) = vertex.bsdf.diffuse().filter(|_| is_plain)?;
    let (geometric_normal, shading_normal) = (vertex.spawn.normal, vertex.bsdf.shading_normal());
    Some((DiffusePoint { position: vertex.spawn.origin(false), geometric_normal, shading_normal, profile }, lobe))
}

impl ReusableLight {
    #[inline(always)]
    pub fn new(stage: ReuseStage) -> Self {
        let (zero, own_weight) = (SampledSpectrum::ZERO, SampledSpectrum::ONE);
        Self { stage, own_weight, share: zero, radiance: zero, vertex: None }
    }

    /// The path leaves `vertex` by `lobe`.
    #[inline(always)]
    pub fn leave(&mut self, vertex: &Interaction, lobe: &Lobe) {
        let is_diffuse = || vertex.bsdf.diffuse().is_some_and(|(diffuse, _)| std::ptr::eq(diffuse, lobe));
        (self.stage, self.share) = match self.stage {
            ReuseStage::None | ReuseStage::Past => return,
            ReuseStage::AtPrimary if is_diffuse() => (ReuseStage::InFlight, SampledSpectrum::ZERO),
            ReuseStage::AtReconnection if is_diffuse() => (ReuseStage::Past, SampledSpectrum::ONE),
            _ => (ReuseStage::None, SampledSpectrum::ZERO),
        };
    }

    /// Leaves all of the path's throughput but `kept` to its own pixel.
    #[inline(always)]
    pub fn factor_out(&mut self, path: &mut PathState, kept: f32) {
        self.own_weight *= path.throughput.weight / kept;
        path.throughput.weight = SampledSpectrum::splat(kept);
    }

    /// The path's flight from its primary vertex ends at `vertex`.
    #[inline(always)]
    pub fn arrive(&mut self, path: &mut PathState, vertex: &Interaction) {
        self.stage = ReuseStage::None;
        if let Some((point, _)) = diffuse_point(path, vertex).filter(|_| vertex.is_reciprocal && !path.met_solid) {
            self.reach(path, ReconnectionVertex::Surface(point), point.profile.at(vertex.bsdf.wo.z));
        }
    }

    #[inline(always)]
    pub fn reach(&mut self, path: &mut PathState, vertex: ReconnectionVertex, profile: f32) {
        // The mean transmittance of the flight, over the probability that the path got through.
        let kept = path.throughput.weight.mean();
        if kept > 0.0 {
            self.factor_out(path, kept);
            (self.stage, self.vertex) = (ReuseStage::AtReconnection, Some((vertex, profile)));
        }
    }

    /// `None` if it has found no reusable light.
    #[inline(always)]
    pub fn path(&self) -> Option<ReusablePath> {
        let (vertex, profile) = self.vertex.filter(|_| !self.radiance.is_zero())?;
        Some(ReusablePath { vertex, radiance: self.radiance / profile })
    }
}
