//! OpenEXR files as named channels and text attributes.

use super::exr_layers::{self, ChannelNames, PartNames};
use super::stream::{Stream, stream};
use super::{Image, check_size, primaries};
use crate::error::{Error, Result};
use crate::{files, limits, parallel};
use exr::block::chunk::Chunk;
use exr::block::{BlockIndex, UncompressedBlock};
use exr::meta::attribute::{self, AttributeValue, ChannelDescription, IntegerBounds, LineOrder, SampleType, Text};
use exr::meta::header::Header;
use exr::meta::{BlockDescription, MetaData, magic_number, sequence_end};
use exr::prelude::Compression;
use glam::{Mat3, Vec3};
use half::f16;
use std::collections::{BTreeMap, HashSet};
use std::io::{Cursor, Seek, SeekFrom, Write};
use std::path::Path;
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

const COLOR: [&str; 3] = ["R", "G", "B"];
const STDERR: [&str; 3] = ["stderr.R", "stderr.G", "stderr.B"];

/// The attributes that the checksum covers start with this. Other programs may add their own.
const OWN_PREFIX: &str = "shadowref.";
const CHECKSUM: &str = "shadowref.checksum";

/// Up to this many samples (4 MiB), compressing costs a quick render more time than the bytes are worth.
const SMALL: usize = 1 << 20;

/// One part of an EXR. Samples are written as 32-bit floats and read back to the bit.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Exr {
    pub width: usize,
    pub height: usize,
    /// Each holds `width` × `height` samples, row by row.
    pub channels: BTreeMap<String, Vec<f32>>,
    /// Text in the header, under names that are not OpenEXR's own.
    pub attributes: BTreeMap<String, String>,
}

/// The data window and the display window.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct ExrWindows {
    pub data: IntegerBounds,
    pub display: IntegerBounds,
}

impl Exr {
    /// The channels `R`, `G`, `B` and `A` of `image`, and `stderr.R` and so on if it has them.
    pub fn new(image: &Image) -> Self {
        let mut exr = Self { width: image.width, height: image.height, ..Self::default() };
        exr.insert_rgb(COLOR, &image.rgb);
        exr.channels.insert("A".into(), image.alpha.clone());
        if let Some(stderr) = &image.stderr {
            exr.insert_rgb(STDERR, stderr);
        }
        exr
    }

    /// Stores `pixels` as the three channels `names`.
    pub fn insert_rgb(&mut self, names: [&str; 3], pixels: &[Vec3]) {
        for (axis, name) in names.into_iter().enumerate() {
            self.channels.insert(name.into(), pixels.iter().map(|pixel| pixel[axis]).collect());
        }
    }

    /// The three channels `names` as pixels, if all are there.
    pub fn rgb(&self, names: [&str; 3]) -> Option<Vec<Vec3>> {
        let [r, g, b] = names.map(|name| self.channels.get(name));
        let (r, g, b) = (r?, g?, b?);
        Some(parallel::tabulate(r.len(), |pixel| Vec3::new(r[pixel], g[pixel], b[pixel])))
    }

    /// The image that [`Self::new`] stored.
    pub fn to_image(&self) -> Result<Image> {
        let rgb = self.rgb(COLOR).ok_or_else(|| Error::new("it has no R, G and B channels"))?;
        let alpha = self.channels.get("A").cloned().unwrap_or_else(|| vec![1.0; rgb.len()]);
        Ok(Image { width: self.width, height: self.height, rgb, alpha, stderr: self.rgb(STDERR) })
    }

