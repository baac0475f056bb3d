//! Which solids hold a point, and which medium a ray runs through.

use super::contact::{are_parallel, sort_along};
use super::geometry::SceneGeometry;
use super::primitive::{Placement, RayMask, SurfaceClass};
use crate::accel::{CONTINUE, Hit};
use crate::geometry::Ray;
use crate::medium::{Crossing, GridRay, MajorantGrid, Medium, MediumSegment, MediumStack, Solid};
use glam::Vec3;

impl SceneGeometry {
    /// Takes `media` across the solids' faces in `contact`, along `direction`. The opposite direction undoes it.
    #[inline(always)]
    pub fn cross(&self, media: &mut MediumStack, contact: &[Hit], direction: Vec3) {
        for hit in contact {
            let primitive = self.primitive(hit.object);
            if primitive.class != SurfaceClass::Volume {
                continue;
            }
            let enters = primitive.is_front(hit, direction);
            let crossing = match contact.len() > 1 && self.has_solid_twin(hit, contact, direction) {
                true if enters => Crossing::Twin,
                true => continue,
                false if primitive.is_oriented => Crossing::Wind(if enters { 1 } else { -1 }),
                false => Crossing::Toggle,
            };
            media.cross(
                Solid { priority: primitive.priority, object: hit.object, visibility: primitive.visibility },
                crossing,
            );
        }
    }

    /// Whether `contact` holds a face of the same solid that is back to back with `hit`.
    fn has_solid_twin(&self, hit: &Hit, contact: &[Hit], direction: Vec3) -> bool {
        let (solid, Placement { to_scene, local_bounds, .. }) =
            (self.primitive(hit.object), &self.placements[hit.object as usize]);
        let is_twin = |other: &Hit| {
            other.object == hit.object
                && solid.is_front(other, direction) != solid.is_front(hit, direction)
                && are_parallel(hit, other)
        };
        // The two sides of a slab thinner than its own rounding error are not twins.
        let normal = hit.normal.normalize().as_vec3();
        let thickness = || (to_scene.matrix3.transpose() * normal).abs().dot(local_bounds.size());
        contact.iter().any(is_twin) && thickness() > 4.0 * solid.error_bound(normal)
    }

    /// The solids that hold `point`, from the crossings on the way to it. The way is nearly straight
    /// down, so that a point under an open sheet of water is in it.
    #[inline(always)]
    pub fn media_at(&self, point: Vec3) -> MediumStack {
        let may_be_inside = self.solid_bounds.contains(point.with_y(point.y.max(self.solid_bounds.min.y)));
        if may_be_inside { self.trace_media_at(point) } else { MediumStack::default() }
    }

    fn trace_media_at(&self, point: Vec3) -> MediumStack {
        let outward = Ray { origin: point, direction: Vec3::new(0.0131, 1.0, 0.0217).normalize() };
        let (mut media, mut faces) = (MediumStack::default(), smallvec::SmallVec::<[Hit; 4]>::new());
        let visit: &mut dyn FnMut(usize, &Hit) -> f32 = &mut |_, hit| {
            faces.extend(
                (self.primitive(hit.object).class == SurfaceClass::Volume).then_some(Hit { t: -hit.t, ..*hit }),
            );
            CONTINUE
        };
        self.bvh.traverse_unordered(&outward, f32::INFINITY, visit);
        sort_along(&mut faces);
        let mut ahead = &faces[..];
        while !ahead.is_empty() {
            let contact;
            (contact, ahead) = ahead.split_at(self.contact_length(ahead, -outward.direction));
            self.cross(&mut media, contact, -outward.direction);
        }
        media
    }

    /// The solid that fills the space for rays of `mask`, and its medium if it has one.
    #[inline(always)]
    pub fn active_medium(&self, media: &MediumStack, mask: RayMask) -> Option<(u32, &Medium)> {
        let object = media.active(mask as u8)?.object;
        Some((object, self.compiled_material(object).medium.as_ref()?))
    }

    /// The part of `ray` from `start` to `end`, if it lies in a medium.
    #[inline(always)]
    pub fn medium_segment(
        &self,
        media: &MediumStack,
        mask: RayMask,
        ray: &Ray,
        (start, end): (f64, f64),
    ) -> Option<MediumSegment<'_>> {
        let (object, medium) = self.active_medium(media, mask)?;
        let grid = medium.grid.as_deref().map(|grid| self.grid_ray(object, grid, ray, start));
        Some(MediumSegment { object, medium, length: (end - start) as f32, grid })
    }

    fn grid_ray<'a>(&self, object: u32, grid: &'a MajorantGrid, ray: &Ray, start: f64) -> GridRay<'a> {
        let Placement { to_scene, local_bounds, .. } = &self.placements[object as usize];
        let (from_scene, size) = (to_scene.inverse(), local_bounds.size().max(Vec3::splat(1e-20)));
        let origin = (from_scene.transform_point3(ray.at(start as f32)) - local_bounds.min) / size;
        GridRay { grid, ray: Ray { origin, direction: from_scene.transform_vector3(ray.direction) / size } }
    }
}
