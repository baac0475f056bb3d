//! An *emission domain* is the light from one source to one photon target, with its rays laid out on the unit square.
//!
//! A point of the square picks a point on a focal surface near the view: a plane for a distant light, and a sphere
//! around a local one. The light is then sampled from there as NEE would, so any light can emit photons.
//! A domain makes only the paths that first scatter on its own target, so each path has one domain.

use super::targets::{NO_TARGET, PhotonTarget, PhotonTargets};
use crate::accel::{CONTINUE, Hit, STOP};
use crate::bsdf::LobeFlags;
use crate::geometry::{Bounds, Ray};
use crate::integrator::context::RenderContext;
use crate::light::{EmitterShape, LightSample};
use crate::math::select_nth;
use crate::medium::MediumStack;
use crate::sampling::Rng;
use crate::sampling::warp::Frame;
use crate::scene::{RayMask, Scene, ShadingContext, ShadowRay, SurfaceClass};
use crate::spectrum::{SampledSpectrum, SampledWavelengths};
use glam::{DVec2, Vec2, Vec3};
use std::f32::consts::PI;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LightId {
    Analytic(usize),
    Area(usize),
    Environment,
}

pub struct EmissionDomains {
    pub targets: PhotonTargets,
    /// Light by light, and within each, target by target.
    domains: Vec<EmissionDomain>,
}

struct EmissionDomain {
    light: LightId,
    target: u8,
    /// Z points the way the light travels.
    frame: Frame,
    /// A point of the focal plane, or the centre of the focal sphere.
    centre: Vec3,
    /// Of the focal sphere; infinite for a plane.
    radius: f32,
    /// Of a local light's bounding sphere. Photons are no denser inside it than on it.
    light_radius: f32,
    /// Half the side of the square: in metres on a plane, and in Lambert's equal-area projection on a sphere.
    half_width: f32,
    /// An estimate of the flux through the square.
    flux: f32,
    /// An estimate of the probability that NEE at the target selects its light.
    nee_pmf: f32,
}

/// A photon as it sets out.
pub struct EmittedRay {
    pub ray: Ray,
    pub media: MediumStack,
    pub mask: RayMask,
    /// For a pdf of 1 on the square.
    pub flux: SampledSpectrum,
}

/// How a path's segment from its light could have been sampled.
#[derive(Debug, Clone, Copy)]
pub struct Origin {
    pub domain: usize,
    pub point: DVec2,
    /// The area of the square, per square metre across the ray at its first vertex.
    pub density: f32,
    /// One over the pdf per steradian with which NEE samples the light from there; 0 for a delta light.
    pub solid_angle: f32,
    pub nee_pmf: f32,
}

impl EmissionDomains {
    /// The lobes by which a light path may first scatter. Diffuse reflection of direct light is left to NEE.
    pub const FIRST_LOBES: LobeFlags = LobeFlags::TRANSLUCENT.or(LobeFlags::NEAR_SPECULAR);

    /// `None` if no light path needs tracing.
    pub fn new(context: &RenderContext) -> Option<Self> {
        let scene = context.scene;
        let lights: Vec<_> = (0..scene.emitters().len())
            .map(LightId::Analytic)
            .chain((0..context.area_lights.lights.len()).map(LightId::Area))
            .chain(context.environment.filter(|environment| environment.is_sampled()).map(|_| LightId::Environment))
            .collect();
        let splits = 12u32.saturating_sub(lights.len().checked_ilog2()?).min(4);
        let targets = PhotonTargets::new(scene.geometry(), context.lobes.and(Self::FIRST_LOBES), splits);
        (context.options.refraction && !targets.clusters.is_empty()).then_some(())?;
        let (view, count) = (middle_of_view(scene), targets.clusters.len());
        let pairs = lights.iter().flat_map(|&light| (0..).zip(&targets.clusters).map(move |target| (light, target)));
        let mut domains: Vec<_> =
            pairs.map(|(light, (index, target))| EmissionDomain::new(context, light, index, target, view)).collect();
        if context.light_sampler.is_stochastic() {
            for target in 0..count {
                let analytic = &mut domains[..scene.emitters().len() * count];
                let total: f32 = analytic.iter().skip(target).step_by(count).map(|domain| domain.flux).sum();
                analytic
                    .iter_mut()
                    .skip(target)
                    .step_by(count)
                    .for_each(|domain| domain.nee_pmf = domain.flux / total.max(1e-30));
            }
        }
        domains.iter().any(|domain| domain.flux > 0.0).then_some(Self { targets, domains })
    }

