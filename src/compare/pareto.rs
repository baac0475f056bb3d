//! The Pareto front of error against memory.

use super::method_result::{MethodResult, Ranking};

/// Builds the Pareto front of error against memory, from methods offered in order of rising memory.
///
/// Ray tracing takes little memory but needs its own hardware, so it never removes a shadow-map method from the front.
pub struct ParetoFront {
    ranking: Ranking,
    margin: f64,
    to_beat: f64,
    to_beat_with_rays: f64,
}

impl ParetoFront {
    /// A costlier method joins the front only if it lowers the error by more than `margin`.
    pub fn new(ranking: Ranking, margin: f64) -> Self {
        Self { ranking, margin, to_beat: f64::INFINITY, to_beat_with_rays: f64::INFINITY }
    }

    /// The order in which methods must be offered.
    pub fn order(&self, a: &MethodResult, b: &MethodResult) -> std::cmp::Ordering {
        a.bytes().cmp(&b.bytes()).then(a.error(self.ranking).total_cmp(&b.error(self.ranking)))
    }

    pub fn admits(&self, method: &MethodResult) -> bool {
        method.error(self.ranking) < if method.traces_rays() { self.to_beat_with_rays } else { self.to_beat }
    }

    pub fn insert(&mut self, method: &MethodResult) {
        let to_beat = method.error(self.ranking) - self.margin;
        self.to_beat_with_rays = self.to_beat_with_rays.min(to_beat);
        if !method.traces_rays() {
            self.to_beat = to_beat;
        }
    }
}
