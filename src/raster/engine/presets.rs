//! One profile for each engine. `docs/pipeline.md` says which values were checked against the engines' sources.

use super::picks::{BLENDED, GLASS, MASKED};
use super::profile::EngineProfile;
use crate::raster::methods::alpha_test::{self, CUTOFF, TEST, TestedValue};
use crate::raster::methods::dither::{self, DitherPattern, PATTERN};
use crate::raster::methods::{colored, none, opaque, wicked};
use crate::raster::options::Assignment;
use crate::raster::pipeline_options::{
    CASCADES, CULL, DEPTH_BIAS, DEPTH_FORMAT, DISTANCE, EXTENT, FILTER, FPS, KERNEL, LAMP_RESOLUTION, MAX_LAMPS, MIPS,
    NORMAL_BIAS, RESOLUTION, SHADOWS, SLICES, SNAP, SPLITS, TAA,
};
use crate::raster::settings::{
    Atlas, Bias, CasterSettings, CullMode, DepthFormat, FilterKind, MipMode, MipSettings, PipelineSettings,
    ShadowFilter, SunFit,
};
use std::sync::LazyLock;

pub static ENGINES: LazyLock<Vec<EngineProfile>> = LazyLock::new(|| {
    vec![urp(), hdrp(), unity_builtin(), unreal(), godot(), bevy(), filament(), threejs(), babylon(), wicked()]
});

const DEFAULT: PipelineSettings = PipelineSettings::DEFAULT;

/// The settings that most engines share.
const COMMON: PipelineSettings = PipelineSettings {
    fit: SunFit { snap: true, ..DEFAULT.fit },
    casters: CasterSettings { cull: CullMode::MaterialBack, ..DEFAULT.casters },
    mips: MipSettings { mode: MipMode::Box, ..DEFAULT.mips },
    ..DEFAULT
};

/// Snapped cascades out to a shadow distance of `metres`.
const fn cascaded(cascades: usize, metres: f32) -> SunFit {
    SunFit { cascades, distance: Some(metres), ..COMMON.fit }
}

impl EngineProfile {
    /// A profile in which translucent materials cast nothing, with the settings that every engine exposes on its
    /// lights, materials and textures.
    fn new(name: &'static str, title: &'static str, settings: PipelineSettings) -> Self {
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
                TAA.name,
                FPS.name,
            ],
            offered_values: offered_values.concat(),
        }
    }

    fn with_option(mut self, option: Assignment) -> Self {
        self.method_options.push(option);
        self
    }

    fn exposing(mut self, options: &[&'static str]) -> Self {
        self.free_options.extend(options);
        self
    }

    fn offering(mut self, values: Vec<Assignment>) -> Self {
        self.offered_values.extend(values);
        self
    }
}

fn urp() -> EngineProfile {
    let settings = PipelineSettings { atlas: Atlas::Shared, fit: cascaded(1, 50.0), ..COMMON };
    EngineProfile::new("urp", "Unity, Universal Render Pipeline", settings)
        .exposing(&[CASCADES.name, SPLITS.name, DISTANCE.name, KERNEL.name])
        .offering(vec![FILTER.set(FilterKind::Pcf), MIPS.set(MipMode::Coverage)])
}

fn hdrp() -> EngineProfile {
    let fit = cascaded(4, 500.0).split_at(&[0.05, 0.15, 0.3]);
    let settings = PipelineSettings { resolution: 512, fit, filter: ShadowFilter::pcf(7), ..COMMON };
    let profile = EngineProfile::new("hdrp", "Unity, High Definition Render Pipeline", settings);
    EngineProfile { blended: &opaque::METHOD, glass: &opaque::METHOD, ..profile }
        .exposing(&[CASCADES.name, SPLITS.name, DISTANCE.name])
        .offering(vec![FILTER.set(FilterKind::Pcss), KERNEL.set(5)])
        .offering(vec![DEPTH_FORMAT.set(DepthFormat::Float32), MIPS.set(MipMode::Coverage)])
}

fn unity_builtin() -> EngineProfile {
    let settings = PipelineSettings { fit: cascaded(4, 150.0), filter: ShadowFilter::pcf(7), ..COMMON };
    let profile = EngineProfile::new("unity-builtin", "Unity, Built-in Render Pipeline", settings);
    EngineProfile { blended: &dither::METHOD, glass: &dither::METHOD, ..profile }
        .with_option(PATTERN.set(DitherPattern::Bayer4))
        .exposing(&[SPLITS.name, DISTANCE.name])
        .offering(CASCADES.each(&[1, 2]))
        .offering(vec![FILTER.set(FilterKind::Hard), MIPS.set(MipMode::Coverage)])
}

