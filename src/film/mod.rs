//! The film: per-pixel sums over batches, and the image and error bars that they give.

mod replicates;
mod sums;
#[cfg(test)]
mod tests;

use crate::images::Image;
use crate::math::luminance;
use crate::parallel;
use crate::scene::{Pass, shadow_ratio, weak_channels};
use glam::{DVec2, Vec3};
use replicates::VarianceScales;
use sums::{ChannelSums, FilmSums};

/// Sums of batch values and their products, each weighted by its batch's samples per pixel.
///
/// Values are rounded to 21 bits first. Their products then fit an `f64` with room to add, so the
/// grouping of batches into shards does not show in the image.
#[derive(Debug, Clone)]
pub struct Film {
    pub size: [usize; 2],
    pub pass: Pass,
    sums: FilmSums,
    pub spp: u32,
    pub batches: u32,
    /// The part of the sums and of the samples that the first of the two replicates has added.
    /// Pixel by pixel, in the order of [`Film::replicate_sum_names`].
    pub replicate_sums: Vec<f64>,
    pub replicate_spp: u32,
}

/// Pixels in one job.
const CHUNK: usize = 1 << 12;

/// Kept for R, G and B.
const BEAUTY_SUMS: [&str; 2] = ["L", "LL"];
/// Kept for R, G, B and luminance. `U` is E₀, the unshadowed irradiance.
const SHADOW_SUMS: [&str; 5] = ["E", "U", "EE", "EU", "UU"];

impl Film {
    pub fn new(size: [usize; 2], pass: Pass) -> Self {
        let sums = FilmSums::new(size[0] * size[1], pass);
        let replicate_sums = vec![0.0; size[0] * size[1] * Self::replicate_sum_names(pass).len()];
        Self { size, pass, sums, spp: 0, batches: 0, replicate_sums, replicate_spp: 0 }
    }

    /// A name for each of a pixel's sums.
    pub fn sum_names(pass: Pass) -> Vec<String> {
        let (channels, sums) = match pass {
            Pass::Beauty => ("RGB", BEAUTY_SUMS.as_slice()),
            Pass::Shadow => ("RGBY", SHADOW_SUMS.as_slice()),
        };
        channels.chars().flat_map(|channel| sums.iter().map(move |sum| format!("{sum}.{channel}"))).collect()
    }

    /// A pixel's sum, by its index in [`Self::sum_names`].
    pub fn sum(&self, pixel: usize, index: usize) -> f64 {
        let count = self.sums_per_channel();
        self.sums.get(pixel)[index / count][index % count]
    }

    /// Sets every sum to `value(pixel, index)`.
    pub fn set_sums(&mut self, value: &(dyn Fn(usize, usize) -> f64 + Sync)) {
        let (count, total) = (self.sums_per_channel(), Self::sum_names(self.pass).len());
        self.sums.update(&|pixel, sums| {
            (0..total).for_each(|index| sums[index / count][index % count] = value(pixel, index));
        });
    }

    pub fn replicate_sum_names(pass: Pass) -> Vec<String> {
        let sums = if pass == Pass::Beauty { ["L.R", "L.G", "L.B"].as_slice() } else { &["E.Y", "U.Y"] };
        sums.iter().map(|sum| format!("first.{sum}")).collect()
    }

    /// Adds a batch of `spp` samples a pixel to `replicate` 0 or 1. Only the shadow pass reads `unshadowed`.
    pub fn add(&mut self, light: &[Vec3], unshadowed: &[Vec3], spp: u32, replicate: u64) {
        let (pass, weight) = (self.pass, f64::from(spp));
        self.sums.update(&|pixel, sums| {
            let values = rounded(light[pixel]);
            if pass == Pass::Beauty {
                sums.iter_mut().zip(values).for_each(|(sums, l)| accumulate(sums, &[l, l * l], weight));
            } else {
                for (sums, (e, u)) in sums.iter_mut().zip(values.into_iter().zip(rounded(unshadowed[pixel]))) {
                    accumulate(sums, &[e, u, e * e, e * u, u * u], weight);
                }
            }
        });
        if replicate == 0 {
            parallel::update(&mut self.replicate_sums, |index, sum| match pass {
                Pass::Beauty => *sum += weight * rounded(light[index / 3])[index % 3],
                Pass::Shadow => *sum += weight * rounded([light, unshadowed][index % 2][index / 2])[3],
            });
            self.replicate_spp += spp;
        }
        self.spp += spp;
        self.batches += 1;
    }

