//! The profiles of engines that have a driver, and so can be checked against the running engine.

use super::models;
use super::picks::{BLENDED, GLASS};
use super::profile::{EngineProfile, RunnableEngine};
use super::stock::{COMMON, DEFAULT, cascaded};
use crate::raster::methods::alpha_test::{self, TEST, TestedValue};
use crate::raster::methods::dither::{self, DitherPattern, PATTERN};
use crate::raster::methods::{babylon_dither, colored, opaque, threejs_colored};
use crate::raster::options::Splits;
use crate::raster::pipeline_options::{
    CASCADES, CULL, DEPTH_BIAS, DEPTH_FORMAT, DISTANCE, ENGINE_BIASES, EXTENT, FILTER, KERNEL, LAMP_RESOLUTION, MIPS,
    NORMAL_BIAS, RESOLUTION, SNAP, SPLITS,
};
use crate::raster::settings::{
    Atlas, Bias, CasterSettings, CullMode, DepthFormat, EngineBias, FilterKind, LampSettings, MipSettings,
    PipelineSettings, ShadowFilter, SunFit, Unranged,
};
use crate::raster::technique::EngineModel;

/// An engine's model has its own biases, and its glTF loader heeds samplers.
const MODELLED: PipelineSettings = PipelineSettings {
    bias: Bias { depth: 0.0, normal: 0.0, slope: 0.0 },
    mips: MipSettings { heeds_sampler: true, ..COMMON.mips },
    ..COMMON
};
/// The web engines are run on SwiftShader, which has the least precision that Vulkan allows.
const WEB: PipelineSettings = PipelineSettings { subpixel_bits: 4, ..MODELLED };
const COVERING: LampSettings = LampSettings { unranged: Unranged::Covering, ..COMMON.lamps };

impl EngineProfile {
    /// A profile in which blended materials and glass cast full shadows, and which has the engine's own biases.
    fn modelled(name: &'static str, title: &'static str, settings: PipelineSettings, engine: RunnableEngine) -> Self {
        let mut profile = Self::new(name, title, settings).exposing(&ENGINE_BIASES.map(|key| key.name));
        profile.free_options.retain(|key| ![DEPTH_BIAS.name, NORMAL_BIAS.name].contains(key));
        Self { blended: &opaque::METHOD, glass: &opaque::METHOD, runnable: Some(engine), ..profile }
    }
}

/// An engine whose driver takes just the settings that its model covers.
fn exact(model: EngineModel, covers: fn(&PipelineSettings) -> bool, biases: [[f32; 2]; 3]) -> RunnableEngine {
    RunnableEngine { model: Some(model), covers, drives: covers, drives_dither: true, splits: None, biases }
}

/// Whether the filter is hard, or PCF with one of `kernels`.
fn filters_by(settings: &PipelineSettings, kernels: &[usize]) -> bool {
    let ShadowFilter { kind, kernel, .. } = settings.filter;
    kind == FilterKind::Hard || kind == FilterKind::Pcf && kernels.contains(&kernel)
}

/// Whether a sun's maps are snapped cascades out to a set distance.
fn is_cascaded(PipelineSettings { fit, .. }: &PipelineSettings) -> bool {
    fit.snap && fit.distance.is_some() && fit.extent.is_none()
}

fn three(name: &'static str, title: &'static str, model: EngineModel) -> EngineProfile {
    let settings = PipelineSettings {
        resolution: 512,
        depth_format: DepthFormat::Unorm24,
        fit: SunFit { extent: Some(10.0), ..DEFAULT.fit },
        sun_bias: EngineBias { depth: Some(-0.0001), normal: None },
        lamp_bias: EngineBias { depth: Some(-0.002), normal: None },
        filter: ShadowFilter::pcf(3),
        casters: CasterSettings { cull: CullMode::MaterialFront, reads_vertex_alpha: false, ..COMMON.casters },
        ..WEB
    };
    let covers = |it: &PipelineSettings| {
        filters_by(it, &[3, 5, 7]) && it.fit.fixed_extent().is_some() && it.fit.distance.is_none() && !it.fit.snap
    };
    EngineProfile::modelled(
        name,
        title,
        settings,
        exact(model, covers, [[-0.00005, 0.0], [-0.0002, 0.0], [-0.0001, 0.03]]),
    )
    .with_option(TEST.set(TestedValue::Texture))
    .exposing(&[EXTENT.name, KERNEL.name, CULL.name, RESOLUTION.name, LAMP_RESOLUTION.name])
    .offering(vec![FILTER.set(FilterKind::Hard)])
}

