//! Buffers and buffer views, including meshopt-compressed ones.

use super::meshopt::decompress;
use super::schema::{self, Index, Root};
use super::uri::{self, Resource};
use crate::error::{Error, Result};
use crate::{files, limits};
use std::borrow::Cow;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

pub struct BufferStore<'a> {
    root: &'a Root,
    /// Each file once, however many buffers name it.
    contents: Vec<Cow<'a, [u8]>>,
    /// For each buffer that a view reads, its index in `contents`.
    places: HashMap<Index, usize>,
    /// For each view, its bytes once they are decompressed.
    expanded: Vec<OnceLock<Result<Vec<u8>>>>,
    pub files: Vec<PathBuf>,
}

impl<'a> BufferStore<'a> {
    /// Reads the buffers that views use, which leaves out meshopt's uncompressed fallbacks.
    pub fn load(root: &'a Root, mut chunk: Option<Cow<'a, [u8]>>, folder: &Path) -> Result<Self> {
        let expanded = root.buffer_views.iter().map(|_| OnceLock::new()).collect();
        let mut buffers = Self { root, contents: Vec::new(), places: HashMap::new(), expanded, files: Vec::new() };
        let mut by_file = HashMap::new();
        for Index(index) in root.buffer_views.iter().map(|view| stored_range(view).0) {
            if buffers.places.contains_key(&Index(index)) {
                continue;
            }
            let buffer = Index(index).of(&root.buffers, "buffer")?;
            let place = match &buffer.uri {
                Some(uri) => uri::resolve(uri, folder).and_then(|resource| buffers.read(resource, &mut by_file)),
                None => match chunk.take().filter(|_| index == 0) {
                    Some(chunk) => Ok(buffers.keep(chunk)),
                    None => Err(Error::new("it has no `uri`, and is not a GLB's binary chunk")),
                },
            };
            let place = place.map_err(|error| error.within(format!("buffer {index}")))?;
            let (stated, found) = (buffer.byte_length.0, buffers.contents[place].len());
            if found < stated {
                let message = format!("buffer {index} is cut off: it should have {stated} bytes, and has {found}");
                return Err(Error::new(message).with_fix("copy or export it again"));
            }
            buffers.places.insert(Index(index), place);
        }
        Ok(buffers)
    }

    fn read(&mut self, resource: Resource, by_file: &mut HashMap<PathBuf, usize>) -> Result<usize> {
        let path = match resource {
            Resource::Data(bytes) => return Ok(self.keep(bytes.into())),
            Resource::File(path) => path,
        };
        let identity = path.canonicalize().unwrap_or_else(|_| path.clone());
        if let Some(&place) = by_file.get(&identity) {
            return Ok(place);
        }
        let place = self.keep(files::read(&path, limits::GLTF_BYTES)?.into());
        by_file.insert(identity, place);
        self.files.push(path);
        Ok(place)
    }

    fn keep(&mut self, bytes: Cow<'a, [u8]>) -> usize {
        self.contents.push(bytes);
        self.contents.len() - 1
    }

    /// The bytes that were read.
    pub fn stored_bytes(&self) -> u64 {
        self.contents.iter().map(|bytes| bytes.len() as u64).sum()
    }

    /// The declared size of all compressed views once decoded.
    pub fn decompressed_bytes(&self) -> u64 {
        let compressed = self.root.buffer_views.iter().filter_map(|view| view.extensions.meshopt.as_ref());
        compressed.map(|view| view.count.0 as u64 * view.byte_stride.0 as u64).fold(0, u64::saturating_add)
    }

    /// The bytes of a view, and its stride if it states one.
    pub fn view(&self, index: Index) -> Result<(&[u8], Option<usize>)> {
        let view = index.of(&self.root.buffer_views, "buffer view")?;
        let (buffer, Index(start), Index(length)) = stored_range(view);
        let stored = self.places.get(&buffer).and_then(|&place| self.contents[place].get(start..)?.get(..length));
        let at_fault = |problem: &str| Error::new(format!("buffer view {} {problem}", index.0));
        let stored = stored.ok_or_else(|| at_fault("runs past the end of its buffer"))?;
        let bytes = match &view.extensions.meshopt {
            None => stored,
            Some(layout) => {
                let damaged = |cause| at_fault(&format!("is not valid meshopt data: {cause}"));
                let expanded = self.expanded[index.0].get_or_init(|| decompress(layout, stored).map_err(damaged));
                expanded.as_deref().map_err(Error::clone)?
            }
        };
        Ok((bytes, view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0)))
    }
}

/// The buffer, offset and length of what is stored for `view`.
fn stored_range(view: &schema::View) -> (Index, Index, Index) {
    match &view.extensions.meshopt {
        Some(compressed) => (compressed.buffer, compressed.byte_offset, compressed.byte_length),
        None => (view.buffer, view.byte_offset, view.byte_length),
    }
}
