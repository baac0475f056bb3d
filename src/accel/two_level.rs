//! Decides which objects are instances, and builds the BLASes, the TLAS over them, and one BVH over all the rest.

use super::ball::Ball;
use super::build::build;
use super::bvh8::Bvh8;
use super::collapse::{BuildItem, LEAF_SIZE};
use super::ray::Instance;
use super::sphere;
use super::triangles::{Triangles, padded_bounds};
use crate::error::Result;
use crate::geometry::{Bounds, Mesh};
use crate::parallel;
use crate::simd::Backend;
use glam::{DAffine3, Vec3};
use std::collections::HashMap;
use std::sync::Arc;

/// A repeated mesh is copied into the scene's flat BVH, which is quicker to trace,
/// if it has no more triangles than a box, or all its copies together have few.
const TINY_MESH: usize = 12;
const FEW_TRIANGLES: usize = 1 << 14;

/// A shape and where it stands. Its number in the list is the `object` of its hits.
#[derive(Clone, Copy)]
pub struct PlacedShape<'a> {
    /// `None` is the sphere of diameter 1.
    pub mesh: Option<&'a Mesh>,
    pub to_scene: DAffine3,
}

pub struct Bvh {
    /// Every triangle that is not instanced, in scene space.
    pub(super) flat: Arc<Bvh8<Triangles>>,
    pub(super) tlas: Bvh8<Instance>,
    /// By node of the TLAS; may be empty.
    pub(super) inscribed_balls: Vec<Ball>,
    pub(super) blases: Vec<Arc<Bvh8<Triangles>>>,
    /// The number of each mesh's BLAS, by its address.
    numbers: HashMap<usize, usize>,
    pub backend: Backend,
}

impl Bvh {
    #[cfg(any(test, feature = "internals"))]
    pub fn new(objects: &[PlacedShape]) -> Result<Self> {
        Self::with_moving(objects, &|_| false, None)
    }

    /// Objects that move are always instances. `at_rest` is the BVH of the same objects at another time, whose meshes
    /// are still alive: then only the TLAS and the BLASes of deformed meshes are built.
    pub fn with_moving(objects: &[PlacedShape], moves: &dyn Fn(usize) -> bool, at_rest: Option<&Self>) -> Result<Self> {
        let address = |mesh: &Mesh| std::ptr::from_ref(mesh).addr();
        let mut copies = HashMap::<*const Mesh, usize>::new();
        for mesh in (0..objects.len()).filter(|&object| !moves(object)).filter_map(|object| objects[object].mesh) {
            *copies.entry(mesh).or_default() += 1;
        }
        let (mut flat, mut instances, mut meshes) = (Vec::new(), Vec::new(), Vec::new());
        let mut numbers = HashMap::new();
        for (object, placed) in (0..).zip(objects) {
            let invertible = placed.to_scene.matrix3.determinant().is_normal();
            let is_moving = moves(object as usize);
            match placed.mesh {
                Some(mesh) if is_moving && (!invertible || mesh.triangles.is_empty()) => {}
                Some(mesh) if is_moving || invertible && worth_sharing(mesh, copies[&std::ptr::from_ref(mesh)]) => {
                    let number = *numbers.entry(address(mesh)).or_insert(meshes.len());
                    meshes.extend((number == meshes.len()).then_some(mesh));
                    instances.push((object, Some(number)));
                }
                Some(mesh) => flat.push(PlacedMesh { object, mesh, to_scene: placed.to_scene }),
                None => instances.extend(invertible.then_some((object, None))),
            }
        }
        let in_own_space =
            |mesh: &&Mesh| match at_rest.and_then(|rest| rest.blases.get(*rest.numbers.get(&address(mesh))?)) {
                Some(blas) => Ok(blas.clone()),
                None => build_blas(&[PlacedMesh { object: 0, mesh, to_scene: DAffine3::IDENTITY }]).map(Arc::new),
            };
        let blases = parallel::map(&meshes, in_own_space).into_iter().collect::<Result<Vec<_>>>()?;
        let flat = at_rest.map_or_else(|| build_blas(&flat).map(Arc::new), |rest| Ok(rest.flat.clone()))?;
        let tlas = build_tlas(objects, &instances, &blases)?;
        Ok(Self {
            flat,
            inscribed_balls: sphere::inscribed_balls(&tlas),
            tlas,
            blases,
            numbers,
            backend: Backend::current(),
        })
    }

