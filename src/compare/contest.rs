//! A whole comparison: every entrant in every view.

use super::capture::Captured;
use super::judge::{Judge, Terms, Trial};
use super::ladder::{Ladder, Split, Why};
use super::record::{Record, Standing, mean};
use super::shimmer::Motion;
use super::views::View;
use crate::error::Result;
use crate::images::Image;
use crate::metrics::ErrorMap;
use crate::progress::Progress;
use crate::raster::Spec;
use crate::render::{Method, Reference};

/// Something to be scored.
pub enum Entrant {
    Method(Method),
    Capture { name: String, captured: Box<Captured> },
}

impl Entrant {
    pub fn name(&self) -> String {
        match self {
            Self::Method(method) => method.to_string(),
            Self::Capture { name, .. } => name.clone(),
        }
    }

    /// Its shadow pass in the view of `judge`, and its score. Each warning begins with its name.
    pub fn trial(&self, judge: &Judge, progress: &dyn Progress) -> Result<Trial> {
        let mut trial = match self {
            Self::Method(method) => judge.try_method(method, progress)?,
            Self::Capture { captured, .. } => judge.try_capture(captured)?,
        };
        // A real-time method's do already.
        if self.real_time().is_none() {
            trial.warnings.iter_mut().for_each(|warning| *warning = format!("{}: {warning}", self.name()));
        }
        Ok(trial)
    }

    pub fn real_time(&self) -> Option<&Spec> {
        match self {
            Self::Method(Method::RealTime(spec)) => Some(spec),
            _ => None,
        }
    }
}

/// What is compared, and how.
pub struct Contest {
    pub views: Vec<View>,
    /// No two have one name.
    pub entrants: Vec<Entrant>,
    pub terms: Terms,
    /// The reference of the only view, if it was rendered earlier.
    pub reference: Option<Reference>,
    pub why: bool,
    pub shimmer: bool,
}

/// The pictures of one entrant, or of the reference, in one view.
pub struct Plate<'a> {
    pub judge: &'a Judge,
    /// An index into the entrants; `None` for the reference.
    pub entrant: Option<usize>,
    pub shadow: &'a Image,
    /// For the reference, the errors that its noise would give, if that is known.
    pub errors: Option<&'a ErrorMap>,
    pub frames: &'a [Image],
}

/// What is gathered of one entrant over the views.
#[derive(Default)]
struct Tally {
    standing: Standing,
    splits: Vec<Split>,
    shimmers: Vec<f64>,
}

impl Contest {
    /// Fills `record` with the views, and with the entrants in order of rank. Plates go to `keep` as they are made,
    /// view by view and the reference first, so that only one is held at a time.
    pub fn run(
        mut self,
        record: &mut Record,
        keep: &mut dyn FnMut(Plate) -> Result<()>,
        progress: &dyn Progress,
    ) -> Result<()> {
        let mut tallies: Vec<_> = self.entrants.iter().map(|_| Tally::default()).collect();
        for view in &self.views {
            let judge = match self.reference.take() {
                Some(reference) => Judge::new(&view.scene, &self.terms, reference)?,
                None => Judge::render(&view.scene, &self.terms, progress)?,
            };
            let floor = judge.noise_floor()?;
            record.add_view(&view.name, &judge, floor.as_ref().map(|floor| floor.error));
            let motion = self.shimmer.then(|| Motion::new(&judge, progress)).transpose()?;
            let ladder = self.why.then(|| Ladder::new(&judge, progress)).transpose()?;
            let (shadow, errors) = (&judge.reference.picture, floor.as_ref().map(|floor| &floor.map));
            let frames = motion.as_ref().map_or(&[][..], |motion| &motion.truth);
            keep(Plate { judge: &judge, entrant: None, shadow, errors, frames })?;

            for (index, (entrant, tally)) in self.entrants.iter().zip(&mut tallies).enumerate() {
                let trial = entrant.trial(&judge, progress)?;
                let frames = tally.add(entrant, &trial, ladder.as_ref(), motion.as_ref(), progress)?;
                let (shadow, errors) = (&trial.picture, Some(&trial.score.map));
                keep(Plate { judge: &judge, entrant: Some(index), shadow, errors, frames: &frames })?;
            }
        }
        let noise_floor = record.noise_floor;
        record.methods = self.entrants.iter().zip(tallies).map(|(it, tally)| tally.finish(it, noise_floor)).collect();
        record.rank();
        record.mark_trade_offs();
        Ok(())
    }
}

impl Tally {
    /// Takes in one view's trial, and returns the entrant's frames in motion.
    fn add(
        &mut self,
        entrant: &Entrant,
        trial: &Trial,
        ladder: Option<&Ladder>,
        motion: Option<&Motion>,
        progress: &dyn Progress,
    ) -> Result<Vec<Image>> {
        self.standing.add_view(&trial.score, trial.cost, trial.warnings.clone());
        let Some(spec) = entrant.real_time() else { return Ok(Vec::new()) };
        self.splits.extend(ladder.map(|ladder| ladder.split(spec, trial, progress)).transpose()?);
        let Some(motion) = motion else { return Ok(Vec::new()) };
        let shimmer = motion.shimmer(spec, progress)?;
        self.shimmers.push(shimmer.score);
        Ok(shimmer.frames)
    }

    fn finish(self, entrant: &Entrant, noise_floor: f64) -> Standing {
        Standing {
            name: entrant.name(),
            custom_code: entrant.real_time().and_then(Spec::custom_code),
            shimmer: (!self.shimmers.is_empty()).then(|| mean(self.shimmers.into_iter())),
            why: Why::new(&self.splits, noise_floor),
            ..self.standing
        }
    }
}
