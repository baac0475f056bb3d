//! A path in flight, from either end: straight on until something turns it.

use super::draws::Leg;
use super::vertex::{Allowed, Matter, Vertex};
use crate::accel::Hit;
use crate::bsdf::{BsdfSample, Bxdf, Lobe, TransportMode};
use crate::geometry::Ray;
use crate::medium::{MediumStack, Throughput};
use crate::sampling::Rng;
use crate::scene::{HitList, RayMask, Room, ShadingContext, SpawnPoint, SurfaceClass, sort_along};
use crate::spectrum::SampledSpectrum;

/// A path that has turned more often than this faces roulette however bright it is, so that one
/// trapped without loss still ends. That leaves the mean as it is.
const LONG_PATH: u32 = 1024;

/// What lies behind a leaf is mostly another leaf, so light that passes one is taken to be this many times dimmer
/// than the light that falls on it.
const DIMMER_BEHIND: f32 = 4.0;

#[derive(Clone)]
pub struct Path<'a> {
    pub context: ShadingContext<'a>,
    pub transport: TransportMode,
    pub mask: RayMask,
    pub allowed: Allowed,
    pub ray: Ray,
    pub solids: MediumStack,
    pub throughput: Throughput,
    pub turns: u32,
    /// The part of the throughput that tells nothing of the path's worth, and that roulette ignores.
    pub excused: f32,
    /// What is known to lie ahead without a search.
    pub room: Option<Room>,
}

/// How a flight ends.
pub enum End {
    Escaped,
    Absorbed,
    /// At the vertex that [`Path::fly`] filled in.
    Turning,
}

impl<'a> Path<'a> {
    #[inline]
    pub fn new(
        context: ShadingContext<'a>,
        transport: TransportMode,
        ray: Ray,
        solids: MediumStack,
        hero: usize,
    ) -> Self {
        let mask = if transport == TransportMode::Radiance { RayMask::Camera } else { RayMask::Shadow };
        let throughput = Throughput::new(hero);
        Self {
            context,
            transport,
            mask,
            allowed: Allowed::ALL,
            ray,
            solids,
            throughput,
            turns: 0,
            excused: 1.0,
            room: None,
        }
    }

    /// Makes ready for a flight: finds the first hits on the path's ray, unless it may never get to them.
    #[inline]
    pub fn find(&mut self, found: &mut HitList) {
        self.room = self.room.or_else(|| self.context.world.hollow(&self.solids)?.room(&self.ray));
        if self.room.is_none() {
            self.search(found, 0.0);
        }
    }

    /// Finds the hits past `start`. Photons also meet what casts no shadow, to light it.
    #[inline]
    fn search(&self, found: &mut HitList, start: f64) {
        let mask = if self.mask == RayMask::Shadow { RayMask::All } else { self.mask };
        self.context.world.find_hits(found, &self.ray, start, mask);
    }

    /// Follows the ray, whose first hits have been `found`, through everything that lets it pass straight.
    /// `observe` sees each vertex as the path arrives, whether or not it turns there.
    #[inline]
    pub fn fly(
        &mut self,
        found: &mut HitList,
        (leg, random): (&mut Leg, &mut Rng),
        vertex: &mut Option<Vertex>,
        mut observe: impl FnMut(&Self, &Vertex, &mut Rng),
    ) -> End {
        let (world, mut start) = (self.context.world, 0.0);
        if let Some(room) = self.room.take() {
            start = room.length.into();
            if start > 0.0 && self.cross_medium((0.0, start), (leg, random), vertex) {
                vertex.iter().for_each(|vertex| observe(self, vertex, random));
                return End::Turning;
            }
            if room.is_open {
                return End::Escaped;
            }
            self.search(found, start);
        }
        loop {
            sort_along(found);
            let (mut ahead, mut searched_on) = (&mut found[..], true);
            while searched_on {
                let Some(nearest) = ahead.first().map(|hit| hit.t) else { return End::Escaped };
                if !self.solids.is_empty() && self.cross_medium((start, nearest), (leg, random), vertex) {
                    vertex.iter().for_each(|vertex| observe(self, vertex, random));
                    return End::Turning;
                }
                let contact;
                (contact, ahead) = world.split_contact(ahead, &self.ray);
                if let Some(end) = self.cross_contact(contact, (leg, random), vertex, &mut observe) {
                    return end;
                }
                start = contact.iter().map(|hit| hit.t).fold(nearest, f64::max);
                searched_on = contact.iter().all(|hit| world.primitive(hit.object).is_clear);
            }
            self.search(found, start);
        }
    }