pub fn threejs() -> EngineProfile {
    three("threejs", "three.js, WebGL", models::threejs::webgl)
}

pub fn threejs_webgpu() -> EngineProfile {
    let profile = three("threejs-webgpu", "three.js, WebGPU with coloured shadows", models::threejs::webgpu);
    EngineProfile {
        blended: &colored::METHOD,
        glass: &colored::METHOD,
        implementations: &[&threejs_colored::METHOD],
        ..profile
    }
}

pub fn babylon() -> EngineProfile {
    let bias = EngineBias { depth: Some(0.001), normal: None };
    let settings = PipelineSettings {
        resolution: 1024,
        depth_format: DepthFormat::Float32,
        fit: DEFAULT.fit,
        sun_bias: bias,
        lamp_bias: bias,
        casters: CasterSettings { reads_vertex_alpha: false, ..COMMON.casters },
        mips: MipSettings { anisotropy: 4.0, ..MODELLED.mips },
        ..WEB
    };
    let covers = |it: &PipelineSettings| {
        let fits =
            if it.fit.cascades == 1 { it.fit.distance.is_none() && !it.fit.snap } else { it.fit.extent.is_none() };
        filters_by(it, &[3, 5]) && it.fit.splits.is_none() && fits
    };
    let engine = exact(models::babylon::fit, covers, [[0.0005, 0.0], [0.002, 0.0], [0.001, 0.02]]);
    let profile = EngineProfile::modelled("babylon", "Babylon.js", settings, engine);
    EngineProfile { blended: BLENDED.default, implementations: &[&babylon_dither::METHOD], ..profile }
        .with_option(TEST.set(TestedValue::Texture))
        .with_option(PATTERN.set(DitherPattern::Bayer8))
        .exposing(&[
            CASCADES.name,
            DISTANCE.name,
            EXTENT.name,
            FILTER.name,
            SNAP.name,
            RESOLUTION.name,
            LAMP_RESOLUTION.name,
        ])
        .offering(vec![KERNEL.set(3), BLENDED.set(&dither::METHOD)])
}

pub fn playcanvas() -> EngineProfile {
    let bias = EngineBias { depth: Some(0.2), normal: Some(0.05) };
    let settings = PipelineSettings {
        resolution: 1024,
        lamp_resolution: Some(2048),
        depth_format: DepthFormat::Float32,
        atlas: Atlas::Grid,
        fit: cascaded(1, 40.0),
        sun_bias: bias,
        lamp_bias: bias,
        lamps: COVERING,
        filter: ShadowFilter::pcf(3),
        ..WEB
    };
    let covers = |it: &PipelineSettings| filters_by(it, &[3, 5]) && is_cascaded(it) && it.fit.splits.is_none();
    let engine = exact(models::playcanvas::fit, covers, [[0.1, 0.02], [0.3, 0.02], [0.4, 0.1]]);
    EngineProfile::modelled("playcanvas", "PlayCanvas", settings, engine)
        .exposing(&[CASCADES.name, DISTANCE.name, FILTER.name, RESOLUTION.name, LAMP_RESOLUTION.name])
        .offering(vec![KERNEL.set(5)])
}

pub fn filament() -> EngineProfile {
    const SPLITS_OF_FOUR: [f32; 3] = [0.125, 0.25, 0.5];
    let settings =
        PipelineSettings { resolution: 1024, fit: DEFAULT.fit, lamps: COVERING, filter: ShadowFilter::pcf(3), ..WEB };
    fn is_filtered(it: &PipelineSettings) -> bool {
        it.filter.kind == FilterKind::Pcf && it.filter.kernel == 3 && it.fit.extent.is_none()
    }
    let engine = RunnableEngine {
        // Its glTF loader's materials have no dither.
        drives_dither: false,
        drives: |it| is_filtered(it) && it.resolution.max(it.lamp_resolution.unwrap_or(0)) <= 2048,
        splits: Some(|cascades| Splits::new(&SPLITS_OF_FOUR[..cascades - 1])),
        ..exact(models::filament::fit, |it| is_filtered(it) && !it.fit.snap, [[0.001, 0.5], [0.01, 1.0], [0.001, 2.0]])
    };
    EngineProfile::modelled("filament", "Filament", settings, engine)
        .with_option(PATTERN.set(DitherPattern::GradientNoise))
        .exposing(&[CASCADES.name, SPLITS.name, DISTANCE.name, SNAP.name, RESOLUTION.name, LAMP_RESOLUTION.name])
        .offering(vec![FILTER.set(FilterKind::Pcss), BLENDED.set(&dither::METHOD), GLASS.set(&dither::METHOD)])
}

