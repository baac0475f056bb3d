//! NumPy's .npy files of floats.

use super::{Image, check_size};
use crate::error::{Error, Result};
use glam::Vec3;

pub const MAGIC: &[u8] = b"\x93NUMPY";

/// The start of a file, which may be cut off after its header.
pub struct NpyArray<'a> {
    header: &'a str,
    data: &'a [u8],
}

impl<'a> NpyArray<'a> {
    pub fn new(bytes: &'a [u8]) -> Result<Self> {
        let foreign = || Error::new("it is not a NumPy .npy file");
        let (length, rest) = match bytes.strip_prefix(MAGIC) {
            Some([1, _, a, b, rest @ ..]) => (u32::from_le_bytes([*a, *b, 0, 0]), rest),
            Some([2 | 3, _, a, b, c, d, rest @ ..]) => (u32::from_le_bytes([*a, *b, *c, *d]), rest),
            _ => return Err(foreign()),
        };
        let (header, data) = rest.split_at_checked(length as usize).ok_or_else(foreign)?;
        Ok(Self { header: str::from_utf8(header).map_err(|_| foreign())?, data })
    }

    /// `None` if it cannot be read, or a side is 0.
    pub fn shape(&self) -> Option<Vec<usize>> {
        let sides = self.entry("shape")?.strip_prefix('(')?.split_once(')')?.0;
        let sides = sides.split(',').map(str::trim).filter(|side| !side.is_empty());
        sides.map(|side| side.parse().ok().filter(|&side| side > 0)).collect()
    }

    /// Whether its first index runs fastest.
    pub fn is_fortran_order(&self) -> bool {
        self.entry("fortran_order").is_some_and(|rest| rest.starts_with("True"))
    }

    /// Its first `count` values, as they are stored.
    pub fn values(&self, count: usize) -> Result<Vec<f32>> {
        match self.entry("descr").and_then(|rest| rest.split('\'').nth(1)) {
            Some("<f2") => self.decode(count, |bytes| half::f16::from_le_bytes(bytes).to_f32()),
            Some("<f4") => self.decode(count, f32::from_le_bytes),
            Some("<f8") => self.decode(count, |bytes| f64::from_le_bytes(bytes) as f32),
            other => Err(Error::new(format!("its type is `{}`, not a little-endian float", other.unwrap_or("?")))
                .with_fix("save `array.astype('float32')`")),
        }
    }

    /// It as linear light, indexed [row, column] or [row, column, channel].
    pub(super) fn image(&self) -> Result<Image> {
        let (height, width, channels) = match self.shape().as_deref() {
            Some(&[height, width]) => (height, width, 1),
            Some(&[height, width, channels @ (1 | 3 | 4)]) => (height, width, channels),
            _ => return Err(Error::new("its shape is not (height, width), or that with 1, 3 or 4 channels")),
        };
        check_size([width, height])?;
        let (values, is_fortran) = (self.values(height * width * channels)?, self.is_fortran_order());
        let at = |pixel: usize, channel: usize| match (channel % channels, is_fortran) {
            (channel, false) => values[pixel * channels + channel],
            (channel, true) => values[(channel * width + pixel % width) * height + pixel / width],
        };
        let rgb = (0..width * height).map(|pixel| Vec3::from([0, 1, 2].map(|channel| at(pixel, channel))));
        let alpha = (0..width * height).map(|pixel| if channels == 4 { at(pixel, 3) } else { 1.0 });
        Ok(Image { width, height, rgb: rgb.collect(), alpha: alpha.collect(), stderr: None })
    }

    /// What follows `key` in the header, which is a Python dictionary.
    fn entry(&self, key: &str) -> Option<&'a str> {
        Some(self.header.split_once(&format!("'{key}':"))?.1.trim_start())
    }

    fn decode<const N: usize>(&self, count: usize, value: impl Fn([u8; N]) -> f32) -> Result<Vec<f32>> {
        let Some(whole) = self.data.as_chunks::<N>().0.get(..count) else {
            return Err(Error::new(format!("it is cut off: {} of its {count} values are there", self.data.len() / N)));
        };
        Ok(whole.iter().copied().map(value).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fourth_channel_is_alpha() {
        let values: [f32; 8] = [0.0, 0.1, 0.2, 0.25, 0.3, 0.4, 0.5, 0.75];
        let header = "{'descr': '<f4', 'fortran_order': False, 'shape': (1, 2, 4)}";
        let image = NpyArray { header, data: &values.map(f32::to_le_bytes).concat() }.image().unwrap();
        assert_eq!((image.rgb[1], image.alpha), (Vec3::new(0.3, 0.4, 0.5), vec![0.25, 0.75]));
    }
}
