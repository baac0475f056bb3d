//! How a camera path takes light: by next-event estimation (NEE), and by hitting a light with a sampled direction.
//!
//! The two are weighed against each other by MIS, and together against photons. Analytic lights are not in the BVH,
//! so hitting one ends in the same shadow ray as sampling it.

use super::equiangular::Equiangular;
use super::path::PathIntegrator;
use super::reusable::{ReuseStage, is_reusable};
use super::reuse::ReconnectionVertex;
use super::tile::{PathPart, SHADOW_RAY_COST};
use crate::bsdf::{DiffuseProfile, Lobe, LobeFlags, LobeValue, TransportMode};
use crate::geometry::Ray;
use crate::integrator::emission::{EmissionDomains, LightId};
use crate::integrator::interaction::{Interaction, InteractionKind};
use crate::integrator::mis::{LightConnection, passes_on_light};
use crate::integrator::path_state::{PathState, PathVisitor, Scattering};
use crate::light::{Emitter, LightSample, LightSampler, SampledLight, ShadingPoint};
use crate::sampling::warp::power_heuristic;
use crate::scene::{RayMask, ShadingContext, ShadowRay, SurfaceClass};
use crate::spectrum::SampledSpectrum;
use glam::{Vec2, Vec3, Vec4Swizzles};

