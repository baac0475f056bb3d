//! The hits along a ray, grouped into *contacts*: coincident surfaces, which are one interface.

use super::geometry::SceneGeometry;
use super::primitive::{RayMask, SurfaceClass};
use crate::accel::{CONTINUE, Hit, PACKET};
use crate::geometry::Ray;
use crate::sort;
use glam::Vec3;
use smallvec::SmallVec;

/// The hits along a ray, up to and around the first that is likely to stop it.
pub type HitList = SmallVec<[Hit; 4]>;

/// Sorts by distance, with ties in an order that does not depend on the traversal.
#[inline(always)]
pub fn sort_along(hits: &mut [Hit]) {
    #[inline(never)]
    fn sort(hits: &mut [Hit]) {
        hits.sort_unstable_by(|a, b| a.t.total_cmp(&b.t).then((a.object, a.triangle).cmp(&(b.object, b.triangle))));
    }
    if hits.len() > 1 {
        sort(hits);
    }
}

impl SceneGeometry {
    /// Makes `found` the hits on `ray` past `t_min`, in no order. Those that touch `t_max` count too.
    pub fn find_hits(&self, found: &mut HitList, ray: &Ray, (t_min, t_max): (f64, f32), mask: RayMask) {
        found.clear();
        let t_max = t_max + self.contact_distance;
        self.bvh.traverse_ordered(ray, t_min, t_max, &mut self.collector(std::slice::from_mut(found), mask));
    }

    /// [`Self::find_hits`] for each of a packet of camera rays.
    pub fn find_camera_hits(&self, found: &mut [HitList; PACKET], rays: &[Ray]) {
        found.iter_mut().for_each(HitList::clear);
        self.bvh.traverse_packet(rays, [f32::INFINITY; PACKET], &mut self.collector(found, RayMask::Camera));
    }

    /// Solids count even if `mask` hides them, since the rest of the path may see them.
    #[inline(always)]
    fn collector<'a>(&'a self, found: &'a mut [HitList], mask: RayMask) -> impl FnMut(usize, &Hit) -> f32 + 'a {
        #[inline(always)]
        move |lane, hit| {
            let (primitive, found) = (self.primitive(hit.object), &mut found[lane]);
            if primitive.class != SurfaceClass::Volume && !primitive.is_visible_to(mask) {
                return CONTINUE;
            }
            let mut t_max = CONTINUE;
            if !primitive.is_clear {
                if self.coverage(hit) == 0.0 {
                    return CONTINUE;
                }
                t_max = self.end_of_contact(hit);
                found.retain(|other| other.t <= f64::from(t_max));
            }
            found.push(*hit);
            t_max
        }
    }

    /// How far a traversal must go to find all that touches `hit`.
    #[inline(always)]
    pub(super) fn end_of_contact(&self, hit: &Hit) -> f32 {
        hit.t as f32 * (1.0 + 2.0 * f32::EPSILON) + self.contact_distance
    }

    /// Splits the first contact off the sorted `hits`, and [arranges](Self::arrange) it for a ray along `direction`.
    /// Also returns the distance at which it ends.
    #[inline(always)]
    pub fn split_contact<'h>(&self, hits: &'h mut [Hit], direction: Vec3) -> (&'h [Hit], f64, &'h mut [Hit]) {
        let (contact, rest) = hits.split_at_mut(self.contact_length(hits, direction));
        let end = contact[contact.len() - 1].t;
        let kept = if contact.len() > 1 { self.arrange(contact, direction) } else { 1 };
        (&contact[..kept], end, rest)
    }

    /// Orders a contact by [`SurfaceClass`]. Of twin faces only the one that faces a ray along `direction` counts:
    /// the others are put last, and the number before them is returned.
    #[inline(never)]
    pub(super) fn arrange(&self, contact: &mut [Hit], direction: Vec3) -> usize {
        let (mut kept, mut index) = (contact.len(), 0);
        while index < kept {
            if self.is_hidden_twin(&contact[index], &contact[..kept], direction) {
                contact[index..].rotate_left(1);
                kept -= 1;
            } else {
                index += 1;
            }
        }
        let class = |hit: &Hit| self.primitive(hit.object).class;
        // Rounding decides which of two coplanar opaque faces is nearer, so they are ranked instead.
        let opaque = contact[..kept].iter().find(|hit| class(hit) == SurfaceClass::Opaque).copied();
        let rank = |hit: &Hit| match opaque.filter(|_| class(hit) == SurfaceClass::Opaque) {
            Some(first) => {
                (!are_parallel(hit, &first), self.compiled_material(hit.object).emission.is_none(), hit.object)
            }
            None => Default::default(),
        };
        sort::few_by_key(&mut contact[..kept], |hit| (class(hit), rank(hit)));
        kept
    }

    /// Whether `hit` is the back of a single-sided face, and `contact` holds another that is stored back to back with it.
    /// Two closed shells that touch are real layers.
    pub(super) fn is_hidden_twin(&self, hit: &Hit, contact: &[Hit], direction: Vec3) -> bool {
        let can_pair = |hit: &Hit| {
            let primitive = self.primitive(hit.object);
            primitive.is_single_sided && primitive.class != SurfaceClass::Volume
        };
        let back = self.primitive(hit.object);
        let is_twin = |other: &Hit| {
            let front = self.primitive(other.object);
            let are_shells = other.object != hit.object && front.is_shell && back.is_shell;
            can_pair(other) && front.is_front(other, direction) && are_parallel(hit, other) && !are_shells
        };
        can_pair(hit) && !back.is_front(hit, direction) && contact.iter().any(is_twin)
    }

    /// How many of `hits`, which are sorted and not none, are coincident with the first.
    #[inline(always)]
    pub(super) fn contact_length(&self, hits: &[Hit], direction: Vec3) -> usize {
        let end = hits[0].t + f64::from(self.contact_distance);
        if hits.get(1).is_none_or(|next| next.t > end) {
            return 1;
        }
        let near = hits.partition_point(|hit| hit.t <= end);
        let last = (1..near).rev().find(|&index| self.touch(&hits[0], &hits[index], direction)).unwrap_or(0);
        hits.partition_point(|hit| hit.t <= hits[last].t)
    }

    /// Whether two hits on a ray along `direction` are closer together than their surfaces' error bounds.
    pub(super) fn touch(&self, first: &Hit, other: &Hit, direction: Vec3) -> bool {
        let normal = first.normal.normalize().as_vec3();
        let gap = ((other.t - first.t) as f32 * normal.dot(direction)).abs();
        gap <= self.primitive(first.object).error_bound(normal) + self.primitive(other.object).error_bound(normal)
    }
}

/// Whether two faces lie in the same plane, rather than meeting at an edge.
pub(super) fn are_parallel(a: &Hit, b: &Hit) -> bool {
    a.normal.dot(b.normal).powi(2) > 0.9999 * a.normal.length_squared() * b.normal.length_squared()
}
