//! What the Python package needs beyond the public API. It may change with any version.

mod inventory;
mod scoring;

pub use crate::cli::Transcript;
pub use crate::raster::{FrameInputs, GBufferPlanes, LightMaps, MapArrays, transmittances};
pub use glam::{Vec3, Vec4};
pub use inventory::{Triangles, inventory, texture, triangles};
pub use scoring::{Assessment, Entry, Subject, assess, displayed_png, into_planes, run_command, shadow_maps};
