//! Image registration: whether a capture's shadows match the reference better when flipped, shifted or scaled.

use super::views::pixel_centre;
use crate::images::Image;
use crate::math::luminance;
use crate::parallel;
use glam::{Vec2, Vec3};

/// The largest number of pixels sampled to evaluate one alignment.
const MAX_SAMPLES: usize = 40_000;
/// An alignment is reported only if its edge correlation is at least this high, and this many times the capture's own.
const MIN_AGREEMENT: f64 = 0.3;
const MIN_GAIN: f64 = 1.3;

/// A warning if `captured` seems misaligned with `truth`, over the pixels whose weight is above 0.
pub fn misalignment(truth: &Image, captured: &Image, weights: &[f32]) -> Option<String> {
    let pair = ImagePair::new(truth, captured, weights);
    let to_beat = (pair.edge_agreement(Alignment::IDENTITY) * MIN_GAIN).max(MIN_AGREEMENT).max(pair.biased_agreement());
    let flips = [(1.0, -1.0, "top to bottom"), (-1.0, 1.0, "left to right"), (-1.0, -1.0, "both ways")];
    let flips = flips.map(|(x, y, direction)| {
        (
            Alignment { scale: Vec2::new(x, y), ..Alignment::IDENTITY },
            format!("it looks flipped {direction}; row 0 must be the top"),
        )
    });
    let moved = pair.best_alignment();
    let alignments = flips.into_iter().chain([(moved, moved.describe())]);
    let scored = alignments.map(|(alignment, warning)| (pair.edge_agreement(alignment), warning));
    // Among equally good alignments, as with a symmetric shadow, the first is the most likely.
    let best = scored.reduce(|best, next| if next.0 > best.0 + 0.01 { next } else { best });
    best.filter(|(agreement, _)| *agreement > to_beat).map(|(_, warning)| warning)
}

/// Maps a pixel of the reference to one of the capture, about the image centre.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Alignment {
    scale: Vec2,
    shift: Vec2,
}

impl Alignment {
    const IDENTITY: Self = Self { scale: Vec2::ONE, shift: Vec2::ZERO };

    fn describe(self) -> String {
        let Vec2 { x, y } = self.shift;
        if (self.scale.x - 1.0).abs() > 0.01 {
            let scale = self.scale.x;
            format!("it looks misaligned: its shadows are {scale:.2} times their true size; check the field of view")
        } else {
            format!(
                "it looks misaligned: its shadows lie {} pixels {} and {} {} of the true ones; check the camera and \
                 the light, unless a bias moved them",
                x.abs(),
                if x < 0.0 { "left" } else { "right" },
                y.abs(),
                if y < 0.0 { "up" } else { "down" },
            )
        }
    }
}

/// The occlusion (1 − luminance) of both passes, and the pixels at which they are compared.
#[derive(Clone)]
struct ImagePair {
    size: Vec2,
    truth: Vec<f32>,
    captured: Vec<f32>,
    samples: Vec<Vec2>,
}

impl ImagePair {
    fn new(truth: &Image, captured: &Image, weights: &[f32]) -> Self {
        let darkness = |image: &Image| {
            image.rgb.iter().map(|rgb: &Vec3| 1.0 - luminance(*rgb).clamp(0.0, 1.0)).collect::<Vec<_>>()
        };
        let scored: Vec<_> = (0..weights.len()).filter(|&pixel| weights[pixel] > 0.0).collect();
        let centre = |&pixel: &usize| pixel_centre(pixel, truth.width);
        // An odd stride does not stay in the same columns of an image of even width.
        let samples = scored.iter().step_by((scored.len() / MAX_SAMPLES) | 1).map(centre).collect();
        let size = Vec2::new(truth.width as f32, truth.height as f32);
        Self { size, truth: darkness(truth), captured: darkness(captured), samples }
    }

    fn both_at(&self, at: Vec2, alignment: Alignment) -> [f32; 2] {
        let read = |darkness: &[f32], at: Vec2| {
            let at = at.clamp(Vec2::ZERO, self.size - 1.0);
            darkness[at.y as usize * self.size.x as usize + at.x as usize]
        };
        let middle = self.size / 2.0;
        [read(&self.truth, at), read(&self.captured, middle + (at - middle) * alignment.scale + alignment.shift)]
    }

    /// The correlation of the occlusions. It rises smoothly toward the right alignment, so it guides the search.
    fn area_agreement(&self, alignment: Alignment) -> f64 {
        correlation(self.samples.iter().map(|&at| self.both_at(at, alignment)))
    }

    /// The correlation of the gradients. It peaks sharply, so it tells a shifted shadow from a dilated or eroded one.
    fn edge_agreement(&self, alignment: Alignment) -> f64 {
        let slopes = |at: Vec2, step: Vec2| {
            let [ahead, behind] = [at + step, at - step].map(|at| self.both_at(at, alignment));
            [ahead[0] - behind[0], ahead[1] - behind[1]]
        };
        correlation(self.samples.iter().flat_map(|&at| [slopes(at, Vec2::X), slopes(at, Vec2::Y)]))
    }

