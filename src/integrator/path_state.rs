//! A path in flight, from either end: finding its next vertex, scattering there, and Russian roulette.

use super::guiding::{Guides, LampGuide};
use super::interaction::Interaction;
use super::sampler::PathSampler;
use super::shading::Arrival;
use crate::accel::Hit;
use crate::bsdf::{BsdfSample, Lobe, LobeFlags, TransportMode};
use crate::geometry::Ray;
use crate::medium::{MediumStack, Throughput};
use crate::scene::{HitList, RayMask, ShadingContext, SurfaceClass, sort_along};
use crate::simd::dispatch;

/// A longer path faces Russian roulette however bright it is, so that one trapped without loss still ends.
const LONG_PATH: u32 = 1024;

/// What lies behind a leaf is mostly another leaf, so light that passes one is taken to be this many times dimmer
/// than the light that falls on it.
const DIMMER_BEHIND: f32 = 4.0;

/// Russian roulette sees at most this much of the dimming by one guided direction.
const UNEXCUSED_GUIDING: f32 = 2.0;

#[derive(Clone)]
pub struct PathState<'a> {
    pub context: ShadingContext<'a>,
    pub sampler: PathSampler,
    pub mode: TransportMode,
    pub mask: RayMask,
    /// The lobes by which it may scatter.
    pub lobes: LobeFlags,
    /// If set, only objects whose entry in the list is this number scatter it. Others pass it or stop it.
    pub target: Option<(&'a [u8], u8)>,
    /// Whether it chooses dim lobes more often than their albedo would have it.
    pub explores: bool,
    pub ray: Ray,
    pub media: MediumStack,
    pub throughput: Throughput,
    pub depth: u32,
    /// The factor of the throughput that Russian roulette ignores: η², and the weights of splitting and guiding.
    pub rr_scale: f32,
    /// Set whenever it meets, or is inside, an object that casts no shadow.
    pub met_non_caster: bool,
    /// Set whenever it crosses a heterogeneous medium.
    pub met_grid: bool,
    /// What the visitor of its flights wants to be told of, besides emissive surfaces.
    pub visits_vertices: bool,
    pub visits_segments: bool,
}

/// Is told what a path meets on the way to its next vertex.
pub trait PathVisitor {
    /// The path has arrived at `vertex`, and has yet to scatter or pass.
    fn vertex(&mut self, path: &mut PathState, vertex: &Interaction);

    /// The path is about to cross this `span` of its ray, which lies within solids.
    fn segment(&mut self, path: &mut PathState, span: (f64, f64));
}

/// How a flight ends.
#[derive(PartialEq, Eq)]
pub enum Flight {
    Escaped,
    Absorbed,
    Scattered,
}

/// A direction sampled at a vertex.
pub struct Scattering<'v> {
    pub lobe: &'v Lobe,
    /// Its weight includes the choice of lobe and guiding. Its pdf is the lobe's own.
    pub sample: BsdfSample,
    /// The pdf of the lobe mixed with the learned guide, with the lamp's, and with both.
    pub guided_pdf: f32,
    pub unlearned_pdf: f32,
    pub pdf: f32,
    /// The lobe's share of the BSDF's albedo.
    pub share: f32,
}

impl<'a> PathState<'a> {
    #[inline(always)]
    pub fn new(context: ShadingContext<'a>, sampler: PathSampler, hero: usize, ray: Ray, media: MediumStack) -> Self {
        Self {
            context,
            sampler,
            mode: TransportMode::Radiance,
            mask: RayMask::Camera,
            lobes: LobeFlags::ALL,
            target: None,
            explores: false,
            ray,
            media,
            throughput: Throughput::new(hero),
            depth: 0,
            rr_scale: 1.0,
            met_non_caster: false,
            met_grid: false,
            visits_vertices: false,
            visits_segments: false,
        }
    }

    /// Follows the ray through all that lets it pass straight, until it scatters at `vertex`.
    /// `hits` is scratch space, unless it already holds the ray's first hits and `is_traced`.
    pub fn next_interaction(
        &mut self,
        (hits, is_traced): (&mut HitList, bool),
        vertex: &mut Interaction,
        visitor: &mut dyn PathVisitor,
    ) -> Flight {
        dispatch!(self.context.geometry.bvh.backend, _ => self.trace_to_interaction(hits, is_traced, vertex, visitor))
    }

