//! Where objects lie in world space, in double precision.

use crate::geometry::{Bounds, Mesh};
use crate::parallel;
use crate::scene::{Object, Shape};
use glam::{DVec3, Vec3};
use std::collections::HashMap;
use std::sync::Arc;

/// An axis-aligned box, possibly empty.
#[derive(Debug, Clone, Copy)]
pub struct Extent {
    pub min: DVec3,
    pub max: DVec3,
}

impl Extent {
    pub fn of(points: impl IntoIterator<Item = DVec3>) -> Self {
        let empty = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };
        points.into_iter().fold(empty, |all, point| Self { min: all.min.min(point), max: all.max.max(point) })
    }

    /// The tightest box round `objects`; `None` if they have no surface.
    pub fn exact(objects: &[Object]) -> Option<Self> {
        let loose = loose_extents(objects);
        // Only an object whose loose box passes the farthest point so far has its vertices visited.
        let reach = |way: DVec3| {
            let mut order: Vec<_> =
                loose.iter().map(|loose| loose.min.dot(way).max(loose.max.dot(way))).zip(objects).collect();
            order.sort_by(|a, b| b.0.total_cmp(&a.0));
            let farther = |best: f64, (most, object)| if most > best { best.max(reach_of(object, way)) } else { best };
            order.into_iter().fold(f64::NEG_INFINITY, farther)
        };
        let (min, max) = (DVec3::AXES.map(|axis| -reach(-axis)), DVec3::AXES.map(reach));
        Some(Self { min: min.into(), max: max.into() })
            .filter(|extent| extent.min.is_finite() && extent.max.is_finite())
    }

    pub fn size(&self) -> DVec3 {
        self.max - self.min
    }

    pub fn centre(&self) -> DVec3 {
        (self.min + self.max) / 2.0
    }

    /// Whether it is as low as a floor or a terrain.
    pub fn is_flat(&self) -> bool {
        let size = self.size();
        size.y < 0.1 * size.x.min(size.z)
    }

    /// Whether `point` is straight above or below it, or in it.
    pub fn covers(&self, point: DVec3) -> bool {
        (self.min.x..=self.max.x).contains(&point.x) && (self.min.z..=self.max.z).contains(&point.z)
    }
}

/// The corners of each object's own box, in world space.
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

/// A box round each object, which is tight unless the object is turned.
pub fn loose_extents(objects: &[Object]) -> Vec<Extent> {
    box_corners(objects).map(Extent::of).collect()
}

/// The largest `point · way` on the object.
fn reach_of(object: &Object, way: DVec3) -> f64 {
    let local = object.transform.matrix3.transpose() * way;
    let along = |mesh: &Mesh, index: u32| mesh.positions[index as usize].as_dvec3().dot(local);
    object.transform.translation.dot(way)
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
