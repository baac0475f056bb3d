//! A heterogeneous medium, cut into slices along a ray as an engine would stack particles.

use super::material::CasterMaterial;
use crate::geometry::{Bounds, Ray};
use crate::material::Density;
use crate::scene::{Scene, Shape};
use crate::sort;
use glam::{Affine3A, Vec3};
use smallvec::{SmallVec, smallvec};

/// A solid with a density grid.
pub struct SlicedVolume<'a> {
    density: &'a Density,
    extinction: Vec3,
    /// From scene space to the grid's unit cube.
    to_grid: Affine3A,
    boundary: Boundary<'a>,
}

enum Boundary<'a> {
    Box,
    Sphere,
    /// The object with this index. An engine would peel the depths of its faces.
    Mesh(&'a Scene, usize),
}

/// Where a ray enters and leaves a solid, in order.
type Spans = SmallVec<[(f32, f32); 2]>;

impl<'a> SlicedVolume<'a> {
    pub fn of(scene: &'a Scene, object: usize, material: &CasterMaterial<'a>) -> Option<Self> {
        let density = material.source.density.as_deref().filter(|_| material.source.is_solid())?;
        let placement = &scene.placements()[object];
        let grid = placement.local_bounds;
        let from_grid = placement.to_scene * Affine3A::from_translation(grid.min) * Affine3A::from_scale(grid.size());
        let boundary = match &scene.description().objects[object].shape {
            Shape::Sphere => Boundary::Sphere,
            Shape::Mesh(mesh) if mesh.signed_volume().abs() as f32 > 0.9999 * grid.size().element_product() => {
                Boundary::Box
            }
            Shape::Mesh(_) => Boundary::Mesh(scene, object),
        };
        let to_grid = from_grid.inverse();
        to_grid.is_finite().then_some(Self { density, extinction: material.extinction, to_grid, boundary })
    }

    /// The extinction coefficient per metre at a point inside the solid.
    #[inline]
    pub fn extinction_at(&self, point: Vec3) -> Vec3 {
        self.extinction * self.density.at(self.to_grid.transform_point3(point))
    }

    /// The distance to the middle of each of `count` equal slices of every span of `ray` in the solid, up to `t_max`,
    /// and its transmittance. Empty slices are left out.
    pub fn slices(&self, ray: Ray, t_max: f32, count: usize) -> impl DoubleEndedIterator<Item = (f32, Vec3)> {
        self.spans(ray).into_iter().flat_map(move |span| self.cut(ray, span, t_max, count))
    }

    /// The same, of only the span that begins at the origin of `ray`, which is on a face.
    pub fn slices_from_face(&self, ray: Ray, t_max: f32, count: usize) -> impl DoubleEndedIterator<Item = (f32, Vec3)> {
        let own = self.spans(ray).into_iter().min_by(|a, b| a.0.abs().total_cmp(&b.0.abs()));
        own.into_iter().flat_map(move |span| self.cut(ray, span, t_max, count))
    }

    fn to_local(&self, ray: Ray) -> Ray {
        Ray {
            origin: self.to_grid.transform_point3(ray.origin),
            direction: self.to_grid.transform_vector3(ray.direction),
        }
    }

    /// Along the whole line of `ray`.
    fn spans(&self, ray: Ray) -> Spans {
        let local = self.to_local(ray);
        let (enter, leave) = intersect_box(&UNIT_CUBE, &local);
        match self.boundary {
            Boundary::Sphere => smallvec![intersect_sphere(&local)],
            Boundary::Mesh(scene, own) if enter < leave && leave > 0.0 => {
                let (margin, mut faces) = (0.01 * (leave - enter) + 1e-4 * enter.abs(), SmallVec::<[f32; 8]>::new());
                let outside = Ray { origin: ray.at(enter - margin), ..ray };
                scene.for_each_hit(&outside, leave - enter + 2.0 * margin, &mut |object, _, t| {
                    faces.extend((object == own).then_some(enter - margin + t));
                    true
                });
                sort::by(&mut faces, f32::total_cmp);
                faces.chunks_exact(2).map(|pair| (pair[0], pair[1])).collect()
            }
            _ => smallvec![(enter, leave)],
        }
    }

    fn cut(
        &self,
        ray: Ray,
        span: (f32, f32),
        t_max: f32,
        count: usize,
    ) -> impl DoubleEndedIterator<Item = (f32, Vec3)> {
        let (local, enter, leave) = (self.to_local(ray), span.0.max(0.0), span.1.min(t_max));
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
