//! Assigns each of a light's receivers to a cascade or cube face, and marks the tiles that it will read.

use super::setup::ShadowSetup;
use crate::parallel;
use crate::raster::gbuffer::ShadingPoints;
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

impl CascadeSelection {
    pub fn new(setup: &ShadowSetup, points: ShadingPoints, filter: FilterKind) -> Self {
        const CHUNK: usize = 8192;
        let masks: Vec<_> = setup.views.iter().map(|view| TileMask::new(view.projection.resolution)).collect();
        let mut views = vec![None; points.samples.len()];
        let chunks = views.chunks_mut(CHUNK).zip(points.samples.chunks(CHUNK)).zip(points.weights.chunks(CHUNK));
        let stats = parallel::map(chunks, |((views, samples), weights)| {
            let mut stats = SelectionStats::default();
            for ((selected, sample), _) in views.iter_mut().zip(samples).zip(weights).filter(|(_, it)| **it > 0.0) {
                let position = sample.position;
                let Some(view) = setup.select_view(position).filter(|_| setup.strength(position) > 0.0) else {
                    stats.uncovered += 1;
                    continue;
                };
                let projection = &setup.views[view].projection;
                let local = projection.to_view(position);
                masks[view].mark_around(projection.to_texels(local));
                *selected = Some(view as u8);
                stats.covered += 1;
                stats.texel_sum += f64::from(projection.texel_width(local.z));
            }
            stats
        });
        // A PCSS penumbra has no fixed width, so it may read any tile.
        if filter == FilterKind::Pcss && setup.light_size > 0.0 {
            masks.iter().filter(|mask| !mask.is_empty()).for_each(TileMask::mark_all);
        }
        Self { views, masks, stats: stats.into_iter().fold(SelectionStats::default(), SelectionStats::plus) }
    }
}
