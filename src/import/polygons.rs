//! Builds a mesh from polygons whose attributes may differ at each corner.

use super::triangulate::Triangulator;
use crate::error::{Error, Result};
use crate::geometry::Mesh;
use crate::limits;
use ahash::AHashMap;
use glam::{Affine2, Vec2, Vec3, Vec4};

/// An attribute that only some of a mesh's corners have takes its neutral value at the others.
#[derive(Clone, Copy, Default)]
pub struct Corner {
    pub position: Vec3,
    pub normal: Option<Vec3>,
    /// With v up.
    pub uvs: [Option<Vec2>; 2],
    pub color: Option<Vec4>,
}

/// A transform of coordinates whose v is up, for those of a built mesh.
pub fn with_v_down(transform: Affine2) -> Affine2 {
    let flip = Affine2::from_cols(Vec2::X, Vec2::NEG_Y, Vec2::Y);
    flip * transform * flip
}

#[derive(Default)]
pub struct MeshBuilder {
    mesh: Mesh,
    /// By the bits of all attributes.
    welded: AHashMap<[u32; 14], u32>,
    triangulator: Triangulator,
    face: Vec<u32>,
}

impl MeshBuilder {
    /// Adds a counter-clockwise polygon. A point or a line is left out.
    pub fn add_face(&mut self, corners: impl ExactSizeIterator<Item = Corner>) -> Result<()> {
        limits::check(corners.len(), limits::FACE_CORNERS, "corners in one face")?;
        limits::check(self.mesh.triangles.len(), limits::TRIANGLES, "triangles")?;
        if corners.len() < 3 {
            return Ok(());
        }
        self.face.clear();
        for corner in corners {
            let index = self.vertex(corner)?;
            self.face.push(index);
        }
        let Mesh { positions, triangles, .. } = &mut self.mesh;
        self.triangulator.triangulate(&self.face, |index| positions[index as usize].as_dvec3(), triangles);
        Ok(())
    }

    fn vertex(&mut self, Corner { position, normal, uvs, color }: Corner) -> Result<u32> {
        if !position.is_finite() {
            return Err(Error::new("a face has a vertex at NaN or infinity").with_fix("delete or move that vertex"));
        }
        let normal = normal.map(Vec3::normalize_or_zero);
        let uvs = uvs.map(|uv| uv.map(|uv| if uv.is_finite() { Vec2::new(uv.x, 1.0 - uv.y) } else { Vec2::ZERO }));
        let color = color.map(|color| if color.is_nan() { Vec4::ONE } else { color.clamp(Vec4::ZERO, Vec4::ONE) });
        let mut key = [0.0; 14];
        position.write_to_slice(&mut key);
        normal.inspect(|normal| normal.write_to_slice(&mut key[3..]));
        uvs.iter().flatten().zip([6, 8]).for_each(|(uv, at)| uv.write_to_slice(&mut key[at..]));
        color.inspect(|color| color.write_to_slice(&mut key[10..]));
        let mesh = &mut self.mesh;
        Ok(*self.welded.entry(key.map(f32::to_bits)).or_insert_with(|| {
            let index = mesh.positions.len();
            push_attribute(&mut mesh.normals, index, normal, Vec3::ZERO);
            mesh.uvs.iter_mut().zip(uvs).for_each(|(set, uv)| push_attribute(set, index, uv, Vec2::ZERO));
            push_attribute(&mut mesh.colors, index, color, Vec4::ONE);
            mesh.positions.push(position);
            index as u32
        }))
    }

    pub fn finish(self) -> Mesh {
        self.mesh
    }
}

/// Sets an attribute of the new vertex `index`. `values` stays empty until some vertex has one.
fn push_attribute<T: Copy>(values: &mut Vec<T>, index: usize, value: Option<T>, neutral: T) {
    if value.is_some() || !values.is_empty() {
        values.resize(index, neutral);
        values.push(value.unwrap_or(neutral));
    }
}