    /// Adds the batches of a film of the same size and pass.
    pub fn merge(&mut self, other: &Self) {
        self.sums.update(&|pixel, sums| accumulate(sums.as_flattened_mut(), other.sums.get(pixel).as_flattened(), 1.0));
        parallel::update(&mut self.replicate_sums, |index, sum| *sum += other.replicate_sums[index]);
        self.spp += other.spp;
        self.replicate_spp += other.replicate_spp;
        self.batches += other.batches;
    }

    /// The mean of the batches and, if there are two or more, its standard error.
    pub fn develop(&self) -> Image {
        let has_both = self.batches > 2 && (1..self.spp).contains(&self.replicate_spp);
        let scales = has_both.then(|| VarianceScales::new(self.size, &|pixel| self.variances(pixel)));
        let image = self.image_of(&|index| {
            let pixel = match self.pass {
                Pass::Beauty => self.radiance(&self.sums.get(index)),
                Pass::Shadow => self.shadow(&self.sums.get(index)),
            };
            Pixel { stderr: pixel.stderr * scales.as_ref().map_or(1.0, |scales| scales.at(index).sqrt()), ..pixel }
        });
        Image { stderr: image.stderr.filter(|_| self.batches > 1), ..image }
    }

    /// The variance of one sample of a pixel, as the replicates show it and as the batches do.
    fn variances(&self, pixel: usize) -> DVec2 {
        let sums = self.sums.get(pixel);
        let first_spp = f64::from(self.replicate_spp);
        // The square of the first replicate's residual, and the batches' squared deviations.
        let squares = if self.pass == Pass::Beauty {
            let channel = |(&[sum, squares, ..], first): (&[f64; 5], &f64)| {
                DVec2::new((first - first_spp * self.mean(sum)).powi(2), squares - sum * self.mean(sum))
            };
            sums[..3].iter().zip(&self.replicate_sums[3 * pixel..]).map(channel).sum()
        } else {
            let ([e, u, ee, eu, uu], first) = (sums[3], &self.replicate_sums[2 * pixel..]);
            let ratio = if u > 0.0 { e / u } else { return DVec2::ZERO };
            DVec2::new((first[0] - ratio * first[1]).powi(2), ee - 2.0 * ratio * eu + ratio * ratio * uu)
        };
        squares.max(DVec2::ZERO) / DVec2::new(first_spp * (1.0 - self.mean(first_spp)), f64::from(self.batches - 1))
    }

    fn image_of(&self, pixel: &(dyn Fn(usize) -> Pixel + Sync)) -> Image {
        let ([width, height], count) = (self.size, self.size[0] * self.size[1]);
        let (mut rgb, mut alpha, mut stderr) = (vec![Vec3::ZERO; count], vec![0.0; count], vec![Vec3::ZERO; count]);
        let chunks = rgb.chunks_mut(CHUNK).zip(alpha.chunks_mut(CHUNK)).zip(stderr.chunks_mut(CHUNK));
        parallel::for_each(chunks.enumerate(), |(chunk, ((rgb, alpha), stderr))| {
            for index in 0..rgb.len() {
                Pixel { rgb: rgb[index], alpha: alpha[index], stderr: stderr[index] } = pixel(chunk * CHUNK + index);
            }
        });
        Image { width, height, rgb, alpha, stderr: Some(stderr) }
    }

