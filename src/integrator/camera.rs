//! Renders the camera's samples, tile by tile and sixteen at a time.

use super::draws::{Draws, Palette};
use super::sample::{Follows, Sample};
use super::stage::Stage;
use super::tally::{HIT_COST, Part, Pixel, Tally};
use super::{beauty, shadow};
use crate::accel::PACKET;
use crate::math::hash;
use crate::scene::Pass;
use arrayvec::ArrayVec;
use glam::Vec2;
use rayon::prelude::*;

const TILE: usize = 8;

/// One pass over the picture.
pub struct Sweep<'a> {
    pub seed: u64,
    pub palette: Palette,
    /// A pixel's samples, and how many paths bounce; both above 0.
    pub counts: &'a (dyn Fn(usize) -> [u32; 2] + Sync),
    /// Told how many more pixels are done; returns false to give up.
    pub report: &'a (dyn Fn(usize) -> bool + Sync),
}

/// Each pixel's mean, and how many samples were not finite. `None` if it was given up.
pub fn render(stage: &Stage, sweep: &Sweep) -> Option<(Vec<Pixel>, u64)> {
    let view = stage.scene.sensor();
    let across = view.width.div_ceil(TILE);
    let tiles = (0..across * view.height.div_ceil(TILE)).into_par_iter().with_max_len(1).map(|tile| {
        let (left, top) = (tile % across * TILE, tile / across * TILE);
        let done = render_tile(stage, sweep, left, top);
        (sweep.report)(TILE.min(view.width - left) * TILE.min(view.height - top)).then_some(done)
    });
    let tiles: Vec<_> = tiles.collect::<Option<_>>()?;
    let pixels = (0..view.pixel_count()).into_par_iter().map(|pixel| {
        let (x, y) = (pixel % view.width, pixel / view.width);
        tiles[y / TILE * across + x / TILE].0[y % TILE * TILE + x % TILE]
    });
    Some((pixels.collect(), tiles.iter().map(|tile| tile.1).sum()))
}

fn render_tile(stage: &Stage, sweep: &Sweep, left: usize, top: usize) -> (Vec<Pixel>, u64) {
    let view = stage.scene.sensor();
    let trace = if stage.options.pass == Pass::Shadow { shadow::trace } else { beauty::trace };
    let mut tally = Tally::new(stage.options.pass, TILE * TILE, hash([sweep.seed, left as u64, top as u64]));
    let (mut rays, mut samples) = (ArrayVec::<_, PACKET>::new(), ArrayVec::<_, PACKET>::new());
    // In Z order, so that pixels that share a packet lie close together.
    let even_bits = |bits: usize| bits & 1 | bits >> 1 & 2 | bits >> 2 & 4;
    let places = (0..TILE * TILE).map(|index| [even_bits(index), even_bits(index >> 1)]);
    let places = places.filter(|[x, y]| left + x < view.width && top + y < view.height);
    for [x, y] in places.clone() {
        let pixel = (top + y) * view.width + left + x;
        let ([count, bouncing], seed) = ((sweep.counts)(pixel), hash([sweep.seed, pixel as u64]));
        let splits = bouncing >= 2 * count;
        let bounces = if splits { (bouncing / count) as f32 } else { bouncing.min(count) as f32 / count as f32 };
        for index in 0..count {
            let mut draws = Draws::new(seed, index);
            let (within, light_point) = draws.start();
            rays.push(view.ray(Vec2::new((left + x) as f32, (top + y) as f32) + within));
            let (wavelengths, hero) = draws.wavelengths(sweep.palette);
            let follows = if index < bouncing && !splits { Follows::Any } else { Follows::Sharp };
            samples.push(Sample { pixel: y * TILE + x, draws, wavelengths, hero, light_point, follows, bounces });
            if rays.is_full() {
                trace(stage, &rays, &mut samples, &mut tally);
                rays.clear();
                samples.clear();
            }
        }
    }
    trace(stage, &rays, &mut samples, &mut tally);
    tally.finish();
    for [x, y] in places {
        let (sums, count) =
            (&mut tally.pixels[y * TILE + x], (sweep.counts)((top + y) * view.width + left + x)[0] as f32);
        (sums.light, sums.work) = (sums.light.map(|light| light / count), sums.work.map(|work| work / count));
        sums.unshadowed /= count;
        sums.work[Part::Direct as usize] += HIT_COST;
    }
    (tally.pixels, tally.discarded)
}