    /// Every channel of the first part, as stored. A file that has a checksum must match it.
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = files::read(path, limits::IMAGE_BYTES)?;
        let every = |header: &Header| channel_names(header).map(|name| (name.clone(), name)).collect();
        let exr = headers(stream(Cursor::new(&bytes[..])))
            .and_then(|meta| decode(&bytes, &meta, 0, &every(&meta.headers[0])));
        exr.and_then(Self::verified).map_err(|error| error.in_file(path))
    }

    fn verified(mut self) -> Result<Self> {
        match self.attributes.remove(CHECKSUM) {
            Some(stored) if stored != self.checksum() => {
                Err(Error::new("it is damaged: its contents do not match its checksum"))
            }
            _ => Ok(self),
        }
    }

    /// Of the size, the samples and our own attributes, so that it outlasts a change of lossless compression.
    fn checksum(&self) -> String {
        let mut hasher = Xxh3::new();
        hasher.update(format!("{}x{}", self.width, self.height).as_bytes());
        let digests = parallel::map(self.channels.values(), |plane| xxh3_128(bytemuck::cast_slice(plane)));
        for (name, digest) in self.channels.keys().zip(digests) {
            hasher.update(format!("\0{name}\0{digest:032x}").as_bytes());
        }
        for (name, value) in self.attributes.iter().filter(|(name, _)| name.starts_with(OWN_PREFIX)) {
            hasher.update(format!("\0{name}\0{value}").as_bytes());
        }
        format!("{:032x}", hasher.digest128())
    }

    /// Writes the file whole or not at all: compressed, unless it is small.
    pub fn write(&self, path: &Path) -> Result<()> {
        let small = self.width * self.height * self.channels.len() <= SMALL;
        self.write_as(path, if small { Compression::Uncompressed } else { Compression::ZIP16 })
    }

    /// As [`Self::write`], but always compressed: for files that are kept.
    pub fn write_compressed(&self, path: &Path) -> Result<()> {
        self.write_as(path, Compression::ZIP16)
    }

    fn write_as(&self, path: &Path, compression: Compression) -> Result<()> {
        let failed = |cause| Error::io("write", path, cause);
        let headers = [self.header(compression)];
        let planes: Vec<&Vec<f32>> = self.channels.values().collect();
        let blocks: Vec<_> = exr::block::enumerate_ordered_header_block_indices(&headers).collect();
        let pack = |(_, index): &(usize, BlockIndex)| self.block(&planes, *index).compress_to_chunk(&headers);
        let chunks = parallel::map(&blocks, pack).into_iter().collect::<Result<Vec<_>, _>>().map_err(failed)?;
        files::write_with(path, |file| write_sorted(file, &headers, &chunks).map_err(failed))
    }

    fn header(&self, compression: Compression) -> Header {
        let text = |text: &str| Text::from_slice_unchecked(text.as_bytes());
        let channels = self.channels.keys().map(|name| ChannelDescription::new(text(name), SampleType::F32, false));
        let mut header = Header::new(text(""), (self.width, self.height), channels.collect()).with_encoding(
            compression,
            BlockDescription::ScanLines,
            LineOrder::Increasing,
        );
        header.own_attributes.layer_name = None;
        let checksum = (!self.attributes.is_empty()).then(|| (CHECKSUM.to_owned(), self.checksum()));
        let attributes = self.attributes.clone().into_iter().chain(checksum);
        let attributes = attributes.map(|(name, value)| (text(&name), AttributeValue::Text(text(&value))));
        header.own_attributes.other = attributes.collect();
        header
    }

    /// A block holds its rows in turn, and a row its channels in the order of their names.
    fn block(&self, planes: &[&Vec<f32>], index: BlockIndex) -> UncompressedBlock {
        let mut samples = Vec::with_capacity(index.pixel_size.area() * planes.len());
        for y in (index.pixel_position.y()..).take(index.pixel_size.height()) {
            for plane in planes {
                samples.extend(plane[y * self.width..][..self.width].iter().map(|sample| sample.to_ne_bytes()));
            }
        }
        UncompressedBlock { index, data: samples.into_flattened() }
    }
}

