//! Assigns each of a light's receivers to a cascade or cube face, and marks the tiles that it will read.

use super::setup::ShadowSetup;
use crate::parallel;
use crate::raster::gbuffer::{GBufferSample, ShadingPoints};
use crate::raster::rasterizer::TileMask;
use crate::raster::settings::FilterKind;

pub struct CascadeSelection {
    /// For each shading point, the index of the view that it reads.
    pub views: Vec<Option<u8>>,
    /// One for each view.
    pub masks: Vec<TileMask>,
    pub stats: SelectionStats,
}

/// Counts over the lit shading points.
#[derive(Debug, Clone, Copy, Default)]
pub struct SelectionStats {
    /// The points that read a map.
    pub covered: u64,
    /// The points that no map covers.
    pub uncovered: u64,
    /// The sum over covered points of the texel width there, in metres.
    pub texel_sum: f64,
}

impl SelectionStats {
    pub fn plus(self, other: Self) -> Self {
        let texel_sum = self.texel_sum + other.texel_sum;
        Self { covered: self.covered + other.covered, uncovered: self.uncovered + other.uncovered, texel_sum }
    }
}

/// What each lit point reads. `select` gives that and the texel width there, or `None` if no map covers the point.
pub fn select_each<T: Copy + Send>(
    points: ShadingPoints,
    select: impl Fn(&GBufferSample) -> Option<(T, f32)> + Sync,
) -> (Vec<Option<T>>, SelectionStats) {
    const CHUNK: usize = 8192;
    let mut selected = vec![None; points.samples.len()];
    let chunks = selected.chunks_mut(CHUNK).zip(points.samples.chunks(CHUNK)).zip(points.weights.chunks(CHUNK));
    let stats = parallel::map(chunks, |((selected, samples), weights)| {
        let mut stats = SelectionStats::default();
        for ((selected, sample), _) in selected.iter_mut().zip(samples).zip(weights).filter(|(_, it)| **it > 0.0) {
            let Some((choice, texel_width)) = select(sample) else {
                stats.uncovered += 1;
                continue;
            };
            *selected = Some(choice);
            stats.covered += 1;
            stats.texel_sum += f64::from(texel_width);
        }
        stats
    });
    (selected, stats.into_iter().fold(SelectionStats::default(), SelectionStats::plus))
}

impl CascadeSelection {
    pub fn new(setup: &ShadowSetup, points: ShadingPoints, filter: FilterKind) -> Self {
        let masks: Vec<_> = setup.views.iter().map(|view| TileMask::new(view.projection.resolution)).collect();
        let (views, stats) = select_each(points, |sample| {
            let view = setup.select_view(sample.position).filter(|_| setup.strength(sample.position) > 0.0)?;
            let projection = &setup.views[view].projection;
            let local = projection.to_view(sample.position);
            masks[view].mark_around(projection.to_texels(local));
            Some((view as u8, projection.texel_width(local.z)))
        });
        // A PCSS penumbra has no fixed width, so it may read any tile.
        if filter == FilterKind::Pcss && setup.light_size > 0.0 {
            masks.iter().filter(|mask| !mask.is_empty()).for_each(TileMask::mark_all);
        }
        Self { views, masks, stats }
    }
}
