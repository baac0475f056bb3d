//! What tracing needs to know of each object.

use super::description::Object;
use crate::accel::Hit;
use crate::geometry::{Bounds, Closure, Mesh, UvPalette};
use crate::material::{Material, MaterialClass};
use glam::{Affine3A, DAffine3, Mat3A, Vec3};
use std::sync::Arc;

/// Where an object stands in scene space.
#[derive(Debug, Clone, Copy)]
pub struct Placement {
    pub to_scene: Affine3A,
    pub bounds: Bounds,
    /// Of the shape in its own space. A density grid fills these.
    pub local_bounds: Bounds,
}

/// Whose ray it is, which decides what it can meet.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RayMask {
    /// A straight ray from the camera, which passes what is not `camera_visible`.
    Camera,
    /// Light from a light, which passes what does not `cast_shadows`.
    Shadow,
    All,
}

/// How an object's surface lets rays by.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SurfaceClass {
    /// Nothing passes straight.
    Opaque,
    /// Alpha, or thin glass.
    Thin,
    Volume,
}

/// What every object with the same mesh shares.
#[derive(Debug, Clone)]
pub struct MeshFacts {
    pub bounds: Bounds,
    pub has_vertex_alpha: bool,
    /// Only worked out for solids.
    pub closure: Closure,
    /// Only worked out where a texture cuts holes.
    pub uv_palette: Option<Arc<UvPalette>>,
}

#[derive(Debug, Clone)]
pub struct Primitive {
    /// `None` is the sphere.
    pub mesh: Option<Arc<Mesh>>,
    pub uv_palette: Option<Arc<UvPalette>>,
    pub material: usize,
    pub class: SurfaceClass,
    pub priority: i32,
    /// Whether rays mostly pass straight through it, so that a search may as well look beyond.
    pub is_clear: bool,
    /// Whether it is shaded by its geometric normal.
    pub is_flat: bool,
    cast_shadows: bool,
    camera_visible: bool,
    /// Whether its normals tell inside from outside.
    pub oriented: bool,
    /// From the shape's normals to the scene's, up to length and sign.
    pub normal_matrix: Mat3A,
    /// How far its vertices may be from where they were meant to be, along each axis and along any.
    error: (Vec3, f32),
}

impl Placement {
    pub fn new(to_scene: &DAffine3, mesh: Option<&Mesh>, local_bounds: Bounds, repeated: bool) -> Self {
        let place =
            |index: &u32, mesh: &Mesh| to_scene.transform_point3(mesh.positions[*index as usize].as_dvec3()).as_vec3();
        let bounds = match mesh {
            None => Bounds::of_sphere(to_scene),
            Some(_) if repeated && !local_bounds.is_empty() => local_bounds.transformed(to_scene),
            Some(mesh) => Bounds::of(mesh.triangles.as_flattened().iter().map(|index| place(index, mesh))),
        };
        let to_scene = Affine3A::from_mat3_translation(to_scene.matrix3.as_mat3(), to_scene.translation.as_vec3());
        Self { to_scene, bounds, local_bounds }
    }
}

impl Primitive {
    pub fn new(
        object: &Object,
        mesh: Option<Arc<Mesh>>,
        facts: &MeshFacts,
        material: &Material,
        at: &Placement,
    ) -> Self {
        let class = match material.class(facts.has_vertex_alpha) {
            MaterialClass::Opaque => SurfaceClass::Opaque,
            MaterialClass::Masked | MaterialClass::Blended | MaterialClass::Pane | MaterialClass::MaskedPane => {
                SurfaceClass::Thin
            }
            MaterialClass::Solid => SurfaceClass::Volume,
        };
        // The cofactor matrix, which a transform that flattens has too.
        let [x, y, z] = [0, 1, 2].map(|axis| object.transform.matrix3.col(axis));
        let cofactors = [y.cross(z), z.cross(x), x.cross(y)];
        let size = cofactors.iter().map(|column| column.length()).fold(f64::MIN_POSITIVE, f64::max);
        let [x, y, z] = cofactors.map(|column| (column / size).as_vec3a());
        Self {
            is_flat: mesh.as_ref().is_none_or(|mesh| mesh.normals.is_empty() && material.normal_map.is_none()),
            is_clear: material.is_all_glass() && (class == SurfaceClass::Thin || material.ior == 1.0),
            mesh,
            uv_palette: facts.uv_palette.clone(),
            material: object.material,
            class,
            priority: object.priority,
            cast_shadows: object.cast_shadows,
            camera_visible: object.camera_visible,
            oriented: facts.closure == Closure::Closed,
            normal_matrix: Mat3A::from_cols(x, y, z),
            error: rounding_error(at, class),
        }
    }

    #[inline]
    pub fn is_seen_by(&self, mask: RayMask) -> bool {
        match mask {
            RayMask::Camera => self.camera_visible,
            RayMask::Shadow => self.cast_shadows,
            RayMask::All => true,
        }
    }

    /// 1 if a ray along `direction` goes in at `hit` and −1 if out; `None` if the normals cannot say.
    #[inline]
    pub fn winding(&self, hit: &Hit, direction: Vec3) -> Option<i32> {
        self.oriented.then(|| if hit.normal.dot(direction.as_dvec3()) < 0.0 { 1 } else { -1 })
    }

    /// How far its surface may be misplaced along the unit vector `normal`. Surfaces nearer
    /// together than this touch, and a ray that leaves one starts beyond it.
    #[inline]
    pub fn error_bound(&self, normal: Vec3) -> f32 {
        normal.abs().dot(self.error.0) + self.error.1
    }

    pub fn max_error_bound(&self) -> f32 {
        self.error.0.length() + self.error.1
    }
}

fn rounding_error(at: &Placement, class: SurfaceClass) -> (Vec3, f32) {
    if at.bounds.is_empty() {
        return (Vec3::ZERO, 0.0);
    }
    let stored = at.to_scene.matrix3.abs() * at.local_bounds.magnitude();
    let by_axis = (at.bounds.magnitude() * 8.0 + stored) * f32::EPSILON;
    // A face of a solid that should lie in a coordinate plane is off it by the rounding of the whole solid.
    (by_axis, by_axis.max_element() * if class == SurfaceClass::Volume { 1.0 } else { 1e-4 })
}
