//! One option: its name, domain, default and help.

use super::domain::Domain;
use crate::error::{Error, Result};

pub struct OptionKey<D: Domain> {
    pub name: &'static str,
    pub domain: D,
    pub default: D::Value,
    pub help: &'static str,
}

/// An option set to a valid value, in its canonical text. [`OptionKey::set`] makes one from a typed value.
#[derive(Debug, Clone, PartialEq)]
pub struct Assignment {
    pub key: &'static str,
    pub value: String,
}

impl<D: Domain> OptionKey<D> {
    pub const fn new(name: &'static str, domain: D, default: D::Value, help: &'static str) -> Self {
        Self { name, domain, default, help }
    }

    pub fn set(&self, value: D::Value) -> Assignment {
        Assignment { key: self.name, value: self.domain.format(value) }
    }

    /// One assignment for each of `values`.
    pub fn each(&self, values: &[D::Value]) -> Vec<Assignment> {
        values.iter().map(|&value| self.set(value)).collect()
    }
}

/// An [`OptionKey`] with its type erased, for tables of options.
pub trait AnyOption: Sync {
    fn name(&self) -> &'static str;

    fn help(&self) -> &'static str;

    fn describe_domain(&self) -> String;

    fn default_text(&self) -> String;

    /// The canonical form of `text`, or an error if it is not in the domain.
    fn canonical(&self, text: &str) -> Result<String>;
}

impl<D: Domain> AnyOption for OptionKey<D> {
    fn name(&self) -> &'static str {
        self.name
    }

    fn help(&self) -> &'static str {
        self.help
    }

    fn describe_domain(&self) -> String {
        self.domain.describe()
    }

    fn default_text(&self) -> String {
        self.domain.format(self.default)
    }

    fn canonical(&self, text: &str) -> Result<String> {
        match self.domain.parse(text) {
            Some(value) => Ok(self.domain.format(value)),
            None => Err(invalid_value(self.name, text, self.domain.advice(text))),
        }
    }
}

fn invalid_value(name: &str, text: &str, advice: String) -> Error {
    Error::new(format!("`{name}` cannot be `{text}`")).with_fix(advice)
}
