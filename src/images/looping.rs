//! Frames as one animated GIF or PNG that loops.

use super::Bitmap;
use crate::error::{Error, Result};
use crate::{files, limits, parallel};
use color_quant::NeuQuant;
use std::path::Path;

const WHITE: [u8; 4] = [u8::MAX; 4];
const BLACK: [u8; 4] = [0, 0, 0, u8::MAX];
/// A GIF's palette ends with these, so that the page and the umbra are exact.
const EXACT: [[u8; 4]; 2] = [WHITE, BLACK];
const LEARNED_COLORS: usize = 256 - EXACT.len();
const TRAINING_PIXELS: usize = 1 << 18;

#[derive(Clone, Copy)]
pub enum LoopFormat {
    Gif,
    Apng,
}

impl LoopFormat {
    /// The format that the extension of `path` names.
    pub fn of(path: &Path) -> Option<Self> {
        match files::extension(path).as_str() {
            "gif" => Some(Self::Gif),
            "apng" => Some(Self::Apng),
            _ => None,
        }
    }

    /// Refuses a loop of `count` frames that is too large, since all are held in memory.
    pub fn check_size([width, height]: [usize; 2], count: usize) -> Result<()> {
        let pixels = limits::check(width * height * count, limits::LOOP_PIXELS, "pixels in the frames of a loop");
        (pixels.and_then(|()| limits::check(width.max(height), u16::MAX.into(), "pixels along a side of a loop")))
            .map_err(|error| error.with_fix("make the frames smaller or fewer"))
    }

    /// The bytes of the file. There is at least one frame, and they are padded with white to the same height.
    pub fn encode(self, frames: &mut [Bitmap], seconds_per_frame: f64) -> Result<Vec<u8>> {
        let height = frames.iter().map(|frame| frame.height).max().unwrap_or(0);
        Self::check_size([frames[0].width, height], frames.len())?;
        for frame in frames.iter_mut() {
            frame.texels.resize(frame.width * height, WHITE);
            frame.height = height;
        }
        let encoded = match self {
            Self::Gif => gif(frames, seconds_per_frame).map_err(|cause| cause.to_string()),
            Self::Apng => apng(frames, seconds_per_frame).map_err(|cause| cause.to_string()),
        };
        encoded.map_err(|cause| Error::new(format!("cannot encode the loop: {cause}")))
    }
}

/// The ticks for which frame `index` shows. Its ends are rounded, not its length, so that the loop keeps time.
/// Browsers slow down a frame that is shorter than 20 ms.
fn delay(index: usize, seconds_per_frame: f64, ticks_per_second: u16) -> u16 {
    let start = |index: usize| (index as f64 * seconds_per_frame.max(0.02) * f64::from(ticks_per_second)).round();
    (start(index + 1) - start(index)) as u16
}

fn apng(frames: &[Bitmap], seconds_per_frame: f64) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, frames[0].width as u32, frames[0].height as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_animated(frames.len() as u32, 0)?;
    let mut writer = encoder.write_header()?;
    for (index, frame) in frames.iter().enumerate() {
        writer.set_frame_delay(delay(index, seconds_per_frame, 1000), 1000)?;
        writer.write_image_data(&frame.rgb())?;
    }
    writer.finish().map(|()| bytes)
}

/// All frames share one palette and none is dithered, so that the encoding adds no flicker of its own.
fn gif(frames: &[Bitmap], seconds_per_frame: f64) -> Result<Vec<u8>, gif::EncodingError> {
    let quantizer = quantizer(frames);
    let index_of = |texel: &[u8; 4]| match EXACT.iter().position(|exact| exact == texel) {
        Some(exact) => (LEARNED_COLORS + exact) as u8,
        None => quantizer.index_of(texel) as u8,
    };
    let mut palette = quantizer.color_map_rgb();
    palette.extend(EXACT.iter().flat_map(|color| &color[..3]));
    let (width, height) = (frames[0].width as u16, frames[0].height as u16);
    let mut encoder = gif::Encoder::new(Vec::new(), width, height, &palette)?;
    encoder.set_repeat(gif::Repeat::Infinite)?;
    for (index, frame) in frames.iter().enumerate() {
        let buffer = parallel::tabulate(frame.texels.len(), |texel| index_of(&frame.texels[texel])).into();
        let delay = delay(index, seconds_per_frame, 100);
        encoder.write_frame(&gif::Frame { width, height, delay, buffer, ..gif::Frame::default() })?;
    }
    encoder.into_inner()
}

/// NeuQuant (Dekker 1994), trained on pixels drawn from every frame.
fn quantizer(frames: &[Bitmap]) -> NeuQuant {
    let drawn = (0..TRAINING_PIXELS).map(|draw| {
        let texels = &frames[draw % frames.len()].texels;
        texels[crate::math::hash([draw as u64]) as usize % texels.len()]
    });
    // One black pixel stands in where there is no other colour to learn.
    let learned: Vec<_> = drawn.filter(|texel| !EXACT.contains(texel)).chain([BLACK]).collect();
    NeuQuant::new(1, LEARNED_COLORS, learned.as_flattened())
}
