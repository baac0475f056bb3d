//! A `Mesh` prim's faces and primvars.

use super::primvars::Primvars;
use super::values::{Reader, token};
use crate::error::{Error, Result};
use crate::geometry::Mesh;
use crate::import::polygons::{Corner, MeshBuilder};
use crate::limits;
use glam::{Vec2, Vec3, Vec4};
use openusd::usd::Prim;
use std::collections::HashSet;
use std::ops::Range;

/// What exporters call the main texture coordinates.
const MAIN_UVS: [&str; 7] = ["st", "st0", "st_0", "UVMap", "uv", "map1", "Texture_uv"];

/// A primvar of `N` components.
struct Primvar<const N: usize> {
    values: Vec<[f32; N]>,
    indices: Vec<f64>,
    interpolation: Interpolation,
}

#[derive(Clone, Copy, PartialEq)]
enum Interpolation {
    Constant,
    Face,
    Vertex,
    Corner,
}

/// One corner of a face, by the three ways to count it.
#[derive(Clone, Copy)]
struct Place {
    face: usize,
    vertex: usize,
    corner: usize,
}

impl<const N: usize> Primvar<N> {
    /// `None` if it has no values.
    fn read(reader: &Reader, prim: &Prim, name: &str, default: Interpolation) -> Result<Option<Self>> {
        let values: Vec<_> =
            reader.numbers(prim, name)?.as_chunks::<N>().0.iter().map(|it| it.map(|part| part as f32)).collect();
        if values.is_empty() {
            return Ok(None);
        }
        let interpolation = match token(prim, name, "interpolation")?.as_deref() {
            Some("constant") => Interpolation::Constant,
            Some("uniform") => Interpolation::Face,
            Some("vertex" | "varying") => Interpolation::Vertex,
            Some("faceVarying") => Interpolation::Corner,
            _ => default,
        };
        Ok(Some(Self { values, indices: reader.numbers(prim, &format!("{name}:indices"))?, interpolation }))
    }

    /// A value that it lacks is 0.
    fn at(&self, place: Place) -> [f32; N] {
        let index = [0, place.face, place.vertex, place.corner][self.interpolation as usize];
        let index =
            if self.indices.is_empty() { Some(index) } else { self.indices.get(index).map(|&index| index as usize) };
        index.and_then(|index| self.values.get(index)).copied().unwrap_or([0.0; N])
    }
}

/// The primvars that a material reads.
pub struct Wanted<'a> {
    pub uv_sets: Vec<Option<&'a str>>,
    pub color: Option<&'a str>,
    pub opacity: Option<&'a str>,
}

pub struct Polygons {
    pub points: Vec<Vec3>,
    normals: Option<Primvar<3>>,
    /// Each face's range of `vertices`.
    faces: Vec<Range<usize>>,
    vertices: Vec<usize>,
    holes: HashSet<usize>,
    is_clockwise: bool,
}

impl Polygons {
    pub fn read(reader: &Reader, prim: &Prim) -> Result<Self> {
        let points: Vec<_> = reader.vectors(prim, "points")?.into_iter().map(|point| point.as_vec3()).collect();
        let (vertices, mut end) = (reader.numbers(prim, "faceVertexIndices")?, 0usize);
        let ranges = reader.numbers(prim, "faceVertexCounts")?.into_iter().map(|count| {
            let start = end;
            end = end.saturating_add(count as usize);
            start..end
        });
        let faces: Vec<_> = ranges.collect();
        limits::check(faces.len(), limits::TRIANGLES, "faces")?;
        if end != vertices.len() {
            return Err(Error::new(format!(
                "its faces have {end} corners, and `faceVertexIndices` has {}",
                vertices.len()
            )));
        }
        if let Some(index) = vertices.iter().find(|index| !(0.0..points.len() as f64).contains(index)) {
            return Err(Error::new(format!("a face has the index {index}, and there are {} points", points.len())));
        }
        let normals = |name| Primvar::read(reader, prim, name, Interpolation::Vertex);
        Ok(Self {
            points,
            normals: normals("primvars:normals")?.map_or_else(|| normals("normals"), |normals| Ok(Some(normals)))?,
            faces,
            vertices: vertices.into_iter().map(|index| index as usize).collect(),
            holes: reader.numbers(prim, "holeIndices")?.into_iter().map(|face| face as usize).collect(),
            is_clockwise: reader.text(prim, "orientation")? == "leftHanded",
        })
    }

    pub fn face_count(&self) -> usize {
        self.faces.len()
    }

    /// The mesh of some of its `faces`. `bend` takes a vertex's normal at rest to its present one.
    pub fn build(
        &self,
        (reader, prim, primvars): (&Reader, &Prim, &Primvars),
        faces: &[usize],
        wanted: &Wanted,
        bend: &dyn Fn(usize, Vec3) -> Vec3,
    ) -> Result<Mesh> {
        fn named<const N: usize>(reader: &Reader, prim: &Prim, name: Option<&str>) -> Result<Option<Primvar<N>>> {
            name.map_or(Ok(None), |name| {
                Primvar::read(reader, prim, &format!("primvars:{name}"), Interpolation::Constant)
            })
        }
        let mut uv_sets: [Option<Primvar<2>>; 2] = [None, None];
        for (set, own) in
            uv_sets.iter_mut().zip(wanted.uv_sets.iter().copied().chain([None].into_iter().skip(wanted.uv_sets.len())))
        {
            let mut found = own.into_iter().chain(MAIN_UVS).map(|name| named(reader, prim, Some(name)));
            *set = found.find_map(Result::transpose).transpose()?;
        }
        let owner = |name: Option<&str>| name.map_or(prim, |name| primvars.owner(prim, &format!("primvars:{name}")));
        let color = named::<3>(reader, owner(wanted.color), wanted.color)?;
        let opacity = named::<1>(reader, owner(wanted.opacity), wanted.opacity)?;
        let is_colored = wanted.color.is_some() || opacity.is_some();
        let fallback = [if wanted.color.is_some() { crate::import::defaults::DEFAULT_ALBEDO } else { 1.0 }; 3];
        let corner = |place: Place| Corner {
            position: self.points[place.vertex],
            normal: self.normals.as_ref().map(|normals| bend(place.vertex, normals.at(place).into())),
            uvs: uv_sets.each_ref().map(|set| set.as_ref().map(|set| Vec2::from(set.at(place)))),
            color: is_colored.then(|| {
                let [red, green, blue] = color.as_ref().map_or(fallback, |color| color.at(place));
                Vec4::new(red, green, blue, opacity.as_ref().map_or(1.0, |opacity| opacity.at(place)[0]))
            }),
        };
        let mut builder = MeshBuilder::default();
        for &face in faces.iter().filter(|face| !self.holes.contains(face)) {
            let Range { start, end } = self.faces[face];
            let ordered = (start..end).map(|at| if self.is_clockwise { start + end - 1 - at } else { at });
            builder.add_face(ordered.map(|at| corner(Place { face, vertex: self.vertices[at], corner: at })))?;
        }
        Ok(builder.finish())
    }
}
