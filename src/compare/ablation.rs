//! Attributes a method's error to its causes by ablation (`--why`): a series of renders from it to the reference.
//!
//! Each step removes one approximation, and the drop in error is attributed to it:
//!
//! 1. the method with a high-resolution map and default biases;
//! 2. ray-traced RGB transmittance, compared with step 1 under point lights in both;
//! 3. the same under the true area lights;
//! 4. spectral transmittance;
//! 5. refraction, which gives the reference.

use super::evaluator::{Evaluation, Evaluator};
use crate::error::Result;
use crate::light::{Light, LightKind};
use crate::math::mean;
use crate::progress::Progress;
use crate::raster::{self, GBuffer, MethodSpec};
use crate::render::ReferenceSpec;
use crate::scene::Scene;
use crate::sort;
use serde::Serialize;

/// The causes of error, in the order of [`ErrorAttribution::parts`].
pub const CAUSES: [&str; 5] =
    ["resolution and bias", "penumbrae", "layering", "RGB instead of spectra", "straight rays"];

/// The error attributed to each cause. The parts sum to the error; one is negative where two approximations partly
/// cancel.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ErrorAttribution {
    pub resolution: f64,
    pub penumbra: f64,
    pub layering: f64,
    pub rgb: f64,
    pub straight_rays: f64,
    pub sentence: String,
}

/// The drop in one method's error at each step, in one view.
pub struct AblationSteps {
    parts: [f64; 5],
    has_map: bool,
}

/// The errors of the path-traced steps, which all methods share.
pub struct Ablation<'a> {
    evaluator: &'a Evaluator,
    hard_scene: Scene,
    hard: f64,
    soft: f64,
    spectral: f64,
}

const HIGH_RESOLUTION: usize = 4096;
/// The most GPU memory that a high-resolution map may model.
const HIGH_RESOLUTION_BYTES: f64 = 2e9;
/// The options of the high-resolution step. Those that a method lacks are skipped.
const HIGH_RESOLUTION_OPTIONS: [(&str, &str); 9] = [
    ("splits", "auto"),
    ("distance", "fitted"),
    ("extent", "view"),
    ("depth_bias", "1"),
    ("normal_bias", "1"),
    ("slope_bias", "2.5"),
    ("depth_format", "d32f"),
    ("mips", "off"),
    ("grid", "256"),
];

impl<'a> Ablation<'a> {
    pub fn new(evaluator: &'a Evaluator, progress: &dyn Progress) -> Result<Self> {
        let straight = |scene: &Scene, spectral: bool| {
            let render = evaluator.trace(scene, &ReferenceSpec::straight(spectral), progress)?;
            evaluator.score(&render.image).map(|score| score.error)
        };
        let scene = &evaluator.scene;
        // Alpha alone neither refracts nor tints, so in such a scene steps 3 and 4 equal the reference.
        let mut materials = scene.description().materials.iter();
        let passes_light = materials.any(|it| it.has_glass() || it.diffuse_transmission.value > 0.0);
        let (soft, spectral) =
            if passes_light { (straight(scene, false)?, straight(scene, true)?) } else { (0.0, 0.0) };
        let hard_lights: Vec<_> = scene.lights().iter().map(as_point_light).collect();
        let already_hard = hard_lights.iter().zip(scene.lights()).all(|(hard, own)| hard.kind == own.kind);
        let hard_scene = scene.with_lights(hard_lights);
        let hard = if already_hard { soft } else { straight(&hard_scene, false)? };
        Ok(Self { evaluator, hard_scene, hard, soft, spectral })
    }

    /// `evaluation` is the result of `spec` in this view.
    pub fn steps(&self, spec: &MethodSpec, evaluation: &Evaluation, progress: &dyn Progress) -> Result<AblationSteps> {
        let Evaluator { scene, receivers, settings, .. } = self.evaluator;
        let error_of = |scene: &Scene, spec: &MethodSpec, receivers: &GBuffer| {
            let rendered = raster::render(scene, spec, receivers, settings.seed, progress)?;
            self.evaluator.score(&rendered.image).map(|score| score.error)
        };
        // A map that is refused as too large is skipped.
        let renders = high_resolution_specs(scene, spec, evaluation)?.into_iter();
        let renders = renders.filter_map(|fine| Some((error_of(scene, &fine, receivers).ok()?, fine)));
        let own = evaluation.score.error;
        let (fine, fine_spec) = renders.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_else(|| (own, spec.clone()));

        let ignores_light_size =
            matches!(spec.option("filter"), Some("hard" | "pcf")) && spec.option("march").is_none();
        let fine_and_hard = if ignores_light_size {
            fine
        } else {
            error_of(&self.hard_scene, &fine_spec, &GBuffer::new(&self.hard_scene, receivers.spp(), settings.seed))?
        };
        let layering = fine_and_hard - self.hard;
        let parts = [own - fine, fine - self.soft - layering, layering, self.soft - self.spectral, self.spectral];
        Ok(AblationSteps { parts, has_map: spec.option("resolution").is_some() })
    }
}