    #[inline(always)]
    fn trace_to_interaction(
        &mut self,
        hits: &mut HitList,
        mut is_traced: bool,
        vertex: &mut Interaction,
        visitor: &mut dyn PathVisitor,
    ) -> Flight {
        let (geometry, mut start) = (self.context.geometry, 0.0);
        // Photons also meet what casts no shadow, to light it.
        let mask = if self.mode == TransportMode::Importance { RayMask::All } else { self.mask };
        loop {
            let (mut free_flight, mut t_max) = (None, f32::INFINITY);
            if !std::mem::take(&mut is_traced) {
                if !self.media.is_empty() {
                    (free_flight, t_max) = self.sample_free_flight(start as f32);
                }
                geometry.find_hits(hits, &self.ray, (start, t_max), mask);
            }
            sort_along(hits);
            let (mut ahead, mut is_complete) = (&mut hits[..], true);
            while is_complete {
                if ahead.is_empty() && t_max.is_infinite() {
                    return Flight::Escaped;
                }
                let end = ahead.first().map_or(f64::INFINITY, |hit| hit.t);
                if !self.media.is_empty() && self.cross_medium((start, end), free_flight.take(), vertex, visitor) {
                    return Flight::Scattered;
                }
                if ahead.is_empty() {
                    return Flight::Absorbed;
                }
                let contact;
                (contact, start, ahead) = geometry.split_contact(ahead, self.ray.direction);
                if let Some(flight) = self.cross_contact(contact, vertex, visitor) {
                    return flight;
                }
                is_complete = t_max.is_infinite() && contact.iter().all(|hit| geometry.primitive(hit.object).is_clear);
            }
        }
    }

    /// In a homogeneous medium, the distance to the next scattering can be sampled before the ray is traced.
    /// Returns that, and how far the ray then needs to go.
    #[inline(always)]
    fn sample_free_flight(&mut self, start: f32) -> (Option<f32>, f32) {
        let geometry = self.context.geometry;
        match geometry.active_medium(&self.media, self.mask) {
            Some((object, medium))
                if medium.grid.is_none() && medium.mean_scattering > 0.0 && self.scatters_in(object) =>
            {
                let distance =
                    medium.free_flight(self.context.wavelengths, self.throughput.hero, self.sampler.distance());
                // A ray that has left through a hole must escape, not scatter for ever.
                let stays = !self.visits_segments
                    && geometry.primitive(object).is_oriented
                    && geometry.placements[object as usize].bounds.contains(self.ray.at(start + distance));
                (Some(distance), if stays { start + distance } else { f32::INFINITY })
            }
            _ => (None, f32::INFINITY),
        }
    }

    /// Crosses whatever fills a `span` of the ray. True if the path scatters there, at `vertex`.
    #[inline(always)]
    fn cross_medium(
        &mut self,
        span: (f64, f64),
        free_flight: Option<f32>,
        vertex: &mut Interaction,
        visitor: &mut dyn PathVisitor,
    ) -> bool {
        let ShadingContext { geometry, wavelengths, .. } = self.context;
        self.met_non_caster |= geometry.has_non_casters
            && self.media.active(RayMask::All as u8) != self.media.active(RayMask::Shadow as u8);
        if self.visits_segments {
            visitor.segment(self, span);
        }
        let Some(segment) = geometry.medium_segment(&self.media, self.mask, &self.ray, span) else { return false };
        self.met_grid |= segment.grid.is_some();
        if segment.medium.mean_scattering == 0.0 || !self.scatters_in(segment.object) {
            self.throughput.weight *= segment.transmittance(wavelengths, &mut self.sampler.rng);
            return false;
        }
        let distance = if segment.grid.is_some() {
            segment.delta_track(&mut self.throughput, wavelengths, self.sampler.distance(), &mut self.sampler.rng)
        } else {
            let distance = match free_flight {
                Some(distance) => distance,
                None => segment.medium.free_flight(wavelengths, self.throughput.hero, self.sampler.distance()),
            };
            segment.apply_free_flight(distance, &mut self.throughput, wavelengths).then_some(distance)
        };
        let Some(distance) = distance else { return false };
        vertex.set_in_medium(&self.ray, span.0 as f32, &segment, distance, self.mode);
        if self.visits_vertices {
            visitor.vertex(self, vertex);
        }
        true
    }

