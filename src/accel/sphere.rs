//! The analytic sphere of diameter 1, as an instance.

use super::ray::{Hit, Instance, RayF64, RayQuery, Visit};
use crate::geometry::Ray;
use glam::{DAffine3, DVec3, Vec2, Vec3A, Vec4};

/// The centre and squared radius of a ball inside the sphere that `to_scene` places, with room for rounding.
pub fn inscribed_ball(to_scene: &DAffine3) -> Vec4 {
    // Gershgorin's bound on the inverse's largest singular value, which is exact without shear.
    let inverse = to_scene.matrix3.inverse();
    let stretch = ((inverse * inverse.transpose()).abs() * DVec3::ONE).max_element().sqrt();
    let centre = to_scene.translation.as_vec3();
    let radius = (0.5 / stretch) as f32 * (1.0 - 1e-5) - 2.0 * f32::EPSILON * centre.abs().max_element();
    centre.extend(radius.max(0.0).powi(2))
}

/// Visits both hits, by the stable form of Haines et al. 2019. `query` and its `rounded` ray are in scene space.
#[inline(always)]
pub fn intersect(query: &RayQuery, rounded: &Ray, instance: &Instance, visit: &mut (impl Visit + ?Sized)) -> f32 {
    let (ball, mut t_max) = (instance.inscribed_ball, query.t_max);
    // No box culls a sphere that encloses the segment, so that miss has to be cheap.
    let start = Vec3A::from(rounded.origin) - Vec3A::from_vec4(ball);
    let end = start + Vec3A::from(rounded.direction) * t_max;
    if (start.length_squared() < ball.w) & (end.length_squared() < ball.w) {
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
            t_max = t_max.min(visit(query.lane, &instance.to_scene(&hit)));
        }
    }
    t_max
}