    /// Each domain's share of the photons before anything is learned: the same for every target that is `wanted`, and by flux within it.
    pub fn prior(&self, wanted: fn(&PhotonTarget) -> bool) -> Vec<f32> {
        let mut totals = vec![f32::MIN_POSITIVE; self.targets.clusters.len()];
        self.domains.iter().for_each(|domain| totals[usize::from(domain.target)] += domain.flux);
        let share = |domain: &EmissionDomain| {
            let target = usize::from(domain.target);
            f32::from(wanted(&self.targets.clusters[target])) * domain.flux / totals[target]
        };
        self.domains.iter().map(share).collect()
    }

    /// The light of a domain, and the number of its target.
    pub fn ends(&self, domain: usize) -> (LightId, u8) {
        (self.domains[domain].light, self.domains[domain].target)
    }

    /// The photon at `point` of a domain's square, from the point `u` of its light.
    pub fn emit(
        &self,
        context: &RenderContext,
        (domain, point): (usize, DVec2),
        u: Vec2,
        shading: &ShadingContext,
        rng: &mut Rng,
    ) -> Option<EmittedRay> {
        let (domain, geometry) = (&self.domains[domain], shading.geometry);
        let (place, area) = ((point * 2.0 - 1.0) * f64::from(domain.half_width), (2.0 * domain.half_width).powi(2));
        let mask = if matches!(domain.light, LightId::Analytic(_)) { RayMask::Shadow } else { RayMask::All };
        let bounds = &self.targets.clusters[usize::from(domain.target)].bounds;
        if domain.radius.is_infinite() {
            let (sample, spectrum) = sample_li(context, domain.light, domain.centre, u, shading, rng)?;
            let [x, y] = domain.axes_across(sample.to_light).map(|axis| axis.as_dvec3());
            let ray = Ray {
                origin: (domain.centre.as_dvec3() + x * place.x + y * place.y).as_vec3(),
                direction: sample.to_light,
            };
            let (origin, media, transmittance) =
                self.upstream(domain, ray, span_within(bounds, &ray)?.1, mask, shading, rng)?;
            let flux = spectrum * transmittance * (sample.weight * area);
            return Some(EmittedRay { ray: Ray { origin, direction: -ray.direction }, media, mask, flux });
        }
        let sine_squared = Some(place.length_squared() / 4.0).filter(|&squared| squared < 1.0)?;
        let outward =
            domain.frame.to_world((place * (1.0 - sine_squared).sqrt()).extend(1.0 - 2.0 * sine_squared).as_vec3());
        let focus = domain.centre + outward * domain.radius;
        let (sample, spectrum) = sample_li(context, domain.light, focus, u, shading, rng)?;
        // Starting a little way out, it is not trapped behind a ceiling on which the lamp rests.
        let distance = sample.distance - 1e-5 * (domain.centre.length() + domain.radius);
        let ray = Ray { origin: focus + sample.to_light * distance, direction: -sample.to_light };
        span_within(bounds, &ray).filter(|span| span.1 > 0.0)?;
        let flux = spectrum * (sample.weight * outward.dot(ray.direction) * domain.radius * domain.radius * area);
        Some(EmittedRay { ray, media: geometry.media_at(ray.origin), mask, flux })
    }

