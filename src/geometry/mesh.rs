//! Triangle meshes, and the built-in shapes as meshes.

use super::Bounds;
use crate::math::{hash, mix};
use glam::{DAffine3, DVec3, Vec2, Vec3, Vec4};
use std::f32::consts::{PI, TAU};

/// Indexed triangles, counter-clockwise from the front. Every value is finite and every index in
/// range; each optional attribute is empty or has one entry per position.
#[derive(Debug, Clone, Default)]
pub struct Mesh {
    pub positions: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// Smooth normals. Where there is none, or it is zero, the face's own is used.
    pub normals: Vec<Vec3>,
    /// Texture coordinates, with v = 0 at the top of the image.
    pub uvs: [Vec<Vec2>; 2],
    /// Linear RGBA that multiplies the material's colour and alpha.
    pub colors: Vec<Vec4>,
}

/// What a material reads at one point of a surface.
#[derive(Debug, Clone, Copy)]
pub struct Attributes {
    pub uvs: [Vec2; 2],
    pub color: Vec4,
}

impl Default for Attributes {
    fn default() -> Self {
        Self { uvs: [Vec2::ZERO; 2], color: Vec4::ONE }
    }
}

/// Whether a mesh bounds a volume.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Closure {
    /// Every edge is walked as often one way as the other.
    Closed,
    /// It has no holes, but some faces are wound against their neighbours.
    MixedWinding,
    Open,
}

impl Mesh {
    #[inline]
    pub fn corners(&self, triangle: usize) -> [Vec3; 3] {
        self.at_corners(&self.positions, triangle)
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::of(self.triangles.as_flattened().iter().map(|&index| self.positions[index as usize]))
    }

    pub fn has_vertex_alpha(&self) -> bool {
        self.colors.iter().any(|color| color.w < 1.0)
    }

    /// The attributes at the point whose barycentric coordinates on the second and third corner are given.
    #[inline(always)]
    pub fn attributes(&self, triangle: usize, barycentrics: Vec2) -> Attributes {
        let first = self.interpolate(&self.uvs[0], triangle, barycentrics);
        let second = self.interpolate(&self.uvs[1], triangle, barycentrics);
        Attributes {
            uvs: [first.unwrap_or(Vec2::ZERO), second.unwrap_or(Vec2::ZERO)],
            color: self.interpolate(&self.colors, triangle, barycentrics).unwrap_or(Vec4::ONE),
        }
    }

    /// A per-vertex attribute at a point of a triangle; `None` if the mesh lacks it.
    #[inline(always)]
    pub fn interpolate<T>(&self, values: &[T], triangle: usize, barycentrics: Vec2) -> Option<T>
    where
        T: Copy + std::ops::Add<Output = T> + std::ops::Sub<Output = T> + std::ops::Mul<f32, Output = T>,
    {
        if values.is_empty() {
            return None;
        }
        let [a, b, c] = self.at_corners(values, triangle);
        Some(a + (b - a) * barycentrics.x + (c - a) * barycentrics.y)
    }

    #[inline(always)]
    fn at_corners<T: Copy>(&self, values: &[T], triangle: usize) -> [T; 3] {
        let [a, b, c] = self.triangles[triangle];
        [values[a as usize], values[b as usize], values[c as usize]]
    }

    /// Matches edges by their end positions. Hashes of matched edges cancel, so no table is needed.
    pub fn closure(&self) -> Closure {
        let (mut directed, mut undirected) = (0u64, 0u64);
        for triangle in 0..self.triangles.len() {
            let [a, b, c] = self.corners(triangle).map(|p| hash((p + 0.0).to_array().map(|x| x.to_bits().into())));
            for (from, to) in [(a, b), (b, c), (c, a)].into_iter().filter(|(from, to)| from != to) {
                let edge = mix(from.wrapping_add(to));
                directed = if from < to { directed.wrapping_add(edge) } else { directed.wrapping_sub(edge) };
                undirected ^= edge;
            }
        }
        match (directed, undirected) {
            (0, _) => Closure::Closed,
            (_, 0) => Closure::MixedWinding,
            _ => Closure::Open,
        }
    }

