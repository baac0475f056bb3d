//! The meshes, lights and cameras that an FBX scene shows.

use super::math::{affine, vector};
use crate::camera::Lens;
use crate::error::Result;
use crate::geometry::Mesh;
use crate::import::assembly::{Content, Item};
use crate::import::defaults::SUN_ANGLE;
use crate::import::polygons::{Corner, MeshBuilder};
use crate::light::{Light, LightKind};
use crate::limits;
use crate::scene::Shape;
use crate::spectrum::Color;
use glam::{DAffine3, DVec3, Vec2};
use indexmap::{IndexMap, IndexSet};
use std::collections::HashSet;
use std::f64::consts::PI;
use std::sync::Arc;
use ufbx::{ElementType, Exporter, LightDecay, LightType, Node, Scene};

/// Unreal's names for collision hulls.
const COLLIDERS: [&str; 4] = ["UCX_", "UBX_", "USP_", "UCP_"];

/// What was assumed or left out, with the names of the nodes.
pub type Notes = IndexMap<&'static str, Vec<String>>;

/// What is the same at every time.
pub struct Plan {
    /// The index of each node that is shown, and whether it moves.
    nodes: Vec<(usize, bool)>,
    has_animation: bool,
    /// The file's materials that are used, in the order of ours, with a mesh that uses each. `None` is the default one.
    pub materials: IndexMap<Option<u32>, u32>,
    lights_all_cast: bool,
}

/// The ids of the elements for which `take` has a curve.
pub fn animated_elements(take: &ufbx::AnimStack) -> HashSet<u32> {
    let properties = (&take.layers).into_iter().flat_map(|layer| &layer.anim_props);
    properties.filter(|it| it.anim_value.curves.iter().any(Option::is_some)).map(|it| it.element.element_id).collect()
}

impl Plan {
    pub fn new(scene: &Scene, take: Option<usize>, notes: &mut Notes) -> Self {
        let animated = take.map(|take| animated_elements(&scene.anim_stacks[take])).unwrap_or_default();
        let (mut nodes, mut materials) = (Vec::new(), IndexMap::new());
        let mut remark = |remark, node: &Node| notes.entry(remark).or_default().push(name(node).to_string());
        let has_content = |node: &&Node| node.mesh.is_some() || node.light.is_some() || node.camera.is_some();
        for node in (&scene.nodes).into_iter().filter(has_content) {
            if let Some(reason) = lineage(node).find_map(reason_to_omit) {
                remark(reason, node);
                continue;
            }
            nodes.push((
                node.element.typed_id as usize,
                lineage(node).any(|it| animated.contains(&it.element.element_id)),
            ));
            for (mesh, part) in node.mesh.iter().flat_map(|mesh| parts(mesh).map(move |part| (mesh, part))) {
                materials.entry(material_of(node, part)).or_insert(mesh.element.typed_id);
            }
            match node.light.as_ref().map(|light| (light.type_, light.decay)) {
                Some((LightType::Area | LightType::Volume, _)) => remark("these lights are taken as points", node),
                Some((LightType::Point | LightType::Spot, decay)) if decay != LightDecay::Quadratic => {
                    remark("these lights are given an inverse-square falloff from 1 m", node);
                }
                _ => {}
            }
            if node.mesh.as_ref().is_some_and(|mesh| mesh.vertex_color.exists) {
                remark("vertex colours are ignored, since they are usually masks", node);
            }
        }
        let lamps = || nodes.iter().map(|&(node, _)| &scene.nodes[node]).filter(|node| node.light.is_some());
        let lights_all_cast = !lamps().flat_map(|node| &node.light).any(|light| light.cast_shadows);
        lamps()
            .filter(|_| lights_all_cast)
            .for_each(|node| remark("no light was set to cast shadows, so all do", node));
        Self { nodes, has_animation: !animated.is_empty(), materials, lights_all_cast }
    }

    /// Of `scene` or of a pose of it.
    pub fn items(&self, scene: &Scene, only_deformed: bool) -> Result<Vec<Item>> {
        let deforms = |mesh: &ufbx::Mesh| {
            self.has_animation && !(mesh.skin_deformers.is_empty() && mesh.blend_deformers.is_empty())
        };
        let shown = self.nodes.iter().filter_map(|&(node, _)| scene.nodes[node].mesh.as_deref());
        let used: IndexSet<u32> = shown.map(|mesh| mesh.element.typed_id).collect();
        let triangles = used.iter().map(|&mesh| scene.meshes[mesh as usize].num_triangles).sum();
        limits::check(triangles, limits::TRIANGLES, "triangles")?;
        let mut meshes = Vec::new();
        for mesh in used.iter().map(|&mesh| &scene.meshes[mesh as usize]) {
            let build = |part| if only_deformed && !deforms(mesh) { Ok(Mesh::default()) } else { build(mesh, part) };
            let built = parts(mesh).map(|part| build(part).map(Arc::new)).collect::<Result<Vec<_>>>();
            meshes.push(built.map_err(|error| error.within(format_args!("the mesh `{}`", mesh.element.name)))?);
        }
        let mut items = Vec::new();
        for (node, moves) in self.nodes.iter().map(|&(node, moves)| (&scene.nodes[node], moves)) {
            let mut add = |transform, content| items.push(Item { name: name(node), transform, moves, content });
            if let Some((mesh, built)) =
                node.mesh.as_ref().and_then(|it| Some((it, &meshes[used.get_index_of(&it.element.typed_id)?])))
            {
                let is_on = |key| mesh.element.props.find_prop(key).is_none_or(|property| property.value_int != 0);
                let transform =
                    if mesh.skinned_is_local { affine(&node.geometry_to_world) } else { DAffine3::IDENTITY };
                for (part, own) in parts(mesh).zip(built) {
                    add(
                        transform,
                        Content::Surface {
                            shape: Shape::Mesh(own.clone()),
                            material: self.materials.get_index_of(&material_of(node, part)).unwrap_or_default(),
                            deforms: deforms(mesh),
                            cast_shadows: is_on("Casts Shadows"),
                            camera_visible: is_on("Primary Visibility"),
                        },
                    );
                }
            }
            if let Some(own) = node.light.as_ref().filter(|light| light.cast_light) {
                let light = Light {
                    cast_shadows: own.cast_shadows || self.lights_all_cast,
                    ..light(own, is_from_blender(scene))
                };
                add(affine(&node.node_to_world), Content::Light(light.into()));
            }
            if let Some(camera) = &node.camera {
                let lens = match camera.projection_mode {
                    ufbx::ProjectionMode::Perspective => Lens::Perspective { fov: camera.field_of_view_deg.y },
                    ufbx::ProjectionMode::Orthographic => Lens::Orthographic { height: camera.orthographic_size.y },
                };
                add(affine(&node.node_to_world), Content::Camera { lens, aspect: camera.aspect_ratio });
            }
            limits::check(items.len(), limits::OBJECTS, "objects and instances")?;
        }
        Ok(items)
    }
}