    pub fn bytes(&self) -> usize {
        self.flat.bytes() + self.tlas.bytes() + self.blases.iter().map(|blas| blas.bytes()).sum::<usize>()
    }
}

fn worth_sharing(mesh: &Mesh, copies: usize) -> bool {
    copies > 1 && mesh.triangles.len() > TINY_MESH && mesh.triangles.len() * copies > FEW_TRIANGLES
}

struct PlacedMesh<'a> {
    object: u32,
    mesh: &'a Mesh,
    to_scene: DAffine3,
}

fn build_blas(parts: &[PlacedMesh]) -> Result<Bvh8<Triangles>> {
    // Triangles are numbered through all the parts; part i has those from firsts[i].
    let mut firsts = vec![0];
    for part in parts {
        firsts.push(firsts[firsts.len() - 1] + part.mesh.triangles.len() as u32);
    }
    let triangle = |id: u32| {
        let index = firsts.partition_point(|&first| first <= id) - 1;
        let (part, number) = (&parts[index], id - firsts[index]);
        let place = |corner: Vec3| part.to_scene.transform_point3(corner.as_dvec3()).as_vec3();
        (part.mesh.corners(number as usize).map(place), part.object, number)
    };
    let item = |id: usize| BuildItem { bounds: padded_bounds(triangle(id as u32).0), id: id as u32 };
    let items = parallel::tabulate(firsts[parts.len()] as usize, item);
    build(items, LEAF_SIZE, |ids| Triangles::new(ids.iter().map(|&id| triangle(id))))
}

fn build_tlas(
    objects: &[PlacedShape],
    instances: &[(u32, Option<usize>)],
    blases: &[Arc<Bvh8<Triangles>>],
) -> Result<Bvh8<Instance>> {
    let items = parallel::tabulate(instances.len(), |id| {
        let (object, tree) = instances[id];
        let to_scene = &objects[object as usize].to_scene;
        // The root's eight boxes fit a turned mesh more tightly than its one box does.
        let bounds = match tree {
            Some(tree) => blases[tree].nodes[0]
                .slots()
                .fold(Bounds::EMPTY, |all, (part, _)| all.union(part.transformed(to_scene))),
            None => Bounds::of_sphere(to_scene),
        };
        BuildItem { bounds: padded_bounds([bounds.min, bounds.max, bounds.max]), id: id as u32 }
    });
    build(items, 1, |ids| {
        let (object, blas) = instances[ids[0] as usize];
        let to_scene = objects[object as usize].to_scene;
        let inscribed_ball = if blas.is_none() { Ball::inscribed(&to_scene) } else { Ball::EMPTY };
        let handedness = to_scene.matrix3.determinant().signum();
        Instance { object, blas, from_scene: to_scene.inverse(), handedness, inscribed_ball }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn moving_an_object_rebuilds_neither_it_nor_what_stands_still() {
        let (floor, ball) = (Mesh::quad(), Mesh::sphere(8));
        let at = |height: f64| {
            [(&floor, 0.0), (&ball, height)].map(|(mesh, y)| PlacedShape {
                mesh: Some(mesh),
                to_scene: DAffine3::from_translation(glam::DVec3::Y * y),
            })
        };
        let rest = Bvh::with_moving(&at(1.0), &|object| object == 1, None).unwrap();
        let moved = Bvh::with_moving(&at(2.0), &|object| object == 1, Some(&rest)).unwrap();
        assert!(Arc::ptr_eq(&rest.flat, &moved.flat) && Arc::ptr_eq(&rest.blases[0], &moved.blases[0]));
        assert_eq!(moved.tlas.leaves[0].from_scene.translation.y, -2.0);
    }
}
