//! One method's scores and cost over all views.

use super::ablation::ErrorAttribution;
use crate::math::mean;
use crate::metrics::Score;
use crate::raster::Cost;
use serde::Serialize;

/// How a method's errors in several views are combined.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Ranking {
    /// The mean error over the views
    #[default]
    Mean,
    /// The error in the method's worst view
    Worst,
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
    /// The cost in the view where it is highest.
    pub cost: Option<Cost>,
    pub best_trade_off: bool,
    /// For an engine preset, the options that the engine has no setting for.
    pub custom_code: Option<Vec<String>>,
    pub shimmer: Option<f64>,
    pub why: Option<ErrorAttribution>,
    pub views: Vec<Score>,
    /// The stem of its images' file names, which end in `.shadow.png` and so on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pictures: Option<String>,
    pub warnings: Vec<String>,
}

pub(super) fn largest(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(0.0, f64::max)
}

impl MethodResult {
    /// Adds its score in one more view.
    pub fn add_view(&mut self, score: &Score, cost: Option<Cost>, warnings: Vec<String>) {
        self.views.push(*score);
        let each = |metric: fn(&Score) -> f64| self.views.iter().map(metric);
        self.overall = Score {
            error: mean(each(|view| view.error)),
            flip: mean(each(|view| view.flip)),
            ssim: mean(each(|view| view.ssim)),
            rmse: mean(each(|view| view.rmse)),
            psnr: mean(each(|view| view.psnr)),
            max_abs: largest(each(|view| view.max_abs)),
        };
        self.worst_error = largest(each(|view| view.error));
        self.cost = self.cost.into_iter().chain(cost).max_by_key(|cost| (cost.bytes, cost.fragments.total()));
        add_new(&mut self.warnings, warnings);
    }

    /// The error by which it is ranked.
    pub fn error(&self, ranking: Ranking) -> f64 {
        match ranking {
            Ranking::Mean => self.overall.error,
            Ranking::Worst => self.worst_error,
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
