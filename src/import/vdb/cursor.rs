//! Little-endian values, bit masks and strings.

use crate::error::{Error, Result};
use glam::{DVec3, IVec3};

#[derive(Clone, Copy)]
pub struct Cursor<'a>(pub &'a [u8]);

/// One bit for each of a node's entries.
#[derive(Clone, Copy, PartialEq)]
pub struct Mask<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    pub fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0.split_off(..count).ok_or_else(|| Error::damaged("it ends too soon"))
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        Ok(self.take(N)?.as_chunks().0[0])
    }

    pub fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn i64(&mut self) -> Result<i64> {
        self.array().map(i64::from_le_bytes)
    }

    pub fn f64(&mut self) -> Result<f64> {
        self.array().map(f64::from_le_bytes)
    }

    pub fn vector(&mut self) -> Result<DVec3> {
        Ok(DVec3::new(self.f64()?, self.f64()?, self.f64()?))
    }

    pub fn coordinate(&mut self) -> Result<IVec3> {
        Ok(IVec3::new(self.u32()? as i32, self.u32()? as i32, self.u32()? as i32))
    }

    /// Bytes after their count.
    pub fn counted(&mut self) -> Result<&'a [u8]> {
        let count = self.u32()?;
        self.take(count as usize)
    }

    pub fn string(&mut self) -> Result<String> {
        Ok(format!("{:.200}", String::from_utf8_lossy(self.counted()?)))
    }

    pub fn mask(&mut self, bits: usize) -> Result<Mask<'a>> {
        self.take(bits / 8).map(Mask)
    }
}

impl Mask<'_> {
    pub fn len(self) -> usize {
        8 * self.0.len()
    }

    pub fn count(self) -> usize {
        self.0.iter().map(|byte| byte.count_ones() as usize).sum()
    }

    pub fn has(self, bit: usize) -> bool {
        self.0[bit / 8] >> (bit % 8) & 1 == 1
    }

    /// The bits that are set, in order.
    pub fn bits(self) -> impl Iterator<Item = usize> {
        let bytes = self.0.iter().enumerate().filter(|(_, byte)| **byte != 0);
        bytes.flat_map(|(at, _)| 8 * at..8 * at + 8).filter(move |&bit| self.has(bit))
    }
}
