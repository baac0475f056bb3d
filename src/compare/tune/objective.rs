//! What the search minimises: the ranked figure, with a price on artefacts and on maps that refit as the camera turns.

use crate::compare::evaluator::Evaluator;
use crate::compare::method_result::{MethodResult, Ranking};
use crate::raster::MethodSpec;
use crate::raster::shared::SNAP;

/// What the whole image would add if it were acne or a leak, and if it were another artefact.
const SEVERE_PRICE: f64 = 10.0;
const MILD_PRICE: f64 = 2.0;
/// A map that refits must be this much better than one that stays put.
const REFIT_FACTOR: f64 = 1.25;
/// Acne or a leak is visible if it has this share of the scored pixels in some view.
const VISIBLE_SHARE: f64 = 0.001;

#[derive(Clone, Copy)]
pub struct Objective {
    pub ranking: Ranking,
    /// Whether a sun's maps would follow a camera that can turn.
    pub has_turning_camera: bool,
}

impl Objective {
    pub fn new(ranking: Ranking, evaluators: &[Evaluator]) -> Self {
        let has_turning_camera = evaluators.iter().any(|it| it.scene.sensor().perspective && it.scene.has_sun());
        Self { ranking, has_turning_camera }
    }

    pub fn of(&self, spec: &MethodSpec, result: &MethodResult) -> f64 {
        let artefacts = result.artefacts;
        let price = SEVERE_PRICE * (artefacts.acne + artefacts.leak)
            + MILD_PRICE * (artefacts.detached + artefacts.tint + artefacts.stepped);
        result.error(self.ranking) * if self.refits(spec) { REFIT_FACTOR } else { 1.0 } + price
    }

    /// Whether its maps would change as the camera turns.
    pub fn refits(&self, spec: &MethodSpec) -> bool {
        let fit = spec.settings().fit;
        let stays_put =
            spec.option(SNAP.name).is_none() || fit.fixed_extent().is_some() || fit.snap && fit.distance.is_some();
        self.has_turning_camera && !stays_put
    }
}

/// The severe artefacts that are visible in some view. In their order, acne is worse than leaks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct SevereArtefacts {
    acne: bool,
    leaks: bool,
}

impl SevereArtefacts {
    pub const NEITHER: Self = Self { acne: false, leaks: false };
    pub const LEAKS: Self = Self { acne: false, leaks: true };
    pub const ACNE: Self = Self { acne: true, leaks: false };
    pub const BOTH: Self = Self { acne: true, leaks: true };

    pub fn of(result: &MethodResult) -> Self {
        Self {
            acne: result.views.iter().any(|view| view.artefacts.acne > VISIBLE_SHARE),
            leaks: result.views.iter().any(|view| view.artefacts.leak > VISIBLE_SHARE),
        }
    }
}
