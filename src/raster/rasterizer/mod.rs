//! A tile-based software rasteriser for shadow maps, which follows Direct3D's rules.
//!
//! The vertex stage biases, projects and bins the casters' triangles. The fragment stage then fills each row of tiles
//! on its own thread, in draw order, so the result does not depend on the number of threads.

mod fragment;
mod fragment_stage;
mod projection;
mod shadow_map;
mod tile_mask;
mod triangle;
mod vertex_stage;
mod view;

pub use fragment::{Casting, Fragment};
pub use fragment_stage::{DepthShader, FragmentStage};
pub use projection::{CUBE_FACES, LightProjection, cube_face, light_axes};
pub use shadow_map::{DepthMap, ShadowMap};
pub use tile_mask::{MAX_KERNEL, TileMask};
pub use view::{RasterState, ShadowView};
