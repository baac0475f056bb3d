//! Reads accessors in place, with any component type, stride or sparse substitution.

use super::file::GltfFile;
use super::schema::{self, Component, Index, Sparse, SparseList};
use crate::error::{Error, Result};
use std::borrow::Cow;
use std::ops::RangeInclusive;

impl Component {
    fn bytes(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// The value that stands for 1 when it is normalised.
    fn unit(self) -> f32 {
        match self {
            Self::I8 => 127.0,
            Self::U8 => 255.0,
            Self::I16 => 32_767.0,
            Self::U16 => 65_535.0,
            Self::U32 => u32::MAX as f32,
            Self::F32 => 1.0,
        }
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self, Self::U8 | Self::U16 | Self::U32)
    }

    #[inline]
    fn float(self, bytes: &[u8]) -> f32 {
        let bits = little_endian(bytes);
        match self {
            Self::I8 => f32::from(bits as i8),
            Self::I16 => f32::from(bits as i16),
            Self::U8 | Self::U16 | Self::U32 => bits as f32,
            Self::F32 => f32::from_bits(bits),
        }
    }
}

#[inline]
fn little_endian(bytes: &[u8]) -> u32 {
    match *bytes {
        [a] => a.into(),
        [a, b] => u16::from_le_bytes([a, b]).into(),
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]),
        _ => 0,
    }
}

/// An array whose every element below `count` can be read.
pub struct AccessorReader<'a> {
    pub count: usize,
    pub component: Component,
    width: usize,
    /// What a normalised integer is divided by.
    unit: Option<f32>,
    bytes: Cow<'a, [u8]>,
    stride: usize,
    /// The elements that are replaced, ascending, and their packed values.
    sparse: (Vec<u32>, &'a [u8]),
}

impl<'a> AccessorReader<'a> {
    /// Accessor `index`, whose elements must have one of `widths` components.
    pub fn open(file: &'a GltfFile, index: Index, widths: RangeInclusive<usize>) -> Result<Self> {
        let layout = index.of(&file.root.accessors, "accessor")?;
        Self::check(file, layout, widths).map_err(|error| error.within(format!("accessor {}", index.0)))
    }

    fn check(file: &'a GltfFile, layout: &schema::Accessor, widths: RangeInclusive<usize>) -> Result<Self> {
        let (count, component, width) = (layout.count.0, layout.component_type, layout.element as usize);
        if !widths.contains(&width) {
            return Err(Error::new(format!("its `type` is wrong for its use, which takes {} numbers", widths.start())));
        }
        let size = width * component.bytes();
        let (bytes, stride) = match layout.buffer_view {
            // With a stride of 0, one element of zeros stands for all.
            None => (vec![0; size].into(), 0),
            Some(view) => {
                let (bytes, stride) = file.buffers.view(view)?;
                let stride = stride.unwrap_or(size);
                if stride < size {
                    return Err(Error::new(format!("its elements of {size} bytes overlap at a stride of {stride}")));
                }
                (span(bytes, layout.byte_offset, count, stride, size)?.into(), stride)
            }
        };
        let sparse = layout.sparse.as_ref().map(|sparse| replacements(file, sparse, count, size)).transpose()?;
        let unit = (layout.normalized && component != Component::F32).then(|| component.unit());
        Ok(Self { count, component, width, unit, bytes, stride, sparse: sparse.unwrap_or_default() })
    }

    /// Wraps the packed `values` that Draco decoded for `layout`. If they were `integers`, they may be normalised.
    pub fn decoded(values: &[f32], layout: &schema::Accessor, integers: bool) -> Self {
        let width = layout.element as usize;
        Self {
            count: values.len() / width,
            component: Component::F32,
            width,
            unit: (integers && layout.normalized).then(|| layout.component_type.unit()),
            bytes: values.iter().flat_map(|value| value.to_le_bytes()).collect(),
            stride: 4 * width,
            sparse: Default::default(),
        }
    }

    /// Element `index`. Components that it lacks keep their value in `values`.
    #[inline]
    pub fn floats<const N: usize>(&self, index: usize, mut values: [f32; N]) -> [f32; N] {
        for (value, bytes) in values.iter_mut().zip(self.element(index).chunks_exact(self.component.bytes())) {
            let stored = self.component.float(bytes);
            *value = self.unit.map_or(stored, |unit| (stored / unit).max(-1.0));
        }
        values
    }

    /// Element `index` of an array of unsigned scalars.
    #[inline]
    pub fn integer(&self, index: usize) -> u32 {
        little_endian(self.element(index))
    }

    #[inline]
    fn element(&self, index: usize) -> &[u8] {
        let size = self.width * self.component.bytes();
        match self.sparse.0.binary_search(&(index as u32)) {
            Ok(rank) => &self.sparse.1[rank * size..][..size],
            Err(_) => &self.bytes[index * self.stride..][..size],
        }
    }
}

/// The part of `bytes` that holds `count` elements of `size` bytes.
fn span(bytes: &[u8], offset: Index, count: usize, stride: usize, size: usize) -> Result<&[u8]> {
    let length = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
    bytes.get(offset.0..).and_then(|rest| rest.get(..length)).ok_or_else(|| {
        Error::new(format!("its {count} elements run past the end of its buffer view, which has {} bytes", bytes.len()))
    })
}

fn replacements<'a>(file: &'a GltfFile, sparse: &Sparse, count: usize, size: usize) -> Result<(Vec<u32>, &'a [u8])> {
    let packed = |list: &SparseList, size| {
        span(file.buffers.view(list.buffer_view)?.0, list.byte_offset, sparse.count.0, size, size)
    };
    let component = sparse.indices.component_type.filter(|component| component.is_unsigned());
    let index_size = component.ok_or_else(|| Error::new("its sparse indices are not unsigned integers"))?.bytes();
    let indices: Vec<u32> = packed(&sparse.indices, index_size)?.chunks_exact(index_size).map(little_endian).collect();
    if !indices.is_sorted_by(|a, b| a < b) || indices.last().is_some_and(|&last| last as usize >= count) {
        return Err(Error::new(format!("its sparse indices must ascend and stay below its count of {count}")));
    }
    Ok((indices, packed(&sparse.values, size)?))
}
