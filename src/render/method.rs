//! What `--method` and `--pass` name.

use crate::error::{Error, Result};
use crate::integrator::Options;
use crate::live::LiveSpec;
use crate::raster::{Basis, ExternalMethod, MethodSpec};
use crate::scene::Pass;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

/// A way to render a shadow. It parses from `NAME[:key=value,…]`, and prints as it was typed.
#[derive(Debug, Clone)]
pub enum Method {
    Reference(ReferenceSpec),
    RealTime(MethodSpec),
    Live(Box<LiveSpec>),
    External(Arc<ExternalMethod>),
}

impl Method {
    /// `None` unless it is an engine or a preset of one.
    pub fn basis(&self) -> Option<Basis> {
        match self {
            Self::Reference(_) | Self::External(_) => None,
            Self::RealTime(spec) => spec.basis(),
            Self::Live(_) => Some(Basis::Live),
        }
    }

    /// What a reader of its image or score should know.
    pub fn notes(&self) -> Vec<String> {
        match self {
            Self::Reference(_) => Vec::new(),
            Self::RealTime(spec) => spec.notes(),
            Self::External(method) => {
                Vec::from_iter(method.cost.map(|_| format!("the cost of `{self}` is stated, not counted")))
            }
            Self::Live(spec) => spec.preset.iter().filter_map(MethodSpec::departure).collect(),
        }
    }

    /// Whether `key` is one of its options that can be set.
    pub fn has_option(&self, key: &str) -> bool {
        match self {
            Self::Reference(_) | Self::External(_) => false,
            Self::RealTime(spec) => spec.option(key).is_some(),
            Self::Live(spec) => spec.preset.as_ref().is_none_or(|preset| preset.option(key).is_some()),
        }
    }

    /// The same method with the option `key` set to `value`.
    pub fn with(&self, key: &str, value: &str) -> Result<Self> {
        match self {
            Self::Reference(_) => Ok(self.clone()),
            Self::External(_) => Err(Error::new(format!("`{self}` has no options"))),
            Self::RealTime(spec) => spec.with(key, value).map(Self::RealTime),
            Self::Live(spec) => spec.with(key, value).map(|spec| Self::Live(spec.into())),
        }
    }
}

/// The reference integrator, with any features that are switched off.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ReferenceSpec {
    text: String,
    pub refraction: bool,
    pub spectral: bool,
}

const REFERENCE: &str = "reference";
const KEYS: [&str; 2] = ["refraction", "spectral"];

impl ReferenceSpec {
    /// Without refraction.
    pub fn straight(spectral: bool) -> Self {
        let spec = Self { text: String::new(), refraction: false, spectral };
        Self { text: spec.canonical(), ..spec }
    }

    pub fn options(&self, pass: Pass, seed: u64) -> Options {
        Options { pass, seed, refraction: self.refraction, spectral: self.spectral, ambient_only: false }
    }

    /// The canonical spelling.
    pub fn canonical(&self) -> String {
        let off = KEYS.iter().zip([self.refraction, self.spectral]).filter(|(_, on)| !on);
        let off: Vec<_> = off.map(|(key, _)| format!("{key}=false")).collect();
        if off.is_empty() { REFERENCE.to_owned() } else { format!("{REFERENCE}:{}", off.join(",")) }
    }

    fn set(&mut self, option: &str) -> Result<()> {
        let (key, value) = option.split_once('=').map_or((option, ""), |(key, value)| (key.trim(), value.trim()));
        let switch = match key {
            "refraction" => &mut self.refraction,
            "spectral" => &mut self.spectral,
            _ => return Err(Error::unknown("`reference` option", key, KEYS)),
        };
        let refusal = |_| Error::new(format!("`{key}` is true or false")).with_fix(format!("write `{key}=false`"));
        *switch = value.parse().map_err(refusal)?;
        Ok(())
    }
}

impl Default for ReferenceSpec {
    fn default() -> Self {
        Self { text: REFERENCE.to_owned(), refraction: true, spectral: true }
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let folded = text.to_lowercase();
        let (name, options) = folded.split_once(':').unwrap_or((&folded, ""));
        if name.trim() == REFERENCE {
            let mut spec = ReferenceSpec { text: text.to_owned(), ..ReferenceSpec::default() };
            options
                .split(',')
                .map(str::trim)
                .filter(|option| !option.is_empty())
                .try_for_each(|option| spec.set(option))?;
            Ok(Self::Reference(spec))
        } else if let Some(spec) = LiveSpec::parse(text)? {
            Ok(Self::Live(spec.into()))
        } else {
            text.parse().map(Self::RealTime)
        }
    }
}

impl fmt::Display for Method {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Reference(spec) => out.pad(&spec.text),
            Self::RealTime(spec) => fmt::Display::fmt(spec, out),
            Self::Live(spec) => out.pad(&spec.text),
            Self::External(method) => out.pad(&method.name),
        }
    }
}

impl FromStr for Pass {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let named = [Self::Beauty, Self::Shadow].into_iter().find(|pass| text.eq_ignore_ascii_case(&pass.to_string()));
        named.ok_or_else(|| Error::unknown("pass", text, ["beauty", "shadow"]))
    }
}

impl fmt::Display for Pass {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Beauty => "beauty",
            Self::Shadow => "shadow",
        })
    }
}
