//! How a camera path takes light at a vertex.
//!
//! A light is found in two ways, weighed by MIS: by sampling it, and by a lobe's direction that
//! happens to point at it. Both end in the same shadow ray, so the path itself never meets a light.

use super::Walk;
use crate::bsdf::{Bxdf, TransportMode};
use crate::integrator::lamps;
use crate::integrator::tally::{Part, SHADOW_RAY_COST};
use crate::integrator::vertex::{Matter, Vertex};
use crate::light::LightSample;
use crate::sampling::warp::power_heuristic;
use crate::scene::{RayMask, SurfaceClass};
use crate::spectrum::SampledSpectrum;

impl Walk<'_, '_> {
    /// Takes the lights at which the path points, having left `vertex` by a lobe of `kind` in the part `before`.
    #[inline]
    pub(super) fn take_lights_ahead(&mut self, vertex: &Vertex, kind: &Bxdf, before: Part) {
        let sources = self.stage.scene.emitters();
        for (index, source) in sources.iter().enumerate() {
            if let Some(incident) = source.intersect(&self.path.ray).filter(|_| self.owns(before, vertex, kind, index))
            {
                let own_pdf = incident.pdf * lamps::chance(sources, vertex.site.position, index);
                let radiance = source.spectrum.at(self.sample.wavelengths) * (incident.weight * incident.pdf);
                self.add_if_unblocked(
                    vertex,
                    &incident,
                    self.viewer_from(vertex),
                    self.path.throughput.weight * radiance * power_heuristic(self.pdf, own_pdf),
                );
            }
        }
    }

    /// Whether this path counts light `index` that it takes through a lobe of `kind`, in its `part`.
    /// Highlights are its own. After that, light that is first bent belongs to the photons, and
    /// light is not turned at all by what casts no shadow.
    #[inline]
    fn owns(&self, part: Part, vertex: &Vertex, kind: &Bxdf, index: usize) -> bool {
        let absent = || {
            (kind.is_near_specular() || !kind.is_opaque_reflection())
                && !self.path.context.world.primitive(vertex.object).is_seen_by(RayMask::Shadow)
        };
        part == Part::Direct || !((kind.is_near_specular() && self.stage.has_photons[index]) || absent())
    }

    /// Whose shadow rays leave `vertex`. On glass that casts no shadow they must still stop at its
    /// other faces, or a light would be seen once through each.
    #[inline]
    fn viewer_from(&self, vertex: &Vertex) -> RayMask {
        let primitive = self.path.context.world.primitive(vertex.object);
        let on_absent_glass = primitive.class == SurfaceClass::Volume
            && !primitive.is_seen_by(RayMask::Shadow)
            && matches!(vertex.matter, Matter::Surface { .. });
        if on_absent_glass { RayMask::All } else { RayMask::Shadow }
    }

    /// What `vertex` sends wo of `light` from `incident`, weighed against the lobes that `counts`.
    #[inline]
    fn reflected(
        &self,
        vertex: &Vertex,
        incident: &LightSample,
        light: SampledSpectrum,
        counts: impl Fn(&Bxdf) -> bool,
    ) -> SampledSpectrum {
        let share = |kind: &Bxdf, pdf: f32| {
            f32::from(counts(kind)) * power_heuristic(incident.pdf, pdf * self.share_that_follows(kind))
        };
        vertex.evaluate(incident.to_light, TransportMode::Radiance, share)
            * self.path.throughput.weight
            * light
            * incident.weight
    }

    #[inline]
    pub(super) fn sample_lights(&mut self, vertex: &Vertex) {
        let (sources, turns) = (self.stage.scene.emitters(), self.path.turns);
        let drawn = (turns > 0 || sources.len() > lamps::FEW).then(|| self.sample.draws.lighting(turns));
        let pick = drawn.as_ref().map_or(0.0, |drawn| drawn.pick);
        let point = drawn.filter(|_| turns > 0).map_or(self.sample.light_point, |drawn| drawn.point);
        lamps::choose(
            sources,
            vertex.site.position,
            || pick,
            |index, chance| {
                // From where the shadow ray will start, or it would overshoot into whatever the light rests on.
                let from = |through| sources[index].sample_li(vertex.site.origin(through), point);
                let drawn = from(false)
                    .and_then(|near| if vertex.site.goes_through(near.to_light) { from(true) } else { Some(near) });
                let Some(drawn) = drawn else { return };
                let incident = LightSample { weight: drawn.weight / chance, pdf: drawn.pdf * chance, ..drawn };
                let light = sources[index].spectrum.at(self.sample.wavelengths);
                let light = self.reflected(vertex, &incident, light, |kind| self.owns(self.part, vertex, kind, index));
                let mask = self.viewer_from(vertex);
                if turns > 0 || mask != RayMask::Shadow {
                    self.add_if_unblocked(vertex, &incident, mask, light);
                } else if !light.is_zero() {
                    let side = (&vertex.site, vertex.site.goes_through(incident.to_light));
                    self.tally.add_direct(self.sample.pixel, self.path.context, side, (index, &incident), light);
                }
            },
        );
    }

    /// Samples a sky map and glowing surfaces.
    #[inline]
    pub(super) fn sample_surroundings(&mut self, vertex: &Vertex) {
        let (context, glow) = (self.path.context, &self.stage.glow);
        let draws = self.sample.draws.ambient(self.path.turns);
        let from_sky = context.world.environment.as_ref().and_then(|environment| {
            let to_light = environment.sample(draws.point)?;
            let pdf = Some(environment.pdf(to_light)).filter(|&pdf| pdf > 0.0)?;
            Some((
                LightSample { to_light, distance: f32::INFINITY, weight: 1.0 / pdf, pdf },
                environment.radiance(to_light, context.wavelengths),
            ))
        });
        for (incident, radiance) in from_sky.into_iter().chain(glow.sample(&context, &vertex.site, &draws)) {
            self.add_if_unblocked(
                vertex,
                &incident,
                RayMask::All,
                self.reflected(vertex, &incident, radiance, |_| true),
            );
        }
    }

    #[inline]
    fn add_if_unblocked(&mut self, vertex: &Vertex, incident: &LightSample, mask: RayMask, light: SampledSpectrum) {
        if !light.is_zero() {
            let random = &mut self.sample.draws.random;
            let through =
                self.path.context.transmittance_from(&vertex.site, incident.to_light, incident.distance, mask, random);
            self.found += light * through;
            self.spend(SHADOW_RAY_COST);
        }
    }
}
