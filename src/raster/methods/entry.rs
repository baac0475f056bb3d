//! What the registry holds for each method.

use super::tune_space::TuneSpace;
use crate::raster::options::{AnyOption, OptionValues};
use crate::raster::settings::PipelineSettings;
use crate::raster::technique::{MapMethod, MapTechnique, Technique};
use std::sync::Arc;

/// One method. Its cost comes from what the constructor returns: `ShadowMethod::bytes_per_texel` for a map, and
/// `ShadowRenderer::cost` for another technique.
pub struct MethodEntry {
    pub name: &'static str,
    /// Completes the sentence "A translucent surface…".
    pub summary: &'static str,
    /// Its own options.
    pub options: &'static [&'static dyn AnyOption],
    /// Its defaults for the shared options.
    pub settings: PipelineSettings,
    pub constructor: Constructor,
    pub tune_space: fn() -> TuneSpace,
}

pub enum Constructor {
    /// A method within the shadow-map pipeline. Engine presets can pick it for a class of material.
    Map(fn(MethodInput) -> MapMethod),
    /// A technique of its own. It takes the shared options if it also draws shadow maps.
    Technique { build: fn(MethodInput) -> Arc<dyn Technique>, draws_maps: bool },
}

/// The validated options that a method is built from.
#[derive(Clone, Copy)]
pub struct MethodInput<'a> {
    pub options: &'a OptionValues,
    pub settings: &'a PipelineSettings,
}

impl MethodEntry {
    /// An entry with no options of its own, the default settings, and nothing to tune but the shared options.
    pub const fn new(name: &'static str, summary: &'static str, constructor: Constructor) -> Self {
        let settings = PipelineSettings::DEFAULT;
        Self { name, summary, options: &[], settings, constructor, tune_space: TuneSpace::default }
    }

    pub fn draws_maps(&self) -> bool {
        !matches!(self.constructor, Constructor::Technique { draws_maps: false, .. })
    }

    pub fn can_stand_in(&self) -> bool {
        matches!(self.constructor, Constructor::Map(_))
    }

    /// The method, applied to every translucent material.
    pub fn build(&self, input: MethodInput) -> Arc<dyn Technique> {
        match self.constructor {
            Constructor::Map(build) => Arc::new(MapTechnique::uniform(build(input))),
            Constructor::Technique { build, .. } => build(input),
        }
    }

    /// The method, for an engine to apply to one class of material. `None` unless [`Self::can_stand_in`].
    pub fn build_stand_in(&self, input: MethodInput) -> Option<MapMethod> {
        match self.constructor {
            Constructor::Map(build) => Some(build(input)),
            Constructor::Technique { .. } => None,
        }
    }
}