    /// Where the path that goes from `light` to `position` on `object` lies among the domains, if it does.
    #[inline]
    pub fn origin(
        &self,
        context: &RenderContext,
        light: LightId,
        object: u32,
        position: Vec3,
        to_light: Vec3,
    ) -> Option<Origin> {
        let target = Some(self.targets.of_object[object as usize]).filter(|&target| target != NO_TARGET)?;
        let (scene, area_lights) = (context.scene, &context.area_lights.lights);
        let (number, solid_angle) = match light {
            LightId::Analytic(index) => (index, scene.emitters()[index].solid_angle(position)),
            LightId::Area(index) => {
                let (area, centre) = (area_lights[index].area / 2.0, area_lights[index].bounds.centre());
                (scene.emitters().len() + index, area / (position.distance_squared(centre) + area / PI))
            }
            LightId::Environment => {
                (scene.emitters().len() + area_lights.len(), context.environment?.pdf(to_light).max(1e-10).recip())
            }
        };
        let index = number * self.targets.clusters.len() + usize::from(target);
        let domain = self.domains.get(index)?;
        let (offset, area) = (position - domain.centre, (2.0 * domain.half_width).powi(2));
        let (place, density) = if domain.radius.is_infinite() {
            (Vec2::from(domain.axes_across(to_light).map(|axis| axis.dot(offset))), 1.0 / area)
        } else {
            let closest = offset - to_light * offset.dot(to_light);
            let outward =
                closest - to_light * (domain.radius * domain.radius - closest.length_squared()).max(0.0).sqrt();
            let local = domain.frame.to_local(outward / domain.radius);
            (
                local.truncate() * (2.0 / (1.0 + local.z).max(1e-12)).sqrt(),
                1.0 / (area * offset.length_squared().max(domain.light_radius.powi(2)).max(1e-20)),
            )
        };
        let point = place.as_dvec2() / f64::from(2.0 * domain.half_width) + 0.5;
        Some(Origin { domain: index, point, density, solid_angle, nee_pmf: domain.nee_pmf })
    }

    /// Where a distant light's photon starts, the solids there, and the transmittance from the light.
    /// It starts just before the first surface of its target on the line of `ray`, which points at the light and leaves
    /// the target's bounds at `exit`: from the edge of a large world, single precision could not aim it.
    fn upstream(
        &self,
        domain: &EmissionDomain,
        ray: Ray,
        exit: f32,
        mask: RayMask,
        shading: &ShadingContext,
        rng: &mut Rng,
    ) -> Option<(Vec3, MediumStack, SampledSpectrum)> {
        let geometry = shading.geometry;
        let (mut last_target, mut last, mut is_blocked) = (0f64, 0f64, false);
        let visit: &mut dyn FnMut(usize, &Hit) -> f32 = &mut |_, hit| {
            let primitive = geometry.primitive(hit.object);
            is_blocked |=
                hit.t as f32 > exit && primitive.class == SurfaceClass::Opaque && primitive.is_visible_to(mask);
            if self.targets.of_object[hit.object as usize] == domain.target {
                last_target = last_target.max(hit.t);
            }
            last = last.max(hit.t);
            if is_blocked { STOP } else { CONTINUE }
        };
        geometry.bvh.traverse_unordered(&ray, f32::INFINITY, visit);
        let start = last_target as f32 * 1.0001 + 1e-4 * domain.half_width + 1e-5 * ray.origin.abs().max_element();
        let origin = ray.at(start);
        if is_blocked || (last as f32) < start {
            return (!is_blocked).then(|| (origin, MediumStack::default(), SampledSpectrum::ONE));
        }
        let media = geometry.media_at(origin);
        let transmittance =
            ShadowRay::new(*shading, Ray { origin, ..ray }, f32::INFINITY, media.clone(), mask).transmittance(rng);
        (!transmittance.is_zero()).then_some((origin, media, transmittance))
    }
}

