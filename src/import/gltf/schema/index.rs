//! Indices into glTF's top-level arrays.

use crate::error::{Error, Result};
use serde::Deserialize;
use std::collections::BTreeMap;

/// An index, count or code. glTF allows it to be written as `3.0` or `3e0`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "f64")]
pub struct Index(pub usize);

impl TryFrom<f64> for Index {
    type Error = String;

    fn try_from(value: f64) -> Result<Self, String> {
        let fits = value.fract() == 0.0 && (0.0..=f64::from(u32::MAX)).contains(&value);
        fits.then_some(Self(value as usize)).ok_or_else(|| format!("{value:?} is not a whole number from 0 to 2³² − 1"))
    }
}

impl Index {
    /// The entry of `list`, a list of `kind` ("mesh"), that this index names.
    pub fn of<'a, T>(self, list: &'a [T], kind: &str) -> Result<&'a T> {
        let Self(index) = self;
        list.get(index).ok_or_else(|| Error::new(format!("there is no {kind} {index}: the file has {}", list.len())))
    }
}

/// Accessors by the name of what they hold, such as `POSITION`.
pub type Attributes = BTreeMap<String, Index>;
