//! PNG, JPEG, Radiance HDR and the other formats of the `image` crate, within limits.

use super::png_encoding::Encoding;
use super::stream::{Stream, stream};
use super::{Image, check_size};
use crate::error::{Error, Result};
use crate::{guard, parallel};
use glam::Vec3;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};
use std::fs::File;
use std::io::Cursor;
use std::path::Path;

/// What a file's samples can hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DynamicRange {
    /// sRGB codes from black to white: PNG, JPEG.
    Low,
    /// Linear light: EXR, Radiance HDR.
    High,
}

/// The linear value of each code of an 8-bit file, in rising order.
#[derive(Debug, Clone)]
pub struct CodeLevels(Vec<f32>);

impl CodeLevels {
    /// In each channel, how far the next code up lies from that of `value`.
    pub fn step(&self, value: Vec3) -> Vec3 {
        value.map(|value| {
            let above = self.0.partition_point(|&level| level <= value).clamp(1, self.0.len() - 1);
            self.0[above] - self.0[above - 1]
        })
    }
}

/// Floats are linear. Integer samples are sRGB, unless a PNG says otherwise, which is added to `notes`.
pub(super) fn image(
    bytes: &[u8],
    named: Option<ImageFormat>,
    notes: &mut Vec<String>,
) -> Result<(Image, DynamicRange, Option<CodeLevels>)> {
    let image = decode(bytes, named, check_size)?;
    let (width, height) = (image.width() as usize, image.height() as usize);
    let encoding = &Encoding::of_png(bytes, notes)?;
    let sample_bytes = image.color().bytes_per_pixel() / image.color().channel_count();
    let levels = (sample_bytes == 1).then(|| CodeLevels(levels(u8::MAX.into(), encoding)));
    let ((mut rgb, alpha), range) = match sample_bytes {
        1 => (linear(&image.into_rgba8(), u8::MAX, encoding), DynamicRange::Low),
        2 => (linear(&image.into_rgba16(), u16::MAX, encoding), DynamicRange::Low),
        _ => (split(&image.into_rgba32f(), |value| value, |alpha| alpha), DynamicRange::High),
    };
    if let Some(matrix) = encoding.to_srgb {
        parallel::update(&mut rgb, |_, pixel| *pixel = matrix * *pixel);
    }
    Ok((Image { width, height, rgb, alpha, stderr: None }, range, levels))
}

fn levels(white: usize, encoding: &Encoding) -> Vec<f32> {
    (0..=white).map(|code| encoding.decode(code as f32 / white as f32)).collect()
}

fn linear<T: Copy + Sync + Into<usize>>(codes: &[T], white: T, encoding: &Encoding) -> (Vec<Vec3>, Vec<f32>) {
    let white: usize = white.into();
    let table = levels(white, encoding);
    split(codes, |code| table[code.into()], |code| code.into() as f32 / white as f32)
}

fn split<T: Copy + Sync>(
    rgba: &[T],
    light: impl Fn(T) -> f32 + Sync,
    coverage: impl Fn(T) -> f32 + Sync,
) -> (Vec<Vec3>, Vec<f32>) {
    let pixels: &[[T; 4]] = rgba.as_chunks().0;
    let rgb = |[r, g, b, _]: [T; 4]| Vec3::new(light(r), light(g), light(b));
    let alpha = parallel::tabulate(pixels.len(), |pixel| coverage(pixels[pixel][3]));
    (parallel::tabulate(pixels.len(), |pixel| rgb(pixels[pixel])), alpha)
}

pub(super) fn decode(
    bytes: &[u8],
    named: Option<ImageFormat>,
    check: fn([usize; 2]) -> Result<()>,
) -> Result<DynamicImage> {
    // The content outranks the name, which only TGA needs: it has no signature.
    let format = image::guess_format(bytes).ok().or(named);
    let (decoder, size) = read_header(stream(Cursor::new(bytes)), format)?;
    check(size)?;
    if format == Some(ImageFormat::Jpeg) && !jpeg_is_whole(bytes) {
        return Err(Error::new("the JPEG is cut off").with_fix("copy or save it again"));
    }
    guard::catch(|| DynamicImage::from_decoder(decoder).map_err(decode_error))
}

/// Whether the end marker follows the first scan. The decoder would silently fill the missing part with grey.
fn jpeg_is_whole(bytes: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xda;
    // The segments before the scan are stepped over, since a thumbnail in one has an end marker of its own.
    let mut rest = bytes.get(2..).unwrap_or_default();
    while let &[0xff, marker @ ..=0xfe, high, low, ..] = rest
        && marker != START_OF_SCAN
    {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    rest.windows(2).any(|pair| pair == [0xff, 0xd9])
}

/// A regular file that is yet to be read, and its format.
pub(super) fn open(path: &Path) -> Result<(Stream<'static>, Option<ImageFormat>)> {
    let reader = File::open(path).and_then(|file| ImageReader::new(stream(file)).with_guessed_format());
    let reader = reader.map_err(|cause| Error::read(path, cause))?;
    let format = reader.format().or(ImageFormat::from_path(path).ok());
    Ok((reader.into_inner(), format))
}

pub(super) fn read_header<'a>(
    stream: Stream<'a>,
    format: Option<ImageFormat>,
) -> Result<(impl ImageDecoder + 'a, [usize; 2])> {
    let Some(format) = format.filter(ImageFormat::reading_enabled) else {
        return Err(Error::new("it is not an image in a known format").with_fix("save it as PNG or JPEG"));
    };
    let decoder = ImageReader::with_format(stream, format).into_decoder().map_err(decode_error)?;
    let size = <[u32; 2]>::from(decoder.dimensions()).map(|side| side as usize);
    Ok((decoder, size))
}

fn decode_error(cause: ImageError) -> Error {
    Error::new(format!("cannot decode the image: {cause}")).with_fix("it may be cut off or damaged: save it again")
}
