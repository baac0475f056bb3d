//! One candidate's images and pixel values in one view, encoded for files and for the page.

use crate::compare::ResultImages;
use crate::error::Result;
use crate::images::{DisplayTransform, Image};
use crate::metrics::ErrorMap;
use crate::parallel;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use minijinja::{Value, context};

/// PNG files, and the compressed values for the page's pixel readout.
pub struct EncodedImages {
    pub shadow: Vec<u8>,
    pub beauty: Vec<u8>,
    pub heat: Vec<u8>,
    frames: Vec<Vec<u8>>,
    values: Vec<u8>,
}

impl EncodedImages {
    pub fn new(images: &ResultImages) -> Result<Self> {
        let Image { width, height, .. } = *images.shadow;
        let none = || ErrorMap { width, height, values: vec![0.0; width * height] };
        let errors = images.errors.cloned().unwrap_or_else(none);
        let camera =
            DisplayTransform { exposure: images.evaluator.scene.camera().exposure, ..DisplayTransform::default() };
        let shown = |shadow: &Image| images.evaluator.masked(shadow).to_png(&DisplayTransform::SHADOW);
        let encoders: [&(dyn Fn() -> Result<Vec<u8>> + Sync); 4] = [
            &|| shown(images.shadow),
            &|| images.evaluator.beauty(images.shadow).to_png(&camera),
            &|| errors.heat_map().to_png(&DisplayTransform::default()),
            &|| Ok(values(images, &errors)),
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
fn values(images: &ResultImages, errors: &ErrorMap) -> Vec<u8> {
    const FASTEST: u8 = 1;
    let pixel = |index: usize| {
        let (rgb, flip, weight) = (images.shadow.rgb[index], errors.values[index], images.evaluator.weights[index]);
        // Two decimals are shown of FLIP, and a third would double the stream.
        let flip = if weight > 0.0 { (flip * 100.0).round() / 100.0 } else { -1.0 };
        rgb.extend(flip).to_array().map(|value| ((value * 1000.0).round() as i16).to_le_bytes())
    };
    let pixels = parallel::tabulate(errors.values.len(), pixel);
    miniz_oxide::deflate::compress_to_vec_zlib(pixels.as_flattened().as_flattened(), FASTEST)
}
