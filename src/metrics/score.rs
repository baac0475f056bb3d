//! The scores of a shadow pass against the true one.

use super::flip::Appearance;
use super::plane::Padded;
use super::sums::{Measured, Sums};
use super::tile::{self, Tile};
use super::{ErrorMap, check_comparable, encoded, ssim};
use crate::error::{Error, Result};
use crate::images::Image;
use crate::parallel;
use glam::Vec3;
use std::borrow::Cow;
use std::sync::OnceLock;

/// FLIP and SSIM see a pass as it would look on a floor of this albedo, so that caustics up to 2 count.
const ALBEDO: f32 = 0.5;

/// Whether a pixel of the true pass counts as shadow: some channel is more than 0.02 from 1.
pub fn in_shadow(pixel: &Vec3) -> bool {
    (pixel - 1.0).abs().max_element() > 0.02
}

/// How wrong a shadow pass is. Every figure is finite.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Score {
    /// FLIP per unit of true shadow, which does not depend on framing. Methods are ranked by it.
    pub error: f64,
    /// The mean FLIP of the scored pixels: 0 is the same, 1 as different as can be.
    pub flip: f64,
    /// The mean structural similarity: 1 is the same.
    pub ssim: f64,
    /// The root mean square difference of the passes.
    pub rmse: f64,
    /// `rmse` in decibels below 1, at most 200.
    pub psnr: f64,
    /// The largest difference in any channel.
    pub max_abs: f64,
    /// The FLIP of each pixel; 0 where it is not scored.
    pub(crate) map: ErrorMap,
}

/// A true shadow pass, ready to score any number of others, from any number of threads.
pub struct Reference {
    size: [usize; 2],
    rgb: Vec<Vec3>,
    /// Above 0 just where a pixel is scored.
    weights: Vec<f32>,
    /// The sum of the weights in the true shadow.
    shadow_area: f64,
    /// Each is filtered when a test first differs on it.
    tiles: Vec<(Tile, OnceLock<Seen>)>,
}

/// A tile of a pass, as FLIP and SSIM need it.
struct Seen {
    appearance: Appearance,
    codes: [Padded; 3],
}

impl Seen {
    fn new(rgb: &[Padded; 3]) -> Self {
        Self { appearance: Appearance::new(rgb, |share| ALBEDO * share), codes: encoded(rgb, ALBEDO) }
    }
}

impl Reference {
    /// `weights` is the luminance of E₀ in each pixel. A pixel whose weight or alpha is 0 is not scored, so a
    /// region or mask is a matter of zeroing weights. Fails if no pixel is left.
    pub fn new(picture: &Image, weights: &[f32]) -> Result<Self> {
        picture.check_finite()?;
        if weights.len() != picture.rgb.len() {
            let message =
                format!("the reference is {}x{}, which is not the size of the view", picture.width, picture.height);
            return Err(Error::new(message));
        }
        let scored =
            |(&weight, &alpha): (&f32, &f32)| if alpha > 0.0 && weight.is_finite() { weight.max(0.0) } else { 0.0 };
        let weights: Vec<f32> = weights.iter().zip(&picture.alpha).map(scored).collect();
        let area = |counts: fn(&Vec3) -> bool| {
            let counted = picture.rgb.iter().zip(&weights).filter(|(pixel, _)| counts(pixel));
            Some(counted.map(|(_, &weight)| f64::from(weight)).sum()).filter(|&area: &f64| area > 0.0)
        };
        let shadow_area = area(in_shadow).or_else(|| area(|_| true)).ok_or_else(|| {
            Error::new("there is nothing to score: no pixel that counts shows an opaque surface that faces a light")
                .with_fix(
                    "aim the camera at where the shadow falls, and keep that within any region or receivers named",
                )
        })?;
        let size = [picture.width, picture.height];
        let tiles = Tile::cover(size).into_iter().map(|tile| (tile, OnceLock::new())).collect();
        Ok(Self { size, rgb: picture.rgb.clone(), weights, shadow_area, tiles })
    }

    /// The weight of the true shadow, by which `error` is divided.
    pub fn shadow_area(&self) -> f64 {
        self.shadow_area
    }

    /// Fails if the size differs or a pixel is not finite.
    pub fn score(&self, test: &Image) -> Result<Score> {
        check_comparable(self.size, test)?;
        let test = self.masked(&test.rgb);
        let measure =
            |(tile, seen): &(Tile, OnceLock<Seen>)| self.measure(tile, seen, &test).sum(tile, Some(&self.weights));
        let (planes, sums): (Vec<_>, _) = parallel::map(&self.tiles, measure).into_iter().unzip();
        let sums = Sums::of(sums);
        Ok(Score {
            error: sums.weighted_flip() / self.shadow_area,
            flip: sums.flip(),
            ssim: sums.ssim(),
            rmse: sums.rmse(),
            psnr: sums.psnr(),
            max_abs: sums.max_abs(),
            map: tile::assemble(self.size, &planes),
        })
    }

    /// `test` with the reference's pixels wherever none is scored, so that no filter carries an error out of them.
    fn masked<'a>(&self, test: &'a [Vec3]) -> Cow<'a, [Vec3]> {
        let (truth, weights) = (&self.rgb[..], &self.weights[..]);
        let is_masked = |pixel: usize| weights[pixel] > 0.0 || test[pixel] == truth[pixel];
        if !parallel::map(parallel::ranges(test.len(), 1 << 15), |mut pixels| pixels.all(is_masked)).contains(&false) {
            return test.into();
        }
        parallel::tabulate(test.len(), |pixel| if weights[pixel] > 0.0 { test[pixel] } else { truth[pixel] }).into()
    }

    fn measure(&self, tile: &Tile, seen: &OnceLock<Seen>, test: &[Vec3]) -> Measured {
        if !tile.differs(&self.rgb, test) {
            return Measured::same(tile);
        }
        let values = [tile.gather(&self.rgb), tile.gather(test)];
        let (truth, test) = (seen.get_or_init(|| Seen::new(&values[0])), Seen::new(&values[1]));
        let flip = truth.appearance.error(&test.appearance);
        Measured { flip, ssim: ssim::similarity(&truth.codes, &test.codes), values: Some(values) }
    }
}
