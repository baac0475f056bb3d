//! Deforms a mesh by its morph targets, and then by its skin.

use super::pose::RigPose;
use super::skin::{Influences, SkinPose};
use crate::parallel;
use glam::{DAffine3, DMat4, Vec3};

/// One entry for each vertex, or no normals.
#[derive(Debug, Clone)]
pub struct VertexData {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
}

#[derive(Debug)]
pub struct Skin {
    /// Each joint's node, and its inverse bind matrix.
    pub joints: Vec<(usize, DMat4)>,
    pub influences: Vec<Influences>,
}

#[derive(Debug)]
pub struct Deformer {
    pub base: VertexData,
    /// Offsets from the base.
    pub targets: Vec<VertexData>,
    pub skin: Option<Skin>,
}

impl Deformer {
    /// The vertices of the mesh at `node`, and the transform from their space to the model's.
    pub(super) fn apply(&self, pose: &RigPose, node: usize) -> (VertexData, DAffine3) {
        let (mut data, mut transform) = (self.base.clone(), pose.world[node]);
        let weights = pose.morph_weights.get(&node).into_iter().flatten();
        for (target, &weight) in self.targets.iter().zip(weights).filter(|(_, weight)| **weight != 0.0) {
            for (values, offsets) in [(&mut data.positions, &target.positions), (&mut data.normals, &target.normals)] {
                parallel::update(values, |vertex, value| *value += offsets[vertex] * weight as f32);
            }
        }
        parallel::update(&mut data.normals, |_, normal| *normal = normal.normalize_or_zero());
        if let Some(Skin { joints, influences }) = &self.skin {
            let skin = SkinPose::new(joints.iter().map(|&(joint, bind)| pose.world[joint] * bind).collect(), transform);
            skin.apply(influences, &mut data.positions, &mut data.normals);
            transform = DAffine3::from_translation(skin.origin);
        }
        (data, transform)
    }
}
