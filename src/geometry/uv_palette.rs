//! The few triangles in texture space that foliage repeats many times.

use super::Mesh;
use glam::Vec2;
use indexmap::IndexMap;

/// A mesh's texture coordinates in a form that stays in the cache. A ray through a tree reads those of
/// many leaves, and through the mesh's indices each read would miss it twice.
#[derive(Debug)]
pub struct UvPalette {
    corners: Vec<[Vec2; 3]>,
    of_triangle: Vec<u16>,
}

impl UvPalette {
    /// `None` unless one set of coordinates is the mesh's only attribute for materials, and few of its triangles differ.
    pub fn of(mesh: &Mesh) -> Option<Self> {
        if mesh.uvs[0].is_empty() || !mesh.uvs[1].is_empty() || !mesh.colors.is_empty() {
            return None;
        }
        let mut palette = IndexMap::<_, _, ahash::RandomState>::default();
        let of_triangle = mesh.triangles.iter().map(|indices| {
            let uvs = indices.map(|index| mesh.uvs[0][index as usize]);
            u16::try_from(palette.insert_full(uvs.map(|uv| uv.to_array().map(f32::to_bits)), uvs).0).ok()
        });
        Some(Self { of_triangle: of_triangle.collect::<Option<_>>()?, corners: palette.into_values().collect() })
    }

    /// As [`Mesh::attributes`] gives it.
    #[inline(always)]
    pub fn uv(&self, triangle: usize, weights: Vec2) -> Vec2 {
        let [a, b, c] = self.corners[usize::from(self.of_triangle[triangle])];
        a + (b - a) * weights.x + (c - a) * weights.y
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cube_has_two_and_they_give_its_own_coordinates() {
        let (cube, weights) = (Mesh::cube(), Vec2::new(0.25, 0.5));
        let uv_palette = UvPalette::of(&cube).unwrap();
        assert_eq!(uv_palette.corners.len(), 2);
        assert!((0..12).all(|triangle| uv_palette.uv(triangle, weights) == cube.attributes(triangle, weights).uvs[0]));
        assert!(UvPalette::of(&Mesh::sphere(200)).is_none());
    }
}
