//! Where rays leave a vertex, with no fixed epsilon.

use super::contact::HitList;
use super::geometry::SceneGeometry;
use super::primitive::SurfaceClass;
use crate::accel::Hit;
use crate::geometry::Ray;
use crate::medium::MediumStack;
use glam::Vec3;

/// A path's vertex, with all that a ray needs to leave it on either side.
#[derive(Debug, Clone, Default)]
pub struct SpawnPoint {
    pub position: Vec3,
    /// The geometric normal on the side from which the path came; zero in a medium.
    pub normal: Vec3,
    /// How far from the surface a ray must start.
    offset: f32,
    /// The arranged contact, if it is more than one thin or opaque surface; and the vertex's place in it.
    contact: HitList,
    member: usize,
    /// How many of those are thin.
    thin: usize,
    /// The direction in which the path came.
    arrival: Vec3,
}

impl SpawnPoint {
    #[inline(always)]
    pub fn set_in_medium(&mut self, position: Vec3) {
        (self.position, self.normal, self.offset) = (position, Vec3::ZERO, 0.0);
        self.contact.clear();
    }

    /// Moves it onto `contact[member]`, which `ray` has reached. `normal` faces the ray.
    #[inline(always)]
    pub fn set_on_surface(
        &mut self,
        geometry: &SceneGeometry,
        contact: &[Hit],
        member: usize,
        ray: &Ray,
        normal: Vec3,
    ) {
        let (hit, primitive) = (&contact[member], geometry.primitive(contact[member].object));
        self.position = (ray.origin.as_dvec3() + ray.direction.as_dvec3() * hit.t).as_vec3();
        (self.normal, self.offset) = (normal, primitive.error_bound(normal));
        self.contact.clear();
        // A single-sided face may have had a twin, which rays must clear too.
        if contact.len() > 1 || primitive.is_single_sided {
            let bounds = contact.iter().map(|hit| geometry.primitive(hit.object).error_bound(normal));
            self.offset = 2.5 * bounds.fold(0.0, f32::max);
        }
        if contact.len() > 1 || primitive.class == SurfaceClass::Volume {
            self.contact.extend_from_slice(contact);
            self.thin = contact.partition_point(|hit| geometry.primitive(hit.object).class == SurfaceClass::Thin);
            (self.member, self.arrival) = (member, ray.direction);
        }
    }

    /// Whether `direction` leads to the far side of the surface.
    #[inline(always)]
    pub fn transmits(&self, direction: Vec3) -> bool {
        direction.dot(self.normal) < 0.0
    }

    /// Where rays start on the near side, or on the far one if `transmitted`.
    #[inline(always)]
    pub fn origin(&self, transmitted: bool) -> Vec3 {
        self.position + self.normal * if transmitted { -self.offset } else { self.offset }
    }

    #[inline(always)]
    pub fn ray(&self, direction: Vec3, transmitted: bool) -> Ray {
        Ray { origin: self.origin(transmitted), direction }
    }

    /// Turns the `media` of the near side into those of the far side.
    #[inline(always)]
    pub fn cross(&self, geometry: &SceneGeometry, media: &mut MediumStack) {
        geometry.cross(media, &self.contact, self.arrival);
    }

    /// The coincident thin surfaces on one side of the vertex, which a ray from that side skips by its offset.
    #[inline(always)]
    pub fn skipped(&self, transmitted: bool) -> &[Hit] {
        match (self.contact.is_empty(), transmitted) {
            (true, _) => &[],
            (false, true) => &self.contact[(self.member + 1).min(self.thin)..self.thin],
            (false, false) => &self.contact[..self.member.min(self.thin)],
        }
    }

    /// Every surface in this place, if there are several.
    pub fn contact(&self) -> &[Hit] {
        &self.contact
    }
}
