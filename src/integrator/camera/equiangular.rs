//! Equiangular sampling of a ray in a medium, toward a lamp (Kulla and Fajardo 2012).
//! It cancels the inverse square that makes free-flight sampling so noisy near one.

use crate::geometry::Ray;
use crate::integrator::context::RenderContext;
use crate::integrator::guiding::LampGuide;
use crate::integrator::interaction::Interaction;
use crate::integrator::path_state::PathState;
use crate::light::{Emitter, ShadingPoint};
use crate::sampling::warp::power_heuristic;

/// The guide toward one of the lamps that are within a few mean free paths of `vertex`, if that is in a medium.
pub fn lamp_guide(context: &RenderContext, path: &mut PathState, vertex: &Interaction) -> Option<LampGuide> {
    const REACH: f32 = 3.0;
    let (_, medium) = path
        .context
        .geometry
        .active_medium(&path.media, path.mask)
        .filter(|(_, medium)| medium.mean_scattering > 0.0)?;
    let (position, u) = (vertex.spawn.position, path.sampler.rng.two());
    let mut lights = context.light_sampler.sample(
        &ShadingPoint { position, normal: vertex.spawn.normal, uses_emission_cones: false },
        u.x,
        1,
    );
    let centre = |emitter: usize| Some(context.scene.emitters()[emitter].bounding_sphere()?.0);
    lights.retain(|light| {
        centre(light.emitter).is_some_and(|centre| centre.distance(position) * medium.mean_scattering < REACH)
    });
    let chosen = lights.get((u.y * lights.len() as f32) as usize)?;
    Some(LampGuide { to_lamp: (centre(chosen.emitter)? - position).try_normalize()? })
}

pub struct Equiangular {
    /// Where along the segment it comes closest to the lamp, and how close.
    closest: f32,
    height: f32,
    /// The angles of the segment's ends, seen from the lamp.
    angles: [f32; 2],
    length: f32,
    scattering: f32,
}

impl Equiangular {
    /// For the `length` metres of `ray` from `start`, in a medium with this mean `scattering` coefficient.
    /// `None` where free flights do as well.
    pub fn new(emitter: &Emitter, ray: &Ray, (start, length): (f32, f32), scattering: f32) -> Option<Self> {
        /// Beyond this many mean free paths along the ray, a lamp is too dim to matter.
        const REACH: f32 = 8.0;
        let (centre, radius) = emitter.bounding_sphere()?;
        let offset = centre - ray.at(start);
        let (closest, height) = (offset.dot(ray.direction), offset.cross(ray.direction).length());
        let (nearest, height) = (closest.clamp(0.0, length), height.max(0.5 * radius).max(1e-6 * offset.length()));
        let is_near = height.hypot(closest - nearest) < length.min(2.0 / scattering) && nearest * scattering < REACH;
        let angles = [0.0, length].map(|t| (t - closest).atan2(height));
        (is_near && angles[1] - angles[0] > 1e-4).then_some(Self { closest, height, angles, length, scattering })
    }

    /// A distance from the segment's start.
    pub fn sample(&self, u: f32) -> f32 {
        let angle = self.angles[0] + u * (self.angles[1] - self.angles[0]);
        (self.closest + self.height * angle.tan()).clamp(0.0, self.length)
    }

    pub fn pdf(&self, t: f32) -> f32 {
        self.height / ((self.angles[1] - self.angles[0]) * (self.height * self.height + (t - self.closest).powi(2)))
    }

    /// Its MIS weight at `t` against free-flight sampling.
    pub fn weight(&self, t: f32) -> f32 {
        power_heuristic(self.pdf(t), self.scattering * (-self.scattering * t).exp())
    }
}
