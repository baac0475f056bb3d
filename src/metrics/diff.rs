//! The difference between any two images.

use super::flip::{self, FlipFeatures};
use super::score::Difference;
use super::ssim;
use super::sums::{MetricSums, TileMetrics};
use super::tile::{self, MetricTile};
use crate::error::{Error, Result};
use crate::images::{DynamicRange, Image};
use crate::parallel;

/// Fails unless `test` has this size and only finite pixels.
pub fn check_comparable([width, height]: [usize; 2], test: &Image) -> Result<()> {
    if [test.width, test.height] != [width, height] {
        let message = format!("it is {}x{}, but the reference is {width}x{height}", test.width, test.height);
        return Err(Error::new(message).with_fix("make both at the same size: scaling one would hide errors"));
    }
    test.check_finite()
}

/// Compares two whole images, ignoring alpha. Fails if their sizes differ or a pixel is not finite.
///
/// LDR images use LDR-FLIP, with `rmse` over the sRGB codes; HDR images use HDR-FLIP, with `rmse` over linear light.
/// Every pixel has the weight 1, so `error` equals `flip`.
pub fn diff(reference: &Image, test: &Image, range: DynamicRange) -> Result<Difference> {
    let size = [reference.width, reference.height];
    reference.check_finite()?;
    check_comparable(size, test)?;
    // A black reference gives no exposure range, so the test's is used.
    let gains = || flip::exposures(&reference.rgb).or_else(|| flip::exposures(&test.rgb)).unwrap_or(vec![1.0]);
    let gains = if range == DynamicRange::High { gains() } else { Vec::new() };
    let measure = |tile: &MetricTile| {
        if !tile.differs(&reference.rgb, &test.rgb) {
            return TileMetrics::same(tile);
        }
        let linear = [reference, test].map(|image| tile.gather(&image.rgb));
        let flip = flip::hdr_error(&linear[0], &linear[1], &gains).unwrap_or_else(|| {
            let [reference, test] = linear.each_ref().map(|rgb| FlipFeatures::new(&flip::FILTERS, rgb, |light| light));
            reference.error(&test)
        });
        let codes = linear.each_ref().map(|rgb| ssim::encoded(rgb, 1.0));
        let ssim = ssim::similarity(&codes[0], &codes[1]);
        TileMetrics { flip, ssim, values: Some(if range == DynamicRange::High { linear } else { codes }) }
    };
    let (planes, sums): (Vec<_>, _) =
        parallel::map(&MetricTile::cover(size), |tile| measure(tile).sum(tile, None)).into_iter().unzip();
    let sums = MetricSums::of(sums);
    Ok(Difference { score: sums.score(reference.rgb.len() as f64), map: tile::assemble(size, &planes) })
}
