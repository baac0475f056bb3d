//! Paths from the camera, for the beauty pass.

mod lighting;

use super::draws::Leg;
use super::path::{End, Path};
use super::sample::{Follows, Sample};
use super::stage::Stage;
use super::tally::{FLIGHT_COST, HIT_COST, Part, Tally, WANDER_COST};
use super::vertex::{Matter, Vertex};
use super::wander::wander;
use crate::accel::{Hit, PACKET};
use crate::bsdf::{Bxdf, TransportMode};
use crate::geometry::Ray;
use crate::sampling::warp::power_heuristic;
use crate::scene::{HitList, RayMask, SurfaceClass};
use crate::spectrum::SampledSpectrum;

/// The brightness under which roulette begins: for a path that the camera sees sharply, and for the rest.
const SEEN_WORTH: f32 = 0.05;
const BOUNCED_WORTH: f32 = 0.2;

pub fn trace<'a>(stage: &Stage<'a>, rays: &[Ray], samples: &mut [Sample], tally: &mut Tally<'a>) {
    let world = stage.scene.world();
    let mut found: [HitList; PACKET] = std::array::from_fn(|_| HitList::new());
    world.bvh.traverse_packet(rays, [f32::INFINITY; PACKET], &mut |lane, hit| {
        tally.pixels[samples[lane].pixel].work[Part::Direct as usize] += HIT_COST;
        world.gather(&mut found[lane], RayMask::Camera, hit)
    });
    let mut slot = None;
    for ((ray, sample), hits) in rays.iter().zip(samples).zip(&mut found) {
        let (context, solids) = (stage.context(sample.wavelengths), stage.solids_at_camera(ray));
        let path = Path::new(context, TransportMode::Radiance, *ray, solids, sample.hero);
        Walk { stage, path, sample, tally, part: Part::Direct, pdf: f32::INFINITY, found: SampledSpectrum::ZERO }
            .run(hits, &mut slot);
    }
}

struct Walk<'w, 'a> {
    stage: &'w Stage<'a>,
    path: Path<'a>,
    sample: &'w mut Sample,
    tally: &'w mut Tally<'a>,
    part: Part,
    /// The density with which the last turn was drawn.
    pdf: f32,
    /// The light of this part so far.
    found: SampledSpectrum,
}

impl Walk<'_, '_> {
    #[inline]
    fn run(&mut self, hits: &mut HitList, slot: &mut Option<Vertex>) {
        loop {
            let mut leg = if self.has_nothing_to_choose(hits) {
                self.sample.draws.idle_leg()
            } else {
                self.sample.draws.leg(self.path.turns)
            };
            let mut emitted = SampledSpectrum::ZERO;
            let (glow, pdf) = (&self.stage.glow, self.pdf);
            let end = self.path.fly(hits, (&mut leg, &mut self.sample.draws.random), slot, |path, vertex, _| {
                if let Matter::Surface { hit, surface, coverage } = &vertex.matter
                    && let Some((radiance, own_pdf)) = glow.seen(&path.context, hit, surface, path.ray.direction)
                {
                    emitted += path.throughput.weight * radiance * (coverage * power_heuristic(pdf, own_pdf));
                }
            });
            if let (End::Escaped, Some(environment)) = (&end, &self.path.context.world.environment) {
                let (direction, wavelengths) = (self.path.ray.direction, self.sample.wavelengths);
                emitted += self.path.throughput.weight
                    * environment.radiance(direction, wavelengths)
                    * power_heuristic(pdf, environment.pdf(direction));
            }
            self.found += emitted;
            let (End::Turning, Some(vertex)) = (end, &*slot) else { return self.hand_in() };
            if vertex.has(|kind| !kind.is_delta()) {
                self.sample_lights(vertex);
                if self.stage.samples_surroundings {
                    self.sample_surroundings(vertex);
                }
            }
            if self.sample.bounces > 1.0 && self.part == Part::Direct && vertex.has(|kind| !kind.is_near_specular()) {
                self.split(vertex);
            }
            if !self.leave(vertex, &mut leg, hits) {
                return self.hand_in();
            }
        }
    }

