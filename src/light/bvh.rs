//! An 8-wide BVH over lamps, descended at random by an estimate of each child's contribution (Conty and Kulla 2018).

use super::emitter::{Emitter, EmitterShape};
use crate::geometry::{Bounds, Ray};
use crate::math::BELOW_ONE;
use crate::simd::lanes;
use glam::Vec3;
use std::array::from_fn;
use std::f32::consts::{PI, SQRT_2};

const WIDTH: usize = 8;
type Lanes = [f32; WIDTH];

/// Where light is wanted.
#[derive(Debug, Clone, Copy)]
pub struct ShadingPoint {
    pub position: Vec3,
    /// Lamps behind it are never sampled. Zero takes light from every side.
    pub normal: Vec3,
    /// If false, the lamps' emission cones and ranges are ignored, so that the choice holds for other points too.
    pub uses_emission_cones: bool,
}

pub struct LightBvh {
    nodes: Vec<LightNode>,
    /// The node and slot of each emitter that is in the tree.
    places: Vec<(u32, u8)>,
}

#[derive(Default)]
#[repr(align(32))]
struct LightNode {
    centre: [Lanes; 3],
    radius: Lanes,
    /// The distance from the centre beyond which no lamp's range reaches.
    reach: Lanes,
    /// 0 in an unused slot.
    intensity: Lanes,
    axis: [Lanes; 3],
    /// Of the cone that holds every direction of emission.
    cos_spread: Lanes,
    /// Emitters where `leaves` has the slot's bit, and else nodes.
    children: [u32; WIDTH],
    leaves: u32,
    /// A bit for each slot that holds a lamp which a ray can hit.
    hittable: u32,
    parent: Option<(u32, u8)>,
}

/// Bounds on where some lamps are, and on where they shine.
#[derive(Clone, Copy)]
struct LightBounds {
    centre: Vec3,
    radius: f32,
    reach: f32,
    intensity: f32,
    axis: Vec3,
    spread: f32,
    hittable: bool,
}

impl LightBvh {
    /// Over the `members` of `emitters`, none of which is a sun.
    pub fn new(emitters: &[Emitter], members: &[u32]) -> Self {
        let mut lamps: Vec<_> =
            members.iter().map(|&index| (index, LightBounds::of(&emitters[index as usize]))).collect();
        let mut bvh = Self { nodes: Vec::new(), places: vec![(0, 0); emitters.len()] };
        bvh.build(&mut lamps, None);
        bvh
    }

    /// An emitter and its probability.
    #[inline(always)]
    pub fn sample(&self, at: &ShadingPoint, mut u: f32) -> Option<(u32, f32)> {
        let (mut node, mut pmf) = (&self.nodes[0], 1.0);
        loop {
            let importance = node.importance(at);
            let mut total = 0.0;
            let sums = importance.map(|importance| {
                total += importance;
                total
            });
            let slot = sums.iter().filter(|&&sum| sum <= u * total).count();
            let &chosen = importance.get(slot).filter(|&&importance| importance > 0.0)?;
            (pmf, u) = (pmf * chosen / total, (1.0 - (sums[slot] - u * total) / chosen).clamp(0.0, BELOW_ONE));
            if node.leaves >> slot & 1 == 1 {
                return Some((node.children[slot], pmf));
            }
            node = &self.nodes[node.children[slot] as usize];
        }
    }

    /// The probability that [`Self::sample`] gives `emitter`.
    pub fn pmf(&self, at: &ShadingPoint, emitter: usize) -> f32 {
        let ancestors =
            std::iter::successors(Some(self.places[emitter]), |(node, _)| self.nodes[*node as usize].parent);
        let share = |(node, slot): (u32, u8)| {
            let importance = self.nodes[node as usize].importance(at);
            importance[usize::from(slot)] / importance.iter().sum::<f32>().max(f32::MIN_POSITIVE)
        };
        ancestors.map(share).product()
    }

    /// Calls `visit` with each emitter whose bounding sphere `ray` meets.
    #[inline(always)]
    pub fn intersect(&self, ray: &Ray, visit: &mut dyn FnMut(usize)) {
        if self.nodes[0].hittable != 0 {
            self.intersect_node(&self.nodes[0], ray, visit);
        }
    }

    fn intersect_node(&self, node: &LightNode, ray: &Ray, visit: &mut dyn FnMut(usize)) {
        let met: [bool; WIDTH] = from_fn(|slot| {
            let (offset, radius) = (node.offset(slot, ray.origin), node.radius[slot] * 1.001);
            (offset.dot(ray.direction) > -radius) & (offset.cross(ray.direction).length_squared() <= radius * radius)
        });
        for slot in lanes(node.hittable).filter(|&slot| met[slot]) {
            let child = node.children[slot] as usize;
            if node.leaves >> slot & 1 == 1 {
                visit(child)
            } else {
                self.intersect_node(&self.nodes[child], ray, visit)
            }
        }
    }

