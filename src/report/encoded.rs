//! One candidate's images and pixel values in one view, encoded for files and for the page.

use crate::compare::ResultImages;
use crate::error::Result;
use crate::images::{Bitmap, DisplayTransform, Image};
use crate::metrics::{ErrorMap, heat};
use crate::parallel;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use minijinja::{Value, context};

/// PNG files, and the compressed values for the page's pixel readout.
pub struct EncodedImages<Bytes = Vec<u8>> {
    pub shadow: Bytes,
    pub beauty: Bytes,
    pub heat: Bytes,
    frames: Vec<Bytes>,
    values: Bytes,
}

impl<Bytes> EncodedImages<Bytes> {
    pub fn try_map<T>(&self, change: &mut dyn FnMut(&Bytes) -> Result<T>) -> Result<EncodedImages<T>> {
        Ok(EncodedImages {
            shadow: change(&self.shadow)?,
            beauty: change(&self.beauty)?,
            heat: change(&self.heat)?,
            values: change(&self.values)?,
            frames: self.frames.iter().map(change).collect::<Result<_>>()?,
        })
    }
}

impl EncodedImages {
    pub fn new(images: &ResultImages) -> Result<Self> {
        let Image { width, height, .. } = *images.shadow;
        let (size, error) = ([width, height], |pixel: usize| images.errors.map_or(0.0, |map| map.values[pixel]));
        let camera =
            DisplayTransform { exposure: images.evaluator.scene.camera().exposure, ..DisplayTransform::default() };
        let shown = |shadow: &Image| {
            let (size, masked) = ([shadow.width, shadow.height], |pixel| images.evaluator.masked_pixel(shadow, pixel));
            Bitmap::displayed(size, &DisplayTransform::SHADOW, &masked).to_png()
        };
        let encoders: [&(dyn Fn() -> Result<Vec<u8>> + Sync); 4] = [
            &|| shown(images.shadow),
            &|| Bitmap::displayed(size, &camera, &images.evaluator.beauty_pixels(images.shadow)).to_png(),
            &|| Bitmap::displayed(size, &DisplayTransform::default(), &|pixel| heat(error(pixel))).to_png(),
            &|| Ok(values(images)),
        ];
        let (stills, frames) =
            parallel::join(|| parallel::map(encoders, |encode| encode()), || parallel::map(images.frames, shown));
        let [shadow, beauty, heat, values] = stills.try_into().expect("each encoder has a result");
        let frames = frames.into_iter().collect::<Result<_>>()?;
        Ok(Self { shadow: shadow?, beauty: beauty?, heat: heat?, frames, values: values? })
    }

    /// Everything in Base64, for the template.
    pub fn embedded(&self) -> Value {
        let frames: Vec<_> = self.frames.iter().map(|frame| base64(frame)).collect();
        let [shadow, beauty, heat, values] =
            [&self.shadow, &self.beauty, &self.heat, &self.values].map(|it| base64(it));
        context! { shadow, beauty, heat, values, frames }
    }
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