/// A single-part file with its attributes in order of name. The crate's own writer takes them from a hash map.
fn write_sorted(file: &mut (impl Write + Seek), headers: &[Header; 1], chunks: &[Chunk]) -> exr::error::UnitResult {
    magic_number::write(file)?;
    MetaData::validate(headers, true)?.write(file)?;
    for (name, value) in BTreeMap::from_iter(headers[0].all_named_attributes()) {
        attribute::write(name, &value, file)?;
    }
    sequence_end::write(file)?;
    let (table, mut offsets) = (file.stream_position()?, Vec::new());
    file.write_all(&vec![0; chunks.len() * size_of::<u64>()])?;
    for chunk in chunks {
        offsets.extend(file.stream_position()?.to_le_bytes());
        chunk.write(file, 1)?;
    }
    file.seek(SeekFrom::Start(table))?;
    Ok(file.write_all(&offsets)?)
}

/// The colour image in an EXR from any program, in sRGB primaries. Assumptions are added to `notes`.
pub(super) fn image(bytes: &[u8], layer: Option<&str>, notes: &mut Vec<String>) -> Result<(Image, ExrWindows)> {
    let meta = headers(stream(Cursor::new(bytes)))?;
    let names = |header: &Header| PartNames {
        name: header.own_attributes.layer_name.as_ref().map(utf8).unwrap_or_default(),
        channels: channel_names(header).collect(),
    };
    let (part, wanted) = exr_layers::choose(&meta.headers.iter().map(names).collect::<Vec<_>>(), layer, notes)?;
    let header = &meta.headers[part];
    let mut exr = decode(bytes, &meta, part, &wanted)?;
    let grey = exr.channels.remove("Y");
    let conversion = header.shared_attributes.chromaticities.as_ref().filter(|_| grey.is_none());
    if let Some(grey) = grey {
        exr.channels.extend(COLOR.map(|name| (name.into(), grey.clone())));
    }
    let mut image = exr.to_image()?;
    let stated = conversion.map(|it| [it.red, it.green, it.blue, it.white].map(|xy| [xy.0, xy.1].map(f64::from)));
    if let Some(matrix) = stated.and_then(primaries::to_srgb) {
        convert(&mut image, matrix)?;
        notes.push("its colours were converted to sRGB from the primaries in its header".into());
    }
    Ok((image, ExrWindows { data: header.data_window(), display: header.shared_attributes.display_window }))
}

fn convert(image: &mut Image, matrix: Mat3) -> Result<()> {
    if !matrix.is_finite() {
        return Err(Error::new("the chromaticities in its header describe no colour space"));
    }
    parallel::update(&mut image.rgb, |_, pixel| *pixel = matrix * *pixel);
    image.stderr = None;
    Ok(())
}

fn channel_names(header: &Header) -> impl Iterator<Item = String> {
    header.channels.list.iter().map(|channel| utf8(&channel.name))
}

fn utf8(text: &Text) -> String {
    String::from_utf8_lossy(text.bytes()).into_owned()
}

fn decode_error(cause: exr::error::Error) -> Error {
    if cause.to_string().contains("compression method") {
        return Error::new("its compression is not supported").with_fix("save it with ZIP, PIZ or DWA compression");
    }
    match cause {
        exr::error::Error::NotSupported(_) => {
            Error::new(format!("cannot decode the EXR: {cause}")).with_fix("save it as flat RGB with ZIP compression")
        }
        _ => {
            Error::new(format!("cannot decode the EXR, which is cut off or damaged: {cause}")).with_fix("save it again")
        }
    }
}

/// The headers, of which there is at least one, after checking their sizes against the limits.
pub(super) fn headers(stream: Stream) -> Result<MetaData> {
    // `exr::block::read` wraps its stream likewise, so the header parser is compiled once.
    let meta = MetaData::read_from_buffered(exr::io::Tracking::new(stream), false).map_err(decode_error)?;
    if meta.headers.is_empty() {
        return Err(Error::new("the EXR has no parts"));
    }
    for header in &meta.headers {
        check_size([header.layer_size.width(), header.layer_size.height()])?;
        let (size, limit) = (header.layer_size.area() * header.channels.list.len() * 4, limits::IMAGE_BYTES);
        if size as u64 > limit {
            let message = format!("its channels unpack to {size} bytes, and the limit is {limit}");
            return Err(Error::limit(message).with_fix("save it with fewer channels or pixels"));
        }
    }
    Ok(meta)
}

