//! The typed description of one engine's shadow pipeline.

use super::picks::{BLENDED, GLASS, PICK_KEYS, StandIn};
use crate::error::{Error, Result};
use crate::raster::caster::Translucency;
use crate::raster::methods::{MethodEntry, MethodInput, alpha_test, dither};
use crate::raster::options::{AnyOption, Assignment, Domain, OptionValues, Splits};
use crate::raster::pipeline_options::{
    CASCADES, DEPTH_BIAS, ENGINE_BIAS, ENGINE_BIASES, FILTER, LAMP_BIAS, LAMP_NORMAL_OFFSET, NORMAL_BIAS,
    NORMAL_OFFSET, SLOPE_BIAS, SPLITS, apply, non_default,
};
use crate::raster::settings::{FilterKind, PipelineSettings};
use crate::raster::technique::{EngineModel, MapTechnique};

pub struct EngineProfile {
    /// The preset's name.
    pub name: &'static str,
    /// The engine's full name.
    pub title: &'static str,
    /// Its fit, bias, filter, atlas, fade, casters and mips.
    pub settings: PipelineSettings,
    /// Its method for alpha-blended materials. Masked materials are alpha-tested in every engine.
    pub blended: &'static MethodEntry,
    /// Its method for materials with transmission.
    pub glass: &'static MethodEntry,
    /// Its values for the methods' own options.
    pub method_options: Vec<Assignment>,
    /// Its own implementations, each of which replaces the registered method of the same name.
    pub implementations: &'static [&'static MethodEntry],
    /// The options that it exposes with any value.
    pub free_options: Vec<&'static str>,
    /// The values that it offers for other options, beside its defaults.
    pub offered_values: Vec<Assignment>,
    /// `None` if there is no driver for it.
    pub runnable: Option<RunnableEngine>,
}

/// What is known of an engine that can be run.
#[derive(Clone, Copy)]
pub struct RunnableEngine {
    /// Its own fit, bias and filter. Without one, and for settings that it does not cover, the generic pipeline stands in.
    pub model: Option<EngineModel>,
    pub covers: fn(&PipelineSettings) -> bool,
    /// Whether its driver can make it take these settings.
    pub drives: fn(&PipelineSettings) -> bool,
    pub drives_dither: bool,
    /// Its splits for a number of cascades, unless it works them out from the view.
    pub splits: Option<fn(usize) -> Splits>,
    /// Pairs of `bias` and `normal_offset` for `tune` to try.
    pub biases: [[f32; 2]; 3],
}

