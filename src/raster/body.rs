//! A scene's objects as real-time methods see them: meshes, and the transmittance of their faces.

use super::method::Translucency;
use super::smoke::Smoke;
use super::surface::{Levels, Reading, Sheet, Surface};
use crate::geometry::{Attributes, Mesh};
use crate::material::Material;
use crate::scene::{Object, Placement, Scene, Shape};
use glam::Vec3;
use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

/// Its outline is within 0.06% of the radius.
static SPHERE: LazyLock<Mesh> = LazyLock::new(|| Mesh::sphere(48));

pub struct Body<'a> {
    pub object: &'a Object,
    pub mesh: &'a Mesh,
    pub placement: &'a Placement,
    pub surface: Arc<Surface<'a>>,
    /// `None` if it is opaque.
    pub kind: Option<Translucency>,
    /// What half the thickness of an even solid passes.
    half: Vec3,
    pub smoke: Option<Box<Smoke<'a>>>,
}

impl<'a> Body<'a> {
    /// One for each of the scene's objects.
    pub fn all(scene: &'a Scene, reading: Reading) -> Vec<Self> {
        let description = scene.description();
        let mut surfaces = HashMap::new();
        let mut vertex_alphas = HashMap::new();
        let body = |(object, placement): (&'a Object, &'a Placement)| {
            let material = &description.materials[object.material];
            let surface = surfaces.entry(object.material).or_insert_with(|| Arc::new(Surface::new(material, reading)));
            let mesh = match &object.shape {
                Shape::Mesh(mesh) => &**mesh,
                Shape::Sphere => &*SPHERE,
            };
            let fades = || mesh.has_vertex_alpha();
            let vertex_alpha = *vertex_alphas.entry(std::ptr::from_ref(mesh)).or_insert_with(fades);
            let smoke = Smoke::of(object, placement, surface).map(Box::new);
            let half_depth = if smoke.is_some() { 0.0 } else { thickness(material, placement) / 2.0 };
            let half = (-surface.extinction * half_depth).exp();
            Self { object, mesh, placement, surface: surface.clone(), kind: kind(material, vertex_alpha), half, smoke }
        };
        description.objects.iter().zip(scene.placements()).map(body).collect()
    }

    /// Whether it casts, and is not opaque.
    pub fn casts_translucent(&self) -> bool {
        self.object.cast_shadows && self.kind.is_some()
    }

    /// Whether its faces are the same everywhere.
    pub fn is_plain(&self) -> bool {
        !self.surface.is_textured() && self.mesh.colors.is_empty()
    }

    /// A face at `point`. That of an even solid stands for half of what is inside.
    #[inline]
    pub fn face(&self, point: &Attributes, levels: &Levels) -> Sheet {
        let sheet = self.surface.at(point, levels);
        Sheet { tint: sheet.tint * self.half, ..sheet }
    }

    /// The corners of its own box, in scene space.
    pub fn corners(&self) -> [Vec3; 8] {
        self.placement.local_bounds.corners().map(|corner| self.placement.to_scene.transform_point3(corner))
    }

    #[inline]
    pub fn triangle(&self, triangle: usize) -> [Vec3; 3] {
        self.mesh.corners(triangle).map(|corner| self.placement.to_scene.transform_point3(corner))
    }
}

fn kind(material: &Material, vertex_alpha: bool) -> Option<Translucency> {
    let has_alpha = material.has_alpha() || vertex_alpha;
    if has_alpha && material.alpha_cutoff.is_some() {
        Some(Translucency::Masked)
    } else if material.has_glass() {
        Some(Translucency::Glass)
    } else {
        has_alpha.then_some(Translucency::Blended)
    }
}

/// glTF's `thicknessFactor`, else the object's smallest extent; in metres.
fn thickness(material: &Material, placement: &Placement) -> f32 {
    let scale = Vec3::from_array([0, 1, 2].map(|axis| placement.to_scene.matrix3.col(axis).length()));
    let smallest_extent = (placement.local_bounds.size() * scale).min_element();
    material.thickness.map_or(smallest_extent, |thickness| thickness * scale.min_element())
}
