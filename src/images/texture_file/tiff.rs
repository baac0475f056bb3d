//! The TIFFs that the `image` crate refuses: grey floats, half floats, grey with alpha, palettes and YCbCr. It decompresses
//! them all the same, once their directory calls them wider images of grey bytes, or RGB.

use crate::error::{Error, Result};
use crate::images::decode::decode;
use crate::limits;
use image::{DynamicImage, ImageFormat, Rgba32FImage};

const WIDTH: usize = 256;
const HEIGHT: usize = 257;
const BITS: usize = 258;
const COMPRESSION: usize = 259;
const PHOTOMETRIC: usize = 262;
const SAMPLES: usize = 277;
const PLANAR: usize = 284;
const PREDICTOR: usize = 317;
const COLOR_MAP: usize = 320;
const TILE_WIDTH: usize = 322;
const EXTRA_SAMPLES: usize = 338;
const SAMPLE_FORMAT: usize = 339;

/// None, LZW, Deflate twice, and PackBits.
const LOSSLESS: [usize; 5] = [1, 5, 8, 32946, 32773];
const FAX: usize = 4;
const JPEG: usize = 7;
const GREY: usize = 1;
const RGB: usize = 2;
const PALETTE: usize = 3;
const CMYK: usize = 5;
const YCBCR: usize = 6;
const UNSIGNED: usize = 1;
const FLOAT: usize = 3;

/// The first image of a file.
pub struct Tiff<'a> {
    bytes: &'a [u8],
    is_big_endian: bool,
    /// The bytes of an offset: 8 in a BigTIFF.
    word: usize,
}

impl<'a> Tiff<'a> {
    pub fn new(bytes: &'a [u8]) -> Option<Self> {
        let (is_big_endian, word) = match bytes.first_chunk()? {
            b"II*\0" => (false, 4),
            b"MM\0*" => (true, 4),
            b"II+\0" => (false, 8),
            b"MM\0+" => (true, 8),
            _ => return None,
        };
        Some(Self { bytes, is_big_endian, word })
    }

    pub fn size(&self) -> Option<[usize; 2]> {
        Some([self.value(WIDTH, 0)?, self.value(HEIGHT, 0)?])
    }

    /// `None` if the crate reads its kind, so that its own error stands.
    pub fn decode(&self, check: fn([usize; 2]) -> Result<()>) -> Option<Result<DynamicImage>> {
        let (size, space) = (self.size()?, self.value(PHOTOMETRIC, 0)?);
        let [compression, samples, bits, format, planar] =
            [COMPRESSION, SAMPLES, BITS, SAMPLE_FORMAT, PLANAR].map(|tag| self.value(tag, 0).unwrap_or(1));
        let unsupported = |what: String| {
            let error = Error::new(format!("a TIFF with {what} is not supported"));
            Some(Err(error.with_fix("save it as RGB with LZW or ZIP compression, or as PNG")))
        };
        match (space, samples, bits, format) {
            _ if compression == 50000 => unsupported("Zstandard compression".into()),
            _ if !LOSSLESS.contains(&compression) && ![FAX, JPEG].contains(&compression) => {
                unsupported(format!("the compression method {compression}"))
            }
            (..=GREY, 1, 1 | 8 | 16, UNSIGNED) | (RGB | CMYK, 3 | 4, 8 | 16, UNSIGNED) | (RGB, 3 | 4, 32, FLOAT) => {
                None
            }
            (YCBCR, 3, 8, UNSIGNED) if compression == JPEG => Some(self.of_ycbcr(check)),
            (GREY, 2, 8 | 16, UNSIGNED)
            | (GREY, 1 | 2, 16 | 32, FLOAT)
            | (RGB, 3 | 4, 16, FLOAT)
            | (PALETTE, 1, 8, UNSIGNED)
                if LOSSLESS.contains(&compression) && (planar == 1 || samples == 1) =>
            {
                Some(check(size).and_then(|()| self.image(size, [space, samples, bits / 8, format])))
            }
            _ => {
                let names = ["inverted grey", "grey", "RGB", "palette", "mask", "CMYK", "YCbCr"];
                let (name, planes) =
                    (names.get(space).unwrap_or(&"Lab or raw"), if planar == 1 { "" } else { " in planes" });
                unsupported(format!("{name} colour in {samples} × {bits} bits{planes}"))
            }
        }
    }

    /// The JPEG decoder undoes the subsampling of chroma. The matrix is JFIF's.
    fn of_ycbcr(&self, check: fn([usize; 2]) -> Result<()>) -> Result<DynamicImage> {
        let mut image = decode(&self.edited(&[(PHOTOMETRIC, RGB)], &[]), Some(ImageFormat::Tiff), check)?.into_rgb8();
        for pixel in image.pixels_mut() {
            let (luma, [blue, red]) = (f32::from(pixel[0]), [1, 2].map(|channel| f32::from(pixel[channel]) - 128.0));
            pixel.0 =
                [1.402 * red, -0.344_136 * blue - 0.714_136 * red, 1.772 * blue].map(|it| (luma + it).round() as u8);
        }
        Ok(image.into())
    }

