//! The first bytes of either format.

pub const DDS: &[u8] = b"DDS ";
const KTX2: &[u8] = b"\xabKTX 20\xbb\r\n\x1a\n";
/// As many as [`measure`] reads.
pub const HEADER_BYTES: u64 = 28;

/// The width and height that the header states. `None` if it is neither format's.
pub fn measure(header: &[u8]) -> Option<[usize; 2]> {
    let words = [(DDS, [4, 3]), (KTX2, [5, 6])].into_iter().find(|(magic, _)| header.starts_with(magic))?.1;
    Some(words.map(|index| word(header, index) as usize))
}

/// A little-endian word of a header, or 0 past its end.
pub fn word(bytes: &[u8], index: usize) -> u32 {
    bytes.as_chunks().0.get(index).map_or(0, |word| u32::from_le_bytes(*word))
}