impl EmissionDomain {
    fn new(context: &RenderContext, light: LightId, index: u8, target: &PhotonTarget, view: Option<Vec3>) -> Self {
        let (bounds, mut nee_pmf) = (&target.bounds, 1.0);
        let (sphere, direction, intensity) = match light {
            LightId::Analytic(index) => {
                let emitter = &context.scene.emitters()[index];
                let direction =
                    if let EmitterShape::Sun { direction, .. } = emitter.shape { direction } else { Vec3::Y };
                // A mirror beyond a lamp's range may still send light back within it.
                let share = f32::from(emitter.casts_shadows) * if emitter.may_reach(bounds) { 1.0 } else { 1e-3 };
                (emitter.bounding_sphere(), direction, emitter.intensity() * share)
            }
            LightId::Area(index) => {
                let light = &context.area_lights.lights[index];
                nee_pmf = context.area_lights.pmf(index);
                (
                    Some((light.bounds.centre(), light.bounds.size().length() / 2.0)),
                    Vec3::Y,
                    light.luminance * light.area / 2.0,
                )
            }
            LightId::Environment => {
                let median =
                    context.environment.and_then(|sky| sky.sample_li(Vec2::splat(0.5), SampledWavelengths::rgb()));
                median.map_or((None, Vec3::Y, 1.0), |(sample, radiance)| {
                    (None, -sample.to_light, radiance.mean() * sample.weight)
                })
            }
        };
        let focus = view.map_or(bounds.centre(), |view| view.clamp(bounds.min, bounds.max));
        let (frame, centre, radius, half_width) = match sphere {
            None => {
                let farthest = (focus - bounds.min).max(bounds.max - focus).length();
                (Frame::around(direction), focus, f32::INFINITY, 1.001 * farthest)
            }
            Some((centre, light_radius)) => {
                let (offset, target_radius) = (bounds.centre() - centre, bounds.size().length() / 2.0);
                let radius =
                    focus.distance(centre).max(2.0 * light_radius).max(1e-2 * (target_radius + centre.length()));
                let sine = (target_radius + light_radius) / offset.length();
                let angle = if sine < 1.0 { sine.asin() + (light_radius / radius).asin() } else { PI };
                (Frame::around(offset.normalize_or(Vec3::Y)), centre, radius, 2.002 * (angle / 2.0).sin())
            }
        };
        let flux = intensity.max(0.0) * (2.0 * half_width).powi(2);
        let light_radius = sphere.map_or(0.0, |sphere| sphere.1);
        Self { light, target: index, frame, centre, radius, light_radius, half_width, flux, nee_pmf }
    }

    /// The axes of the focal plane across `to_light`. They turn smoothly with it, so that a point of the square stays
    /// the same place for every point of the light.
    #[inline]
    fn axes_across(&self, to_light: Vec3) -> [Vec3; 2] {
        let x = self.frame.x.reject_from_normalized(to_light).normalize_or(self.frame.y);
        [x, to_light.cross(x)]
    }
}

fn sample_li(
    context: &RenderContext,
    light: LightId,
    from: Vec3,
    u: Vec2,
    shading: &ShadingContext,
    rng: &mut Rng,
) -> Option<(LightSample, SampledSpectrum)> {
    match light {
        LightId::Analytic(index) => {
            let emitter = &context.scene.emitters()[index];
            let sample = emitter.sample_li_at_any_range(from, u).filter(|_| emitter.casts_shadows)?;
            Some((sample, emitter.spectrum(sample.to_light, shading.wavelengths)))
        }
        LightId::Area(index) => {
            context.area_lights.lights[index].sample_li(shading, (rng.one().into(), u), &|_| from)?.resolve(shading)
        }
        LightId::Environment => context.environment?.sample_li(u, shading.wavelengths),
    }
}

/// The range of t in which the line of `ray` is within `bounds`, grown a little.
#[inline]
fn span_within(bounds: &Bounds, ray: &Ray) -> Option<(f32, f32)> {
    let margin = 1e-4 * bounds.size().max_element() + 1e-5 * (bounds.magnitude() + ray.origin.abs()).max_element();
    let inverse = ray.direction.abs().max(Vec3::splat(1e-20)).copysign(ray.direction).recip();
    let (low, high) = ((bounds.min - margin - ray.origin) * inverse, (bounds.max + margin - ray.origin) * inverse);
    Some((low.min(high).max_element(), low.max(high).min_element())).filter(|(entry, exit)| entry <= exit)
}

/// The median of the receivers in view.
fn middle_of_view(scene: &Scene) -> Option<Vec3> {
    const GRID: usize = 7;
    let sensor = scene.sensor();
    let step = Vec2::new(sensor.width as f32, sensor.height as f32) / GRID as f32;
    let rays = (0..GRID * GRID)
        .map(|index| sensor.ray((Vec2::new((index % GRID) as f32, (index / GRID) as f32) + 0.5) * step));
    let points: Vec<Vec3> = rays.filter_map(|ray| scene.receiver(&ray)).map(|receiver| receiver.position).collect();
    let middle = points.len().checked_sub(1)? / 2;
    let median = |axis: usize| select_nth(&mut points.iter().map(|point| point[axis]).collect::<Vec<_>>(), middle);
    Some(Vec3::new(median(0), median(1), median(2)))
}
