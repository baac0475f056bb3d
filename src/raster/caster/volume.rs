//! A heterogeneous medium, cut into slices along a ray as an engine would stack particles.

use super::material::CasterMaterial;
use crate::geometry::{Bounds, Ray};
use crate::material::Density;
use crate::scene::{Object, Placement, Shape};
use glam::{Affine3A, Vec3};

/// A solid with a density grid.
pub struct SlicedVolume<'a> {
    density: &'a Density,
    extinction: Vec3,
    /// From scene space to the grid's unit cube.
    to_grid: Affine3A,
    /// A sphere is sliced exactly, and any other shape as its bounding box.
    is_sphere: bool,
}

impl<'a> SlicedVolume<'a> {
    pub fn of(object: &Object, placement: &Placement, material: &CasterMaterial<'a>) -> Option<Self> {
        let density = material.source.density.as_deref().filter(|_| material.source.is_solid())?;
        let grid = placement.local_bounds;
        let from_grid = placement.to_scene * Affine3A::from_translation(grid.min) * Affine3A::from_scale(grid.size());
        let (to_grid, is_sphere) = (from_grid.inverse(), matches!(object.shape, Shape::Sphere));
        to_grid.is_finite().then_some(Self { density, extinction: material.extinction, to_grid, is_sphere })
    }

    /// The extinction coefficient per metre at a point inside the solid.
    #[inline]
    pub fn extinction_at(&self, point: Vec3) -> Vec3 {
        self.extinction * self.density.at(self.to_grid.transform_point3(point))
    }

    /// The distance to the middle of each of `count` equal slices on `ray` up to `t_max`, and its
    /// transmittance. Empty slices are left out.
    pub fn slices(&self, ray: Ray, t_max: f32, count: usize) -> impl DoubleEndedIterator<Item = (f32, Vec3)> {
        let (origin, direction) =
            (self.to_grid.transform_point3(ray.origin), self.to_grid.transform_vector3(ray.direction));
        let local = Ray { origin, direction };
        let (enter, leave) = if self.is_sphere { intersect_sphere(&local) } else { intersect_box(&UNIT_CUBE, &local) };
        let (enter, leave) = (enter.max(0.0), leave.min(t_max));
        let length = (leave - enter) / count as f32;
        (0..if length > 0.0 { count } else { 0 }).filter_map(move |slice| {
            let distance = enter + (slice as f32 + 0.5) * length;
            let column_density = self.density.at(local.at(distance)) * length;
            (column_density > 0.0).then(|| (distance, (-self.extinction * column_density).exp()))
        })
    }
}

const UNIT_CUBE: Bounds = Bounds { min: Vec3::ZERO, max: Vec3::ONE };

/// Where the line of `ray` enters and leaves `bounds`. It misses if it leaves first (Kay and Kajiya 1986).
pub fn intersect_box(bounds: &Bounds, ray: &Ray) -> (f32, f32) {
    let [low, high] = [bounds.min, bounds.max].map(|side| (side - ray.origin) / ray.direction);
    (low.min(high).max_element(), low.max(high).min_element())
}

/// The same for the sphere inscribed in the unit cube.
fn intersect_sphere(ray: &Ray) -> (f32, f32) {
    let length_squared = ray.direction.length_squared();
    let middle = (0.5 - ray.origin).dot(ray.direction) / length_squared;
    let half = ((0.25 - (ray.at(middle) - 0.5).length_squared()).max(0.0) / length_squared).sqrt();
    (middle - half, middle + half)
}
