//! Has tobj parse an OBJ while another thread cleans the lines ahead of it.

use super::clean::{LineCleaner, ObjLayout};
use super::statement::statements;
use crate::error::{Error, ErrorKind, Result};
use crate::{limits, parallel};
use std::io::{self, BufRead, Read};
use std::sync::mpsc::{Receiver, channel};

/// One mesh for each of the layout's blocks. Their positions are in range.
pub fn parse(text: &str, block_faces: usize) -> Result<(ObjLayout, Vec<tobj::Mesh>)> {
    let cleaner = LineCleaner { block_faces, ..LineCleaner::default() };
    let (layout, meshes) = load(text, cleaner).map_err(|error| match error.kind() {
        ErrorKind::LimitExceeded => error,
        _ => LineCleaner { strict: true, ..cleaner }.run(text, &mut drop).err().unwrap_or(error),
    })?;
    if parallel::map(&meshes, |mesh| in_range(&mesh.positions)).contains(&false) {
        return Err(first_bad_position(text).unwrap_or_else(|| Error::new("a vertex is out of range")));
    }
    Ok((layout, meshes))
}

pub fn in_range(values: &[f64]) -> bool {
    values.iter().all(|value| value.abs() <= limits::COORDINATE)
}

fn load(text: &str, cleaner: LineCleaner) -> Result<(ObjLayout, Vec<tobj::Mesh>)> {
    let (sender, blocks) = channel();
    // The first job starts first and never waits, so this cannot deadlock on one thread.
    let (layout, loaded) = parallel::join(
        move || cleaner.run(text, &mut |block| drop(sender.send(block))),
        move || {
            let options = tobj::LoadOptions { single_index: true, ..Default::default() };
            let mut lines = BlockReader { blocks, block: String::new(), start: 0 };
            tobj::load_obj_buf(&mut lines, &options, |_| Ok(Default::default()))
        },
    );
    let layout = layout?;
    if layout.misaligned_colors {
        drop(loaded);
        return load(text, LineCleaner { colors: true, ..cleaner });
    }
    let (models, _) = loaded.map_err(|cause| Error::new(cause.to_string()))?;
    Ok((layout, models.into_iter().map(|model| model.mesh).collect()))
}

fn first_bad_position(text: &str) -> Option<Error> {
    let mut vertices = statements(text).filter(|statement| statement.keyword() == "v");
    vertices.find_map(|vertex| vertex.words().take(3).find_map(|word| vertex.number(word, limits::COORDINATE).err()))
}

/// Blocks of whole lines as one stream.
struct BlockReader {
    blocks: Receiver<String>,
    block: String,
    start: usize,
}

impl Read for BlockReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?.read(buffer).inspect(|&length| self.consume(length))
    }
}

impl BufRead for BlockReader {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.start == self.block.len()
            && let Ok(block) = self.blocks.recv()
        {
            (self.block, self.start) = (block, 0);
        }
        Ok(&self.block.as_bytes()[self.start..])
    }

    fn consume(&mut self, length: usize) {
        self.start += length;
    }

    /// tobj's only call. The default would validate each line's UTF-8 again.
    fn read_line(&mut self, line: &mut String) -> io::Result<usize> {
        let length = memchr::memchr(b'\n', self.fill_buf()?).map_or(0, |end| end + 1);
        line.push_str(&self.block[self.start..][..length]);
        self.consume(length);
        Ok(length)
    }
}
