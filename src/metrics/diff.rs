//! The difference between any two pictures.

use super::flip::{self, Appearance};
use super::sums::{Measured, Sums};
use super::tile::{self, Tile};
use super::{ErrorMap, check_comparable, encoded, ssim};
use crate::error::Result;
use crate::images::{Image, Range};
use crate::parallel;

/// The means of the usual metrics, and the error of each pixel.
#[derive(Debug, Clone, PartialEq)]
pub struct Difference {
    pub flip: f64,
    pub ssim: f64,
    pub rmse: f64,
    pub psnr: f64,
    pub max_abs: f64,
    pub map: ErrorMap,
}

/// Compares two whole pictures, whatever their alpha. Fails if their sizes differ or a pixel is not finite.
///
/// In the low range, FLIP is the LDR one and `rmse` is over the sRGB codes; in the high range, FLIP is the HDR one
/// and `rmse` is over linear light.
pub fn diff(reference: &Image, test: &Image, range: Range) -> Result<Difference> {
    let size = [reference.width, reference.height];
    reference.check_finite()?;
    check_comparable(size, test)?;
    // A black reference suggests no exposure, and anything in the test is then an error to be seen.
    let gains = || flip::exposures(&reference.rgb).or_else(|| flip::exposures(&test.rgb)).unwrap_or(vec![1.0]);
    let gains = if range == Range::High { gains() } else { Vec::new() };
    let measure = |tile: &Tile| {
        if !tile.differs(&reference.rgb, &test.rgb) {
            return Measured::same(tile);
        }
        let linear = [reference, test].map(|picture| tile.gather(&picture.rgb));
        let flip = flip::high_range_error(&linear[0], &linear[1], &gains).unwrap_or_else(|| {
            let [reference, test] = linear.each_ref().map(|rgb| Appearance::new(rgb, |light| light));
            reference.error(&test)
        });
        let codes = linear.each_ref().map(|rgb| encoded(rgb, 1.0));
        let ssim = ssim::similarity(&codes[0], &codes[1]);
        Measured { flip, ssim, values: Some(if range == Range::High { linear } else { codes }) }
    };
    let (planes, sums): (Vec<_>, _) =
        parallel::map(&Tile::cover(size), |tile| measure(tile).sum(tile, None)).into_iter().unzip();
    let sums = Sums::of(sums);
    Ok(Difference {
        flip: sums.flip(),
        ssim: sums.ssim(),
        rmse: sums.rmse(),
        psnr: sums.psnr(),
        max_abs: sums.max_abs(),
        map: tile::assemble(size, &planes),
    })
}
