//! The emission guide: a distribution over the domains, and over the square of each.

use crate::parallel;
use crate::sampling::{Distribution1D, Quadtree, TrainingSample};
use glam::{DVec2, Vec2};

/// The shares of a new guide that go to the one before it and to the prior. They find what its samples missed.
const KEPT_SHARE: f64 = 0.12;
const PRIOR_SHARE: f64 = 0.15;
/// The share of each dense part that is spread over its surroundings.
const DILATION: f64 = 0.1;

pub struct EmissionGuide {
    prior: Distribution1D,
    domains: Distribution1D,
    /// `None` is uniform.
    squares: Vec<Option<Box<Quadtree>>>,
}

#[derive(Debug, Clone, Copy)]
pub struct EmissionSample {
    pub domain: usize,
    pub point: DVec2,
    /// Includes the choice of domain.
    pub pdf: f32,
}

impl EmissionGuide {
    /// `None` if no domain has any weight in `prior`.
    pub fn new(prior: Vec<f32>) -> Option<Self> {
        let (squares, prior) = (vec![None; prior.len()], Distribution1D::new(prior));
        (prior.total() > 0.0).then(|| Self { domains: prior.clone(), prior, squares })
    }

    /// Nearby values of `select` give nearby photons. It picks a stratum, and `u` the point in that.
    /// `u` is told the start and the width of the stratum's range of `select`.
    #[inline(always)]
    pub fn sample(&self, select: f64, u: impl FnOnce([f64; 2]) -> Vec2) -> EmissionSample {
        let (domain, select) = self.domains.sample_discrete(select);
        let [first, whole] = self.domains.span(domain);
        let (point, pdf) = match &self.squares[domain] {
            Some(square) => square.sample_with(select, |[start, width]| u([first + start * whole, width * whole])),
            None => (u([first, whole]).as_dvec2(), 1.0),
        };
        EmissionSample { domain, point, pdf: pdf * self.domains.pmf(domain) }
    }

    #[inline]
    pub fn pdf(&self, domain: usize, point: DVec2) -> f32 {
        self.domains.pmf(domain) * self.squares[domain].as_ref().map_or(1.0, |square| square.pdf(point))
    }

    /// Whether it emits from there only in case its samples missed something.
    #[inline]
    pub fn is_defensive(&self, sample: &EmissionSample) -> bool {
        sample.pdf < 0.5 * self.prior.pmf(sample.domain)
    }

    /// Moves toward the guide of least variance for photons that it emitted, given what each contributed.
    pub fn learn(&mut self, photons: impl Iterator<Item = (EmissionSample, f32)>) {
        let (mut samples, mut weights) = (vec![Vec::new(); self.squares.len()], Vec::new());
        for (photon, value) in photons.filter(|(_, value)| value.is_normal()) {
            samples[photon.domain].push(TrainingSample::new(photon.point, value * photon.pdf * value));
            weights.push(value);
        }
        let fits = parallel::map(samples.chunks_mut(64), |domains| {
            domains.iter_mut().map(|domain| Quadtree::fit(domain)).collect::<Vec<_>>()
        });
        let fits: Vec<_> = fits.into_iter().flatten().collect();
        let total: f64 = fits.iter().flatten().map(|(_, mass)| mass).sum();
        if !total.is_normal() {
            return;
        }
        // With few photons for each domain, which domains they came from is mostly chance.
        let pmfs = (0..fits.len()).map(|domain| self.prior.pmf(domain));
        let (domains, photons) = (effective_count(pmfs), effective_count(weights.into_iter()));
        let prior_share = PRIOR_SHARE + (1.0 - KEPT_SHARE - PRIOR_SHARE) * domains / (domains + photons);
        let (uniform, mut masses) = (Quadtree::uniform(), Vec::new());
        for (domain, (square, fit)) in self.squares.iter_mut().zip(fits).enumerate() {
            let fitted = fit.as_ref().map_or(0.0, |(_, mass)| (1.0 - KEPT_SHARE - prior_share) * mass / total);
            let (kept, prior) =
                (KEPT_SHARE * f64::from(self.domains.pmf(domain)), prior_share * f64::from(self.prior.pmf(domain)));
            let new = fit.map(|(fit, _)| fit).filter(|fit| fit.resolution() < 1.0).map(|fit| fit.dilated(DILATION));
            if new.is_some() || square.is_some() {
                let (new, old) = (new.as_ref().unwrap_or(&uniform), square.as_deref().unwrap_or(&uniform));
                *square = Some(Box::new(Quadtree::mix(&[(new, fitted), (old, kept), (&uniform, prior)])));
            }
            masses.push((fitted + kept + prior) as f32);
        }
        self.domains = Distribution1D::new(masses);
    }
}

/// Kish's effective sample size.
pub fn effective_count(weights: impl Iterator<Item = f32>) -> f64 {
    let (sum, squares) = weights.map(f64::from).fold((0.0, 0.0), |(sum, squares), w| (sum + w, squares + w * w));
    sum * sum / f64::max(squares, f64::MIN_POSITIVE)
}
