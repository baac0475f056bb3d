//! A method's shadow pass, with temporal anti-aliasing (TAA) if it asks for that.
//!
//! Each earlier frame is shaded at the present camera's receivers, which is perfect reprojection. History is rejected
//! where another object was in view, and is not clamped, so a moving shadow shows all of its lag.

use super::gbuffer::{FitBounds, GBuffer};
use super::render::{RasterOutput, render_frame};
use super::settings::TemporalSettings;
use super::spec::MethodSpec;
use crate::error::Result;
use crate::math::{GOLDEN_STEP, hash, unit_float};
use crate::parallel;
use crate::progress::Progress;
use crate::scene::{Scene, Shot};

/// Renders the shadow pass of `spec`, as one stage of `progress`.
pub fn render(
    scene: &Scene,
    spec: &MethodSpec,
    gbuffer: &GBuffer,
    seed: u64,
    progress: &dyn Progress,
) -> Result<RasterOutput> {
    render_with_fit(scene, spec, gbuffer, None, seed, progress)
}

/// As [`render`], but with the maps fitted to `fit`, if given, rather than to `gbuffer`.
pub fn render_with_fit(
    scene: &Scene,
    spec: &MethodSpec,
    gbuffer: &GBuffer,
    fit: Option<&FitBounds>,
    seed: u64,
    progress: &dyn Progress,
) -> Result<RasterOutput> {
    let (TemporalSettings { frames, frame_rate, .. }, shot) = (spec.settings().taa, scene.shot());
    progress.begin(spec.text(), (scene.emitters().len() * frames) as u64);
    if frames == 1 {
        return render_frame(scene, (spec, spec.settings()), (gbuffer, fit), seed, progress);
    }
    let now = (shot.time.unwrap_or(0.0) * f64::from(frame_rate)).round() as i64;
    let frame = |age: usize, scene: &Scene, receivers: (&GBuffer, Option<&FitBounds>)| {
        let (number, mut settings) = ((now - age as i64) as u64, *spec.settings());
        settings.taa.jitter = unit_float((number.wrapping_mul(GOLDEN_STEP) >> 32) as u32);
        render_frame(scene, (spec, &settings), receivers, hash([seed, number]), progress)
    };
    let mut output = frame(0, scene, (gbuffer, fit))?;
    let mut sums: Vec<_> = output.image.rgb.iter().map(|rgb| rgb.extend(1.0)).collect();
    for age in 1..frames {
        let then = shot.time.filter(|_| scene.description().has_moving_parts());
        let then = then.map(|time| Shot { time: Some(time - age as f64 / f64::from(frame_rate)), ..shot.clone() });
        let earlier = then.map(|shot| scene.in_shot(&shot)).transpose()?.filter(|it| !it.shares_world_with(scene));
        let receivers = earlier.as_ref().map(|it| GBuffer::new(&it.with_camera(gbuffer.camera), gbuffer.spp(), seed));
        let history = match earlier.zip(receivers.as_ref()) {
            Some((earlier, receivers)) => frame(age, &earlier.with_camera(*scene.camera()), (receivers, None))?,
            None => frame(age, scene, (gbuffer, fit))?,
        };
        parallel::update(&mut sums, |pixel, sum| {
            if receivers.as_ref().is_none_or(|receivers| gbuffer.shares_receiver(receivers, pixel)) {
                *sum += history.image.rgb[pixel].extend(1.0) * history.image.alpha[pixel];
            }
        });
    }
    parallel::update(&mut output.image.rgb, |pixel, rgb| *rgb = sums[pixel].truncate() / sums[pixel].w);
    Ok(output)
}
