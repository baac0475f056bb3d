//! A method or engine preset with its options, parsed from `NAME[:key=value,…]`.

use super::engine::{ENGINES, EngineProfile, PICK_KEYS};
use super::methods::{METHODS, MethodEntry, MethodInput, TuneSpace};
use super::options::{AnyOption, OptionValues};
use super::pipeline_options::{self, SPLITS, shared_options};
use super::settings::PipelineSettings;
use super::technique::{MapMethod, MapTechnique, ShadowMethod, Technique};
use crate::error::{Error, Result};
use crate::limits;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

/// A real-time shadow method or an engine preset, with its options.
///
/// It is parsed from text such as `colored:depth=true,filter=pcf`, and displays as it was typed.
#[derive(Clone)]
pub struct MethodSpec {
    text: String,
    name: String,
    origin: MethodOrigin,
    /// The options as the user typed them.
    overrides: OptionValues,
    /// Every option that it takes, with the canonical text of the value in force.
    options: OptionValues,
    settings: Box<PipelineSettings>,
    technique: Arc<dyn Technique>,
}

#[derive(Clone)]
enum MethodOrigin {
    Registry(&'static MethodEntry),
    Engine(&'static EngineProfile),
    Custom(MapMethod),
}

impl FromStr for MethodSpec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, options) = text.split_once(':').unwrap_or((text, ""));
        let name = name.trim().to_lowercase().replace('_', "-");
        let methods = METHODS.iter().map(|&method| (method.name, MethodOrigin::Registry(method)));
        let known = methods.chain(ENGINES.iter().map(|engine| (engine.name, MethodOrigin::Engine(engine))));
        let Some((_, origin)) = known.clone().find(|(known, _)| *known == name) else {
            return Err(Error::unknown("method", &name, known.map(|(name, _)| name).chain(["reference"])));
        };
        let mut options = split_options(options)?;
        if let Some(value) = options.remove("live").filter(|value| value != "false") {
            return Err(match &*value {
                "true" => Error::new("a live engine cannot be used here")
                    .with_fix("drop `live=true`; `compare`, `render`, `figure` and `check` run engines"),
                _ => Error::new(format!("`live` cannot be `{value}`")).with_fix("it is true or false"),
            });
        }
        Self::new(text.to_owned(), name, origin, options)
    }
}

impl MethodSpec {
    fn new(text: String, name: String, origin: MethodOrigin, overrides: OptionValues) -> Result<Self> {
        let mut options = origin.resolve(&overrides)?;
        if let Some((unknown, _)) = overrides.pairs().find(|(key, _)| !options.contains(key)) {
            return Err(unknown_option(&name, unknown, &options));
        }
        pipeline_options::add_implied(&mut options, &overrides)?;
        if let MethodOrigin::Engine(engine) = origin {
            engine.add_implied(&mut options, &overrides);
        }
        let settings = Box::new(pipeline_options::apply(origin.base_settings(), &options));
        let technique = origin.build(MethodInput { options: &options, settings: &settings })?;
        check_map_size(&*technique, &settings)?;
        Ok(Self { text, name, origin, overrides, options, settings, technique })
    }

    /// A method from outside the crate, named `NAME[:key=value,…]` by `text`. It takes the shared options.
    pub fn custom(text: &str, method: impl ShadowMethod + 'static) -> Result<Self> {
        let (name, options) = text.split_once(':').unwrap_or((text, ""));
        Self::new(
            text.to_owned(),
            name.to_owned(),
            MethodOrigin::Custom(MapMethod::with_map(method)),
            split_options(options)?,
        )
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
        self.options.text(key)
    }

    /// The same method with the option `key` set to `value`.
    pub fn with(&self, key: &str, value: impl fmt::Display) -> Result<Self> {
        let mut overrides = self.overrides.clone();
        split_options(&format!("{key}={value}"))?.pairs().for_each(|(key, value)| overrides.insert(key, value));
        Self::new(format!("{}:{overrides}", self.name), self.name.clone(), self.origin.clone(), overrides)
    }

    pub fn settings(&self) -> &PipelineSettings {
        &self.settings
    }

    pub(super) fn technique(&self) -> &dyn Technique {
        &*self.technique
    }

    pub fn is_preset(&self) -> bool {
        self.engine().is_some()
    }

    pub(super) fn engine(&self) -> Option<&'static EngineProfile> {
        if let MethodOrigin::Engine(engine) = self.origin { Some(engine) } else { None }
    }

    pub(super) fn overrides(&self) -> &OptionValues {
        &self.overrides
    }

    /// Every option that it takes, with the value in force.
    pub fn options(&self) -> &OptionValues {
        &self.options
    }

    /// Whether it stores texels of its own beside the depth map.
    pub fn has_own_map(&self) -> bool {
        self.technique.own_texel_bytes().is_some_and(|bytes| bytes > 0)
    }

    /// The names of the registered methods that it uses.
    pub fn method_names(&self) -> impl Iterator<Item = &'static str> {
        self.origin.methods(&self.options).into_iter().map(|method| method.name)
    }

    /// The search spaces of the methods that it uses.
    pub fn tune_spaces(&self) -> Vec<TuneSpace> {
        self.origin.methods(&self.options).iter().map(|method| (method.tune_space)()).collect()
    }

    /// The overrides, as `key=value`, for which a preset's engine has no setting. `None` if this is not a preset.
    pub fn custom_code(&self) -> Option<Vec<String>> {
        let engine = self.engine()?;
        let (keys, defaults) = (self.origin.keys(&self.options), engine.defaults());
        let is_stock = |name: &str| {
            let key = keys.iter().find(|key| key.name() == name)?;
            let (value, default) = (self.option(name)?, defaults.text(name).map_or(key.default_text(), str::to_owned));
            Some(value == default || engine.has_setting(name, value))
        };
        let custom = self.overrides.pairs().filter(|(name, _)| is_stock(name) == Some(false));
        Some(custom.map(|(name, value)| format!("{name}={value}")).collect())
    }
}

