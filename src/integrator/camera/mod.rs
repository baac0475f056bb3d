//! Path tracing from the camera.

mod equiangular;
mod irradiance;
mod nee;
mod pass;
mod path;
mod receiver;
mod reusable;
mod reuse;
mod tile;

pub use pass::{CameraPass, PathReuse, SampleCounts, TILE};
pub use receiver::shade_receiver;
pub use tile::{FLIGHT_COST, PixelSums, SHADOW_RAY_COST};