/// The `wanted` channels of the largest level of `part`.
fn decode(bytes: &[u8], meta: &MetaData, part: usize, wanted: &ChannelNames) -> Result<Exr> {
    let header = &meta.headers[part];
    let (width, height) = header.layer_size.into();
    let blocks = blocks(bytes, meta, part)?;
    let names = channel_names(header).enumerate().filter_map(|(index, name)| Some((index, wanted.get(&name)?)));
    let mut exr = Exr { width, height, ..Exr::default() };
    exr.channels.extend(parallel::map(names, |(index, name)| (name.clone(), plane(header, &blocks, index))));
    let texts = header.own_attributes.other.iter().filter_map(|(name, value)| match value {
        AttributeValue::Text(text) => Some((utf8(name), utf8(text))),
        _ => None,
    });
    exr.attributes.extend(texts);
    Ok(exr)
}

/// Blocks that cover the part exactly once, so that no pixel is silently left black.
fn blocks(bytes: &[u8], meta: &MetaData, part: usize) -> Result<Vec<UncompressedBlock>> {
    let in_part = |block: &BlockIndex| block.layer == part && block.level == exr::math::Vec2(0, 0);
    let reader = exr::block::read(stream(Cursor::new(bytes)), false).map_err(decode_error)?;
    let chunks = reader.filter_chunks(true, |_, _, block| in_part(&block)).map_err(decode_error)?;
    let chunks = chunks.collect::<Result<Vec<_>, _>>().map_err(decode_error)?;
    if matches!(meta.headers[part].compression, Compression::HTJ2K32 | Compression::HTJ2K256) {
        return Err(
            Error::new("its HTJ2K compression is not supported").with_fix("save it with ZIP, PIZ or DWA compression")
        );
    }
    let unpacked = parallel::map(chunks, |chunk| UncompressedBlock::decompress_chunk(chunk, meta, false));
    let blocks = unpacked.into_iter().collect::<Result<Vec<_>, _>>().map_err(decode_error)?;
    let pixel_bytes = meta.headers[part].channels.bytes_per_pixel;
    let whole = |block: &&UncompressedBlock| block.data.len() == block.index.pixel_size.area() * pixel_bytes;
    let places: HashSet<_> = blocks.iter().filter(whole).map(|block| block.index).filter(in_part).collect();
    if places.len() < blocks.len() {
        return Err(decode_error(exr::error::Error::Invalid("some of its pixels are missing".into())));
    }
    Ok(blocks)
}

fn plane(header: &Header, blocks: &[UncompressedBlock], channel: usize) -> Vec<f32> {
    let mut plane = vec![0.0; header.layer_size.area()];
    let kind = header.channels.list[channel].sample_type;
    let offset: usize = header.channels.list[..channel].iter().map(|other| other.sample_type.bytes_per_sample()).sum();
    for block in blocks {
        let (corner, width) = (block.index.pixel_position, block.index.pixel_size.width());
        for (y, row) in (corner.y()..).zip(block.data.chunks(width * header.channels.bytes_per_pixel)) {
            let samples = &mut plane[y * header.layer_size.width() + corner.x()..][..width];
            let stored = &row[offset * width..];
            match kind {
                SampleType::F16 => unpack(samples, stored, |bytes| f16::from_ne_bytes(bytes).to_f32()),
                SampleType::F32 => unpack(samples, stored, f32::from_ne_bytes),
                SampleType::U32 => unpack(samples, stored, |bytes| u32::from_ne_bytes(bytes) as f32),
            }
        }
    }
    plane
}

fn unpack<const N: usize>(samples: &mut [f32], stored: &[u8], value: impl Fn([u8; N]) -> f32) {
    samples.iter_mut().zip(stored.as_chunks().0).for_each(|(sample, bytes)| *sample = value(*bytes));
}
