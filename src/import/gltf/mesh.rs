//! Joins primitives into one mesh, with the file's default morph weights and skin pose.

use super::accessor::AccessorReader;
use super::diagnostics::Diagnostics;
use super::file::GltfFile;
use super::primitive::{PrimitiveCounts, PrimitiveReader};
use super::schema;
use super::skin;
use crate::animation::{Influences, SkinPose};
use crate::error::{Error, Result};
use crate::geometry::Mesh;
use crate::parallel;
use glam::{Vec2, Vec3, Vec4};

/// Everything that determines a mesh, so that equal specs can share one.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct MeshSpec {
    /// Without their material.
    pub primitives: Vec<schema::Primitive>,
    /// The `TEXCOORD_n` for each of the mesh's sets.
    pub uv_sets: Vec<usize>,
    pub textured: bool,
    /// Whether vertex alpha counts.
    pub alpha: bool,
    /// The morph targets whose weight is not 0, with its bits.
    pub morphs: Vec<(usize, u32)>,
    /// The node that poses it, if it has a skin.
    pub skinned: Option<usize>,
}

impl MeshSpec {
    /// Its triangle count, and the bytes needed to build it, from the counts in the JSON.
    pub fn size(&self, root: &schema::Root) -> Result<(usize, u64)> {
        let (mut triangles, mut vertices, mut scratch) = (0, 0, 0);
        for primitive in &self.primitives {
            let Some(counts) = PrimitiveCounts::of(root, primitive)? else { continue };
            let compressed = primitive.extensions.draco.is_some();
            let used = if compressed { counts.vertices } else { counts.vertices.min(counts.corners) } as u64;
            let targets = || self.morphs.iter().filter_map(|&(target, _)| primitive.targets.get(target));
            let layers = targets().chain([&primitive.attributes]).flat_map(|attributes| attributes.values());
            let mut values = counts.vertices as u64 / 4;
            for accessor in layers.chain(&primitive.indices) {
                let sparse = accessor.of(&root.accessors, "accessor")?.sparse.as_ref();
                values += used + sparse.map_or(0, |sparse| 4 * sparse.count.0 as u64);
            }
            triangles += counts.triangles;
            vertices += used;
            scratch = values.saturating_add(scratch);
        }
        let has = |name| u64::from(self.primitives.iter().any(|primitive| primitive.attributes.contains_key(name)));
        let per_vertex = 12 + 12 * has("NORMAL") + 16 * has("COLOR_0") + 8 * self.uv_sets.len() as u64;
        Ok((triangles, (12 * triangles as u64 + per_vertex * vertices).saturating_add(scratch)))
    }

    pub fn build(&self, file: &GltfFile, pose: Option<&SkinPose>) -> Result<(Mesh, Diagnostics)> {
        let (mut mesh, influences, mut diagnostics) = self.read(file, pose.map(|pose| pose.joints.len()))?;
        if let Some(pose) = pose {
            pose.apply(&influences, &mut mesh.positions, &mut mesh.normals);
            if pose.mirrored {
                mesh.triangles.iter_mut().for_each(|corners| corners.swap(1, 2));
            }
        }
        self.check_values(&mut mesh, &mut diagnostics)?;
        Ok((mesh, diagnostics))
    }

    /// The mesh before it is skinned or checked; and its vertices' influences, if it has a skin of so many `joints`.
    pub fn read(&self, file: &GltfFile, joints: Option<usize>) -> Result<(Mesh, Vec<Influences>, Diagnostics)> {
        let (mut mesh, mut influences, mut diagnostics) = (Mesh::default(), Vec::new(), Diagnostics::default());
        for layout in &self.primitives {
            let Some(counts) = PrimitiveCounts::of(file.root, layout)? else { continue };
            let source = PrimitiveReader::open(file, layout, counts)?;
            let vertices = self.append(&source, &mut mesh, &mut diagnostics)?;
            if let Some(joints) = joints {
                influences.extend(skin::influences(&source, &vertices, joints)?);
            }
        }
        let count = mesh.positions.len();
        mesh.positions.shrink_to_fit();
        mesh.triangles.shrink_to_fit();
        complete(&mut mesh.normals, count, Vec3::ZERO);
        complete(&mut mesh.colors, count, Vec4::ONE);
        mesh.uvs.iter_mut().for_each(|uvs| complete(uvs, count, Vec2::ZERO));
        if all(&mesh.colors, |color| color == Vec4::ONE) {
            mesh.colors = Vec::new();
        }
        Ok((mesh, influences, diagnostics))
    }

    /// Returns the primitive's own numbers of the vertices that were added.
    fn append(&self, source: &PrimitiveReader, mesh: &mut Mesh, diagnostics: &mut Diagnostics) -> Result<Vec<u32>> {
        let (first, first_triangle) = (mesh.positions.len(), mesh.triangles.len());
        source.read_triangles(&mut mesh.triangles)?;
        let vertices = renumber(mesh.triangles[first_triangle..].as_flattened_mut(), first);
        let reader = AttributeReader { source, morphs: &self.morphs, vertices: &vertices, first };
        reader.append("POSITION", 3, Vec3::ZERO, &mut mesh.positions)?;
        reader.append("NORMAL", 3, Vec3::ZERO, &mut mesh.normals)?;
        reader.append("COLOR_0", 3, Vec4::ONE, &mut mesh.colors)?;
        for (set, uvs) in self.uv_sets.iter().zip(&mut mesh.uvs) {
            if !reader.append(&format!("TEXCOORD_{set}"), 2, Vec2::ZERO, uvs)? && self.textured {
                diagnostics.warn(format!("a textured mesh has no TEXCOORD_{set}, so it takes one texel all over"));
            }
        }
        Ok(vertices)
    }

