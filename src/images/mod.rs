//! Images in memory and on disk, and textures.

mod decode;
mod display;
mod exr;
mod exr_layers;
mod file;
mod gpu_formats;
#[cfg(feature = "cli")]
mod looping;
mod npy;
mod png_encoding;
mod primaries;
mod resample;
mod stream;
mod texture;
mod texture_file;
mod tone_map;

pub use self::exr::Exr;
pub use decode::DynamicRange;
pub use display::DisplayTransform;
pub use file::{ImageFile, check_writable, read, read_sky, write};
#[cfg(feature = "cli")]
pub use looping::LoopFormat;
pub use npy::NpyArray;
pub use resample::{Crop, enlarged_pixel};
pub use texture::{Bitmap, MinFilter, PreciseTexels, Texture, Wrap};
pub use tone_map::ToneMap;

use crate::error::{Error, Result};
use crate::{limits, parallel};
use glam::Vec3;

/// An image in linear sRGB. Row 0 is the top.
#[derive(Debug, Clone, PartialEq)]
pub struct Image {
    pub(crate) width: usize,
    pub(crate) height: usize,
    pub(crate) rgb: Vec<Vec3>,
    /// In a shadow pass, 1 where there is a lit receiver and else 0.
    pub(crate) alpha: Vec<f32>,
    /// The standard error of each pixel of a reference.
    pub(crate) stderr: Option<Vec<Vec3>>,
}

impl Image {
    /// An opaque image of `rgb`, row by row.
    pub(crate) fn opaque(width: usize, height: usize, rgb: Vec<Vec3>) -> Self {
        debug_assert_eq!(rgb.len(), width * height);
        Self { width, height, alpha: vec![1.0; rgb.len()], rgb, stderr: None }
    }

    /// Fails, with the count and the first place, if any pixel is NaN or infinite.
    pub(crate) fn check_finite(&self) -> Result<()> {
        let is_broken = |index: &usize| !(self.rgb[*index].is_finite() && self.alpha[*index].is_finite());
        let firsts = parallel::map(parallel::ranges(self.rgb.len(), 1 << 16), |mut pixels| pixels.find(is_broken));
        let Some(first) = firsts.into_iter().flatten().next() else { return Ok(()) };
        let (count, x, y) = ((first..self.rgb.len()).filter(is_broken).count(), first % self.width, first / self.width);
        Err(Error::new(format!("it has NaN or infinity in {count} of its pixels, the first at ({x}, {y})"))
            .with_fix("fix the renderer that made it: such a pixel cannot be scored"))
    }
}

/// Refuses a size that a file claims, before anything is allocated for it.
pub fn check_size([width, height]: [usize; 2]) -> Result<()> {
    let (side, pixels) = (limits::IMAGE_SIDE, limits::IMAGE_PIXELS);
    if width == 0 || height == 0 {
        return Err(Error::new(format!("it is {width}x{height}, so it has no pixels")));
    }
    if width.max(height) > side || width * height > pixels {
        let message = format!("it is {width}x{height}, and the limit is {side} a side and {pixels} pixels in all");
        return Err(Error::limit(message).with_fix("scale it down"));
    }
    Ok(())
}

/// Another name for [`Image`].
pub type Picture = Image;