    /// The volume that it encloses if it is closed; negative if its faces point inward.
    pub fn signed_volume(&self) -> f64 {
        let apex = self.positions.first().map_or(DVec3::ZERO, |first| first.as_dvec3());
        let tetrahedra = (0..self.triangles.len()).map(|triangle| self.corners(triangle).map(|p| p.as_dvec3() - apex));
        tetrahedra.map(|[a, b, c]| a.dot(b.cross(c))).sum::<f64>() / 6.0
    }

    /// A volume under this is rounding error, as of faces stored back to back.
    pub fn least_volume(&self) -> f64 {
        1e-9 * f64::from(self.bounds().size().length()).powi(3)
    }

    /// A copy with `transform` applied to its vertices, whose fronts stay fronts.
    pub fn transformed(&self, transform: DAffine3) -> Self {
        let mut mesh = self.clone();
        let for_normals = transform.matrix3.inverse().transpose();
        mesh.positions.iter_mut().for_each(|point| *point = transform.transform_point3(point.as_dvec3()).as_vec3());
        mesh.normals.iter_mut().for_each(|way| *way = (for_normals * way.as_dvec3()).normalize_or_zero().as_vec3());
        if transform.matrix3.determinant() < 0.0 {
            mesh.triangles.iter_mut().for_each(|corners| corners.swap(1, 2));
        }
        mesh
    }

    /// The unit square in the XZ plane, facing +Y.
    pub fn quad() -> Self {
        let mut mesh = Self::default();
        mesh.add_square(Vec3::ZERO, Vec3::X, Vec3::Z);
        mesh
    }

    /// The centred unit cube; each face shows a whole texture.
    pub fn cube() -> Self {
        let mut mesh = Self::default();
        for normal in [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z] {
            let down = if normal.y == 0.0 { Vec3::NEG_Y } else { Vec3::Z * normal.y };
            mesh.add_square(normal * 0.5, normal.cross(down), down);
        }
        mesh
    }

    /// A sphere of diameter 1 in `rings` bands, for what cannot draw a true one.
    pub fn sphere(rings: u32) -> Self {
        let (mut mesh, columns) = (Self::default(), 2 * rings);
        for (ring, column) in (0..=rings).flat_map(|ring| (0..=columns).map(move |column| (ring, column))) {
            let uv = Vec2::new(column as f32 / columns as f32, ring as f32 / rings as f32);
            let radius = if ring % rings == 0 { 0.0 } else { (uv.y * PI).sin() };
            let (sin, cos) = (uv.x.fract() * TAU).sin_cos();
            let normal = Vec3::new(-sin * radius, (uv.y * PI).cos(), -cos * radius);
            mesh.positions.push(normal * 0.5);
            mesh.normals.push(normal);
            mesh.uvs[0].push(uv);
            if ring < rings && column < columns {
                let (above, below) = (ring * (columns + 1) + column, (ring + 1) * (columns + 1) + column);
                mesh.triangles.extend((ring > 0).then_some([above, below, above + 1]));
                mesh.triangles.extend((ring + 1 < rings).then_some([above + 1, below, below + 1]));
            }
        }
        mesh
    }

    /// The texture coordinates that [`Self::sphere`] has where its normal is `normal`.
    pub fn sphere_uv(normal: Vec3) -> Vec2 {
        Vec2::new(normal.x.atan2(normal.z) / TAU + 0.5, normal.y.clamp(-1.0, 1.0).acos() / PI)
    }

    fn add_square(&mut self, centre: Vec3, right: Vec3, down: Vec3) {
        let first = self.positions.len() as u32;
        for uv in [Vec2::ZERO, Vec2::Y, Vec2::ONE, Vec2::X] {
            self.positions.push(centre + right * (uv.x - 0.5) + down * (uv.y - 0.5));
            self.uvs[0].push(uv);
        }
        self.triangles.extend([[0, 1, 2], [0, 2, 3]].map(|corners| corners.map(|corner| first + corner)));
    }
}
