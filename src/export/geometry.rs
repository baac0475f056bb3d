//! Objects as nodes. Those that share a mesh share it in the file too.

use super::glb::GlbBuilder;
use super::materials::{MaterialTable, MaterialVariant};
use crate::geometry::{Bounds, Mesh};
use crate::scene::{Description, Object, Shape};
use glam::{DAffine3, DMat3, DVec3, Vec2, Vec3, Vec4};
use indexmap::IndexSet;
use serde_json::{Value, json};
use std::collections::HashMap;

const SPHERE_RINGS: u32 = 96;

const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

/// A mesh's address, and the bits of the matrix that has been applied to its vertices.
type MeshKey = (*const Mesh, Option<[u64; 9]>);

/// A mesh in the file, before it has a material.
struct StoredMesh {
    primitive: Value,
    vertices: usize,
    smallest_extent: f32,
    vertex_alpha: bool,
}

pub fn add(glb: &mut GlbBuilder, materials: &mut MaterialTable, scene: &Description) {
    let sphere = Mesh::sphere(SPHERE_RINGS);
    let mut stored: HashMap<MeshKey, StoredMesh> = HashMap::new();
    let mut meshes: HashMap<(MeshKey, usize), usize> = HashMap::new();
    for object in &scene.objects {
        let mesh = match &object.shape {
            Shape::Mesh(mesh) if mesh.triangles.is_empty() => continue,
            Shape::Mesh(mesh) => mesh,
            Shape::Sphere => {
                glb.unsupported("true spheres: they are smooth meshes", &object.name);
                &sphere
            }
        };
        let (mut node, baked) = node(glb, object);
        let key = (std::ptr::from_ref(mesh), baked.map(|matrix| matrix.to_cols_array().map(f64::to_bits)));
        let stored = stored.entry(key).or_insert_with(|| match baked {
            Some(matrix) => store(glb, &mesh.transformed(DAffine3::from_mat3(matrix))),
            None => store(glb, mesh),
        });
        let mesh = meshes.entry((key, object.material)).or_insert_with(|| {
            let material = &scene.materials[object.material];
            let variant = MaterialVariant::new(object.material, material, stored.smallest_extent, stored.vertex_alpha);
            let (material, uv_sets) = materials.add(glb, material, variant);
            stored.provide_uv_sets(glb, uv_sets);
            let mut primitive = stored.primitive.clone();
            primitive["material"] = material.into();
            glb.push("meshes", json!({"primitives": [primitive]}))
        });
        node["mesh"] = (*mesh).into();
        glb.push("nodes", node);
    }
}

/// The node of `object`. A node cannot hold a shear or a singular matrix, so that is returned to be baked in.
fn node(glb: &mut GlbBuilder, object: &Object) -> (Value, Option<DMat3>) {
    let DAffine3 { matrix3, translation } = object.transform;
    let mut node =
        json!({"name": (!object.name.is_empty()).then_some(&*object.name), "translation": translation.to_array()});
    let &Object { priority, cast_shadows, camera_visible, .. } = object;
    if priority != 0 || !cast_shadows || !camera_visible {
        glb.unsupported("`priority`, `cast_shadows` or `camera_visible`: they are only in the extras", &object.name);
        node["extras"]["shadowref"] =
            json!({"priority": priority, "cast_shadows": cast_shadows, "camera_visible": camera_visible});
    }
    let [x, y, z] = [0, 1, 2].map(|axis| matrix3.col(axis).normalize());
    if matrix3.determinant() == 0.0 || ![x.dot(y), y.dot(z), z.dot(x)].iter().all(|cosine| cosine.abs() < 1e-6) {
        return (node, Some(matrix3));
    }
    let (scale, rotation, _) = object.transform.to_scale_rotation_translation();
    node["scale"] = json!(scale.to_array());
    node["rotation"] = json!(rotation.normalize().to_array());
    (node, None)
}

