//! A coarse image for a render that was stopped before its first batch.

use crate::camera::Camera;
use crate::film::Film;
use crate::images::{Crop, Image};
use crate::integrator::{Options, ReferenceIntegrator};
use crate::progress::Silent;
use crate::scene::Scene;

/// A level takes about a tenth of a second for this many samples.
const MOST_PIXELS: usize = 1 << 14;

/// One sample in each pixel of a small image, enlarged.
pub fn preview(scene: &Scene, options: Options) -> Image {
    let shrink = (scene.sensor().pixel_count() as f64 / MOST_PIXELS as f64).sqrt().max(1.0);
    let size = scene.camera().size.map(|side| (side as f64 / shrink).ceil() as usize);
    let (small, mut film) = (scene.with_camera(Camera { size, ..*scene.camera() }), Film::new(size, options.pass));
    if let Some(batch) = ReferenceIntegrator::without_pilot(&small, options).batch(0, 1, &Silent) {
        film.add(&batch.light, &batch.unshadowed, 1, batch.replicate);
    }
    let image = film.develop();
    image.resampled(Crop::whole(&image), scene.camera().size)
}
