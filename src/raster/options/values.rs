//! An ordered list of `key=value` pairs.

use super::domain::Domain;
use super::key::{Assignment, OptionKey};
use crate::error::{Error, Result};
use std::fmt;

/// Names and values, in lower case. A later value replaces an earlier one.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct OptionValues(Vec<(String, String)>);

impl OptionValues {
    /// Splits `key=value,…` without validating either. The value of the option `list` may itself contain commas.
    pub fn split(text: &str, list: &str) -> Result<Self> {
        let mut options = Self::default();
        for part in text.to_lowercase().split(',').map(str::trim).filter(|part| !part.is_empty()) {
            match (part.split_once('='), options.0.last_mut()) {
                (Some((name, value)), _) => options.insert(&name.trim().replace('-', "_"), value.trim()),
                (None, Some((name, value))) if name == list => value.extend(["/", part]),
                (None, _) => {
                    let fix = "write options as NAME:key=value,key=value, with a decimal point in numbers";
                    return Err(Error::new(format!("the option `{part}` has no value")).with_fix(fix));
                }
            }
        }
        Ok(options)
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    pub fn insert(&mut self, name: &str, value: &str) {
        self.0.retain(|(other, _)| other != name);
        self.0.push((name.to_owned(), value.to_owned()));
    }

    pub fn remove(&mut self, name: &str) -> Option<String> {
        Some(self.0.remove(self.0.iter().position(|(other, _)| other == name)?).1)
    }

    pub fn assign(&mut self, assignment: Assignment) {
        self.insert(assignment.key, &assignment.value);
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.pairs().find(|(other, _)| *other == name).map(|(_, value)| value)
    }

    pub fn contains(&self, name: &str) -> bool {
        self.text(name).is_some()
    }

    /// The value of `key`, or its default. The list must have been validated.
    pub fn get<D: Domain>(&self, key: &OptionKey<D>) -> D::Value {
        self.text(key.name).map_or(key.default, |text| key.domain.parse(text).expect("the option was validated"))
    }
}

impl FromIterator<Assignment> for OptionValues {
    fn from_iter<I: IntoIterator<Item = Assignment>>(assignments: I) -> Self {
        let mut options = Self::default();
        assignments.into_iter().for_each(|assignment| options.assign(assignment));
        options
    }
}

impl fmt::Display for OptionValues {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.pairs().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(","))
    }
}
