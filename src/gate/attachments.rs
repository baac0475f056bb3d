//! The images of a failed case.

use super::drift::change_map;
use super::result::{Attachment, Scale};
use crate::compare::{Evaluation, Evaluator};
use crate::error::Result;
use crate::images::{DisplayTransform, Image};
use crate::metrics::heat;
use base64::prelude::{BASE64_STANDARD, Engine};
use glam::Vec3;

/// The blessed image comes first and the present one second, which the page flips between.
pub fn attachments(
    evaluator: &Evaluator,
    blessed: &Image,
    old_truth: Option<&Image>,
    present: &Evaluation,
) -> Result<Vec<Attachment>> {
    let fits = |image: &Image| [image.width, image.height] == [present.image.width, present.image.height];
    let shown = |image: &Image| match fits(image) {
        true => evaluator.masked(image),
        false => Image::opaque(image.width, image.height, image.rgb.clone()),
    };
    let change = fits(blessed).then(|| change_map(blessed, &present.image, &evaluator.weights).heat_map());
    let images = [
        ("Blessed", Some(shown(blessed)), Scale::Shadow),
        ("Present", Some(shown(&present.image)), Scale::Shadow),
        ("Change from blessed", change, Scale::Change),
        ("Reference when blessed", old_truth.map(shown), Scale::Shadow),
        ("Reference", Some(shown(&evaluator.reference.image)), Scale::Shadow),
        ("Error against the reference (FLIP)", Some(present.error_map.heat_map()), Scale::Flip),
    ];
    let attachment = |caption, image: Image, scale: Scale| {
        Ok(Attachment { caption, size: [image.width, image.height], png: encode(&image, scale)?, scale })
    };
    images.into_iter().filter_map(|(caption, image, scale)| Some(attachment(caption, image?, scale))).collect()
}

/// The colours of `scale` from its least to its greatest value, as a PNG in base 64.
pub fn scale_bar(scale: Scale) -> Result<String> {
    const STEPS: usize = 256;
    let color = |step: usize| {
        let share = step as f32 / (STEPS - 1) as f32;
        if scale == Scale::Shadow { Vec3::splat(2.0 * share) } else { heat(share) }
    };
    encode(&Image::opaque(STEPS, 1, (0..STEPS).map(color).collect()), scale)
}

fn encode(image: &Image, scale: Scale) -> Result<String> {
    let display = if scale == Scale::Shadow { DisplayTransform::SHADOW } else { DisplayTransform::default() };
    image.to_png(&display).map(|png| BASE64_STANDARD.encode(png))
}
