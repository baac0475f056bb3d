//! The direct irradiance of the shadow pass, E and E₀, by NEE at the receiver.
//!
//! One camera ray serves several light samples (*splitting*: Arvo and Kirk 1990). A penumbra hides where in the pixel
//! they start, so there they are as good as whole samples, for about half the work.

use super::path::PixelSample;
use super::tile::{FilmTile, HIT_COST, PathPart};
use crate::integrator::context::RenderContext;
use crate::integrator::sampler::{PathSampler, WavelengthMode};
use crate::light::{LightSampler, SampledLight, ShadingPoint};
use crate::medium::MediumStack;
use crate::scene::{RayMask, SpawnPoint};
use crate::spectrum::SampledWavelengths;
use glam::{Vec2, Vec3};

pub struct ReceiverVertex<'v, 'a> {
    pub context: &'a RenderContext<'a>,
    pub spawn: &'v SpawnPoint,
    pub media: &'v MediumStack,
    pub shading_normal: Vec3,
}

/// The random numbers of one light sample.
struct LightDraw {
    point: Vec2,
    select: f32,
    wavelengths: f32,
}

impl<'a> ReceiverVertex<'_, 'a> {
    /// Takes the light samples of `sample`. A pilot's are independent, and each has a slot of its own.
    #[inline(always)]
    pub fn sample_lights(
        &self,
        tile: &mut FilmTile<'a>,
        (sample, sampler): (&PixelSample, &mut PathSampler),
        (mode, wavelengths): (WavelengthMode, f32),
        is_pilot: bool,
    ) {
        let (count, share) = (sample.light_samples, (sample.light_samples as f32).recip());
        let light_sampler = &self.context.light_sampler;
        let select = if light_sampler.is_stochastic() { sampler.analytic_lights().z } else { 0.0 };
        let at = ShadingPoint { position: self.spawn.position, normal: self.shading_normal, uses_emission_cones: true };
        let mut lights = light_sampler.sample(&at, select, LightSampler::FIRST_LAMP_SAMPLES);
        let points = (count > 1 && !is_pilot).then(|| sampler.light_points(count));
        for index in 0..count {
            let (mut slot, mut weight) = (sample.slot, sample.filter_weight);
            let mut draw = LightDraw { point: sample.light_point, select, wavelengths };
            if let Some(points) = &points {
                let select = select + index as f32 * share;
                let select = if select < 1.0 { select } else { select - 1.0 };
                draw =
                    LightDraw { point: points.get(index), select, wavelengths: (wavelengths + index as f32) * share };
                weight *= share;
            } else if index > 0 {
                (draw.point, draw.select) = (Vec2::new(sampler.rng.one(), sampler.rng.one()), sampler.rng.one());
                slot += index as usize;
            }
            if index > 0 && light_sampler.is_stochastic() {
                lights = light_sampler.sample(&at, draw.select, LightSampler::FIRST_LAMP_SAMPLES);
            }
            self.trace(tile, (slot, weight), &lights, mode, &draw);
        }
    }

    #[inline(always)]
    fn trace(
        &self,
        tile: &mut FilmTile<'a>,
        (slot, weight): (usize, f32),
        lights: &[SampledLight],
        mode: WavelengthMode,
        u: &LightDraw,
    ) {
        let Self { context, spawn, media, shading_normal } = *self;
        let wavelengths = match mode {
            WavelengthMode::Rgb => SampledWavelengths::rgb(),
            _ => SampledWavelengths::sample(u.wavelengths),
        };
        for &SampledLight { emitter: index, pmf } in lights {
            let emitter = &context.scene.emitters()[index];
            let Some(sample) = emitter.sample_li(spawn.origin(false), u.point) else { continue };
            // E₀ counts a light under the geometric horizon too, whose shadow ray the receiver itself then stops.
            let scale = weight * sample.to_light.dot(shading_normal) * sample.weight / pmf;
            if scale > 0.0 {
                let (shading, to_light) = (context.shading(wavelengths), (sample.to_light, sample.distance));
                let light = emitter.spectrum(sample.to_light, wavelengths) * scale;
                tile.slots[slot].work[PathPart::Direct as usize] += HIT_COST;
                tile.add_direct(
                    (slot, light),
                    (shading, (pmf == 1.0).then_some(index)),
                    #[inline(always)]
                    |shadow| {
                        shadow.restart(shading, (spawn, media), to_light, false, RayMask::Shadow);
                        shadow.toward(emitter);
                    },
                );
            }
        }
    }
}
