//! A reference render to a file, which survives being stopped.

use super::budget::Budget;
use super::method::ReferenceSpec;
use super::provenance::{Provenance, agree};
use super::run::{Ending, Reference, Run};
use super::saved::{Saved, is_exr, partial};
use super::shard::{Shard, Share};
use crate::error::{Error, Result};
use crate::images::Display;
use crate::progress::Progress;
use crate::scene::{Pass, Scene};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// What to render, and where to.
pub struct Job<'a> {
    pub scene: &'a Scene,
    pub spec: &'a ReferenceSpec,
    pub pass: Pass,
    pub seed: u64,
    /// With a shard, that of the whole render, in samples.
    pub budget: Budget,
    pub shard: Option<Shard>,
    pub output: &'a Path,
    pub display: Display,
    pub checkpoint_interval: Duration,
}

impl Job<'_> {
    pub fn checkpoint(&self) -> PathBuf {
        let mut path = self.output.as_os_str().to_owned();
        path.push(".checkpoint");
        path.into()
    }

    /// A render with no samples yet.
    pub fn fresh(&self) -> Result<Saved> {
        let total_spp = self.budget.most_spp(self.scene);
        let mut run = Run::new(self.scene.camera().size, self.pass, self.batch_spp(total_spp));
        run.share = self.shard.map(|shard| Share { shard, total_spp });
        let mut provenance = Provenance::new(self.scene, self.spec.canonical(), self.pass, self.seed);
        if self.shard.is_some() {
            provenance.fingerprint = provenance.fingerprint.with_v1(self.scene);
        }
        let saved = Saved { provenance, run };
        if self.shard.is_some() && !saved.partial_fits() {
            return Err(Error::new("a shard of this size would be too large to read").with_fix("lower --size"));
        }
        Ok(saved)
    }

    /// The file that an earlier run left to go on from: its checkpoint, or else its EXR.
    pub fn resume_point(&self) -> Option<PathBuf> {
        let picture = is_exr(self.output).then(|| self.output.to_owned());
        [self.checkpoint()].into_iter().chain(picture).find(|path| path.exists())
    }

    /// The render in `path`, if it is this one.
    pub fn resume(&self, path: &Path) -> Result<Saved> {
        let fix = "repeat the command that made it, or leave out --resume to start again";
        let mut saved = Saved::read(path).map_err(|error| error.with_fix(fix))?;
        let wanted = self.fresh()?;
        check_same_job(&saved, &wanted, self.scene).map_err(|error| error.with_fix(fix).in_file(path))?;
        if saved.run.share.is_none() && saved.run.film.batches == 0 {
            saved.run.batch_spp = self.batch_spp(self.budget.most_spp(self.scene).saturating_sub(saved.run.spp()));
        }
        Ok(Saved { provenance: wanted.provenance, ..saved })
    }

    /// Renders on from `saved` and writes the output. If `progress` cancels it, a checkpoint stays.
    pub fn finish(&self, saved: Saved, progress: &dyn Progress) -> Result<(Reference, Ending)> {
        let keeps_checkpoints = saved.partial_fits();
        let Saved { provenance, mut run } = saved;
        let budget = run.share.map_or(self.budget, |share| Budget::spp(share.spp(run.batch_spp)));
        let save = |run: &Run| partial(run, &provenance).write(&self.checkpoint());
        let (mut saved_at, mut saving_took) = (Instant::now(), Duration::ZERO);
        let options = self.spec.options(self.pass, self.seed);
        let ending = run.advance(self.scene, options, budget, progress, &mut |run| {
            // However slow the disk, saving takes at most a tenth of the time.
            if keeps_checkpoints && saved_at.elapsed() >= self.checkpoint_interval.max(saving_took * 9) {
                let began = Instant::now();
                save(run)?;
                (saved_at, saving_took) = (Instant::now(), began.elapsed());
            }
            Ok(())
        })?;
        if keeps_checkpoints && ending == Ending::Cancelled {
            save(&run)?;
        }
        let saved = Saved { provenance, run };
        let reference = saved.write(self.output, &self.display, budget)?;
        if ending == Ending::Finished && self.checkpoint().is_file() {
            std::fs::remove_file(self.checkpoint()).map_err(|cause| Error::io("remove", &self.checkpoint(), cause))?;
        }
        Ok((reference, ending))
    }

    fn batch_spp(&self, spp: u32) -> u32 {
        self.budget.batch_spp(spp, self.scene.sensor().pixel_count())
    }
}

fn check_same_job(saved: &Saved, wanted: &Saved, scene: &Scene) -> Result<()> {
    let describe = |share: Option<Share>| match share {
        Some(Share { shard, total_spp }) => format!("shard {shard} of {total_spp} spp"),
        None => "the whole render".to_owned(),
    };
    saved.check_subject(&wanted.provenance, scene)?;
    agree("seed", saved.provenance.seed, wanted.provenance.seed)?;
    agree("content", describe(saved.run.share), describe(wanted.run.share))
}
