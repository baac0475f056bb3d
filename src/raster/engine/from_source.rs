//! The profiles of engines that have no driver. `docs/engines.md` says which values were read in their sources.

use super::profile::EngineProfile;
use super::stock::{COMMON, cascaded};
use crate::raster::methods::dither::{self, DitherPattern, PATTERN};
use crate::raster::methods::{colored, opaque, wicked};
use crate::raster::pipeline_options::{CASCADES, DEPTH_FORMAT, DISTANCE, FILTER, KERNEL, MIPS, SPLITS};
use crate::raster::settings::{
    Atlas, Bias, CasterSettings, DepthFormat, Fade, FilterKind, LampSettings, MipMode, PipelineSettings, ShadowFilter,
    ShadowedLights,
};

/// The defaults of URP's own asset class.
const URP: PipelineSettings = PipelineSettings {
    atlas: Atlas::Shared,
    fit: cascaded(1, 50.0),
    fade: Fade { fades_lamps: true, ..COMMON.fade },
    ..COMMON
};

fn universal(name: &'static str, title: &'static str, settings: PipelineSettings) -> EngineProfile {
    EngineProfile::new(name, title, settings)
        .exposing(&[CASCADES.name, SPLITS.name, DISTANCE.name, KERNEL.name])
        .offering(FILTER.each(&[FilterKind::Hard, FilterKind::Pcf]))
        .offering(vec![MIPS.set(MipMode::Coverage)])
}

pub fn urp() -> EngineProfile {
    universal("urp", "Unity, Universal Render Pipeline", URP)
}

pub fn urp_pc() -> EngineProfile {
    let settings = PipelineSettings {
        fit: URP.fit.split_at(&[0.123, 0.2926, 0.536]),
        fade: Fade { border: 0.1078, ..URP.fade },
        bias: Bias { depth: 0.1, normal: 0.5, ..URP.bias },
        filter: ShadowFilter::pcf(7),
        ..URP
    };
    universal("urp-pc", "Unity 6, a new project's PC_RPAsset", settings)
}

pub fn urp_mobile() -> EngineProfile {
    let settings =
        PipelineSettings { resolution: 1024, lamp_resolution: Some(2048), lights: ShadowedLights::Suns, ..URP };
    universal("urp-mobile", "Unity 6, a new project's Mobile_RPAsset", settings)
}

pub fn hdrp() -> EngineProfile {
    let settings = PipelineSettings {
        resolution: 512,
        depth_format: DepthFormat::Float32,
        fit: cascaded(4, 500.0).split_at(&[0.05, 0.15, 0.3]),
        fade: Fade { border: 0.0, ..COMMON.fade },
        filter: ShadowFilter { lamp_kernel: 5, ..ShadowFilter::pcf(7) },
        ..COMMON
    };
    let profile = EngineProfile::new("hdrp", "Unity, High Definition Render Pipeline", settings);
    EngineProfile { blended: &opaque::METHOD, glass: &opaque::METHOD, ..profile }
        .exposing(&[CASCADES.name, SPLITS.name, DISTANCE.name])
        .offering(vec![FILTER.set(FilterKind::Pcss), KERNEL.set(5)])
        .offering(vec![DEPTH_FORMAT.set(DepthFormat::Unorm16), MIPS.set(MipMode::Coverage)])
}

pub fn unity_builtin() -> EngineProfile {
    let settings = PipelineSettings { fit: cascaded(4, 150.0), filter: ShadowFilter::pcf(7), ..COMMON };
    let profile = EngineProfile::new("unity-builtin", "Unity, Built-in Render Pipeline", settings);
    EngineProfile { blended: &dither::METHOD, glass: &dither::METHOD, ..profile }
        .with_option(PATTERN.set(DitherPattern::Bayer4))
        .exposing(&[SPLITS.name, DISTANCE.name])
        .offering(CASCADES.each(&[1, 2]))
        .offering(vec![FILTER.set(FilterKind::Hard), MIPS.set(MipMode::Coverage)])
}

/// PCSS stands in for virtual shadow maps.
pub fn unreal() -> EngineProfile {
    let settings = PipelineSettings { fit: cascaded(4, 200.0), filter: ShadowFilter::PCSS, ..COMMON };
    EngineProfile::new("unreal", "Unreal Engine 5", settings)
        .exposing(&[CASCADES.name, DISTANCE.name, FILTER.name, KERNEL.name])
        .offering(vec![MIPS.set(MipMode::Coverage)])
}

pub fn wicked() -> EngineProfile {
    let settings = PipelineSettings {
        resolution: 1024,
        lamp_resolution: Some(256),
        lamps: LampSettings { spots_sized_as_suns: true, ..COMMON.lamps },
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
