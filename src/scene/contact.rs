//! Surfaces in the same place, taken as one interface, and rays that leave it.

use super::body::{Role, Viewer};
use super::world::World;
use crate::accel::{GO_ON, Hit};
use crate::geometry::Ray;
use crate::medium::SolidStack;
use glam::Vec3;
use smallvec::SmallVec;

/// The hits along a ray, up to and around the first that is likely to stop it.
/// Those in one place are a *contact*.
pub type Hits = SmallVec<[Hit; 4]>;

/// Sorts by distance, with ties in an order that does not depend on the search.
#[inline]
pub fn sort_along(hits: &mut [Hit]) {
    hits.sort_unstable_by(|a, b| {
        a.distance.total_cmp(&b.distance).then((a.object, a.triangle).cmp(&(b.object, b.triangle)))
    });
}

impl World {
    /// Makes `found` the hits on `ray` past `start`, in no order.
    #[inline]
    pub fn find_hits(&self, found: &mut Hits, ray: &Ray, start: f64, viewer: Viewer) {
        found.clear();
        self.accel.nearest(ray, start, f32::INFINITY, &mut |hit| self.gather(found, viewer, hit));
    }

    /// Takes a hit of such a search, and returns its new reach. Solids count even if `viewer`
    /// cannot see them, since the rest of its path can.
    #[inline]
    pub fn gather(&self, found: &mut Hits, viewer: Viewer, hit: &Hit) -> f32 {
        let body = self.body(hit.object);
        if body.role != Role::Solid && !body.is_seen_by(viewer) {
            return GO_ON;
        }
        if body.is_clear {
            found.push(*hit);
            return GO_ON;
        }
        if self.coverage(hit) == 0.0 {
            return GO_ON;
        }
        let reach = self.reach_past(hit);
        found.retain(|other| other.distance <= f64::from(reach));
        found.push(*hit);
        reach
    }

    /// How far a search must go to find all that touches `hit`.
    #[inline]
    pub(super) fn reach_past(&self, hit: &Hit) -> f32 {
        hit.distance as f32 * (1.0 + 2.0 * f32::EPSILON) + self.touching_reach
    }

    /// Splits the first contact off the sorted `hits`, and orders it: sheets, then walls, then solids.
    #[inline]
    pub fn split_contact<'h>(&self, hits: &'h mut [Hit], ray: &Ray) -> (&'h [Hit], &'h mut [Hit]) {
        let (contact, rest) = hits.split_at_mut(self.touching(hits, ray));
        if contact.len() > 1 {
            contact.sort_by_key(|hit| match self.body(hit.object).role {
                Role::Sheet => 0,
                Role::Wall => 1,
                Role::Solid => 2,
            });
        }
        (contact, rest)
    }

    /// How many of `hits`, which are sorted and not none, lie in the same place as the first.
    #[inline]
    pub(super) fn touching(&self, hits: &[Hit], ray: &Ray) -> usize {
        if hits.get(1).is_none_or(|next| next.distance > hits[0].distance + f64::from(self.touching_reach)) {
            return 1;
        }
        let within_reach =
            hits.partition_point(|hit| hit.distance <= hits[0].distance + f64::from(self.touching_reach));
        let last = (1..within_reach).rev().find(|&index| self.touch(&hits[0], &hits[index], ray)).unwrap_or(0);
        hits.partition_point(|hit| hit.distance <= hits[last].distance)
    }

    /// Whether two hits on `ray` are closer together than their surfaces' errors.
    pub(super) fn touch(&self, first: &Hit, other: &Hit, ray: &Ray) -> bool {
        let normal = first.normal.normalize().as_vec3();
        let gap = ((other.distance - first.distance) as f32 * normal.dot(ray.direction)).abs();
        gap <= self.body(first.object).slack(normal) + self.body(other.object).slack(normal)
    }
}

/// A point at which a path turns, with all that a ray needs to leave it.
#[derive(Debug, Clone)]
pub struct Site {
    pub position: Vec3,
    /// The geometric normal on the side from which the path came; zero in a medium.
    pub normal: Vec3,
    /// How far from the surface a ray must start.
    clearance: f32,
    solids: SolidStack,
    /// Only where several surfaces touch, or one is a solid's.
    crowd: Option<Crowd>,
}

#[derive(Debug, Clone)]
struct Crowd {
    solids_behind: SolidStack,
    /// The other sheets here: first those that the path passed, then the rest.
    sheets: Vec<Hit>,
    passed: usize,
}

impl Site {
    #[inline]
    pub fn in_medium(position: Vec3, solids: SolidStack) -> Self {
        Self { position, normal: Vec3::ZERO, clearance: 0.0, solids, crowd: None }
    }

    /// The site on `contact[member]`, which `ray` reached through `solids`. `normal` faces the ray.
    #[inline(always)]
    pub fn on(world: &World, contact: &[Hit], member: usize, ray: &Ray, normal: Vec3, solids: &SolidStack) -> Self {
        let hit = &contact[member];
        let position = (ray.origin.as_dvec3() + ray.direction.as_dvec3() * hit.distance).as_vec3();
        let slack = contact.iter().map(|hit| world.body(hit.object).slack(normal)).fold(0.0, f32::max);
        let crowd = (contact.len() > 1 || world.body(hit.object).role == Role::Solid).then(|| {
            let mut solids_behind = solids.clone();
            contact.iter().for_each(|hit| world.cross(&mut solids_behind, hit, ray.direction));
            let is_sheet = |hit: &&Hit| world.body(hit.object).role == Role::Sheet;
            let mut sheets: Vec<Hit> = contact[..member].iter().filter(is_sheet).copied().collect();
            let passed = sheets.len();
            sheets.extend(contact[member + 1..].iter().filter(is_sheet));
            Crowd { solids_behind, sheets, passed }
        });
        Self {
            position,
            normal,
            clearance: slack * if contact.len() > 1 { 2.5 } else { 1.0 },
            solids: solids.clone(),
            crowd,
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
    pub fn solids(&self, through: bool) -> &SolidStack {
        self.crowd.as_ref().filter(|_| through).map_or(&self.solids, |crowd| &crowd.solids_behind)
    }

    /// The sheets that lie on one side of the surface, and that a ray from that side has skipped.
    #[inline]
    pub fn covers(&self, through: bool) -> &[Hit] {
        self.crowd
            .as_ref()
            .map_or(&[], |crowd| if through { &crowd.sheets[crowd.passed..] } else { &crowd.sheets[..crowd.passed] })
    }
}
