//! Axis-aligned boxes.

use glam::{BVec3, DAffine3, DVec3, Vec3};

/// An axis-aligned box, possibly empty.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    #[inline]
    pub fn of(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, Self::with)
    }

    #[inline]
    pub fn with(self, point: Vec3) -> Self {
        Self { min: self.min.min(point), max: self.max.max(point) }
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.min.cmpgt(self.max).any()
    }

    #[inline]
    pub fn contains(&self, point: Vec3) -> bool {
        self.min.cmple(point).all() && point.cmple(self.max).all()
    }

    #[inline]
    pub fn centre(&self) -> Vec3 {
        (self.min + self.max) * 0.5
    }

    #[inline]
    pub fn size(&self) -> Vec3 {
        (self.max - self.min).max(Vec3::ZERO)
    }

    /// The largest absolute coordinate on each axis.
    #[inline]
    pub fn magnitude(&self) -> Vec3 {
        self.min.abs().max(self.max.abs())
    }

    /// Half the surface area.
    #[inline]
    pub fn half_area(&self) -> f32 {
        let size = self.size();
        size.x * size.y + size.y * size.z + size.z * size.x
    }

    /// The box around this one after `map`.
    pub fn transformed(&self, map: &DAffine3) -> Self {
        Self::of(self.corners().map(|corner| map.transform_point3(corner.as_dvec3()).as_vec3()))
    }

    /// The box around the sphere of diameter 1 after `map`.
    pub fn of_sphere(map: &DAffine3) -> Self {
        let half = DVec3::from_array([0, 1, 2].map(|axis| map.matrix3.row(axis).length() / 2.0));
        Self { min: (map.translation - half).as_vec3(), max: (map.translation + half).as_vec3() }
    }

    pub fn corners(&self) -> [Vec3; 8] {
        std::array::from_fn(|i| Vec3::select(BVec3::new(i & 1 != 0, i & 2 != 0, i & 4 != 0), self.max, self.min))
    }
}
