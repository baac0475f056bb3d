//! Pixel values as the page stores them. It draws its pictures from these, so nothing is stored twice.
//! `page/planes.js` is the decoder.

use crate::compare::Artefact;
use crate::images::Image;
use crate::math::srgb_encode;
use crate::metrics::ErrorMap;
use crate::parallel;
use crate::raster::Lighting;
use glam::Vec3;

/// The page keeps the frames of `--frames` at no more than this width, or it would be too large to send.
const FRAME_WIDTH: usize = 640;

/// The pixels that the page keeps: every `stride`th of each row and column.
#[derive(Clone, Copy)]
pub struct Grid {
    size: [usize; 2],
    pub stride: usize,
}

impl Grid {
    pub fn new(size: [usize; 2], is_frame: bool) -> Self {
        Self { size, stride: if is_frame { size[0].div_ceil(FRAME_WIDTH) } else { 1 } }
    }

    /// R, G and B in thousandths; FLIP in hundredths, or -1 where unscored; the artefact, from 1; alpha in 255ths.
    pub fn pass(
        self,
        shadow: &Image,
        errors: Option<&ErrorMap>,
        artefacts: &[Option<Artefact>],
        weights: &[f32],
    ) -> Vec<u8> {
        self.pack(&|pixel| {
            let [first, second, third] = decorrelated(shadow.rgb[pixel] * 1000.0);
            let flip = errors.map_or(0.0, |map| map.values[pixel]);
            let flip = if weights[pixel] > 0.0 { (flip * 100.0).round() as i16 } else { -1 };
            let artefact = artefacts.get(pixel).copied().flatten().map_or(0, |artefact| artefact as i16 + 1);
            [first, second, third, flip, artefact, (shadow.alpha[pixel] * 255.0).round() as i16]
        })
    }

    /// The direct and the ambient light of a view, exposed, as sRGB codes that go on past 255.
    /// Beauty is the first times a shadow pass, plus the second.
    pub fn light(self, lighting: &Lighting, exposure: f32) -> Vec<u8> {
        const LARGEST_CODE: f32 = 4095.0;
        let gain = exposure.exp2();
        let code = |light: f32| (255.0 * srgb_encode(light * gain)).clamp(0.0, LARGEST_CODE);
        self.pack(&|pixel| {
            let [[a, b, c], [d, e, f]] =
                [lighting.direct[pixel], lighting.ambient(pixel)].map(|light| decorrelated(light.map(code)));
            [a, b, c, d, e, f]
        })
    }

    /// Plane after plane, each value's difference from the one before as a zigzag varint, in a zlib stream.
    fn pack(self, values: &(dyn Fn(usize) -> [i16; 6] + Sync)) -> Vec<u8> {
        const LEVEL: u8 = 6;
        let [columns, rows] = self.size.map(|side| side.div_ceil(self.stride));
        let kept = |index: usize| values(self.stride * (index / columns * self.size[0] + index % columns));
        let (pixels, mut bytes, mut previous) = (parallel::tabulate(columns * rows, kept), Vec::new(), 0i16);
        for value in (0..6).flat_map(|plane| pixels.iter().map(move |pixel| pixel[plane])) {
            let difference = value.wrapping_sub(previous);
            let mut zigzag = ((difference << 1) ^ (difference >> 15)) as u16;
            while zigzag >= 0x80 {
                bytes.push(zigzag as u8 | 0x80);
                zigzag >>= 7;
            }
            bytes.push(zigzag as u8);
            previous = value;
        }
        miniz_oxide::deflate::compress_to_vec_zlib(&bytes, LEVEL)
    }
}

/// R − G, G and B − G, rounded, so that a grey costs one plane.
fn decorrelated(rgb: Vec3) -> [i16; 3] {
    let [red, green, blue] = rgb.to_array().map(|value| value.round() as i16);
    [red.wrapping_sub(green), green, blue.wrapping_sub(green)]
}