    /// `depth` is the bytes of a sample.
    fn image(&self, [width, height]: [usize; 2], [space, samples, depth, format]: [usize; 4]) -> Result<DynamicImage> {
        // A predictor starts afresh in each row of each tile.
        let run = self.value(TILE_WIDTH, 0).unwrap_or(width).clamp(1, limits::TEXTURE_SIDE);
        let (padded, pixel) = (width.next_multiple_of(run), samples * depth);
        let bytes = decode(&self.as_grey_bytes(padded * pixel, run * pixel), Some(ImageFormat::Tiff), |_| Ok(()))?;
        let (mut bytes, predictor) = (bytes.into_bytes(), self.value(PREDICTOR, 0));
        if bytes.len() != padded * pixel * height {
            return Err(Error::damaged("its directory contradicts itself"));
        }
        let codes: Vec<_> =
            bytes.chunks_mut(run * pixel).flat_map(|row| self.codes(row, samples, depth, predictor)).collect();
        let level = |code: u32| match (format, depth) {
            (FLOAT, 2) => half::f16::from_bits(code as u16).to_f32(),
            (FLOAT, _) => f32::from_bits(code),
            _ => code as f32 / (u32::MAX >> (32 - 8 * depth)) as f32,
        };
        let palette: Vec<_> = (0..3 * 256).map(|at| self.value(COLOR_MAP, at).unwrap_or(0) as f32 / 65535.0).collect();
        let has_alpha = samples % 2 == 0 && self.value(EXTRA_SAMPLES, 0) != Some(0);
        let image = DynamicImage::from(Rgba32FImage::from_fn(width as u32, height as u32, |x, y| {
            let own = &codes[(y as usize * padded + x as usize) * samples..][..samples];
            let [red, green, blue] = [0, 1, 2].map(|channel| match space {
                PALETTE => palette[256 * channel + own[0] as usize],
                RGB => level(own[channel]),
                _ => level(own[0]),
            });
            [red, green, blue, if has_alpha { level(own[samples - 1]) } else { 1.0 }].into()
        }));
        Ok(match (format, depth) {
            (FLOAT, _) => image,
            (_, 1) => image.into_rgba8().into(),
            _ => image.into_rgba16().into(),
        })
    }

    /// The bits of each sample of a row, with its predictor undone.
    fn codes(&self, row: &mut [u8], samples: usize, depth: usize, predictor: Option<usize>) -> Vec<u32> {
        let count = row.len() / depth;
        if predictor == Some(3) {
            // The differences are of bytes, which lie in planes from the most significant.
            (samples..row.len()).for_each(|at| row[at] = row[at].wrapping_add(row[at - samples]));
            let code = |at| row[at..].iter().step_by(count).fold(0, |code, &byte| code << 8 | u32::from(byte));
            return (0..count).map(code).collect();
        }
        let mut codes: Vec<_> = row.chunks(depth).map(|bytes| self.integer(bytes) as u32).collect();
        for at in (samples..count).filter(|_| predictor == Some(2)) {
            codes[at] = codes[at].wrapping_add(codes[at - samples]) & u32::MAX >> (32 - 8 * depth);
        }
        codes
    }

    fn as_grey_bytes(&self, width: usize, tile_width: usize) -> Vec<u8> {
        self.edited(
            &[(WIDTH, width), (TILE_WIDTH, tile_width), (BITS, 8), (PHOTOMETRIC, GREY)],
            &[SAMPLES, PLANAR, PREDICTOR, COLOR_MAP, EXTRA_SAMPLES, SAMPLE_FORMAT],
        )
    }

    /// A copy of the file in which some tags have new `values`, and the `hidden` ones have their defaults.
    fn edited(&self, values: &[(usize, usize)], hidden: &[usize]) -> Vec<u8> {
        const LONG: usize = 4;
        const PRIVATE: usize = 65000;
        let mut copy = self.bytes.to_vec();
        let mut write = |at: usize, length: usize, value: usize| {
            copy[at..at + length].copy_from_slice(&(value as u64).to_le_bytes()[..length]);
            self.is_big_endian.then(|| copy[at..at + length].reverse());
        };
        for &(tag, value) in values {
            let Some(at) = self.entry(tag) else { continue };
            write(at + 2, 2, LONG);
            write(at + 4, self.word, 1);
            write(at + 4 + self.word, 4, value);
        }
        for &tag in hidden {
            self.entry(tag).into_iter().for_each(|at| write(at, 2, PRIVATE + tag));
        }
        copy
    }

    /// Where the entry of `tag` starts. All of it is within the file.
    fn entry(&self, tag: usize) -> Option<usize> {
        let (directory, header) = (self.read(self.word, self.word)?, if self.word == 4 { 2 } else { 8 });
        let (count, length) = (self.read(directory, header)?, 4 + 2 * self.word);
        let mut entries = self.bytes[directory + header..].chunks_exact(length).take(count.min(1 << 12));
        entries.position(|entry| self.integer(&entry[..2]) == tag).map(|index| directory + header + index * length)
    }

    fn value(&self, tag: usize, index: usize) -> Option<usize> {
        let at = self.entry(tag)?;
        let length = [(1, 1), (3, 2), (4, 4), (16, 8)].into_iter().find(|it| Some(it.0) == self.read(at + 2, 2))?.1;
        let (count, field) = (self.read(at + 4, self.word).filter(|count| index < *count)?, at + 4 + self.word);
        let start = if count <= self.word / length { field } else { self.read(field, self.word)? };
        self.read(start.checked_add(index * length)?, length)
    }

    fn read(&self, at: usize, length: usize) -> Option<usize> {
        Some(self.integer(self.bytes.get(at..)?.get(..length)?))
    }

    fn integer(&self, bytes: &[u8]) -> usize {
        let append = |value: usize, byte: &u8| value << 8 | usize::from(*byte);
        if self.is_big_endian { bytes.iter().fold(0, append) } else { bytes.iter().rev().fold(0, append) }
    }
}
