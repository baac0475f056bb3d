//! How noisy a reference is, and how far that figure can be trusted.

use crate::images::Image;
use crate::metrics::in_shadow;
use crate::parallel;
use crate::scene::Pass;

/// Statistics of the pixels in the true shadow in the shadow pass, and of every pixel in beauty.
#[derive(Debug, Clone, Copy)]
pub struct NoiseEstimate {
    /// The RMS standard error.
    pub rms: f32,
    /// The effective number of pixels that it rests on (Kish 1965).
    effective_pixels: f64,
    /// Whether a few samples carry most of the energy.
    pub is_heavy_tailed: bool,
}

/// Weighted sums over pixels.
#[derive(Clone, Copy, Default)]
struct Sums {
    count: f64,
    weight: f64,
    squared_weight: f64,
    variance: f64,
    squared_variance: f64,
    energy: f64,
    /// Of the pixels that owe most of their value to one batch.
    spiky_energy: f64,
    squared_spiky_energy: f64,
}

impl NoiseEstimate {
    /// `None` if `image` has no standard error. Pixels count by `weights`, if any: where E₀ is nearly 0, a little stray
    /// light makes a huge ratio that nobody sees.
    pub fn new(image: &Image, pass: Pass, weights: &[f64]) -> Option<Self> {
        /// A pixel that one batch has lit alone has a standard error as large as its value.
        const SPIKY: f32 = 0.6;
        let stderr = image.stderr.as_ref()?;
        let over = |counts: &(dyn Fn(usize) -> bool + Sync)| {
            let parts = parallel::map(parallel::ranges(stderr.len(), 1 << 14), |pixels| {
                pixels.filter(|&pixel| counts(pixel)).fold(Sums::default(), |sums, pixel| {
                    let (value, error) = (image.rgb[pixel].length(), stderr[pixel].length());
                    let weight = weights.get(pixel).copied().unwrap_or(1.0);
                    sums.plus(Sums::of(weight, f64::from(value), f64::from(error), error > SPIKY * value))
                })
            });
            Some(parts.into_iter().fold(Sums::default(), Sums::plus)).filter(|sums| sums.weight > 0.0)
        };
        let shaded = |pixel: usize| pass == Pass::Shadow && in_shadow(&image.rgb[pixel]);
        let sums = over(&shaded).or_else(|| over(&|pixel| image.alpha[pixel] > 0.0)).unwrap_or_default();
        Some(Self {
            rms: (sums.variance / (3.0 * sums.squared_weight).max(f64::MIN_POSITIVE)).sqrt() as f32,
            effective_pixels: sums.variance.powi(2) / sums.squared_variance.max(f64::MIN_POSITIVE),
            is_heavy_tailed: sums.is_heavy_tailed(pass),
        })
    }

    /// What the noise is unlikely to exceed: two standard deviations of χ² more, with a degree of freedom a pixel.
    pub fn upper_bound(&self) -> f32 {
        self.rms * (1.0 + 2.0 / (2.0 * self.effective_pixels.max(1.0)).sqrt()) as f32
    }
}

impl Sums {
    fn of(weight: f64, value: f64, error: f64, is_spiky: bool) -> Self {
        let (variance, energy) = ((weight * error).powi(2), weight * value);
        let spiky_energy = if is_spiky { energy } else { 0.0 };
        Self {
            count: 1.0,
            weight,
            squared_weight: weight * weight,
            variance,
            squared_variance: variance * variance,
            energy,
            spiky_energy,
            squared_spiky_energy: spiky_energy * spiky_energy,
        }
    }

    fn plus(self, other: Self) -> Self {
        Self {
            count: self.count + other.count,
            weight: self.weight + other.weight,
            squared_weight: self.squared_weight + other.squared_weight,
            variance: self.variance + other.variance,
            squared_variance: self.squared_variance + other.squared_variance,
            energy: self.energy + other.energy,
            spiky_energy: self.spiky_energy + other.spiky_energy,
            squared_spiky_energy: self.squared_spiky_energy + other.squared_spiky_energy,
        }
    }

    /// Whether most of the energy is in spiky pixels, and those are a twentieth of all or fewer.
    fn is_heavy_tailed(&self, pass: Pass) -> bool {
        /// A shadow this dark is umbra, whatever leaks into it.
        const UMBRA: f64 = 1e-3;
        let is_dark = pass == Pass::Shadow && self.energy < UMBRA * self.weight;
        let is_sparse = self.spiky_energy.powi(2) < self.squared_spiky_energy * (0.05 * self.count).max(4.0);
        self.spiky_energy > 0.5 * self.energy && is_sparse && !is_dark
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::Vec3;

    /// Of 1,000 pixels, the first `count` have this value and standard error, and the rest are exactly 0.01.
    fn estimate(count: usize, value: f32, error: f32) -> NoiseEstimate {
        let plane =
            |first, rest| (0..1000).map(|pixel| Vec3::splat(if pixel < count { first } else { rest })).collect();
        let image = Image { stderr: Some(plane(error, 0.0)), ..Image::opaque(1000, 1, plane(value, 0.01)) };
        NoiseEstimate::new(&image, Pass::Shadow, &[]).unwrap()
    }

    #[test]
    fn fireflies_are_a_heavy_tail_but_a_caustic_or_even_noise_is_not() {
        let cases = [(5, 20.0, 19.0), (5, 20.0, 1.0), (500, 0.2, 0.19), (5, 0.5, 0.5)];
        assert_eq!(
            cases.map(|(count, value, error)| estimate(count, value, error).is_heavy_tailed),
            [true, false, false, false]
        );
    }

    #[test]
    fn noise_in_few_pixels_is_less_certain() {
        let [few, many] = [estimate(10, 0.5, 0.1), estimate(1000, 0.5, 0.01)];
        assert!((few.rms - 0.01).abs() < 1e-6 && (many.rms - 0.01).abs() < 1e-6);
        // 1 + 2/√20 and 1 + 2/√2000.
        assert!((few.upper_bound() - 0.014_472).abs() < 1e-5 && (many.upper_bound() - 0.010_447).abs() < 1e-5);
    }
}
