//! The node hierarchy: which nodes are in the scene, and the world transforms of nodes and instances.

use super::accessor::AccessorReader;
use super::diagnostics::Diagnostics;
use super::file::GltfFile;
use super::schema::scene::Node;
use super::schema::{Index, Root};
use crate::error::{Error, Result};
use crate::geometry::Bounds;
use crate::limits;
use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4, Vec3};

pub struct SceneGraph {
    /// For each node of the file, its transform if it is in the scene.
    pub world: Vec<Option<DAffine3>>,
    /// The scene's nodes, depth first.
    pub nodes: Vec<SceneNode>,
}

#[derive(Clone, Copy)]
pub struct SceneNode {
    pub node: usize,
    pub parent: Option<usize>,
    pub world: DAffine3,
    pub visible: bool,
}

impl SceneGraph {
    /// glTF's nodes form trees, so a second visit is an error. That rules out cycles and exponential expansion.
    pub fn walk(root: &Root, diagnostics: &mut Diagnostics) -> Result<Self> {
        let mut graph = Self { world: vec![None; root.nodes.len()], nodes: Vec::new() };
        let tops = top_nodes(root, diagnostics)?;
        let mut path = vec![(tops.iter(), DAffine3::IDENTITY, true, None)];
        while let Some((siblings, parent, visible, above)) = path.last_mut() {
            let Some(&index) = siblings.next() else {
                path.pop();
                continue;
            };
            let above = *above;
            let node = index.of(&root.nodes, "node")?;
            let world = local_transform(node).map(|local| *parent * local);
            let world = world.and_then(|world| check_coordinates(world, Bounds::of([Vec3::ZERO])).map(|()| world));
            let world = world.map_err(|error| error.within(format!("node {}", index.0)))?;
            if graph.world[index.0].replace(world).is_some() {
                return Err(not_a_tree(index.0));
            }
            let visible = *visible && node.extensions.visibility.as_ref().and_then(|it| it.visible).unwrap_or(true);
            if path.len() > limits::GLTF_NESTING {
                return Err(Error::limit(format!("its nodes nest deeper than the limit of {}", limits::GLTF_NESTING)));
            }
            graph.nodes.push(SceneNode { node: index.0, parent: above, world, visible });
            path.push((node.children.iter(), world, visible, Some(index.0)));
        }
        Ok(graph)
    }
}

fn not_a_tree(node: usize) -> Error {
    Error::new(format!("node {node} is in a cycle or has two parents"))
        .with_fix("nodes must form trees; to repeat a mesh, name it in several nodes")
}

fn top_nodes(root: &Root, diagnostics: &mut Diagnostics) -> Result<Vec<Index>> {
    if root.scene.is_some() || !root.scenes.is_empty() {
        let chosen = root.scene.unwrap_or_default();
        if root.scenes.len() > 1 {
            diagnostics.note(format!("of its {} scenes, number {} is used", root.scenes.len(), chosen.0));
        }
        return Ok(chosen.of(&root.scenes, "scene")?.nodes.clone());
    }
    diagnostics.note("it has no scene, so all of its nodes are used");
    let children: std::collections::HashSet<_> = root.nodes.iter().flat_map(|node| &node.children).collect();
    let tops: Vec<_> = (0..root.nodes.len()).map(Index).filter(|node| !children.contains(node)).collect();
    if tops.is_empty() && !root.nodes.is_empty() { Err(not_a_tree(0)) } else { Ok(tops) }
}

fn local_transform(node: &Node) -> Result<DAffine3> {
    let Some(columns) = &node.matrix else {
        return Ok(compose(node.scale.unwrap_or([1.0; 3]), node.rotation, node.translation));
    };
    let matrix = DMat4::from_cols_array(columns);
    if !matrix.row(3).abs_diff_eq(DVec4::W, 1e-4) {
        return Err(Error::new("the last row of its matrix is not 0, 0, 0, 1").with_fix("list it column by column"));
    }
    Ok(DAffine3::from_mat4(matrix))
}

/// A node's transform, and that as the scale, rotation and translation that an animation replaces.
pub fn local_parts(node: &Node) -> Result<(DAffine3, (DVec3, DQuat, DVec3))> {
    let local = local_transform(node)?;
    let stated = (node.scale.unwrap_or([1.0; 3]).into(), quaternion(node.rotation), node.translation.into());
    Ok((local, if node.matrix.is_some() { local.to_scale_rotation_translation() } else { stated }))
}

/// An all-zero quaternion is taken as the identity.
fn quaternion(rotation: [f64; 4]) -> DQuat {
    if rotation == [0.0; 4] { DQuat::IDENTITY } else { DQuat::from_array(rotation).normalize() }
}

fn compose(scale: [f64; 3], rotation: [f64; 4], translation: [f64; 3]) -> DAffine3 {
    DAffine3::from_scale_rotation_translation(DVec3::from(scale), quaternion(rotation), DVec3::from(translation))
}

/// Refuses a `transform` that is not finite, or that moves `bounds` past the coordinate limit.
pub fn check_coordinates(transform: DAffine3, bounds: Bounds) -> Result<()> {
    let half = bounds.size().as_dvec3() / 2.0;
    let reach = transform.transform_point3(bounds.centre().as_dvec3()).abs() + transform.matrix3.abs() * half;
    if reach.cmple(DVec3::splat(limits::COORDINATE)).all() && transform.matrix3.as_mat3().is_finite() {
        return Ok(());
    }
    Err(Error::new(format!("it is NaN, infinite or past the limit of {:e} m from the origin", limits::COORDINATE)))
}

const INSTANCE_ATTRIBUTES: [(&str, usize); 3] = [("SCALE", 3), ("ROTATION", 4), ("TRANSLATION", 3)];

/// How many times `node` says that its mesh is drawn.
pub fn instance_count(root: &Root, node: &Node) -> Result<usize> {
    let accessors = node.extensions.instancing.iter().flat_map(|instancing| instancing.attributes.values());
    let counts = accessors.map(|index| Ok(index.of(&root.accessors, "accessor")?.count.0));
    match counts.collect::<Result<Vec<_>>>()?.as_slice() {
        [] => Ok(1),
        [count, others @ ..] if others.iter().all(|other| other == count) => Ok(*count),
        _ => Err(Error::new("its instance attributes differ in length")),
    }
}

/// The transform of each instance of `node`, within the node.
pub fn instances(file: &GltfFile, node: &Node) -> Result<Vec<DAffine3>> {
    let Some(instancing) = &node.extensions.instancing else { return Ok(vec![DAffine3::IDENTITY]) };
    let [scales, rotations, translations] = INSTANCE_ATTRIBUTES.map(|(name, width)| {
        instancing.attributes.get(name).map(|&index| AccessorReader::open(file, index, width..=width)).transpose()
    });
    let (scales, rotations, translations) = (scales?, rotations?, translations?);
    let place = |i| compose(entry(&scales, i, 1.0), entry(&rotations, i, 0.0), entry(&translations, i, 0.0));
    Ok((0..instance_count(file.root, node)?).map(place).collect())
}

fn entry<const N: usize>(accessor: &Option<AccessorReader>, index: usize, absent: f32) -> [f64; N] {
    accessor.as_ref().map_or([absent; N], |accessor| accessor.floats(index, [absent; N])).map(f64::from)
}
