//! Which of a path's light can be [reused](super::reuse) by other pixels.

use super::reuse::{DiffusePoint, ReconnectionVertex, ReusablePath};
use crate::bsdf::Lobe;
use crate::bsdf::phase::henyey_greenstein;
use crate::integrator::interaction::Interaction;
use crate::integrator::path_state::PathState;
use crate::spectrum::SampledSpectrum;
use glam::Vec3;

/// A sharper phase function differs too much between the pixels of a tile.
const LARGEST_ANISOTROPY: f32 = 0.8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ReuseStage {
    /// Nothing more is reusable.
    None,
    AtPrimary,
    /// Between its primary vertex and the next.
    InFlight,
    AtReconnection,
    /// It has left its reconnection vertex by the lobe that is reusable.
    Past,
}

/// From its primary vertex on, a reusable path's throughput leaves out what belongs to its own pixel.
pub struct ReusableLight {
    pub stage: ReuseStage,
    /// What is left out.
    pub own_weight: SampledSpectrum,
    /// The reusable light so far.
    pub radiance: SampledSpectrum,
    /// The share that is reusable of the light that the path takes next, and where that comes from.
    share: SampledSpectrum,
    to_light: Vec3,
    /// With the direction to the path's own primary vertex.
    path: Option<(ReusablePath, Vec3)>,
}

/// `vertex` and its diffuse lobe, if it has one and no other surface touches it.
#[inline(always)]
pub fn diffuse_point(vertex: &Interaction) -> Option<(DiffusePoint, &Lobe)> {
    let (lobe, profile) = vertex.bsdf.diffuse().filter(|_| vertex.spawn.contact().is_empty())?;
    let (geometric_normal, shading_normal) = (vertex.spawn.normal, vertex.bsdf.shading_normal());
    Some((DiffusePoint { position: vertex.spawn.origin(false), geometric_normal, shading_normal, profile }, lobe))
}

/// Whether `lobe` is the one of `vertex` whose light is reusable.
#[inline(always)]
pub fn is_reusable(vertex: &Interaction, lobe: &Lobe) -> bool {
    vertex.is_in_medium() || vertex.bsdf.diffuse().is_some_and(|(diffuse, _)| std::ptr::eq(diffuse, lobe))
}

impl ReusableLight {
    #[inline(always)]
    pub fn new(stage: ReuseStage) -> Self {
        let (zero, own_weight) = (SampledSpectrum::ZERO, SampledSpectrum::ONE);
        Self { stage, own_weight, radiance: zero, share: zero, to_light: Vec3::ZERO, path: None }
    }

    /// The path leaves `vertex` by `lobe`, along `wi`.
    #[inline(always)]
    pub fn leave(&mut self, vertex: &Interaction, lobe: &Lobe, wi: Vec3) {
        self.stage = match self.stage {
            ReuseStage::None | ReuseStage::Past => return,
            ReuseStage::AtPrimary if is_reusable(vertex, lobe) => ReuseStage::InFlight,
            ReuseStage::AtReconnection if is_reusable(vertex, lobe) => ReuseStage::Past,
            _ => ReuseStage::None,
        };
        self.expect(wi, SampledSpectrum::splat(f32::from(self.stage == ReuseStage::Past)));
    }

    /// The next light comes to the reconnection vertex from `to_light`, and this `share` of it is reusable.
    #[inline(always)]
    pub fn expect(&mut self, to_light: Vec3, share: SampledSpectrum) {
        (self.to_light, self.share) = (to_light, share);
    }

    /// Leaves all of the path's throughput but `kept` to its own pixel.
    #[inline(always)]
    pub fn factor_out(&mut self, path: &mut PathState, kept: SampledSpectrum) {
        self.own_weight *= path.throughput.weight / kept.at_least(f32::MIN_POSITIVE);
        path.throughput.weight = kept;
    }

    /// The path's flight from its primary vertex ends at `vertex`.
    #[inline(always)]
    pub fn arrive(&mut self, path: &mut PathState, vertex: &Interaction) {
        self.stage = ReuseStage::None;
        let medium = path.context.geometry.compiled_material(vertex.object).medium.as_ref();
        if let Some(medium) = medium.filter(|_| vertex.is_in_medium()) {
            // MIS against equiangular sampling depends on the path's own ray.
            if medium.anisotropy.abs() <= LARGEST_ANISOTROPY && !path.visits_segments {
                let (position, scattering) = (vertex.spawn.position, medium.scattering.at(path.context.wavelengths));
                let tint = scattering / scattering.mean();
                self.reach(path, ReconnectionVertex::Medium { position, g: medium.anisotropy }, tint);
            }
        } else if let Some((point, _)) = diffuse_point(vertex).filter(|_| vertex.is_reciprocal) {
            self.reach(path, ReconnectionVertex::Surface(point), SampledSpectrum::ONE);
        }
    }

    /// Makes `vertex` the path's reconnection vertex, unless the flight to it rules that out.
    #[inline(always)]
    pub fn reach(&mut self, path: &mut PathState, vertex: ReconnectionVertex, tint: SampledSpectrum) -> bool {
        // The flight's transmittance as the weights have it, over the probability that the path got through.
        let weight = path.throughput.weight.mean();
        let is_reached = weight > 0.0 && !path.met_grid;
        if is_reached {
            self.factor_out(path, tint * weight);
            let own =
                ReusablePath { vertex, media: path.media.clone(), tint, terms: Default::default(), brightness: 0.0 };
            (self.stage, self.path) = (ReuseStage::AtReconnection, Some((own, -path.ray.direction)));
        }
        is_reached
    }

    /// Takes the reusable share of `light`, and returns the rest.
    #[inline(always)]
    pub fn take(&mut self, light: SampledSpectrum) -> SampledSpectrum {
        let reusable = light * self.share;
        let Some((path, wo)) = self.path.as_mut().filter(|_| !reusable.is_zero()) else { return light };
        let (to_light, own) = match path.vertex {
            ReconnectionVertex::Surface(point) => (Vec3::ZERO, point.profile.at(point.shading_normal.dot(*wo))),
            ReconnectionVertex::Medium { g, .. } => (self.to_light, henyey_greenstein(g, -wo.dot(self.to_light))),
            ReconnectionVertex::Environment { .. } => (Vec3::ZERO, 1.0),
        };
        match path.terms.last_mut() {
            Some((last, term)) if *last == to_light => *term += reusable / own,
            _ => path.terms.push((to_light, reusable / own)),
        }
        self.radiance += reusable;
        light - reusable
    }

    /// `None` if it has found no reusable light.
    #[inline(always)]
    pub fn finish(&mut self) -> Option<ReusablePath> {
        let (path, _) = self.path.take_if(|(path, _)| !path.terms.is_empty())?;
        Some(ReusablePath { brightness: self.radiance.mean(), ..path })
    }
}
