//! The tables of methods, presets and options, as `shadowref methods` shows them.

use super::catalog::{Entry, METHODS, PRESETS, Preset};
use super::options::{self as keys, Key, Options};
use crate::error::Result;
use serde::Serialize;
use std::fmt;

/// Every method, preset and option.
#[derive(Debug, Serialize)]
pub struct Listing {
    methods: Vec<Method>,
    presets: Vec<Engine>,
    /// Of every method that draws maps, and of every preset.
    shared_options: Vec<Choice>,
    preset_options: Vec<Choice>,
}

#[derive(Debug, Serialize)]
struct Method {
    name: &'static str,
    summary: &'static str,
    draws_maps: bool,
    /// Its own, and shared ones whose default it changes.
    options: Vec<Choice>,
}

#[derive(Debug, Serialize)]
struct Engine {
    name: &'static str,
    engine: &'static str,
    /// As they would be typed.
    defaults: String,
}

#[derive(Debug, Serialize)]
struct Choice {
    name: &'static str,
    default: String,
    values: String,
    meaning: &'static str,
}

impl Choice {
    fn of(key: &Key, defaults: &Options) -> Self {
        Self {
            name: key.name,
            default: defaults.word(key).into(),
            values: key.domain.to_string(),
            meaning: key.meaning,
        }
    }
}

impl Listing {
    pub fn new() -> Result<Self> {
        let method = |entry: &Entry| {
            let defaults = Options::split(entry.defaults)?;
            let changed = keys::SHARED.iter().filter(|key| defaults.given(key.name).is_some());
            let options = entry.keys.iter().chain(changed).map(|key| Choice::of(key, &defaults)).collect();
            Ok(Method { name: entry.name, summary: entry.summary, draws_maps: entry.maps, options })
        };
        let engine = |preset: &Preset| {
            Ok(Engine { name: preset.name, engine: preset.engine, defaults: preset.options()?.to_string() })
        };
        let choices = |keys: &[Key]| keys.iter().map(|key| Choice::of(key, &Options::default())).collect();
        Ok(Self {
            methods: METHODS.iter().map(method).collect::<Result<_>>()?,
            presets: PRESETS.iter().map(engine).collect::<Result<_>>()?,
            shared_options: choices(keys::SHARED),
            preset_options: choices(keys::PER_MATERIAL),
        })
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "    {:<22}{} [{}]", format!("{}={}", self.name, self.default), self.meaning, self.values)
    }
}

impl fmt::Display for Listing {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "Methods, as --method NAME[:key=value,...]. Under each, a translucent surface...")?;
        for Method { name, summary, options, .. } in &self.methods {
            writeln!(out, "  {name:<15}{summary}")?;
            options.iter().try_for_each(|choice| choice.fmt(out))?;
        }
        writeln!(out, "\nOptions of every preset, and of every method but ray-traced")?;
        self.shared_options.iter().try_for_each(|choice| choice.fmt(out))?;
        writeln!(out, "\nEngine presets")?;
        for Engine { name, engine, defaults } in &self.presets {
            writeln!(out, "  {name:<15}{engine}\n    {defaults}")?;
        }
        writeln!(out, "\nA preset also takes these, and the options of the methods that they name")?;
        self.preset_options.iter().try_for_each(|choice| choice.fmt(out))?;
        write!(out, "\n`reference` is the path tracer. It takes refraction=false and spectral=false.")
    }
}
