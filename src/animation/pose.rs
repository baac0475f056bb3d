//! What any model's animation gives at one time.

use crate::error::Result;
use crate::geometry::Mesh;
use glam::DAffine3;
use std::collections::HashMap;
use std::sync::Arc;

/// By the nodes' indices.
#[derive(Default)]
pub struct RigPose {
    pub world: Vec<DAffine3>,
    pub morph_weights: HashMap<usize, Vec<f64>>,
    /// The meshes that the animation has deformed by itself.
    pub meshes: HashMap<usize, Arc<Mesh>>,
}

pub trait Animation: std::fmt::Debug + Send + Sync {
    fn pose(&self, seconds: f64) -> Result<RigPose>;
}