impl MethodOrigin {
    fn base_settings(&self) -> PipelineSettings {
        match self {
            Self::Registry(method) => method.settings,
            Self::Engine(engine) => engine.settings,
            Self::Custom(_) => PipelineSettings::DEFAULT,
        }
    }

    /// Each option that it takes, with its default or its validated override.
    fn resolve(&self, overrides: &OptionValues) -> Result<OptionValues> {
        let defaults = match self {
            Self::Engine(engine) => engine.defaults(),
            _ => pipeline_options::non_default(&self.base_settings()).into_iter().collect(),
        };
        let resolve = |keys: &[&dyn AnyOption]| {
            let mut options = OptionValues::default();
            for key in keys {
                let text = overrides.text(key.name()).or(defaults.text(key.name()));
                options.insert(key.name(), &text.map_or_else(|| Ok(key.default_text()), |text| key.canonical(text))?);
            }
            Ok(options)
        };
        // A preset's other options depend on the methods that it picks.
        let picks = if let Self::Engine(_) = self { resolve(&PICK_KEYS.map(|key| key as _))? } else { resolve(&[])? };
        resolve(&self.keys(&picks))
    }

    /// The distinct registry entries that it uses under `options`.
    fn methods(&self, options: &OptionValues) -> Vec<&'static MethodEntry> {
        match self {
            Self::Registry(method) => vec![method],
            Self::Engine(engine) => engine.picked_methods(options),
            Self::Custom(_) => Vec::new(),
        }
    }

    fn keys(&self, options: &OptionValues) -> Vec<&'static dyn AnyOption> {
        let mut keys = match self {
            Self::Registry(method) if !method.draws_maps() => Vec::new(),
            Self::Engine(engine) => engine.own_options().chain(shared_options()).collect(),
            _ => shared_options().collect(),
        };
        keys.extend(self.methods(options).iter().flat_map(|method| method.options));
        keys
    }

    fn build(&self, input: MethodInput) -> Result<Arc<dyn Technique>> {
        Ok(match self {
            Self::Registry(method) => method.build(input),
            Self::Engine(engine) => Arc::new(engine.build(input)?),
            Self::Custom(method) => Arc::new(MapTechnique::uniform(method.clone())),
        })
    }
}

/// Splits `key=value,…`, without validating either.
pub fn split_options(options: &str) -> Result<OptionValues> {
    OptionValues::split(options, SPLITS.name)
}

fn unknown_option(method: &str, option: &str, known: &OptionValues) -> Error {
    let owners = METHODS.iter().filter(|entry| entry.options.iter().any(|key| key.name() == option));
    let owners: Vec<_> = owners.map(|entry| entry.name).collect();
    if pipeline_options::ENGINE_BIASES.iter().any(|key| key.name == option) {
        let fix = "it is in one engine's own units; give `depth_bias` and `normal_bias`, in texels";
        return Error::new(format!("`{method}` has no option `{option}`")).with_fix(fix);
    }
    if owners.is_empty() {
        return Error::unknown(&format!("`{method}` option"), option, known.pairs().map(|(name, _)| name));
    }
    let fix = format!("it is an option of {}; `shadowref methods` lists them all", owners.join(", "));
    Error::new(format!("`{method}` has no option `{option}`")).with_fix(fix)
}

/// Refuses a map that is too large, before anything is rendered.
fn check_map_size(technique: &dyn Technique, settings: &PipelineSettings) -> Result<()> {
    let Some(own_bytes) = technique.own_texel_bytes() else { return Ok(()) };
    let texel = settings.depth_format.bytes() + own_bytes;
    let bytes = texel.saturating_mul(settings.resolution.max(settings.lamp_resolution.unwrap_or(0)).pow(2));
    if bytes <= limits::MAP_BYTES {
        return Ok(());
    }
    let message = format!("one map would take {} MiB, and the limit is {}", bytes >> 20, limits::MAP_BYTES >> 20);
    Err(Error::limit(message)
        .with_fix(format!("lower `resolution` to {} or less", (limits::MAP_BYTES / texel).isqrt())))
}

impl fmt::Display for MethodSpec {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&self.text)
    }
}

impl fmt::Debug for MethodSpec {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("MethodSpec").field(&self.text).finish()
    }
}

impl PartialEq for MethodSpec {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}
