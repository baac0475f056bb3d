//! An unnamed temporary file, in which encoded images wait for the end of a comparison.

use crate::error::{Error, Result};
use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

pub struct Spool {
    file: File,
    folder: PathBuf,
}

/// Where some bytes are in the spool.
#[derive(Clone, Copy)]
pub struct Spooled {
    start: u64,
    length: usize,
}

impl Spool {
    pub fn new_in(folder: &Path) -> Result<Self> {
        let file = tempfile::tempfile_in(folder).map_err(|cause| Error::io("write", folder, cause))?;
        Ok(Self { file, folder: folder.to_owned() })
    }

    pub fn store(&mut self, bytes: &[u8]) -> Result<Spooled> {
        let start = self.file.seek(SeekFrom::End(0)).and_then(|start| self.file.write_all(bytes).map(|()| start));
        Ok(Spooled { start: start.map_err(|cause| Error::io("write", &self.folder, cause))?, length: bytes.len() })
    }

    pub fn load(&self, place: &Spooled) -> Result<Vec<u8>> {
        let (mut file, mut bytes) = (&self.file, vec![0; place.length]);
        let read = file.seek(SeekFrom::Start(place.start)).and_then(|_| file.read_exact(&mut bytes));
        read.map(|()| bytes).map_err(|cause| Error::io("read", &self.folder, cause))
    }
}
