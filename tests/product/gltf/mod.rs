//! glTF in, and GLB out.

mod animation;
mod compression;
mod export;
mod geometry;
mod materials;
pub mod model;
mod refusals;
mod rig;
