//! The part of a scene that does not depend on its camera or lights.

use super::compiled_material::CompiledMaterial;
use super::description::{Description, Object, Shape};
use super::hollow::Hollow;
use super::primitive::{MeshFacts, Placement, Primitive, RayMask, SurfaceClass};
use crate::accel::{Bvh, CONTINUE, Hit, PlacedShape};
use crate::error::Result;
use crate::geometry::{Bounds, Closure, Mesh, Ray, UvPalette};
use crate::light::EnvironmentLight;
use crate::material::Material;
use crate::medium::{Density, DensitySegment, MediumSegment, MediumStack};
use glam::{DAffine3, DVec3, Vec3};
use rayon::prelude::*;
use std::collections::HashMap;
use std::sync::Arc;

/// The most volumes of smoke that are checked for being hollow, each against every object.
const HOLLOWS: usize = 8;

pub struct World {
    pub description: Description,
    pub origin: DVec3,
    pub bvh: Bvh,
    /// These two go with the description's objects.
    pub primitives: Vec<Primitive>,
    pub placements: Vec<Placement>,
    /// These go with its materials.
    pub compiled_materials: Vec<CompiledMaterial>,
    pub environment: Option<EnvironmentLight>,
    pub bounds: Bounds,
    solid_bounds: Bounds,
    hollows: Vec<(u32, Hollow)>,
    /// Whether every solid only holds a medium, so that no surface of one does anything to light.
    pub solids_are_bare: bool,
    /// How far past a hit another may lie and still touch it, unless the ray grazes them.
    pub(super) touching_reach: f32,
}

impl World {
    pub(super) fn new(description: Description) -> Result<Self> {
        let objects = &description.objects;
        let facts = mesh_facts(&description);
        let facts_of = |object: &Object| &facts[&mesh_of(object).map(|mesh| Arc::as_ptr(mesh).addr())];
        let centres = objects.iter().filter(|object| !facts_of(object).0.bounds.is_empty());
        let origin =
            median(centres.map(|object| object.transform.transform_point3(facts_of(object).0.bounds.centre().into())));
        let placed = |object| PlacedShape {
            mesh: mesh_of(object).map(|mesh| &**mesh),
            to_scene: DAffine3::from_translation(-origin) * object.transform,
        };
        let bvh = Bvh::new(&objects.iter().map(placed).collect::<Vec<_>>())?;
        let (primitives, placements): (Vec<_>, Vec<_>) = (objects.par_iter())
            .map(|object| {
                let ((facts, copies), PlacedShape { mesh, to_scene }) = (facts_of(object), placed(object));
                let at = Placement::new(&to_scene, mesh, facts.bounds, *copies > 1);
                (
                    Primitive::new(
                        object,
                        mesh_of(object).cloned(),
                        facts,
                        &description.materials[object.material],
                        &at,
                    ),
                    at,
                )
            })
            .unzip();
        let bounds_of = |wanted: fn(&Primitive) -> bool| {
            let chosen = primitives.iter().zip(&placements).filter(|(primitive, _)| wanted(primitive));
            chosen.fold(Bounds::EMPTY, |all, (_, at)| all.union(at.bounds))
        };
        let compiled_materials: Vec<_> = description.materials.par_iter().map(CompiledMaterial::new).collect();
        for (primitive, at) in primitives.iter().zip(&placements) {
            compiled_materials[primitive.material]
                .check_depth(&description.materials[primitive.material], at.bounds.size().length())?;
        }
        let is_bare = |primitive: &Primitive| {
            compiled_materials[primitive.material].is_invisible()
                && primitive.mesh.as_ref().is_none_or(|mesh| mesh.colors.is_empty())
        };
        let smoke = (0..)
            .zip(&primitives)
            .filter(|(_, primitive)| primitive.oriented && compiled_materials[primitive.material].scatters);
        let hollows = smoke.take(HOLLOWS).filter_map(|(object, primitive)| {
            let others = (0..).zip(&placements).filter(|(other, _)| *other != object).map(|(_, at)| at);
            Some((object, Hollow::new((primitive, &placements[object as usize]), is_bare(primitive), others)?))
        });
        Ok(Self {
            hollows: hollows.collect(),
            solids_are_bare: primitives.iter().filter(|primitive| primitive.class == SurfaceClass::Volume).all(is_bare),
            compiled_materials,
            environment: description.sky.as_ref().map(EnvironmentLight::new),
            bounds: bounds_of(|_| true),
            solid_bounds: bounds_of(|primitive| primitive.class == SurfaceClass::Volume),
            touching_reach: 32.0 * primitives.iter().map(Primitive::max_error_bound).fold(0.0, f32::max),
            description,
            origin,
            bvh,
            primitives,
            placements,
        })
    }

    #[inline]
    pub fn primitive(&self, object: u32) -> &Primitive {
        &self.primitives[object as usize]
    }

    #[inline]
    pub fn material(&self, object: u32) -> &Material {
        &self.description.materials[self.primitive(object).material]
    }

    #[inline]
    pub fn compiled_material(&self, object: u32) -> &CompiledMaterial {
        &self.compiled_materials[self.primitive(object).material]
    }

