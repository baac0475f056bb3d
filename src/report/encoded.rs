//! One candidate's images in one view, encoded for files and for the page.

use super::planes::Grid;
use crate::compare::ResultImages;
use crate::error::Result;
use crate::images::{Bitmap, DisplayTransform, Image};
use crate::math::luminance;
use crate::metrics::{ErrorMap, Scorer, heat};
use crate::parallel;
use glam::Vec3;
use std::sync::Arc;

/// The kinds of still image, in the order of [`stills`]. The reference lacks the last.
pub const KINDS: [&str; 4] = ["shadow", "beauty", "error", "artefacts"];

/// The PNG files.
pub fn stills(images: &ResultImages) -> Result<Vec<Vec<u8>>> {
    let (Image { width, height, .. }, evaluator) = (images.shadow, images.evaluator);
    let (size, error) = ([*width, *height], |pixel: usize| images.errors.map_or(0.0, |map| map.values[pixel]));
    let camera = DisplayTransform { exposure: evaluator.scene.camera().exposure, ..DisplayTransform::default() };
    let drawers: [&(dyn Fn() -> Bitmap + Sync); 4] = [
        &|| Bitmap::displayed(size, &DisplayTransform::SHADOW, &|pixel| evaluator.masked_pixel(images.shadow, pixel)),
        &|| Bitmap::displayed(size, &camera, &|pixel| images.lighting.pixel_under(images.shadow, pixel)),
        &|| Bitmap::displayed(size, &DisplayTransform::default(), &|pixel| heat(error(pixel))),
        &|| overlay(images),
    ];
    let drawers = &drawers[..KINDS.len() - usize::from(images.artefacts.is_empty())];
    parallel::map(drawers, |draw| draw().to_png()).into_iter().collect()
}

/// The page's blocks of planes, each with its name. `truths` are the reference's frames of the shimmer path.
pub fn blocks(images: &ResultImages, truths: &[Arc<Image>]) -> Result<Vec<(String, Vec<u8>)>> {
    let ResultImages { evaluator, shadow, .. } = images;
    let (grid, weights) = (Grid::new([shadow.width, shadow.height], images.is_frame), &*evaluator.weights);
    let mut blocks = vec![("still".to_owned(), grid.pass(shadow, images.errors, images.artefacts, weights))];
    blocks.extend(
        images
            .candidate
            .is_none()
            .then(|| ("light".to_owned(), grid.light(images.lighting, evaluator.scene.camera().exposure))),
    );
    for (index, (frame, truth)) in images.frames.iter().zip(truths).enumerate() {
        let flip = || Scorer::new(truth.clone(), weights)?.on_display(evaluator.settings.display)?.difference(frame);
        let errors = images.candidate.map(|_| flip()).transpose()?.map(|difference| difference.map);
        blocks.push((format!("frame-{index}"), grid.pass(frame, errors.as_ref(), &[], weights)));
    }
    Ok(blocks)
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
