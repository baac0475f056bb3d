//! An OBJ's faces as one mesh for each material.

use super::polygon::Cutter;
use super::scan::Style;
use super::tidy::Tidy;
use crate::error::{Error, Result};
use crate::geometry::Mesh;
use crate::import::extent::Extent;
use crate::import::parts;
use crate::math::srgb_decode;
use crate::{limits, parallel};
use glam::{DVec2, DVec3, Vec2, Vec3, Vec4};
use std::collections::HashMap;
use std::sync::Arc;

/// A model further from the origin than this many of its own sizes would lose digits in single precision.
const FAR: f64 = 8.0;

pub struct Geometry {
    /// Each with its material's name, in the order of their first faces.
    pub meshes: Vec<(Option<Arc<str>>, Mesh)>,
    /// What has been taken from every position.
    pub origin: DVec3,
    pub notes: Vec<String>,
}

pub fn geometry(tidy: &Tidy, block: usize) -> Result<Geometry> {
    let pieces = tidy.pieces(block);
    let batches = parallel::map(&pieces, |piece| load(&tidy.text_of(piece))).into_iter().collect::<Result<Vec<_>>>()?;
    let extents: Vec<_> = parallel::map(&batches, |batch| Extent::of(vectors(&batch.positions)));
    let extent = Extent::of(extents.iter().flat_map(|extent| [extent.min, extent.max]));
    let origin = if extent.centre().length() > FAR * extent.size().length() { extent.centre() } else { DVec3::ZERO };
    let brightest = batches.iter().flat_map(|batch| &batch.vertex_color).copied().fold(0.0, f64::max);
    let white = if brightest > 2.0 { 255.0 } else { 1.0 };
    let meshes = parallel::map(&batches, |batch| mesh(batch, origin, white));
    let mut styled: Vec<(&Style, Mesh)> = pieces.iter().map(|piece| piece.style).zip(meshes).collect();

    let mut notes = Vec::new();
    if styled.iter().any(|(style, _)| style.smoothing != 0) {
        notes.push("faces without normals are shaded smooth where their `s` group says so".to_owned());
        smooth(&mut styled);
    }
    if brightest > 0.0 {
        notes.push(format!("vertex colours are read as sRGB-encoded, from 0 to {white}"));
    }
    if !batches.iter().all(|batch| in_range(&batch.texcoords) && in_range(&batch.normals)) {
        notes.push("some normals or texture coordinates are not finite, and are left out".to_owned());
    }
    let (mut meshes, mut numbers) = (Vec::<(_, Mesh)>::new(), HashMap::new());
    for (style, mesh) in styled {
        let number = *numbers.entry(&style.material).or_insert(meshes.len());
        match meshes.get_mut(number) {
            Some((_, whole)) => parts::append(whole, &mesh),
            None => meshes.push((style.material.clone(), mesh)),
        }
    }
    Ok(Geometry { meshes, origin, notes })
}

fn load(text: &str) -> Result<tobj::Mesh> {
    let options = tobj::LoadOptions { single_index: true, ..Default::default() };
    let loaded = tobj::load_obj_buf(&mut text.as_bytes(), &options, |_| Ok(Default::default()));
    let (mut models, _) = loaded.map_err(|cause| Error::new(cause.to_string()))?;
    let mesh = models.pop().map(|model| model.mesh).filter(|mesh| in_range(&mesh.positions));
    mesh.ok_or_else(|| Error::new("a vertex is out of range"))
}

fn in_range(values: &[f64]) -> bool {
    values.iter().all(|value| value.abs() <= limits::COORDINATE)
}

fn vectors(values: &[f64]) -> impl Iterator<Item = DVec3> {
    values.as_chunks().0.iter().copied().map(DVec3::from_array)
}

fn mesh(batch: &tobj::Mesh, origin: DVec3, white: f64) -> Mesh {
    let uv = |&[u, v]: &[f64; 2]| if in_range(&[u, v]) { DVec2::new(u, 1.0 - v).as_vec2() } else { Vec2::ZERO };
    // A negative colour stands for a vertex that had none.
    let color = |rgb: DVec3| {
        let encoded = (rgb / white).as_vec3().clamp(Vec3::ZERO, Vec3::ONE);
        if rgb.max_element() < 0.0 { Vec4::ONE } else { encoded.map(srgb_decode).extend(1.0) }
    };
    Mesh {
        positions: vectors(&batch.positions).map(|point| (point - origin).as_vec3()).collect(),
        triangles: triangles(batch),
        normals: vectors(&batch.normals).map(|normal| normal.normalize_or_zero().as_vec3()).collect(),
        uvs: [batch.texcoords.as_chunks().0.iter().map(uv).collect(), Vec::new()],
        colors: vectors(&batch.vertex_color).map(color).collect(),
    }
}

fn triangles(batch: &tobj::Mesh) -> Vec<[u32; 3]> {
    if batch.face_arities.is_empty() {
        return batch.indices.as_chunks().0.to_vec();
    }
    let position = |corner: u32| DVec3::from_slice(&batch.positions[3 * corner as usize..]);
    let (mut cutter, mut triangles, mut rest) = (Cutter::default(), Vec::new(), &batch.indices[..]);
    for &count in &batch.face_arities {
        let (corners, after) = rest.split_at(count as usize);
        cutter.cut(corners, position, &mut triangles);
        rest = after;
    }
    triangles
}

/// Gives the faces of each smoothing group normals, weighted by their angles (Thürmer and Wüthrich 1998).
fn smooth(styled: &mut [(&Style, Mesh)]) {
    let key = |style: &Style, point: Vec3| (style.smoothing, (point + 0.0).to_array().map(f32::to_bits));
    let mut sums = HashMap::<_, Vec3>::new();
    for (style, mesh) in styled.iter().filter(|(style, _)| style.smoothing != 0) {
        let mut own = vec![Vec3::ZERO; mesh.positions.len()];
        for (triangle, indices) in mesh.triangles.iter().enumerate() {
            let corners = mesh.corners(triangle);
            for (corner, &index) in indices.iter().enumerate() {
                let [next, last] =
                    [1, 2].map(|step| (corners[(corner + step) % 3] - corners[corner]).normalize_or_zero());
                own[index as usize] += next.cross(last).normalize_or_zero() * next.dot(last).clamp(-1.0, 1.0).acos();
            }
        }
        for (&point, normal) in mesh.positions.iter().zip(own) {
            *sums.entry(key(style, point)).or_default() += normal;
        }
    }
    for (style, mesh) in styled.iter_mut().filter(|(style, _)| style.smoothing != 0) {
        mesh.normals = mesh.positions.iter().map(|&point| sums[&key(style, point)].normalize_or_zero()).collect();
    }
}
