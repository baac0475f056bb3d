//! Renders and measures what a figure shows.

use super::sweep::{Families, Swept};
use super::{Part, depth, insets, section};
use crate::compare::{Entrant, Judge, Trial};
use crate::error::Result;
use crate::images::{Crop, Image};
use crate::metrics::Score;
use crate::progress::Progress;
use crate::render::{self, ReferenceSpec};
use crate::scene::Pass;
use glam::{Vec2, Vec3};

/// What a pixel with no lit receiver is painted in a shadow pass: neither lit nor shadowed.
const UNSCORED: Vec3 = Vec3::new(0.42, 0.48, 0.58);

/// What a figure is to show. Places are in pixels of the camera's picture, and within it.
pub struct Plan {
    pub entrants: Vec<Entrant>,
    /// The first entrants go by these in place of their names.
    pub labels: Vec<String>,
    pub families: Option<Families>,
    pub parts: Vec<Part>,
    /// Those that are not given are found, if their part is shown.
    pub insets: Vec<Crop>,
    pub section: Option<[Vec2; 2]>,
    pub depth: Option<Vec2>,
    /// The light whose ray is followed.
    pub light: usize,
}

/// The reference or one entrant.
pub struct Panel {
    pub name: String,
    pub shadow: Image,
    pub beauty: Option<Image>,
    /// The reference has none of these.
    pub errors: Option<Image>,
    pub score: Option<Score>,
    pub bytes: Option<u64>,
}

/// Light against distance.
pub struct Profile {
    pub title: String,
    pub distance_title: &'static str,
    pub value_title: &'static str,
    pub length: f32,
    /// For each panel, even steps from 0 to `length`; NaN where there is no value, or none at all.
    pub curves: Vec<Vec<Vec3>>,
}

/// All that a figure shows.
pub struct Study {
    parts: Vec<Part>,
    /// The reference is the first.
    pub(super) panels: Vec<Panel>,
    pub(super) scene: Option<Image>,
    pub(super) spp: u32,
    pub(super) noise_floor: Option<f64>,
    pub(super) insets: Vec<Crop>,
    pub(super) section: Option<([Vec2; 2], Profile)>,
    pub(super) depth: Option<(Vec2, Profile)>,
    pub(super) swept: Option<Swept>,
    pub warnings: Vec<String>,
}

impl Study {
    /// Carries out `plan` against the reference of `judge`.
    pub fn new(judge: &Judge, plan: Plan, progress: &dyn Progress) -> Result<Self> {
        let Judge { scene, reference, weights, .. } = judge;
        let shows = |part| plan.parts.contains(&part);
        let mut warnings = reference.warnings.clone();
        let panels = panels(judge, &plan, &mut warnings, progress)?;
        let scores = || panels.iter().filter_map(|panel| panel.score.as_ref());

        let mut insets = plan.insets.clone();
        if insets.is_empty() && shows(Part::Insets) {
            insets = insets::worst(scene.camera().size, scores().map(|score| &score.map));
        }
        let find_section = || shows(Part::Section).then(|| section::across_a_penumbra(&reference.picture, weights));
        let cut = |ends| (ends, section::profile(panels.iter().map(|panel| &panel.shadow), weights, ends));
        let find_pixel = || shows(Part::Depth).then(|| depth::telling_pixel(judge, plan.light));
        let follow = |pixel| depth::profile(judge, &plan.entrants, plan.light, pixel).map(|profile| (pixel, profile));
        let errors: Vec<f32> = scores().map(|score| score.error as f32).collect();
        Ok(Self {
            section: plan.section.or_else(find_section).map(cut),
            depth: plan.depth.or_else(find_pixel).map(follow).transpose()?,
            scene: shows(Part::Scene).then(|| full_render(judge, &mut warnings, progress)).transpose()?,
            swept: plan.families.map(|families| families.outcome(&errors)),
            noise_floor: judge.noise_floor()?.map(|floor| floor.error),
            spp: reference.spp,
            parts: plan.parts,
            panels,
            insets,
            warnings,
        })
    }

    pub(super) fn shows(&self, part: Part) -> bool {
        self.parts.contains(&part)
    }

    /// Every panel but the reference's.
    pub(super) fn scored(&self) -> impl Iterator<Item = (&Panel, &Score)> {
        self.panels.iter().filter_map(|panel| Some((panel, panel.score.as_ref()?)))
    }

    /// Whether `score` has rivals, and none beats it by more than the reference's noise could.
    pub(super) fn is_best(&self, score: &Score) -> bool {
        let margin = self.noise_floor.unwrap_or(0.0);
        self.scored().count() > 1 && self.scored().all(|(_, other)| score.error <= other.error + margin)
    }
}

fn panels(judge: &Judge, plan: &Plan, warnings: &mut Vec<String>, progress: &dyn Progress) -> Result<Vec<Panel>> {
    let truth = &judge.reference.picture;
    let panel = |name: String, shadow: &Image, score: Option<Score>, bytes| {
        let shown = shadow.rgb.iter().zip(&truth.alpha).map(|(&rgb, &alpha)| if alpha > 0.0 { rgb } else { UNSCORED });
        Panel {
            name,
            shadow: Image::opaque(shadow.width, shadow.height, shown.collect()),
            beauty: plan.parts.contains(&Part::Beauty).then(|| judge.beauty(shadow)),
            errors: score.as_ref().filter(|_| plan.parts.contains(&Part::Error)).map(|score| score.map.heat_map()),
            score,
            bytes,
        }
    };
    let mut panels = vec![panel("reference".into(), truth, None, None)];
    for (index, entrant) in plan.entrants.iter().enumerate() {
        let Trial { picture, score, cost, warnings: own } = entrant.trial(judge, progress)?;
        warnings.extend(own);
        let name = plan.labels.get(index).cloned().unwrap_or_else(|| entrant.name()).replace(char::is_control, " ");
        panels.push(panel(name, &picture, Some(score), cost.map(|cost| cost.bytes)));
    }
    Ok(panels)
}

/// The beauty pass of the reference, with all its light.
fn full_render(judge: &Judge, warnings: &mut Vec<String>, progress: &dyn Progress) -> Result<Image> {
    let options = ReferenceSpec::default().options(Pass::Beauty, judge.terms.seed);
    let rendered = render::reference(&judge.scene, options, judge.terms.budget, progress)?;
    warnings.extend(rendered.warnings);
    Ok(rendered.picture)
}
