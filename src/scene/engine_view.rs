//! A scene as a game engine is given it. An export, a live engine and our model of that engine all start from this.

use super::compiled::Scene;
use super::description::{Description, Shape};
use crate::light::LightKind;
use glam::DVec3;
use serde::Serialize;

/// The half angle of the spot that stands for a rect light: the widest that one shadow map serves well.
const RECT_ANGLE: f64 = 75.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum EngineLightKind {
    Sun,
    Spot,
    Point,
}

/// A punctual light, in the world.
#[derive(Debug, Clone, Copy)]
pub struct EngineLight {
    pub kind: EngineLightKind,
    /// Some engines start a sun's map here, so it is behind the whole scene.
    pub position: DVec3,
    pub direction: DVec3,
    /// Half angles, in degrees.
    pub inner_angle: f64,
    pub outer_angle: f64,
    /// What multiplies the light's own intensity to give lux or candela.
    pub gain: f32,
}

impl Scene {
    pub(crate) fn engine_light(&self, index: usize) -> EngineLight {
        let light = &self.lights()[index];
        let direction = light.direction().map_or(DVec3::NEG_Y, DVec3::normalize);
        let behind = || direction * (self.corners().map(|corner| corner.dot(direction)).fold(0.0, f64::min) - 1.0);
        let peak = light.beam.as_ref().and_then(|beam| beam.ies.as_ref()).map_or(1.0, |ies| ies.peak());
        let (kind, [inner_angle, outer_angle], gain) = match light.kind {
            LightKind::Sun { .. } => (EngineLightKind::Sun, [0.0; 2], 1.0),
            LightKind::Point { .. } => (EngineLightKind::Point, [0.0; 2], peak),
            LightKind::Spot { inner_angle, outer_angle, .. } => {
                (EngineLightKind::Spot, [inner_angle, outer_angle].map(|angle| angle.min(89.0)), peak)
            }
            LightKind::Rect { size, .. } => (EngineLightKind::Spot, [0.0, RECT_ANGLE], (size[0] * size[1]) as f32),
        };
        EngineLight {
            kind,
            position: light.position().unwrap_or_else(behind),
            direction,
            inner_angle,
            outer_angle,
            gain,
        }
    }

    /// The camera's near and far planes.
    pub(crate) fn clip_range(&self) -> [f64; 2] {
        let (camera, focus) = (self.camera(), self.camera().position.distance(self.camera().look_at));
        let far = 2.0 * self.reach_from(camera.position).max(focus);
        [(focus / 100.0).min(far / 1000.0), far]
    }

    /// The distance from a point in the world to the farthest corner of any object's bounds.
    pub(crate) fn reach_from(&self, point: DVec3) -> f64 {
        self.corners().map(|corner| corner.distance(point)).fold(0.0, f64::max)
    }

    fn corners(&self) -> impl Iterator<Item = DVec3> {
        let boxes = self.placements().iter().map(|placement| placement.bounds).filter(|bounds| !bounds.is_empty());
        boxes.flat_map(|bounds| bounds.corners()).map(|corner| corner.as_dvec3() + self.origin())
    }
}

impl Description {
    /// Whether any of the object with this index may be a receiver.
    pub fn can_receive(&self, index: usize) -> bool {
        let (object, material) = (&self.objects[index], &self.materials[self.objects[index].material]);
        let is_empty = matches!(&object.shape, Shape::Mesh(mesh) if mesh.triangles.is_empty());
        let is_glass = material.has_glass() && material.transmission.map.is_none() && material.metallic.map.is_none();
        object.camera_visible && !is_empty && !is_glass && material.alpha.value >= material.alpha_cutoff.unwrap_or(0.5)
    }
}
