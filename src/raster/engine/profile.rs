//! The typed description of one engine's shadow pipeline.

use super::picks::{BLENDED, GLASS, PICK_KEYS};
use crate::error::{Error, Result};
use crate::raster::methods::{MethodEntry, MethodInput, dither};
use crate::raster::options::{AnyOption, Assignment, OptionValues};
use crate::raster::pipeline_options::non_default;
use crate::raster::settings::PipelineSettings;
use crate::raster::technique::MapTechnique;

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
}

impl EngineProfile {
    /// The options of a preset beside the shared ones and those of its picks. It may state a dither pattern that only
    /// takes effect once `dither` is picked.
    pub fn own_options() -> impl Iterator<Item = &'static dyn AnyOption> {
        PICK_KEYS.into_iter().map(|key| key as _).chain([&dither::PATTERN as _])
    }

    /// The profile as options, where it differs from their defaults.
    pub fn defaults(&self) -> OptionValues {
        let picks = [BLENDED.set(self.blended), GLASS.set(self.glass)];
        picks.into_iter().chain(self.method_options.clone()).chain(non_default(&self.settings)).collect()
    }

    /// Whether the engine can set the option `key` to `value` without custom code.
    pub fn has_setting(&self, key: &str, value: &str) -> bool {
        self.free_options.contains(&key) || self.offered_values.iter().any(|it| it.key == key && it.value == value)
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
        let methods = picks.map(|method| method.build_stand_in(input).expect("only stand-ins can be picked"));
        let mut with_maps = picks.iter().zip(&methods).filter(|(_, method)| method.has_map()).map(|(it, _)| it.name);
        if let Some(first) = with_maps.next()
            && let Some(second) = with_maps.find(|&name| name != first)
        {
            let error = Error::new(format!("`{first}` and `{second}` each need a map of their own"));
            return Err(error.with_fix("give `masked`, `blended` and `glass` at most one such method between them"));
        }
        Ok(MapTechnique::per_material(methods))
    }
}
