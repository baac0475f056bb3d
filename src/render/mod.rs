//! Drives a render: the reference's batches under a budget, or a real-time method.

mod aovs;
mod budget;
mod fingerprint;
mod job;
mod merge;
mod method;
mod noise;
mod preview;
pub mod provenance;
mod run;
mod saved;
mod shard;
mod totals;

pub use budget::Budget;
pub use fingerprint::{EARLIER_READING, Manifest, SceneMatch};
pub use job::{Refresh, RenderJob};
pub use merge::merge;
pub use method::{Method, ReferenceSpec};
pub use preview::{lighting, preview, preview_size};
pub use run::{Ending, ReferenceRender};
pub use saved::{SavedRender, is_exr};
pub use shard::Shard;
pub use totals::BatchTotals;

use crate::error::{Error, Result};
use crate::images::{Exr, Image};
use crate::integrator::Options;
use crate::live;
use crate::progress::Progress;
use crate::raster::{self, Cost, GBuffer};
use crate::scene::{Pass, Scene};
use provenance::Provenance;
use run::Run;
use std::path::Path;

/// Path-traces `scene` until `budget` is spent. If `progress` cancels, the image has fewer samples.
pub fn reference(scene: &Scene, options: Options, budget: Budget, progress: &dyn Progress) -> Result<ReferenceRender> {
    let batch_spp = budget.batch_spp(budget.most_spp(scene), scene.sensor().pixel_count());
    let mut run = Run::new(scene.camera().size, options.pass, batch_spp);
    run.advance(scene, options, budget, progress, &mut |_| Ok(()))?;
    Ok(run.develop(budget))
}

/// The shadow pass of a real-time method or a live engine, its cost if that is known, and its warnings.
pub fn draw(
    scene: &Scene,
    method: &Method,
    gbuffer: &GBuffer,
    seed: u64,
    progress: &dyn Progress,
) -> Result<(Image, Option<Cost>, Vec<String>)> {
    match method {
        Method::RealTime(spec) => {
            raster::render(scene, spec, gbuffer, seed, progress).map(|it| (it.image, Some(it.cost), it.warnings))
        }
        Method::Live(spec) => {
            live::render(scene, spec, gbuffer, progress).map(|(image, warnings)| (image, None, warnings))
        }
        Method::External(method) => {
            method.render(scene, (gbuffer, None), seed, progress).map(|image| (image, method.cost, Vec::new()))
        }
        Method::Reference(_) => Err(Error::new("the reference is not rasterised")),
    }
}

/// An image by [`draw`].
pub struct RealTimeRender {
    pub image: Image,
    pub cost: Option<Cost>,
    pub warnings: Vec<String>,
    pub spp: u32,
}

/// Either pass by [`draw`], with `spp` samples a pixel, the scene's or the default.
pub fn real_time(
    scene: &Scene,
    method: &Method,
    pass: Pass,
    spp: Option<u32>,
    seed: u64,
    progress: &dyn Progress,
) -> Result<RealTimeRender> {
    let receivers = GBuffer::new(scene, spp.or(scene.description().spp).unwrap_or(GBuffer::DEFAULT_SPP), seed);
    let (shadow, cost, warnings) = draw(scene, method, &receivers, seed, progress)?;
    let image = if pass == Pass::Beauty { raster::shade(scene, &shadow, &receivers) } else { shadow };
    Ok(RealTimeRender { image, cost, warnings, spp: receivers.spp() })
}

/// The true shadow pass of `scene` as an EXR that [`read_reference`] takes back.
pub fn reference_exr(scene: &Scene, seed: u64, reference: &ReferenceRender) -> Exr {
    let mut exr = Provenance::of_true_shadow(scene, seed).stamp(&reference.image, reference.spp);
    reference.totals.write(&mut exr);
    exr
}

/// The true shadow pass of `scene` from an EXR that `render` or `merge` wrote. Any other image is refused.
pub fn read_reference(path: &Path, scene: &Scene) -> Result<ReferenceRender> {
    developed(SavedRender::read(path)?, path, scene)
}

/// The same, but if an earlier release read the scene differently for it, that reading takes the place of `scene`.
pub fn adopt_reference(path: &Path, scene: &mut Scene) -> Result<ReferenceRender> {
    let saved = SavedRender::read(path)?;
    let earlier = saved.provenance.fingerprint.earlier_reading(scene);
    let mut reference = developed(saved, path, earlier.as_ref().unwrap_or(scene))?;
    if let Some(earlier) = earlier {
        *scene = earlier;
        reference.warnings.push(format!("{}: {EARLIER_READING}", path.display()));
    }
    Ok(reference)
}

fn developed(saved: SavedRender, path: &Path, scene: &Scene) -> Result<ReferenceRender> {
    if let Some(share) = saved.run.share {
        let message = format!("it is only shard {}", share.shard);
        return Err(Error::new(message).with_fix("merge the shards first").in_file(path));
    }
    let wanted = Provenance::of_true_shadow(scene, saved.provenance.seed);
    let fix = "render this scene at this size with --pass shadow";
    saved.check_subject(&wanted, scene).map_err(|error| error.with_fix(fix).in_file(path))?;
    Ok(saved.run.develop(Budget::default()))
}