    /// Follows each of the paths that bounce from `vertex`.
    #[inline(never)]
    fn split(&mut self, vertex: &Vertex) {
        let (count, mut hits, mut slot) = (self.sample.bounces as u32, HitList::new(), None);
        for number in 0..count {
            let draws = self.sample.draws.branch(number, count);
            let sample = &mut Sample { draws, follows: Follows::Broad, ..*self.sample };
            let mut leg = sample.draws.leg(self.path.turns);
            let mut branch =
                Walk { path: self.path.clone(), sample, tally: self.tally, found: SampledSpectrum::ZERO, ..*self };
            if branch.leave(vertex, &mut leg, &mut hits) { branch.run(&mut hits, &mut slot) } else { branch.hand_in() }
        }
    }

    /// Goes on from `vertex`, and finds the next `hits`. False if the path ends.
    #[inline]
    fn leave(&mut self, vertex: &Vertex, leg: &mut Leg, hits: &mut HitList) -> bool {
        let goes_on = self.turn(vertex, leg) && self.wander();
        if goes_on {
            self.spend(FLIGHT_COST);
            self.path.find(hits);
        }
        goes_on
    }

    #[inline]
    fn follows(&self) -> Follows {
        if self.part == Part::Direct { self.sample.follows } else { Follows::Any }
    }

    /// Whether the path is bound to escape, or to end at a wall, so that evenly spread numbers would be wasted.
    #[inline]
    fn has_nothing_to_choose(&self, hits: &HitList) -> bool {
        let (world, ends) = (self.path.context.world, self.follows() == Follows::Sharp);
        let is_matte_wall = |object| {
            let material = world.material(object);
            world.primitive(object).class == SurfaceClass::Opaque
                && material.specular.value == 0.0
                && material.metallic.value == 0.0
        };
        let is_filter =
            |object| world.primitive(object).class == SurfaceClass::Thin && world.compiled_material(object).is_filter();
        let is_idle = |hit: &Hit| is_filter(hit.object) || (ends && is_matte_wall(hit.object));
        self.path.solids.is_empty() && hits.iter().all(is_idle)
    }

    /// Leaves `vertex`, and takes any light that lies straight ahead. False if the path ends.
    #[inline]
    fn turn(&mut self, vertex: &Vertex, leg: &mut Leg) -> bool {
        if self.follows() == Follows::Sharp && !vertex.has(Bxdf::is_near_specular) {
            return false;
        }
        let Some((kind, scatter)) = vertex.scatter(leg, TransportMode::Radiance, &mut self.sample.draws.random) else {
            return false;
        };
        if !self.follows().includes(&kind) {
            return false;
        }
        let (before, share) = (self.part, self.share_that_follows(&kind));
        self.pdf = scatter.pdf * share;
        self.path.turn(vertex, kind, &scatter);
        if before == Part::Direct && !kind.is_near_specular() {
            self.hand_in();
            self.part = Part::Indirect;
            self.path.throughput.weight *= 1.0 / share;
            self.path.excused /= share;
        }
        self.take_lights_ahead(vertex, &kind, before);
        self.path.pass_covers(vertex);
        self.path
            .survives(if before == Part::Direct { SEEN_WORTH } else { BOUNCED_WORTH }, &mut self.sample.draws.random)
    }

    /// Takes the path through a hollow that it is in. False if it ends there.
    #[inline]
    fn wander(&mut self) -> bool {
        if self.part == Part::Direct || self.path.solids.is_empty() {
            return true;
        }
        let Some(walk) = wander(&mut self.path, self.stage, BOUNCED_WORTH, &mut self.sample.draws.random) else {
            return true;
        };
        self.found += walk.light;
        self.spend(walk.turns as f32 * WANDER_COST);
        !walk.ended
    }

    /// How many paths, for each of the pixel's samples, would go on from here through a lobe of `kind`.
    #[inline]
    fn share_that_follows(&self, kind: &Bxdf) -> f32 {
        if self.part == Part::Direct && !kind.is_near_specular() { self.sample.bounces } else { 1.0 }
    }

    #[inline]
    fn hand_in(&mut self) {
        let light = std::mem::take(&mut self.found);
        if !light.is_zero() {
            self.tally.add(self.sample.pixel, self.part, self.sample.wavelengths.to_rgb(light));
        }
    }

    #[inline]
    fn spend(&mut self, work: f32) {
        self.tally.pixels[self.sample.pixel].work[self.part as usize] += work;
    }
}
