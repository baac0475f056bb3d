//! Picture files of any format: read by their content, written by their extension.

use super::exr::{self, Exr, Windows};
use super::{Display, Picture, check_size, decode};
use crate::error::{Error, Result};
use crate::{files, limits};
use glam::Vec3;
use image::ImageFormat;
use image::codecs::hdr::HdrEncoder;
use image::codecs::jpeg::JpegEncoder;
use std::path::Path;

const JPEG_QUALITY: u8 = 92;

/// What a file's samples can hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Range {
    /// sRGB codes from black to white: PNG, JPEG.
    Low,
    /// Linear light: EXR, Radiance HDR.
    High,
}

/// The pixels that a file stores, all finite.
#[derive(Debug, Clone)]
pub struct Stored {
    pub picture: Picture,
    pub range: Range,
    /// What was assumed or converted, each a clause about the file: "it holds only luminance…".
    pub notes: Vec<String>,
    /// Those of an EXR.
    windows: Option<Windows>,
}

impl Stored {
    /// Reads the file at `path`. An EXR gives its data window.
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = files::read(path, limits::PICTURE_BYTES)?;
        Self::decode(&bytes, ImageFormat::from_path(path).ok()).map_err(|error| error.in_file(path))
    }

    fn decode(bytes: &[u8], named: Option<ImageFormat>) -> Result<Self> {
        let mut notes = Vec::new();
        let stored = if image::guess_format(bytes).ok().or(named) == Some(ImageFormat::OpenExr) {
            let (picture, windows) = exr::picture(bytes, &mut notes)?;
            Self { picture, range: Range::High, notes, windows: Some(windows) }
        } else {
            let (picture, range) = decode::picture(bytes, named)?;
            Self { picture, range, notes, windows: None }
        };
        stored.picture.check_finite()?;
        Ok(stored)
    }

    /// Whether both hold pixels for just the same places.
    pub fn lines_up_with(&self, other: &Self) -> bool {
        let place = |Self { picture, windows, .. }: &Self| {
            (windows.map(|windows| windows.data.position).unwrap_or_default(), picture.width, picture.height)
        };
        place(self) == place(other)
    }

    /// The picture as it is meant to be seen: an EXR's display window, empty where nothing is stored.
    pub fn framed(mut self) -> Result<Self> {
        let Some(Windows { data, display }) = self.windows.filter(|windows| windows.data != windows.display) else {
            return Ok(self);
        };
        let size @ [width, height] = [display.size.width(), display.size.height()];
        check_size(size)?;
        let shift = [display.position.x(), display.position.y()].map(i64::from);
        let shift = [shift[0] - i64::from(data.position.x()), shift[1] - i64::from(data.position.y())];
        let inner = &self.picture;
        let source = |index: usize| {
            let x = usize::try_from((index % width) as i64 + shift[0]).ok().filter(|&x| x < inner.width)?;
            let y = usize::try_from((index / width) as i64 + shift[1]).ok().filter(|&y| y < inner.height)?;
            Some(y * inner.width + x)
        };
        let sources = || (0..width * height).map(source);
        if sources().all(|source| source.is_none()) {
            self.notes.push("its pixels lie wholly outside its display window, which was ignored".into());
            return Ok(self);
        }
        let place = |pixels: &Vec<Vec3>| sources().map(|source| source.map_or(Vec3::ZERO, |at| pixels[at])).collect();
        let alpha = sources().map(|source| source.map_or(0.0, |at| inner.alpha[at])).collect();
        let picture =
            Picture { width, height, rgb: place(&inner.rgb), alpha, stderr: inner.stderr.as_ref().map(place) };
        self.notes.push(format!(
            "its {}x{} stored pixels were placed in its {width}x{height} display window",
            inner.width, inner.height
        ));
        Ok(Self { picture, windows: Some(Windows { data: display, display }), ..self })
    }
}

/// The picture in the file at `path`, in linear sRGB. NaN and infinity are refused.
pub fn read(path: &Path) -> Result<Picture> {
    Ok(Stored::read(path)?.framed().map_err(|error| error.in_file(path))?.picture)
}

enum Format {
    Exr,
    Hdr,
    Png,
    Jpeg,
}

fn format_of(path: &Path) -> Result<Format> {
    match files::extension(path).as_str() {
        "exr" => Ok(Format::Exr),
        "hdr" => Ok(Format::Hdr),
        "png" => Ok(Format::Png),
        "jpg" | "jpeg" => Ok(Format::Jpeg),
        _ => Err(Error::new("its extension names no picture format that can be written")
            .with_fix("end the name with .exr, .png, .jpg or .hdr")
            .in_file(path)),
    }
}

/// Fails now if [`write`] would fail later, so that no render is wasted.
pub fn check_writable(path: &Path) -> Result<()> {
    format_of(path)?;
    files::check_writable(path)
}

/// Writes `picture` in the format that the extension names. Only PNG and JPEG go through `display`.
pub fn write(path: &Path, picture: &Picture, display: &Display) -> Result<()> {
    match format_of(path)? {
        Format::Exr => Exr::new(picture).write(path),
        Format::Png => files::write(path, picture.to_png(display)?),
        Format::Jpeg => files::write_with(path, |file| {
            let encoder = JpegEncoder::new_with_quality(file, JPEG_QUALITY);
            picture.to_bitmap(display).encode(encoder).map_err(|error| error.in_file(path))
        }),
        Format::Hdr => files::write_with(path, |file| {
            let pixels: Vec<_> = picture.rgb.iter().map(|rgb| image::Rgb(rgb.max(Vec3::ZERO).to_array())).collect();
            let written = HdrEncoder::new(file).encode(&pixels, picture.width, picture.height);
            written.map_err(|cause| Error::io("write", path, cause))
        }),
    }
}