/// `spec` at high resolution, with one cascade and, where they might do better, with four. Empty if it has no map.
fn high_resolution_specs(scene: &Scene, spec: &MethodSpec, evaluation: &Evaluation) -> Result<Vec<MethodSpec>> {
    let whole = |key| spec.option(key).and_then(|value| value.parse::<usize>().ok());
    let (Some(side), Some(own_cascades), Some(cost)) = (whole("resolution"), whole("cascades"), evaluation.cost) else {
        return Ok(Vec::new());
    };
    let mut options = HIGH_RESOLUTION_OPTIONS.iter().filter(|(key, _)| spec.option(key).is_some());
    let base = options.try_fold(spec.clone(), |spec, (key, value)| spec.with(key, value))?;
    let map_bytes = cost.depth_bytes * 2 + if spec.option("grid").is_some() { 0 } else { cost.translucent_bytes };
    let with_cascades = |cascades: usize| {
        let bytes_per_texel = map_bytes as f64 / (side * side * own_cascades) as f64 * cascades as f64;
        let affordable = ((HIGH_RESOLUTION_BYTES / bytes_per_texel).sqrt() as usize).min(crate::limits::MAP_SIDE);
        base.with("cascades", cascades)?.with("resolution", HIGH_RESOLUTION.max(side * 2).min(affordable).max(side))
    };
    let counts: &[usize] = if scene.sensor().perspective && scene.has_sun() { &[1, 4] } else { &[1] };
    counts.iter().copied().map(with_cascades).collect()
}

/// The light with no extent, or for a rectangle a negligible one.
fn as_point_light(light: &Light) -> Light {
    const SHRINK: f64 = 1e-2;
    let mut light = light.clone();
    match &mut light.kind {
        LightKind::Sun { angle: size, .. }
        | LightKind::Point { radius: size, .. }
        | LightKind::Spot { radius: size, .. } => *size = 0.0,
        LightKind::Rect { size, .. } => {
            *size = size.map(|side| side * SHRINK);
            light.intensity /= (SHRINK * SHRINK) as f32;
        }
    }
    light
}

impl ErrorAttribution {
    /// The mean of a method's steps over the `views`; `None` if there are none.
    pub fn new(views: &[AblationSteps], noise_floor: f64) -> Option<Self> {
        let has_map = views.first()?.has_map;
        let parts = std::array::from_fn(|cause| mean(views.iter().map(|steps| steps.parts[cause])));
        let [resolution, penumbra, layering, rgb, straight_rays] = parts;
        let sentence = sentence(parts, has_map, noise_floor);
        Some(Self { resolution, penumbra, layering, rgb, straight_rays, sentence })
    }

    pub fn parts(&self) -> [f64; 5] {
        [self.resolution, self.penumbra, self.layering, self.rgb, self.straight_rays]
    }
}

/// Each cause's share of the positive parts. A cause that lowers the error has the share 0.
pub fn shares(parts: [f64; 5]) -> [f64; 5] {
    let added = parts.map(|part| part.max(0.0));
    let total = added.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    added.map(|part| part / total)
}

/// A cause with a smaller share of the error is not mentioned.
const MIN_SHARE: f64 = 0.1;
/// An error too small to see.
const INVISIBLE: f64 = 0.005;

fn sentence(parts: [f64; 5], has_map: bool, noise_floor: f64) -> String {
    let error: f64 = parts.iter().sum();
    if error <= noise_floor.max(INVISIBLE) {
        return "It is as good as the reference can tell.".to_owned();
    }
    let mut causes: Vec<_> = shares(parts).into_iter().zip(CAUSES).filter(|(share, _)| *share >= MIN_SHARE).collect();
    sort::by(&mut causes, |a, b| b.0.total_cmp(&a.0));
    let phrase = |(index, (share, cause)): (usize, (f64, &str))| {
        let subject = if index == 0 { " of its error comes" } else { "" };
        format!("{:.0}%{subject} from {cause}", share * 100.0)
    };
    let causes: Vec<_> = causes.into_iter().enumerate().map(phrase).collect();
    let (gain, fine) = (parts[0], error - parts[0]);
    let significant = noise_floor.max(error * MIN_SHARE);
    let advice = match has_map {
        false => String::new(),
        true if gain > significant => format!("; a bigger or better fitted map would help, bringing it to {fine:.3}"),
        true if gain > error * MIN_SHARE => "; a bigger map would help by less than the noise floor".to_owned(),
        true if gain < -significant => {
            "; a bigger map would not help, since this one's blur hides other errors".to_owned()
        }
        true => "; a bigger map would not help".to_owned(),
    };
    format!("{}{advice}.", causes.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sentence_names_the_main_causes_and_says_whether_a_bigger_map_would_help() {
        assert_eq!(
            sentence([0.3, 0.09, 0.01, 0.0, 0.0], true, 0.01),
            "75% of its error comes from resolution and bias, 22% from penumbrae; a bigger or better fitted map would \
             help, bringing it to 0.100."
        );
        assert_eq!(
            sentence([0.0, 0.0, 0.1, -0.02, 0.4], true, 0.01),
            "80% of its error comes from straight rays, 20% from layering; a bigger map would not help."
        );
        assert_eq!(sentence([0.004, 0.0, 0.004, 0.0, 0.0], true, 0.01), "It is as good as the reference can tell.");
    }
}