    /// The mean of its own image and of an independent `earlier` one of `spp` samples a pixel.
    pub fn develop_onto(&self, earlier: &Image, spp: u32) -> Image {
        let mut image = self.develop();
        let own_stderr = image.stderr.take();
        self.image_of(&|pixel| {
            let weights = [earlier.alpha[pixel] * spp as f32, image.alpha[pixel] * self.spp as f32];
            let share = weights[1] / (weights[0] + weights[1]).max(1.0);
            let errors = [&earlier.stderr, &own_stderr].map(|stderr| stderr.as_ref().map(|stderr| stderr[pixel]));
            let (old, new) = (earlier.rgb[pixel], image.rgb[pixel]);
            let variance = match errors {
                [Some(old), Some(new)] => old * old * (1.0 - share).powi(2) + new * new * share.powi(2),
                // A single batch has no spread of its own, so it is taken to be as noisy as the others.
                [Some(old), None] => old * old * (1.0 - share),
                [None, Some(new)] => new * new * share,
                [None, None] => (new - old) * (new - old) * share * (1.0 - share),
            };
            let alpha = earlier.alpha[pixel].max(image.alpha[pixel]);
            Pixel { rgb: old + (new - old) * share, alpha, stderr: variance.map(f32::sqrt) }
        })
    }

    /// In proportion to the luminance of each pixel's E₀; none in beauty, or before the first batch.
    pub fn weights(&self) -> Vec<f64> {
        let has_any = self.pass == Pass::Shadow && self.batches > 0;
        parallel::tabulate(usize::from(has_any) * self.size[0] * self.size[1], |pixel| self.sums.get(pixel)[3][1])
    }

    fn sums_per_channel(&self) -> usize {
        if self.pass == Pass::Beauty { BEAUTY_SUMS.len() } else { SHADOW_SUMS.len() }
    }

    fn radiance(&self, sums: &ChannelSums) -> Pixel {
        let stderr = |[sum, squares, ..]: [f64; 5]| self.standard_error(squares - sum * self.mean(sum)) as f32;
        Pixel {
            rgb: per_channel(|c| self.mean(sums[c][0]) as f32),
            alpha: 1.0,
            stderr: per_channel(|c| stderr(sums[c])),
        }
    }

    fn shadow(&self, sums: &ChannelSums) -> Pixel {
        let [light, unshadowed] = [0, 1].map(|sum| per_channel(|c| self.mean(sums[c][sum]) as f32));
        let (lit, weak) = (luminance(unshadowed) > 0.0, weak_channels(unshadowed));
        let stderr = |c: usize| self.ratio_error(sums[if weak.test(c) { 3 } else { c }]);
        Pixel {
            rgb: shadow_ratio(light, unshadowed),
            alpha: f32::from(lit),
            stderr: if lit { per_channel(stderr) } else { Vec3::ZERO },
        }
    }

    /// The standard error of a ratio estimator: that of the residuals E − q·E₀, over the mean E₀.
    fn ratio_error(&self, [e, u, ee, eu, uu]: [f64; 5]) -> f32 {
        if u <= 0.0 {
            return 0.0;
        }
        let ratio = e / u;
        (self.standard_error(ee - 2.0 * ratio * eu + ratio * ratio * uu) / self.mean(u)) as f32
    }

    fn mean(&self, sum: f64) -> f64 {
        sum / f64::from(self.spp.max(1))
    }

    /// From the weighted sum of the batches' squared deviations.
    fn standard_error(&self, deviations: f64) -> f64 {
        (self.mean(deviations.max(0.0)) / f64::from(self.batches.max(2) - 1)).sqrt()
    }
}

struct Pixel {
    rgb: Vec3,
    alpha: f32,
    stderr: Vec3,
}

fn per_channel(value: impl FnMut(usize) -> f32) -> Vec3 {
    Vec3::from_array(std::array::from_fn(value))
}

/// R, G, B and luminance, rounded to 21 significant bits.
fn rounded(rgb: Vec3) -> [f64; 4] {
    let round = |value: f32| f32::from_bits(value.to_bits().saturating_add(0b100) & !0b111);
    [rgb.x, rgb.y, rgb.z, luminance(rgb)].map(|value| f64::from(round(value)))
}

#[inline(always)]
fn accumulate(sums: &mut [f64], terms: &[f64], weight: f64) {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum += weight * term;
    }
}
