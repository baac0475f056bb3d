//! Merges the parts of a model that bound one solid, since the integrator enters and leaves a medium by object.

use crate::geometry::{Closure, Mesh};
use crate::material::Material;
use crate::scene::{Object, Shape};
use glam::{DAffine3, Vec2, Vec3, Vec4};
use indexmap::IndexMap;
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

/// Parts with different transforms are merged only up to this many triangles. Beyond that they stay instances.
const MOST_COPIED: usize = 4_000_000;

/// Caches its results, so that instances stay instances. It keeps alive every mesh whose address is a key.
#[derive(Default)]
pub struct MeshMerger {
    joined: HashMap<Vec<*const Mesh>, (Vec<Object>, Arc<Mesh>)>,
    uncolored: HashMap<*const Mesh, (Arc<Mesh>, Arc<Mesh>)>,
    open: HashMap<*const Mesh, (Arc<Mesh>, bool)>,
}

impl MeshMerger {
    /// `shape` without vertex colours, which belong to the material that it came with.
    pub fn without_colors(&mut self, shape: &Shape) -> Shape {
        match shape {
            Shape::Mesh(mesh) if !mesh.colors.is_empty() => {
                let strip = || (mesh.clone(), Arc::new(Mesh { colors: Vec::new(), ..Mesh::clone(mesh) }));
                Shape::Mesh(self.uncolored.entry(Arc::as_ptr(mesh)).or_insert_with(strip).1.clone())
            }
            _ => shape.clone(),
        }
    }

    /// Merges the parts of each solid material: first those with the same transform, then those that are still open.
    pub fn join_solids(&mut self, objects: Vec<Object>, materials: &[Material]) -> Vec<Object> {
        if !objects.iter().any(|object| materials[object.material].is_solid()) {
            return objects;
        }
        let is_still_solid = |object: &Object| object.motion.is_none() && materials[object.material].is_solid();
        let place = |object: &Object| object.transform.to_cols_array().map(f64::to_bits);
        let in_place = grouped(objects, |object| {
            (object.mesh().is_some() && is_still_solid(object)).then(|| (object.material, place(object)))
        });
        let objects = in_place.into_iter().map(|group| self.join_in_place(group)).collect();
        let open =
            grouped(objects, |object| (is_still_solid(object) && self.is_open(object)).then_some(object.material));
        open.into_iter().flat_map(join_across_places).collect()
    }

    fn join_in_place(&mut self, mut group: Vec<Object>) -> Object {
        if group.len() > 1 {
            let key = group.iter().filter_map(Object::mesh).map(Arc::as_ptr).collect();
            let join = || (group.clone(), Arc::new(joined(&group, |_| DAffine3::IDENTITY)));
            group[0].shape = Shape::Mesh(self.joined.entry(key).or_insert_with(join).1.clone());
        }
        group.swap_remove(0)
    }

    fn is_open(&mut self, object: &Object) -> bool {
        object.mesh().is_some_and(|mesh| {
            self.open.entry(Arc::as_ptr(mesh)).or_insert_with(|| (mesh.clone(), mesh.closure() == Closure::Open)).1
        })
    }
}

/// Groups in the order of their first members. An object without a key stands alone.
fn grouped<K: Hash + Eq>(objects: Vec<Object>, mut key: impl FnMut(&Object) -> Option<K>) -> Vec<Vec<Object>> {
    let mut groups = IndexMap::<_, Vec<Object>>::new();
    for (index, object) in objects.into_iter().enumerate() {
        groups.entry(key(&object).ok_or(index)).or_default().push(object);
    }
    groups.into_values().collect()
}

fn join_across_places(mut group: Vec<Object>) -> Vec<Object> {
    let triangles: usize = group.iter().filter_map(Object::mesh).map(|mesh| mesh.triangles.len()).sum();
    if group.len() > 1 && triangles <= MOST_COPIED {
        let frame = DAffine3::from_translation(group[0].transform.translation);
        let mesh = joined(&group, |part| frame.inverse() * part.transform);
        group.truncate(1);
        (group[0].shape, group[0].transform) = (Shape::Mesh(Arc::new(mesh)), frame);
    }
    group
}

fn joined(parts: &[Object], transform: impl Fn(&Object) -> DAffine3) -> Mesh {
    let mut whole = Mesh::default();
    for part in parts {
        if let Some(mesh) = part.mesh() {
            append(&mut whole, &mesh.transformed(transform(part)));
        }
    }
    whole
}

/// Adds `part` to `whole`. An attribute that only one of them has is filled in with its neutral value.
pub fn append(whole: &mut Mesh, part: &Mesh) {
    fn extend<T: Copy>(whole: &mut Vec<T>, part: &[T], [before, after]: [usize; 2], neutral: T) {
        if !(whole.is_empty() && part.is_empty()) {
            whole.resize(before, neutral);
            whole.extend_from_slice(part);
            whole.resize(after, neutral);
        }
    }
    let first = whole.positions.len();
    let counts = [first, first + part.positions.len()];
    whole.positions.extend_from_slice(&part.positions);
    whole.triangles.extend(part.triangles.iter().map(|corners| corners.map(|corner| corner + first as u32)));
    extend(&mut whole.normals, &part.normals, counts, Vec3::ZERO);
    extend(&mut whole.colors, &part.colors, counts, Vec4::ONE);
    for (whole, part) in whole.uvs.iter_mut().zip(&part.uvs) {
        extend(whole, part, counts, Vec2::ZERO);
    }
}
