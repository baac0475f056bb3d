//! One method's scores and cost over all views.

use super::ablation::ErrorAttribution;
use super::artefacts::Artefacts;
use crate::math::mean;
use crate::metrics::Score;
use crate::raster::{Basis, Cost};
use crate::sort;
use serde::Serialize;

/// How a method's errors in several views are combined.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Aggregate {
    /// The mean error over the views
    #[default]
    Mean,
    /// The error in the method's worst view
    Worst,
}

/// The figure by which methods are ranked.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
pub enum Metric {
    /// FLIP per unit of true shadow
    #[default]
    Error,
    /// The share of the image with a visible FLIP
    Visible,
    /// The FLIP of the worst patch
    #[cfg_attr(feature = "cli", value(alias = "worst_flip"))]
    WorstFlip,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Ranking {
    #[serde(rename = "ranked_by")]
    pub aggregate: Aggregate,
    pub metric: Metric,
}

impl Metric {
    pub fn of(self, score: &Score) -> f64 {
        match self {
            Self::Error => score.error,
            Self::Visible => score.visible,
            Self::WorstFlip => score.worst_flip,
        }
    }
}

/// A method's result in one view.
#[derive(Debug, Clone, Default, Serialize)]
pub struct ViewResult {
    #[serde(flatten)]
    pub score: Score,
    pub artefacts: Artefacts,
    /// From the frame before, if there is one.
    pub flicker: Option<f64>,
    pub pop: Option<f64>,
    #[serde(skip)]
    pub name: String,
    /// A view that is all umbra is left out of the means.
    #[serde(skip)]
    pub is_all_umbra: bool,
}

/// One row of the ranking.
#[derive(Debug, Clone, Default, Serialize)]
pub struct MethodResult {
    pub name: String,
    /// Counted from 1. Tied methods share a rank.
    pub rank: usize,
    pub tied: bool,
    #[serde(flatten)]
    pub overall: Score,
    pub worst_error: f64,
    /// The name of the view with that error, if there are several.
    pub worst_view: Option<String>,
    pub artefacts: Artefacts,
    /// The cost in the view where it is highest.
    pub cost: Option<Cost>,
    pub best_trade_off: bool,
    /// For an engine preset, the options that the engine has no setting for.
    pub custom_code: Option<Vec<String>>,
    pub basis: Option<Basis>,
    pub shimmer: Option<f64>,
    /// The same as the camera turns.
    pub turn_shimmer: Option<f64>,
    /// Over the frames: the mean flicker, the largest pop, and the frames whose pop stands out.
    pub flicker: Option<f64>,
    pub pop: Option<f64>,
    pub pops: Vec<String>,
    pub why: Option<ErrorAttribution>,
    pub views: Vec<ViewResult>,
    /// The stem of its images' file names, which end in `.shadow.png` and so on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pictures: Option<String>,
    pub warnings: Vec<String>,
}

pub(super) fn largest(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(0.0, f64::max)
}

impl MethodResult {
    /// Adds its result in one more view.
    pub fn add_view(&mut self, view: ViewResult, cost: Option<Cost>, warnings: Vec<String>) {
        self.views.push(view);
        let views = &self.views;
        let has_light = views.iter().any(|view| !view.is_all_umbra);
        let mean_of = |metric: fn(&Score) -> f64| {
            mean(views.iter().filter(|view| !(has_light && view.is_all_umbra)).map(|view| metric(&view.score)))
        };
        self.overall = Score {
            error: mean_of(|view| view.error),
            flip: mean_of(|view| view.flip),
            ssim: mean_of(|view| view.ssim),
            rmse: mean_of(|view| view.rmse),
            psnr: mean_of(|view| view.psnr),
            max_abs: largest(views.iter().map(|view| view.score.max_abs)),
            visible: mean_of(|view| view.visible),
            worst_flip: mean_of(|view| view.worst_flip),
        };
        self.artefacts = Artefacts::from_fn(|artefact| mean(views.iter().map(|view| view.artefacts.of(artefact))));
        self.worst_error = largest(views.iter().map(|view| view.score.error));
        let worst = views.iter().find(|view| view.score.error == self.worst_error);
        self.worst_view = worst.filter(|_| views.len() > 1).map(|view| view.name.clone());
        self.summarize_motion();
        self.cost =
            self.cost.into_iter().chain(cost).max_by_key(|cost| (cost.bytes, cost.passes, cost.fragments.total()));
        add_new(&mut self.warnings, warnings);
    }

    /// A pop stands out if a patch changes by this much, and by this many times the median.
    fn summarize_motion(&mut self) {
        const LEAST_POP: f64 = 0.1;
        const OVER_MEDIAN: f64 = 2.0;
        let mut pops: Vec<f64> = self.views.iter().filter_map(|view| view.pop).collect();
        sort::by(&mut pops, f64::total_cmp);
        let Some(&most) = pops.last() else { return };
        let threshold = LEAST_POP.max(OVER_MEDIAN * pops[(pops.len() - 1) / 2]);
        (self.flicker, self.pop) = (Some(mean(self.views.iter().filter_map(|view| view.flicker))), Some(most));
        let popping = self.views.iter().filter(|view| view.pop.is_some_and(|pop| pop > threshold));
        self.pops = popping.map(|view| view.name.clone()).collect();
    }

    /// The figure by which it is ranked.
    pub fn error(&self, Ranking { aggregate, metric }: Ranking) -> f64 {
        match aggregate {
            Aggregate::Mean => metric.of(&self.overall),
            Aggregate::Worst => largest(self.views.iter().map(|view| metric.of(&view.score))),
        }
    }

    pub fn bytes(&self) -> Option<u64> {
        self.cost.map(|cost| cost.bytes)
    }

    pub fn traces_rays(&self) -> bool {
        self.cost.is_some_and(|cost| cost.rays_per_pixel > 0.0)
    }
}

/// Appends the `warnings` that are not yet `known`.
pub fn add_new(known: &mut Vec<String>, warnings: Vec<String>) {
    for warning in warnings {
        if !known.contains(&warning) {
            known.push(warning);
        }
    }
}
