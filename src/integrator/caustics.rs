//! Shoots a batch's photons, and adds up where they land in an order that no thread count changes.

use super::gather::{Gathers, Round};
use super::guide::Guide;
use super::photon::Volley;
use super::stage::Stage;
use crate::math::hash;
use crate::sampling::Sobol;
use crate::scene::Pass;
use glam::{DVec3, Vec3};
use rayon::prelude::*;
use std::ops::Range;

/// Photons in one job, and jobs whose splats are held at once for each thread.
const CHUNK: u32 = 512;
const CHUNKS_PER_THREAD: usize = 128;
/// The picture is added to in this many bands at once.
const BANDS: usize = 128;
/// With fewer rounds, the wavelengths that they share would tint the whole batch.
const LEAST_ROUNDS: u32 = 8;
/// When the trial saw nothing through glass, this many times fewer pixels look for it.
const UNLIKELY: u32 = 16;

pub struct Caustics {
    guide: Guide,
    /// Whether the trial saw anything through glass.
    gathers_likely: bool,
    /// The sum over the pixels of the variance that one photon has, and its cost.
    pub variance: f32,
    pub cost: f32,
}

impl Caustics {
    /// Learns where photons matter from a trial. `None` if the scene needs none.
    pub fn new(stage: &Stage, seed: u64, trials: u32) -> Option<Self> {
        let mut guide = Guide::even(stage, trials as usize)?;
        let round = Round { batch_seed: seed, index: 0, overall: 0, stride: 1, spread: 0.5 };
        let gathers = Gathers::new(stage, &round);
        let volley = Volley { stage, guide: &guide, seed, count: trials, gathers: gathers.as_ref() };
        let results = (0..trials).into_par_iter().map(|index| {
            let mut moment = 0.0;
            let (cell, work) =
                volley.shoot(index, |_, rgb| moment += if rgb.is_finite() { rgb.length_squared() / 3.0 } else { 0.0 });
            (cell, moment, work)
        });
        let results: Vec<_> = results.collect();
        let (mut moments, per_cell) = (vec![0.0; guide.cells()], trials as f32 / guide.cells() as f32);
        results.iter().for_each(|&(cell, moment, _)| moments[cell] += moment / per_cell);
        let variance = guide.learn(&moments);
        let cost =
            results.iter().map(|&(cell, _, work)| f64::from(work * guide.chance(cell) / per_cell)).sum::<f64>() as f32;
        Some(Self { guide, gathers_likely: gathers.is_some(), variance, cost })
    }

    /// Adds a batch's photons to `picture`. Returns how many splats were not finite.
    /// `report` is told each share of the work that is done, and returns false to give up.
    pub fn add_to(
        &self,
        picture: &mut [Vec3],
        stage: &Stage,
        batch: Order,
        report: &(dyn Fn(f64) -> bool + Sync),
    ) -> Option<u64> {
        let Order { seed, index, spp, photons } = batch;
        let rounds = if stage.options.pass == Pass::Beauty { (spp / 2).max(LEAST_ROUNDS) } else { 1 };
        let stride = (2 * rounds / spp).max(1) * if self.gathers_likely { 1 } else { UNLIKELY };
        let count = (photons / u64::from(rounds)).clamp(1, u32::MAX.into()) as u32;
        let (mut sums, mut discarded) = (vec![DVec3::ZERO; picture.len()], 0);
        for number in 0..rounds {
            let spread = Sobol::new(seed, number).evenly_spaced(0);
            let overall = index * u64::from(rounds) + u64::from(number);
            let gathers = Gathers::new(stage, &Round { batch_seed: seed, index: number, overall, stride, spread });
            let seed = hash([seed, number.into()]);
            let volley = Volley { stage, guide: &self.guide, seed, count, gathers: gathers.as_ref() };
            let wave = CHUNK * (CHUNKS_PER_THREAD * rayon::current_num_threads()) as u32;
            for first in (0..count).step_by(wave as usize) {
                let photons = first..count.min(first.saturating_add(wave));
                discarded += add_wave(&mut sums, &volley, photons.clone());
                report(photons.len() as f64 / f64::from(count) / f64::from(rounds)).then_some(())?;
            }
        }
        let total = f64::from(count) * f64::from(rounds);
        picture.par_iter_mut().zip(sums).for_each(|(pixel, sum)| *pixel += (sum / total).as_vec3());
        Some(discarded)
    }
}

/// The photons' part of one batch.
#[derive(Clone, Copy)]
pub struct Order {
    pub seed: u64,
    pub index: u64,
    pub spp: u32,
    pub photons: u64,
}

/// Each pixel takes its splats in the order of their photons.
fn add_wave(sums: &mut [DVec3], volley: &Volley, photons: Range<u32>) -> u64 {
    let band = sums.len().div_ceil(BANDS).next_power_of_two();
    let shift = band.ilog2();
    let chunks = (photons.clone().into_par_iter().step_by(CHUNK as usize).with_max_len(1)).map(|first| {
        let (mut splats, mut discarded) = (Vec::with_capacity(CHUNK as usize), 0);
        for index in first..photons.end.min(first.saturating_add(CHUNK)) {
            volley.shoot(
                index,
                |pixel, rgb| if rgb.is_finite() { splats.push((pixel as u32, rgb)) } else { discarded += 1 },
            );
        }
        splats.sort_by_key(|splat| splat.0 >> shift);
        (splats, discarded)
    });
    let chunks: Vec<(Vec<(u32, Vec3)>, u64)> = chunks.collect();
    sums.par_chunks_mut(band).enumerate().for_each(|(number, sums)| {
        for (splats, _) in &chunks {
            let first = splats.partition_point(|splat| (splat.0 >> shift) < number as u32);
            for (pixel, rgb) in splats[first..].iter().take_while(|splat| splat.0 >> shift == number as u32) {
                sums[*pixel as usize % band] += rgb.as_dvec3();
            }
        }
    });
    chunks.iter().map(|chunk| chunk.1).sum()
}
