//! A description at one time.

use super::description::{Description, Object, Shape};
use crate::animation::{Motion, Poser};
use crate::camera::{Camera, Lens};
use crate::error::{Error, Result};
use crate::light::Light;
use crate::limits;
use glam::{DAffine3, DQuat, DVec3};

impl Description {
    /// Whether any object or light moves.
    pub fn has_moving_parts(&self) -> bool {
        self.objects.iter().any(|object| object.motion.is_some()) || self.lights.iter().any(|it| it.motion.is_some())
    }

    /// Its objects, lights and cameras as they are `time` seconds in. It must itself be at rest.
    pub fn at(&self, time: f64) -> Result<Self> {
        let (mut posed, poser) = (self.clone(), &mut Poser::new(time));
        let failed = |what: &str| {
            Error::new(format!(
                "at {time} s, {what} is NaN, or past the limit of {:e} m from the origin",
                limits::COORDINATE
            ))
        };
        for object in posed.objects.iter_mut().filter(|object| object.motion.is_some()) {
            pose_object(object, poser).ok_or_else(|| failed(&format!("`{}`", object.name)))?;
        }
        for light in &mut posed.lights {
            *light = posed_light(light, poser);
            light.position().is_none_or(is_in_range).then_some(()).ok_or_else(|| failed("a light"))?;
        }
        let own = posed.camera.as_mut().map(|camera| (camera, &self.camera_motion));
        for (camera, motion) in own.into_iter().chain(posed.views.iter_mut().map(|it| (&mut it.camera, &it.motion))) {
            *camera = posed_camera(camera, motion.as_ref(), poser);
            is_in_range(camera.position).then_some(()).ok_or_else(|| failed("a camera"))?;
            if (camera.look_at - camera.position).try_normalize().is_none() {
                let error = Error::new(format!("at {time} s, a camera stands at the point that it looks at"));
                return Err(error.with_fix("give its `path` a `look_at` that keeps ahead of it"));
            }
        }
        poser.error.take().map_or(Ok(posed), |error| Err(error.within(format_args!("at {time} s"))))
    }
}

fn is_in_range(point: DVec3) -> bool {
    point.abs().cmple(DVec3::splat(limits::COORDINATE)).all()
}

/// `None` if that takes it out of range.
fn pose_object(object: &mut Object, poser: &mut Poser) -> Option<()> {
    let Some(motion) = &object.motion else { return Some(()) };
    let Shape::Mesh(rest) = &object.shape else {
        let transform = poser.transform(motion);
        let is_valid = [-0.5, 0.5].into_iter().all(|end| is_in_range(transform.transform_point3(DVec3::splat(end))));
        return is_valid.then(|| object.transform = transform);
    };
    let (mesh, transform) = poser.mesh(motion, rest);
    let is_valid = |position: &glam::Vec3| is_in_range(transform.transform_point3(position.as_dvec3()));
    mesh.positions.iter().all(is_valid).then(|| (object.shape, object.transform) = (Shape::Mesh(mesh), transform))
}

fn posed_light(light: &Light, poser: &mut Poser) -> Light {
    let path = match &light.motion {
        None => return light.clone(),
        Some(Motion::Node(motion)) => return light.transformed(poser.transform(motion)),
        Some(Motion::Path(path)) => path,
    };
    let (time, rest) = (poser.time, light.position().unwrap_or_default());
    let turn = path.direction.as_ref().zip(light.direction());
    let turn =
        turn.map_or(DQuat::IDENTITY, |(track, from)| DQuat::from_rotation_arc(from.normalize(), track.direction(time)));
    let position = path.position.as_ref().map_or(rest, |track| track.vector(time));
    let intensity = path.intensity.as_ref().map_or(light.intensity, |track| track.at(time)[0].max(0.0) as f32);
    Light { intensity, ..light.transformed(DAffine3::from_rotation_translation(turn, position - turn * rest)) }
}

fn posed_camera(camera: &Camera, motion: Option<&Motion>, poser: &mut Poser) -> Camera {
    let path = match motion {
        None => return *camera,
        Some(Motion::Node(motion)) => return camera.transformed(poser.transform(motion)),
        Some(Motion::Path(path)) => path,
    };
    let time = poser.time;
    let position = path.position.as_ref().map_or(camera.position, |track| track.vector(time));
    let look_at = path.look_at.as_ref().map_or(camera.look_at, |track| track.vector(time));
    let lens = path.fov.as_ref().map_or(camera.lens, |track| Lens::Perspective { fov: track.bounded(time) });
    Camera { lens, ..camera.aimed(position, look_at, camera.up) }
}
