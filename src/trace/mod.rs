//! The reference: spectral light transport, in independent batches.

use crate::progress::Progress;
use crate::scene::{Pass, Scene};
use glam::Vec3;

/// What the reference computes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Options {
    pub pass: Pass,
    pub seed: u64,
    /// If false, light only goes straight.
    pub refraction: bool,
    /// If false, RGB triples multiply in place of spectra.
    pub spectral: bool,
}

/// One independent estimate of every pixel.
pub struct Batch {
    /// Radiance in the beauty pass; E in the shadow pass.
    pub light: Vec<Vec3>,
    /// E₀ in the shadow pass; else empty.
    pub unshadowed: Vec<Vec3>,
    /// Samples left out because they were not finite.
    pub discarded: u64,
}

pub struct Tracer<'a> {
    scene: &'a Scene,
}

impl<'a> Tracer<'a> {
    /// Plans batches of about `batch_spp` samples a pixel from a short pilot render.
    /// The plan is a pure function of the arguments.
    pub fn new(scene: &'a Scene, _options: Options, _batch_spp: u32) -> Self {
        Self { scene }
    }

    /// Batch number `index`, with the work of `spp` samples a pixel: a pure function of the plan and these two.
    /// It advances `progress` by `spp` × pixels in all. `None` if that cancels it.
    pub fn batch(&self, _index: u64, _spp: u32, _progress: &dyn Progress) -> Option<Batch> {
        todo!()
    }
}
