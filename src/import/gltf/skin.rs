//! Linear blend skinning, in the nodes' rest pose.

use super::accessor::AccessorReader;
use super::file::GltfFile;
use super::nodes::SceneGraph;
use super::primitive::PrimitiveReader;
use super::schema::Index;
use crate::error::{Error, Result};
use crate::parallel;
use glam::{DAffine3, DMat3, DMat4, DVec3, Mat4, Vec3};
use std::sync::Arc;

/// From the mesh's space to the world, for each joint of skin `index`. `None` if one is not in the scene.
pub fn joint_transforms(file: &GltfFile, graph: &SceneGraph, index: Index) -> Result<Option<Arc<[DMat4]>>> {
    let skin = index.of(&file.root.skins, "skin")?;
    let inverse_binds =
        skin.inverse_bind_matrices.map(|index| AccessorReader::open(file, index, 16..=16)).transpose()?;
    if inverse_binds.as_ref().is_some_and(|matrices| matrices.count < skin.joints.len()) {
        return Err(Error::new(format!("skin {} has fewer inverse bind matrices than joints", index.0)));
    }
    let transform = |(number, joint): (usize, &Index)| {
        let stored = inverse_binds.as_ref().map(|matrices| Mat4::from_cols_array(&matrices.floats(number, [0.0; 16])));
        Ok(joint.of(&graph.world, "node")?.map(|world| world * stored.unwrap_or_default().as_dmat4()))
    };
    skin.joints.iter().enumerate().map(transform).collect()
}

pub struct SkinPose {
    joints: Arc<[DMat4]>,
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

    /// Moves `positions` and any `normals`, which are those of `vertices` in `source`.
    pub fn apply(
        &self,
        source: &PrimitiveReader,
        vertices: &[u32],
        positions: &mut [Vec3],
        normals: &mut [Vec3],
    ) -> Result<()> {
        let mut sets = Vec::new();
        let attribute = |name: &str, set: usize| source.attribute(&format!("{name}_{set}"), 4..=4);
        while let Some(set) = attribute("JOINTS", sets.len())?.zip(attribute("WEIGHTS", sets.len())?) {
            sets.push(set);
        }
        const BLOCK: usize = 1 << 10;
        let mut normals = normals.chunks_mut(BLOCK);
        let blocks = vertices.chunks(BLOCK).zip(positions.chunks_mut(BLOCK));
        let blocks = blocks.map(|(vertices, positions)| (vertices, positions, normals.next().unwrap_or_default()));
        let posed = parallel::map(blocks, |(vertices, positions, normals)| {
            for (index, (&vertex, position)) in vertices.iter().zip(positions).enumerate() {
                let transform = self.blend(&sets, vertex)?;
                *position = (transform.transform_point3(position.as_dvec3()) - self.origin).as_vec3();
                if let Some(normal) = normals.get_mut(index) {
                    let for_normals = DMat3::from_mat4(transform).inverse().transpose();
                    *normal = (for_normals * normal.as_dvec3()).normalize_or_zero().as_vec3();
                }
            }
            Ok(())
        });
        posed.into_iter().collect()
    }

    fn blend(&self, sets: &[(AccessorReader, AccessorReader)], vertex: u32) -> Result<DMat4> {
        let (mut sum, mut total) = (DMat4::ZERO, 0.0);
        for (joints, weights) in sets {
            let [joints, weights] = [joints, weights].map(|accessor| accessor.floats(vertex as usize, [0.0; 4]));
            for (joint, weight) in joints.into_iter().zip(weights.map(f64::from)).filter(|(_, weight)| *weight != 0.0) {
                sum += *Index(joint as usize).of(&self.joints, "joint")? * weight;
                total += weight;
            }
        }
        Ok(if total == 0.0 { self.unweighted } else { sum / total })
    }
}
