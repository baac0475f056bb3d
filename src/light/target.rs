//! Emitting photons from a light toward one ball of the scene.

use super::emitter::{Emitter, EmitterShape};
use crate::geometry::{Bounds, Ray};
use crate::sampling::warp::{self, Frame};
use glam::{Vec2, Vec3};
use std::f32::consts::{PI, TAU};

/// A ball at which photons are aimed.
#[derive(Debug, Clone, Copy)]
pub struct PhotonTarget {
    pub centre: Vec3,
    pub radius: f32,
}

impl PhotonTarget {
    pub fn around(bounds: Bounds) -> Self {
        Self { centre: bounds.centre(), radius: bounds.size().length() / 2.0 }
    }

    /// The axis and the squared sine of the cone in which it is seen from `point`, when grown by `margin`.
    /// A sine of 1 or more means every direction.
    fn cone_from(&self, point: Vec3, margin: f32) -> (Vec3, f32) {
        let offset = self.centre - point;
        (offset.normalize_or(Vec3::Y), (self.radius + margin).powi(2) / offset.length_squared())
    }

    /// A direction from `point` toward it, and the solid angle of all such.
    fn direction_from(&self, point: Vec3, margin: f32, random: Vec2) -> (Vec3, f32) {
        let (axis, sine_squared) = self.cone_from(point, margin);
        let versine = if sine_squared < 1.0 { warp::versine(sine_squared) } else { 2.0 };
        (Frame::around(axis).to_world(warp::cone(random, versine)), TAU * versine)
    }

    /// A photon's ray and its flux, as a multiple of the source's colour. `target` picks a part of
    /// the ball, and `random` a part of the light. A sun's photon starts outside `scene`.
    pub fn emit(&self, source: &Emitter, scene: &Bounds, target: Vec2, random: Vec2) -> Option<(Ray, f32)> {
        let (ray, flux) = match source.shape {
            EmitterShape::Sun { direction, .. } => {
                let light = source.sample_li(self.centre, random)?;
                // Turning the central frame keeps `target` on the same part of the ball for every direction.
                let across = Frame::around(direction).x.reject_from_normalized(light.to_light).normalize_or_zero();
                let place = warp::disc(target) * self.radius;
                let through = self.centre + across * place.x + light.to_light.cross(across) * place.y;
                let exits =
                    (Vec3::select(light.to_light.cmplt(Vec3::ZERO), scene.min, scene.max) - through) / light.to_light;
                let exit = Vec3::select(light.to_light.cmpeq(Vec3::ZERO), Vec3::INFINITY, exits).min_element();
                let origin = through + light.to_light * (exit + 0.01 * exit.abs() + self.radius);
                (Ray { origin, direction: -light.to_light }, light.weight * PI * self.radius * self.radius)
            }
            EmitterShape::Sphere { position, radius, cone } => {
                let (direction, solid_angle) = self.direction_from(position, radius, target);
                let on_surface = position + Frame::around(direction).to_world(warp::cosine_hemisphere(random)) * radius;
                // Starting a little way out, it is not trapped behind a ceiling on which the bulb rests.
                let origin = on_surface + direction * (1e-5 * (position.length() + position.distance(self.centre)));
                (Ray { origin, direction }, solid_angle * cone.map_or(1.0, |cone| cone.falloff(direction)))
            }
            EmitterShape::Rect { position, direction: normal, edges } => {
                let origin = position + edges[0] * (random.x - 0.5) + edges[1] * (random.y - 0.5);
                let (direction, solid_angle) = self.direction_from(origin, 0.0, target);
                (Ray { origin, direction }, solid_angle * edges[0].length() * edges[1].length() * direction.dot(normal))
            }
        };
        (flux > 0.0).then_some((ray, flux))
    }

    /// Whether [`Self::emit`] can give `ray`, which leaves `source`.
    pub fn covers(&self, source: &Emitter, ray: &Ray) -> bool {
        let (axis, sine_squared) = match source.shape {
            EmitterShape::Sun { .. } => return (self.centre - ray.origin).cross(ray.direction).length() < self.radius,
            EmitterShape::Sphere { position, radius, .. } => self.cone_from(position, radius),
            EmitterShape::Rect { .. } => self.cone_from(ray.origin, 0.0),
        };
        sine_squared >= 1.0
            || (axis.dot(ray.direction) > 0.0 && axis.cross(ray.direction).length_squared() < sine_squared)
    }
}
