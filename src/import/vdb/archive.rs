//! An OpenVDB file's header, and each grid's name, type and transform.

use super::cursor::Cursor;
use crate::error::{Error, Result};
use glam::{DAffine3, DMat4};

const MAGIC: &[u8] = b" BDV\0\0\0\0";
/// From OpenVDB 1.0, of 2013, on.
const OLDEST_VERSION: u32 = 222;

pub struct Grid<'a> {
    pub name: String,
    /// Such as `Tree_float_5_4_3`.
    pub kind: String,
    /// Whether its buffers were rounded to half floats.
    pub is_half: bool,
    pub is_level_set: bool,
    pub compression: u32,
    /// From a voxel's index to the world. `Err` names a map that is not affine.
    pub transform: Result<DAffine3, String>,
    /// The topology, and then the buffers.
    pub tree: Cursor<'a>,
}

pub fn grids(bytes: &[u8]) -> Result<Vec<Grid<'_>>> {
    let not_vdb = || Error::new("it is not an OpenVDB file").with_fix("a NanoVDB file must be converted back first");
    let mut file = Cursor(bytes.strip_prefix(MAGIC).ok_or_else(not_vdb)?);
    let version = file.u32()?;
    if version < OLDEST_VERSION {
        return Err(
            Error::new(format!("its format, {version}, is older than {OLDEST_VERSION}")).with_fix("save it again")
        );
    }
    // The library's version, a flag and a UUID.
    if file.take(8 + 1 + 36)?[8] == 0 {
        return Err(Error::new("it was written as a stream, with no table of its grids").with_fix("save it as a file"));
    }
    metadata(&mut file)?;
    let (mut grids, mut names) = (Vec::<Grid>::new(), Vec::new());
    for _ in 0..file.u32()? {
        let (unique_name, kind, parent) = (file.string()?, file.string()?, file.string()?);
        let [start, _, end] = [file.i64()?, file.i64()?, file.i64()?].map(|offset| offset as usize);
        let own = bytes.get(start..end).filter(|_| start >= bytes.len() - file.0.len());
        let mut grid = Cursor(own.ok_or_else(|| Error::damaged("a grid lies outside the file"))?);
        file = Cursor(&bytes[end..]);
        let (compression, keys) = (grid.u32()?, metadata(&mut grid)?);
        let mut own = Grid {
            // Grids of one name are told apart by a number after this separator.
            name: unique_name.split('\x1e').next().unwrap_or_default().to_owned(),
            kind: kind.trim_end_matches("_HalfFloat").to_owned(),
            is_half: kind.ends_with("_HalfFloat"),
            is_level_set: keys.iter().any(|(key, value)| key == "class" && *value == b"level set"),
            compression,
            transform: transform(&mut grid)?,
            tree: grid,
        };
        if !parent.is_empty() {
            let parent = names
                .iter()
                .position(|name| *name == parent)
                .ok_or_else(|| Error::damaged("an instance has no parent"))?;
            (own.tree, own.compression, own.is_half) =
                (grids[parent].tree, grids[parent].compression, grids[parent].is_half);
        }
        names.push(unique_name);
        grids.push(own);
        crate::limits::check(grids.len(), 1024, "grids")?;
    }
    Ok(grids)
}

fn metadata<'a>(file: &mut Cursor<'a>) -> Result<Vec<(String, &'a [u8])>> {
    let entry = |file: &mut Cursor<'a>| Ok((file.string()?, file.counted().and_then(|_type| file.counted())?));
    (0..file.u32()?).map(|_| entry(file)).collect()
}

fn transform(grid: &mut Cursor) -> Result<Result<DAffine3, String>> {
    // A scale is followed by four vectors that are derived from it.
    let scale =
        |grid: &mut Cursor| grid.vector().and_then(|scale| grid.take(4 * 24).map(|_| DAffine3::from_scale(scale)));
    Ok(Ok(match grid.string()?.trim_start_matches("Uniform") {
        "ScaleMap" => scale(grid)?,
        "ScaleTranslateMap" => DAffine3::from_translation(grid.vector()?) * scale(grid)?,
        "TranslationMap" => DAffine3::from_translation(grid.vector()?),
        "AffineMap" | "UnitaryMap" => {
            let values = (0..16).map(|_| grid.f64()).collect::<Result<Vec<_>>>()?;
            DAffine3::from_mat4(DMat4::from_cols_slice(&values))
        }
        other => return Ok(Err(other.to_owned())),
    }))
}
