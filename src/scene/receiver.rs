//! Finding the receiver: the surface on which the shadow pass is measured.

use super::contact::{HitList, sort_along};
use super::geometry::SceneGeometry;
use super::primitive::SurfaceClass;
use super::spawn::SpawnPoint;
use super::surface::SurfacePoint;
use crate::accel::{CONTINUE, Hit, PACKET};
use crate::geometry::{Attributes, Ray};
use crate::medium::MediumStack;
use glam::Vec3;

/// The surface on which the shadow pass is measured. Its normals face the camera's side.
#[derive(Debug, Clone, Copy)]
pub struct Receiver {
    pub object: usize,
    /// Just off the surface, so that a ray may start there.
    pub position: Vec3,
    pub geometric_normal: Vec3,
    pub shading_normal: Vec3,
    pub attributes: Attributes,
    /// Along the camera ray.
    pub distance: f32,
}

/// Collects a receiver from the hits of a straight camera ray.
#[derive(Default)]
pub struct ReceiverQuery {
    nearest: Option<Hit>,
    /// Solids' faces, thin surfaces, and receivers that may touch the nearest.
    others: HitList,
}

impl SceneGeometry {
    /// Traces a straight camera ray for `query`.
    pub fn find_receiver(&self, query: &mut ReceiverQuery, ray: &Ray) {
        query.clear();
        self.bvh.traverse_ordered(ray, 0.0, f32::INFINITY, &mut self.receiver_collector(std::slice::from_mut(query)));
    }

    /// The same for a packet.
    pub fn find_receivers(&self, queries: &mut [ReceiverQuery; PACKET], rays: &[Ray]) {
        queries.iter_mut().for_each(ReceiverQuery::clear);
        self.bvh.traverse_packet(rays, [f32::INFINITY; PACKET], &mut self.receiver_collector(queries));
    }

    #[inline(always)]
    fn receiver_collector<'a>(&'a self, queries: &'a mut [ReceiverQuery]) -> impl FnMut(usize, &Hit) -> f32 + 'a {
        #[inline(always)]
        move |lane, hit| queries[lane].add(self, hit)
    }
}

impl ReceiverQuery {
    #[inline(always)]
    fn clear(&mut self) {
        self.nearest = None;
        self.others.clear();
    }

    /// Takes a hit, and returns the traversal's new `t_max`.
    #[inline(always)]
    pub fn add(&mut self, geometry: &SceneGeometry, hit: &Hit) -> f32 {
        if !geometry.is_receiver(hit) {
            let class = geometry.primitive(hit.object).class;
            if class == SurfaceClass::Volume || (class == SurfaceClass::Thin && geometry.coverage(hit) > 0.0) {
                self.others.push(*hit);
            }
            return CONTINUE;
        }
        let (near, far) = match self.nearest {
            Some(nearest) if nearest.t <= hit.t => (nearest, Some(*hit)),
            other => (*hit, other),
        };
        let t_max = geometry.end_of_contact(&near);
        if let Some(far) = far.filter(|far| far.t <= f64::from(t_max)) {
            self.others.push(far);
        }
        self.nearest = Some(near);
        t_max
    }

    /// How many hits it has kept.
    pub fn hits(&self) -> usize {
        self.others.len() + usize::from(self.nearest.is_some())
    }

    pub fn finish(&mut self, geometry: &SceneGeometry, ray: &Ray) -> Option<Receiver> {
        let mut spawn = SpawnPoint::default();
        let (hit, surface) = self.resolve(geometry, ray, &mut MediumStack::default(), &mut spawn)?;
        Some(Receiver {
            object: hit.object as usize,
            position: spawn.origin(false),
            geometric_normal: surface.geometric_normal,
            shading_normal: surface.shading_normal,
            attributes: surface.attributes,
            distance: hit.t as f32,
        })
    }

    /// The receiver's hit and surface. Moves `spawn` there, and takes `media` from the ray's origin to there.
    #[inline(always)]
    pub fn resolve(
        &mut self,
        geometry: &SceneGeometry,
        ray: &Ray,
        media: &mut MediumStack,
        spawn: &mut SpawnPoint,
    ) -> Option<(Hit, SurfacePoint)> {
        let nearest = [self.nearest?];
        let (contact, member) =
            if self.others.is_empty() { (&nearest[..], 0) } else { self.contact(geometry, nearest[0], ray, media) };
        let surface = geometry.surface(&contact[member], ray.direction);
        spawn.set_on_surface(geometry, contact, member, ray, surface.geometric_normal);
        Some((contact[member], surface))
    }

    /// The arranged contact of `nearest`, and the first receiver in it.
    fn contact(
        &mut self,
        geometry: &SceneGeometry,
        nearest: Hit,
        ray: &Ray,
        media: &mut MediumStack,
    ) -> (&[Hit], usize) {
        let touches = |hit: &Hit| geometry.touch(&nearest, hit, ray.direction);
        let is_near = |hit: &Hit| (hit.t - nearest.t).abs() <= f64::from(geometry.contact_distance) && touches(hit);
        let is_crossed = |hit: &Hit| hit.t < nearest.t && geometry.primitive(hit.object).class == SurfaceClass::Volume;
        self.others.retain(|hit| is_crossed(hit) || is_near(hit));
        self.others.push(nearest);
        sort_along(&mut self.others);
        let first = self.others.iter().position(is_near).unwrap_or(self.others.len() - 1);
        let (crossed, contact) = self.others.split_at_mut(first);
        let mut ahead = &*crossed;
        while !ahead.is_empty() {
            let faces;
            (faces, ahead) = ahead.split_at(geometry.contact_length(ahead, ray.direction));
            geometry.cross(media, faces, ray.direction);
        }
        let kept = if contact.len() > 1 { geometry.arrange(contact, ray.direction) } else { 1 };
        match contact[..kept].iter().position(|hit| geometry.is_receiver(hit)) {
            Some(member) => (&contact[..kept], member),
            // Only the hidden one of two twins receives.
            None => (&contact[contact.len() - 1..], 0),
        }
    }
}