    /// Takes `solids` across `hit`, if that is a solid's surface.
    #[inline(always)]
    pub fn cross(&self, solids: &mut MediumStack, hit: &Hit, direction: Vec3) {
        let primitive = self.primitive(hit.object);
        if primitive.class == SurfaceClass::Volume {
            solids.cross(hit.object, primitive.winding(hit, direction));
        }
    }

    /// The solids that hold `point`, from the crossings on the way out. The way is nearly straight
    /// up, so that a point under an open sheet of water is in it.
    #[inline]
    pub fn solids_at(&self, point: Vec3) -> MediumStack {
        let mut solids = MediumStack::default();
        if self.solid_bounds.contains(point.with_y(point.y.max(self.solid_bounds.min.y))) {
            let outward = Ray { origin: point, direction: Vec3::new(0.0131, 1.0, 0.0217).normalize() };
            self.bvh.traverse_unordered(&outward, f32::INFINITY, &mut |hit| {
                self.cross(&mut solids, hit, -outward.direction);
                CONTINUE
            });
        }
        solids
    }

    /// The one of `solids` that fills the space: the highest priority, and on a tie the latest.
    #[inline]
    pub fn active_medium(&self, solids: &MediumStack, mask: RayMask) -> Option<u32> {
        let seen = solids.objects().filter(|&object| self.primitive(object).is_seen_by(mask));
        seen.max_by_key(|&object| (self.primitive(object).priority, object))
    }

    /// The hollow of the one solid in `solids`.
    #[inline(always)]
    pub fn hollow(&self, solids: &MediumStack) -> Option<&Hollow> {
        let object = solids.only()?;
        self.hollows.iter().find(|(smoke, _)| *smoke == object).map(|(_, hollow)| hollow)
    }

    /// The part of `ray` from `start` to `end`, if it lies in a medium.
    #[inline(always)]
    pub fn stretch(
        &self,
        solids: &MediumStack,
        mask: RayMask,
        ray: &Ray,
        start: f64,
        end: f64,
    ) -> Option<MediumSegment<'_>> {
        let object = self.active_medium(solids, mask)?;
        let compiled_material = self.compiled_material(object);
        let medium = compiled_material.medium.as_ref()?;
        let density = self.material(object).density.as_deref().map(|grid| self.field(object, grid, ray, start));
        Some(MediumSegment { object, medium, length: (end - start) as f32, density })
    }

    /// The `grid` that fills `object`, along `ray` from `start`.
    fn field<'a>(&self, object: u32, grid: &'a Density, ray: &Ray, start: f64) -> DensitySegment<'a> {
        let Placement { to_scene, local_bounds, .. } = &self.placements[object as usize];
        let (from_scene, size) = (to_scene.inverse(), local_bounds.size());
        let origin = (from_scene.transform_point3(ray.at(start as f32)) - local_bounds.min) / size;
        let ray = Ray { origin, direction: from_scene.transform_vector3(ray.direction) / size };
        DensitySegment { grid, peak: self.compiled_material(object).peak_density, ray }
    }
}

fn mesh_of(object: &Object) -> Option<&Arc<Mesh>> {
    match &object.shape {
        Shape::Mesh(mesh) => Some(mesh),
        Shape::Sphere => None,
    }
}

/// Each shape's facts and number of copies, by the address of its mesh.
fn mesh_facts(description: &Description) -> HashMap<Option<usize>, (MeshFacts, usize)> {
    let mut uses = HashMap::new();
    for object in &description.objects {
        let mesh = mesh_of(object);
        let material = &description.materials[object.material];
        let (_, copies, solid, cut) =
            uses.entry(mesh.map(|mesh| Arc::as_ptr(mesh).addr())).or_insert((mesh, 0, false, false));
        *copies += 1;
        *solid |= material.is_solid();
        *cut |= material.alpha.map.is_some();
    }
    let facts = |mesh: Option<&Arc<Mesh>>, solid: bool, cut: bool| MeshFacts {
        uv_palette: mesh.filter(|_| cut).and_then(|mesh| UvPalette::of(mesh)).map(Arc::new),
        bounds: mesh.map_or(Bounds::of_sphere(&DAffine3::IDENTITY), |mesh| mesh.bounds()),
        has_vertex_alpha: mesh.is_some_and(|mesh| mesh.has_vertex_alpha()),
        closure: mesh.filter(|_| solid).map_or(Closure::Closed, |mesh| mesh.closure()),
    };
    uses.into_par_iter().map(|(key, (mesh, copies, solid, cut))| (key, (facts(mesh, solid, cut), copies))).collect()
}

/// The median on each axis, which one huge or stray object cannot pull away from the rest.
fn median(points: impl Iterator<Item = DVec3>) -> DVec3 {
    let mut points: Vec<DVec3> = points.collect();
    let Some(middle) = points.len().checked_sub(1).map(|last| last / 2) else { return DVec3::ZERO };
    DVec3::from_array(
        [0, 1, 2].map(|axis| points.select_nth_unstable_by(middle, |a, b| a[axis].total_cmp(&b[axis])).1[axis]),
    )
}
