//! One primitive's triangles and vertex attributes, whether plain or Draco-compressed.

use super::accessor::AccessorReader;
use super::file::GltfFile;
use super::schema::{self, Index, Mode};
use crate::error::{Error, Result};
use crate::parallel;
use draco_core::{DataType, DecodeLimits, DecoderBuffer, MeshDecoder};
use std::ops::RangeInclusive;

/// A primitive's declared size, known before anything is decoded.
#[derive(Clone, Copy)]
pub struct PrimitiveCounts {
    pub vertices: usize,
    pub corners: usize,
    pub triangles: usize,
}

impl PrimitiveCounts {
    /// `None` for points, lines and primitives with no positions, which glTF does not draw.
    pub fn of(root: &schema::Root, primitive: &schema::Primitive) -> Result<Option<Self>> {
        let count = |accessor: &Index| accessor.of(&root.accessors, "accessor").map(|accessor| accessor.count.0);
        let Some(vertices) = primitive.attributes.get("POSITION").map(count).transpose()? else { return Ok(None) };
        let corners = primitive.indices.as_ref().map_or(Ok(vertices), count)?;
        let triangles = match primitive.mode {
            Mode::PointsOrLines => 0,
            Mode::Triangles => corners / 3,
            Mode::Strip | Mode::Fan => corners.saturating_sub(2),
        };
        Ok((triangles > 0).then_some(Self { vertices, corners, triangles }))
    }
}

pub struct PrimitiveReader<'a> {
    file: &'a GltfFile<'a>,
    pub layout: &'a schema::Primitive,
    counts: PrimitiveCounts,
    draco: Option<draco_core::Mesh>,
}

impl<'a> PrimitiveReader<'a> {
    pub fn open(file: &'a GltfFile, layout: &'a schema::Primitive, counts: PrimitiveCounts) -> Result<Self> {
        let stream = layout.extensions.draco.as_ref().map(|draco| file.buffers.view(draco.buffer_view)).transpose()?;
        let draco = stream.map(|(bytes, _)| decode_draco(bytes, counts)).transpose()?;
        Ok(Self { file, layout, counts, draco })
    }

    fn vertex_count(&self) -> usize {
        self.draco.as_ref().map_or(self.counts.vertices, |draco| draco.num_points())
    }

    /// Appends the triangles, with the primitive's own vertex numbers, which are all in range.
    pub fn read_triangles(&self, triangles: &mut Vec<[u32; 3]>) -> Result<()> {
        let first = triangles.len();
        match &self.draco {
            Some(draco) => triangles.extend(draco.faces().iter().map(|face| face.map(|point| point.0))),
            None => self.assemble(triangles)?,
        }
        let count = self.vertex_count();
        match triangles[first..].as_flattened().iter().copied().max() {
            Some(index) if index as usize >= count => {
                Err(Error::new(format!("the index {index} is out of bounds: there are {count} vertices")))
            }
            _ => Ok(()),
        }
    }

    fn assemble(&self, triangles: &mut Vec<[u32; 3]>) -> Result<()> {
        let indices = self.layout.indices.map(|index| AccessorReader::open(self.file, index, 1..=1)).transpose()?;
        if indices.as_ref().is_some_and(|indices| !indices.component.is_unsigned()) {
            return Err(Error::new("its indices are not unsigned integers"));
        }
        let first = triangles.len();
        triangles.resize(first + self.counts.triangles, [0; 3]);
        parallel::update(&mut triangles[first..], |i, triangle| {
            let corners = match self.layout.mode {
                Mode::Strip => [i, i + 1 + i % 2, i + 2 - i % 2],
                Mode::Fan => [i + 1, i + 2, 0],
                Mode::Triangles | Mode::PointsOrLines => [3 * i, 3 * i + 1, 3 * i + 2],
            };
            *triangle = corners.map(|corner| indices.as_ref().map_or(corner as u32, |indices| indices.integer(corner)));
        });
        Ok(())
    }

    /// The attribute `name`, if there is one, with an element for every vertex.
    pub fn attribute(&self, name: &str, widths: RangeInclusive<usize>) -> Result<Option<AccessorReader<'a>>> {
        let Some(&index) = self.layout.attributes.get(name) else { return Ok(None) };
        let id = self.layout.extensions.draco.as_ref().and_then(|draco| draco.attributes.get(name));
        let Some((draco, id)) = self.draco.as_ref().zip(id) else {
            return self.per_vertex(name, index, widths).map(Some);
        };
        let layout = index.of(&self.file.root.accessors, "accessor")?;
        let width = layout.element as usize;
        let attribute = draco.attribute_by_unique_id(id.0 as u32);
        let attribute =
            attribute.filter(|found| widths.contains(&width) && usize::from(found.num_components()) == width);
        let attribute =
            attribute.ok_or_else(|| Error::new(format!("its Draco data has no {name} of the right type")))?;
        let values = attribute.read_f32s(draco.num_points(), width);
        Ok(Some(AccessorReader::decoded(&values, layout, attribute.data_type() != DataType::Float32)))
    }

    /// Accessor `index`, which holds `name` for every vertex.
    pub fn per_vertex(&self, name: &str, index: Index, widths: RangeInclusive<usize>) -> Result<AccessorReader<'a>> {
        let accessor = AccessorReader::open(self.file, index, widths).map_err(|error| error.within(name))?;
        let (found, needed) = (accessor.count, self.vertex_count());
        if found < needed {
            return Err(Error::new(format!("{name} has {found} elements for {needed} vertices")));
        }
        Ok(accessor)
    }
}

/// A stream may not hold much more than its accessors declare, since that is what was checked against the limits.
/// The counts need not be equal: encoders split vertices at seams and drop degenerate faces.
fn decode_draco(bytes: &[u8], counts: PrimitiveCounts) -> Result<draco_core::Mesh> {
    const BYTES_PER_VERTEX: u64 = 256;
    let points = 2 * counts.vertices as u64 + 1024;
    let limits = DecodeLimits::default()
        .with_max_faces(counts.corners as u64 * 2)
        .with_max_points(points)
        .with_max_decoded_bytes(points * BYTES_PER_VERTEX);
    let mut mesh = draco_core::Mesh::new();
    let decoded = MeshDecoder::new().decode(&mut DecoderBuffer::new(bytes).with_limits(limits), &mut mesh);
    decoded.map_err(|cause| Error::new(format!("its Draco data is damaged, or larger than it says: {cause}")))?;
    if mesh.num_points() as u64 > points {
        return Err(Error::new("its Draco data has more vertices than its accessors say"));
    }
    Ok(mesh)
}
