//! What changes with time: keyframe tracks, node hierarchies, skins and morph targets.

mod deformer;
mod motion;
mod pose;
mod rig;
mod skin;
mod track;

pub use deformer::{Deformer, Skin, VertexData};
pub use motion::{KeyedPath, Motion, NodeMotion, Poser};
pub use pose::{Animation, RigPose};
pub use rig::{Channel, Property, Rig, RigNode};
pub use skin::{Influences, SkinPose};
pub use track::{Interpolation, Track};
