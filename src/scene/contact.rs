//! Surfaces in the same place, taken as one interface, and rays that leave it.

use super::primitive::{RayMask, SurfaceClass};
use super::world::World;
use crate::accel::{CONTINUE, Hit};
use crate::geometry::Ray;
use crate::medium::MediumStack;
use glam::Vec3;
use smallvec::SmallVec;

/// The hits along a ray, up to and around the first that is likely to stop it.
/// Those in one place are a *contact*.
pub type HitList = SmallVec<[Hit; 4]>;

/// Sorts by distance, with ties in an order that does not depend on the search.
#[inline]
pub fn sort_along(hits: &mut [Hit]) {
    hits.sort_unstable_by(|a, b| a.t.total_cmp(&b.t).then((a.object, a.triangle).cmp(&(b.object, b.triangle))));
}

impl World {
    /// Makes `found` the hits on `ray` past `start`, in no order.
    #[inline]
    pub fn find_hits(&self, found: &mut HitList, ray: &Ray, start: f64, mask: RayMask) {
        found.clear();
        self.bvh.traverse_ordered(ray, start, f32::INFINITY, &mut |hit| self.gather(found, mask, hit));
    }

    /// Takes a hit of such a search, and returns its new reach. Solids count even if `mask`
    /// cannot see them, since the rest of its path can.
    #[inline]
    pub fn gather(&self, found: &mut HitList, mask: RayMask, hit: &Hit) -> f32 {
        let primitive = self.primitive(hit.object);
        if primitive.class != SurfaceClass::Volume && !primitive.is_seen_by(mask) {
            return CONTINUE;
        }
        if primitive.is_clear {
            found.push(*hit);
            return CONTINUE;
        }
        if self.coverage(hit) == 0.0 {
            return CONTINUE;
        }
        let reach = self.reach_past(hit);
        found.retain(|other| other.t <= f64::from(reach));
        found.push(*hit);
        reach
    }

    /// How far a search must go to find all that touches `hit`.
    #[inline]
    pub(super) fn reach_past(&self, hit: &Hit) -> f32 {
        hit.t as f32 * (1.0 + 2.0 * f32::EPSILON) + self.touching_reach
    }

    /// Splits the first contact off the sorted `hits`, and orders it: sheets, then walls, then solids.
    #[inline]
    pub fn split_contact<'h>(&self, hits: &'h mut [Hit], ray: &Ray) -> (&'h [Hit], &'h mut [Hit]) {
        let (contact, rest) = hits.split_at_mut(self.touching(hits, ray));
        if contact.len() > 1 {
            contact.sort_by_key(|hit| match self.primitive(hit.object).class {
                SurfaceClass::Thin => 0,
                SurfaceClass::Opaque => 1,
                SurfaceClass::Volume => 2,
            });
        }
        (contact, rest)
    }

    /// How many of `hits`, which are sorted and not none, lie in the same place as the first.
    #[inline]
    pub(super) fn touching(&self, hits: &[Hit], ray: &Ray) -> usize {
        if hits.get(1).is_none_or(|next| next.t > hits[0].t + f64::from(self.touching_reach)) {
            return 1;
        }
        let within_reach = hits.partition_point(|hit| hit.t <= hits[0].t + f64::from(self.touching_reach));
        let last = (1..within_reach).rev().find(|&index| self.touch(&hits[0], &hits[index], ray)).unwrap_or(0);
        hits.partition_point(|hit| hit.t <= hits[last].t)
    }

    /// Whether two hits on `ray` are closer together than their surfaces' errors.
    pub(super) fn touch(&self, first: &Hit, other: &Hit, ray: &Ray) -> bool {
        let normal = first.normal.normalize().as_vec3();
        let gap = ((other.t - first.t) as f32 * normal.dot(ray.direction)).abs();
        gap <= self.primitive(first.object).error_bound(normal) + self.primitive(other.object).error_bound(normal)
    }
}

/// A point at which a path turns, with all that a ray needs to leave it.
#[derive(Debug, Clone)]
pub struct SpawnPoint {
    pub position: Vec3,
    /// The geometric normal on the side from which the path came; zero in a medium.
    pub normal: Vec3,
    /// How far from the surface a ray must start.
    clearance: f32,
    solids: MediumStack,
    /// Only where several surfaces touch, or one is a solid's.
    coincident: Option<CoincidentSurfaces>,
}

#[derive(Debug, Clone)]
struct CoincidentSurfaces {
    solids_behind: MediumStack,
    /// The other sheets here: first those that the path passed, then the rest.
    sheets: Vec<Hit>,
    passed: usize,
}

impl SpawnPoint {
    #[inline]
    pub fn in_medium(position: Vec3, solids: MediumStack) -> Self {
        Self { position, normal: Vec3::ZERO, clearance: 0.0, solids, coincident: None }
    }

    /// The site on `contact[member]`, which `ray` reached through `solids`. `normal` faces the ray.
    #[inline(always)]
    pub fn on(world: &World, contact: &[Hit], member: usize, ray: &Ray, normal: Vec3, solids: &MediumStack) -> Self {
        let hit = &contact[member];
        let position = (ray.origin.as_dvec3() + ray.direction.as_dvec3() * hit.t).as_vec3();
        let error_bound = contact.iter().map(|hit| world.primitive(hit.object).error_bound(normal)).fold(0.0, f32::max);
        let coincident = (contact.len() > 1 || world.primitive(hit.object).class == SurfaceClass::Volume).then(|| {
            let mut solids_behind = solids.clone();
            contact.iter().for_each(|hit| world.cross(&mut solids_behind, hit, ray.direction));
            let is_sheet = |hit: &&Hit| world.primitive(hit.object).class == SurfaceClass::Thin;
            let mut sheets: Vec<Hit> = contact[..member].iter().filter(is_sheet).copied().collect();
            let passed = sheets.len();
            sheets.extend(contact[member + 1..].iter().filter(is_sheet));
            CoincidentSurfaces { solids_behind, sheets, passed }
        });
        Self {
            position,
            normal,
            clearance: error_bound * if contact.len() > 1 { 2.5 } else { 1.0 },
            solids: solids.clone(),
            coincident,
        }
    }

    /// Whether `direction` leads to the far side of the surface.
    #[inline]
    pub fn goes_through(&self, direction: Vec3) -> bool {
        direction.dot(self.normal) < 0.0
    }

    /// Where rays start on the near side, or on the far one if `through`.
    #[inline]
    pub fn origin(&self, through: bool) -> Vec3 {
        self.position + self.normal * if through { -self.clearance } else { self.clearance }
    }

    #[inline]
    pub fn ray(&self, direction: Vec3, through: bool) -> Ray {
        Ray { origin: self.origin(through), direction }
    }

    /// The solids on one side.
    #[inline]
    pub fn solids(&self, through: bool) -> &MediumStack {
        self.coincident.as_ref().filter(|_| through).map_or(&self.solids, |coincident| &coincident.solids_behind)
    }

    /// The sheets that lie on one side of the surface, and that a ray from that side has skipped.
    #[inline]
    pub fn covers(&self, through: bool) -> &[Hit] {
        self.coincident.as_ref().map_or(&[], |coincident| {
            if through { &coincident.sheets[coincident.passed..] } else { &coincident.sheets[..coincident.passed] }
        })
    }
}
