//! Blosc 1 frames, with the LZ4 codec that OpenVDB writes.

use super::cursor::Cursor;
use crate::error::{Error, Result};

const SHUFFLED: u8 = 0x01;
const COPIED: u8 = 0x02;
const BIT_SHUFFLED: u8 = 0x04;
const UNSPLIT: u8 = 0x10;
const LZ4: u8 = 1;
/// A block is split into one stream for each byte of its values only within these.
const MOST_STREAMS: usize = 16;
const LEAST_STREAM: usize = 128;

/// Fills `out`, whose length must be the frame's own.
pub fn decompress(frame: &[u8], out: &mut [u8]) -> Result<()> {
    let mut header = Cursor(frame);
    let [_, _, flags, width] = header.array()?;
    let (width, [length, block, _]) =
        (usize::from(width), [header.u32()?, header.u32()?, header.u32()?].map(|it| it as usize));
    if length != out.len() || length > 0 && (width == 0 || block == 0) {
        return Err(Error::damaged("a Blosc frame has the wrong size"));
    }
    if flags & COPIED != 0 || length == 0 {
        return header.take(length).map(|bytes| out.copy_from_slice(bytes));
    }
    if flags >> 5 != LZ4 || flags & BIT_SHUFFLED != 0 {
        return Err(
            Error::new("it has a Blosc codec other than LZ4").with_fix("save it with OpenVDB's default compression")
        );
    }
    for part in out.chunks_mut(block) {
        let mut streams = Cursor(frame);
        streams.take(header.u32()? as usize)?;
        let is_split =
            flags & UNSPLIT == 0 && part.len() == block && width <= MOST_STREAMS && block / width >= LEAST_STREAM;
        for stream in part.chunks_mut(if is_split { block / width } else { block }) {
            match streams.counted()? {
                stored if stored.len() == stream.len() => stream.copy_from_slice(stored),
                packed if lz4_flex::block::decompress_into(packed, stream).ok() == Some(stream.len()) => {}
                _ => return Err(Error::damaged("a Blosc block cannot be decompressed")),
            }
        }
        if flags & SHUFFLED != 0 {
            let (planes, count) = (part.to_vec(), part.len() / width);
            (0..count * width).for_each(|byte| part[byte] = planes[byte % width * count + byte / width]);
        }
    }
    Ok(())
}
