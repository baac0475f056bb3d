//! Density grids: NumPy's .npy files, and a procedural cloud.

use crate::error::{Error, Result};
use crate::material::Density;
use crate::math::{hash, unit_float};
use crate::{files, limits};
use glam::{IVec3, Vec3};
use rayon::prelude::*;
use std::path::Path;

const MAGIC: &[u8] = b"\x93NUMPY";
const HOW_TO_SAVE: &str = "save it with numpy.save(path, grid.astype('float32')), indexed [x, y, z]";

pub fn read(path: &Path) -> Result<Density> {
    let bytes = files::read(path, 8 * limits::DENSITY_CELLS as u64 + 65_536)?;
    parse(&bytes).map_err(|error| error.with_fix(HOW_TO_SAVE).in_file(path))
}

/// The grid in a .npy file: three dimensions of floats, indexed [x, y, z].
fn parse(bytes: &[u8]) -> Result<Density> {
    let (header, data) = split_header(bytes).ok_or_else(|| Error::new("it is not a NumPy .npy file"))?;
    let size = shape(header).ok_or_else(|| Error::new("the array must have three dimensions, none of them empty"))?;
    let cells = size.iter().try_fold(1usize, |cells, &side| cells.checked_mul(side));
    let Some(cells) = cells.filter(|&cells| cells <= limits::DENSITY_CELLS) else {
        return Err(Error::new(format!("its {size:?} cells pass the limit of {}", limits::DENSITY_CELLS)));
    };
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
    Ok(filled(size, |[x, y, z]| stored[(x * size[1] + y) * size[2] + z]))
}

/// The header's text, and the data after it.
fn split_header(bytes: &[u8]) -> Option<(&str, &[u8])> {
    let (length, rest) = match bytes.strip_prefix(MAGIC)? {
        [1, _, a, b, rest @ ..] => (u32::from_le_bytes([*a, *b, 0, 0]), rest),
        [2 | 3, _, a, b, c, d, rest @ ..] => (u32::from_le_bytes([*a, *b, *c, *d]), rest),
        _ => return None,
    };
    let (header, data) = rest.split_at_checked(length as usize)?;
    Some((str::from_utf8(header).ok()?, data))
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

fn filled(size: [usize; 3], value: impl Fn([usize; 3]) -> f32 + Sync) -> Density {
    let [across, up, deep] = size;
    let cell = |index: usize| value([index % across, index / across % up, index / across / up]);
    Density { size, values: (0..across * up * deep).into_par_iter().map(cell).collect() }
}

/// A cloud with about `billows` lumps across it. It reaches 1 inside, and is gone at the ball that fits the grid.
pub fn cloud(billows: f32, seed: u32, side: usize) -> Density {
    filled([side; 3], |cell| {
        let point = (Vec3::from(cell.map(|index| index as f32)) + 0.5) / side as f32 - 0.5;
        let depth = 1.0 - 2.0 * point.length();
        if depth <= 0.0 {
            return 0.0;
        }
        // Hollows eat into the ball from outside, and thin it a little within.
        let hollow = hollows(point * billows, seed);
        let edge = ((depth - 1.1 * (hollow - 0.3).max(0.0)) / 0.12).clamp(0.0, 1.0);
        edge * edge * (3.0 - 2.0 * edge) * (1.3 - hollow).clamp(0.0, 1.0)
    })
}

/// Three octaves of the distance to the nearest of scattered points (Worley 1996): low in a lump, high between lumps.
fn hollows(point: Vec3, seed: u32) -> f32 {
    let octave = |(index, (frequency, weight)): (u64, (f32, f32))| {
        let point = point * frequency;
        let to_feature = |neighbour: i32| {
            let cell = point.floor().as_ivec3() + IVec3::new(neighbour % 3, neighbour / 3 % 3, neighbour / 9) - 1;
            let bits = hash([u64::from(seed) << 2 | index, cell.x as u64, cell.y as u64, cell.z as u64]);
            let jitter = Vec3::from([0, 16, 32].map(|shift| unit_float((bits >> shift) as u32)));
            point.distance_squared(cell.as_vec3() + jitter)
        };
        weight * (0..27).map(to_feature).fold(1.0, f32::min).sqrt()
    };
    (0..).zip([(1.0, 0.6), (2.3, 0.28), (5.1, 0.12)]).map(octave).sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    /// Written by NumPy: `fromfunction(lambda x, y, z: 100 * x + 10 * y + z, (2, 3, 4))`.
    const C_ORDER: &[u8] = include_bytes!("../../tests/fixtures/density.npy");
    const FORTRAN_ORDER: &[u8] = include_bytes!("../../tests/fixtures/density-fortran.npy");

    #[test]
    fn numpy_s_arrays_are_indexed_x_y_z_in_either_order() {
        for bytes in [C_ORDER, FORTRAN_ORDER] {
            assert_eq!(parse(bytes).unwrap(), filled([2, 3, 4], |[x, y, z]| (100 * x + 10 * y + z) as f32));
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

    #[test]
    fn a_cloud_is_thick_inside_and_gone_at_the_edge() {
        let grid = cloud(3.0, 0, 24);
        assert!(grid.at(Vec3::splat(0.5)) > 0.3 && grid.values.iter().all(|value| (0.0..=1.0).contains(value)));
        assert!([Vec3::ZERO, Vec3::new(0.9, 0.9, 0.5)].iter().all(|&outside| grid.at(outside) == 0.0));
        assert_ne!(grid, cloud(3.0, 1, 24));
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
