//! A scene: its description, and that compiled for ray tracing.

mod area_lights;
mod compiled;
mod compiled_material;
mod contact;
mod description;
mod engine_view;
mod geometry;
mod media;
mod pass;
mod pose;
mod primitive;
mod receiver;
mod shot;
mod spawn;
mod surface;
mod transmittance;
mod view_override;

pub use area_lights::AreaLights;
pub use compiled::Scene;
pub use compiled_material::CompiledMaterial;
pub use contact::{HitList, sort_along};
pub use description::{Clip, Description, NamedView, Object, Playback, Shape};
pub use engine_view::EngineLightKind;
pub use geometry::SceneGeometry;
pub use pass::{Pass, shadow_ratio, weak_channels};
pub use primitive::{Placement, RayMask, SurfaceClass};
pub use receiver::{Receiver, ReceiverQuery};
pub use shot::Shot;
pub use spawn::SpawnPoint;
pub use surface::SurfacePoint;
pub use transmittance::{Boundary, ShadingContext, ShadowRay};
pub use view_override::{CameraPose, OWN, SunDirection, ViewOverride};
