//! Detects faults in how a capture was made (misalignment, clipping, tone mapping, ambient light), which would
//! otherwise be blamed on its shadow method.

use super::alignment::misalignment;
use super::capture::CaptureImages;
use super::evaluator::Evaluator;
use super::views::pixel_centre;
use crate::images::{DynamicRange, Image};
use crate::math::{luminance, select_nth};
use crate::raster;
use crate::scene::Scene;
use glam::Vec3;

/// A statistic needs at least this many pixels.
const MIN_PIXELS: usize = 8;
const TONE_MAPPING_FIX: &str = "turn off tone mapping and colour grading, and save sRGB as PNG or linear light as EXR";

/// Warnings about `captured`, whose shadow pass is `pass`.
pub fn diagnose(evaluator: &Evaluator, captured: &CaptureImages, pass: &Image) -> Vec<String> {
    let statistics = ToneStatistics::new(evaluator, captured, pass);
    let misplaced = misalignment(&evaluator.reference.image, pass, &evaluator.weights);
    // The tone checks compare pixel by pixel, so they need aligned images.
    let of_tone = match misplaced {
        Some(_) => [None, None, None],
        None => [statistics.wrong_white(), statistics.tone_mapping(), statistics.ambient_light()],
    };
    [misplaced, statistics.clipping()].into_iter().chain(of_tone).flatten().collect()
}

struct ToneStatistics<'a> {
    captured: &'a CaptureImages,
    scored: Vec<usize>,
    /// The luminances of the true pass and of the captured one, in each scored pixel.
    passes: Vec<(f32, f32)>,
    /// The expected and the captured unshadowed direct light, for each lit channel of each pixel.
    lights: Vec<(f32, f32)>,
}

impl<'a> ToneStatistics<'a> {
    fn new(evaluator: &Evaluator, captured: &'a CaptureImages, pass: &Image) -> Self {
        let scored: Vec<_> = (0..pass.rgb.len()).filter(|&pixel| evaluator.weights[pixel] > 0.0).collect();
        let truth = &evaluator.reference.image.rgb;
        let passes = scored.iter().map(|&pixel| (luminance(truth[pixel]), luminance(pass.rgb[pixel]))).collect();
        let mut lights = Vec::new();
        if let Some(unshadowed) = &captured.unshadowed {
            let flat = |level| Image::opaque(pass.width, pass.height, vec![level; pass.rgb.len()]);
            let [lit, unlit] = [Vec3::ONE, Vec3::ZERO]
                .map(|level| raster::shade(&evaluator.scene, &flat(level), &evaluator.receivers).rgb);
            // At an edge, the engine's anti-aliasing and ours mix different surfaces.
            let is_inner = |pixel: usize| {
                let light = |pixel: usize| lit.get(pixel).map_or(0.0, |it| luminance(*it - unlit[pixel]));
                let around = [pixel.wrapping_sub(1), pixel + 1, pixel.wrapping_sub(pass.width), pixel + pass.width];
                around
                    .into_iter()
                    .all(|other| is_near_one(light(other) / light(pixel), 1.25) && evaluator.weights[other] > 0.0)
            };
            for &pixel in
                scored.iter().filter(|&&pixel| is_inner(pixel) && is_directly_visible(&evaluator.scene, pixel))
            {
                let (expected, found) = (lit[pixel] - unlit[pixel], captured.direct(unshadowed, pixel));
                let usable = |(expected, found): &(f32, f32)| *expected > 0.0 && *found > 0.0;
                lights.extend(expected.to_array().into_iter().zip(found.to_array()).filter(usable));
            }
        }
        Self { captured, scored, passes, lights }
    }

    fn clipping(&self) -> Option<String> {
        let unshadowed = self.captured.unshadowed.as_ref().filter(|stored| stored.range == DynamicRange::Low)?;
        let white = self.scored.iter().filter(|&&pixel| unshadowed.image.rgb[pixel].max_element() >= 0.9999);
        let percent = 100.0 * white.count() as f32 / self.scored.len() as f32;
        (percent > 1.0).then(|| {
            format!(
                "it looks clipped: with shadows off, {percent:.0}% of the receivers are at full white, which makes \
                 shadows seem lighter; lower the exposure, or capture to EXR"
            )
        })
    }

