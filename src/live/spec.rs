//! `NAME:live=true[,option…]`: which engine is run, and with what.

use super::drivers::{DRIVERS, Driver};
use crate::error::{Error, Result};
use crate::raster::{MethodSpec, OptionValues, split_options};
use std::time::Duration;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);

#[derive(Debug, Clone)]
pub struct LiveSpec {
    pub text: String,
    pub name: String,
    /// The preset with its options, if `name` is one.
    pub preset: Option<MethodSpec>,
    /// As they were typed, without those that only say how to run.
    pub options: OptionValues,
    pub runner: Runner,
    pub timeout: Duration,
}

#[derive(Debug, Clone)]
pub enum Runner {
    Driver(&'static Driver),
    /// The user's own command, as its words.
    Hook(Vec<String>),
}

impl LiveSpec {
    /// `None` unless `text` has the option `live=true`.
    pub fn parse(text: &str) -> Result<Option<Self>> {
        let (name, options) = text.split_once(':').unwrap_or((text, ""));
        let (name, mut options) = (name.trim().to_lowercase().replace('_', "-"), split_options(options)?);
        if options.remove("live").is_none_or(|value| value != "true") {
            return Ok(None);
        }
        let timeout = options.remove("timeout").map_or(Some(DEFAULT_TIMEOUT), |seconds| {
            Duration::try_from_secs_f64(seconds.trim_end_matches('s').parse().ok().filter(|it| *it > 0.0)?).ok()
        });
        let timeout = timeout.ok_or_else(|| Error::new("`timeout` is a number of seconds, such as 600"))?;
        let is_preset = name.parse().is_ok_and(|spec: MethodSpec| spec.is_preset());
        let preset = is_preset.then(|| format!("{name}:{options}").parse()).transpose()?;
        let runner = runner(&name, preset.as_ref())?;
        Ok(Some(Self { text: text.to_owned(), name, preset, options, runner, timeout }))
    }

    /// The same engine with the option `key` set to `value`.
    pub fn with(&self, key: &str, value: &str) -> Result<Self> {
        Ok(Self::parse(&format!("{},{key}={value}", self.text))?.unwrap_or_else(|| self.clone()))
    }
}

fn runner(name: &str, preset: Option<&MethodSpec>) -> Result<Runner> {
    let variable = format!("SHADOWREF_ENGINE_{}", name.to_uppercase().replace('-', "_"));
    if let Ok(command) = std::env::var(&variable) {
        let words = shlex::split(&command).filter(|words| !words.is_empty());
        return words
            .map(Runner::Hook)
            .ok_or_else(|| Error::new(format!("{variable} is empty, or has an unclosed quote")));
    }
    let Some((driver, preset)) = DRIVERS.iter().find(|driver| driver.preset == name).zip(preset) else {
        let known: Vec<_> = DRIVERS.iter().map(|driver| driver.preset).collect();
        return Err(Error::new(format!("there is no driver for `{name}`")).with_fix(format!(
            "use one of {}, or set {variable} to a command that captures it: `shadowref engines --help` says how",
            known.join(", ")
        )));
    };
    preset.check_driven()?;
    Ok(Runner::Driver(driver))
}
