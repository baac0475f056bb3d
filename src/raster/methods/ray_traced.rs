//! `ray-traced`: a few straight shadow rays per pixel, each attenuated by the surfaces that it crosses.

use super::entry::{Constructor, MethodEntry, MethodInput};
use super::tune_space::{Knob, TuneSpace};
use crate::raster::options::{IntRange, OptionKey};
use crate::raster::pipeline_options::{FPS, MAX_LAMPS, SLICES, TAA};
use crate::raster::technique::{RayTechnique, Technique};
use std::sync::Arc;

pub const METHOD: MethodEntry = MethodEntry {
    options: &[&SAMPLES, &SLICES, &MAX_LAMPS, &TAA, &FPS],
    tune_space: || TuneSpace {
        less_work: SAMPLES.each(&[1]),
        ..TuneSpace::new(vec![Knob::of(SAMPLES.each(&[1, 2, 16]))])
    },
    ..MethodEntry::new(
        "ray-traced",
        "attenuates a few straight shadow rays per pixel",
        Constructor::Technique { build, draws_maps: false },
    )
};

const SAMPLES: OptionKey<IntRange> = OptionKey::new("samples", IntRange(1, 4096), 4, "shadow rays per pixel and light");

fn build(input: MethodInput) -> Arc<dyn Technique> {
    Arc::new(RayTechnique { samples: input.options.get(&SAMPLES) })
}
