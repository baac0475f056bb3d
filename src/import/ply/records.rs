//! Reads the records of a PLY file's elements, in any encoding.

use super::header::{Element, Encoding, Scalar};
use crate::error::{Error, Result};
use crate::import::numbers::is_windows_nan;

/// One element's values: a slice for each property.
#[derive(Default)]
pub struct Record {
    values: Vec<f64>,
    ends: Vec<usize>,
}

impl Record {
    pub fn list(&self, property: usize) -> &[f64] {
        &self.values[property.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[property]]
    }

    pub fn scalar(&self, property: usize) -> f64 {
        self.list(property).first().copied().unwrap_or_default()
    }
}

pub struct RecordReader<'a> {
    pub encoding: Encoding,
    pub rest: &'a [u8],
}

impl RecordReader<'_> {
    /// Calls `visit` with each record of `element`.
    pub fn read(&mut self, element: &Element, visit: &mut dyn FnMut(&Record) -> Result<()>) -> Result<()> {
        let (name, count, mut record) = (&element.name, element.count, Record::default());
        // Every value takes at least a byte.
        if count.saturating_mul(element.properties.len()) > self.rest.len() {
            return Err(Error::damaged(format_args!("it is too short for {count} of `{name}`")));
        }
        for index in (0..count).take_while(|_| !element.properties.is_empty()) {
            let read = self.fill(element, &mut record).and_then(|()| visit(&record));
            read.map_err(|error| error.within(format_args!("{name} {index}")))?;
        }
        Ok(())
    }

    fn fill(&mut self, element: &Element, record: &mut Record) -> Result<()> {
        record.values.clear();
        record.ends.clear();
        for property in &element.properties {
            let length = property.list.map_or(Ok(1.0), |kind| self.number(kind))?;
            if !(0.0..=self.rest.len() as f64).contains(&length) && property.list.is_some() {
                return Err(Error::damaged(format_args!("a list has the length {length}")));
            }
            for _ in 0..length as usize {
                record.values.push(self.number(property.kind)?);
            }
            record.ends.push(record.values.len());
        }
        Ok(())
    }

    fn number(&mut self, kind: Scalar) -> Result<f64> {
        let ended = || Error::damaged("the file ends here");
        if self.encoding == Encoding::Text {
            self.rest = self.rest.trim_ascii_start();
            let length = self.rest.iter().position(u8::is_ascii_whitespace).unwrap_or(self.rest.len());
            let word = self.rest.split_off(..length).filter(|word| !word.is_empty()).ok_or_else(ended)?;
            let word = String::from_utf8_lossy(&word[..length.min(64)]);
            let nan = || is_windows_nan(&word).then_some(f64::NAN);
            return word
                .parse()
                .ok()
                .or_else(nan)
                .ok_or_else(|| Error::new(format!("`{}` is not a number", word.escape_debug())));
        }
        let (stored, mut bytes) = (self.rest.split_off(..kind.bytes()).ok_or_else(ended)?, [0; 8]);
        bytes[..stored.len()].copy_from_slice(stored);
        if self.encoding == Encoding::BigEndian {
            bytes[..stored.len()].reverse();
        }
        let bits = u64::from_le_bytes(bytes);
        Ok(match kind {
            Scalar::I8 => (bits as i8).into(),
            Scalar::I16 => (bits as i16).into(),
            Scalar::I32 => (bits as i32).into(),
            Scalar::U8 | Scalar::U16 | Scalar::U32 => (bits as u32).into(),
            Scalar::F32 => f32::from_bits(bits as u32).into(),
            Scalar::F64 => f64::from_bits(bits),
        })
    }
}
