//! Scores shadow passes against one reference.

use super::diff::check_comparable;
use super::flip::FlipFeatures;
use super::plane::PaddedPlane;
use super::score::{Difference, in_shadow};
use super::ssim;
use super::sums::{MetricSums, TileMetrics};
use super::tile::{self, MetricTile};
use crate::error::{Error, Result};
use crate::images::Image;
use crate::parallel;
use glam::Vec3;
use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

/// FLIP and SSIM see a pass as it would look on a floor of this albedo, so that caustics up to 2 count.
const ALBEDO: f32 = 0.5;
/// The filtered tiles of a larger reference are not kept.
const MOST_CACHED_PIXELS: usize = 1 << 22;

/// A reference shadow pass, prepared for scoring any number of others, from any number of threads.
pub struct Scorer {
    size: [usize; 2],
    reference: Arc<Image>,
    /// Above 0 exactly where a pixel is scored.
    weights: Arc<[f32]>,
    /// The sum of the weights in the true shadow.
    shadow_area: f64,
    /// Each tile is filtered lazily, when a test image first differs on it.
    tiles: Vec<(MetricTile, OnceLock<FilteredTile>)>,
}

/// A tile of a pass, as FLIP and SSIM need it.
struct FilteredTile {
    features: FlipFeatures,
    codes: [PaddedPlane; 3],
}

impl FilteredTile {
    fn new(rgb: &[PaddedPlane; 3]) -> Self {
        Self { features: FlipFeatures::new(rgb, |share| ALBEDO * share), codes: ssim::encoded(rgb, ALBEDO) }
    }
}

impl Scorer {
    /// `weights` is the luminance of E₀ in each pixel. A pixel whose weight or alpha is 0 is not scored, so a
    /// region or mask is a matter of zeroing weights. Fails if no pixel is left.
    pub fn new(image: Arc<Image>, weights: &[f32]) -> Result<Self> {
        image.check_finite()?;
        if weights.len() != image.rgb.len() {
            let message =
                format!("the reference is {}x{}, which is not the size of the view", image.width, image.height);
            return Err(Error::new(message));
        }
        let scored =
            |(&weight, &alpha): (&f32, &f32)| if alpha > 0.0 && weight.is_finite() { weight.max(0.0) } else { 0.0 };
        let weights: Arc<[f32]> = weights.iter().zip(&image.alpha).map(scored).collect();
        let area = |counts: fn(&Vec3) -> bool| {
            let counted = image.rgb.iter().zip(&*weights).filter(|(pixel, _)| counts(pixel));
            Some(counted.map(|(_, &weight)| f64::from(weight)).sum()).filter(|&area: &f64| area > 0.0)
        };
        let shadow_area = area(in_shadow).or_else(|| area(|_| true)).ok_or_else(|| {
            Error::new("there is nothing to score: no pixel that counts shows an opaque surface that faces a light")
                .with_fix(
                    "aim the camera at where the shadow falls, and keep that within any region or receivers named",
                )
        })?;
        let size = [image.width, image.height];
        let tiles = MetricTile::cover(size).into_iter().map(|tile| (tile, OnceLock::new())).collect();
        Ok(Self { size, reference: image, weights, shadow_area, tiles })
    }

    /// The weights that it was given, and 0 where a pixel is not scored.
    pub fn weights(&self) -> Arc<[f32]> {
        self.weights.clone()
    }

    /// The weight of the true shadow, by which `error` is divided.
    pub fn shadow_area(&self) -> f64 {
        self.shadow_area
    }

    /// Fails if the size differs or a pixel is not finite.
    pub fn difference(&self, test: &Image) -> Result<Difference> {
        check_comparable(self.size, test)?;
        let test = self.masked(&test.rgb);
        let measure = |(tile, filtered): &(MetricTile, OnceLock<FilteredTile>)| {
            self.measure(tile, filtered, &test).sum(tile, Some(&self.weights))
        };
        let (planes, sums): (Vec<_>, _) = parallel::map(&self.tiles, measure).into_iter().unzip();
        let sums = MetricSums::of(sums);
        Ok(Difference { score: sums.score(self.shadow_area), map: tile::assemble(self.size, &planes) })
    }

    /// `test` with the reference's pixels wherever none is scored, so that no filter carries an error out of them.
    fn masked<'a>(&self, test: &'a [Vec3]) -> Cow<'a, [Vec3]> {
        let (truth, weights) = (&self.reference.rgb[..], &self.weights[..]);
        let is_masked = |pixel: usize| weights[pixel] > 0.0 || test[pixel] == truth[pixel];
        if !parallel::map(parallel::ranges(test.len(), 1 << 15), |mut pixels| pixels.all(is_masked)).contains(&false) {
            return test.into();
        }
        parallel::tabulate(test.len(), |pixel| if weights[pixel] > 0.0 { test[pixel] } else { truth[pixel] }).into()
    }

    fn measure(&self, tile: &MetricTile, filtered: &OnceLock<FilteredTile>, test: &[Vec3]) -> TileMetrics {
        if !tile.differs(&self.reference.rgb, test) {
            return TileMetrics::same(tile);
        }
        let values = [tile.gather(&self.reference.rgb), tile.gather(test)];
        let uncached = OnceLock::new();
        let filtered = if test.len() <= MOST_CACHED_PIXELS { filtered } else { &uncached };
        let (truth, test) = (filtered.get_or_init(|| FilteredTile::new(&values[0])), FilteredTile::new(&values[1]));
        let flip = truth.features.error(&test.features);
        TileMetrics { flip, ssim: ssim::similarity(&truth.codes, &test.codes), values: Some(values) }
    }
}
