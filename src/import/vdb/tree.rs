//! A scalar grid's tree: a root, nodes of 32³ and 16³ entries, and leaves of 8³ voxels (Museth 2013).

use super::archive::Grid;
use super::blosc;
use super::cursor::{Cursor, Mask};
use crate::error::{Error, Result};
use crate::limits;
use crate::medium::BRICK_VOXELS;
use glam::IVec3;
use half::f16;

const ZIP: u32 = 1;
const ACTIVE_MASK: u32 = 2;
const BLOSC: u32 = 4;
/// Farther than this, a node's last voxel could overflow.
const FARTHEST: i32 = 1 << 29;

/// Where a grid's active voxels are. The leaves' values follow it in the file.
pub struct Topology<'a> {
    /// The first voxel, the side and the value of each active tile.
    pub tiles: Vec<(IVec3, i32, f32)>,
    pub leaves: Vec<(IVec3, Mask<'a>)>,
    /// How many voxels its tiles and leaves span.
    pub voxels: usize,
    values: ValueReader<'a>,
}

#[derive(Clone, Copy)]
struct ValueReader<'a> {
    cursor: Cursor<'a>,
    compression: u32,
    /// The bytes of a value by itself, and in a buffer.
    widths: (usize, usize),
}

/// The bytes of a value of a tree of this type, if it is a scalar one.
pub fn value_bytes(kind: &str) -> Option<usize> {
    [("Tree_half_5_4_3", 2), ("Tree_float_5_4_3", 4), ("Tree_double_5_4_3", 8)]
        .into_iter()
        .find(|it| it.0 == kind)
        .map(|it| it.1)
}

impl<'a> Topology<'a> {
    pub fn read(grid: &Grid<'a>) -> Result<Self> {
        let width = value_bytes(&grid.kind).unwrap_or(4);
        let values = ValueReader {
            cursor: grid.tree,
            compression: grid.compression,
            widths: (width, if grid.is_half { 2 } else { width }),
        };
        let mut tree = Self { tiles: Vec::new(), leaves: Vec::new(), voxels: 0, values };
        // The count of buffers, and the background.
        tree.values.cursor.take(4 + width)?;
        let (tiles, children) = (tree.values.cursor.u32()?, tree.values.cursor.u32()?);
        for _ in 0..tiles {
            let (first, value) = (tree.root_key()?, decode(tree.values.cursor.take(width)?));
            if tree.values.cursor.take(1)? != [0] {
                tree.add_tile(first, 4096, value)?;
            }
        }
        for _ in 0..children {
            let first = tree.root_key()?;
            tree.read_node(first, 32, 128)?;
        }
        Ok(tree)
    }

    fn root_key(&mut self) -> Result<IVec3> {
        let first = self.values.cursor.coordinate()?;
        let is_sound =
            first & 4095 == IVec3::ZERO && first.min_element() >= -FARTHEST && first.max_element() <= FARTHEST;
        is_sound.then_some(first).ok_or_else(|| Error::damaged("a node lies at an impossible place"))
    }

    /// A node of `count`³ entries, each `side` voxels wide.
    fn read_node(&mut self, first: IVec3, count: usize, side: i32) -> Result<()> {
        let (children, active) = (self.values.cursor.mask(count.pow(3))?, self.values.cursor.mask(count.pow(3))?);
        for (entry, value) in active.bits().zip(self.values.active(active)?).filter(|(entry, _)| !children.has(*entry))
        {
            self.add_tile(first + place(entry, count) * side, side, value)?;
        }
        for first in children.bits().map(|entry| first + place(entry, count) * side) {
            if side == 8 {
                self.leaves.push((first, self.values.cursor.mask(BRICK_VOXELS)?));
                self.count(BRICK_VOXELS)?;
            } else {
                self.read_node(first, 16, 8)?;
            }
        }
        Ok(())
    }

    fn add_tile(&mut self, first: IVec3, side: i32, value: f32) -> Result<()> {
        self.tiles.push((first, side, value));
        self.count((side as usize).pow(3))
    }

    fn count(&mut self, voxels: usize) -> Result<()> {
        self.voxels += voxels;
        limits::check(self.voxels, limits::VDB_VOXELS, "voxels")
            .map_err(|error| error.with_fix("resample it more coarsely"))
    }

    /// Calls `visit` with each leaf's first voxel, its mask, and its active values.
    pub fn read_leaves(&self, visit: &mut dyn FnMut(IVec3, Mask, Vec<f32>)) -> Result<()> {
        let mut values = self.values;
        for &(first, mask) in &self.leaves {
            let stored = values.cursor.mask(BRICK_VOXELS)?;
            if stored != mask {
                return Err(Error::damaged("a leaf's two masks differ"));
            }
            visit(first, mask, values.active(mask)?);
        }
        Ok(())
    }
}

/// The place of an entry in its node, in which Z runs fastest.
pub fn place(entry: usize, count: usize) -> IVec3 {
    IVec3::from([entry / count / count, entry / count % count, entry % count].map(|step| step as i32))
}

impl ValueReader<'_> {
    /// The values of a node's `active` entries. Those of the others are passed over.
    fn active(&mut self, active: Mask) -> Result<Vec<f32>> {
        const ALL_VALUES: u8 = 6;
        let [layout] = self.cursor.array()?;
        let inactive = [(0, false), (0, false), (1, false), (0, true), (1, true), (2, true), (0, false)];
        let &(values, has_mask) =
            inactive.get(usize::from(layout)).ok_or_else(|| Error::damaged("a node has an unknown layout"))?;
        self.cursor.take(values * self.widths.0 + usize::from(has_mask) * active.len() / 8)?;
        let is_packed = self.compression & ACTIVE_MASK != 0 && layout != ALL_VALUES;
        let bytes = self.buffer(if is_packed { active.count() } else { active.len() })?;
        let values = bytes.chunks(self.widths.1).enumerate();
        Ok(values.filter(|(entry, _)| is_packed || active.has(*entry)).map(|(_, value)| decode(value)).collect())
    }

    fn buffer(&mut self, count: usize) -> Result<Vec<u8>> {
        let length = count * self.widths.1;
        // An empty buffer of rounded floats is not written at all.
        if self.compression & (ZIP | BLOSC) == 0 || count == 0 && self.widths.0 != self.widths.1 {
            return self.cursor.take(length).map(<[u8]>::to_vec);
        }
        let (stored, mut bytes) = (self.cursor.i64()?, vec![0; length]);
        let packed = self.cursor.take(stored.unsigned_abs() as usize)?;
        match stored {
            ..=0 => bytes = packed.to_vec(),
            _ if self.compression & BLOSC != 0 => blosc::decompress(packed, &mut bytes)?,
            _ => {
                bytes =
                    miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(packed, length).map_err(Error::damaged)?
            }
        }
        (bytes.len() == length).then_some(bytes).ok_or_else(|| Error::damaged("a buffer has the wrong size"))
    }
}

fn decode(bytes: &[u8]) -> f32 {
    match *bytes {
        [a, b] => f16::from_le_bytes([a, b]).to_f32(),
        [a, b, c, d] => f32::from_le_bytes([a, b, c, d]),
        _ => f64::from_le_bytes(bytes.as_chunks().0[0]) as f32,
    }
}
