//! Builds the meshes and materials of a [`DrawPlan`], and instances them.

use super::animation::Animator;
use super::diagnostics::Diagnostics;
use super::file::GltfFile;
use super::materials;
use super::nodes::{self, SceneGraph, SceneNode};
use super::plan::{DrawPlan, MeshPart};
use super::skin;
use super::textures::TextureCache;
use crate::animation::{NodeMotion, SkinPose};
use crate::error::Result;
use crate::geometry::{Bounds, Mesh};
use crate::import::budget::DecodeBudgets;
use crate::import::defaults::default_material;
use crate::material::Material;
use crate::parallel;
use crate::scene::{Description, Object, Shape};
use glam::DAffine3;
use indexmap::IndexMap;
use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

/// The materials and objects of the scene, and the image files that were read for them.
pub fn build(
    file: &GltfFile,
    graph: &SceneGraph,
    (budgets, animator): (&DecodeBudgets, Option<&Animator>),
    diagnostics: &mut Diagnostics,
) -> Result<Description> {
    let plan = DrawPlan::new(file, graph, &budgets.geometry, diagnostics)?;
    // The materials in use, in the file's order, after the default one.
    let in_use: HashSet<_> = parts(&plan).map(|part| part.material).collect();
    let all = std::iter::once(None).chain((0..file.root.materials.len()).map(Some));
    let mut vertex_alpha: IndexMap<_, f32> =
        all.filter(|index| in_use.contains(index)).map(|index| (index, 1.0)).collect();
    let used: Vec<_> = vertex_alpha.keys().flatten().map(|&index| &file.root.materials[index]).collect();
    let textures = TextureCache::load(file, &used, &budgets.textures, diagnostics)?;
    let poses = poses(file, &plan, graph, diagnostics)?;
    let meshes = build_meshes(file, &plan, &poses, diagnostics)?;

    let least_alpha: Vec<f32> = meshes.iter().map(|mesh| mesh.colors.iter().map(|c| c.w).fold(1.0, f32::min)).collect();
    for part in parts(&plan) {
        vertex_alpha.entry(part.material).and_modify(|least| *least = least.min(least_alpha[part.spec]));
    }
    let mut description = Description::default();
    for (&index, &alpha) in &vertex_alpha {
        description.materials.push(match index {
            Some(index) => materials::convert(&file.root.materials[index], index, alpha, &textures, diagnostics)?,
            None => grey(diagnostics),
        });
    }
    let bounds = parallel::map(&meshes, |mesh| Bounds::of(mesh.positions.iter().copied()));
    let placer = NodePlacer { file, meshes, bounds, poses, materials: vertex_alpha.into_keys().zip(0..).collect() };
    for (visit, parts) in &plan.drawn {
        let node = (visit.node, placer.poses.contains_key(&visit.node));
        let motion = |part: &MeshPart| {
            animator.map_or(Ok(None), |it| it.mesh_motion(file, node, &plan.specs[part.spec].0, &budgets.geometry))
        };
        let motions = parts.iter().map(motion).collect::<Result<Vec<_>>>();
        let placed = motions.and_then(|motions| placer.place(visit, (parts, &motions), &mut description.objects));
        placed.map_err(|error| error.within(format!("node {}", visit.node)))?;
    }
    Ok(Description { sources: textures.files, ..description })
}

fn parts(plan: &DrawPlan) -> impl Iterator<Item = &MeshPart> {
    plan.drawn.iter().flat_map(|(_, parts)| parts.iter())
}

/// glTF's own default is a rough white metal, which shows little under a single sun.
fn grey(diagnostics: &mut Diagnostics) -> Material {
    diagnostics.note("primitives with no material are matte 0.8 grey");
    default_material("default")
}

/// The pose of each skinned node.
fn poses(
    file: &GltfFile,
    plan: &DrawPlan,
    graph: &SceneGraph,
    diagnostics: &mut Diagnostics,
) -> Result<HashMap<usize, SkinPose>> {
    let (mut skins, mut poses) = (HashMap::new(), HashMap::new());
    for (visit, _) in &plan.drawn {
        let Some(skin) = file.root.nodes[visit.node].skin else { continue };
        let joints = match skins.entry(skin) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => unknown.insert(skin::joint_transforms(file, graph, skin)?),
        };
        match joints {
            Some(joints) => drop(poses.insert(visit.node, SkinPose::new(joints.clone(), visit.world))),
            None => diagnostics.warn(format!("skin {} has joints outside the scene, and is ignored", skin.0)),
        }
    }
    Ok(poses)
}

fn build_meshes(
    file: &GltfFile,
    plan: &DrawPlan,
    poses: &HashMap<usize, SkinPose>,
    diagnostics: &mut Diagnostics,
) -> Result<Vec<Arc<Mesh>>> {
    let built = parallel::map(&plan.specs, |(spec, number)| {
        let pose = spec.skinned.and_then(|node| poses.get(&node));
        spec.build(file, pose).map_err(|error| match &file.root.meshes[*number].name {
            Some(name) => error.within(format!("mesh `{name}`")),
            None => error.within(format!("mesh {number}")),
        })
    });
    // The first error in order is reported, whatever the number of threads.
    let gather = |built: Result<(Mesh, Diagnostics)>| {
        let (mesh, more) = built?;
        diagnostics.extend(more);
        Ok(Arc::new(mesh))
    };
    built.into_iter().map(gather).collect()
}

struct NodePlacer<'a> {
    file: &'a GltfFile<'a>,
    meshes: Vec<Arc<Mesh>>,
    bounds: Vec<Bounds>,
    poses: HashMap<usize, SkinPose>,
    /// From the file's number for a material to ours.
    materials: HashMap<Option<usize>, usize>,
}

impl NodePlacer<'_> {
    fn place(
        &self,
        visit: &SceneNode,
        (parts, motions): (&[MeshPart], &[Option<NodeMotion>]),
        objects: &mut Vec<Object>,
    ) -> Result<()> {
        let root = self.file.root;
        let node = &root.nodes[visit.node];
        let name = node.name.as_ref().or_else(|| root.meshes.get(node.mesh?.0)?.name.as_ref());
        let name: Arc<str> = name.map_or_else(|| format!("node_{}", visit.node), |name| format!("{name:.200}")).into();
        let world = self.poses.get(&visit.node).map_or(visit.world, |pose| DAffine3::from_translation(pose.origin));
        for inner in nodes::instances(self.file, node)? {
            let transform = world * inner;
            for (part, motion) in
                parts.iter().zip(motions).filter(|(part, _)| !self.meshes[part.spec].triangles.is_empty())
            {
                nodes::check_coordinates(transform, self.bounds[part.spec])?;
                let shape = Shape::Mesh(self.meshes[part.spec].clone());
                let mut object = Object::new(shape, self.materials[&part.material], transform);
                object.name = name.clone();
                object.motion = motion.clone().map(|motion| Arc::new(NodeMotion { inner, ..motion }));
                object.has_single_sided_faces = part.material.is_none_or(|index| !root.materials[index].double_sided);
                if let Some(extras) = &node.extras.0 {
                    (object.cast_shadows, object.camera_visible) = (extras.cast_shadows, extras.camera_visible);
                    object.priority = extras.priority;
                }
                objects.push(object);
            }
        }
        Ok(())
    }
}
