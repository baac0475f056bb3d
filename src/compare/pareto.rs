//! The Pareto front of error against memory.

use super::method_result::{MethodResult, Ranking};

/// A walk along the best trade-offs of error against memory, from the cheapest up.
///
/// Rays take little memory but need hardware of their own, so a method that traces them displaces no map.
pub struct ParetoFront {
    ranking: Ranking,
    margin: f64,
    to_beat: f64,
    to_beat_with_rays: f64,
}

impl ParetoFront {
    /// More memory must buy more than `margin` of error.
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
