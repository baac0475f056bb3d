//! A method and its options, parsed from `NAME[:key=value,…]`.

use super::catalog::{self, Entry, PRESETS, Preset};
use super::method::ShadowMethod;
use super::methods;
use super::options::{self as keys, Key, Options};
use super::pipeline::Pipeline;
use super::settings::Settings;
use crate::error::{Error, Result};
use crate::limits;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

/// A real-time shadow method or an engine preset, with its options.
///
/// It is parsed from text such as `colored:depth=true,filter=pcf`, and displays as it was typed.
#[derive(Clone)]
pub struct Spec {
    text: String,
    name: String,
    pub(super) family: Family,
    typed: Options,
    /// The defaults, and what was typed on top of them.
    pub(super) options: Options,
}

#[derive(Clone)]
pub(super) enum Family {
    Method(&'static Entry),
    Preset(&'static Preset),
    Custom(Arc<dyn Pipeline>),
}

impl FromStr for Spec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, options) = text.split_once(':').unwrap_or((text, ""));
        let name = name.trim().to_lowercase().replace('_', "-");
        let preset = || PRESETS.iter().find(|preset| preset.name == name).map(Family::Preset);
        let Some(family) = catalog::method_named(&name).map(Family::Method).or_else(preset) else {
            return Err(Error::unknown("method", &name, catalog::names().chain(["reference"])));
        };
        Self::new(text.to_owned(), name, family, Options::split(options)?)
    }
}

impl Spec {
    fn new(text: String, name: String, family: Family, typed: Options) -> Result<Self> {
        let mut spec = Self { text, name, options: family.defaults()?, family, typed };
        for (name, value) in spec.typed.pairs() {
            spec.options.set(name, value);
        }
        spec.check_options()?;
        spec.settle_implied_options()?;
        if let [first, second, ..] = spec.own_maps()[..] {
            let error = Error::new(format!("`{first}` and `{second}` each need a map of their own"));
            return Err(error.with_fix("give `masked`, `blended` and `glass` at most one such method between them"));
        }
        spec.check_size()?;
        Ok(spec)
    }

    /// A method of your own, called `NAME[:key=value,…]` by `text`, whose options are the shared ones.
    pub fn custom(text: &str, method: impl ShadowMethod + 'static) -> Result<Self> {
        let (name, options) = text.split_once(':').unwrap_or((text, ""));
        Self::new(text.to_owned(), name.to_owned(), Family::Custom(Arc::new(method)), Options::split(options)?)
    }

    /// The text that it was parsed from.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The name of the method or preset, without options.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The value in force for the option `key`; `None` if the method has no such option.
    pub fn option(&self, key: &str) -> Option<&str> {
        self.keys().find(|known| known.name == key).map(|key| self.options.word(key))
    }

    /// The same method with the option `key` set to `value`.
    pub fn with(&self, key: &str, value: impl fmt::Display) -> Result<Self> {
        let mut typed = self.typed.clone();
        for (name, value) in Options::split(&format!("{key}={value}"))?.pairs() {
            typed.set(name, value);
        }
        Self::new(format!("{}:{typed}", self.name), self.name.clone(), self.family.clone(), typed)
    }

