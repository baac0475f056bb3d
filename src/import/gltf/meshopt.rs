//! `EXT_meshopt_compression` and `KHR_meshopt_compression`.

use super::schema::{Meshopt, MeshoptFilter, MeshoptMode};
use bytemuck::cast_slice_mut;
use optimesh::{indexcodec, vertexcodec, vertexfilter};

/// The bytes of a compressed buffer view, whose size has been checked against the file's budget.
pub fn decompress(layout: &Meshopt, stored: &[u8]) -> Result<Vec<u8>, &'static str> {
    let (count, stride) = (layout.count.0, layout.byte_stride.0);
    // The decoders write 16- and 32-bit values, so the storage must be aligned.
    let mut words = vec![0u32; (count * stride).div_ceil(4)];
    let bytes: &mut [u8] = &mut cast_slice_mut(&mut words)[..count * stride];
    let decoded = match (layout.mode, stride) {
        (MeshoptMode::Attributes, 4..=256) if stride % 4 == 0 => {
            vertexcodec::decode_vertex_buffer(bytes, count, stride, stored).is_ok()
        }
        (MeshoptMode::Triangles, _) if count % 3 != 0 => return Err("its count is not a multiple of 3"),
        (MeshoptMode::Triangles, 2) => indexcodec::decode_index_buffer::<u16>(cast_slice_mut(bytes), stored).is_ok(),
        (MeshoptMode::Triangles, 4) => indexcodec::decode_index_buffer::<u32>(cast_slice_mut(bytes), stored).is_ok(),
        (MeshoptMode::Indices, 2) => indexcodec::decode_index_sequence::<u16>(cast_slice_mut(bytes), stored).is_ok(),
        (MeshoptMode::Indices, 4) => indexcodec::decode_index_sequence::<u32>(cast_slice_mut(bytes), stored).is_ok(),
        _ => return Err("its byteStride does not suit its mode"),
    };
    if !decoded {
        return Err("the stream is damaged, or does not hold its count of elements");
    }
    match (layout.filter, stride) {
        (MeshoptFilter::None, _) => {}
        (MeshoptFilter::Octahedral, 4) => vertexfilter::decode_filter_oct8(cast_slice_mut(bytes)),
        (MeshoptFilter::Octahedral, 8) => vertexfilter::decode_filter_oct16(cast_slice_mut(bytes)),
        (MeshoptFilter::Quaternion, 8) => vertexfilter::decode_filter_quat(cast_slice_mut(bytes)),
        (MeshoptFilter::Exponential, _) if stride % 4 == 0 => vertexfilter::decode_filter_exp(cast_slice_mut(bytes)),
        (MeshoptFilter::Color, 4) => vertexfilter::decode_filter_color8(bytes),
        (MeshoptFilter::Color, 8) => vertexfilter::decode_filter_color16(cast_slice_mut(bytes)),
        _ => return Err("its byteStride does not suit its filter"),
    }
    Ok(bytes.to_vec())
}