pub fn is_from_blender(scene: &Scene) -> bool {
    matches!(scene.metadata.exporter, Exporter::BlenderBinary | Exporter::BlenderAscii)
}

fn name(node: &Node) -> Arc<str> {
    format!("{:.200}", &*node.element.name).into()
}

/// The node and its ancestors.
fn lineage(node: &Node) -> impl Iterator<Item = &Node> {
    std::iter::successors(Some(node), |node| node.parent.as_deref())
}

fn reason_to_omit(node: &Node) -> Option<&'static str> {
    let group = node.parent.as_deref().filter(|parent| parent.attrib_type == ElementType::LodGroup);
    let is_first = group.map(|group| group.children[0].element.typed_id == node.element.typed_id);
    let name = node.element.name.to_uppercase();
    // Unity makes a group of siblings that end in `_LOD0`, `_LOD1` and so on.
    let level = name.rsplit_once("_LOD").and_then(|(_, level)| level.parse::<u8>().ok());
    let siblings = || node.parent.iter().flat_map(|parent| &parent.children);
    let is_coarser =
        level.is_some_and(|level| level > 0) && siblings().any(|it| it.element.name.to_uppercase().ends_with("_LOD0"));
    match is_first {
        Some(true) => None,
        _ if is_first.is_some() || is_coarser => Some("lower levels of detail are left out"),
        _ if !node.visible => Some("hidden nodes are left out"),
        _ if COLLIDERS.iter().any(|prefix| name.starts_with(prefix)) => Some("collision hulls are left out"),
        _ => None,
    }
}

fn parts(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::MeshPart> {
    mesh.material_parts.iter().filter(|part| part.num_triangles > 0)
}

/// Each instance of a mesh may have its own materials.
fn material_of(node: &Node, part: &ufbx::MeshPart) -> Option<u32> {
    node.materials.get(part.index as usize).map(|material| material.element.typed_id)
}

fn build(mesh: &ufbx::Mesh, part: &ufbx::MeshPart) -> Result<Mesh> {
    let corner = |index: usize| Corner {
        position: vector(mesh.skinned_position[index]).as_vec3(),
        normal: mesh.vertex_normal.exists.then(|| vector(mesh.skinned_normal[index]).as_vec3()),
        uvs: [0, 1].map(|set| {
            let uvs = mesh.uv_sets.get(set).map(|set| &set.vertex_uv).filter(|uvs| uvs.exists);
            uvs.map(|uvs| Vec2::new(uvs[index].x as f32, uvs[index].y as f32))
        }),
        color: None,
    };
    let mut builder = MeshBuilder::default();
    for face in part.face_indices.iter().map(|&face| mesh.faces[face as usize]) {
        builder.add_face((face.index_begin as usize..(face.index_begin + face.num_indices) as usize).map(corner))?;
    }
    Ok(builder.finish())
}

/// FBX has no unit of light. Blender writes watts; elsewhere 1 makes a white surface white.
fn light(source: &ufbx::Light, is_from_blender: bool) -> Light {
    let (position, direction) = (DVec3::ZERO, vector(source.local_direction).normalize_or(DVec3::NEG_Y));
    let half = |angle: f64, most: f64| if angle > 0.0 { (angle / 2.0).min(most) } else { 0.0 };
    let outer_angle = half(source.outer_angle.max(source.inner_angle), 90.0).max(0.1);
    let kind = match source.type_ {
        LightType::Directional => LightKind::Sun { direction, angle: SUN_ANGLE },
        LightType::Spot => LightKind::Spot {
            position,
            radius: 0.0,
            direction,
            inner_angle: half(source.inner_angle, outer_angle),
            outer_angle,
        },
        _ => LightKind::Point { position, radius: 0.0 },
    };
    let unit = match (is_from_blender, source.type_) {
        (true, LightType::Directional) => 1.0,
        (true, _) => 1.0 / (4.0 * PI),
        _ => PI,
    };
    Light::new(
        kind,
        Color::Rgb(vector(source.color).max(DVec3::ZERO).as_vec3()),
        (source.intensity * unit).max(0.0) as f32,
    )
}
