//! The one reader type that the decoders are compiled for.

use std::io::{BufReader, Read, Seek};

pub trait ReadSeek: Read + Seek {}

impl<T: Read + Seek> ReadSeek for T {}

/// A file or bytes in memory. The buffer is outside the box, so reading a byte takes no indirect call.
pub type Stream<'a> = BufReader<Box<dyn ReadSeek + 'a>>;

pub fn stream<'a>(source: impl Read + Seek + 'a) -> Stream<'a> {
    BufReader::new(Box::new(source))
}