impl EngineProfile {
    /// The options of a preset beside the shared ones and those of its picks. It may state a dither pattern that only
    /// takes effect once `dither` is picked.
    pub fn own_options(&self) -> impl Iterator<Item = &'static dyn AnyOption> {
        let has_model = self.runnable.is_some_and(|engine| engine.model.is_some());
        let biases = ENGINE_BIASES.into_iter().filter(move |_| has_model).map(|key| key as _);
        PICK_KEYS.into_iter().map(|key| key as _).chain([&dither::PATTERN as _]).chain(biases)
    }

    /// Its model, if that covers `settings`.
    pub fn model(&self, settings: &PipelineSettings) -> Option<EngineModel> {
        self.runnable.filter(|engine| (engine.covers)(settings) && settings.contact.length == 0.0)?.model
    }

    /// Adds to `options` what the user's `overrides` imply for this engine.
    pub fn add_implied(&self, options: &mut OptionValues, overrides: &OptionValues) {
        let Some(engine) = self.runnable.filter(|engine| engine.model.is_some()) else { return };
        let cascades = options.get(&CASCADES);
        if let (Some(splits), None, 2..) = (engine.splits, options.get(&SPLITS), cascades) {
            options.assign(SPLITS.set(Some(splits(cascades))));
        }
        for (texels, sun, lamp) in
            [(&DEPTH_BIAS, &ENGINE_BIAS, &LAMP_BIAS), (&NORMAL_BIAS, &NORMAL_OFFSET, &LAMP_NORMAL_OFFSET)]
        {
            // A bias in texels takes the place of the engine's own.
            if overrides.contains(texels.name) && !overrides.contains(sun.name) {
                options.assign(sun.set(Some(0.0)));
            }
            if (overrides.contains(texels.name) || overrides.contains(sun.name)) && !overrides.contains(lamp.name) {
                options.assign(lamp.set(options.get(sun)));
            }
        }
        if self.model(&apply(self.settings, options)).is_none() {
            let unstated =
                [&DEPTH_BIAS, &NORMAL_BIAS, &SLOPE_BIAS].into_iter().filter(|key| !overrides.contains(key.name));
            unstated.for_each(|key| options.assign(key.set(key.default)));
        }
    }

    /// Whether `cutoff` is for the class `kind`. If blended materials or glass are alpha-tested it is theirs, and masked
    /// materials keep their own.
    pub fn takes_cutoff(options: &OptionValues, kind: Translucency) -> bool {
        let is_tested = |key| options.get::<StandIn>(key).name == alpha_test::METHOD.name;
        kind != Translucency::Masked || !(is_tested(&BLENDED) || is_tested(&GLASS))
    }

    /// The profile as options, where it differs from their defaults.
    pub fn defaults(&self) -> OptionValues {
        let picks = [BLENDED.set(self.blended), GLASS.set(self.glass)];
        picks.into_iter().chain(self.method_options.clone()).chain(non_default(&self.settings)).collect()
    }

    /// The same as a user would type them. A model has no biases in texels, and to state one would replace its own.
    pub fn stated_defaults(&self) -> OptionValues {
        let mut options = self.defaults();
        if self.model(&self.settings).is_some() {
            for key in [&DEPTH_BIAS, &NORMAL_BIAS, &SLOPE_BIAS] {
                options.remove(key.name);
            }
        }
        options
    }

    /// Whether the engine can set the option `key` to `value` without custom code.
    pub fn has_setting(&self, key: &str, value: &str) -> bool {
        let is_prefiltered =
            key == FILTER.name && matches!(FILTER.domain.parse(value), Some(FilterKind::Prefiltered(_)));
        self.free_options.contains(&key) && !is_prefiltered
            || self.offered_values.iter().any(|it| it.key == key && it.value == value)
    }

    /// The method for masked, blended and glass materials.
    fn picks(&self, options: &OptionValues) -> [&'static MethodEntry; 3] {
        PICK_KEYS.map(|key| {
            let method = options.get(key);
            self.implementations.iter().copied().find(|own| own.name == method.name).unwrap_or(method)
        })
    }

    /// The distinct methods that `options` pick, that for glass first.
    pub fn picked_methods(&self, options: &OptionValues) -> Vec<&'static MethodEntry> {
        let mut methods: Vec<&MethodEntry> = Vec::new();
        for pick in self.picks(options).into_iter().rev() {
            methods.extend(methods.iter().all(|method| method.name != pick.name).then_some(pick));
        }
        methods
    }

    /// Combines the picked methods, of which at most one may have a map of its own.
    pub fn build(&self, input: MethodInput) -> Result<MapTechnique> {
        let picks = self.picks(input.options);
        let mut uncut = input.options.clone();
        uncut.assign(alpha_test::CUTOFF.set(None));
        let methods = [Translucency::Masked, Translucency::Blended, Translucency::Glass].map(|kind| {
            let options = if Self::takes_cutoff(input.options, kind) { input.options } else { &uncut };
            picks[kind as usize].build_stand_in(MethodInput { options, ..input }).expect("only stand-ins can be picked")
        });
        let mut with_maps = picks.iter().zip(&methods).filter(|(_, method)| method.has_map()).map(|(it, _)| it.name);
        if let Some(first) = with_maps.next()
            && let Some(second) = with_maps.find(|&name| name != first)
        {
            let error = Error::new(format!("`{first}` and `{second}` each need a map of their own"));
            return Err(error.with_fix("give `masked`, `blended` and `glass` at most one such method between them"));
        }
        Ok(MapTechnique::per_material(methods, self.model(input.settings)))
    }
}
