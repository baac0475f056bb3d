//! What a preset with its options means for its engine: how far to trust its model, and what its driver must set.

use super::caster::Translucency;
use super::engine::{EngineProfile, pick_key};
use super::gbuffer::GBuffer;
use super::methods::{Knob, alpha_test, dither, none, opaque};
use super::options::OptionValues;
use super::pipeline_options::{CULL, ENGINE_BIAS, ENGINE_BIASES, LAMP_RESOLUTION, MIPS, NORMAL_OFFSET, TAA};
use super::settings::{CullMode, MipMode};
use super::spec::MethodSpec;
use super::technique::RasterContext;
use crate::error::{Error, Result};
use crate::scene::Scene;
use serde::Serialize;

/// How a preset's image relates to its engine's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    /// The engine itself drew it.
    Live,
    /// A model that is checked against the running engine.
    Checked,
    /// The generic pipeline stands in for an engine that can be run.
    Approximate,
    /// A model written from the engine's source, and not checked against it.
    FromSource,
}

impl Basis {
    pub fn words(self) -> &'static str {
        ["live engine", "checked model", "approximate model", "modelled from source"][self as usize]
    }
}

/// How a user of the engine would edit a material to get a preset's options.
#[derive(Debug, Clone, Copy, Default)]
pub struct CasterChange {
    pub casts_nothing: bool,
    pub is_opaque: bool,
    pub cutoff: Option<f32>,
    pub is_double_sided: bool,
    pub has_no_mips: bool,
}

impl MethodSpec {
    /// `None` unless it is a preset.
    pub fn basis(&self) -> Option<Basis> {
        let engine = self.engine()?;
        Some(match (engine.runnable, engine.model(self.settings())) {
            (None, _) => Basis::FromSource,
            (_, None) => Basis::Approximate,
            _ => Basis::Checked,
        })
    }

    /// The settings in which it departs from its engine's defaults unasked.
    pub fn departure(&self) -> Option<String> {
        let (engine, defaults) = (self.engine()?, self.engine()?.defaults());
        let is_ours = |key: &&str| defaults.text(key).is_some_and(|own| self.option(key) == Some(own));
        let keys =
            ENGINE_BIASES.map(|key| key.name).into_iter().filter(is_ours).filter(|key| !self.overrides().contains(key));
        let ours: Vec<_> = keys.filter_map(|key| Some(format!("{key}={}", self.option(key)?))).collect();
        let (name, ours) = (engine.name, Some(ours.join(",")).filter(|it| !it.is_empty())?);
        Some(format!(
            "`{name}` has {ours} to avoid acne; `bias=default,normal_offset=default` gives the engine's own defaults"
        ))
    }

    /// What a reader of its score should know.
    pub fn notes(&self) -> Vec<String> {
        let caveat = match self.basis() {
            Some(Basis::FromSource) => {
                Some(format!("`{}` is modelled from source, and not checked against its engine", self.name()))
            }
            Some(Basis::Approximate) => {
                Some(format!("`{self}` is approximated by the generic pipeline; `live=true` runs its engine"))
            }
            _ => None,
        };
        caveat.into_iter().chain(self.departure().filter(|_| self.basis() == Some(Basis::Checked))).collect()
    }

    /// The engine's own biases for `tune` to try, if its model is in use.
    pub fn engine_bias_knob(&self) -> Option<Knob> {
        let engine = self.engine()?.runnable.filter(|_| self.basis() == Some(Basis::Checked))?;
        Some(Knob(
            engine
                .biases
                .map(|[depth, normal]| vec![ENGINE_BIAS.set(Some(depth)), NORMAL_OFFSET.set(Some(normal))])
                .into(),
        ))
    }

    /// Fails unless its engine's driver can set all of its options.
    pub fn check_driven(&self) -> Result<()> {
        let Some((profile, engine)) = self.engine().and_then(|it| Some((it, it.runnable?))) else { return Ok(()) };
        let (title, fix) = (profile.title, "leave it out, or drop `live=true` to score our model with it");
        if let Some(custom) = self.custom_code().filter(|custom| !custom.is_empty()) {
            let is_bias = custom.iter().any(|option| option.contains("_bias="));
            let fix = if is_bias && engine.model.is_some() {
                "give `bias` and `normal_offset`, in the engine's own units"
            } else {
                fix
            };
            return Err(Error::new(format!("{title} has no setting for {}", custom.join(", "))).with_fix(fix));
        }
        let (settings, own) = (self.settings(), profile.settings);
        let dithers = self.method_names().any(|name| name == dither::METHOD.name);
        let stray = [
            (settings.taa.frames > 1, TAA.name),
            (![CullMode::None, own.casters.cull].contains(&settings.casters.cull), CULL.name),
            (dithers && !engine.drives_dither, dither::METHOD.name),
        ];
        let stray = stray.into_iter().find(|(is_stray, _)| *is_stray).map(|(_, key)| format!("`{key}`"));
        let undriven = || {
            let alone = |option: &String| format!("{}:{option}", profile.name).parse::<Self>();
            let mut options = self.overrides().pairs().map(|(key, value)| format!("{key}={value}"));
            let culprit = options.find(|option| alone(option).is_ok_and(|spec| !(engine.drives)(spec.settings())));
            format!("`{}`", culprit.unwrap_or_else(|| self.overrides().to_string()))
        };
        match stray.or_else(|| (!(engine.drives)(settings)).then(undriven)) {
            Some(what) => Err(Error::new(format!("the driver of {title} has no setting for {what}")).with_fix(fix)),
            None => Ok(()),
        }
    }

    /// Its options, with none left to depend on another.
    pub fn resolved_options(&self) -> OptionValues {
        let (mut options, settings) = (self.options().clone(), self.settings());
        options.assign(LAMP_RESOLUTION.set(settings.lamp_resolution.or(Some(settings.resolution))));
        options
    }

    /// For each light, whether it casts shadows in the view of `gbuffer`.
    pub fn casting_lights(&self, scene: &Scene, gbuffer: &GBuffer) -> Vec<bool> {
        RasterContext::new(scene, self.settings(), (gbuffer, None), 0).casting
    }

    /// The change to a material of `class`, or to an opaque one.
    pub fn caster_change(&self, class: Option<Translucency>) -> CasterChange {
        let (options, settings) = (self.options(), self.settings());
        let change = CasterChange {
            is_double_sided: self.overrides().contains(CULL.name) && settings.casters.cull == CullMode::None,
            has_no_mips: self.overrides().contains(MIPS.name) && settings.mips.mode == MipMode::Off,
            ..CasterChange::default()
        };
        let Some((class, engine)) = class.zip(self.engine()) else { return change };
        let pick = options.get(pick_key(class)).name;
        let is_own = pick == engine.defaults().get(pick_key(class)).name;
        let stated = options.get(&alpha_test::CUTOFF).filter(|_| EngineProfile::takes_cutoff(options, class));
        CasterChange {
            casts_nothing: !is_own && pick == none::METHOD.name,
            is_opaque: !is_own && pick == opaque::METHOD.name,
            cutoff: stated
                .or((!is_own).then_some(settings.casters.fallback_cutoff))
                .filter(|_| pick == alpha_test::METHOD.name),
            ..change
        }
    }
}
