//! The sums of one tile's camera samples, and the shadow rays that wait to be traced together.

use super::lamps::FEW;
use crate::accel::PACKET;
use crate::geometry::Ray;
use crate::light::LightSample;
use crate::medium::MediumStack;
use crate::sampling::Rng;
use crate::scene::{Pass, RayMask, ShadingContext, ShadowRayState, SpawnPoint};
use crate::spectrum::SampledSpectrum;
use arrayvec::ArrayVec;
use glam::Vec3;

/// The part of a path that light is counted under. Each is given samples of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    /// Up to and at the first surface or medium that scatters.
    Direct = 0,
    Indirect = 1,
}

/// The rough cost of each step, by which samples are shared out. A camera ray that meets nothing is 0.5.
pub const FLIGHT_COST: f32 = 3.2;
pub const SHADOW_RAY_COST: f32 = 1.5;
pub const HIT_COST: f32 = 0.5;
pub const WANDER_COST: f32 = 0.9;

#[derive(Debug, Clone, Copy, Default)]
pub struct Pixel {
    /// By [`Part`].
    pub light: [Vec3; 2],
    pub work: [f32; 2],
    /// E₀, in the shadow pass.
    pub unshadowed: Vec3,
}

/// A shadow ray, and the light that comes if nothing is in its way.
struct Waiting<'a> {
    pixel: usize,
    context: ShadingContext<'a>,
    light: SampledSpectrum,
    covers: SampledSpectrum,
    reach: f32,
    solids: MediumStack,
}

#[derive(Default)]
struct Queue<'a> {
    rays: ArrayVec<Ray, PACKET>,
    waiting: ArrayVec<Waiting<'a>, PACKET>,
}

pub struct Tally<'a> {
    pub pixels: Vec<Pixel>,
    pub discarded: u64,
    /// Rays toward one light run together, so each has a queue.
    queues: [Queue<'a>; FEW],
    random: Rng,
    pass: Pass,
}

impl<'a> Tally<'a> {
    pub fn new(pass: Pass, pixels: usize, seed: u64) -> Self {
        Self {
            pixels: vec![Pixel::default(); pixels],
            discarded: 0,
            pass,
            queues: Default::default(),
            random: Rng::new(seed),
        }
    }

    #[inline]
    pub fn add(&mut self, pixel: usize, part: Part, rgb: Vec3) {
        if rgb.is_finite() {
            self.pixels[pixel].light[part as usize] += rgb;
        } else {
            self.discarded += 1;
        }
    }

    /// Adds, in time, what is left of `light` from the light `index` when it reaches one side of `site`.
    #[inline]
    pub fn add_direct(
        &mut self,
        pixel: usize,
        context: ShadingContext<'a>,
        (site, through): (&SpawnPoint, bool),
        (index, incident): (usize, &LightSample),
        light: SampledSpectrum,
    ) {
        let covers = context.through_sheets(site.covers(through), incident.to_light, RayMask::Shadow);
        let queue = &mut self.queues[index % FEW];
        queue.rays.push(site.ray(incident.to_light, through));
        queue.waiting.push(Waiting {
            pixel,
            context,
            light,
            covers,
            reach: incident.distance,
            solids: site.solids(through).clone(),
        });
        if queue.rays.is_full() {
            self.trace(index % FEW);
        }
    }

    /// Traces every ray that still waits.
    pub fn finish(&mut self) {
        (0..FEW).for_each(|queue| self.trace(queue));
    }

    fn trace(&mut self, queue: usize) {
        let Queue { rays, waiting } = &mut self.queues[queue];
        let Some(first) = waiting.first() else { return };
        let reach = std::array::from_fn(|lane| waiting.get(lane).map_or(0.0, |ray| ray.reach));
        let mut passages: [ShadowRayState; PACKET] = std::array::from_fn(|_| ShadowRayState::new(RayMask::Shadow));
        first.context.world.bvh.traverse_packet(rays, reach, &mut |lane, hit| {
            self.pixels[waiting[lane].pixel].work[Part::Direct as usize] += HIT_COST;
            passages[lane].add(&waiting[lane].context, &rays[lane], hit, &mut self.random)
        });
        for ((ray, waiting), passage) in rays.iter().zip(&*waiting).zip(&mut passages) {
            let Waiting { pixel, context, light, covers, reach, solids } = waiting;
            let through = passage.finish(context, ray, *reach, solids, &mut self.random) * *covers;
            // Both sums take the same steps, so a pixel that nothing shades is exactly 1.
            let received = context.wavelengths.to_rgb(*light * through);
            let unshadowed = if self.pass == Pass::Shadow { context.wavelengths.to_rgb(*light) } else { Vec3::ZERO };
            if (received + unshadowed).is_finite() {
                self.pixels[*pixel].light[Part::Direct as usize] += received;
                self.pixels[*pixel].unshadowed += unshadowed;
            } else {
                self.discarded += 1;
            }
        }
        rays.clear();
        waiting.clear();
    }
}