    /// The engine, if this is a preset.
    pub(crate) fn preset(&self) -> Option<&'static Preset> {
        match self.family {
            Family::Preset(preset) => Some(preset),
            _ => None,
        }
    }

    pub(super) fn is_preset(&self, name: &str) -> bool {
        self.preset().is_some_and(|preset| preset.name == name)
    }

    pub(super) fn settings(&self) -> Settings {
        Settings::new(&self.options, self.is_preset("urp"))
    }

    /// The built-in method for masked, blended and glass materials.
    pub(super) fn picks(&self) -> [&str; 3] {
        match self.family {
            Family::Method(entry) => [entry.name; 3],
            Family::Preset(_) => [0, 1, 2].map(|kind| self.options.word(&keys::PER_MATERIAL[kind])),
            Family::Custom(_) => ["none"; 3],
        }
    }

    /// The picks that have a map of their own, without repeats.
    pub(super) fn own_maps(&self) -> Vec<&str> {
        let has_map = |name: &&str| match *name {
            "alpha-test" => self.options.whole(&keys::COVERAGE) > 1,
            name => !matches!(name, "none" | "opaque" | "dither" | "voxel" | "ray-traced"),
        };
        let mut names: Vec<_> = self.picks().into_iter().filter(has_map).collect();
        names.dedup();
        names
    }

    /// The typed options, as `key=value`, that a preset's engine has no setting for. `None` if this
    /// is no preset.
    pub(crate) fn custom_code(&self) -> Option<Vec<String>> {
        let (preset, defaults) = (self.preset()?, self.family.defaults().ok()?);
        let is_stock = |key: &Key, value: &str| {
            defaults.word(key) == value || preset.stock_rows(key.name).any(|row| row.is_empty() || row.contains(&value))
        };
        let custom = |(name, value): &(&str, &str)| self.keys().any(|key| key.name == *name && !is_stock(key, value));
        Some(self.typed.pairs().filter(custom).map(|(name, value)| format!("{name}={value}")).collect())
    }

    /// The options that it takes. A preset takes those of the methods that it picks, and may name
    /// the pattern that its engine would dither with.
    fn keys(&self) -> impl Iterator<Item = &'static Key> {
        let lists: Vec<&[Key]> = match self.family {
            Family::Method(entry) => vec![entry.keys, if entry.maps { keys::SHARED } else { &[] }],
            Family::Custom(_) => vec![keys::SHARED],
            Family::Preset(_) => {
                let picked = keys::PER_MATERIAL.iter().filter_map(|key| catalog::method_named(self.options.word(key)));
                [keys::PER_MATERIAL, keys::SHARED, &[keys::PATTERN]]
                    .into_iter()
                    .chain(picked.map(|entry| entry.keys))
                    .collect()
            }
        };
        lists.into_iter().flatten()
    }

    fn check_options(&self) -> Result<()> {
        for key in self.keys() {
            self.typed.given(key.name).map_or(Ok(()), |value| key.check(value))?;
        }
        let Some((stray, _)) = self.typed.pairs().find(|(name, _)| self.option(name).is_none()) else {
            return Ok(());
        };
        let takes_it = |entry: &&Entry| entry.keys.iter().any(|key| key.name == stray);
        let owners: Vec<_> = catalog::METHODS.iter().filter(takes_it).map(|entry| entry.name).collect();
        if owners.is_empty() {
            return Err(Error::unknown(&format!("`{}` option", self.name), stray, self.keys().map(|key| key.name)));
        }
        let error = Error::new(format!("`{}` has no option `{stray}`", self.name));
        Err(error.with_fix(format!("it is an option of {}; `shadowref methods` lists them all", owners.join(", "))))
    }

    /// Refuses a map that is too large, before anything is rendered.
    fn check_size(&self) -> Result<()> {
        let settings = self.settings();
        let texel = settings.format.bytes + methods::pipeline(self, &settings).texel_bytes();
        let bytes = texel.saturating_mul(settings.resolution.pow(2));
        if bytes <= limits::MAP_BYTES {
            return Ok(());
        }
        let message = format!("one map would take {} MiB, and the limit is {}", bytes >> 20, limits::MAP_BYTES >> 20);
        Err(Error::new(message)
            .with_fix(format!("lower `resolution` to {} or less", (limits::MAP_BYTES / texel).isqrt())))
    }

    /// A typed `kernel` asks for pcf, and typed `splits` for as many cascades as they make.
    fn settle_implied_options(&mut self) -> Result<()> {
        let Self { typed, options, .. } = self;
        let is_typed = |key: &Key| typed.given(key.name).is_some();
        if is_typed(&keys::KERNEL) && !is_typed(&keys::FILTER) {
            options.set(keys::FILTER.name, "pcf");
        }
        let Some(splits) = options.shares(&keys::SPLITS) else { return Ok(()) };
        let (made, cascades) = (splits.len() + 1, options.whole(&keys::CASCADES));
        match (is_typed(&keys::SPLITS), is_typed(&keys::CASCADES)) {
            _ if made == cascades => {}
            (true, true) => {
                let error = Error::new(format!("these splits make {made} cascades, not {cascades}"));
                return Err(error.with_fix("give one split fewer than there are cascades"));
            }
            (true, false) => options.set(keys::CASCADES.name, &made.to_string()),
            (false, _) => options.set(keys::SPLITS.name, keys::SPLITS.default),
        }
        Ok(())
    }
}

impl Family {
    fn defaults(&self) -> Result<Options> {
        match self {
            Self::Method(entry) => Options::split(entry.defaults),
            Self::Preset(preset) => preset.options(),
            Self::Custom(_) => Ok(Options::default()),
        }
    }
}

impl fmt::Display for Spec {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&self.text)
    }
}

impl fmt::Debug for Spec {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Spec").field(&self.text).finish()
    }
}

impl PartialEq for Spec {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}