    /// The best edge correlation with the reference dilated or eroded by a few pixels, as a depth bias would do.
    fn biased_agreement(&self) -> f64 {
        const MAX_BIAS_PIXELS: usize = 3;
        let (width, height) = (self.size.x as usize, self.size.y as usize);
        let best = parallel::map([f32::max, f32::min], |pick| {
            let mut pair = self.clone();
            let mut grow = |_| {
                let around = |at: usize, end: usize| at.saturating_sub(1)..end.min(at + 2);
                pair.truth = parallel::tabulate(pair.truth.len(), |pixel| {
                    let rows =
                        around(pixel / width, height).map(|y| &pair.truth[y * width..][around(pixel % width, width)]);
                    rows.flatten().copied().fold(pair.truth[pixel], pick)
                });
                pair.edge_agreement(Alignment::IDENTITY)
            };
            (0..MAX_BIAS_PIXELS).map(&mut grow).fold(0.0, f64::max)
        });
        best[0].max(best[1])
    }

    /// The better of a pure shift and a shift with scaling.
    fn best_alignment(&self) -> Alignment {
        let [shifted, zoomed] = [0.0, 2.0 / self.size.max_element()].map(|zoom| self.pattern_search(zoom));
        if self.edge_agreement(zoomed) > self.edge_agreement(shifted) + 0.05 { zoomed } else { shifted }
    }

    /// A coarse-to-fine pattern search (Hooke and Jeeves 1961). `zoom` is the change of scale per step of one pixel.
    fn pattern_search(&self, zoom: f32) -> Alignment {
        let moves = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z * zoom, Vec3::NEG_Z * zoom];
        let (mut alignment, mut agreement) = (Alignment::IDENTITY, self.area_agreement(Alignment::IDENTITY));
        let mut step = (self.size.max_element() / 8.0).max(1.0).log2().floor().exp2();
        while step >= 1.0 {
            let tried = |direction: &Vec3| {
                let next = Alignment {
                    scale: alignment.scale + direction.z * step,
                    shift: alignment.shift + direction.truncate() * step,
                };
                (next, self.area_agreement(next))
            };
            let tries = parallel::map(&moves, tried);
            match tries.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).filter(|best| best.1 > agreement + 1e-4) {
                Some(better) => (alignment, agreement) = better,
                None => step /= 2.0,
            }
        }
        alignment
    }
}

/// Pearson's correlation coefficient; 0 if either side is constant.
fn correlation(pairs: impl Iterator<Item = [f32; 2]>) -> f64 {
    let [count, a, b, aa, bb, ab] = pairs.fold([0.0; 6], |sums: [f64; 6], pair| {
        let [a, b] = pair.map(f64::from);
        let terms = [1.0, a, b, a * a, b * b, a * b];
        std::array::from_fn(|index| sums[index] + terms[index])
    });
    let (variance_a, variance_b) = (aa - a * a / count, bb - b * b / count);
    if variance_a.min(variance_b) > 1e-9 * count {
        (ab - a * b / count) / (variance_a * variance_b).sqrt()
    } else {
        0.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An L of shadow off the middle of a lit floor, with each pixel taken from where `source` says.
    fn letter(darkness: f32, thickness: f32, source: impl Fn(Vec2) -> Vec2) -> Image {
        let shade = |pixel: usize| {
            let at = source(Vec2::new((pixel % 96) as f32 - 47.5, (pixel / 96) as f32 - 31.5));
            let within = |low: Vec2, high: Vec2| at.cmpgt(low - thickness).all() && at.cmplt(high + thickness).all();
            let inside = within(Vec2::new(-22.0, -18.0), Vec2::new(-16.0, 6.0))
                || within(Vec2::new(-22.0, 2.0), Vec2::new(12.0, 6.0));
            Vec3::splat(if inside { 1.0 - darkness } else { 1.0 })
        };
        Image::opaque(96, 64, (0..96 * 64).map(shade).collect())
    }

    fn warning(captured: Image) -> String {
        misalignment(&letter(0.6, 2.0, |at| at), &captured, &[1.0; 96 * 64]).unwrap_or_default()
    }

    #[test]
    fn flips_shifts_and_zooms_are_named() {
        assert!(warning(letter(1.0, 2.0, |at| at * Vec2::new(1.0, -1.0))).contains("top to bottom"));
        assert!(warning(letter(1.0, 2.0, |at| at * Vec2::new(-1.0, 1.0))).contains("left to right"));
        assert!(warning(letter(1.0, 2.0, |at| at - Vec2::new(5.0, -3.0))).contains("5 pixels right and 3 up"));
        assert!(warning(letter(1.0, 2.0, |at| at / 1.25)).contains("1.25 times"));
    }

    #[test]
    fn a_shadow_that_is_only_wrong_is_not_blamed_on_the_capture() {
        for (darkness, thickness) in [(0.6, 2.0), (1.0, 2.0), (0.0, 2.0), (1.0, 3.0), (1.0, 1.0)] {
            assert_eq!(warning(letter(darkness, thickness, |at| at)), "", "{darkness} {thickness}");
        }
    }
}