    fn build(&mut self, lamps: &mut [(u32, LightBounds)], parent: Option<(u32, u8)>) -> u32 {
        let index = self.nodes.len() as u32;
        self.nodes.push(LightNode { parent, ..LightNode::default() });
        for (slot, group) in split(lamps, WIDTH.ilog2()).into_iter().enumerate() {
            let (bounds, place) = (LightBounds::union(group), (index, slot as u8));
            let child = match group {
                [(emitter, _)] => {
                    self.places[*emitter as usize] = place;
                    self.nodes[index as usize].leaves |= 1 << slot;
                    *emitter
                }
                _ => self.build(group, Some(place)),
            };
            self.nodes[index as usize].set(slot, &bounds, child);
        }
        index
    }
}

/// Halves `lamps` at the median of their widest axis, up to `levels` times.
fn split(lamps: &mut [(u32, LightBounds)], levels: u32) -> Vec<&mut [(u32, LightBounds)]> {
    if levels == 0 || lamps.len() == 1 {
        return vec![lamps];
    }
    let axis = Bounds::of(lamps.iter().map(|lamp| lamp.1.centre)).size().max_position();
    lamps.select_nth_unstable_by(lamps.len() / 2, |a, b| a.1.centre[axis].total_cmp(&b.1.centre[axis]));
    let (low, high) = lamps.split_at_mut(lamps.len() / 2);
    split(low, levels - 1).into_iter().chain(split(high, levels - 1)).collect()
}

impl LightNode {
    fn set(&mut self, slot: usize, bounds: &LightBounds, child: u32) {
        for axis in 0..3 {
            (self.centre[axis][slot], self.axis[axis][slot]) = (bounds.centre[axis], bounds.axis[axis]);
        }
        (self.radius[slot], self.intensity[slot]) = (bounds.radius, bounds.intensity);
        self.reach[slot] = bounds.reach * 1.001;
        self.cos_spread[slot] = if bounds.spread < PI { bounds.spread.cos() } else { -2.0 };
        self.children[slot] = child;
        self.hittable |= u32::from(bounds.hittable) << slot;
    }

    #[inline(always)]
    fn offset(&self, slot: usize, from: Vec3) -> Vec3 {
        Vec3::new(self.centre[0][slot], self.centre[1][slot], self.centre[2][slot]) - from
    }

    /// An estimate of each child's irradiance, which is 0 only if it gives none.
    #[inline(always)]
    fn importance(&self, at: &ShadingPoint) -> Lanes {
        // Covers the rounding of the cosines, and the offset between a vertex and the origin of its rays.
        const MARGIN: f32 = 1e-3;
        let max = |a: f32, b: f32| if a > b { a } else { b };
        let (any_side, any_cone) = (f32::from(at.normal == Vec3::ZERO), 4.0 * f32::from(!at.uses_emission_cones));
        let mut importance = [0.0; WIDTH];
        for (slot, importance) in importance.iter_mut().enumerate() {
            let (offset, radius) = (self.offset(slot, at.position), self.radius[slot]);
            let inverse_square = 1.0 / max(offset.length_squared(), max(0.25 * radius * radius, 1e-20));
            let (toward, sine) = (offset * inverse_square.sqrt(), radius * inverse_square.sqrt() + MARGIN);
            let cosine = -max(-1.0, -max(toward.dot(at.normal) + sine, any_side));
            let off_axis = -toward.dot(Vec3::new(self.axis[0][slot], self.axis[1][slot], self.axis[2][slot]));
            let in_cone = (off_axis + SQRT_2 * sine + any_cone >= self.cos_spread[slot]) | (sine >= 1.0);
            let in_range = (offset.length_squared() <= self.reach[slot] * self.reach[slot]) | !at.uses_emission_cones;
            *importance = if in_cone & in_range { self.intensity[slot] * cosine * inverse_square } else { 0.0 };
        }
        importance
    }
}

impl LightBounds {
    fn of(emitter: &Emitter) -> Self {
        let (centre, radius) = emitter.bounding_sphere().unwrap_or_default();
        let (axis, spread) = match emitter.shape {
            EmitterShape::Sphere { cone: Some(cone), .. } => (cone.direction, cone.outer_angle()),
            EmitterShape::Rect { direction, .. } => (direction, PI / 2.0),
            _ => (Vec3::Y, PI),
        };
        Self {
            centre,
            radius,
            reach: emitter.range,
            intensity: emitter.intensity(),
            axis,
            spread,
            hittable: !emitter.is_delta(),
        }
    }

    fn union(lamps: &[(u32, Self)]) -> Self {
        let all = || lamps.iter().map(|(_, bounds)| bounds);
        let centre = Bounds::of(all().map(|lamp| lamp.centre)).centre();
        let axis = all().map(|lamp| lamp.axis).sum::<Vec3>().normalize_or(Vec3::Y);
        Self {
            centre,
            radius: all().map(|lamp| lamp.centre.distance(centre) + lamp.radius).fold(0.0, f32::max),
            reach: all().map(|lamp| lamp.centre.distance(centre) + lamp.reach).fold(0.0, f32::max),
            intensity: all().map(|lamp| lamp.intensity).sum(),
            axis,
            spread: all().map(|lamp| lamp.axis.angle_between(axis) + lamp.spread).fold(0.0, f32::max),
            hittable: all().any(|lamp| lamp.hittable),
        }
    }
}