pub fn godot() -> EngineProfile {
    const SPLITS_OF_FOUR: [f32; 3] = [0.1, 0.2, 0.5];
    let settings = PipelineSettings {
        lamp_resolution: Some(1024),
        atlas: Atlas::Slots,
        fit: cascaded(4, 100.0).split_at(&SPLITS_OF_FOUR),
        filter: ShadowFilter::pcf(5),
        casters: CasterSettings { fallback_cutoff: 0.1, ..COMMON.casters },
        ..MODELLED
    };
    fn drives(it: &PipelineSettings) -> bool {
        let sides = [it.resolution, it.lamp_resolution.unwrap_or(it.resolution)];
        is_cascaded(it) && it.fit.cascades != 3 && sides.into_iter().all(usize::is_power_of_two)
    }
    let engine = RunnableEngine {
        drives,
        splits: Some(|cascades| Splits::new(&SPLITS_OF_FOUR[..cascades - 1])),
        ..exact(
            models::godot::fit,
            |it| drives(it) && filters_by(it, &[3, 5, 7]),
            [[0.03, 1.0], [0.05, 2.0], [0.2, 3.0]],
        )
    };
    EngineProfile { blended: &alpha_test::METHOD, ..EngineProfile::modelled("godot", "Godot 4", settings, engine) }
        .exposing(&[SPLITS.name, DISTANCE.name, FILTER.name, KERNEL.name])
        .offering([CASCADES.each(&[1, 2]), RESOLUTION.each(&[128]), LAMP_RESOLUTION.each(&[Some(128)])].concat())
        .offering(vec![DEPTH_FORMAT.set(DepthFormat::Float32), BLENDED.set(&dither::METHOD)])
}

pub fn bevy() -> EngineProfile {
    let settings = PipelineSettings {
        lamp_resolution: Some(1024),
        depth_format: DepthFormat::Float32,
        fit: cascaded(4, 150.0).split_at(&[0.0667, 0.1644, 0.4055]),
        lamps: LampSettings { range: Some(20.0), spots_sized_as_suns: true, ..COMMON.lamps },
        filter: ShadowFilter::pcf(5),
        casters: CasterSettings { fallback_cutoff: 0.05, reads_vertex_alpha: false, ..COMMON.casters },
        mips: DEFAULT.mips,
        ..MODELLED
    };
    let covers = |it: &PipelineSettings| filters_by(it, &[5]) && is_cascaded(it) && it.resolution.is_power_of_two();
    let engine = RunnableEngine {
        // From a fifteenth of the distance, in equal ratios.
        splits: Some(|cascades| {
            let ends: Vec<_> =
                (1..cascades).rev().map(|left| 15f32.powf(-(left as f32) / (cascades - 1) as f32)).collect();
            Splits::new(&ends)
        }),
        ..exact(models::bevy::fit, covers, [[0.01, 1.0], [0.02, 1.4], [0.05, 2.5]])
    };
    EngineProfile { blended: &alpha_test::METHOD, ..EngineProfile::modelled("bevy", "Bevy", settings, engine) }
        .exposing(&[CASCADES.name, SPLITS.name, DISTANCE.name, FILTER.name])
}

/// PCSS on cascades stands in for its ray-marched virtual shadow maps.
pub fn eevee() -> EngineProfile {
    let settings = PipelineSettings {
        depth_format: DepthFormat::Float32,
        fit: SunFit { cascades: 4, ..DEFAULT.fit },
        filter: ShadowFilter::PCSS,
        casters: DEFAULT.casters,
        ..COMMON
    };
    let drives = |it: &PipelineSettings| it.filter.kind != FilterKind::Pcf;
    let runnable = Some(RunnableEngine {
        model: None,
        covers: |_| false,
        drives,
        drives_dither: true,
        splits: None,
        biases: [[0.0; 2]; 3],
    });
    let mut profile =
        EngineProfile::new("eevee", "Blender, EEVEE", settings).offering(vec![FILTER.set(FilterKind::Hard)]);
    profile.free_options.retain(|key| ![DEPTH_BIAS.name, NORMAL_BIAS.name].contains(key));
    profile.offered_values.retain(|it| ![RESOLUTION.name, LAMP_RESOLUTION.name, MIPS.name].contains(&it.key));
    EngineProfile { blended: &dither::METHOD, glass: &opaque::METHOD, runnable, ..profile }
}
