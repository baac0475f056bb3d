//! The sums of one tile's camera samples, and the shadow rays that wait to be traced as packets.

use super::reuse::{PrimaryVertex, ReusablePath, ReuseRound};
use crate::accel::PACKET;
use crate::geometry::Ray;
use crate::integrator::guiding::GuidingSample;
use crate::medium::MediumStack;
use crate::sampling::Rng;
use crate::scene::{RayMask, ShadingContext, ShadowRay};
use crate::simd::dispatch;
use crate::spectrum::SampledSpectrum;
use glam::Vec3;

/// The part of a path that light is counted under. Each is given samples of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PathPart {
    /// Up to and at the first non-specular vertex.
    Direct = 0,
    Indirect = 1,
}

/// The rough cost of each step, by which samples are allocated. A camera ray that hits nothing is 0.5.
pub const FLIGHT_COST: f32 = 3.2;
pub const SHADOW_RAY_COST: f32 = 1.5;
pub const HIT_COST: f32 = 0.5;
const RECONNECTION_COST: f32 = 0.5;

/// Rays toward one light are coherent, so this many lights have a queue each.
const QUEUES: usize = 4;

#[derive(Debug, Clone, Copy, Default)]
pub struct PixelSums {
    /// By [`PathPart`].
    pub light: [Vec3; 2],
    pub work: [f32; 2],
    /// E₀, in the shadow pass.
    pub unshadowed: Vec3,
    /// With path reuse, two estimates of the light that `light` then leaves out: by its own paths, and by the tile's.
    pub reusable: Vec3,
    pub received: Vec3,
    /// Its primary vertices, and the work of reconnecting paths to them.
    pub primaries: f32,
    pub reuse_work: f32,
}

/// Shadow rays, each with its slot and the light that arrives if nothing is in its way.
#[derive(Default)]
struct ShadowRayQueue<'a> {
    /// Any past the last item are spent, and are used again.
    rays: Vec<ShadowRay<'a>>,
    items: Vec<(usize, SampledSpectrum)>,
}

impl<'a> ShadowRayQueue<'a> {
    #[cold]
    fn grow(&mut self, context: ShadingContext<'a>) {
        self.rays.resize_with(PACKET, || {
            ShadowRay::new(context, Ray::default(), 0.0, MediumStack::default(), RayMask::Shadow)
        });
        self.items.reserve(PACKET);
    }
}

/// What a pass yields besides its pixels.
#[derive(Default)]
pub struct PassTotals {
    /// Samples that were not finite.
    pub discarded: u64,
    /// The sum over the pixels of the light that photons could also have carried.
    pub via_targets: f64,
    pub guiding: Vec<GuidingSample>,
}

pub struct FilmTile<'a> {
    pub slots: Vec<PixelSums>,
    pub totals: PassTotals,
    /// If set, the guided vertices of the present path, each with the light found before it and its pdf.
    pub training: Option<Vec<(GuidingSample, f32, f32)>>,
    /// The last is for rays that do not wait.
    queues: [ShadowRayQueue<'a>; QUEUES + 1],
    /// `None` if paths are not reconnected.
    rounds: Option<Vec<Option<ReuseRound<'a>>>>,
    rng: Rng,
    sums_unshadowed: bool,
}

impl<'a> FilmTile<'a> {
    pub fn new(slots: usize, seed: u64, sums_unshadowed: bool, (trains, reconnects): (bool, bool)) -> Self {
        Self {
            slots: vec![PixelSums::default(); slots],
            totals: PassTotals::default(),
            training: trains.then(Vec::new),
            queues: Default::default(),
            rounds: reconnects.then(Vec::new),
            rng: Rng::new(seed),
            sums_unshadowed,
        }
    }

    #[inline(always)]
    pub fn add_sample(&mut self, slot: usize, part: PathPart, rgb: Vec3) {
        if rgb.is_finite() {
            self.slots[slot].light[part as usize] += rgb;
        } else {
            self.totals.discarded += 1;
        }
    }