fn store(glb: &mut GlbBuilder, mesh: &Mesh) -> StoredMesh {
    if mesh.normals.is_empty() || mesh.normals.iter().any(|normal| normal.try_normalize().is_none()) {
        return store(glb, &with_face_normals(mesh));
    }
    let Bounds { min, max } = Bounds::of(mesh.positions.iter().copied());
    let mut positions = floats(glb, &mesh.positions, Vec3::into);
    (positions["min"], positions["max"]) = (json!(min.to_array()), json!(max.to_array()));
    let attributes = [
        ("POSITION", positions),
        ("NORMAL", floats(glb, &mesh.normals, |normal| normal.normalize().to_array())),
        ("TEXCOORD_0", floats(glb, &mesh.uvs[0], Vec2::into)),
        ("TEXCOORD_1", floats(glb, &mesh.uvs[1], Vec2::into)),
        ("COLOR_0", floats(glb, &mesh.colors, |color| color.clamp(Vec4::ZERO, Vec4::ONE).to_array())),
    ];
    let corners = mesh.triangles.as_flattened();
    let view = glb.view(corners.iter().flat_map(|corner| corner.to_le_bytes()), Some(ELEMENT_ARRAY_BUFFER));
    let indices = json!({"bufferView": view, "componentType": UNSIGNED_INT, "count": corners.len(), "type": "SCALAR"});
    let mut primitive = json!({"indices": glb.push("accessors", indices)});
    for (name, accessor) in attributes.into_iter().filter(|(_, accessor)| !accessor.is_null()) {
        primitive["attributes"][name] = glb.push("accessors", accessor).into();
    }
    let vertex_alpha = mesh.has_vertex_alpha();
    StoredMesh { primitive, vertices: mesh.positions.len(), smallest_extent: (max - min).min_element(), vertex_alpha }
}

impl StoredMesh {
    /// glTF requires every set that a texture names, with none skipped.
    fn provide_uv_sets(&mut self, glb: &mut GlbBuilder, count: usize) {
        let attributes = &mut self.primitive["attributes"];
        let count = if attributes.get("TEXCOORD_1").is_some() { 2 } else { count };
        for name in ["TEXCOORD_0", "TEXCOORD_1"].into_iter().take(count) {
            if attributes.get(name).is_none() {
                let zeros = floats(glb, &vec![Vec2::ZERO; self.vertices], Vec2::into);
                attributes[name] = glb.push("accessors", zeros).into();
            }
        }
    }
}

/// Stores `values` and returns their accessor, or null if there are none.
fn floats<T: Copy, const N: usize>(glb: &mut GlbBuilder, values: &[T], numbers: fn(T) -> [f32; N]) -> Value {
    if values.is_empty() {
        return Value::Null;
    }
    let bytes = values.iter().flat_map(|&value| numbers(value)).flat_map(f32::to_le_bytes);
    let view = glb.view(bytes, Some(ARRAY_BUFFER));
    json!({"bufferView": view, "componentType": FLOAT, "count": values.len(), "type": format!("VEC{N}")})
}

/// Not every engine makes normals of its own, and glTF's have unit length. So a corner without one takes its face's.
fn with_face_normals(mesh: &Mesh) -> Mesh {
    let mut vertices = IndexSet::new();
    let mut corner = |face: usize, index: u32| {
        let [a, b, c] = mesh.corners(face).map(|corner| corner.as_dvec3());
        let flat = (b - a).cross(c - a).normalize_or(DVec3::Y).as_vec3();
        let normal = mesh.normals.get(index as usize).map_or(flat, |own| own.normalize_or(flat));
        vertices.insert_full((index as usize, normal.to_array().map(f32::to_bits))).0 as u32
    };
    let triangles = mesh.triangles.iter().enumerate().map(|(face, own)| own.map(|index| corner(face, index))).collect();
    fn gathered<T: Copy>(vertices: &IndexSet<(usize, [u32; 3])>, values: &[T]) -> Vec<T> {
        vertices.iter().filter_map(|vertex| values.get(vertex.0).copied()).collect()
    }
    Mesh {
        positions: gathered(&vertices, &mesh.positions),
        triangles,
        normals: vertices.iter().map(|vertex| vertex.1.map(f32::from_bits).into()).collect(),
        uvs: mesh.uvs.each_ref().map(|uvs| gathered(&vertices, uvs)),
        colors: gathered(&vertices, &mesh.colors),
    }
}
