//! NumPy's .npy files.

use super::grid_from_fn;
use crate::error::{Error, Result};
use crate::material::Density;
use crate::{files, limits};
use std::fs::File;
use std::io::Read;
use std::path::Path;

const LONGEST_HEADER: u64 = 1 << 16;
const MAGIC: &[u8] = b"\x93NUMPY";
const HOW_TO_SAVE: &str = "save it with numpy.save(path, grid.astype('float32')), indexed [x, y, z]";

pub fn read(path: &Path) -> Result<Density> {
    let bytes = files::read(path, 8 * limits::DENSITY_CELLS as u64 + LONGEST_HEADER)?;
    parse(&bytes).map_err(|error| error.with_fix(HOW_TO_SAVE).in_file(path))
}

/// The cells that the header of the regular file `path` claims.
pub fn cells(path: &Path) -> Result<usize> {
    let mut start = Vec::new();
    let read = File::open(path).and_then(|file| file.take(LONGEST_HEADER).read_to_end(&mut start));
    read.map_err(|cause| Error::read(path, cause))?;
    let size = split_header(&start).and_then(|(header, _)| size(header));
    Ok(size.map_err(|error| error.with_fix(HOW_TO_SAVE).in_file(path))?.iter().product())
}

/// The grid in a .npy file: three dimensions of floats, indexed [x, y, z].
fn parse(bytes: &[u8]) -> Result<Density> {
    let (header, data) = split_header(bytes)?;
    let size = size(header)?;
    let cells = size.iter().product();
    let stored = match entry(header, "descr").and_then(|rest| rest.split('\'').nth(1)) {
        Some("<f2") => decode(data, cells, |bytes| half::f16::from_le_bytes(bytes).to_f32()),
        Some("<f4") => decode(data, cells, f32::from_le_bytes),
        Some("<f8") => decode(data, cells, |bytes| f64::from_le_bytes(bytes) as f32),
        other => Err(Error::new(format!("its type is `{}`, not a little-endian float", other.unwrap_or("?")))),
    }?;
    if let Some(value) = stored.iter().find(|value| !(0.0..=1e12).contains(*value)) {
        return Err(Error::new(format!("it holds {value}, but a density is finite and not negative")));
    }
    if entry(header, "fortran_order").is_some_and(|rest| rest.starts_with("True")) {
        return Ok(Density { size, values: stored });
    }
    Ok(grid_from_fn(size, |[x, y, z]| stored[(x * size[1] + y) * size[2] + z]))
}

/// The header's text, and the data after it.
fn split_header(bytes: &[u8]) -> Result<(&str, &[u8])> {
    let foreign = || Error::new("it is not a NumPy .npy file");
    let (length, rest) = match bytes.strip_prefix(MAGIC) {
        Some([1, _, a, b, rest @ ..]) => (u32::from_le_bytes([*a, *b, 0, 0]), rest),
        Some([2 | 3, _, a, b, c, d, rest @ ..]) => (u32::from_le_bytes([*a, *b, *c, *d]), rest),
        _ => return Err(foreign()),
    };
    let (header, data) = rest.split_at_checked(length as usize).ok_or_else(foreign)?;
    Ok((str::from_utf8(header).map_err(|_| foreign())?, data))
}

/// The cells along each side, which are within the limit.
fn size(header: &str) -> Result<[usize; 3]> {
    let size = shape(header).ok_or_else(|| Error::new("the array must have three dimensions, none of them empty"))?;
    if size.into_iter().fold(1, usize::saturating_mul) > limits::DENSITY_CELLS {
        return Err(Error::limit(format!("its {size:?} cells pass the limit of {}", limits::DENSITY_CELLS)));
    }
    Ok(size)
}

/// What follows `key` in the header, which is a Python dictionary.
fn entry<'a>(header: &'a str, key: &str) -> Option<&'a str> {
    Some(header.split_once(&format!("'{key}':"))?.1.trim_start())
}

fn shape(header: &str) -> Option<[usize; 3]> {
    let sides = entry(header, "shape")?.strip_prefix('(')?.split_once(')')?.0;
    let sides = sides.split(',').map(str::trim).filter(|side| !side.is_empty());
    sides.map(|side| side.parse().ok().filter(|&side| side > 0)).collect::<Option<Vec<usize>>>()?.try_into().ok()
}

fn decode<const N: usize>(data: &[u8], cells: usize, value: impl Fn([u8; N]) -> f32) -> Result<Vec<f32>> {
    let Some(whole) = data.as_chunks::<N>().0.get(..cells) else {
        return Err(Error::new(format!("it is cut off: {} of its {cells} values are there", data.len() / N)));
    };
    Ok(whole.iter().copied().map(value).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::Vec3;
    use proptest::prelude::*;

    /// Written by NumPy: `fromfunction(lambda x, y, z: 100 * x + 10 * y + z, (2, 3, 4))`.
    const C_ORDER: &[u8] = include_bytes!("../../../tests/fixtures/density.npy");
    const FORTRAN_ORDER: &[u8] = include_bytes!("../../../tests/fixtures/density-fortran.npy");

    #[test]
    fn numpy_s_arrays_are_indexed_x_y_z_in_either_order() {
        for bytes in [C_ORDER, FORTRAN_ORDER] {
            assert_eq!(parse(bytes).unwrap(), grid_from_fn([2, 3, 4], |[x, y, z]| (100 * x + 10 * y + z) as f32));
            assert_eq!(parse(bytes).unwrap().at(Vec3::new(1.0, 0.5, 0.0)), 110.0);
        }
    }

    #[test]
    fn a_small_file_that_claims_a_huge_grid_is_refused() {
        for (shape, words) in [("9999999999, 9999999999, 9", "limit"), ("500, 500, 500", "cut off"), ("4, 4", "three")]
        {
            let header = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({shape}), }}");
            let bytes = [MAGIC, &[1, 0, header.len() as u8, 0], header.as_bytes()].concat();
            assert!(parse(&bytes).unwrap_err().to_string().contains(words));
        }
    }

    proptest! {
        #![proptest_config(crate::import::tests::seeded())]

        #[test]
        fn a_damaged_file_is_refused_or_whole(place in 0..C_ORDER.len(), byte: u8, cut in 0..3usize) {
            let mut bytes = C_ORDER.to_vec();
            bytes[place] = byte;
            if let Ok(grid) = parse(&bytes[..bytes.len() - cut / 2 * place]) {
                prop_assert_eq!(grid.values.len(), grid.size.iter().product::<usize>());
                prop_assert!(grid.values.iter().all(|value| value.is_finite() && *value >= 0.0));
            }
        }
    }
}
