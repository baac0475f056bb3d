//! Image files of any format: read by their content, written by their extension.

use super::decode::DynamicRange;
use super::exr::{self, Exr, ExrWindows};
use super::npy::{self, NpyArray};
use super::{DisplayTransform, Image, check_size, decode};
use crate::error::{Error, Result};
use crate::{files, limits};
use glam::Vec3;
use image::ImageFormat;
use image::codecs::hdr::HdrEncoder;
use std::fs::File;
use std::io::Read;
use std::path::Path;

const JPEG_QUALITY: u8 = 92;

/// The pixels that a file stores, all finite.
#[derive(Debug, Clone)]
pub struct ImageFile {
    pub image: Image,
    pub range: DynamicRange,
    /// Those of an 8-bit file.
    pub levels: Option<decode::CodeLevels>,
    /// What was assumed or converted, each a clause about the file: "it holds only luminance…".
    pub notes: Vec<String>,
    /// Those of an EXR.
    windows: Option<ExrWindows>,
}

impl ImageFile {
    /// Reads the file at `path`. An EXR gives its data window, and `FILE#LAYER` names one of its layers or parts.
    pub fn read(path: &Path) -> Result<Self> {
        let stored = Self::read_unchecked(path)?;
        stored.image.check_finite().map_err(|error| error.in_file(Self::file_and_layer(path).0)).map(|()| stored)
    }

    fn read_unchecked(path: &Path) -> Result<Self> {
        let (path, layer) = Self::file_and_layer(path);
        if path.is_file() && !is_npy(path) {
            check_header(path).map_err(|error| error.in_file(path))?;
        }
        let bytes = files::read(path, limits::IMAGE_BYTES)?;
        let stored =
            Self::decode(&bytes, ImageFormat::from_path(path).ok(), layer).map_err(|error| error.in_file(path))?;
        match layer.filter(|_| stored.windows.is_none()) {
            Some(layer) => {
                Err(Error::new(format!("only an EXR has layers, so `#{layer}` names nothing")).in_file(path))
            }
            None => Ok(stored),
        }
    }

    fn file_and_layer(path: &Path) -> (&Path, Option<&str>) {
        let split = path.to_str().and_then(|text| text.rsplit_once('#'));
        let split = split.filter(|(file, _)| !path.exists() && Path::new(file).is_file());
        split.map_or((path, None), |(file, layer)| (Path::new(file), Some(layer)))
    }

    fn decode(bytes: &[u8], named: Option<ImageFormat>, layer: Option<&str>) -> Result<Self> {
        let mut notes = Vec::new();
        Ok(if bytes.starts_with(npy::MAGIC) {
            Self {
                image: NpyArray::new(bytes)?.image()?,
                range: DynamicRange::High,
                levels: None,
                notes,
                windows: None,
            }
        } else if image::guess_format(bytes).ok().or(named) == Some(ImageFormat::OpenExr) {
            let (image, windows) = exr::image(bytes, layer, &mut notes)?;
            Self { image, range: DynamicRange::High, levels: None, notes, windows: Some(windows) }
        } else {
            let (image, range, levels) = decode::image(bytes, named, &mut notes)?;
            Self { image, range, levels, notes, windows: None }
        })
    }

    /// Whether both have the same data window.
    pub fn lines_up_with(&self, other: &Self) -> bool {
        let place = |Self { image, windows, .. }: &Self| {
            (windows.map(|windows| windows.data.position).unwrap_or_default(), image.width, image.height)
        };
        place(self) == place(other)
    }

    /// The image within an EXR's display window, transparent black where nothing is stored.
    pub fn framed(mut self) -> Result<Self> {
        let Some(ExrWindows { data, display }) = self.windows.filter(|windows| windows.data != windows.display) else {
            return Ok(self);
        };
        let size @ [width, height] = [display.size.width(), display.size.height()];
        check_size(size)?;
        let shift = [display.position.x(), display.position.y()].map(i64::from);
        let shift = [shift[0] - i64::from(data.position.x()), shift[1] - i64::from(data.position.y())];
        let inner = &self.image;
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
        let image = Image { width, height, rgb: place(&inner.rgb), alpha, stderr: inner.stderr.as_ref().map(place) };
        self.notes.push(format!(
            "its {}x{} stored pixels were placed in its {width}x{height} display window",
            inner.width, inner.height
        ));
        Ok(Self { image, windows: Some(ExrWindows { data: display, display }), ..self })
    }
}

fn is_npy(path: &Path) -> bool {
    let mut start = [0; npy::MAGIC.len()];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == npy::MAGIC
}

/// Checks the size first, since an oversized file may take seconds to read.
fn check_header(path: &Path) -> Result<()> {
    match decode::open(path)? {
        (stream, Some(ImageFormat::OpenExr)) => exr::headers(stream).map(drop),
        (stream, format) => check_size(decode::read_header(stream, format)?.1),
    }
}

