//! Reads skins: their joints, and the joints and weights of vertices.

use super::accessor::AccessorReader;
use super::file::GltfFile;
use super::nodes::SceneGraph;
use super::primitive::PrimitiveReader;
use super::schema::Index;
use crate::animation::Influences;
use crate::error::{Error, Result};
use crate::parallel;
use glam::{DMat4, Mat4};
use std::sync::Arc;

/// The node and the inverse bind matrix of each joint of skin `index`.
pub fn joints(file: &GltfFile, index: Index) -> Result<Vec<(usize, DMat4)>> {
    let skin = index.of(&file.root.skins, "skin")?;
    let inverse_binds =
        skin.inverse_bind_matrices.map(|index| AccessorReader::open(file, index, 16..=16)).transpose()?;
    if inverse_binds.as_ref().is_some_and(|matrices| matrices.count < skin.joints.len()) {
        return Err(Error::new(format!("skin {} has fewer inverse bind matrices than joints", index.0)));
    }
    let joint = |(number, joint): (usize, &Index)| {
        let stored = inverse_binds.as_ref().map(|matrices| Mat4::from_cols_array(&matrices.floats(number, [0.0; 16])));
        joint.of(&file.root.nodes, "node").map(|_| (joint.0, stored.unwrap_or_default().as_dmat4()))
    };
    skin.joints.iter().enumerate().map(joint).collect()
}

/// From the mesh's space to the world at rest, for each joint of skin `index`. `None` if one is not in the scene.
pub fn joint_transforms(file: &GltfFile, graph: &SceneGraph, index: Index) -> Result<Option<Arc<[DMat4]>>> {
    Ok(joints(file, index)?.into_iter().map(|(node, bind)| graph.world[node].map(|world| world * bind)).collect())
}

/// Those of `vertices` in `source`, under a skin with this many `joints`.
pub fn influences(source: &PrimitiveReader, vertices: &[u32], joints: usize) -> Result<Vec<Influences>> {
    let mut sets = Vec::new();
    let attribute = |name: &str, set: usize| source.attribute(&format!("{name}_{set}"), 4..=4);
    while let Some(set) = attribute("JOINTS", sets.len())?.zip(attribute("WEIGHTS", sets.len())?) {
        sets.push(set);
    }
    let influences = parallel::tabulate(vertices.len(), |index| {
        let mut influences = Influences::new();
        for (joints, weights) in &sets {
            let [joints, weights] = [joints, weights].map(|it| it.floats(vertices[index] as usize, [0.0; 4]));
            influences.extend((0..4).filter(|&at| weights[at] != 0.0).map(|at| (joints[at] as u32, weights[at])));
        }
        influences
    });
    match influences.iter().flatten().find(|(joint, _)| *joint as usize >= joints) {
        Some((joint, _)) => Err(Error::new(format!("there is no joint {joint}: the file has {joints}"))),
        None => Ok(influences),
    }
}
