//! The analytic sphere of diameter 1, as an instance.

use super::ball::Ball;
use super::bvh8::{Bvh8, Child};
use super::ray::{Hit, Instance, RayF64, RayQuery, Visit};
use crate::geometry::Ray;
use glam::Vec2;

/// For each node of `tlas`, a ball inside all of its spheres. Empty if no node has one.
pub fn inscribed_balls(tlas: &Bvh8<Instance>) -> Vec<Ball> {
    let mut balls = vec![Ball::EMPTY; tlas.nodes.len()];
    // Children come after their parent.
    for (index, node) in tlas.nodes.iter().enumerate().rev() {
        let ball_of = |child: Child| {
            if child.is_leaf() { tlas.leaves[child.index()].inscribed_ball } else { balls[child.index()] }
        };
        balls[index] = node.slots().map(|(_, child)| ball_of(child)).reduce(Ball::within_both).unwrap_or(Ball::EMPTY);
    }
    if balls.iter().all(|ball| ball.is_empty()) { Vec::new() } else { balls }
}

/// Visits both hits, by the stable form of Haines et al. 2019. `query` and its `rounded` ray are in scene space.
#[inline(always)]
pub fn intersect(query: &RayQuery, rounded: &Ray, instance: &Instance, visit: &mut (impl Visit + ?Sized)) -> f32 {
    let mut t_max = query.t_max;
    if instance.inscribed_ball.contains(rounded, t_max) {
        return t_max;
    }
    // Most other misses need no division: the segment lies outside, on one side of the centre.
    let RayF64 { origin, direction } = query.ray.transformed(&instance.from_scene);
    let end = origin + direction * f64::from(t_max);
    let falls_short = || end.length_squared() > 0.25 && end.dot(direction) < 0.0;
    if origin.length_squared() >= 0.25 && (origin.dot(direction) > 0.0 || falls_short()) {
        return t_max;
    }
    let inverse = direction.length_squared().recip();
    let middle = -origin.dot(direction) * inverse;
    let closest = origin + direction * middle;
    let depth = 0.25 - closest.length_squared();
    if depth < 0.0 {
        return t_max;
    }
    let half_chord = (depth * inverse).sqrt();
    for (triangle, step) in [(0, -half_chord), (1, half_chord)] {
        let t = middle + step;
        if t > query.t_min && t < f64::from(t_max) {
            let hit = Hit { t, normal: closest + direction * step, object: 0, triangle, barycentrics: Vec2::ZERO };
            t_max = t_max.min(visit(query.lane, &instance.hit_in_scene(&hit)));
        }
    }
    t_max
}