    /// Meets the thin and opaque surfaces of `contact` one by one, and then its solids as one. `None` if the path passes them all.
    #[inline(always)]
    fn cross_contact(
        &mut self,
        contact: &[Hit],
        vertex: &mut Interaction,
        visitor: &mut dyn PathVisitor,
    ) -> Option<Flight> {
        let (context, geometry) = (self.context, self.context.geometry);
        self.met_non_caster |= geometry.has_non_casters && self.has_non_caster(contact);
        // A photon passes an opaque surface that casts no shadow, but lights nothing that it hides.
        let mut is_hidden = false;
        for (member, hit) in contact.iter().enumerate() {
            let primitive = geometry.primitive(hit.object);
            if primitive.class == SurfaceClass::Volume {
                return self.cross_solids(contact, is_hidden, vertex, visitor);
            }
            let is_visible = primitive.is_visible_to(self.mask);
            if geometry.compiled_material(hit.object).is_filter() {
                if is_visible {
                    self.throughput.weight *= context.thin_transmittance(hit, self.ray.direction);
                }
                continue;
            }
            let arrival = Arrival {
                context: &context,
                ray: &self.ray,
                contact,
                mode: self.mode,
                lobes: self.lobes_at(hit.object),
            };
            arrival.shade_surface(member, vertex);
            if !is_hidden {
                self.visit(vertex, visitor);
            }
            is_hidden |= primitive.class == SurfaceClass::Opaque && primitive.is_visible_to(RayMask::Camera);
            if is_visible && let Some(flight) = self.scatter_or_pass(vertex) {
                return Some(flight);
            }
        }
        self.throughput.weight.is_zero().then_some(Flight::Absorbed)
    }

    #[inline(always)]
    fn cross_solids(
        &mut self,
        contact: &[Hit],
        is_hidden: bool,
        vertex: &mut Interaction,
        visitor: &mut dyn PathVisitor,
    ) -> Option<Flight> {
        let (context, geometry, direction) = (self.context, self.context.geometry, self.ray.direction);
        if geometry.has_only_null_boundaries {
            geometry.cross(&mut self.media, contact, direction);
            return None;
        }
        let active = |media: &MediumStack| [self.mask, RayMask::All].map(|mask| media.active(mask as u8));
        let near = active(&self.media);
        geometry.cross(&mut self.media, contact, direction);
        let far = active(&self.media);
        let own = context.boundary(contact, near[0], far[0]);
        let is_own = own.is_some();
        let lights_non_caster = self.mode == TransportMode::Importance && !is_hidden;
        let boundary = own.or_else(|| context.boundary(contact, near[1], far[1]).filter(|_| lights_non_caster))?;
        let object = contact[boundary.member].object;
        if is_own && !boundary.refracts() && geometry.compiled_material(object).is_plain_glass {
            self.throughput.weight *= context.boundary_tint(contact, &boundary);
            return self.throughput.weight.is_zero().then_some(Flight::Absorbed);
        }
        // At a vertex, the path's media are those of the near side.
        geometry.cross(&mut self.media, contact, -direction);
        let arrival =
            Arrival { context: &context, ray: &self.ray, contact, mode: self.mode, lobes: self.lobes_at(object) };
        arrival.shade_boundary(&boundary, &mut self.throughput, vertex);
        self.visit(vertex, visitor);
        let flight = if is_own { self.scatter_or_pass(vertex) } else { None };
        if flight.is_none() {
            geometry.cross(&mut self.media, contact, direction);
        }
        flight
    }

    #[inline(always)]
    fn visit(&mut self, vertex: &Interaction, visitor: &mut dyn PathVisitor) {
        if self.visits_vertices || self.context.geometry.compiled_material(vertex.object).emission.is_some() {
            visitor.vertex(self, vertex);
        }
    }

    /// Chooses between a vertex's BSDF and passing straight on, which is `None`, by what each would carry.
    #[inline(always)]
    fn scatter_or_pass(&mut self, vertex: &Interaction) -> Option<Flight> {
        let (albedo, passed) = (vertex.bsdf.albedo, vertex.null_transmittance.mean());
        if passed <= 0.0 {
            return Some(if albedo > 0.0 { Flight::Scattered } else { Flight::Absorbed });
        }
        let scattered = (albedo * DIMMER_BEHIND).min(vertex.opaque).max(albedo);
        let probability = scattered / (scattered + passed);
        if self.sampler.choose(probability) {
            self.throughput.weight *= 1.0 / probability;
            return Some(Flight::Scattered);
        }
        self.throughput.weight *= vertex.null_transmittance / (1.0 - probability);
        None
    }

    #[inline(always)]
    fn lobes_at(&self, object: u32) -> LobeFlags {
        if self.target.is_none_or(|(targets, own)| targets[object as usize] == own) {
            self.lobes
        } else {
            LobeFlags::NONE
        }
    }

    #[inline(always)]
    pub fn scatters_in(&self, object: u32) -> bool {
        self.lobes_at(object).intersects(LobeFlags::TRANSLUCENT.and(LobeFlags::NON_SPECULAR))
    }

