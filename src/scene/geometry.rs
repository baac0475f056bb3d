//! The objects of a scene, compiled: their BVH, primitives and materials.

use super::compiled_material::CompiledMaterial;
use super::description::{Description, Object};
use super::primitive::{Placement, Primitive, RayMask, ShapeInfo, SurfaceClass};
use crate::accel::{Bvh, PlacedShape};
use crate::error::Result;
use crate::geometry::Bounds;
use crate::material::Material;
use crate::parallel;
use glam::{DAffine3, DVec3};
use indexmap::IndexMap;
use std::sync::Arc;

pub struct SceneGeometry {
    /// The world point at the origin of scene space.
    pub origin: DVec3,
    pub bvh: Bvh,
    /// These two go with the description's objects.
    pub primitives: Vec<Primitive>,
    pub placements: Vec<Placement>,
    /// These go with its materials.
    pub materials: Arc<[CompiledMaterial]>,
    /// Each distinct shape at rest, and the number of each object's.
    shapes: Arc<(Vec<ShapeInfo>, Vec<usize>)>,
    pub bounds: Bounds,
    pub(super) solid_bounds: Bounds,
    /// Whether every solid only holds a medium, so that no boundary scatters or tints light.
    pub has_only_null_boundaries: bool,
    /// Whether any object casts no shadow.
    pub has_non_casters: bool,
    /// How far past a hit another may lie and still touch it, unless the ray grazes them.
    pub contact_distance: f32,
}

impl SceneGeometry {
    pub(super) fn new(description: &Description) -> Result<Self> {
        let objects = &description.objects;
        let (shapes, shape_of) = shapes(description);
        let info = |object: usize| &shapes[shape_of[object]];
        let centres = objects.iter().enumerate().filter(|(index, _)| !info(*index).bounds.is_empty());
        let origin = median(
            centres.map(|(index, object)| object.transform.transform_point3(info(index).bounds.centre().into())),
        );
        let placed = |object| placed(object, origin);
        let bvh = build_bvh(objects, origin, None)?;
        let materials = parallel::map(&description.materials, CompiledMaterial::new);
        let placements = parallel::tabulate(objects.len(), |index| {
            let PlacedShape { mesh, to_scene } = placed(&objects[index]);
            Placement::new(&to_scene, mesh, info(index))
        });
        let primitives = parallel::tabulate(objects.len(), |index| {
            let object = &objects[index];
            Primitive::new(object, object.mesh().cloned(), info(index), &materials[object.material], &placements[index])
        });
        Self::assemble((origin, bvh), materials.into(), Arc::new((shapes, shape_of)), primitives, placements)
    }

    /// The same with the objects that move as they are in `posed`.
    pub(super) fn moved(&self, posed: &Description) -> Result<Self> {
        let (mut primitives, mut placements) = (self.primitives.clone(), self.placements.clone());
        for (index, object) in posed.objects.iter().enumerate().filter(|(_, object)| object.motion.is_some()) {
            let (PlacedShape { mesh, to_scene }, material) =
                (placed(object, self.origin), &self.materials[object.material]);
            let users = [(&material.source, object.has_single_sided_faces)];
            let is_deformed = object.mesh().map(Arc::as_ptr) != self.primitives[index].mesh.as_ref().map(Arc::as_ptr);
            let deformed = is_deformed.then(|| ShapeInfo::new(mesh, &users));
            let shape = deformed.as_ref().unwrap_or(&self.shapes.0[self.shapes.1[index]]);
            placements[index] = Placement::new(&to_scene, mesh, shape);
            primitives[index] = Primitive::new(object, object.mesh().cloned(), shape, material, &placements[index]);
        }
        let bvh = build_bvh(&posed.objects, self.origin, Some(&self.bvh))?;
        Self::assemble((self.origin, bvh), self.materials.clone(), self.shapes.clone(), primitives, placements)
    }

    fn assemble(
        (origin, bvh): (DVec3, Bvh),
        materials: Arc<[CompiledMaterial]>,
        shapes: Arc<(Vec<ShapeInfo>, Vec<usize>)>,
        primitives: Vec<Primitive>,
        placements: Vec<Placement>,
    ) -> Result<Self> {
        let solids = || primitives.iter().zip(&placements).filter(|(solid, _)| solid.class == SurfaceClass::Volume);
        for (solid, at) in solids() {
            materials[solid.material].check_depth(at.bounds.size().length())?;
        }
        Ok(Self {
            has_only_null_boundaries: solids().all(|(solid, _)| {
                materials[solid.material].is_null() && solid.mesh.as_ref().is_none_or(|mesh| mesh.colors.is_empty())
            }),
            has_non_casters: primitives.iter().any(|primitive| !primitive.is_visible_to(RayMask::Shadow)),
            bounds: placements.iter().fold(Bounds::EMPTY, |all, at| all.union(at.bounds)),
            solid_bounds: solids().fold(Bounds::EMPTY, |all, (_, at)| all.union(at.bounds)),
            contact_distance: 32.0 * primitives.iter().map(Primitive::max_error_bound).fold(0.0, f32::max),
            origin,
            bvh,
            primitives,
            placements,
            materials,
            shapes,
        })
    }

    #[inline(always)]
    pub fn primitive(&self, object: u32) -> &Primitive {
        &self.primitives[object as usize]
    }

    #[inline(always)]
    pub fn compiled_material(&self, object: u32) -> &CompiledMaterial {
        &self.materials[self.primitive(object).material]
    }

    #[inline(always)]
    pub fn material(&self, object: u32) -> &Material {
        &self.compiled_material(object).source
    }
}

fn placed(object: &Object, origin: DVec3) -> PlacedShape<'_> {
    PlacedShape {
        mesh: object.mesh().map(|mesh| &**mesh),
        to_scene: DAffine3::from_translation(-origin) * object.transform,
    }
}

fn build_bvh(objects: &[Object], origin: DVec3, at_rest: Option<&Bvh>) -> Result<Bvh> {
    let shapes: Vec<_> = objects.iter().map(|object| placed(object, origin)).collect();
    Bvh::with_moving(&shapes, &|object| objects[object].motion.is_some(), at_rest)
}

/// Each distinct shape, and the number of each object's.
fn shapes(description: &Description) -> (Vec<ShapeInfo>, Vec<usize>) {
    let mut users = IndexMap::<_, (_, Vec<(&Material, bool)>)>::new();
    let number = |object| {
        let mesh = Object::mesh(object).map(|mesh| &**mesh);
        let entry = users.entry(mesh.map(|mesh| std::ptr::from_ref(mesh).addr()));
        let number = entry.index();
        entry
            .or_insert((mesh, Vec::new()))
            .1
            .push((&description.materials[object.material], object.has_single_sided_faces));
        number
    };
    let numbers = description.objects.iter().map(number).collect();
    (parallel::map(users.values(), |(mesh, materials)| ShapeInfo::new(*mesh, materials)), numbers)
}

/// The median on each axis, which one huge or stray object cannot pull away from the rest.
fn median(points: impl Iterator<Item = DVec3>) -> DVec3 {
    let mut points: Vec<DVec3> = points.collect();
    let Some(middle) = points.len().checked_sub(1).map(|last| last / 2) else { return DVec3::ZERO };
    DVec3::from_array(
        [0, 1, 2].map(|axis| points.select_nth_unstable_by(middle, |a, b| a[axis].total_cmp(&b[axis])).1[axis]),
    )
}
