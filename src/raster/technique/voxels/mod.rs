//! Voxel cone tracing (Crassin et al. 2011) for translucent casters, over shadow maps for opaque ones.

mod grid;
mod renderer;
mod volume;
mod voxelize;

pub use renderer::VoxelTechnique;
pub use volume::MarchMode;
