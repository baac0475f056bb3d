//! A scene ready to render: immutable, recentred, and with its tree built.

mod description;
mod ratio;

pub use description::{Description, Object, Shape};
pub use ratio::{shadow_ratio, weak_channels};

use crate::camera::{Camera, View};
use crate::error::Result;
use crate::geometry::{Attributes, Bounds, Ray};
use crate::light::{Light, Source};
use glam::{Affine3A, DVec3, Vec3};

/// Which picture of a scene is wanted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Pass {
    /// All light.
    #[default]
    Beauty,
    /// The share of the lights' irradiance that reaches the surface in view: 1 is lit, 0 is umbra.
    Shadow,
}

/// A scene ready to render. Clones share the geometry.
///
/// Everything in single precision is in *scene space*: world space less an origin near the objects.
#[derive(Clone)]
pub struct Scene {}

/// Where an object stands in scene space.
#[derive(Debug, Clone, Copy)]
pub struct Placement {
    pub to_scene: Affine3A,
    pub bounds: Bounds,
    /// Of the shape in its own space. A density grid fills these.
    pub local_bounds: Bounds,
}

/// The surface on which the shadow pass is measured. Its normals face the camera's side.
#[derive(Debug, Clone, Copy)]
pub struct Receiver {
    pub object: usize,
    /// Just off the surface, so that a ray may start there.
    pub position: Vec3,
    pub geometric_normal: Vec3,
    pub shading_normal: Vec3,
    pub attributes: Attributes,
    /// Along the camera ray.
    pub distance: f32,
}

impl Scene {
    /// Builds the tree. The description must have a camera.
    pub(crate) fn new(_description: Description) -> Result<Self> {
        todo!()
    }
    /// The same geometry through another camera, cheaply.
    pub(crate) fn with_camera(&self, _camera: Camera) -> Self {
        todo!()
    }
    /// The same geometry under other lights, cheaply.
    pub(crate) fn with_lights(&self, _lights: Vec<Light>) -> Self {
        todo!()
    }
    /// What it was built from. Its `camera` and `lights` are the file's; the methods below give the present ones.
    pub(crate) fn description(&self) -> &Description {
        todo!()
    }
    pub(crate) fn camera(&self) -> &Camera {
        todo!()
    }
    pub(crate) fn lights(&self) -> &[Light] {
        todo!()
    }
    pub(crate) fn view(&self) -> &View {
        todo!()
    }
    /// One for each of `lights`.
    pub(crate) fn sources(&self) -> &[Source] {
        todo!()
    }
    /// The world point at the origin of scene space.
    pub(crate) fn origin(&self) -> DVec3 {
        todo!()
    }
    /// One for each of the description's objects.
    pub(crate) fn placements(&self) -> &[Placement] {
        todo!()
    }
    /// The bytes of the ray-tracing tree.
    pub(crate) fn tree_bytes(&self) -> usize {
        todo!()
    }
    /// The first surface on the straight camera ray that is not glass and is at least half covered.
    pub(crate) fn receiver(&self, _ray: &Ray) -> Option<Receiver> {
        todo!()
    }
    /// Calls `visit(object, attributes, distance)` for each surface within `reach`, in no set order, until it
    /// returns false. Every object is reported, whatever its flags or alpha.
    pub(crate) fn each_crossing(
        &self,
        _ray: &Ray,
        _reach: f32,
        _visit: &mut dyn FnMut(usize, &Attributes, f32) -> bool,
    ) {
        todo!()
    }
}
