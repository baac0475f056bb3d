//! Linear blend skinning.

use crate::parallel;
use glam::{DAffine3, DMat3, DMat4, DVec3, Vec3};
use smallvec::SmallVec;
use std::sync::Arc;

/// The joints that move one vertex, with their weights.
pub type Influences = SmallVec<[(u32, f32); 4]>;

pub struct SkinPose {
    /// From the mesh's space to the model's, for each joint.
    pub joints: Arc<[DMat4]>,
    /// The node's transform, used only for vertices without weights.
    unweighted: DMat4,
    /// Subtracted from skinned positions, so that they keep their precision far from the world's origin.
    pub origin: DVec3,
    /// Whether the node's transform mirrors, which reverses the winding.
    pub mirrored: bool,
}

impl SkinPose {
    pub fn new(joints: Arc<[DMat4]>, node: DAffine3) -> Self {
        let origin = joints.first().map_or(node.translation, |joint| joint.w_axis.truncate());
        Self { joints, unweighted: node.into(), origin, mirrored: node.matrix3.determinant() < 0.0 }
    }

    /// Moves `positions` and any `normals`. Every joint of `influences` must exist.
    pub fn apply(&self, influences: &[Influences], positions: &mut [Vec3], normals: &mut [Vec3]) {
        parallel::update(positions, |vertex, position| {
            *position = (self.blend(&influences[vertex]).transform_point3(position.as_dvec3()) - self.origin).as_vec3();
        });
        parallel::update(normals, |vertex, normal| {
            let for_normals = DMat3::from_mat4(self.blend(&influences[vertex])).inverse().transpose();
            *normal = (for_normals * normal.as_dvec3()).normalize_or_zero().as_vec3();
        });
    }

    fn blend(&self, influences: &Influences) -> DMat4 {
        let (mut sum, mut total) = (DMat4::ZERO, 0.0);
        for &(joint, weight) in influences {
            sum += self.joints[joint as usize] * f64::from(weight);
            total += f64::from(weight);
        }
        if total == 0.0 { self.unweighted } else { sum / total }
    }
}