impl<'a> PathIntegrator<'_, 'a> {
    #[inline(always)]
    pub(super) fn next_event_estimation(&mut self, path: &mut PathState<'a>, vertex: &Interaction) {
        let context = self.strategies.context;
        let (mut point, mut select) = (self.sample.light_point, 0.0);
        if path.depth > 0 || context.light_sampler.is_stochastic() {
            let u = path.sampler.analytic_lights();
            (point, select) = (if path.depth > 0 { u.xy() } else { point }, u.z);
        }
        for light in context.light_sampler.sample(&shading_point(vertex), select, lamp_samples(path)) {
            self.sample_analytic_light(path, vertex, light, point);
        }
        if !context.area_lights.lights.is_empty() || context.environment.is_some_and(|sky| sky.is_sampled()) {
            self.sample_other_lights(path, vertex);
        }
    }

    #[inline(always)]
    fn sample_analytic_light(&mut self, path: &mut PathState<'a>, vertex: &Interaction, light: SampledLight, u: Vec2) {
        let (context, SampledLight { emitter: index, pmf }) = (self.strategies.context, light);
        let (emitter, spawn) = (&context.scene.emitters()[index], &vertex.spawn);
        // From where the shadow ray will start, or it would overshoot into whatever the light rests on.
        let mut sample = emitter.sample_li(spawn.origin(false), u);
        if sample.is_some_and(|near| near.distance.is_finite() && spawn.transmits(near.to_light)) {
            sample =
                vertex.bsdf.has(LobeFlags::TRANSLUCENT).then(|| sample_again(emitter, spawn.origin(true), u)).flatten();
        }
        let Some(sample) = sample else { return };
        let incident = emitter.spectrum(sample.to_light, path.context.wavelengths) * (sample.weight / pmf);
        let (reflected, via_target) =
            self.weighted_bsdf(path, vertex, LightId::Analytic(index), sample.to_light, sample.pdf * pmf);
        let light = path.throughput.weight * reflected * incident * self.free_flight_weight(path, vertex, emitter);
        if light.is_zero() {
            return;
        }
        let (to_light, mask) = ((sample.to_light, sample.distance), shadow_mask(path, vertex));
        let from = (spawn, &path.media);
        if path.depth == 0 {
            self.tile.add_direct(
                (self.sample.slot, light),
                (path.context, (pmf == 1.0).then_some(index)),
                #[inline(always)]
                |shadow| {
                    shadow.restart(path.context, from, to_light, spawn.transmits(sample.to_light), mask);
                    shadow.toward(emitter);
                },
            );
        } else {
            let mut shadow = ShadowRay::from_vertex(path.context, from, to_light, mask);
            self.add_unoccluded(path, shadow.toward(emitter), light, via_target);
        }
    }

    /// Samples the environment map and an area light.
    #[inline(never)]
    fn sample_other_lights(&mut self, path: &mut PathState<'a>, vertex: &Interaction) {
        let (context, spawn, u) = (self.strategies.context, &vertex.spawn, path.sampler.other_lights());
        if let Some(sampled) = context.environment.and_then(|sky| sky.sample_li(u.xy(), path.context.wavelengths)) {
            self.add_light_sample(path, vertex, (LightId::Environment, 1.0), &sampled.0, &|_| Some(sampled));
        }
        let Some((index, select)) = context.area_lights.select(u.z) else { return };
        let origin = |target: Vec3| spawn.origin(spawn.transmits(target - spawn.position));
        if let Some(area) = context.area_lights.lights[index].sample_li(&path.context, (select, u.xy()), &origin) {
            let light = (LightId::Area(index), context.area_lights.pmf(index));
            self.add_light_sample(path, vertex, light, &area.sample, &|shading| area.resolve(shading));
        }
    }

    /// `resolve` gives the final sample and its radiance, and is called only if the BSDF scatters that direction.
    #[inline(never)]
    fn add_light_sample(
        &mut self,
        path: &mut PathState<'a>,
        vertex: &Interaction,
        (light, pmf): (LightId, f32),
        sample: &LightSample,
        resolve: &dyn Fn(&ShadingContext) -> Option<(LightSample, SampledSpectrum)>,
    ) {
        let (reflected, via_target) = self.weighted_bsdf(path, vertex, light, sample.to_light, sample.pdf * pmf);
        let Some((sample, radiance)) = (!reflected.is_zero()).then(|| resolve(&path.context)).flatten() else { return };
        let light = path.throughput.weight * reflected * radiance * (sample.weight / pmf);
        if !light.is_zero() {
            let (from, to_light) = ((&vertex.spawn, &path.media), (sample.to_light, sample.distance));
            let mut shadow = ShadowRay::from_vertex(path.context, from, to_light, RayMask::All);
            self.add_unoccluded(path, &mut shadow, light, via_target);
        }
    }

    /// f × cos θ toward a light that was sampled with `light_pdf`, with each lobe's MIS weight;
    /// and whether photons share in it. At a reconnection vertex, it notes how much of that is reusable.
    #[inline(always)]
    fn weighted_bsdf(
        &mut self,
        path: &PathState,
        vertex: &Interaction,
        light: LightId,
        to_light: Vec3,
        light_pdf: f32,
    ) -> (SampledSpectrum, bool) {
        let (mut via_target, mut reusable) = (false, SampledSpectrum::ZERO);
        let is_reconnection = self.reusable.stage == ReuseStage::AtReconnection;
        let weigh = |&LobeValue { lobe, wi, pdf, eta, share }: &LobeValue| {
            let splits = self.part == PathPart::Direct && lobe.class.intersects(LobeFlags::NON_SPECULAR);
            let bsdf_pdf = pdf * share * if splits { self.sample.mean_splits } else { 1.0 };
            let connection = self.connection_at(path, vertex, lobe, (pdf, eta));
            let own =
                self.path_tracing_weight(path, (vertex.object, lobe.class, self.part), connection, light, to_light);
            via_target |= own.is_some();
            let weight = own.unwrap_or(1.0) * power_heuristic(light_pdf, bsdf_pdf);
            if is_reconnection && !(own.is_some() && self.tile.reconnects()) && is_reusable(vertex, lobe) {
                reusable =
                    lobe.weight * DiffuseProfile::of(lobe).map_or(1.0, |profile| profile.at(wi.z)) * (pdf * weight);
            }
            weight
        };
        let value = vertex.bsdf.evaluate(to_light, weigh);
        if is_reconnection {
            self.reusable.expect(to_light, reusable / value.at_least(f32::MIN_POSITIVE));
        }
        (value, via_target)
    }

    /// What MIS against photons needs of `vertex`, if the path reaches a light from there by `lobe`.
    #[inline(always)]
    pub(super) fn connection_at(
        &self,
        path: &PathState,
        vertex: &Interaction,
        lobe: &Lobe,
        (pdf, eta): (f32, f32),
    ) -> Option<LightConnection> {
        (self.strategies.domains.is_some() && path.depth > 0 && lobe.class.intersects(EmissionDomains::FIRST_LOBES))
            .then(|| LightConnection {
                object: vertex.object,
                position: vertex.spawn.position,
                class: lobe.class,
                pdf,
                densities: self.subpath.through(vertex, eta),
            })
    }

    /// The share that the path keeps of `light`, which it takes at `object` by a lobe of `class`, in `part`.
    /// `None` if no photon can sample it.
    #[inline(always)]
    fn path_tracing_weight(
        &self,
        path: &PathState,
        (object, class, part): (u32, LobeFlags, PathPart),
        connection: Option<LightConnection>,
        light: LightId,
        to_light: Vec3,
    ) -> Option<f32> {
        if let LightId::Analytic(index) = light {
            if self.strategies.context.options.ambient_only && self.lights_receiver(path, class) {
                return Some(0.0);
            }
            // Light that nothing blocks has also gone straight on, so only diffuse reflection may pass it further.
            if !self.strategies.context.scene.emitters()[index].casts_shadows {
                let is_taken = match part {
                    PathPart::Direct => class.intersects(LobeFlags::OPAQUE.or(LobeFlags::NON_SPECULAR)),
                    PathPart::Indirect => class == LobeFlags::OPAQUE.and(LobeFlags::NON_SPECULAR),
                };
                return (!is_taken).then_some(0.0);
            }
            // Up to its first non-specular vertex, such light ignores non-casters, which camera paths do not.
            // It is then left to photons, unless it is a highlight.
            let is_diverted = path.met_non_caster && self.strategies.context.is_beauty();
            if class.intersects(LobeFlags::NEAR_SPECULAR) && (is_diverted || !path.context.refraction) {
                return (part == PathPart::Indirect).then_some(0.0);
            }
            if part == PathPart::Indirect && !passes_on_light(path, object, class) {
                return Some(0.0);
            }
        }
        connection?.weight(self.strategies, light, to_light)
    }

    /// Takes the analytic lights that `scattering` points at.
    #[inline(always)]
    pub(super) fn add_lights_hit(
        &mut self,
        path: &mut PathState<'a>,
        vertex: &Interaction,
        scattering: &Scattering,
        is_split: bool,
    ) {
        let (context, wi) = (self.strategies.context, scattering.sample.wi);
        // A receiver takes direct light by NEE alone, so that E is exactly E₀ where nothing is in the way.
        if path.depth > 0 || context.is_beauty() {
            let ray = vertex.spawn.ray(wi, vertex.spawn.transmits(wi));
            let part = if is_split { PathPart::Direct } else { self.part };
            context.light_sampler.intersect(&ray, |index| {
                if let Some(sample) = context.scene.emitters()[index].intersect(&ray) {
                    self.add_light_hit(path, vertex, (scattering.lobe.class, part), index, &sample);
                }
            });
        }
    }

    #[inline(never)]
    fn add_light_hit(
        &mut self,
        path: &mut PathState<'a>,
        vertex: &Interaction,
        (class, part): (LobeFlags, PathPart),
        index: usize,
        sample: &LightSample,
    ) {
        let (context, light) = (self.strategies.context, LightId::Analytic(index));
        let emitter = &context.scene.emitters()[index];
        let light_pdf = sample.pdf * context.light_sampler.pmf(&shading_point(vertex), index, lamp_samples(path));
        let own = self.path_tracing_weight(path, (vertex.object, class, part), self.connection, light, sample.to_light);
        let weight = own.unwrap_or(1.0)
            * power_heuristic(self.bsdf_pdf, light_pdf)
            * self.free_flight_weight(path, vertex, emitter)
            * emitter.range_window(self.lit_point.unwrap_or(vertex.spawn.position));
        let radiance = emitter.spectrum(sample.to_light, path.context.wavelengths) * (sample.weight * sample.pdf);
        if weight > 0.0 {
            let (from, to_light) = ((&vertex.spawn, &path.media), (sample.to_light, sample.distance));
            let mut shadow = ShadowRay::from_vertex(path.context, from, to_light, shadow_mask(path, vertex));
            self.add_unoccluded(
                path,
                shadow.toward(emitter),
                path.throughput.weight * radiance * weight,
                own.is_some(),
            );
        }
    }

    /// Takes the environment, into which the path has escaped.
    #[inline(always)]
    pub(super) fn add_environment(&mut self, path: &mut PathState) {
        if let Some(sky) = self.strategies.context.environment {
            let radiance = sky.radiance(path.ray.direction, path.context.wavelengths);
            let light_pdf = sky.pdf(path.ray.direction);
            let vertex = ReconnectionVertex::Environment { direction: path.ray.direction, light_pdf };
            if self.reusable.stage == ReuseStage::InFlight && self.reusable.reach(path, vertex, SampledSpectrum::ONE) {
                self.reusable.expect(path.ray.direction, SampledSpectrum::ONE);
                self.reusable.take(path.throughput.weight * radiance);
                // Each primary vertex has its own weight against NEE.
                self.reusable.own_weight *= power_heuristic(self.bsdf_pdf, light_pdf);
                return;
            }
            self.add_emission(path, sky.is_sampled().then_some(LightId::Environment), radiance, light_pdf);
        }
    }

    /// Takes `radiance` that the path has hit, and that NEE finds with `light_pdf`.
    #[inline(always)]
    fn add_emission(&mut self, path: &PathState, light: Option<LightId>, radiance: SampledSpectrum, light_pdf: f32) {
        let own = self
            .connection
            .zip(light)
            .and_then(|(last, light)| last.weight(self.strategies, light, path.ray.direction));
        let weight = own.unwrap_or(1.0) * power_heuristic(self.bsdf_pdf, light_pdf);
        self.add(path.throughput.weight * radiance * weight, own.is_some());
    }

    /// The MIS weight of a vertex that a free flight has found, against equiangular sampling toward `emitter`.
    #[inline(always)]
    fn free_flight_weight(&self, path: &PathState, vertex: &Interaction, emitter: &Emitter) -> f32 {
        match vertex.kind {
            InteractionKind::Medium { start, length } if path.visits_segments => {
                let medium = path.context.geometry.compiled_material(vertex.object).medium.as_ref();
                let equiangular = medium
                    .and_then(|medium| Equiangular::new(emitter, &path.ray, (start, length), medium.mean_scattering));
                equiangular.map_or(1.0, |equiangular| 1.0 - equiangular.weight(vertex.t - start))
            }
            _ => 1.0,
        }
    }

    #[inline(always)]
    fn add_unoccluded(
        &mut self,
        path: &mut PathState,
        shadow: &mut ShadowRay,
        light: SampledSpectrum,
        via_target: bool,
    ) {
        self.add(light * shadow.transmittance(&mut path.sampler.rng), via_target);
        self.work += SHADOW_RAY_COST;
    }

    #[inline(always)]
    fn add(&mut self, light: SampledSpectrum, via_target: bool) {
        // Weights against photons are the path's own, so such light is not reused. A pilot that only measures
        // cannot know yet whether photons will be kept.
        let is_own = via_target && self.tile.reconnects() && self.reusable.stage == ReuseStage::Past;
        let light = if is_own { light } else { self.reusable.take(light) } * self.reusable.own_weight;
        self.radiance += light;
        if via_target && light.mean().is_finite() {
            self.tile.totals.via_targets += f64::from(light.mean() * self.sample.weight);
        }
    }
}

