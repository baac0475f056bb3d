//! The real-time shadow methods: a software rasteriser, the techniques built on it, and engine presets.
//!
//! A [`MethodSpec`] names an entry of the registry in `methods`, or a profile in `engine`, and builds its `technique`.
//! `render` asks that technique for each light's occlusion at the samples of the [`GBuffer`].

mod beauty;
mod caster;
mod cost;
mod denoise;
mod engine;
mod external;
mod gbuffer;
mod hamburger;
mod listing;
mod methods;
mod noise;
mod options;
mod pipeline_options;
mod preset;
mod rasterizer;
mod render;
mod settings;
mod spec;
mod taa;
mod technique;

pub use beauty::{Lighting, shade};
pub use caster::{SPHERE, Translucency, translucencies};
pub use cost::{Cost, FragmentCounts};
pub use denoise::{albedo_and_normal, denoise};
pub use engine::{ENGINES, PRESET_REVISION, pick_key};
pub use external::{ExternalMethod, FrameInputs, transmittances};
pub use gbuffer::{FitBounds, GBuffer, GBufferPass, GBufferPlanes};
pub use listing::{RegistryListing, names};
pub use methods::{Knob, METHODS, stand_ins};
pub use options::{Assignment, OptionValues};
pub use preset::{Basis, CasterChange};
pub use rasterizer::{Casting, Fragment};
pub use render::{DebugViews, debug_views, least_cost, probe};
pub use spec::{MethodSpec, split_options};
pub use taa::{render, render_with_fit};
pub use technique::{LightMaps, Lookup, MapArrays, ShadowMethod};

/// The options that all shadow maps share, and the types of their values.
pub mod shared {
    pub use super::pipeline_options::{
        BLEED_REDUCTION, CASCADES, CONTACT, CULL, DEPTH_BIAS, DISTANCE, EXTENT, FILTER, KERNEL, LAMP_RESOLUTION,
        MAX_LAMPS, MIPS, NORMAL_BIAS, RESOLUTION, SNAP,
    };
    pub use super::settings::{CullMode, FilterKind, MipMode, Prefilter, SunFit};
}
