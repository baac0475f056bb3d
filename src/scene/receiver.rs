//! Finding the surface on which the shadow pass is measured.

use super::contact::{HitList, SpawnPoint};
use super::primitive::{RayMask, SurfaceClass};
use super::world::World;
use crate::accel::{CONTINUE, Hit};
use crate::geometry::{Attributes, Ray};
use crate::medium::MediumStack;
use glam::Vec3;
use smallvec::SmallVec;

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

/// Collects a [`Receiver`] from a search of the tree along a straight camera ray.
#[derive(Default)]
pub struct ReceiverQuery {
    nearest: Option<Hit>,
    /// The solids' surfaces and the sheets that the ray passes.
    passed: SmallVec<[Hit; 2]>,
}

impl ReceiverQuery {
    /// Takes a hit, and returns the search's new reach.
    #[inline]
    pub fn add(&mut self, world: &World, hit: &Hit) -> f32 {
        let primitive = world.primitive(hit.object);
        if !(primitive.is_seen_by(RayMask::Camera) && world.receives(hit)) {
            if primitive.class == SurfaceClass::Volume
                || (primitive.class == SurfaceClass::Thin && world.coverage(hit) > 0.0)
            {
                self.passed.push(*hit);
            }
            return CONTINUE;
        }
        if self.nearest.is_none_or(|nearest| (hit.t, hit.object) < (nearest.t, nearest.object)) {
            self.nearest = Some(*hit);
        }
        world.reach_past(hit)
    }

    /// The receiver and its site, for a `ray` that starts in `solids`.
    #[inline]
    pub fn finish(&self, world: &World, ray: &Ray, solids: &MediumStack) -> Option<(Receiver, SpawnPoint)> {
        let hit = self.nearest?;
        let (mut solids, mut contact) = (solids.clone(), HitList::new());
        for other in &self.passed {
            if world.touch(&hit, other, ray) {
                contact.push(*other);
            } else if other.t < hit.t {
                world.cross(&mut solids, other, ray.direction);
            }
        }
        contact.push(hit);
        let surface = world.surface(&hit, ray.direction);
        let site = SpawnPoint::on(world, &contact, contact.len() - 1, ray, surface.geometric_normal, &solids);
        let receiver = Receiver {
            object: hit.object as usize,
            position: site.origin(false),
            geometric_normal: surface.geometric_normal,
            shading_normal: surface.shading_normal,
            attributes: surface.attributes,
            distance: hit.t as f32,
        };
        Some((receiver, site))
    }
}
