//! The bounds of a light's receivers, which its maps are fitted to.

use crate::camera::Sensor;
use crate::geometry::Bounds;
use crate::light::{Emitter, EmitterShape};
use crate::parallel;
use crate::raster::rasterizer::light_axes;
use glam::{Mat3A, Vec3};

/// The extent of the receivers that one light faces.
#[derive(Debug, Clone, Copy)]
pub struct ReceiverBounds {
    /// In a sun's axes; for a lamp, in scene space.
    pub light_space: Bounds,
    /// The greatest distance from a lamp.
    pub lamp_distance: f32,
    /// The greatest depth from the camera.
    pub view_depth: f32,
}

impl ReceiverBounds {
    const EMPTY: Self = Self { light_space: Bounds::EMPTY, lamp_distance: 0.0, view_depth: 0.0 };

    /// The bounds of `point(index)` for each index below `count`.
    pub fn of(count: usize, point: impl Fn(usize) -> Option<Vec3> + Sync, emitter: &Emitter, sensor: &Sensor) -> Self {
        let (axes, lamp) = match emitter.shape {
            EmitterShape::Sun { direction, .. } => (light_axes(direction), Vec3::ZERO),
            EmitterShape::Sphere { position, .. } | EmitterShape::Rect { position, .. } => (Mat3A::IDENTITY, position),
        };
        let of_point = |point: Vec3| Self {
            light_space: Bounds::of([axes * point]),
            lamp_distance: point.distance(lamp),
            view_depth: (point - sensor.position).dot(sensor.forward),
        };
        let parts = parallel::map(parallel::ranges(count, 8192), |indices| {
            indices.filter_map(&point).map(of_point).fold(Self::EMPTY, Self::union)
        });
        parts.into_iter().fold(Self::EMPTY, Self::union)
    }

    pub fn union(self, other: Self) -> Self {
        let (lamp_distance, view_depth) =
            (self.lamp_distance.max(other.lamp_distance), self.view_depth.max(other.view_depth));
        Self { light_space: self.light_space.union(other.light_space), lamp_distance, view_depth }
    }
}