impl PathVisitor for PathIntegrator<'_, '_> {
    /// Takes the light that a surface emits.
    fn vertex(&mut self, path: &mut PathState, vertex: &Interaction) {
        let context = self.strategies.context;
        if let InteractionKind::Surface { hit, attributes, coverage } = &vertex.kind
            && let Some(radiance) = path.context.emission(hit.object, attributes).filter(|_| context.is_beauty())
        {
            let (lights, index) = (&context.area_lights, context.area_lights.find(hit.object));
            let light_pdf =
                index.map_or(0.0, |index| lights.pmf(index) * lights.lights[index].pdf_li(hit, path.ray.direction));
            self.add_emission(path, index.map(LightId::Area), radiance * *coverage, light_pdf);
        }
    }

    /// Takes the light that lamps scatter along a segment of a medium, by equiangular sampling.
    fn segment(&mut self, path: &mut PathState, span: (f64, f64)) {
        let (context, wavelengths, start) = (self.strategies.context, path.context.wavelengths, span.0 as f32);
        let segment = path.context.geometry.medium_segment(&path.media, path.mask, &path.ray, span);
        let Some(segment) = segment.filter(|segment| segment.medium.mean_scattering > 0.0) else { return };
        let (scattering, u) = (segment.medium.mean_scattering, path.sampler.equiangular());
        let somewhere = path.ray.at(start + path.sampler.rng.one() * segment.length.min(2.0 / scattering));
        let at = ShadingPoint { position: somewhere, normal: Vec3::ZERO, uses_emission_cones: false };
        let mut vertex = Interaction::default();
        for SampledLight { emitter: index, pmf } in context.light_sampler.sample(&at, u.z, 1) {
            let emitter = &context.scene.emitters()[index];
            let Some(equiangular) = Equiangular::new(emitter, &path.ray, (start, segment.length), scattering) else {
                continue;
            };
            let t = equiangular.sample(u.w);
            vertex.set_in_medium(&path.ray, start, &segment, t, TransportMode::Radiance);
            let Some(sample) = emitter.sample_li(vertex.spawn.position, u.xy()) else { continue };
            let (phase, via_target) =
                self.weighted_bsdf(path, &vertex, LightId::Analytic(index), sample.to_light, f32::INFINITY);
            let scattered = segment.truncated(t).transmittance(wavelengths, &mut path.sampler.rng)
                * segment.scattering_at(t, wavelengths);
            let weight = sample.weight * equiangular.weight(t) / (equiangular.pdf(t) * pmf);
            let light =
                path.throughput.weight * scattered * phase * emitter.spectrum(sample.to_light, wavelengths) * weight;
            if !light.is_zero() {
                let ray = Ray { origin: vertex.spawn.position, direction: sample.to_light };
                let mut shadow =
                    ShadowRay::new(path.context, ray, sample.distance, path.media.clone(), RayMask::Shadow);
                self.add_unoccluded(path, shadow.toward(emitter), light, via_target);
            }
        }
    }
}

