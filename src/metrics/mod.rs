//! Image metrics: FLIP, SSIM, RMSE and PSNR, and the framing-independent `error`.

mod diff;
mod error_map;
mod flip;
mod plane;
mod power;
mod score;
mod scorer;
mod ssim;
mod sums;
#[cfg(test)]
mod tests;
mod tile;
mod viewing;

pub use diff::diff;
pub use error_map::{ErrorMap, Patch, heat};
pub use score::{Difference, Score, in_shadow, over_limit};
pub use scorer::Scorer;
pub use viewing::PixelsPerDegree;
