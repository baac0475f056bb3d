//! The ranges that glTF gives its numbers.

use crate::error::{Error, Result};
use glam::Vec3;
use std::collections::BTreeSet;

/// The tolerance for exporters' rounding.
const ROUNDING: f32 = 1e-3;

/// A factor this far out of its range is clamped. One that is further out, such as 255, means something else.
const SLACK: f32 = 1.0;

/// The value of `key`, which runs from 0 to 1. If it has to be clamped, `key` is added to `clamped`.
pub fn fraction(key: &str, value: f32, clamped: &mut BTreeSet<String>) -> Result<f32> {
    if (-SLACK..=1.0 + SLACK).contains(&value) {
        clamped.extend((!(-ROUNDING..=1.0 + ROUNDING).contains(&value)).then(|| key.to_owned()));
        return Ok(value.clamp(0.0, 1.0));
    }
    Err(Error::new(format!("{key} is {value}, and must be from 0 to 1")))
}

/// The value of `key`, which is 0 or more, and small enough to be multiplied by others.
pub fn not_negative(key: &str, value: f32) -> Result<f32> {
    if (0.0..=1e12).contains(&value) {
        return Ok(value);
    }
    Err(Error::new(format!("{key} is {value}, and must be from 0 to 1e12")))
}

/// The colour `key`, white by default, with `check` applied to each channel.
pub fn color(key: &str, value: Option<[f32; 3]>, check: impl Fn(&str, f32) -> Result<f32>) -> Result<Vec3> {
    let [red, green, blue] = value.unwrap_or([1.0; 3]).map(|channel| check(key, channel));
    Ok(Vec3::new(red?, green?, blue?))
}
