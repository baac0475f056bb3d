//! What ray tracing needs to know of each object.

use super::compiled_material::CompiledMaterial;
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

/// The kind of a ray, which decides which objects exist for it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RayMask {
    /// A straight ray from the camera, which passes what is not `camera_visible`.
    Camera = 1,
    /// Light from a light, which passes what does not `cast_shadows`.
    Shadow = 2,
    All = 4,
}

/// How a surface lets rays through. Surfaces that touch are met in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum SurfaceClass {
    /// Alpha, or thin-walled glass.
    Thin,
    /// Nothing passes straight.
    Opaque,
    /// The boundary of a solid.
    Volume,
}

/// What all objects with the same shape share.
#[derive(Debug, Clone)]
pub struct ShapeInfo {
    pub bounds: Bounds,
    is_instanced: bool,
    has_vertex_alpha: bool,
    /// These are only worked out where light can pass the surface.
    closure: Closure,
    faces_outward: bool,
    /// Whether it is closed but encloses nothing, as when each face has a twin.
    is_twinned: bool,
    /// Only worked out where a texture gives alpha.
    uv_palette: Option<Arc<UvPalette>>,
}

#[derive(Debug, Clone)]
pub struct Primitive {
    /// `None` is the sphere.
    pub mesh: Option<Arc<Mesh>>,
    pub uv_palette: Option<Arc<UvPalette>>,
    pub material: usize,
    pub class: SurfaceClass,
    pub priority: i32,
    /// The bits of the [`RayMask`]s that it exists for.
    pub visibility: u8,
    /// Whether rays mostly pass straight through it, so that a traversal may as well look beyond.
    pub is_clear: bool,
    /// Whether it is shaded by its geometric normal.
    pub is_flat: bool,
    /// Whether it is closed and consistently wound, so that its normals tell inside from outside.
    pub is_oriented: bool,
    /// Whether it also has an inside, with its faces pointing out of that.
    pub is_shell: bool,
    pub is_single_sided: bool,
    /// −1 if its transform mirrors, else 1.
    pub handedness: f32,
    /// From the shape's normals to the scene's, up to length and sign.
    pub normal_matrix: Mat3A,
    /// How far its vertices may be from where they were meant to be, along each axis and along any.
    error: (Vec3, f32),
}

impl ShapeInfo {
    /// Of a `mesh`, or else the sphere, given each user's material and [`Object::has_single_sided_faces`].
    pub fn new(mesh: Option<&Mesh>, users: &[(&Material, bool)]) -> Self {
        let has_vertex_alpha = mesh.is_some_and(Mesh::has_vertex_alpha);
        let needs_inside = users.iter().any(|&(material, is_single_sided)| match material.class(has_vertex_alpha) {
            MaterialClass::Solid => true,
            MaterialClass::Opaque => false,
            _ => is_single_sided || !material.double_sided,
        });
        let closure = mesh.filter(|_| needs_inside).map_or(Closure::Closed, Mesh::closure);
        let volume = (needs_inside && closure == Closure::Closed)
            .then(|| mesh.map_or((1.0, 0.0), |mesh| (mesh.signed_volume(), mesh.least_volume())));
        Self {
            bounds: mesh.map_or(Bounds::of_sphere(&DAffine3::IDENTITY), Mesh::bounds),
            is_instanced: users.len() > 1,
            has_vertex_alpha,
            closure,
            faces_outward: volume.is_some_and(|(volume, least)| volume > least),
            is_twinned: volume.is_some_and(|(volume, least)| volume.abs() <= least),
            uv_palette: mesh
                .filter(|_| users.iter().any(|(material, _)| material.alpha.map.is_some()))
                .and_then(UvPalette::of)
                .map(Arc::new),
        }
    }
}

impl Placement {
    pub fn new(to_scene: &DAffine3, mesh: Option<&Mesh>, shape: &ShapeInfo) -> Self {
        let place =
            |index: &u32, mesh: &Mesh| to_scene.transform_point3(mesh.positions[*index as usize].as_dvec3()).as_vec3();
        let bounds = match mesh {
            None => Bounds::of_sphere(to_scene),
            Some(_) if shape.is_instanced && !shape.bounds.is_empty() => shape.bounds.transformed(to_scene),
            Some(mesh) => Bounds::of(mesh.triangles.as_flattened().iter().map(|index| place(index, mesh))),
        };
        let to_scene = Affine3A::from_mat3_translation(to_scene.matrix3.as_mat3(), to_scene.translation.as_vec3());
        Self { to_scene, bounds, local_bounds: shape.bounds }
    }
}

impl Primitive {
    pub fn new(
        object: &Object,
        mesh: Option<Arc<Mesh>>,
        shape: &ShapeInfo,
        material: &CompiledMaterial,
        at: &Placement,
    ) -> Self {
        let material = &material.source;
        let class = match material.class(shape.has_vertex_alpha) {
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
        let bit = |mask: RayMask, is_visible: bool| mask as u8 * u8::from(is_visible);
        Self {
            is_flat: mesh.as_ref().is_none_or(|mesh| mesh.normals.is_empty() && material.normal_map.is_none()),
            is_clear: material.is_all_glass() && (class == SurfaceClass::Thin || material.ior == 1.0),
            mesh,
            uv_palette: shape.uv_palette.clone(),
            material: object.material,
            class,
            priority: object.priority,
            visibility: RayMask::All as u8
                | bit(RayMask::Camera, object.camera_visible)
                | bit(RayMask::Shadow, object.cast_shadows),
            is_oriented: shape.closure == Closure::Closed,
            is_shell: shape.faces_outward,
            // A shadow ray sorts the single-sided layers that it crosses, so a mesh that may have no twins is spared that.
            is_single_sided: !material.double_sided
                || (object.has_single_sided_faces && (class == SurfaceClass::Opaque || shape.is_twinned)),
            handedness: object.transform.matrix3.determinant().signum() as f32,
            normal_matrix: Mat3A::from_cols(x, y, z),
            error: rounding_error(at, class),
        }
    }

    #[inline(always)]
    pub fn is_visible_to(&self, mask: RayMask) -> bool {
        self.visibility & mask as u8 != 0
    }

    /// Whether a ray along `direction` meets the front of the face at `hit`.
    #[inline(always)]
    pub fn is_front(&self, hit: &Hit, direction: Vec3) -> bool {
        hit.normal.dot(direction.as_dvec3()) * f64::from(self.handedness) < 0.0
    }

    /// How far its surface may be misplaced along the unit vector `normal`. Surfaces nearer
    /// together than this touch, and a ray that leaves one starts beyond it.
    #[inline(always)]
    pub fn error_bound(&self, normal: Vec3) -> f32 {
        normal.abs().dot(self.error.0) + self.error.1
    }

    pub fn max_error_bound(&self) -> f32 {
        self.error.0.length() + self.error.1
    }
}

/// A forward error bound as in pbrt-v4, §6.8: one rounding of the stored vertices, and eight for transforming them and
/// for the hit point. The share along other axes is empirical.
fn rounding_error(at: &Placement, class: SurfaceClass) -> (Vec3, f32) {
    if at.bounds.is_empty() {
        return (Vec3::ZERO, 0.0);
    }
    let stored = at.to_scene.matrix3.abs() * at.local_bounds.magnitude();
    let by_axis = (at.bounds.magnitude() * 8.0 + stored) * f32::EPSILON;
    // A face of a solid that should lie in a coordinate plane is off it by the rounding of the whole solid.
    (by_axis, by_axis.max_element() * if class == SurfaceClass::Volume { 1.0 } else { 1e-4 })
}
