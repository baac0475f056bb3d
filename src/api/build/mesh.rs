//! A mesh from arrays.

use crate::error::{Error, Result};
use crate::{geometry, limits};
use std::sync::Arc;

/// Indexed triangles, counter-clockwise from the front. Objects of one mesh are instances, and share its memory.
#[derive(Debug, Clone)]
pub struct Mesh(pub(super) Arc<geometry::Mesh>);

impl Mesh {
    /// Fails if a position is not finite, or an index is out of range.
    pub fn new(positions: &[[f32; 3]], triangles: &[[u32; 3]]) -> Result<Self> {
        limits::check(triangles.len(), limits::TRIANGLES, "triangles")?;
        let count = positions.len();
        if let Some(at) = triangles.as_flattened().iter().position(|&index| index as usize >= count) {
            let (triangle, index) = (at / 3, triangles.as_flattened()[at]);
            return Err(Error::new(format!(
                "triangle {triangle} has the index {index}, and there are {count} positions"
            ))
            .with_fix("count from 0"));
        }
        let (positions, triangles) = (attribute("positions", positions, count)?, triangles.to_vec());
        Ok(Self(geometry::Mesh { positions, triangles, ..geometry::Mesh::default() }.into()))
    }

    /// With a smooth normal at each position.
    pub fn normals(mut self, normals: &[[f32; 3]]) -> Result<Self> {
        let normals = attribute("normals", normals, self.0.positions.len())?;
        Arc::make_mut(&mut self.0).normals = normals.into_iter().map(glam::Vec3::normalize_or_zero).collect();
        Ok(self)
    }

    /// With texture coordinates, whose v is 0 at the top of an image.
    pub fn uvs(mut self, uvs: &[[f32; 2]]) -> Result<Self> {
        Arc::make_mut(&mut self.0).uvs[0] = attribute("uvs", uvs, self.0.positions.len())?;
        Ok(self)
    }

    /// With linear RGBA from 0 to 1, which multiplies the material's colour and alpha.
    pub fn colors(mut self, colors: &[[f32; 4]]) -> Result<Self> {
        if colors.as_flattened().iter().any(|value| !(0.0..=1.0).contains(value)) {
            return Err(Error::new("a mesh's colors must be from 0 to 1").with_fix("divide 8-bit codes by 255"));
        }
        Arc::make_mut(&mut self.0).colors = attribute("colors", colors, self.0.positions.len())?;
        Ok(self)
    }
}

fn attribute<const N: usize, T: From<[f32; N]>>(name: &str, values: &[[f32; N]], count: usize) -> Result<Vec<T>> {
    if values.len() != count {
        return Err(Error::new(format!("a mesh has {} {name} for its {count} positions", values.len())));
    }
    match values.iter().position(|value| !value.iter().all(|number| number.is_finite())) {
        Some(first) => Err(Error::new(format!("a mesh's {name} hold NaN or infinity, first at index {first}"))),
        None => Ok(values.iter().map(|&value| value.into()).collect()),
    }
}
