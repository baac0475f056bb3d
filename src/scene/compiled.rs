//! A scene ready to render: immutable, recentred, and with its BVH built.

use super::description::Description;
use super::geometry::SceneGeometry;
use super::primitive::Placement;
use super::receiver::{Receiver, ReceiverQuery};
use super::shot::{self, Shot};
use crate::accel::{CONTINUE, Hit, PACKET, STOP};
use crate::camera::{Camera, Sensor};
use crate::error::{Error, Result};
use crate::geometry::{Attributes, Ray};
use crate::light::{Emitter, EnvironmentLight, Light};
use glam::{DVec3, Vec3};
use std::sync::Arc;

/// A scene ready to render. Clones share the geometry.
// Everything in single precision is in *scene space*: world space less an origin near the objects.
#[derive(Clone)]
pub struct Scene {
    description: Arc<Description>,
    geometry: Arc<SceneGeometry>,
    environment: Option<Arc<EnvironmentLight>>,
    camera: Camera,
    sensor: Sensor,
    lights: Arc<[Light]>,
    emitters: Arc<[Emitter]>,
    /// The scene as it was loaded, and the shot that made this one from it.
    source: Option<Arc<(Scene, Shot)>>,
}

impl Scene {
    /// Builds the BVH. The description must have a camera.
    pub(crate) fn new(description: Description) -> Result<Self> {
        let camera = description.camera.ok_or_else(|| Error::new("the scene has no camera"))?;
        let (lights, geometry) = (description.lights.clone(), SceneGeometry::new(&description)?);
        let unlit = Self {
            environment: description.sky.as_ref().map(|sky| Arc::new(EnvironmentLight::new(sky))),
            description: Arc::new(description),
            sensor: Sensor::new(&camera, geometry.origin),
            geometry: Arc::new(geometry),
            camera,
            lights: [].into(),
            emitters: [].into(),
            source: None,
        };
        Ok(unlit.with_lights(lights))
    }

    /// The same geometry through another camera, cheaply.
    pub(crate) fn with_camera(&self, camera: Camera) -> Self {
        Self { camera, sensor: Sensor::new(&camera, self.origin()), ..self.clone() }
    }

    /// The same with every camera at this image size, in this shot and in any other.
    pub(crate) fn resized(&self, size: [usize; 2]) -> Self {
        let mut description = Description::clone(&self.description);
        description.resize_cameras(size);
        let source = self.source.as_ref().map(|source| Arc::new((source.0.resized(size), source.1.clone())));
        Self { description: description.into(), source, ..self.with_camera(Camera { size, ..self.camera }) }
    }

    /// The same geometry under other lights, cheaply.
    pub(crate) fn with_lights(&self, lights: Vec<Light>) -> Self {
        let emitters = lights.iter().map(|light| Emitter::new(light, self.origin())).collect();
        Self { lights: lights.into(), emitters, ..self.clone() }
    }

    /// The same with each sun's direction changed by `turn`.
    pub(crate) fn with_suns(&self, turn: &dyn Fn(DVec3) -> DVec3) -> Self {
        self.with_lights(shot::with_suns(&self.lights, turn))
    }

    pub(crate) fn has_sun(&self) -> bool {
        shot::has_sun(&self.lights)
    }

    /// The scene as it was loaded, in `shot`. What stands still keeps its BVH.
    pub(crate) fn in_shot(&self, shot: &Shot) -> Result<Self> {
        let loaded = self.source.as_ref().map_or(self, |source| &source.0);
        let mut scene = Self { source: Some(Arc::new((loaded.clone(), shot.clone()))), ..loaded.clone() };
        if let Some(time) = shot.time {
            if loaded.description.playback.is_none() && loaded.description.animations.iter().any(|it| !it.is_path) {
                return Err(Error::new("the scene was loaded without its animations").with_fix("load it as animated"));
            }
            scene.description = Arc::new(loaded.description.at(time)?);
            scene.camera = Camera { size: loaded.camera.size, ..scene.description.camera.unwrap_or(loaded.camera) };
            if loaded.description.objects.iter().any(|object| object.motion.is_some()) {
                scene.geometry = Arc::new(loaded.geometry.moved(&scene.description)?);
            }
        }
        let (camera, lights) = shot.resolve(&scene.description, &scene.camera)?;
        Ok(scene.with_camera(camera).with_lights(lights))
    }

