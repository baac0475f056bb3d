//! Uneven smoke, cut into slices along a ray as an engine would stack particles.

use super::surface::Surface;
use crate::geometry::{Bounds, Ray};
use crate::material::Density;
use crate::scene::{Object, Placement, Shape};
use glam::{Affine3A, Vec3};

/// A solid with a density grid.
pub struct Smoke<'a> {
    density: &'a Density,
    extinction: Vec3,
    /// From scene space to the grid's unit cube.
    to_grid: Affine3A,
    /// A sphere is cut exactly; any other shape, as its box.
    round: bool,
}

impl<'a> Smoke<'a> {
    pub fn of(object: &Object, placement: &Placement, surface: &Surface<'a>) -> Option<Self> {
        let density = surface.material.density.as_deref().filter(|_| surface.material.is_solid())?;
        let grid = placement.local_bounds;
        let from_grid = placement.to_scene * Affine3A::from_translation(grid.min) * Affine3A::from_scale(grid.size());
        let (to_grid, round) = (from_grid.inverse(), matches!(object.shape, Shape::Sphere));
        to_grid.is_finite().then_some(Self { density, extinction: surface.extinction, to_grid, round })
    }

    /// Per metre, at a point of the solid.
    #[inline]
    pub fn extinction_at(&self, point: Vec3) -> Vec3 {
        self.extinction * self.density.at(self.to_grid.transform_point3(point))
    }

    /// The distance to the middle of each of `count` equal slices on `ray` within `reach`, and what the
    /// slice passes. Empty slices are left out.
    pub fn slices(&self, ray: Ray, reach: f32, count: usize) -> impl DoubleEndedIterator<Item = (f32, Vec3)> {
        let (origin, direction) =
            (self.to_grid.transform_point3(ray.origin), self.to_grid.transform_vector3(ray.direction));
        let local = Ray { origin, direction };
        let (enter, leave) = if self.round { ball_chord(&local) } else { box_chord(&UNIT_CUBE, &local) };
        let (enter, leave) = (enter.max(0.0), leave.min(reach));
        let length = (leave - enter) / count as f32;
        (0..if length > 0.0 { count } else { 0 }).filter_map(move |slice| {
            let distance = enter + (slice as f32 + 0.5) * length;
            let amount = self.density.at(local.at(distance)) * length;
            (amount > 0.0).then(|| (distance, (-self.extinction * amount).exp()))
        })
    }
}

const UNIT_CUBE: Bounds = Bounds { min: Vec3::ZERO, max: Vec3::ONE };

/// Where the line of `ray` enters and leaves `bounds`. It misses if it leaves first.
pub fn box_chord(bounds: &Bounds, ray: &Ray) -> (f32, f32) {
    let [low, high] = [bounds.min, bounds.max].map(|side| (side - ray.origin) / ray.direction);
    (low.min(high).max_element(), low.max(high).min_element())
}

/// The same for the ball in the unit cube.
fn ball_chord(ray: &Ray) -> (f32, f32) {
    let speed = ray.direction.length_squared();
    let middle = (0.5 - ray.origin).dot(ray.direction) / speed;
    let half = ((0.25 - (ray.at(middle) - 0.5).length_squared()).max(0.0) / speed).sqrt();
    (middle - half, middle + half)
}
