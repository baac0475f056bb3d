//! Another renderer's images, and the shadow pass derived from them.

use crate::error::{Error, Result};
use crate::images::{DynamicRange, Image, ImageFile};
use crate::math::luminance;
use crate::parallel;
use glam::Vec3;
use std::path::{Path, PathBuf};

/// The files of one view from another renderer.
#[derive(Debug, Clone, PartialEq)]
pub struct Capture {
    /// A shadow pass; or, with `unshadowed`, the view with shadows on.
    pub image: PathBuf,
    /// The view with shadows off.
    pub unshadowed: Option<PathBuf>,
    /// The view with the lights off, which holds the ambient light.
    pub unlit: Option<PathBuf>,
}

/// The decoded images of a [`Capture`].
pub struct CaptureImages {
    files: Capture,
    image: ImageFile,
    pub(super) unshadowed: Option<ImageFile>,
    pub(super) unlit: Option<ImageFile>,
}

/// A channel with less than this share of the strongest one's light takes the ratio of the luminances.
const WEAK_CHANNEL: f32 = 0.01;
/// Two codes of an 8-bit sRGB image. Below this, quantisation dominates the ratio.
const MIN_LDR_LIGHT: f32 = 6e-4;
/// The share of the scored pixels that may be black without a warning, as at silhouettes.
const TOLERATED_BLACK: f32 = 0.02;

impl Capture {
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.image].into_iter().chain(&self.unshadowed).chain(&self.unlit)
    }

    /// Reads the files, each of which must have the camera's `size`.
    pub fn read(&self, size: [usize; 2]) -> Result<CaptureImages> {
        if let (Some(unlit), None) = (&self.unlit, &self.unshadowed) {
            let error = Error::new("an unlit capture is of no use without an unshadowed one");
            return Err(error.with_fix("capture the view with shadows off as well").in_file(unlit));
        }
        let read = |path: &Path| ImageFile::read(path)?.framed().map_err(|error| error.in_file(path));
        let captured = CaptureImages {
            files: self.clone(),
            image: read(&self.image)?,
            unshadowed: self.unshadowed.as_deref().map(read).transpose()?,
            unlit: self.unlit.as_deref().map(read).transpose()?,
        };
        captured.check_size(size).map(|()| captured)
    }
}

impl CaptureImages {
    fn images(&self) -> impl Iterator<Item = (&PathBuf, &ImageFile)> {
        self.files.paths().zip([&self.image].into_iter().chain(&self.unshadowed).chain(&self.unlit))
    }

    pub(super) fn check_size(&self, wanted @ [width, height]: [usize; 2]) -> Result<()> {
        let size = |stored: &ImageFile| [stored.image.width, stored.image.height];
        let Some((path, odd)) = self.images().find(|(_, stored)| size(stored) != wanted) else { return Ok(()) };
        let found = format!("{}x{}", odd.image.width, odd.image.height);
        Err(Error::new(format!("it is {found}, and the scene's image is {width}x{height}"))
            .with_fix(format!("capture it at {width}x{height}, or render at the size {found}"))
            .in_file(path))
    }

    /// The direct light in `pixel` of `stored`: its value minus the ambient light of the unlit capture.
    pub(super) fn direct(&self, stored: &ImageFile, pixel: usize) -> Vec3 {
        stored.image.rgb[pixel] - self.unlit.as_ref().map_or(Vec3::ZERO, |unlit| unlit.image.rgb[pixel])
    }

    /// If any file has 8 bits: how far one code up or down in each file can move each pixel of the shadow pass.
    pub(super) fn quantisation(&self) -> Option<Vec<Vec3>> {
        let step = |stored: &ImageFile, pixel: usize| {
            stored.levels.as_ref().map_or(Vec3::ZERO, |levels| levels.step(stored.image.rgb[pixel]))
        };
        let bound = |pixel: usize| {
            let Some(unshadowed) = &self.unshadowed else { return step(&self.image, pixel) };
            let steps = [Some(&self.image), Some(unshadowed), self.unlit.as_ref()]
                .map(|stored| stored.map_or(Vec3::ZERO, |stored| step(stored, pixel)));
            ratio_bound(self.direct(&self.image, pixel), self.direct(unshadowed, pixel), steps)
        };
        let has_codes = self.images().any(|(_, stored)| stored.levels.is_some());
        has_codes.then(|| parallel::tabulate(self.image.image.rgb.len(), bound))
    }

