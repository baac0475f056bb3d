//! Opens a stage, and checks each of its files against the limits before the crate parses it.

use super::assets::Location;
use super::text;
use super::values::{check_path, failure};
use crate::error::{Error, Result};
use crate::{files, limits};
use indexmap::IndexSet;
use openusd::ar::{Asset, ResolvedPath, Resolver};
use openusd::usd::Stage;
use openusd::usdc::CrateFile;
use std::cell::RefCell;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

const CRATE: &[u8] = b"PXR-USDC";
const ARCHIVE: &[u8] = b"PK";

/// The layers that a stage has asked for so far.
#[derive(Default)]
pub struct Requests {
    opened: RefCell<IndexSet<Location>>,
    pub missing: RefCell<IndexSet<Location>>,
}

impl Requests {
    /// The error of the text layer that the crate's `message` is about, with its line.
    pub fn syntax_error(&self, message: &str) -> Option<Error> {
        let of_layer = |layer: &Location| {
            let bytes = layer.read().and_then(checked).ok()?;
            let is_text = !bytes.starts_with(CRATE) && !bytes.starts_with(ARCHIVE);
            let error = text::syntax_error(str::from_utf8(&bytes).ok().filter(|_| is_text)?)?;
            Some(error.in_file(layer.to_string().as_ref()))
        };
        message.contains("parse USDA").then(|| self.opened.borrow().iter().find_map(of_layer))?
    }

    /// The files of the layers and value clips, the root's first.
    pub fn files(&self) -> IndexSet<PathBuf> {
        self.opened.borrow().iter().map(|layer| layer.file.clone()).collect()
    }
}

pub fn open(path: &Path) -> Result<(Stage, Rc<Requests>)> {
    // The root's faults keep their kind and their fix.
    checked(files::read(path, limits::MODEL_FILE)?)?;
    let path = path.to_str().ok_or_else(|| Error::new("its path is not Unicode").with_fix("rename it"))?;
    let requests = Rc::<Requests>::default();
    match Stage::builder().resolver(Checking(requests.clone())).open(&Location::anchored(path, None).identifier()) {
        Ok(stage) => Ok((stage, requests)),
        Err(cause) => Err(requests
            .syntax_error(&format!("{cause:#}"))
            .unwrap_or_else(|| failure(cause).with_fix("copy or export it again"))),
    }
}

struct Checking(Rc<Requests>);

impl Resolver for Checking {
    fn create_identifier(&self, path: &str, anchor: Option<&ResolvedPath>) -> String {
        Location::anchored(path, anchor).identifier()
    }

    fn resolve(&self, path: &str) -> Option<ResolvedPath> {
        let location = Location::anchored(path, None);
        if location.exists() {
            return Some(ResolvedPath::new(location.identifier()));
        }
        if files::extension(path.trim_end_matches(']').as_ref()).starts_with("usd") {
            self.0.missing.borrow_mut().insert(location);
        }
        None
    }

    fn resolve_for_new_asset(&self, _: &str) -> Option<ResolvedPath> {
        None
    }

    fn open_asset(&self, path: &ResolvedPath) -> io::Result<Box<dyn Asset>> {
        let location = Location::new(&path.to_string_lossy());
        let bytes = location.read().and_then(checked).map_err(io::Error::other)?;
        self.0.opened.borrow_mut().insert(location);
        Ok(Box::new(Cursor::new(bytes)))
    }
}

fn checked(bytes: Vec<u8>) -> Result<Vec<u8>> {
    if bytes.starts_with(ARCHIVE) {
        return check_archive(&bytes).map(|()| bytes);
    }
    let bytes = if bytes.starts_with(CRATE) {
        bytes
    } else {
        text::with_real_samples(&text::respelled(files::text_of(&bytes).as_bytes()))
    };
    check_layer(&bytes).map(|()| bytes)
}

fn most_expanded(bytes: &[u8]) -> u64 {
    (limits::MODEL_EXPANSION.0 + limits::MODEL_EXPANSION.1 * bytes.len()) as u64
}

fn check_archive(bytes: &[u8]) -> Result<()> {
    let (mut archive, mut total) = (zip::ZipArchive::new(Cursor::new(bytes)).map_err(Error::damaged)?, 0u64);
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(Error::damaged)?;
        let (size, is_layer) = (entry.size(), files::extension(entry.name().as_ref()).starts_with("usd"));
        total = total.saturating_add(size);
        limits::check(total, most_expanded(bytes).min(limits::MODEL_FILE), "bytes once it is unpacked")?;
        let mut content = Vec::new();
        if entry.take(size + 1).read_to_end(&mut content).map_err(Error::damaged)? as u64 != size {
            return Err(Error::damaged("a file in it is not of its stated size"));
        }
        is_layer.then(|| check_layer(&content)).transpose()?;
    }
    Ok(())
}

fn check_layer(bytes: &[u8]) -> Result<()> {
    if !bytes.starts_with(CRATE) {
        limits::check(text::nesting(bytes), limits::MODEL_NESTING, "levels of brackets")?;
        return text::check_paths(bytes);
    }
    let largest = largest_count(bytes).ok_or_else(|| Error::damaged("its table of contents does not fit it"))?;
    // No value is smaller than four bytes.
    limits::check(largest, most_expanded(bytes) / 4, "values in one table or array")?;
    // The crate follows the paths of references by itself.
    let file = CrateFile::open(Cursor::new(bytes)).map_err(|cause| Error::damaged(format_args!("{cause:#}")))?;
    file.paths.iter().try_for_each(|path| check_path(path.as_str()))
}

/// The largest count that a crate file states for a section, or for an array that a field holds. The crate allocates for
/// each count as it reads it, and a failure to allocate cannot be caught.
fn largest_count(bytes: &[u8]) -> Option<u64> {
    const IS_ARRAY: u64 = 1 << 63;
    let word = |at: u64| Some(u64::from_le_bytes(*bytes.get(usize::try_from(at).ok()?..)?.first_chunk()?));
    let (minor_version, table, mut largest) = (*bytes.get(9)?, word(16)?, 0);
    for section in (0..word(table)?).map(|index| table + 8 + 32 * index) {
        let (name, start) = (word(section)?.to_le_bytes(), word(section + 16)?);
        bytes.get(..usize::try_from(start.checked_add(word(section + 24)?)?).ok()?)?;
        let counts = match &name {
            _ if minor_version < 4 => 1,
            b"TOKENS\0\0" | b"PATHS\0\0\0" => 3,
            b"STRINGS\0" => 1,
            _ => 2,
        };
        largest = (0..counts).try_fold(largest, |largest, index| Some(word(start + 8 * index)?.max(largest)))?;
        if &name == b"FIELDS\0\0" && minor_version >= 7 && largest <= most_expanded(bytes) / 4 {
            // The fields' names are skipped. Their values are one LZ4 block, after a byte that counts further blocks.
            let packed = start + 16 + word(start + 8)?;
            let block = bytes.get(packed as usize + 9..)?.get(..word(packed)?.checked_sub(1)? as usize)?;
            let values = lz4_flex::block::decompress(block, 8 * word(start)? as usize).ok()?;
            let arrays =
                values.as_chunks().0.iter().map(|value| u64::from_le_bytes(*value)).filter(|it| it & IS_ARRAY != 0);
            let mut offsets = arrays.map(|value| value & ((1 << 48) - 1)).filter(|&offset| offset != 0);
            largest = offsets.try_fold(largest, |largest, offset| Some(word(offset)?.max(largest)))?;
        }
    }
    Some(largest)
}