/// As [`read`], but an infinite value is taken as the largest half float. Returns how many pixels had one.
pub fn read_sky(path: &Path) -> Result<(Image, usize)> {
    let mut image = ImageFile::read_unchecked(path)?.framed().map_err(|error| error.in_file(path))?.image;
    let bounded = |value: f32| if value.is_infinite() { half::f16::MAX.to_f32().copysign(value) } else { value };
    let overflowed = image.rgb.iter_mut().filter(|rgb| !rgb.is_finite()).map(|rgb| *rgb = rgb.map(bounded)).count();
    image.check_finite().map_err(|error| error.in_file(path)).map(|()| (image, overflowed))
}

/// The image in the file at `path`, in linear sRGB. NaN and infinity are refused.
pub fn read(path: &Path) -> Result<Image> {
    Ok(ImageFile::read(path)?.framed().map_err(|error| error.in_file(path))?.image)
}

enum OutputFormat {
    Exr,
    Hdr,
    Png,
    Jpeg,
}

fn format_of(path: &Path) -> Result<OutputFormat> {
    match files::extension(path).as_str() {
        "exr" => Ok(OutputFormat::Exr),
        "hdr" => Ok(OutputFormat::Hdr),
        "png" => Ok(OutputFormat::Png),
        "jpg" | "jpeg" => Ok(OutputFormat::Jpeg),
        _ => Err(Error::new("its extension names no image format that can be written")
            .with_fix("end the name with .exr, .png, .jpg or .hdr")
            .in_file(path)),
    }
}

/// Fails now if [`write`] would fail later, so that no render is wasted.
pub fn check_writable(path: &Path) -> Result<()> {
    format_of(path)?;
    files::check_writable(path)
}

/// Writes `image` in the format that the extension names. Only PNG and JPEG go through `display`.
pub fn write(path: &Path, image: &Image, display: &DisplayTransform) -> Result<()> {
    match format_of(path)? {
        OutputFormat::Exr => Exr::new(image).write(path),
        OutputFormat::Png => files::write(path, image.to_png(display)?),
        OutputFormat::Jpeg => files::write(path, image.to_bitmap(display).to_jpeg(JPEG_QUALITY)?),
        OutputFormat::Hdr => files::write_with(path, |file| {
            let pixels: Vec<_> = image.rgb.iter().map(|rgb| image::Rgb(rgb.max(Vec3::ZERO).to_array())).collect();
            let written = HdrEncoder::new(file).encode(&pixels, image.width, image.height);
            written.map_err(|cause| Error::io("write", path, cause))
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::hash;

    fn sample() -> Image {
        let rgb: Vec<Vec3> = (0..24 * 20).map(|at| Vec3::new(at as f32 / 480.0, 0.25, 0.5)).collect();
        Image { stderr: Some(rgb.clone()), ..Image::opaque(24, 20, rgb) }
    }

    #[test]
    fn each_format_gives_back_what_was_written() {
        let folder = tempfile::tempdir().unwrap();
        for (name, tolerance) in [("a.exr", 0.0), ("a.HDR", 0.008), ("a.png", 0.005), ("a.jpg", 0.06)] {
            let path = folder.path().join(name);
            write(&path, &sample(), &DisplayTransform::default()).unwrap();
            let back = read(&path).unwrap();
            assert_eq!((back.width, back.height), (24, 20));
            assert!(back.rgb.iter().zip(sample().rgb).all(|(a, b)| a.abs_diff_eq(b, tolerance)), "{name}");
        }
    }

    #[test]
    fn an_exr_keeps_extra_channels_and_text() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.exr");
        let mut exr = Exr::new(&sample());
        exr.channels.insert("sum.0".into(), vec![-1e-30; 24 * 20]);
        exr.attributes.insert("shadowref.scene".into(), "fenêtre 窓".into());
        for write in [Exr::write, Exr::write_compressed] {
            write(&exr, &path).unwrap();
            assert_eq!(Exr::read(&path).unwrap(), exr);
            assert_eq!(read(&path).unwrap(), sample());
        }
    }

    #[test]
    fn a_jpeg_that_is_cut_off_anywhere_is_refused() {
        let mut whole = sample().to_bitmap(&DisplayTransform::default()).to_jpeg(75).unwrap();
        // A comment that holds an end marker, as a thumbnail does.
        whole.splice(2..2, [0xff, 0xfe, 0, 4, 0xff, 0xd9]);
        assert!(ImageFile::decode(&whole, None, None).is_ok());
        assert!((0..whole.len()).all(|length| ImageFile::decode(&whole[..length], None, None).is_err()));
    }

    #[test]
    fn a_damaged_exr_is_refused_or_read_whole() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.exr");
        Exr::new(&sample()).write_compressed(&path).unwrap();
        let whole = std::fs::read(&path).unwrap();
        for seed in 0..2000 {
            let mut bytes = whole.clone();
            bytes[hash([seed, 0]) as usize % 600] = hash([seed, 1]) as u8;
            if let Ok(ImageFile { image, .. }) = ImageFile::decode(&bytes, None, None) {
                assert_eq!(image.rgb.len(), image.width * image.height);
            }
        }
    }
}
