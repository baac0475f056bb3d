//! An OBJ's faces as one mesh for each material.

use super::clean::{FaceGroup, ObjLayout};
use super::parse::in_range;
use crate::geometry::Mesh;
use crate::import::bounds::WorldBounds;
use crate::import::parts;
use crate::import::triangulate::Triangulator;
use crate::math::srgb_decode;
use crate::parallel;
use crate::sort;
use ahash::AHashMap;
use glam::{DVec2, DVec3, Vec2, Vec3, Vec4};
use indexmap::IndexMap;
use indexmap::map::Entry;

/// A model further from the origin than this many times its size is recentred, to keep its precision in `f32`.
const FAR: f64 = 8.0;

pub struct ObjGeometry {
    /// By their index in the layout's materials, in the order of their first faces.
    pub meshes: IndexMap<Option<usize>, Mesh>,
    /// What has been subtracted from every position.
    pub origin: DVec3,
    pub notes: Vec<String>,
}

/// `blocks` holds tobj's mesh for each block of `layout`.
pub fn geometry(layout: &ObjLayout, blocks: &[tobj::Mesh]) -> ObjGeometry {
    let extents = parallel::map(blocks, |block| WorldBounds::of(vectors(&block.positions)));
    let extent = WorldBounds::of(extents.iter().flat_map(|extent| [extent.min, extent.max]));
    let origin = if extent.centre().length() > FAR * extent.size().length() { extent.centre() } else { DVec3::ZERO };
    let brightest = blocks.iter().flat_map(|block| &block.vertex_color).copied().fold(0.0, f64::max);
    let white = if brightest > 2.0 { 255.0 } else { 1.0 };
    let mut order: Vec<_> = layout.blocks.iter().enumerate().map(|(block, &(rank, _))| (rank, block)).collect();
    sort::by(&mut order, Ord::cmp);
    let mut grouped = parallel::map(order, |(_, block)| (layout.blocks[block].1, mesh(&blocks[block], origin, white)));

    let mut notes = Vec::new();
    if grouped.iter().any(|(group, _)| group.smoothing != 0) {
        notes.push("faces without normals are shaded smooth where their `s` group says so".to_owned());
        smooth(&mut grouped);
    }
    if brightest > 0.0 {
        notes.push(format!("vertex colours are read as sRGB-encoded, from 0 to {white}"));
    }
    if parallel::map(blocks, |block| in_range(&block.texcoords) && in_range(&block.normals)).contains(&false) {
        notes.push("some normals or texture coordinates are not finite, and are left out".to_owned());
    }
    let mut meshes = IndexMap::new();
    for (group, mesh) in grouped {
        match meshes.entry(group.material) {
            Entry::Occupied(whole) => parts::append(whole.into_mut(), &mesh),
            Entry::Vacant(first) => _ = first.insert(mesh),
        }
    }
    ObjGeometry { meshes, origin, notes }
}

fn vectors(values: &[f64]) -> impl Iterator<Item = DVec3> {
    values.as_chunks().0.iter().copied().map(DVec3::from_array)
}

fn mesh(block: &tobj::Mesh, origin: DVec3, white: f64) -> Mesh {
    let uv = |&[u, v]: &[f64; 2]| if in_range(&[u, v]) { DVec2::new(u, 1.0 - v).as_vec2() } else { Vec2::ZERO };
    // A negative colour stands for a vertex that had none.
    let color = |rgb: DVec3| {
        let encoded = (rgb / white).as_vec3().clamp(Vec3::ZERO, Vec3::ONE);
        if rgb.max_element() < 0.0 { Vec4::ONE } else { encoded.map(srgb_decode).extend(1.0) }
    };
    Mesh {
        positions: vectors(&block.positions).map(|point| (point - origin).as_vec3()).collect(),
        triangles: triangles(block),
        normals: vectors(&block.normals).map(|normal| normal.normalize_or_zero().as_vec3()).collect(),
        uvs: [block.texcoords.as_chunks().0.iter().map(uv).collect(), Vec::new()],
        colors: vectors(&block.vertex_color).map(color).collect(),
    }
}

fn triangles(block: &tobj::Mesh) -> Vec<[u32; 3]> {
    if block.face_arities.is_empty() {
        return block.indices.as_chunks().0.to_vec();
    }
    let position = |corner: u32| DVec3::from_slice(&block.positions[3 * corner as usize..]);
    let (mut triangulator, mut triangles, mut rest) = (Triangulator::default(), Vec::new(), &block.indices[..]);
    for &count in &block.face_arities {
        let (corners, after) = rest.split_at(count as usize);
        triangulator.triangulate(corners, position, &mut triangles);
        rest = after;
    }
    triangles
}

/// Computes angle-weighted vertex normals within each smoothing group (Thürmer and Wüthrich 1998).
fn smooth(grouped: &mut [(FaceGroup, Mesh)]) {
    let key = |group: &FaceGroup, point: Vec3| (group.smoothing, (point + 0.0).to_array().map(f32::to_bits));
    let mut sums = AHashMap::<_, Vec3>::new();
    for (group, mesh) in grouped.iter().filter(|(group, _)| group.smoothing != 0) {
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
            *sums.entry(key(group, point)).or_default() += normal;
        }
    }
    for (group, mesh) in grouped.iter_mut().filter(|(group, _)| group.smoothing != 0) {
        mesh.normals = mesh.positions.iter().map(|&point| sums[&key(group, point)].normalize_or_zero()).collect();
    }
}
