//! Reading scenes and models.

pub mod gltf;
