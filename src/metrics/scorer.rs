//! Scores shadow passes against one reference.

use super::diff::check_comparable;
use super::flip::{self, FlipFeatures, FlipFilters};
use super::plane::{APRON, PaddedPlane};
use super::score::{Difference, in_shadow};
use super::ssim;
use super::sums::{MetricSums, TileMetrics};
use super::tile::{self, MetricTile};
use super::viewing::{PixelsPerDegree, least_visible_weight};
use crate::error::{Error, Result};
use crate::images::Image;
use crate::parallel;
use glam::Vec3;
use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

/// FLIP and SSIM see a pass as it would look on a floor of this albedo, so that caustics up to 2 count.
const ALBEDO: f32 = 0.5;
/// What a pass holds beyond this counts for less in RMSE and `max_abs`, where the lights' cosine is under that.
/// There E₀ is nearly 0, so a little stray light makes a huge ratio that nobody sees.
const LARGEST_PLAIN_RATIO: f32 = 2.0;
const GRAZING_COSINE: f32 = 0.1;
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
    filters: FlipFilters,
    display: PixelsPerDegree,
    least_visible_weight: f32,
    /// For a display other than the default: the factor by which passes are scaled down, and their scorer.
    viewed: Option<(usize, Box<Self>)>,
    /// The cosine at which the lights meet a pixel's receiver.
    incidence: Box<dyn Fn(usize) -> f32 + Send + Sync>,
}

/// A tile of a pass, as FLIP and SSIM need it.
struct FilteredTile {
    features: FlipFeatures,
    codes: [PaddedPlane; 3],
}

impl FilteredTile {
    fn new(filters: &FlipFilters, rgb: &[PaddedPlane; 3]) -> Self {
        Self { features: FlipFeatures::new(filters, rgb, |share| ALBEDO * share), codes: ssim::encoded(rgb, ALBEDO) }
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
        let display = PixelsPerDegree::default();
        Ok(Self {
            size,
            reference: image,
            least_visible_weight: least_visible_weight(&weights),
            weights,
            shadow_area,
            tiles,
            filters: flip::filters(display.0),
            display,
            viewed: None,
            incidence: Box::new(|_| 1.0),
        })
    }

    pub fn with_incidence(self, incidence: impl Fn(usize) -> f32 + Send + Sync + 'static) -> Self {
        Self { incidence: Box::new(incidence), ..self }
    }

    /// Takes `visible` and `worst_flip` on `display`. The other figures do not depend on it.
    pub fn on_display(self, display: PixelsPerDegree) -> Result<Self> {
        if display == self.display {
            return Ok(self);
        }
        let (factor, display) = display.reduced();
        let weights = self.shrunk(factor, &|pixel| Vec3::splat(self.weights[pixel]));
        let weights: Vec<_> = weights.rgb.iter().map(|weight| weight.x).collect();
        let viewed = Self::new(self.shrunk(factor, &|pixel| self.reference.rgb[pixel]).into(), &weights)?;
        Ok(Self {
            viewed: Some((factor, Box::new(Self { filters: flip::filters(display.0), display, ..viewed }))),
            ..self
        })
    }

    /// The mean of `value` over squares of `factor` pixels.
    fn shrunk(&self, factor: usize, value: &(dyn Fn(usize) -> Vec3 + Sync)) -> Image {
        let ([width, height], [across, down]) = (self.size, self.size.map(|side| side.div_ceil(factor)));
        let mean = |pixel: usize| {
            let (left, top) = (pixel % across * factor, pixel / across * factor);
            let at =
                |index: usize| (top + index / factor).min(height - 1) * width + (left + index % factor).min(width - 1);
            (0..factor * factor).map(|index| value(at(index))).sum::<Vec3>() / (factor * factor) as f32
        };
        Image::opaque(across, down, parallel::tabulate(across * down, mean))
    }

    /// The E₀ under which a shadow is too dim to be seen.
    pub fn least_visible_weight(&self) -> f32 {
        self.least_visible_weight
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
        let (mut score, map) = (MetricSums::of(sums).score(self.shadow_area), tile::assemble(self.size, &planes));
        (score.visible, score.worst_flip) = match &self.viewed {
            None => self.display.notice(&map, &self.weights, self.least_visible_weight),
            Some((factor, scorer)) => {
                let viewed = scorer.difference(&self.shrunk(*factor, &|pixel| test[pixel]))?.score;
                (viewed.visible, viewed.worst_flip)
            }
        };
        Ok(Difference { score, map })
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
        let mut values = [tile.gather(&self.reference.rgb), tile.gather(test)];
        let uncached = OnceLock::new();
        let filtered = if test.len() <= MOST_CACHED_PIXELS { filtered } else { &uncached };
        let truth = filtered.get_or_init(|| FilteredTile::new(&self.filters, &values[0]));
        let tested = FilteredTile::new(&self.filters, &values[1]);
        for (y, pixels) in tile.pixels().enumerate() {
            let is_large = |pixel: usize| {
                self.reference.rgb[pixel].abs().max(test[pixel].abs()).max_element() > LARGEST_PLAIN_RATIO
            };
            for (x, pixel) in pixels.enumerate().filter(|&(_, pixel)| is_large(pixel) && self.weights[pixel] > 0.0) {
                let share = ((self.incidence)(pixel) / GRAZING_COSINE).min(1.0);
                for value in values.as_flattened_mut().iter_mut().map(|plane| &mut plane[y + APRON].0[x + APRON]) {
                    let plain = value.clamp(-LARGEST_PLAIN_RATIO, LARGEST_PLAIN_RATIO);
                    *value = plain + (*value - plain) * share;
                }
            }
        }
        let flip = truth.features.error(&tested.features);
        TileMetrics { flip, ssim: ssim::similarity(&truth.codes, &tested.codes), values: Some(values) }
    }
}
