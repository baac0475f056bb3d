//! An image's pixels and files.

use crate::error::{Error, Result};
use crate::images::{self, DisplayTransform, Image};
use crate::limits;
use glam::Vec3;
use std::path::Path;

impl Image {
    /// An image of `pixels` in linear sRGB, row by row from the top.
    pub fn from_rgb(width: usize, height: usize, pixels: impl IntoIterator<Item = [f32; 3]>) -> Result<Self> {
        images::check_size([width, height])?;
        let rgb: Vec<_> = pixels.into_iter().take(limits::IMAGE_PIXELS + 1).map(Vec3::from).collect();
        if rgb.len() != width * height {
            return Err(Error::new(format!("{} pixels do not make an image of {width}x{height}", rgb.len())));
        }
        Ok(Self::opaque(width, height, rgb))
    }

    /// Reads an EXR, PNG, JPEG or Radiance HDR file as linear sRGB.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        images::read(path.as_ref())
    }

    /// Writes the format that the extension names: `.exr` or `.hdr`, or `.png` or `.jpg`, which clip at white.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        images::write(path.as_ref(), self, &DisplayTransform::default())
    }

    /// The width in pixels.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The height in pixels.
    pub fn height(&self) -> usize {
        self.height
    }

    /// Every pixel's colour, row by row from the top.
    pub fn pixels(&self) -> &[[f32; 3]] {
        bytemuck::cast_slice(&self.rgb)
    }

    /// Every pixel's alpha. In a shadow pass it is 1 where there is a lit receiver, and else 0.
    pub fn alphas(&self) -> &[f32] {
        &self.alpha
    }

    /// Every pixel's standard error, in a reference of 2 spp or more.
    pub fn stderrs(&self) -> Option<&[[f32; 3]]> {
        self.stderr.as_deref().map(bytemuck::cast_slice)
    }

    /// The colour in column `x` of row `y`. Panics outside the image.
    #[track_caller]
    pub fn pixel(&self, x: usize, y: usize) -> [f32; 3] {
        self.rgb[self.index(x, y)].into()
    }

    /// The standard error of that colour, in a reference of 2 spp or more. Panics outside the image.
    #[track_caller]
    pub fn stderr(&self, x: usize, y: usize) -> Option<[f32; 3]> {
        let index = self.index(x, y);
        self.stderr.as_ref().map(|stderr| stderr[index].into())
    }

    #[track_caller]
    fn index(&self, x: usize, y: usize) -> usize {
        assert!(x < self.width && y < self.height, "({x}, {y}) is outside an image of {}x{}", self.width, self.height);
        y * self.width + x
    }
}
