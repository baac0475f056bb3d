//! The registry of methods, the engine presets and their options, as `shadowref methods` prints them.

use super::engine::{ENGINES, EngineProfile, PICK_KEYS};
use super::methods::{METHODS, MethodEntry};
use super::options::{AnyOption, OptionValues};
use super::pipeline_options::{ENGINE_BIASES, non_default, shared_options};
use serde::Serialize;
use std::fmt;

/// The name of every method and preset.
pub fn names() -> impl Iterator<Item = &'static str> {
    METHODS.iter().map(|method| method.name).chain(ENGINES.iter().map(|engine| engine.name))
}

#[derive(Debug, Serialize)]
pub struct RegistryListing {
    methods: Vec<ListedMethod>,
    presets: Vec<ListedPreset>,
    /// The options of every method that draws maps, and of every preset.
    shared_options: Vec<ListedOption>,
    preset_options: Vec<ListedOption>,
}

#[derive(Debug, Serialize)]
struct ListedMethod {
    name: &'static str,
    summary: &'static str,
    draws_maps: bool,
    /// Its own options, and the shared ones whose default it changes.
    options: Vec<ListedOption>,
}

#[derive(Debug, Serialize)]
struct ListedPreset {
    name: &'static str,
    engine: &'static str,
    /// As `key=value,…`.
    defaults: String,
    /// Whether `live=true` has a driver for it. If not, it is modelled from source.
    has_driver: bool,
}

#[derive(Debug, Serialize)]
struct ListedOption {
    name: &'static str,
    default: String,
    values: String,
    meaning: &'static str,
}

impl ListedOption {
    fn new(key: &dyn AnyOption, default: Option<&str>) -> Self {
        let default = default.map_or_else(|| key.default_text(), str::to_owned);
        Self { name: key.name(), default, values: key.describe_domain(), meaning: key.help() }
    }
}

impl ListedMethod {
    fn new(method: &MethodEntry) -> Self {
        let defaults: OptionValues = non_default(&method.settings).into_iter().collect();
        let keys = method.options.iter().copied().chain(shared_options().filter(|key| defaults.contains(key.name())));
        let options = keys.map(|key| ListedOption::new(key, defaults.text(key.name()))).collect();
        Self { name: method.name, summary: method.summary, draws_maps: method.draws_maps(), options }
    }
}

impl RegistryListing {
    pub fn new() -> Self {
        let preset = |engine: &EngineProfile| ListedPreset {
            name: engine.name,
            engine: engine.title,
            defaults: engine.stated_defaults().to_string(),
            has_driver: engine.runnable.is_some(),
        };
        Self {
            methods: METHODS.iter().map(|method| ListedMethod::new(method)).collect(),
            presets: ENGINES.iter().map(preset).collect(),
            shared_options: shared_options().map(|key| ListedOption::new(key, None)).collect(),
            preset_options: PICK_KEYS
                .map(|key| ListedOption::new(key, None))
                .into_iter()
                .chain(ENGINE_BIASES.map(|key| ListedOption::new(key, None)))
                .collect(),
        }
    }
}

impl fmt::Display for ListedOption {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "    {:<28}{} [{}]", format!("{}={}", self.name, self.default), self.meaning, self.values)
    }
}

impl fmt::Display for RegistryListing {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "Methods, as --method NAME[:key=value,...]. Under each, a translucent surface...")?;
        for ListedMethod { name, summary, options, .. } in &self.methods {
            writeln!(out, "  {name:<15}{summary}")?;
            options.iter().try_for_each(|option| option.fmt(out))?;
        }
        let mapless: Vec<_> = self.methods.iter().filter(|method| !method.draws_maps).map(|it| it.name).collect();
        writeln!(out, "\nOptions of every preset, and of every method but {}", mapless.join(", "))?;
        self.shared_options.iter().try_for_each(|option| option.fmt(out))?;
        writeln!(out, "\nEngine presets")?;
        for ListedPreset { name, engine, defaults, has_driver } in &self.presets {
            let basis = if *has_driver { "live=true runs it" } else { "modelled from source" };
            writeln!(out, "  {name:<15}{engine} ({basis})\n    {defaults}")?;
        }
        writeln!(
            out,
            "\nA preset also takes these (the biases, if it has a checked model), and the options of the methods that they name"
        )?;
        self.preset_options.iter().try_for_each(|option| option.fmt(out))?;
        write!(out, "\n`reference` is the path tracer. It takes refraction=false and spectral=false.")
    }
}
