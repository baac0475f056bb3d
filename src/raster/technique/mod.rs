//! The three ways to compute a shadow, behind one trait: shadow maps, voxels and rays.

mod context;
mod interface;
mod maps;
mod rays;
mod voxels;

pub use context::RasterContext;
pub use interface::{ImageSink, LightMaps, MapArrays, MapInfo, ShadowRenderer, Technique};
pub use maps::{
    CascadeRange, EngineMaps, EngineModel, Lookup, MapMethod, MapSelector, MapTechnique, ReceiverLookup, ShadowMethod,
    ShadowShader,
};
pub use rays::{RayQuery, RayTechnique};
pub use voxels::{MarchMode, VoxelTechnique};
