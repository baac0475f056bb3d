//! A reference render to a file, with checkpoints.

use super::aovs::Aovs;
use super::budget::Budget;
use super::method::ReferenceSpec;
use super::preview::coarse;
use super::provenance::{Provenance, check_equal};
use super::run::{Ending, ReferenceRender, Run};
use super::saved::{SavedRender, is_exr, partial};
use super::shard::{Shard, Share};
use crate::error::{Error, Result};
use crate::images::{DisplayTransform, Image};
use crate::progress::Progress;
use crate::scene::{Pass, Scene};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// What to render, and where to.
pub struct RenderJob<'a> {
    pub scene: &'a Scene,
    pub spec: &'a ReferenceSpec,
    pub pass: Pass,
    pub seed: u64,
    /// With a shard, this is the whole render's budget.
    pub budget: Budget,
    pub shard: Option<Shard>,
    pub output: &'a Path,
    pub display: DisplayTransform,
    pub checkpoint_interval: Duration,
    /// Whether an EXR gets albedo and normal layers. One that is resumed keeps those it has.
    pub aovs: bool,
    pub refresh: Option<Refresh<'a>>,
}

/// Shows the image so far, after a batch and no more often than `interval`.
#[derive(Clone, Copy)]
pub struct Refresh<'a> {
    pub interval: Duration,
    pub show: &'a dyn Fn(Arc<Image>),
}

/// A first batch of more samples than this takes seconds, so a coarse image is shown before it.
const SLOW_BATCH: usize = 1 << 21;

/// Runs a task no more often than its interval, and for at most a tenth of the time however slow it is.
struct Throttle {
    interval: Duration,
    ended: Instant,
    took: Duration,
}

impl Throttle {
    fn new(interval: Duration) -> Self {
        Self { interval, ended: Instant::now(), took: Duration::ZERO }
    }

    fn run_if_due(&mut self, task: impl FnOnce()) {
        if self.ended.elapsed() >= self.interval.max(self.took * 9) {
            let began = Instant::now();
            task();
            (self.ended, self.took) = (Instant::now(), began.elapsed());
        }
    }
}

impl RenderJob<'_> {
    pub fn checkpoint(&self) -> PathBuf {
        let mut path = self.output.as_os_str().to_owned();
        path.push(".checkpoint");
        path.into()
    }

    /// A render with no samples yet.
    pub fn fresh(&self) -> Result<SavedRender> {
        let total_spp = self.budget.most_spp(self.scene);
        let mut run = Run::new(self.scene.camera().size, self.pass, self.batch_spp(total_spp));
        run.share = self.shard.map(|shard| Share { shard, total_spp });
        let mut provenance = Provenance::new(self.scene, self.spec.canonical(), self.pass, self.seed);
        if self.shard.is_some() {
            provenance.fingerprint = provenance.fingerprint.with_v1(self.scene);
        }
        let saved = SavedRender { provenance, run, aovs: self.aovs.then(|| Aovs::new(self.scene, self.seed)) };
        if self.shard.is_some() && !saved.partial_fits() {
            return Err(Error::new("a shard of this size would be too large to read").with_fix("lower --size"));
        }
        Ok(saved)
    }

    /// The file to resume from: the checkpoint, or else the finished EXR.
    pub fn resume_point(&self) -> Option<PathBuf> {
        let image = is_exr(self.output).then(|| self.output.to_owned());
        [self.checkpoint()].into_iter().chain(image).find(|path| path.exists())
    }

    /// The render in `path`, if it matches this job.
    pub fn resume(&self, path: &Path) -> Result<SavedRender> {
        let fix = "repeat the command that made it, or leave out --resume to start again";
        let mut saved = SavedRender::read(path).map_err(|error| error.with_fix(fix))?;
        let wanted = self.fresh()?;
        check_same_job(&saved, &wanted, self.scene).map_err(|error| error.with_fix(fix).in_file(path))?;
        if saved.run.share.is_none() && saved.run.film.batches == 0 {
            saved.run.batch_spp = self.batch_spp(self.budget.most_spp(self.scene).saturating_sub(saved.run.spp()));
        }
        Ok(SavedRender { provenance: wanted.provenance, aovs: wanted.aovs.or(saved.aovs), ..saved })
    }

    /// Continues `saved` and writes the output. If `progress` cancels it, a checkpoint stays.
    /// A checkpoint that cannot be written is worth less than the render, so it only goes to `warn`, once.
    pub fn finish(
        &self,
        saved: SavedRender,
        progress: &dyn Progress,
        warn: &dyn Fn(String),
    ) -> Result<(ReferenceRender, Ending)> {
        let keeps_checkpoints = saved.partial_fits();
        let SavedRender { provenance, mut run, aovs } = saved;
        let budget = run.share.map_or(self.budget, |share| Budget::spp(share.spp(run.batch_spp)));
        let mut has_warned = false;
        let mut save = |run: &Run| {
            if let Err(error) = partial(run, &provenance, aovs.as_ref()).write(&self.checkpoint())
                && !std::mem::replace(&mut has_warned, true)
            {
                warn(format!("the render goes on without a new checkpoint: {error}"));
            }
        };
        let options = self.spec.options(self.pass, self.seed);
        if let Some(Refresh { show, .. }) = self.refresh
            && run.batch_spp as usize * self.scene.sensor().pixel_count() > SLOW_BATCH
        {
            show(if run.spp() == 0 { coarse(self.scene, options).into() } else { run.develop(budget).image });
        }
        let mut checkpoints = Throttle::new(self.checkpoint_interval);
        let mut refreshes = self.refresh.map(|refresh| (Throttle::new(refresh.interval), refresh.show));
        let ending = run.advance(self.scene, options, budget, progress, &mut |run| {
            if keeps_checkpoints {
                checkpoints.run_if_due(|| save(run));
            }
            if let Some((throttle, show)) = &mut refreshes {
                throttle.run_if_due(|| show(run.develop(budget).image));
            }
            Ok(())
        })?;
        if keeps_checkpoints && ending == Ending::Cancelled {
            save(&run);
        }
        let saved = SavedRender { provenance, run, aovs };
        let reference = saved.write(self.output, &self.display, budget)?;
        if ending == Ending::Finished
            && self.checkpoint().is_file()
            && let Err(cause) = std::fs::remove_file(self.checkpoint())
        {
            warn(Error::io("remove", &self.checkpoint(), cause).to_string());
        }
        Ok((reference, ending))
    }

    fn batch_spp(&self, spp: u32) -> u32 {
        self.budget.batch_spp(spp, self.scene.sensor().pixel_count())
    }
}

fn check_same_job(saved: &SavedRender, wanted: &SavedRender, scene: &Scene) -> Result<()> {
    let describe = |share: Option<Share>| match share {
        Some(Share { shard, total_spp }) => format!("shard {shard} of {total_spp} spp"),
        None => "the whole render".to_owned(),
    };
    saved.check_subject(&wanted.provenance, scene)?;
    check_equal("seed", saved.provenance.seed, wanted.provenance.seed)?;
    check_equal("content", describe(saved.run.share), describe(wanted.run.share))
}
