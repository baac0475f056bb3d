//! One option of the methods, tried at several values.

use crate::compare::Entrant;
use crate::error::{Error, Result};
use crate::render::Method;
use std::ops::Range;
use std::str::FromStr;

/// It parses from `KEY=VALUE,VALUE,…`.
#[derive(Clone)]
pub struct Sweep {
    key: String,
    values: Vec<String>,
}

/// Which entrants each method became.
pub struct Families {
    sweep: Sweep,
    members: Vec<(String, Range<usize>)>,
}

/// The outcome of a sweep.
pub struct Swept {
    pub key: String,
    pub values: Vec<String>,
    /// Each method's name, and its error at each value.
    pub errors: Vec<(String, Vec<f32>)>,
}

impl FromStr for Sweep {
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

impl Sweep {
    /// Puts one entrant for each value in the place of every method that has the option. The rest stay as they are.
    pub fn apply(self, entrants: Vec<Entrant>) -> Result<(Vec<Entrant>, Families)> {
        let takes_it = |entrant: &Entrant| entrant.real_time().is_some_and(|spec| spec.option(&self.key).is_some());
        // If none takes it, the first to try says why, and which option is nearest.
        let forced = !entrants.iter().any(takes_it);
        if entrants.iter().all(|entrant| entrant.real_time().is_none()) {
            return Err(Error::new("only a real-time method can be swept").with_fix("name one with --method"));
        }
        let (mut swept, mut members) = (Vec::new(), Vec::new());
        for entrant in entrants {
            let (name, first) = (entrant.name(), swept.len());
            match entrant.real_time().filter(|_| forced || takes_it(&entrant)) {
                Some(spec) => {
                    for value in &self.values {
                        swept.push(Entrant::Method(Method::RealTime(spec.with(&self.key, value)?)));
                    }
                }
                None => swept.push(entrant),
            }
            members.push((name, first..swept.len()));
        }
        Ok((swept, Families { sweep: self, members }))
    }
}

impl Families {
    /// Sorts the `errors` of the entrants by method. One that was not swept has the same error at every value.
    pub fn outcome(self, errors: &[f32]) -> Swept {
        let Sweep { key, values } = self.sweep;
        let line = |members: Range<usize>| errors[members].iter().copied().cycle().take(values.len()).collect();
        let errors = self.members.into_iter().map(|(name, members)| (name, line(members))).collect();
        Swept { key, values, errors }
    }
}