    /// The shot that made it.
    pub(crate) fn shot(&self) -> Shot {
        self.source.as_ref().map(|source| source.1.clone()).unwrap_or_default()
    }

    /// Whether `other` has the very same objects and lights.
    pub(crate) fn shares_world_with(&self, other: &Self) -> bool {
        let is_same = |(own, other): (&Light, &Light)| {
            own.kind == other.kind && own.intensity == other.intensity && own.direction() == other.direction()
        };
        Arc::ptr_eq(&self.geometry, &other.geometry) && self.lights.iter().zip(&*other.lights).all(is_same)
    }

    /// The diffuse reflectance of `receiver`, in linear sRGB.
    pub(crate) fn albedo(&self, Receiver { object, attributes, .. }: &Receiver) -> Vec3 {
        let material = &self.description().materials[self.description().objects[*object].material];
        let color = material.color.color.rgb() * material.color.texel(attributes) * attributes.color.truncate();
        color * (1.0 - material.diffuse_transmission.at(attributes))
    }

    /// What it was built from, as it is now posed. Its `camera` and `lights` are the file's, not the shot's.
    pub(crate) fn description(&self) -> &Description {
        &self.description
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

    pub(crate) fn environment(&self) -> Option<&EnvironmentLight> {
        self.environment.as_deref()
    }

    pub(crate) fn geometry(&self) -> &SceneGeometry {
        &self.geometry
    }

    /// The world point at the origin of scene space.
    pub(crate) fn origin(&self) -> DVec3 {
        self.geometry.origin
    }

    /// A receiver's position in the world, in single precision but still clear of its surface.
    pub(crate) fn world_position(&self, Receiver { position, geometric_normal, .. }: &Receiver) -> Vec3 {
        let world = self.origin() + position.as_dvec3();
        let rounding = 2.0 * f64::from(f32::EPSILON) * world.abs().max(position.abs().as_dvec3()).max_element();
        (world + geometric_normal.as_dvec3() * rounding).as_vec3()
    }

    /// One for each of the description's objects.
    pub(crate) fn placements(&self) -> &[Placement] {
        &self.geometry.placements
    }

    pub(crate) fn tree_bytes(&self) -> usize {
        self.geometry.bvh.bytes()
    }

    /// The first surface on the straight camera ray that is not glass and is at least half covered.
    pub(crate) fn receiver(&self, ray: &Ray) -> Option<Receiver> {
        let mut query = ReceiverQuery::default();
        self.geometry.find_receiver(&mut query, ray);
        query.finish(&self.geometry, ray)
    }

    /// The receiver of each ray of a packet. `crossed(lane, hit)` is told of every surface up to it, and of some beyond.
    pub(crate) fn receivers(
        &self,
        rays: &[Ray; PACKET],
        mut crossed: impl FnMut(usize, &Hit),
    ) -> [Option<Receiver>; PACKET] {
        let mut queries: [ReceiverQuery; PACKET] = Default::default();
        let visit: &mut dyn FnMut(usize, &Hit) -> f32 = &mut |lane, hit| {
            crossed(lane, hit);
            queries[lane].add(&self.geometry, hit)
        };
        self.geometry.bvh.traverse_packet(rays, [f32::INFINITY; PACKET], visit);
        std::array::from_fn(|lane| queries[lane].finish(&self.geometry, &rays[lane]))
    }

    /// What a material reads at `hit`.
    pub(crate) fn attributes(&self, hit: &Hit) -> Attributes {
        self.geometry.attributes(hit)
    }

    /// Calls `visit(object, attributes, distance)` for each surface before `t_max`, in no set order, until it
    /// returns false. Every object is reported, whatever its flags or alpha.
    pub(crate) fn for_each_hit(&self, ray: &Ray, t_max: f32, visit: &mut dyn FnMut(usize, &Attributes, f32) -> bool) {
        let visit: &mut dyn FnMut(usize, &Hit) -> f32 =
            &mut |_, hit| if visit(hit.object as usize, &self.attributes(hit), hit.t as f32) { CONTINUE } else { STOP };
        self.geometry.bvh.traverse_unordered(ray, t_max, visit);
    }
}
