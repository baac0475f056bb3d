//! What most engines have in common, from which each profile is built.

use super::picks::{BLENDED, GLASS, MASKED};
use super::profile::EngineProfile;
use crate::raster::methods::alpha_test::{self, CUTOFF, TEST, TestedValue};
use crate::raster::methods::{none, opaque};
use crate::raster::options::Assignment;
use crate::raster::pipeline_options::{
    CULL, DEPTH_BIAS, FPS, LAMP_RANGE, LAMP_RESOLUTION, MAX_LAMPS, MIPS, NORMAL_BIAS, RESOLUTION, SHADOWS, SLICES, TAA,
};
use crate::raster::settings::{CasterSettings, CullMode, LampSettings, MipMode, MipSettings, PipelineSettings, SunFit};

pub const DEFAULT: PipelineSettings = PipelineSettings::DEFAULT;

/// The settings that most engines share.
pub const COMMON: PipelineSettings = PipelineSettings {
    fit: SunFit { snap: true, ..DEFAULT.fit },
    casters: CasterSettings { cull: CullMode::MaterialBack, ..DEFAULT.casters },
    mips: MipSettings { mode: MipMode::Box, ..DEFAULT.mips },
    lamps: LampSettings { ends_at_range: true, ..DEFAULT.lamps },
    ..DEFAULT
};

/// Snapped cascades out to a shadow distance of `metres`.
pub const fn cascaded(cascades: usize, metres: f32) -> SunFit {
    SunFit { cascades, distance: Some(metres), ..COMMON.fit }
}

impl EngineProfile {
    /// A profile in which translucent materials cast nothing, with the settings that every engine exposes on its
    /// lights, materials and textures.
    pub(super) fn new(name: &'static str, title: &'static str, settings: PipelineSettings) -> Self {
        let offered_values = [
            RESOLUTION.each(&[256, 512, 1024, 2048, 4096, 8192]),
            LAMP_RESOLUTION.each(&[256, 512, 1024, 2048, 4096].map(Some)),
            CULL.each(&[CullMode::None]),
            MIPS.each(&[MipMode::Off]),
            MASKED.each(&[&none::METHOD, &opaque::METHOD]),
            BLENDED.each(&[&none::METHOD, &opaque::METHOD, &alpha_test::METHOD]),
            GLASS.each(&[&none::METHOD, &opaque::METHOD]),
        ];
        Self {
            name,
            title,
            settings,
            blended: &none::METHOD,
            glass: &none::METHOD,
            method_options: vec![TEST.set(TestedValue::Alpha)],
            implementations: &[],
            free_options: vec![
                DEPTH_BIAS.name,
                NORMAL_BIAS.name,
                SHADOWS.name,
                CUTOFF.name,
                SLICES.name,
                MAX_LAMPS.name,
                LAMP_RANGE.name,
                TAA.name,
                FPS.name,
            ],
            offered_values: offered_values.concat(),
            runnable: None,
        }
    }

    pub(super) fn with_option(mut self, option: Assignment) -> Self {
        self.method_options.push(option);
        self
    }

    pub(super) fn exposing(mut self, options: &[&'static str]) -> Self {
        self.free_options.extend(options);
        self
    }

    pub(super) fn offering(mut self, values: Vec<Assignment>) -> Self {
        self.offered_values.extend(values);
        self
    }
}