    /// Adds what is left of direct `light` at the end of the shadow ray that `set` makes.
    /// With an `emitter`, the ray waits for others toward that.
    #[inline(always)]
    pub fn add_direct(
        &mut self,
        (slot, light): (usize, SampledSpectrum),
        (context, emitter): (ShadingContext<'a>, Option<usize>),
        set: impl FnOnce(&mut ShadowRay<'a>),
    ) {
        let index = emitter.map_or(QUEUES, |emitter| emitter % QUEUES);
        let queue = &mut self.queues[index];
        if queue.rays.len() == queue.items.len() {
            queue.grow(context);
        }
        set(&mut queue.rays[queue.items.len()]);
        queue.items.push((slot, light));
        if emitter.is_none() || queue.items.len() == PACKET {
            self.trace(index);
        }
    }

    /// Whether reusable light is really reconnected, rather than only measured.
    #[inline(always)]
    pub fn reconnects(&self) -> bool {
        self.rounds.is_some()
    }

    pub fn add_primary(&mut self, round: usize, context: ShadingContext<'a>, primary: PrimaryVertex) {
        self.slots[primary.slot].primaries += 1.0;
        let Some(rounds) = &mut self.rounds else { return };
        rounds.resize_with(rounds.len().max(round + 1), || None);
        let new = || ReuseRound { context, primaries: Vec::with_capacity(64), paths: Vec::with_capacity(64) };
        rounds[round].get_or_insert_with(new).primaries.push(primary);
    }

    /// Adds a `path` from a primary vertex of `round`, which would bring its own slot `rgb`.
    pub fn add_reusable(&mut self, (round, slot): (usize, usize), path: ReusablePath, rgb: Vec3) {
        if !rgb.is_finite() {
            self.totals.discarded += 1;
            return;
        }
        self.slots[slot].reusable += rgb;
        if let Some(round) = self.rounds.as_mut().and_then(|rounds| rounds[round].as_mut()) {
            round.paths.push(path);
        }
    }

    /// Traces every ray that still waits.
    pub fn flush(&mut self) {
        (0..QUEUES).for_each(|queue| self.trace(queue));
        for round in self.rounds.take().into_iter().flatten().flatten() {
            round.reconnect(&mut self.rng, &mut |slot, rgb, rays| {
                self.slots[slot].reuse_work += RECONNECTION_COST * rays;
                if rgb.is_finite() { self.slots[slot].received += rgb } else { self.totals.discarded += 1 }
            });
        }
    }

    fn trace(&mut self, index: usize) {
        let mut queue = std::mem::take(&mut self.queues[index]);
        let rays = &mut queue.rays[..queue.items.len()];
        if index == QUEUES {
            rays[0].trace(&mut self.rng);
            self.slots[queue.items[0].0].work[PathPart::Direct as usize] += SHADOW_RAY_COST;
        } else {
            ShadowRay::trace_packet(rays, &mut self.rng);
        }
        dispatch!(_ => for (shadow, &(slot, light)) in rays.iter_mut().zip(&queue.items) {
            let transmittance = shadow.finish(&mut self.rng);
            self.add_shadowed(slot, shadow, light, transmittance);
        });
        queue.items.clear();
        self.queues[index] = queue;
    }

    #[inline(always)]
    fn add_shadowed(
        &mut self,
        slot: usize,
        shadow: &ShadowRay,
        light: SampledSpectrum,
        transmittance: SampledSpectrum,
    ) {
        let (sums, wavelengths) = (&mut self.slots[slot], shadow.state.context.wavelengths);
        sums.work[PathPart::Direct as usize] += HIT_COST * shadow.state.hits as f32;
        // Both sums take the same steps, so a pixel that nothing shades is exactly 1.
        let received = wavelengths.to_rgb(light * transmittance);
        let unshadowed = if self.sums_unshadowed { wavelengths.to_rgb(light) } else { Vec3::ZERO };
        if (received + unshadowed).is_finite() {
            sums.light[PathPart::Direct as usize] += received;
            sums.unshadowed += unshadowed;
        } else {
            self.totals.discarded += 1;
        }
    }
}
