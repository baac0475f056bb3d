//! Quick images for display. They skip the pilot, and are never scored.

use super::budget::Budget;
use super::method::ReferenceSpec;
use crate::camera::Camera;
use crate::error::{Error, Result};
use crate::film::Film;
use crate::images::{Crop, Image};
use crate::integrator::{Options, ReferenceIntegrator};
use crate::progress::{Progress, Silent};
use crate::raster::{self, GBuffer, Lighting};
use crate::scene::{Pass, Scene};
use std::time::{Duration, Instant};

/// A level takes about a tenth of a second for this many samples.
const COARSE_PIXELS: usize = 1 << 14;
/// The share of a preview's time at which its shadow pass stops, and at which its ambient light does.
const SHADOW_SHARE: f32 = 0.45;
const AMBIENT_SHARE: f32 = 0.85;
/// The ambient light of an image with more pixels than the first is traced at the second, to save memory.
const AMBIENT_PIXELS: [usize; 2] = [1 << 22, 1 << 20];
const GBUFFER_SPP: u32 = 2;
/// The sizes that a preview may have, in pixels. A few steps keep the size the same from run to run.
const PREVIEW_PIXELS: [usize; 4] = [480 * 270, 400 * 225, 320 * 180, 240 * 135];
const PROBE_PIXELS: usize = 64 * 36;
/// Each pixel of so small an image costs about this much more, since it shares the setup with fewer others.
const PROBE_OVERHEAD: f64 = 1.5;

/// One sample in each pixel of a small image, enlarged: for a render that has no batch yet.
pub fn coarse(scene: &Scene, options: Options) -> Image {
    let image = unguided(&shrunk(scene, COARSE_PIXELS), options, Budget::spp(1), &Silent).develop();
    image.resampled(Crop::whole(&image), scene.camera().size)
}

/// `scene` with its image scaled down to about `pixels`, if it has more.
fn shrunk(scene: &Scene, pixels: usize) -> Scene {
    let shrink = (scene.sensor().pixel_count() as f64 / pixels as f64).sqrt().max(1.0);
    let size = scene.camera().size.map(|side| (side as f64 / shrink - 1e-6).ceil() as usize);
    scene.with_camera(Camera { size, ..*scene.camera() })
}

/// The largest size at which previews of `views` fit `time` each, judged by timing a tiny one of each.
pub fn preview_size(views: &[&Scene], time: Option<Duration>) -> Result<[usize; 2]> {
    let [largest, .., smallest] = PREVIEW_PIXELS;
    let mut pixels = largest;
    if let Some(time) = time {
        let started = Instant::now();
        views.iter().try_for_each(|view| preview(&shrunk(view, PROBE_PIXELS), Budget::spp(1), 0, &Silent).map(drop))?;
        let affordable =
            (views.len() * PROBE_PIXELS) as f64 * PROBE_OVERHEAD * time.div_duration_f64(started.elapsed());
        pixels = PREVIEW_PIXELS.into_iter().find(|&pixels| pixels as f64 <= affordable).unwrap_or(smallest);
    }
    Ok(shrunk(views[0], pixels).camera().size)
}

/// Direct light under a path-traced shadow pass, plus [`lighting`]'s ambient light. Each takes at least one sample.
pub fn preview(scene: &Scene, budget: Budget, seed: u64, progress: &dyn Progress) -> Result<Image> {
    let started = Instant::now();
    let until =
        |share| Budget { time: budget.time.map(|it| it.mul_f32(share).saturating_sub(started.elapsed())), ..budget };
    let (gbuffer, options) =
        (GBuffer::new(scene, GBUFFER_SPP, seed), ReferenceSpec::default().options(Pass::Shadow, seed));
    let shadow = unguided(scene, options, until(SHADOW_SHARE), progress).develop();
    Ok(lighting(scene, &gbuffer, until(AMBIENT_SHARE), seed, progress)?.under(&shadow))
}

/// The view in `gbuffer` with path-traced ambient light, denoised: the sky, emission, bounce light and haze.
/// Like the shadow pass, it looks straight through glass.
pub fn lighting(
    scene: &Scene,
    gbuffer: &GBuffer,
    budget: Budget,
    seed: u64,
    progress: &dyn Progress,
) -> Result<Lighting> {
    let [most, reduced] = AMBIENT_PIXELS;
    let small = (scene.sensor().pixel_count() > most).then(|| shrunk(scene, reduced));
    let small_gbuffer = small.as_ref().map(|small| GBuffer::new(small, GBUFFER_SPP, seed));
    let (traced, guide) = small.as_ref().zip(small_gbuffer.as_ref()).unwrap_or((scene, gbuffer));
    let options = Options { ambient_only: true, ..ReferenceSpec::straight(true).options(Pass::Beauty, seed) };
    let film = unguided(traced, options, budget, progress);
    if progress.cancelled() {
        return Err(Error::cancelled());
    }
    let ambient = (raster::denoise(traced, &film.develop(), film.spp, guide), film.size);
    drop((film, small_gbuffer));
    Ok(Lighting::new(scene, gbuffer, ambient))
}

/// Batches of one sample a pixel, until the next one would overrun `budget`.
fn unguided(scene: &Scene, options: Options, budget: Budget, progress: &dyn Progress) -> Film {
    let (started, most_spp) = (Instant::now(), budget.most_spp(scene));
    let label = if options.ambient_only { "ambient light" } else { "preview" };
    progress.begin(label, u64::from(most_spp) * scene.sensor().pixel_count() as u64);
    let (integrator, mut film) =
        (ReferenceIntegrator::without_pilot(scene, options), Film::new(scene.camera().size, options.pass));
    let is_in_time =
        |done: u32| done == 0 || started.elapsed() / done * (done + 1) <= budget.time.unwrap_or(Duration::MAX);
    while film.spp < most_spp
        && is_in_time(film.spp)
        && let Some(batch) = integrator.batch(film.spp.into(), 1, progress)
    {
        film.add(&batch.light, &batch.unshadowed, 1, batch.replicate);
    }
    film
}
