//! Inscribed balls. No bounding box culls a sphere that encloses a ray segment, but a ball inside that sphere does.

use crate::geometry::Ray;
use glam::{DAffine3, DVec3, Vec3A};

#[derive(Debug, Clone, Copy)]
pub struct Ball {
    centre: Vec3A,
    radius: f32,
}

impl Ball {
    pub const EMPTY: Self = Self { centre: Vec3A::ZERO, radius: 0.0 };

    /// A ball inside the sphere of diameter 1 that `to_scene` places, with room for rounding.
    pub fn inscribed(to_scene: &DAffine3) -> Self {
        // Gershgorin's bound on the inverse's largest singular value, which is exact without shear.
        let inverse = to_scene.matrix3.inverse();
        let stretch = ((inverse * inverse.transpose()).abs() * DVec3::ONE).max_element().sqrt();
        let centre = to_scene.translation.as_vec3a();
        let radius = (0.5 / stretch) as f32 * (1.0 - 1e-5) - 2.0 * f32::EPSILON * centre.abs().max_element();
        Self { centre, radius: radius.max(0.0) }
    }

    /// The smaller of the two, shrunk until it lies inside the other.
    pub fn within_both(self, other: Self) -> Self {
        let (small, large) = if self.radius < other.radius { (self, other) } else { (other, self) };
        Self { radius: (large.radius - small.centre.distance(large.centre)).clamp(0.0, small.radius), ..small }
    }

    pub fn is_empty(&self) -> bool {
        self.radius == 0.0
    }

    /// Whether it holds all of `ray` up to `t_max`.
    #[inline(always)]
    pub fn contains(&self, ray: &Ray, t_max: f32) -> bool {
        let start = Vec3A::from(ray.origin) - self.centre;
        let (end, squared) = (start + Vec3A::from(ray.direction) * t_max, self.radius * self.radius);
        (start.length_squared() < squared) & (end.length_squared() < squared)
    }
}
