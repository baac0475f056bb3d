//! What a scene file holds, in world space and double precision.

use crate::animation::{Motion, NodeMotion};
use crate::camera::Camera;
use crate::geometry::Mesh;
use crate::light::{Light, Sky};
use crate::material::Material;
use glam::{DAffine3, DVec3};
use serde::Serialize;
use std::path::PathBuf;
use std::sync::Arc;

/// Everything that an importer found.
#[derive(Debug, Clone, Default)]
pub struct Description {
    pub camera: Option<Camera>,
    pub camera_motion: Option<Motion>,
    pub views: Vec<NamedView>,
    pub sky: Option<Sky>,
    pub lights: Vec<Light>,
    pub materials: Vec<Material>,
    pub objects: Vec<Object>,
    /// Samples per pixel, if the file asks for a number.
    pub spp: Option<u32>,
    /// What may spoil the image.
    pub warnings: Vec<String>,
    /// What was assumed where the file is silent.
    pub notes: Vec<String>,
    /// Every file that was read, in order.
    pub sources: Vec<PathBuf>,
    /// Whether it is a model with no scene file around it, which is auto-framed even if it has a camera.
    pub bare: bool,
    pub animations: Vec<Clip>,
    /// `None` if the models' animations were not read.
    pub playback: Option<Playback>,
    /// Set if it was read as an earlier revision of the importers read it.
    pub importer_revision: Option<usize>,
}

impl Description {
    pub fn resize_cameras(&mut self, size: [usize; 2]) {
        let cameras = self.camera.iter_mut().chain(self.views.iter_mut().map(|view| &mut view.camera));
        cameras.for_each(|camera| camera.size = size);
    }
}

/// A `[[view]]` of a scene file, or a camera of a model.
#[derive(Debug, Clone)]
pub struct NamedView {
    pub name: String,
    /// A glTF camera has a name of its own, beside its node's.
    pub alias: Option<String>,
    pub camera: Camera,
    /// The way that sunlight travels in this view.
    pub sun: Option<DVec3>,
    pub motion: Option<Motion>,
}

/// An animation of a model, or a keyed path of a scene file.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Clip {
    pub name: String,
    /// The time of its last key.
    pub seconds: f64,
    /// A path always plays, whichever clip is chosen.
    pub is_path: bool,
}

/// Which of the models' animations play.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Playback {
    /// `None` plays them all.
    pub clip: Option<String>,
}

#[derive(Debug, Clone)]
pub enum Shape {
    /// Objects that share the `Arc` are instances of one mesh.
    Mesh(Arc<Mesh>),
    /// A true sphere of diameter 1.
    Sphere,
}

/// One shape in one material. A solid must be one object, so an importer joins the parts of a mesh
/// that share a material.
#[derive(Debug, Clone)]
pub struct Object {
    /// The name of the scene's object, or of the model's node; not always unique.
    pub name: Arc<str>,
    pub shape: Shape,
    /// An index into the materials.
    pub material: usize,
    /// From the shape's space to the world. Finite; it may mirror or flatten.
    pub transform: DAffine3,
    pub priority: i32,
    pub cast_shadows: bool,
    pub camera_visible: bool,
    /// Whether its file stores a face for each side that is to be seen, as OBJ does, whatever material it is now given.
    pub has_single_sided_faces: bool,
    pub motion: Option<Arc<NodeMotion>>,
}

impl Object {
    /// `None` for the sphere.
    pub fn mesh(&self) -> Option<&Arc<Mesh>> {
        match &self.shape {
            Shape::Mesh(mesh) => Some(mesh),
            Shape::Sphere => None,
        }
    }

    /// An unnamed object that casts shadows and is seen.
    pub fn new(shape: Shape, material: usize, transform: DAffine3) -> Self {
        Self {
            name: "".into(),
            shape,
            material,
            transform,
            priority: 0,
            cast_shadows: true,
            camera_visible: true,
            has_single_sided_faces: false,
            motion: None,
        }
    }
}