    /// The shadow pass, and warnings about the files. A pixel with no light to divide by is taken as lit.
    pub(super) fn shadow_pass(&self, weights: &[f32]) -> Result<(Image, Vec<String>)> {
        let notes = self.images().flat_map(|(path, stored)| stored.notes.iter().map(move |note| (path, note)));
        let mut warnings: Vec<_> = notes.map(|(path, note)| format!("{}: {note}", path.display())).collect();
        let Image { width, height, ref rgb, ref alpha, .. } = self.image.image;
        let (Some(unshadowed), Some(path)) = (&self.unshadowed, &self.files.unshadowed) else {
            // As in a shadow pass, 1 with an alpha of 0 is a pixel without E₀.
            let alpha = rgb.iter().zip(alpha).map(|(rgb, alpha)| f32::from(*rgb != Vec3::ONE || *alpha != 0.0));
            return Ok((Image { width, height, rgb: rgb.clone(), alpha: alpha.collect(), stderr: None }, warnings));
        };
        if unshadowed.image.rgb == *rgb {
            warnings
                .push("its captures with shadows on and off are identical, so it casts no shadow at all".to_owned());
        }
        let min_light = if unshadowed.range == DynamicRange::Low { MIN_LDR_LIGHT } else { f32::MIN_POSITIVE };
        let ratio_at = |pixel| ratio(self.direct(&self.image, pixel), self.direct(unshadowed, pixel), min_light);
        let ratios = parallel::tabulate(rgb.len(), ratio_at);

        let scored = || ratios.iter().zip(weights).filter(|(_, weight)| **weight > 0.0);
        let black = scored().filter(|(ratio, _)| ratio.is_none()).count() as f32 / scored().count() as f32;
        if black >= 1.0 {
            return Err(Error::new("it shows no light on any receiver, so nothing can be divided by it")
                .with_fix("give the captures in the order: shadows on, shadows off, lights off")
                .in_file(path));
        }
        if black > TOLERATED_BLACK {
            let (path, percent) = (path.display(), black * 100.0);
            let outcome =
                if unshadowed.levels.is_some() { "where errors cannot be measured" } else { "which are taken as lit" };
            warnings.push(format!("{path} shows no light on {percent:.0}% of the receivers, {outcome}"));
        }
        let alpha = ratios.iter().map(|ratio| f32::from(ratio.is_some())).collect();
        let rgb = ratios.into_iter().map(|ratio| ratio.unwrap_or(Vec3::ONE)).collect();
        Ok((Image { width, height, rgb, alpha, stderr: None }, warnings))
    }
}

/// `None` where there is no light to divide by.
fn ratio(shadowed: Vec3, unshadowed: Vec3, min_light: f32) -> Option<Vec3> {
    let strongest = unshadowed.max_element();
    let grey = luminance(shadowed) / luminance(unshadowed);
    let strong = unshadowed.cmpge(Vec3::splat((strongest * WEAK_CHANNEL).max(min_light)));
    let ratio = Vec3::select(strong, shadowed / unshadowed, Vec3::splat(grey));
    (strongest >= min_light && ratio.is_finite()).then_some(ratio)
}

/// The most that (on − unlit) / (off − unlit) changes when those three are each off by their step; infinite where
/// the divisor may be 0.
fn ratio_bound(shadowed: Vec3, unshadowed: Vec3, [on, off, unlit]: [Vec3; 3]) -> Vec3 {
    let (ratio, least_light) = (shadowed / unshadowed, unshadowed - off - unlit);
    let bound = (on + ratio.abs() * off + (1.0 - ratio).abs() * unlit) / least_light;
    Vec3::select(least_light.cmpgt(Vec3::ZERO), bound, Vec3::INFINITY)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bound_covers_every_sign_of_the_steps() {
        let ([on, off, unlit], steps) = ([0.25, 0.5, 0.1], [0.004, 0.006, 0.002]);
        let bound = ratio_bound(Vec3::splat(on - unlit), Vec3::splat(off - unlit), steps.map(Vec3::splat)).x;
        let moved = |signs: usize| {
            let [a, b, c] = [0, 1, 2].map(|file| if signs >> file & 1 == 1 { steps[file] } else { -steps[file] });
            ((on + a - unlit - c) / (off + b - unlit - c) - 0.375f32).abs()
        };
        let worst = (0..8).map(moved).fold(0.0, f32::max);
        assert!(worst <= bound && bound < 1.02 * worst, "{worst} {bound}");
    }

    #[test]
    fn a_weak_channel_takes_the_ratio_of_the_luminances() {
        let got = ratio(Vec3::new(0.4, 0.1, 0.0), Vec3::new(0.8, 0.4, 0.0), 1e-6).unwrap();
        let grey = (0.2126 * 0.4 + 0.7152 * 0.1) / (0.2126 * 0.8 + 0.7152 * 0.4);
        assert!(got.abs_diff_eq(Vec3::new(0.5, 0.25, grey), 1e-4), "{got}");
        assert_eq!(ratio(Vec3::ONE, Vec3::ZERO, 1e-6), None);
    }
}