    fn wrong_white(&self) -> Option<String> {
        let lit = || self.passes.iter().filter(|(truth, _)| (truth - 1.0).abs() < 0.02).map(|(_, found)| *found);
        let level = quantile(lit(), 0.75).filter(|level| (level - 1.0).abs() > 0.05)?;
        // An exposure changes every pixel alike. What is dark and uneven is acne, which is the method's own.
        if self.captured.unshadowed.is_some() && level < 1.0 && quantile(lit(), 0.9)? - quantile(lit(), 0.25)? > 0.03 {
            return None;
        }
        let advice = match self.captured.unshadowed {
            Some(_) => "check that the captures share one exposure, and are in the order shadows on, shadows off",
            None => "it may be tone-mapped, or no shadow pass; give the view with shadows off as a second file",
        };
        Some(format!("where nothing casts a shadow it holds {level:.2}, not 1: {advice}"))
    }

    fn tone_mapping(&self) -> Option<String> {
        let sign = if self.has_nonlinear_gain() {
            "its brightness is not in proportion to the light"
        } else if self.is_rescaled() && self.lightens_partial_shadows() {
            "its partial shadows are all too light"
        } else {
            return None;
        };
        Some(format!("it looks tone-mapped: {sign}; {TONE_MAPPING_FIX}"))
    }

    /// Whether the dim and the bright parts of the unshadowed view have different gains.
    fn has_nonlinear_gain(&self) -> bool {
        let expected = || self.lights.iter().map(|(expected, _)| *expected);
        let gain_within = |low: f32, high: f32| {
            let within = self.lights.iter().filter(|(expected, _)| (low..=high).contains(expected));
            quantile(within.map(|(expected, found)| found / expected), 0.5)
        };
        let spread = quantile(expected(), 0.99)
            .and_then(|bright| Some(gain_within(bright * 0.8, bright)? / gain_within(bright * 0.1, bright * 0.5)?));
        spread.is_some_and(|spread| !is_near_one(spread, 1.15))
    }

    /// Whether the unshadowed view's brightness differs from the scene's. Exposure also causes that, so alone it is no
    /// fault.
    fn is_rescaled(&self) -> bool {
        let gains = self.lights.iter().map(|(expected, found)| found / expected);
        quantile(gains, 0.5).is_some_and(|gain| !is_near_one(gain, 1.08))
    }

    fn lightens_partial_shadows(&self) -> bool {
        let partial = || self.passes.iter().filter(|(truth, _)| (0.1..0.7).contains(truth));
        let gains: Vec<_> = partial().filter(|(_, found)| *found < 0.98).map(|(truth, found)| found / truth).collect();
        gains.len() * 2 > partial().count() && quantile(gains.into_iter(), 0.25).is_some_and(|gain| gain > 1.15)
    }

    fn ambient_light(&self) -> Option<String> {
        if self.captured.unlit.is_some() {
            return None;
        }
        let darkest_where = |darker_than: f32| {
            let shadowed = self.passes.iter().filter(|(truth, found)| *truth < darker_than && *found < 0.9);
            quantile(shadowed.map(|(_, found)| *found), 0.05)
        };
        // Without an umbra, the only evidence is an unshadowed view that is brighter than its lights.
        let darkest = darkest_where(0.01).or_else(|| darkest_where(0.9).filter(|_| self.is_rescaled()))?;
        (darkest > 0.02).then(|| {
            format!(
                "it may hold ambient light: its darkest shadows keep {:.0}% of the light, and a shadow that is too \
                 dark then scores better; add an unlit capture, with the lights off",
                darkest * 100.0
            )
        })
    }
}

/// Whether nothing translucent covers the receiver. Engines differ in how they draw glass, so such pixels are left out.
fn is_directly_visible(scene: &Scene, pixel: usize) -> bool {
    let (sensor, description) = (scene.sensor(), scene.description());
    let ray = sensor.ray(pixel_centre(pixel, sensor.width));
    let Some(receiver) = scene.receiver(&ray) else { return false };
    let mut visible = true;
    scene.for_each_hit(&ray, receiver.distance * (1.0 - 1e-4), &mut |object, point, _| {
        let object = &description.objects[object];
        visible = !object.camera_visible || description.materials[object.material].coverage(point) == 0.0;
        visible
    });
    visible
}

fn is_near_one(ratio: f32, factor: f32) -> bool {
    (1.0 / factor..=factor).contains(&ratio)
}

/// The `fraction` quantile of `values`, if there are enough of them.
fn quantile(values: impl Iterator<Item = f32>, fraction: f32) -> Option<f32> {
    let mut values: Vec<f32> = values.collect();
    let index = (values.len().checked_sub(1)? as f32 * fraction) as usize;
    (values.len() >= MIN_PIXELS).then(|| select_nth(&mut values, index))
}