/// PCSS stands in for virtual shadow maps.
fn unreal() -> EngineProfile {
    let settings = PipelineSettings { fit: cascaded(4, 200.0), filter: ShadowFilter::PCSS, ..COMMON };
    EngineProfile::new("unreal", "Unreal Engine 5", settings)
        .exposing(&[CASCADES.name, DISTANCE.name, FILTER.name, KERNEL.name])
        .offering(vec![MIPS.set(MipMode::Coverage)])
}

fn godot() -> EngineProfile {
    let fit = cascaded(4, 100.0).split_at(&[0.1, 0.2, 0.5]);
    EngineProfile::new("godot", "Godot 4", PipelineSettings { fit, filter: ShadowFilter::pcf(5), ..COMMON })
        .exposing(&[SPLITS.name, DISTANCE.name, FILTER.name, KERNEL.name])
        .offering(CASCADES.each(&[1, 2]))
        .offering(vec![DEPTH_FORMAT.set(DepthFormat::Float32), BLENDED.set(&dither::METHOD)])
}

fn bevy() -> EngineProfile {
    let settings = PipelineSettings {
        depth_format: DepthFormat::Float32,
        fit: cascaded(4, 150.0).split_at(&[0.0667, 0.1644, 0.4055]),
        filter: ShadowFilter::pcf(5),
        casters: CasterSettings { fallback_cutoff: 0.05, ..COMMON.casters },
        ..COMMON
    };
    let profile = EngineProfile::new("bevy", "Bevy", settings);
    let free_options = [CASCADES.name, SPLITS.name, DISTANCE.name, FILTER.name];
    EngineProfile { blended: &alpha_test::METHOD, glass: &opaque::METHOD, ..profile }.exposing(&free_options)
}

fn filament() -> EngineProfile {
    let settings = PipelineSettings { resolution: 1024, fit: DEFAULT.fit, filter: ShadowFilter::pcf(3), ..COMMON };
    let profile = EngineProfile::new("filament", "Filament", settings);
    EngineProfile { blended: &opaque::METHOD, glass: &opaque::METHOD, ..profile }
        .with_option(PATTERN.set(DitherPattern::GradientNoise))
        .exposing(&[CASCADES.name, SPLITS.name, DISTANCE.name, SNAP.name])
        .offering(vec![FILTER.set(FilterKind::Pcss), BLENDED.set(&dither::METHOD), GLASS.set(&dither::METHOD)])
}

fn threejs() -> EngineProfile {
    let settings = PipelineSettings {
        resolution: 512,
        depth_format: DepthFormat::Unorm24,
        fit: SunFit { extent: Some(10.0), ..DEFAULT.fit },
        // This is the 5 cm of `shadow.bias = -0.0001`. At the default of 0, double-sided surfaces are covered in acne.
        bias: Bias { depth: 1.7, normal: 0.0, slope: 0.0, ..COMMON.bias },
        filter: ShadowFilter::pcf(3),
        casters: CasterSettings { cull: CullMode::MaterialFront, ..COMMON.casters },
        ..COMMON
    };
    let profile = EngineProfile::new("threejs", "three.js", settings);
    EngineProfile { blended: &opaque::METHOD, glass: &opaque::METHOD, ..profile }
        .exposing(&[EXTENT.name, KERNEL.name, CULL.name])
        .offering(vec![FILTER.set(FilterKind::Hard)])
}

fn babylon() -> EngineProfile {
    let settings = PipelineSettings { resolution: 1024, fit: DEFAULT.fit, ..COMMON };
    EngineProfile { glass: &opaque::METHOD, ..EngineProfile::new("babylon", "Babylon.js", settings) }
        .with_option(PATTERN.set(DitherPattern::Bayer8))
        .exposing(&[CASCADES.name, DISTANCE.name, EXTENT.name, FILTER.name, SNAP.name])
        .offering(vec![KERNEL.set(3), BLENDED.set(&dither::METHOD), GLASS.set(&dither::METHOD)])
}

fn wicked() -> EngineProfile {
    let settings = PipelineSettings {
        resolution: 1024,
        fit: cascaded(3, 800.0).split_at(&[0.01, 0.1]),
        filter: ShadowFilter::pcf(5),
        casters: CasterSettings { tints_blended: true, ..COMMON.casters },
        ..COMMON
    };
    let profile = EngineProfile::new("wicked", "Wicked Engine", settings);
    EngineProfile { blended: &colored::METHOD, glass: &colored::METHOD, implementations: &[&wicked::METHOD], ..profile }
        .with_option(colored::DEPTH.set(true))
        .exposing(&[CASCADES.name, SPLITS.name, DISTANCE.name])
}
