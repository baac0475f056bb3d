//! What a light's maps must cover.

use super::projection::light_axes;
use crate::camera::Sensor;
use crate::geometry::Bounds;
use crate::light::{Emitter, EmitterShape};
use crate::parallel;
use glam::{Mat3A, Vec3};

/// How far the receivers that one light shines on extend.
#[derive(Debug, Clone, Copy)]
pub struct Reach {
    /// In a sun's axes.
    pub bounds: Bounds,
    /// The greatest distance from a lamp.
    pub range: f32,
    /// The greatest depth from the camera.
    pub view_depth: f32,
}

impl Reach {
    const EMPTY: Self = Self { bounds: Bounds::EMPTY, range: 0.0, view_depth: 0.0 };

    /// Of `point(index)` for each index below `count`.
    pub fn of(count: usize, point: impl Fn(usize) -> Option<Vec3> + Sync, source: &Emitter, view: &Sensor) -> Self {
        let (axes, lamp) = match source.shape {
            EmitterShape::Sun { direction, .. } => (light_axes(direction), Vec3::ZERO),
            EmitterShape::Sphere { position, .. } | EmitterShape::Rect { position, .. } => (Mat3A::IDENTITY, position),
        };
        let reach = |point: Vec3| Self {
            bounds: Bounds::of([axes * point]),
            range: point.distance(lamp),
            view_depth: (point - view.position).dot(view.forward),
        };
        let parts = parallel::map(parallel::ranges(count, 8192), |indices| {
            indices.filter_map(&point).map(reach).fold(Self::EMPTY, Self::union)
        });
        parts.into_iter().fold(Self::EMPTY, Self::union)
    }

    pub fn union(self, other: Self) -> Self {
        let (range, view_depth) = (self.range.max(other.range), self.view_depth.max(other.view_depth));
        Self { bounds: self.bounds.union(other.bounds), range, view_depth }
    }
}
