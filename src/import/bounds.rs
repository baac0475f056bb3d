//! World-space bounding boxes, in double precision.

use crate::geometry::{Bounds, Mesh};
use crate::parallel;
use crate::scene::{Object, Shape};
use crate::sort;
use glam::{DVec3, Vec3};
use std::collections::HashMap;
use std::sync::Arc;

/// An axis-aligned box, possibly empty.
#[derive(Debug, Clone, Copy)]
pub struct WorldBounds {
    pub min: DVec3,
    pub max: DVec3,
}

impl WorldBounds {
    pub fn of(points: impl IntoIterator<Item = DVec3>) -> Self {
        let empty = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };
        points.into_iter().fold(empty, |all, point| Self { min: all.min.min(point), max: all.max.max(point) })
    }

    /// The tight bounding box of `objects`; `None` if they have no surface.
    pub fn exact(objects: &[Object]) -> Option<Self> {
        let loose = loose_bounds(objects);
        // An object's vertices are visited only if its loose box extends past the farthest point so far.
        let max_along = |direction: DVec3| {
            let mut order: Vec<_> =
                loose.iter().map(|loose| loose.min.dot(direction).max(loose.max.dot(direction))).zip(objects).collect();
            sort::by(&mut order, |a, b| b.0.total_cmp(&a.0));
            let farther =
                |best: f64, (most, object)| if most > best { best.max(support(object, direction)) } else { best };
            order.into_iter().fold(f64::NEG_INFINITY, farther)
        };
        let (min, max) = (DVec3::AXES.map(|axis| -max_along(-axis)), DVec3::AXES.map(max_along));
        Some(Self { min: min.into(), max: max.into() })
            .filter(|extent| extent.min.is_finite() && extent.max.is_finite())
    }

    pub fn size(&self) -> DVec3 {
        self.max - self.min
    }

    pub fn centre(&self) -> DVec3 {
        (self.min + self.max) / 2.0
    }

    /// Whether it is flat enough to be a floor or a terrain.
    pub fn is_flat(&self) -> bool {
        let size = self.size();
        size.y < 0.1 * size.x.min(size.z)
    }

    /// Whether `point` lies within it in X and Z.
    pub fn covers(&self, point: DVec3) -> bool {
        (self.min.x..=self.max.x).contains(&point.x) && (self.min.z..=self.max.z).contains(&point.z)
    }
}

/// The corners of each object's local bounding box, in world space.
pub fn box_corners(objects: &[Object]) -> impl Iterator<Item = [DVec3; 8]> {
    let mut known = HashMap::new();
    objects.iter().map(move |object| {
        let bounds = match &object.shape {
            Shape::Mesh(mesh) if mesh.triangles.is_empty() => Bounds::of([Vec3::ZERO]),
            Shape::Mesh(mesh) => *known.entry(Arc::as_ptr(mesh)).or_insert_with(|| mesh.bounds()),
            Shape::Sphere => Bounds::of([Vec3::splat(-0.5), Vec3::splat(0.5)]),
        };
        bounds.corners().map(|corner| object.transform.transform_point3(corner.as_dvec3()))
    })
}

/// A bounding box for each object, which is tight unless the object is rotated.
pub fn loose_bounds(objects: &[Object]) -> Vec<WorldBounds> {
    box_corners(objects).map(WorldBounds::of).collect()
}

/// The support function: the largest `point · direction` on the object.
fn support(object: &Object, direction: DVec3) -> f64 {
    let local = object.transform.matrix3.transpose() * direction;
    let along = |mesh: &Mesh, index: u32| mesh.positions[index as usize].as_dvec3().dot(local);
    object.transform.translation.dot(direction)
        + match &object.shape {
            Shape::Sphere => local.length() / 2.0,
            Shape::Mesh(mesh) => {
                let farthest =
                    |corners: &[u32]| corners.iter().map(|&index| along(mesh, index)).fold(f64::NEG_INFINITY, f64::max);
                let blocks = parallel::map(mesh.triangles.as_flattened().chunks(1 << 16), farthest);
                blocks.into_iter().fold(f64::NEG_INFINITY, f64::max)
            }
        }
}
