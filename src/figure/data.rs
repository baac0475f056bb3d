//! Renders and measures what a figure shows.

use super::line_profile::LineProfile;
use super::request::{FigurePart, FigureRequest, SceneShot};
use super::sweep::SweepResult;
use super::{insets, light_ray, section};
use crate::camera::Camera;
use crate::compare::{Evaluation, Evaluator};
use crate::error::Result;
use crate::images::{Crop, Image};
use crate::metrics::{ErrorMap, Score};
use crate::progress::Progress;
use crate::raster::Basis;
use crate::render::{self, Method, ReferenceSpec};
use crate::scene::Pass;
use glam::{Vec2, Vec3};
use std::sync::Arc;

/// The colour of a pixel with no lit receiver in a shadow pass: neither lit nor shadowed.
const UNSCORED: Vec3 = Vec3::new(0.42, 0.48, 0.58);

/// The paths for the ambient light of the beauty row.
const AMBIENT_PATHS: usize = 1 << 22;

/// One column of the figure: the reference or a candidate.
pub struct Panel {
    pub name: String,
    pub shadow: Image,
    pub beauty: Option<Image>,
    /// This and the fields below are `None` for the reference.
    pub error_map: Option<ErrorMap>,
    pub heat_map: Option<Image>,
    pub score: Option<Score>,
    pub bytes: Option<u64>,
}

/// All that a figure shows.
pub struct FigureData {
    parts: Vec<FigurePart>,
    /// The reference is the first.
    pub(super) panels: Vec<Panel>,
    /// With whether it is ready for display.
    pub(super) scene: Option<(Image, bool)>,
    pub(super) spp: u32,
    pub(super) noise_floor: Option<f64>,
    pub(super) insets: Vec<Crop>,
    pub(super) section: Option<([Vec2; 2], LineProfile)>,
    pub(super) depth: Option<(Vec2, LineProfile)>,
    pub(super) swept: Option<SweepResult>,
    pub warnings: Vec<String>,
}

impl FigureData {
    /// Renders and scores what `request` names, against the reference of `evaluator`.
    pub fn new(evaluator: &Evaluator, request: FigureRequest, progress: &dyn Progress) -> Result<Self> {
        let Evaluator { scene, reference, weights, .. } = evaluator;
        let shows = |part| request.parts.contains(&part);
        let mut warnings = reference.warnings.clone();
        let panels = panels(evaluator, &request, &mut warnings, progress)?;
        let scores = || panels.iter().filter_map(|panel| panel.score.as_ref());

        let mut insets = request.insets.clone();
        if insets.is_empty() && shows(FigurePart::Insets) {
            insets = insets::worst(scene.camera().size, panels.iter().filter_map(|panel| panel.error_map.as_ref()));
        }
        let find_section = || shows(FigurePart::Section).then(|| section::across_a_penumbra(&reference.image, weights));
        let cut = |ends| (ends, section::profile(panels.iter().map(|panel| &panel.shadow), weights, ends));
        let find_pixel = || shows(FigurePart::Depth).then(|| light_ray::most_layered_pixel(evaluator, request.light));
        let follow = |pixel| {
            light_ray::profile(evaluator, &request.candidates, request.light, pixel).map(|profile| (pixel, profile))
        };
        if request.depth.is_some() || shows(FigurePart::Depth) {
            let others = request.candidates.iter().filter(|candidate| candidate.real_time().is_none());
            warnings.extend(
                others.map(|it| format!("our rasteriser does not draw `{}`, so it has no depth plot", it.name())),
            );
        }
        let errors: Vec<f32> = scores().map(|score| score.error as f32).collect();
        let noise_floor = evaluator.noise_floor()?.map(|floor| floor.score.error);
        warnings.extend(crate::compare::ranking_warning(scores().map(|score| score.error), noise_floor.unwrap_or(0.0)));
        Ok(Self {
            section: request.section.or_else(find_section).map(cut),
            depth: request.depth.or_else(find_pixel).map(follow).transpose()?,
            scene: shows(FigurePart::Scene)
                .then(|| scene_shot(evaluator, request.scene_shot, &mut warnings, progress))
                .transpose()?,
            swept: request.sweep_groups.map(|sweep_groups| sweep_groups.outcome(&errors)),
            noise_floor,
            spp: reference.spp,
            parts: request.parts,
            panels,
            insets,
            warnings,
        })
    }

