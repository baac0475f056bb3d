//! `voxel`: translucent casters as a grid of extinction, which is cone-traced toward the light (Crassin et al. 2011).

use super::entry::{Constructor, MethodEntry, MethodInput};
use super::tune_space::{Knob, TuneSpace};
use crate::limits;
use crate::raster::options::{IntRange, OneOf, OptionKey};
use crate::raster::technique::{MarchMode, Technique, VoxelTechnique};
use std::sync::Arc;

pub const METHOD: MethodEntry = MethodEntry {
    options: &[&GRID, &MARCH],
    tune_space: || TuneSpace {
        less_memory: GRID.each(&[64, 32]),
        ..TuneSpace::new(vec![Knob::of(vec![GRID.set(32), GRID.set(64), MARCH.set(MarchMode::Ray)])])
    },
    ..MethodEntry::new(
        "voxel",
        "adds extinction to a voxel grid, which is marched toward the light",
        Constructor::Technique { build, draws_maps: true },
    )
};

const GRID: OptionKey<IntRange> =
    OptionKey::new("grid", IntRange(8, limits::VOXEL_SIDE), 128, "voxels along the grid's longest side");
const MARCH: OptionKey<OneOf<MarchMode>> = OptionKey::new(
    "march",
    OneOf(&[("cone", MarchMode::Cone), ("ray", MarchMode::Ray)]),
    MarchMode::Cone,
    "cone tracing through the mips, or ray marching the finest",
);

fn build(MethodInput { options, .. }: MethodInput) -> Arc<dyn Technique> {
    Arc::new(VoxelTechnique::new(options.get(&GRID), options.get(&MARCH)))
}
