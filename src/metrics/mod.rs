//! How far one picture is from another: FLIP, SSIM and plain differences.

mod diff;
mod error_map;
mod flip;
mod plane;
mod power;
mod score;
mod ssim;
mod sums;
#[cfg(test)]
mod tests;
mod tile;

pub use diff::{Difference, diff};
pub use error_map::{ErrorMap, Patch};
pub use score::{Reference, Score, in_shadow};

use crate::error::{Error, Result};
use crate::images::Image;
use plane::Padded;

fn check_comparable([width, height]: [usize; 2], test: &Image) -> Result<()> {
    if [test.width, test.height] != [width, height] {
        let message = format!("it is {}x{}, but the reference is {width}x{height}", test.width, test.height);
        return Err(Error::new(message).with_fix("make both at the same size: scaling one would hide errors"));
    }
    test.check_finite()
}

/// The sRGB codes, from 0 to 1, of `rgb` times `gain`.
fn encoded(rgb: &[Padded; 3], gain: f32) -> [Padded; 3] {
    plane::map(
        rgb.each_ref(),
        #[inline(always)]
        |[r, g, b]| {
            use power::srgb_encode_clipped as code;
            [code(gain * r), code(gain * g), code(gain * b)]
        },
    )
}