    fn has_non_caster(&self, contact: &[Hit]) -> bool {
        contact.iter().any(|hit| !self.context.geometry.primitive(hit.object).is_visible_to(RayMask::Shadow))
    }

    /// Begins [`Self::met_non_caster`] again, with what lies at `vertex`.
    #[inline(always)]
    pub fn watch_non_casters_from(&mut self, vertex: &Interaction) {
        let geometry = self.context.geometry;
        self.met_non_caster = geometry.has_non_casters
            && (!geometry.primitive(vertex.object).is_visible_to(RayMask::Shadow)
                || self.has_non_caster(vertex.spawn.contact()));
    }

    /// Samples a direction by one of the lobes in `classes`, or from `guides` in its place.
    #[inline(always)]
    pub fn sample_bsdf<'v>(
        &mut self,
        vertex: &'v Interaction,
        classes: LobeFlags,
        guides: Guides,
    ) -> Option<Scattering<'v>> {
        let (bsdf, u) = (&vertex.bsdf, self.sampler.next_bounce());
        let (lobe, probability, share) =
            bsdf.select(classes, self.explores, |probability| self.sampler.choose(probability))?;
        let Guides { learned, lamp } = if lobe.is_guided() { guides } else { Guides::default() };
        let (mut sample, learned_pdf) = match (learned, lamp) {
            (Some(cell), _) if self.sampler.choose(cell.fraction) => {
                let (wi, pdf) = cell.sample(self.sampler.take_choice(), u);
                (bsdf.evaluate_lobe(lobe, wi)?, Some(pdf))
            }
            (_, Some(lamp)) if self.sampler.choose(LampGuide::FRACTION) => {
                (bsdf.evaluate_lobe(lobe, lamp.sample(u))?, None)
            }
            _ => (bsdf.sample(lobe, u, &mut self.sampler.rng)?, None),
        };
        let unlearned_pdf = lamp.map_or(sample.pdf, |lamp| lamp.mix(sample.wi, sample.pdf));
        let [guided_pdf, pdf] = learned.map_or([sample.pdf, unlearned_pdf], |cell| {
            let own = learned_pdf.unwrap_or_else(|| cell.pdf(sample.wi));
            [cell.mix(own, sample.pdf), cell.mix(own, unlearned_pdf)]
        });
        sample.weight *= if pdf == sample.pdf { 1.0 } else { sample.pdf / pdf } / probability;
        Some(Scattering { lobe, sample, guided_pdf, unlearned_pdf, pdf, share })
    }

    /// Weighs the path by `scattering` at `vertex`.
    #[inline(always)]
    pub fn apply(&mut self, vertex: &Interaction, scattering: &Scattering) {
        let eta = scattering.sample.eta;
        if eta != 1.0 {
            self.rr_scale *= self.mode.radiance_scale(eta);
        }
        // A guide makes a path dim because it expects much light there, so Russian roulette must not end it for that.
        if scattering.pdf > UNEXCUSED_GUIDING * scattering.sample.pdf {
            self.rr_scale *= UNEXCUSED_GUIDING * scattering.sample.pdf / scattering.pdf;
        }
        if vertex.disperses && vertex.spawn.transmits(scattering.sample.wi) {
            self.throughput.terminate_secondary();
        }
        self.throughput.weight *= scattering.sample.weight;
    }

    /// Leaves `vertex` along `wi`, as a ray of `mask`.
    #[inline(always)]
    pub fn spawn_ray(&mut self, vertex: &Interaction, wi: glam::Vec3, mask: RayMask) {
        let transmitted = vertex.spawn.transmits(wi);
        (self.ray, self.mask, self.depth) = (vertex.spawn.ray(wi, transmitted), mask, self.depth + 1);
        if transmitted {
            vertex.spawn.cross(self.context.geometry, &mut self.media);
        }
        let skipped = vertex.spawn.skipped(transmitted);
        if !skipped.is_empty() {
            self.throughput.weight *= self.context.layers_transmittance(skipped, wi, mask);
        }
    }

    /// A path dimmer than `threshold` ends, or is made that bright. True if it goes on.
    #[inline(always)]
    pub fn russian_roulette(&mut self, threshold: f32) -> bool {
        let weight = self.throughput.weight;
        let mut survival = (weight.peak().min(2.0 * weight.mean()) / (threshold * self.rr_scale)).min(1.0);
        if self.depth > LONG_PATH {
            survival *= 1.0 - 2.0 / self.depth as f32;
        }
        if survival < 1.0 {
            self.throughput.weight *= 1.0 / survival;
            return self.sampler.rng.one() < survival;
        }
        true
    }
}