    /// Makes `request` use the same insets and probes, so that they stay still in a loop.
    pub fn pin(&self, request: &mut FigureRequest) {
        request.insets.clone_from(&self.insets);
        request.section = self.section.as_ref().map(|(ends, _)| *ends);
        request.depth = self.depth.as_ref().map(|(pixel, _)| *pixel);
    }

    pub(super) fn shows(&self, part: FigurePart) -> bool {
        self.parts.contains(&part)
    }

    /// Every panel but the reference's.
    pub(super) fn scored(&self) -> impl Iterator<Item = (&Panel, &Score)> {
        self.panels.iter().filter_map(|panel| Some((panel, panel.score.as_ref()?)))
    }

    /// Whether there are several scores, and none beats `score` by more than the noise floor.
    pub(super) fn is_best(&self, score: &Score) -> bool {
        let margin = self.noise_floor.unwrap_or(0.0);
        self.scored().count() > 1 && self.scored().all(|(_, other)| score.error <= other.error + margin)
    }
}

fn panels(
    evaluator: &Evaluator,
    request: &FigureRequest,
    warnings: &mut Vec<String>,
    progress: &dyn Progress,
) -> Result<Vec<Panel>> {
    let truth = &evaluator.reference.image;
    let lighting = request.parts.contains(&FigurePart::Beauty).then(|| evaluator.lighting(AMBIENT_PATHS, progress));
    let lighting = lighting.transpose()?;
    let keeps_context = evaluator.settings.mask.region.is_some() || !evaluator.settings.mask.receivers.is_empty();
    let panel = |name: String, shadow: &Image, score: Option<Score>, error_map: Option<ErrorMap>, bytes| {
        // A sliver of receiver that only some passes have sampled would look like a light leak.
        let is_sampled = |at: usize| truth.alpha[at] > 0.0 && shadow.alpha[at] > 0.0;
        let is_shown = |at: usize| is_sampled(at) && (keeps_context || evaluator.weights[at] > 0.0);
        let shown = shadow.rgb.iter().enumerate().map(|(at, &rgb)| if is_shown(at) { rgb } else { UNSCORED });
        Panel {
            name,
            shadow: Image::opaque(shadow.width, shadow.height, shown.collect()),
            beauty: lighting.as_ref().map(|lighting| lighting.under(shadow)),
            heat_map: error_map.as_ref().filter(|_| request.parts.contains(&FigurePart::Error)).map(ErrorMap::heat_map),
            error_map,
            score,
            bytes,
        }
    };
    let mut panels = vec![panel("reference".into(), truth, None, None, None)];
    for (index, candidate) in request.candidates.iter().enumerate() {
        let Evaluation { image, score, error_map, cost, warnings: own, .. } =
            candidate.evaluate(evaluator, progress)?;
        warnings.extend(own);
        let is_unchecked = candidate.method().and_then(Method::basis) == Some(Basis::FromSource);
        let own = || candidate.name() + if is_unchecked { " (from source)" } else { "" };
        let name = request.labels.get(index).cloned().unwrap_or_else(own).replace(char::is_control, " ");
        panels.push(panel(name, &image, Some(score), Some(error_map), cost.map(|cost| cost.bytes)));
    }
    Ok(panels)
}

fn scene_shot(
    Evaluator { scene, settings, .. }: &Evaluator,
    shot: SceneShot,
    warnings: &mut Vec<String>,
    progress: &dyn Progress,
) -> Result<(Image, bool)> {
    let (size, budget) = match shot {
        SceneShot::Rendered { size, budget } => {
            (size.unwrap_or(scene.camera().size), budget.unwrap_or(settings.budget))
        }
        SceneShot::Linear(image) => return Ok((image, false)),
        SceneShot::Finished(image) => return Ok((image, true)),
    };
    let options = ReferenceSpec::default().options(Pass::Beauty, settings.seed);
    let rendered =
        render::reference(&scene.with_camera(Camera { size, ..*scene.camera() }), options, budget, progress)?;
    warnings.extend(rendered.warnings.iter().map(|warning| format!("in the scene's picture, {warning}")));
    Ok((Arc::unwrap_or_clone(rendered.image), false))
}
