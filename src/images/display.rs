//! Exposure, tone mapping and sRGB encoding.

use super::tone_map::ToneMap;
use super::{Bitmap, Image};
use crate::error::{Error, Result};
use crate::math::srgb_decode;
use crate::parallel;
use glam::Vec3;
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder};
use std::array::from_fn;
use std::sync::LazyLock;

/// How an image is shown in a PNG or JPEG. An EXR is never changed by it.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct DisplayTransform {
    /// In stops.
    pub exposure: f32,
    /// Applied after the exposure.
    pub tone_map: ToneMap,
}

impl DisplayTransform {
    /// A shadow pass as it is scored: on a floor of albedo 0.5, so that caustics up to 2 show.
    pub(crate) const SHADOW: Self = Self { exposure: -1.0, tone_map: ToneMap::None };
}

/// The size of the lookup table over linear values. At most one 8-bit code ends within each step.
const STEPS: usize = 4096;

/// For each step, the code at its start and the light at which the next code begins.
static CODES: LazyLock<[(u8, f32); STEPS + 1]> = LazyLock::new(|| {
    let ends: [f32; 256] = from_fn(|code| srgb_decode((code as f32 + 0.5) / 255.0));
    from_fn(|step| ends.partition_point(|&end| end <= step as f32 / STEPS as f32)).map(|code| (code as u8, ends[code]))
});

/// The nearest 8-bit sRGB code, without a power for each pixel.
#[inline]
fn srgb_code(light: f32) -> u8 {
    let (code, end) = CODES[usize::from((light * STEPS as f32) as u16).min(STEPS)];
    code.saturating_add(u8::from(light >= end))
}

impl Image {
    /// The image as opaque 8-bit sRGB.
    pub(crate) fn to_bitmap(&self, display: &DisplayTransform) -> Bitmap {
        Bitmap::displayed([self.width, self.height], display, &|pixel| self.rgb[pixel])
    }

    /// The bytes of a PNG file.
    pub(crate) fn to_png(&self, display: &DisplayTransform) -> Result<Vec<u8>> {
        self.to_bitmap(display).to_png()
    }
}

impl Bitmap {
    /// The linear colour `rgb(pixel)` of each pixel, as opaque 8-bit sRGB.
    pub fn displayed(
        [width, height]: [usize; 2],
        display: &DisplayTransform,
        rgb: &(dyn Fn(usize) -> Vec3 + Sync),
    ) -> Self {
        let gain = display.exposure.exp2();
        let texel = |pixel: usize| {
            let shown = display.tone_map.apply(rgb(pixel) * gain);
            [srgb_code(shown.x), srgb_code(shown.y), srgb_code(shown.z), u8::MAX]
        };
        Self::new(width, height, parallel::tabulate(width * height, texel))
    }

    /// The codes of its texels, without alpha.
    pub fn rgb(&self) -> Vec<u8> {
        self.texels.iter().map(|&[r, g, b, _]| [r, g, b]).collect::<Vec<_>>().into_flattened()
    }

    /// The bytes of a PNG file, with an alpha channel only if it needs one.
    pub fn to_png(&self) -> Result<Vec<u8>> {
        self.png(CompressionType::Fast)
    }

    /// As [`Self::to_png`], but smaller and slower: for files that are published.
    pub fn to_compact_png(&self) -> Result<Vec<u8>> {
        self.png(CompressionType::Default)
    }

    pub(super) fn to_jpeg(&self, quality: u8) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.encode(JpegEncoder::new_with_quality(&mut bytes, quality))?;
        Ok(bytes)
    }

    fn png(&self, compression: CompressionType) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.encode(PngEncoder::new_with_quality(&mut bytes, compression, FilterType::Adaptive))?;
        Ok(bytes)
    }

    fn encode(&self, encoder: impl ImageEncoder) -> Result<()> {
        let (width, height) = (self.width as u32, self.height as u32);
        let written = if self.texels.iter().all(|texel| texel[3] == u8::MAX) {
            encoder.write_image(&self.rgb(), width, height, ExtendedColorType::Rgb8)
        } else {
            encoder.write_image(self.texels.as_flattened(), width, height, ExtendedColorType::Rgba8)
        };
        written.map_err(|cause| Error::new(format!("cannot encode the image: {cause}")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::srgb_encode;

    #[test]
    fn the_table_gives_the_nearest_srgb_code() {
        for step in 0..=100_000 {
            let light = step as f32 / 100_000.0;
            assert!((f32::from(srgb_code(light)) - 255.0 * srgb_encode(light)).abs() <= 0.5001, "{light}");
        }
        assert_eq!([-1.0, f32::NAN, 7.0, f32::INFINITY].map(srgb_code), [0, 0, 255, 255]);
    }

    #[test]
    fn exposure_comes_before_the_tone_map() {
        let image = Image::opaque(1, 1, vec![Vec3::splat(0.25)]);
        let shown = |exposure, tone_map| image.to_bitmap(&DisplayTransform { exposure, tone_map }).texels[0][1];
        // Linear 0.5 is the code 188, and 0.6733 is 214.
        assert_eq!(shown(1.0, ToneMap::None), 188);
        assert_eq!(shown(2.0, ToneMap::Reinhard), 188);
        assert_eq!(shown(2.0, ToneMap::Aces), 214);
    }
}
