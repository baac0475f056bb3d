//! Density grids in NumPy's .npy files.

use super::grid_from_fn;
use crate::error::{Error, Result};
use crate::images::NpyArray;
use crate::material::Density;
use crate::{files, limits};
use std::fs::File;
use std::io::Read;
use std::path::Path;

const LONGEST_HEADER: u64 = 1 << 16;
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
    let size = NpyArray::new(&start).and_then(|array| size(&array));
    Ok(size.map_err(|error| error.with_fix(HOW_TO_SAVE).in_file(path))?.iter().product())
}

/// The grid in a .npy file: three dimensions of floats, indexed [x, y, z].
fn parse(bytes: &[u8]) -> Result<Density> {
    let array = NpyArray::new(bytes)?;
    let size = size(&array)?;
    let stored = array.values(size.iter().product())?;
    if let Some(value) = stored.iter().find(|value| !(0.0..=1e12).contains(*value)) {
        return Err(Error::new(format!("it holds {value}, but a density is finite and not negative")));
    }
    if array.is_fortran_order() {
        return Ok(Density::dense(size, stored));
    }
    Ok(grid_from_fn(size, |[x, y, z]| stored[(x * size[1] + y) * size[2] + z]))
}

/// The cells along each side, which are within the limit.
fn size(array: &NpyArray) -> Result<[usize; 3]> {
    let size: [usize; 3] = array
        .shape()
        .and_then(|sides| sides.try_into().ok())
        .ok_or_else(|| Error::new("the array must have three dimensions, none of them empty"))?;
    if size.into_iter().fold(1, usize::saturating_mul) > limits::DENSITY_CELLS {
        return Err(Error::limit(format!("its {size:?} cells pass the limit of {}", limits::DENSITY_CELLS)));
    }
    Ok(size)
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
            let bytes = [b"\x93NUMPY".as_slice(), &[1, 0, header.len() as u8, 0], header.as_bytes()].concat();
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