#[inline(never)]
fn sample_again(emitter: &Emitter, from: Vec3, u: Vec2) -> Option<LightSample> {
    emitter.sample_li(from, u)
}

#[inline(always)]
fn lamp_samples(path: &PathState) -> u32 {
    if path.depth == 0 { LightSampler::FIRST_LAMP_SAMPLES } else { 1 }
}

#[inline(always)]
fn shading_point(vertex: &Interaction) -> ShadingPoint {
    let normal = if vertex.bsdf.has(LobeFlags::TRANSLUCENT) { Vec3::ZERO } else { vertex.bsdf.shading_normal() };
    ShadingPoint { position: vertex.spawn.position, normal, uses_emission_cones: true }
}

/// On glass that casts no shadow, shadow rays must still stop at its other faces, or a light would be seen once through each.
#[inline(always)]
fn shadow_mask(path: &PathState, vertex: &Interaction) -> RayMask {
    let geometry = path.context.geometry;
    let is_on_non_casting_glass =
        geometry.has_non_casters && vertex.bsdf.has(LobeFlags::TRANSLUCENT) && !vertex.is_in_medium() && {
            let primitive = geometry.primitive(vertex.object);
            primitive.class == SurfaceClass::Volume && !primitive.is_visible_to(RayMask::Shadow)
        };
    if is_on_non_casting_glass { RayMask::All } else { RayMask::Shadow }
}
