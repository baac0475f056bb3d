//! The list of engine presets.

use super::profile::EngineProfile;
use super::{from_source, runnable};
use std::sync::LazyLock;

/// It rises when a preset is corrected, so that the gate does not take the new image for a drift.
pub const PRESET_REVISION: u32 = 2;

pub static ENGINES: LazyLock<Vec<EngineProfile>> = LazyLock::new(|| {
    vec![
        from_source::urp(),
        from_source::urp_pc(),
        from_source::urp_mobile(),
        from_source::hdrp(),
        from_source::unity_builtin(),
        from_source::unreal(),
        runnable::godot(),
        runnable::bevy(),
        runnable::filament(),
        runnable::threejs(),
        runnable::threejs_webgpu(),
        runnable::babylon(),
        runnable::playcanvas(),
        runnable::eevee(),
        from_source::wicked(),
    ]
});
