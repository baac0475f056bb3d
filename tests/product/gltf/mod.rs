//! glTF in, and GLB out.

mod compression;
mod export;
mod geometry;
mod materials;
mod model;
mod refusals;
mod rig;
