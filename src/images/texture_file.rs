//! Reads a texture's file, at its own precision.

mod tiff;

use super::decode::{decode, open, read_header};
use super::gpu_formats::{self, HEADER_BYTES};
use super::stream::stream;
use super::texture::Bitmap;
use crate::error::{Error, Result};
use crate::{files, limits};
use image::{DynamicImage, ImageFormat};
use std::io::{Cursor, Read};
use std::path::Path;
use tiff::Tiff;

impl Bitmap {
    /// Decodes a texture. Its first bytes tell its format, or else its `name` does.
    pub fn decode(bytes: &[u8], name: &Path) -> Result<Self> {
        if let Some(size) = gpu_formats::measure(bytes) {
            return check_size(size).and_then(|()| gpu_formats::decode(bytes));
        }
        let named = ImageFormat::from_path(name).ok();
        let is_premultiplied = image::guess_format(bytes).ok() == Some(ImageFormat::OpenExr);
        let rarer = |error| Tiff::new(bytes).and_then(|tiff| tiff.decode(check_size)).unwrap_or(Err(error));
        decode(bytes, named, check_size).or_else(rarer).map(|image| Self::from_image(image, is_premultiplied))
    }

    /// The width and height that [`Self::decode`] would give, from the header alone.
    pub fn measure(bytes: &[u8], name: &Path) -> Result<[usize; 2]> {
        let format = || image::guess_format(bytes).or_else(|_| ImageFormat::from_path(name)).ok();
        let plain = || read_header(stream(Cursor::new(bytes)), format()).map(|(_, size)| size);
        let size = gpu_formats::measure(bytes).map_or_else(plain, Ok);
        let size = size.or_else(|error| Tiff::new(bytes).and_then(|tiff| tiff.size()).ok_or(error))?;
        check_size(size).map(|()| size)
    }

    /// As [`Self::measure`], of a regular file.
    pub fn measure_file(path: &Path) -> Result<[usize; 2]> {
        let mut header = Vec::new();
        open(path)?.0.take(HEADER_BYTES).read_to_end(&mut header).map_err(|cause| Error::read(path, cause))?;
        let plain = || open(path).and_then(|(stream, format)| read_header(stream, format)).map(|(_, size)| size);
        match gpu_formats::measure(&header).map_or_else(plain, Ok) {
            // Its directory may be anywhere in it.
            Err(_) if Tiff::new(&header).is_some() => Self::measure(&files::read(path, limits::IMAGE_BYTES)?, path),
            size => size.and_then(|size| check_size(size).map(|()| size)),
        }
    }

    /// Reads a texture file.
    pub fn read(path: &Path) -> Result<Self> {
        Self::decode(&files::read(path, limits::IMAGE_BYTES)?, path).map_err(|error| error.in_file(path))
    }

    fn from_image(image: DynamicImage, is_premultiplied: bool) -> Self {
        let (width, height) = (image.width() as usize, image.height() as usize);
        match image.color().bytes_per_pixel() / image.color().channel_count() {
            1 => Self::new(width, height, image.into_rgba8().as_chunks().0.to_vec()),
            2 => Self::of_unorm16(width, height, image.into_rgba16().as_chunks().0.to_vec()),
            _ => {
                let straight = |&[red, green, blue, alpha]: &[f32; 4]| {
                    let coverage = if is_premultiplied && alpha > 0.0 { alpha } else { 1.0 };
                    [red / coverage, green / coverage, blue / coverage, alpha]
                };
                Self::of_floats(width, height, image.into_rgba32f().as_chunks().0.iter().map(straight).collect())
            }
        }
    }
}

fn check_size([width, height]: [usize; 2]) -> Result<()> {
    if width.min(height) == 0 || width.max(height) > limits::TEXTURE_SIDE {
        let message = format!("the texture is {width}x{height}, and the limit is 1 to {} a side", limits::TEXTURE_SIDE);
        return Err(Error::limit(message).with_fix("scale it down"));
    }
    Ok(())
}
