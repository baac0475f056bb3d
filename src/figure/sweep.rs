//! One option of the methods, tried at several values.

use crate::compare::Candidate;
use crate::error::{Error, Result};
use crate::render::Method;
use std::ops::Range;
use std::str::FromStr;

/// It parses from `KEY=VALUE,VALUE,…`.
#[derive(Clone)]
pub struct ParameterSweep {
    key: String,
    values: Vec<String>,
}

/// The range of candidates into which each method was expanded.
pub struct SweepGroups {
    sweep: ParameterSweep,
    members: Vec<(String, Range<usize>)>,
}

/// The outcome of a sweep.
pub struct SweepResult {
    pub key: String,
    pub values: Vec<String>,
    /// Each method's name, and its error at each value.
    pub errors: Vec<(String, Vec<f32>)>,
}

impl FromStr for ParameterSweep {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (key, values) = text.split_once('=').unwrap_or_default();
        let values: Vec<_> =
            values.split(',').map(str::trim).filter(|value| !value.is_empty()).map(Into::into).collect();
        if values.len() < 2 {
            return Err(Error::new("expected an option and at least two values, such as resolution=256,1024,4096"));
        }
        Ok(Self { key: key.trim().to_lowercase().replace('-', "_"), values })
    }
}

impl ParameterSweep {
    /// Replaces each method that has the option by one candidate for each value. The rest stay as they are.
    pub fn apply(self, candidates: Vec<Candidate>) -> Result<(Vec<Candidate>, SweepGroups)> {
        let takes_it = |candidate: &Candidate| candidate.method().is_some_and(|method| method.has_option(&self.key));
        let is_drawn = |method: &&Method| !matches!(method, Method::Reference(_));
        // If no method has the option, setting it anyway gives the error that suggests the nearest one.
        let forced = !candidates.iter().any(takes_it);
        if candidates.iter().all(|candidate| candidate.method().filter(is_drawn).is_none()) {
            return Err(Error::new("only a real-time method can be swept").with_fix("name one with --method"));
        }
        let (mut swept, mut members) = (Vec::new(), Vec::new());
        for candidate in candidates {
            let (name, first) = (candidate.name(), swept.len());
            match candidate.method().filter(is_drawn).filter(|_| forced || takes_it(&candidate)) {
                Some(spec) => {
                    for value in &self.values {
                        swept.push(Candidate::Method(spec.with(&self.key, value)?));
                    }
                }
                None => swept.push(candidate),
            }
            members.push((name, first..swept.len()));
        }
        Ok((swept, SweepGroups { sweep: self, members }))
    }
}

impl SweepGroups {
    /// Groups the candidates' `errors` by method. A method that was not swept has the same error at every value.
    pub fn outcome(self, errors: &[f32]) -> SweepResult {
        let ParameterSweep { key, values } = self.sweep;
        let line = |members: Range<usize>| errors[members].iter().copied().cycle().take(values.len()).collect();
        let errors = self.members.into_iter().map(|(name, members)| (name, line(members))).collect();
        SweepResult { key, values, errors }
    }
}