    /// Meets the sheets and walls of `contact` one by one, and then its solids as one. `None` if the path passes them all.
    #[inline]
    fn cross_contact(
        &mut self,
        contact: &[Hit],
        (leg, random): (&mut Leg, &mut Rng),
        vertex: &mut Option<Vertex>,
        observe: &mut impl FnMut(&Self, &Vertex, &mut Rng),
    ) -> Option<End> {
        let world = self.context.world;
        let solid = contact.iter().position(|hit| world.primitive(hit.object).class == SurfaceClass::Volume);
        // A photon passes a wall that casts no shadow, but lights nothing that lies hidden in the same place.
        let mut hidden = false;
        for (member, hit) in contact[..solid.unwrap_or(contact.len())].iter().enumerate() {
            if world.compiled_material(hit.object).is_filter() {
                self.throughput.weight *=
                    self.context.through_sheets(&contact[member..=member], self.ray.direction, self.mask);
                continue;
            }
            let (primitive, here) = (world.primitive(hit.object), self.sheet_vertex(vertex, contact, member));
            if !hidden {
                observe(self, here, random);
            }
            hidden |= primitive.class == SurfaceClass::Opaque && primitive.is_seen_by(RayMask::Camera);
            if primitive.is_seen_by(self.mask)
                && let Some(end) = self.turn_or_pass(here, leg, random)
            {
                return Some(end);
            }
        }
        if world.solids_are_bare && solid.is_some() {
            contact.iter().for_each(|hit| world.cross(&mut self.solids, hit, self.ray.direction));
        } else if solid.is_some() {
            let mut after = self.solids.clone();
            contact.iter().for_each(|hit| world.cross(&mut after, hit, self.ray.direction));
            match self.context.boundary(contact, &self.solids, &after, self.mask) {
                Some(boundary)
                    if !boundary.bends() && world.compiled_material(contact[boundary.member].object).is_plain_glass =>
                {
                    self.throughput.weight *= self.context.boundary_tint(contact, &boundary);
                }
                Some(boundary) => {
                    let here = self.boundary_vertex(vertex, contact, &boundary);
                    observe(self, here, random);
                    if let Some(end) = self.turn_or_pass(here, leg, random) {
                        return Some(end);
                    }
                }
                None if self.mask == RayMask::Shadow && !hidden => {
                    if let Some(absent) = self.context.boundary(contact, &self.solids, &after, RayMask::All) {
                        let here = self.boundary_vertex(vertex, contact, &absent);
                        observe(self, here, random);
                    }
                }
                None => {}
            }
            self.solids = after;
        }
        self.throughput.weight.is_zero().then_some(End::Absorbed)
    }

    /// Goes through whatever fills the ray from `start` to `end`. True if the path scatters, at `vertex`.
    #[inline(always)]
    fn cross_medium(
        &mut self,
        (start, end): (f64, f64),
        (leg, random): (&mut Leg, &mut Rng),
        vertex: &mut Option<Vertex>,
    ) -> bool {
        let ShadingContext { world, wavelengths, .. } = self.context;
        let Some(stretch) = world.stretch(&self.solids, self.mask, &self.ray, start, end) else { return false };
        if !self.allowed.broad || !world.compiled_material(stretch.object).scatters {
            self.throughput.weight *= stretch.transmittance(wavelengths, random);
            return false;
        }
        let first = std::mem::replace(&mut leg.distance, random.one());
        let Some((distance, scattering)) = stretch.fly(&mut self.throughput, wavelengths, first, random) else {
            return false;
        };
        let (site, wo) =
            (SpawnPoint::in_medium(self.ray.at(start as f32 + distance), self.solids.clone()), -self.ray.direction);
        let here = Vertex::place(vertex, site, stretch.object, Matter::Medium(scattering), wo, wo);
        here.add(Lobe { kind: Bxdf::Phase(stretch.medium.anisotropy), weight: SampledSpectrum::ONE }, self.allowed);
        true
    }

    /// Chooses between a vertex's lobes and going straight on, which is `None`, by what each would carry.
    #[inline]
    fn turn_or_pass(&mut self, vertex: &Vertex, leg: &mut Leg, random: &mut Rng) -> Option<End> {
        let passed = vertex.straight.mean();
        if passed <= 0.0 {
            return Some(if vertex.albedo > 0.0 { End::Turning } else { End::Absorbed });
        }
        let turning = (vertex.albedo * DIMMER_BEHIND).min(vertex.opaque).max(vertex.albedo);
        let chance = turning / (turning + passed);
        if leg.choice.take(chance, random) {
            self.throughput.weight *= 1.0 / chance;
            return Some(End::Turning);
        }
        self.throughput.weight *= vertex.straight / (1.0 - chance);
        None
    }

    /// Leaves `vertex` as `scatter` says.
    #[inline]
    pub fn turn(&mut self, vertex: &Vertex, kind: Bxdf, scatter: &BsdfSample) {
        if let Some(eta) = kind.eta() {
            self.excused *= self.transport.radiance_scale(eta);
            if vertex.disperses {
                self.throughput.keep_hero();
            }
        }
        if self.mask == RayMask::Camera {
            self.mask = RayMask::All;
        }
        let through = vertex.site.goes_through(scatter.wi);
        self.ray = vertex.site.ray(scatter.wi, through);
        self.solids = vertex.site.solids(through).clone();
        self.throughput.weight *= scatter.weight;
        self.turns += 1;
    }

    /// Passes the sheets that lay on the `vertex` just left.
    #[inline]
    pub fn pass_covers(&mut self, vertex: &Vertex) {
        let covers = vertex.site.covers(vertex.site.goes_through(self.ray.direction));
        if !covers.is_empty() {
            self.throughput.weight *= self.context.through_sheets(covers, self.ray.direction, self.mask);
        }
    }

    /// Russian roulette: a path dimmer than `worth` ends, or is made that bright.
    #[inline(always)]
    pub fn survives(&mut self, worth: f32, random: &mut Rng) -> bool {
        let weight = self.throughput.weight;
        let mut chance = (weight.peak().min(2.0 * weight.mean()) / (worth * self.excused)).min(1.0);
        if self.turns > LONG_PATH {
            chance *= 1.0 - 2.0 / self.turns as f32;
        }
        if chance < 1.0 {
            self.throughput.weight *= 1.0 / chance;
            return random.one() < chance;
        }
        true
    }
}
