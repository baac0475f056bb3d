//! One candidate's images and pixel values in one view, encoded for files and for the page.

use crate::compare::ResultImages;
use crate::error::Result;
use crate::images::{Bitmap, DisplayTransform, Image};
use crate::math::luminance;
use crate::metrics::{ErrorMap, heat};
use crate::parallel;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use glam::Vec3;
use minijinja::{Value, context};

/// The kinds of still image, in their order in [`EncodedImages`]. The reference lacks the last.
pub const KINDS: [&str; 4] = ["shadow", "beauty", "error", "artefacts"];
/// The page shows the frames of `--frames` at no more than this width, or it would be too large to open.
const PREVIEW_WIDTH: usize = 640;

#[derive(Clone)]
pub struct EncodedImages<Bytes = Vec<u8>> {
    /// PNG files.
    pub stills: Vec<Bytes>,
    /// For a frame, the JPEGs that the page shows in their place.
    previews: Vec<Bytes>,
    /// The shimmer path, as PNGs.
    frames: Vec<Bytes>,
    /// Compressed, for the page's pixel readout. A frame has none.
    values: Vec<Bytes>,
}

impl<Bytes> EncodedImages<Bytes> {
    pub fn try_map<T>(&self, change: &mut dyn FnMut(&Bytes) -> Result<T>) -> Result<EncodedImages<T>> {
        let mut all = |list: &[Bytes]| list.iter().map(&mut *change).collect::<Result<Vec<_>>>();
        Ok(EncodedImages {
            stills: all(&self.stills)?,
            previews: all(&self.previews)?,
            frames: all(&self.frames)?,
            values: all(&self.values)?,
        })
    }

    /// Gives up the stills, unless the page shows them.
    pub fn for_page(mut self) -> Self {
        self.stills.retain(|_| self.previews.is_empty());
        self
    }
}

impl EncodedImages {
    pub fn new(images: &ResultImages) -> Result<Self> {
        let (Image { width, height, .. }, evaluator) = (images.shadow, images.evaluator);
        let (size, error) = ([*width, *height], |pixel: usize| images.errors.map_or(0.0, |map| map.values[pixel]));
        let camera = DisplayTransform { exposure: evaluator.scene.camera().exposure, ..DisplayTransform::default() };
        let shown = |shadow: &Image| {
            Bitmap::displayed(size, &DisplayTransform::SHADOW, &|pixel| evaluator.masked_pixel(shadow, pixel))
        };
        let drawers: [&(dyn Fn() -> Bitmap + Sync); 4] = [
            &|| shown(images.shadow),
            &|| Bitmap::displayed(size, &camera, &evaluator.beauty_pixels(images.shadow)),
            &|| Bitmap::displayed(size, &DisplayTransform::default(), &|pixel| heat(error(pixel))),
            &|| overlay(images),
        ];
        let encode = |draw: &&(dyn Fn() -> Bitmap + Sync)| {
            let bitmap = draw();
            Ok((bitmap.to_png()?, images.is_frame.then(|| bitmap.to_preview(PREVIEW_WIDTH)).transpose()?))
        };
        let (encoded, values) = parallel::join(
            || parallel::map(&drawers[..KINDS.len() - usize::from(images.artefacts.is_empty())], encode),
            || Vec::from_iter((!images.is_frame).then(|| values(images))),
        );
        let (stills, previews): (_, Vec<_>) = encoded.into_iter().collect::<Result<Vec<_>>>()?.into_iter().unzip();
        let frames = parallel::map(images.frames, |frame| shown(frame).to_png()).into_iter().collect::<Result<_>>()?;
        Ok(Self { stills, previews: previews.into_iter().flatten().collect(), frames, values })
    }

    /// Everything in Base64, for the template.
    pub fn embedded(&self) -> Value {
        let all = |list: &[Vec<u8>]| list.iter().map(|bytes| base64(bytes)).collect::<Vec<_>>();
        let (format, stills) = if self.previews.is_empty() { ("png", &self.stills) } else { ("jpeg", &self.previews) };
        context! { format, stills => all(stills), frames => all(&self.frames), values => all(&self.values) }
    }
}

/// Each artefact in its colour, over the pass in dim grey.
fn overlay(images: &ResultImages) -> Bitmap {
    let grey =
        |pixel: usize| Vec3::splat(luminance(images.evaluator.masked_pixel(images.shadow, pixel)).min(1.0) * 0.2);
    let mut bitmap =
        Bitmap::displayed([images.shadow.width, images.shadow.height], &DisplayTransform::default(), &grey);
    for (texel, artefact) in bitmap.texels.iter_mut().zip(images.artefacts) {
        if let Some(artefact) = artefact {
            texel[..3].copy_from_slice(&artefact.color());
        }
    }
    bitmap
}

/// The colours of the error maps, from 0 to 1, in one row.
pub fn error_scale() -> Image {
    ErrorMap { width: 256, height: 1, values: (0..=255u8).map(|step| f32::from(step) / 255.0).collect() }.heat_map()
}

/// Base64 has no character that is special in a quoted attribute, so it needs no escaping.
pub fn base64(bytes: &[u8]) -> Value {
    Value::from_safe_string(BASE64_STANDARD.encode(bytes))
}

/// R, G, B and FLIP for each pixel, as `probe.js` reads them, in a zlib stream.
fn values(images: &ResultImages) -> Vec<u8> {
    const FASTEST: u8 = 1;
    let pixel = |index: usize| {
        let (rgb, weight) = (images.shadow.rgb[index], images.evaluator.weights[index]);
        let flip = images.errors.map_or(0.0, |map| map.values[index]);
        // Two decimals are shown of FLIP, and a third would double the stream.
        let flip = if weight > 0.0 { (flip * 100.0).round() / 100.0 } else { -1.0 };
        rgb.extend(flip).to_array().map(|value| ((value * 1000.0).round() as i16).to_le_bytes())
    };
    let pixels = parallel::tabulate(images.shadow.rgb.len(), pixel);
    miniz_oxide::deflate::compress_to_vec_zlib(pixels.as_flattened().as_flattened(), FASTEST)
}
