//! A scene ready to render: immutable, recentred, and with its tree built.

mod body;
mod contact;
mod description;
mod hollow;
mod ratio;
mod receiver;
mod straight;
mod substance;
mod surface;
mod world;

pub use body::{Placement, Role, Viewer};
pub use contact::{Hits, Site, sort_along};
pub use description::{Description, Object, Shape};
pub use hollow::Room;
pub use ratio::{shadow_ratio, weak_channels};
pub use receiver::{Receiver, ReceiverSearch};
pub use straight::{Boundary, Optics, Passage};
pub use substance::Substance;
pub use surface::Surface;
pub use world::World;

use crate::accel::{GO_ON, STOP};
use crate::camera::{Camera, View};
use crate::error::{Error, Result};
use crate::geometry::{Attributes, Ray};
use crate::light::{Light, Source};
use glam::DVec3;
use std::sync::Arc;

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
// Everything in single precision is in *scene space*: world space less an origin near the objects.
#[derive(Clone)]
pub struct Scene {
    world: Arc<World>,
    camera: Camera,
    view: View,
    lights: Arc<[Light]>,
    sources: Arc<[Source]>,
}

impl Scene {
    /// Builds the tree. The description must have a camera.
    pub(crate) fn new(description: Description) -> Result<Self> {
        let camera = description.camera.ok_or_else(|| Error::new("the scene has no camera"))?;
        let (lights, world) = (description.lights.clone(), Arc::new(World::new(description)?));
        let unlit =
            Self { view: View::new(&camera, world.origin), world, camera, lights: [].into(), sources: [].into() };
        Ok(unlit.with_lights(lights))
    }

    /// The same geometry through another camera, cheaply.
    pub(crate) fn with_camera(&self, camera: Camera) -> Self {
        Self { camera, view: View::new(&camera, self.origin()), ..self.clone() }
    }

    /// The same geometry under other lights, cheaply.
    pub(crate) fn with_lights(&self, lights: Vec<Light>) -> Self {
        let sources = lights.iter().map(|light| Source::new(light, self.origin())).collect();
        Self { lights: lights.into(), sources, ..self.clone() }
    }

    /// What it was built from. Its `camera` and `lights` are the file's; the methods below give the present ones.
    pub(crate) fn description(&self) -> &Description {
        &self.world.description
    }

    pub(crate) fn camera(&self) -> &Camera {
        &self.camera
    }

    pub(crate) fn lights(&self) -> &[Light] {
        &self.lights
    }

    pub(crate) fn view(&self) -> &View {
        &self.view
    }

    /// One for each of `lights`.
    pub(crate) fn sources(&self) -> &[Source] {
        &self.sources
    }

    pub(crate) fn world(&self) -> &World {
        &self.world
    }

    /// The world point at the origin of scene space.
    pub(crate) fn origin(&self) -> DVec3 {
        self.world.origin
    }

    /// One for each of the description's objects.
    pub(crate) fn placements(&self) -> &[Placement] {
        &self.world.placements
    }

    /// The bytes of the ray-tracing tree.
    pub(crate) fn tree_bytes(&self) -> usize {
        self.world.accel.bytes()
    }

    /// The first surface on the straight camera ray that is not glass and is at least half covered.
    pub(crate) fn receiver(&self, ray: &Ray) -> Option<Receiver> {
        let mut search = ReceiverSearch::default();
        self.world.accel.nearest(ray, 0.0, f32::INFINITY, &mut |hit| search.add(&self.world, hit));
        search.finish(&self.world, ray, &Default::default()).map(|(receiver, _)| receiver)
    }

    /// Calls `visit(object, attributes, distance)` for each surface within `reach`, in no set order, until it
    /// returns false. Every object is reported, whatever its flags or alpha.
    pub(crate) fn each_crossing(&self, ray: &Ray, reach: f32, visit: &mut dyn FnMut(usize, &Attributes, f32) -> bool) {
        self.world.accel.within(ray, reach, &mut |hit| {
            if visit(hit.object as usize, &self.world.attributes(hit), hit.distance as f32) { GO_ON } else { STOP }
        });
    }
}
