//! The storage of a film's sums.
//!
//! Most pixels of a shadow pass are in umbra or fully lit in every batch. Their sums of E then follow exactly from
//! those of E₀, and are not stored.

use crate::parallel;
use crate::scene::Pass;

/// For each of R, G, B and luminance. The shadow pass has Σ E, E₀, E², E·E₀ and E₀²; beauty has Σ L and L² of R, G and B.
pub type ChannelSums = [[f64; 5]; 4];

/// A pixel's place among the sums of E, unless it is one of these two.
const UMBRA: u32 = 0;
const LIT: u32 = u32::MAX;
/// Sums of E for one pixel.
const LIGHT: usize = 12;

#[derive(Debug, Clone)]
pub struct FilmSums {
    pass: Pass,
    /// Every pixel's sums of L, or of E₀.
    dense: Vec<f64>,
    /// Counted from 1 within the pixel's block.
    places: Vec<u32>,
    /// Each block fills its own part from the start, so the system never maps the pages of the rest.
    light: Vec<f64>,
    /// Pixels in a block.
    block: usize,
}

impl FilmSums {
    pub fn new(pixels: usize, pass: Pass) -> Self {
        let (dense, light) = (vec![0.0; pixels * 2 * channels(pass)], vec![0.0; pixels * LIGHT]);
        Self { pass, dense, places: vec![UMBRA; pixels], light, block: pixels.div_ceil(128).max(1024) }
    }

    #[inline]
    pub fn get(&self, pixel: usize) -> ChannelSums {
        let (stride, light) = (2 * channels(self.pass), &self.light[(pixel - pixel % self.block) * LIGHT..]);
        expand(self.pass, &self.dense[pixel * stride..][..stride], self.places[pixel], light)
    }

    /// Calls `change` with each pixel's index and sums.
    pub fn update(&mut self, change: &(dyn Fn(usize, &mut ChannelSums) + Sync)) {
        let (pass, block, stride) = (self.pass, self.block, 2 * channels(self.pass));
        let blocks = self.dense.chunks_mut(block * stride).zip(self.light.chunks_mut(block * LIGHT));
        parallel::for_each(
            blocks.zip(self.places.chunks_mut(block)).enumerate(),
            |(number, ((dense, light), places))| {
                let mut used = places.iter().filter(|&&place| place != UMBRA && place != LIT).count() as u32;
                for ((pixel, dense), place) in (number * block..).zip(dense.chunks_mut(stride)).zip(places) {
                    let mut sums = expand(pass, dense, *place, light);
                    change(pixel, &mut sums);
                    for (stored, &[e, u, _, _, uu]) in dense.as_chunks_mut().0.iter_mut().zip(&sums) {
                        *stored = if pass == Pass::Beauty { [e, u] } else { [u, uu] };
                    }
                    if pass == Pass::Beauty {
                        continue;
                    }
                    if *place == UMBRA || *place == LIT {
                        let implied = [UMBRA, LIT].into_iter().find(|&place| expand(pass, dense, place, light) == sums);
                        used += u32::from(implied.is_none());
                        *place = implied.unwrap_or(used);
                    }
                    if *place != UMBRA && *place != LIT {
                        let stored = light[(*place - 1) as usize * LIGHT..].as_chunks_mut().0;
                        stored.iter_mut().zip(sums).for_each(|(stored, [e, _, ee, eu, _])| *stored = [e, ee, eu]);
                    }
                }
            },
        );
    }
}

fn channels(pass: Pass) -> usize {
    if pass == Pass::Beauty { 3 } else { 4 }
}

#[inline(always)]
fn expand(pass: Pass, dense: &[f64], place: u32, light: &[f64]) -> ChannelSums {
    let mut sums = ChannelSums::default();
    for (channel, &[first, second]) in dense.as_chunks().0.iter().enumerate() {
        sums[channel] = match (pass, place) {
            (Pass::Beauty, _) => [first, second, 0.0, 0.0, 0.0],
            (_, UMBRA) => [0.0, first, 0.0, 0.0, second],
            (_, LIT) => [first, first, second, second, second],
            _ => {
                let [e, ee, eu] = light[(place - 1) as usize * LIGHT..].as_chunks().0[channel];
                [e, first, ee, eu, second]
            }
        };
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::hash;

    #[test]
    fn sums_come_back_whichever_way_a_pixel_changes() {
        let (mut sums, mut plain) = (FilmSums::new(3000, Pass::Shadow), vec![ChannelSums::default(); 3000]);
        for batch in 0..4 {
            let add = |pixel: usize, sums: &mut ChannelSums| {
                let visibility = [0.0, 0.0, 1.0, 1.0, 0.5][hash([pixel as u64, batch]) as usize % 5];
                for (channel, sums) in sums.iter_mut().enumerate() {
                    let (u, e) = ((pixel + channel) as f64, (pixel + channel) as f64 * visibility);
                    sums.iter_mut().zip([e, u, e * e, e * u, u * u]).for_each(|(sum, term)| *sum += term);
                }
            };
            sums.update(&add);
            plain.iter_mut().enumerate().for_each(|(pixel, sums)| add(pixel, sums));
            assert!((0..3000).all(|pixel| sums.get(pixel) == plain[pixel]), "after batch {batch}");
        }
    }
}