    fn check_values(&self, mesh: &mut Mesh, diagnostics: &mut Diagnostics) -> Result<()> {
        let finite = [
            ("position", all(&mesh.positions, Vec3::is_finite)),
            ("texture coordinate", mesh.uvs.iter().all(|uvs| all(uvs, Vec2::is_finite))),
            ("vertex colour", all(&mesh.colors, Vec4::is_finite)),
        ];
        if let Some((what, _)) = finite.iter().find(|(_, finite)| !finite) {
            return Err(
                Error::new(format!("a {what} is NaN or infinite")).with_fix("repair the mesh and export it again")
            );
        }
        // Exporters write such normals for faces with no area.
        if !all(&mesh.normals, Vec3::is_finite) {
            diagnostics.warn("some normals are NaN or infinite; their faces' own are used");
        }
        parallel::update(&mut mesh.normals, |_, normal| *normal = normal.normalize_or_zero());
        let least = if self.alpha { Vec4::ZERO } else { Vec4::W };
        parallel::update(&mut mesh.colors, |_, color| *color = color.clamp(least, Vec4::ONE));
        Ok(())
    }
}

fn all<T: Copy + Sync>(values: &[T], holds: impl Fn(T) -> bool + Sync) -> bool {
    !parallel::map(values.chunks(1 << 16), |block| block.iter().copied().all(&holds)).contains(&false)
}

/// Pads an attribute that only some primitives have to one entry per vertex.
fn complete<T: Clone>(values: &mut Vec<T>, count: usize, absent: T) {
    if !values.is_empty() {
        values.resize(count, absent);
        values.shrink_to_fit();
    }
}

/// Numbers the vertices that `corners` use from `first` up, and returns their old numbers in order.
/// Many primitives may each draw a little of one large array, and must not each copy all of it.
fn renumber(corners: &mut [u32], first: usize) -> Vec<u32> {
    let word_of = |index: u32| index as usize / 64;
    let (Some(&low), Some(&high)) = (corners.iter().min(), corners.iter().max()) else { return Vec::new() };
    let mut used = vec![0u64; word_of(high - low) + 1];
    corners.iter().for_each(|index| used[word_of(index - low)] |= 1 << ((index - low) % 64));
    let (mut vertices, mut before) = (Vec::new(), Vec::with_capacity(used.len()));
    for (word, mut bits) in used.iter().copied().enumerate() {
        before.push((first + vertices.len()) as u32);
        while bits != 0 {
            vertices.push(low + 64 * word as u32 + bits.trailing_zeros());
            bits &= bits - 1;
        }
    }
    parallel::update(corners, |_, index| {
        let (word, bit) = (word_of(*index - low), (*index - low) % 64);
        *index = before[word] + (used[word] & ((1 << bit) - 1)).count_ones();
    });
    vertices
}

/// Reads the attributes of `vertices` into the mesh, starting at index `first`.
struct AttributeReader<'a> {
    source: &'a PrimitiveReader<'a>,
    morphs: &'a [(usize, u32)],
    vertices: &'a [u32],
    first: usize,
}

impl AttributeReader<'_> {
    /// Appends the attribute `name`, if there is one. It must have `least` components; `absent` supplies the rest.
    fn append<T, const N: usize>(&self, name: &str, least: usize, absent: T, values: &mut Vec<T>) -> Result<bool>
    where
        T: Copy + Send + Sync + From<[f32; N]> + Into<[f32; N]>,
    {
        let Some(base) = self.source.attribute(name, least..=N)? else { return Ok(false) };
        let mut offsets: Vec<(AccessorReader, f32)> = Vec::new();
        for &(target, weight) in self.morphs {
            if let Some(&index) = self.source.layout.targets.get(target).and_then(|target| target.get(name)) {
                offsets.push((self.source.per_vertex(name, index, least..=N)?, f32::from_bits(weight)));
            }
        }
        values.resize(self.first + self.vertices.len(), absent);
        parallel::update(&mut values[self.first..], |index, slot| {
            let vertex = self.vertices[index] as usize;
            let morph = |value: [f32; N], (offsets, weight): &(AccessorReader, f32)| {
                let offset = offsets.floats(vertex, [0.0; N]);
                std::array::from_fn(|i| value[i] + weight * offset[i])
            };
            *slot = T::from(offsets.iter().fold(base.floats(vertex, absent.into()), morph));
        });
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use super::renumber;

    #[test]
    fn unused_vertices_are_left_out_and_the_rest_keep_their_order() {
        let mut corners = [900, 7, 70, 70, 71, 900];
        assert_eq!(renumber(&mut corners, 10), [7, 70, 71, 900]);
        assert_eq!(corners, [13, 10, 11, 11, 12, 13]);
    }
}
