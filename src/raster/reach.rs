//! What a light's maps must cover.

use super::projection::light_axes;
use crate::camera::Sensor;
use crate::geometry::Bounds;
use crate::light::{Emitter, EmitterShape};
use glam::{Mat3A, Vec3};
use rayon::prelude::*;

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

    pub fn of(points: impl ParallelIterator<Item = Vec3>, source: &Emitter, view: &Sensor) -> Self {
        let (axes, lamp) = match source.shape {
            EmitterShape::Sun { direction, .. } => (light_axes(direction), Vec3::ZERO),
            EmitterShape::Sphere { position, .. } | EmitterShape::Rect { position, .. } => (Mat3A::IDENTITY, position),
        };
        let reach = |point: Vec3| Self {
            bounds: Bounds::of([axes * point]),
            range: point.distance(lamp),
            view_depth: (point - view.position).dot(view.forward),
        };
        points.map(reach).reduce(|| Self::EMPTY, Self::union)
    }

    pub fn union(self, other: Self) -> Self {
        let (range, view_depth) = (self.range.max(other.range), self.view_depth.max(other.view_depth));
        Self { bounds: self.bounds.union(other.bounds), range, view_depth }
    }
}
