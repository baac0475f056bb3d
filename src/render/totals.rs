//! What a run's batches add up to besides their pixels, and the warnings that follow from it.

use super::provenance::{get, has, set};
use crate::error::Result;
use crate::images::Exr;
use crate::integrator::{Batch, REVISION};

/// The unit of [`BatchTotals::missing`]. Integers add up alike however batches are grouped into shards.
const MISSING_UNIT: f64 = 1e-6;
/// The share of the image's brightness that may be missing.
const MISSING_LIMIT: f64 = 0.02;

#[derive(Debug, Clone, Copy, Default)]
pub struct BatchTotals {
    /// Samples that were not finite.
    pub discarded: u64,
    /// The sum of [`Batch::missing`] times each batch's samples per pixel.
    missing: i64,
    /// The oldest and the newest revision of the integrator among the batches.
    revisions: Option<[u32; 2]>,
    /// The noise when the image was last developed, and whether a few samples then carried most of its energy.
    pub noise: Option<f32>,
    pub is_heavy_tailed: bool,
}

impl BatchTotals {
    pub fn add(&mut self, batch: &Batch, spp: u32) {
        let missing = (f64::from(batch.missing) * f64::from(spp) / MISSING_UNIT) as i64;
        self.merge(&Self { discarded: batch.discarded, missing, revisions: Some([REVISION; 2]), ..Self::default() });
    }

    pub fn merge(&mut self, other: &Self) {
        self.discarded = self.discarded.saturating_add(other.discarded);
        self.missing = self.missing.saturating_add(other.missing);
        self.revisions =
            self.revisions.into_iter().chain(other.revisions).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
    }

    /// Whether any batch is of an earlier revision of the integrator.
    pub fn is_outdated(&self) -> bool {
        self.revisions.is_some_and(|[oldest, _]| oldest < REVISION)
    }

    /// Why an image of `spp` samples per pixel may be further off than its standard error says.
    pub fn unconverged(&self, spp: u32) -> Option<&'static str> {
        if self.missing as f64 * MISSING_UNIT > MISSING_LIMIT * f64::from(spp) {
            Some("light could arrive that no technique has sampled yet")
        } else {
            self.is_heavy_tailed.then_some("a few samples carry most of its energy")
        }
    }

    pub fn warnings(&self, spp: u32) -> Vec<String> {
        let discarded =
            (self.discarded > 0).then(|| format!("{} samples were not finite and were left out", self.discarded));
        let unconverged = self.unconverged(spp).map(|reason| {
            format!("the reference has not converged at {spp} spp: {reason}, so its error bars may be too small; raise --spp")
        });
        [discarded, unconverged, self.revision_warning()].into_iter().flatten().collect()
    }

    fn revision_warning(&self) -> Option<String> {
        let found = match self.revisions? {
            [oldest, newest] if oldest != newest => {
                format!("mixes batches of integrator revisions {oldest} and {newest}")
            }
            [oldest, _] if oldest < REVISION => {
                format!("is from integrator revision {oldest}, and this is revision {REVISION}")
            }
            _ => return None,
        };
        Some(format!(
            "the reference {found}; the earlier one can lose light, above all in close views. \
             To renew it, render it again without --resume, or run `check --bless` for a suite"
        ))
    }

    /// Release 0.1.0, whose integrator is revision 1, wrote only `discarded`.
    pub fn read(exr: &Exr) -> Result<Self> {
        let revision = |name, otherwise| if has(exr, name) { get(exr, name) } else { Ok(otherwise) };
        let newest = revision("integrator_revision", 1)?;
        let revisions = [revision("oldest_integrator_revision", newest)?, newest];
        Ok(Self {
            discarded: get(exr, "discarded").unwrap_or(0),
            missing: get(exr, "missing_light").unwrap_or(0),
            revisions: (get::<u32>(exr, "spp")? > 0).then_some(revisions),
            noise: get(exr, "noise").ok(),
            is_heavy_tailed: has(exr, "heavy_tailed"),
        })
    }

    pub fn write(&self, exr: &mut Exr) {
        let [oldest, newest] = self.revisions.unwrap_or([REVISION; 2]);
        set(exr, "discarded", self.discarded);
        set(exr, "integrator_revision", newest);
        if oldest != newest {
            set(exr, "oldest_integrator_revision", oldest);
        }
        if self.missing != 0 {
            set(exr, "missing_light", self.missing);
        }
        if let Some(noise) = self.noise {
            set(exr, "noise", noise);
        }
        if self.is_heavy_tailed {
            set(exr, "heavy_tailed", true);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn light_is_missing_until_batches_have_found_it() {
        let batch = |missing| Batch { light: Vec::new(), unshadowed: Vec::new(), replicate: 0, discarded: 0, missing };
        let (mut totals, mut exr) = (BatchTotals::default(), Exr::default());
        totals.add(&batch(0.5), 8);
        set(&mut exr, "spp", 8);
        totals.write(&mut exr);
        assert!(BatchTotals::read(&exr).unwrap().warnings(8)[0].contains("has not converged at 8 spp"));
        totals.add(&batch(-1.5), 8);
        assert!(totals.warnings(16).is_empty());
    }
}
