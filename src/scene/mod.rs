//! A scene ready to render: immutable, recentred, and with its tree built.

mod compiled_material;
mod contact;
mod description;
mod hollow;
mod primitive;
mod ratio;
mod receiver;
mod surface;
mod transmittance;
mod world;

pub use compiled_material::CompiledMaterial;
pub use contact::{HitList, SpawnPoint, sort_along};
pub use description::{Description, Object, Shape};
pub use hollow::Room;
pub use primitive::{Placement, RayMask, SurfaceClass};
pub use ratio::{shadow_ratio, weak_channels};
pub use receiver::{Receiver, ReceiverQuery};
pub use surface::SurfacePoint;
pub use transmittance::{Boundary, ShadingContext, ShadowRayState};
pub use world::World;

use crate::accel::{CONTINUE, Hit, PACKET, STOP};
use crate::camera::{Camera, Sensor};
use crate::error::{Error, Result};
use crate::geometry::{Attributes, Ray};
use crate::light::{Emitter, EnvironmentLight, Light};
use glam::DVec3;
use std::sync::Arc;

/// Which picture of a scene is wanted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Pass {
    /// All light.
    #[default]
    Beauty,
    /// The share of the lights' irradiance that reaches the surface in sensor: 1 is lit, 0 is umbra.
    Shadow,
}

/// A scene ready to render. Clones share the geometry.
// Everything in single precision is in *scene space*: world space less an origin near the objects.
#[derive(Clone)]
pub struct Scene {
    world: Arc<World>,
    camera: Camera,
    sensor: Sensor,
    lights: Arc<[Light]>,
    emitters: Arc<[Emitter]>,
}

impl Scene {
    /// Builds the tree. The description must have a camera.
    pub(crate) fn new(description: Description) -> Result<Self> {
        let camera = description.camera.ok_or_else(|| Error::new("the scene has no camera"))?;
        let (lights, world) = (description.lights.clone(), Arc::new(World::new(description)?));
        let unlit =
            Self { sensor: Sensor::new(&camera, world.origin), world, camera, lights: [].into(), emitters: [].into() };
        Ok(unlit.with_lights(lights))
    }

    /// The same geometry through another camera, cheaply.
    pub(crate) fn with_camera(&self, camera: Camera) -> Self {
        Self { camera, sensor: Sensor::new(&camera, self.origin()), ..self.clone() }
    }

    /// The same geometry under other lights, cheaply.
    pub(crate) fn with_lights(&self, lights: Vec<Light>) -> Self {
        let emitters = lights.iter().map(|light| Emitter::new(light, self.origin())).collect();
        Self { lights: lights.into(), emitters, ..self.clone() }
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

    pub(crate) fn sensor(&self) -> &Sensor {
        &self.sensor
    }

    /// One for each of `lights`.
    pub(crate) fn emitters(&self) -> &[Emitter] {
        &self.emitters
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
        self.world.bvh.bytes()
    }

    /// The first surface on the straight camera ray that is not glass and is at least half covered.
    pub(crate) fn receiver(&self, ray: &Ray) -> Option<Receiver> {
        let mut search = ReceiverQuery::default();
        self.world.bvh.traverse_ordered(ray, 0.0, f32::INFINITY, &mut |hit| search.add(&self.world, hit));
        search.finish(&self.world, ray, &Default::default()).map(|(receiver, _)| receiver)
    }

    /// The receiver of each ray of a packet. `crossed(lane, hit)` is told of every surface up to it, and of some beyond.
    pub(crate) fn receivers(
        &self,
        rays: &[Ray; PACKET],
        mut crossed: impl FnMut(usize, &Hit),
    ) -> [Option<Receiver>; PACKET] {
        let mut queries: [ReceiverQuery; PACKET] = Default::default();
        self.world.bvh.traverse_packet(rays, [f32::INFINITY; PACKET], &mut |lane, hit| {
            crossed(lane, hit);
            queries[lane].add(&self.world, hit)
        });
        let finish = |lane: usize| queries[lane].finish(&self.world, &rays[lane], &Default::default());
        std::array::from_fn(|lane| finish(lane).map(|(receiver, _)| receiver))
    }

    /// What a material reads at `hit`.
    pub(crate) fn attributes(&self, hit: &Hit) -> Attributes {
        self.world.attributes(hit)
    }

    pub(crate) fn environment(&self) -> Option<&EnvironmentLight> {
        self.world.environment.as_ref()
    }

    /// Calls `visit(object, attributes, distance)` for each surface within `reach`, in no set order, until it
    /// returns false. Every object is reported, whatever its flags or alpha.
    pub(crate) fn for_each_hit(&self, ray: &Ray, reach: f32, visit: &mut dyn FnMut(usize, &Attributes, f32) -> bool) {
        self.world.bvh.traverse_unordered(ray, reach, &mut |hit| {
            if visit(hit.object as usize, &self.world.attributes(hit), hit.t as f32) { CONTINUE } else { STOP }
        });
    }
}
