//! A discrete distribution.

use crate::math::BELOW_ONE;

/// Sampled by inverting its CDF, which preserves stratification.
#[derive(Debug, Clone, Default)]
pub struct Distribution1D {
    /// The running sum of the weights.
    sums: Vec<f64>,
}

impl Distribution1D {
    pub fn new(weights: impl IntoIterator<Item = f32>) -> Self {
        let running = |sum: &mut f64, weight: f32| {
            *sum += f64::from(weight.max(0.0));
            Some(*sum)
        };
        Self { sums: weights.into_iter().scan(0.0, running).collect() }
    }

    pub fn total(&self) -> f64 {
        self.sums.last().copied().unwrap_or(0.0)
    }

    /// The probability of `index`.
    #[inline]
    pub fn pmf(&self, index: usize) -> f32 {
        ((self.sums[index] - self.before(index)) / self.total()) as f32
    }

    /// The index that `u`, in [0, 1), falls on, and where it falls within it, again in [0, 1).
    /// The total must be above 0.
    #[inline]
    pub fn sample_discrete(&self, u: f64) -> (usize, f64) {
        let target = u * self.total();
        let index = self.sums.partition_point(|&sum| sum <= target).min(self.sums.len() - 1);
        let within = (target - self.before(index)) / (self.sums[index] - self.before(index));
        (index, within.min(BELOW_ONE.into()))
    }

    /// The range of `u` that falls on `index`, as its start and width.
    #[inline]
    pub fn span(&self, index: usize) -> [f64; 2] {
        [self.before(index), self.sums[index] - self.before(index)].map(|sum| sum / self.total())
    }

    #[inline]
    fn before(&self, index: usize) -> f64 {
        index.checked_sub(1).map_or(0.0, |previous| self.sums[previous])
    }
}
