//! Draws and filters one light's maps as an engine's model says.

use super::engine_maps::{EngineMaps, MapSelector, ReceiverLookup};
use super::selection::{SelectionStats, select_each};
use crate::parallel;
use crate::raster::gbuffer::ShadingPoints;
use crate::raster::rasterizer::{DepthMap, TileMask};
use glam::{Vec2, Vec3};

/// A method's visibility, given that of the opaque depth map and the point that is looked up.
pub type Transmit<'a> = &'a (dyn Fn(f32, Vec3) -> Vec3 + Sync);

pub struct EnginePass<'a> {
    maps: &'a EngineMaps,
    points: ShadingPoints<'a>,
    /// For each point, what [`EngineMaps::select`] gives.
    selected: Vec<Option<(u8, [f32; 2])>>,
    pub masks: Vec<TileMask>,
    pub stats: SelectionStats,
}

impl<'a> EnginePass<'a> {
    pub fn new(maps: &'a EngineMaps, points: ShadingPoints<'a>) -> Self {
        let masks: Vec<_> = maps.views.iter().map(|view| TileMask::new(view.projection.resolution)).collect();
        let is_cascaded = matches!(maps.selector, MapSelector::Cascades { .. });
        let (selected, stats) = select_each(points, |sample| {
            let offset = |view| maps.shader.offset(view, sample.position, sample.shading_normal());
            let (first, shares) = maps.select(if is_cascaded { sample.position } else { offset(0) })?;
            for (view, mask) in masks.iter().enumerate().skip(first).take(1 + usize::from(shares[1] > 0.0)) {
                let texel = maps.views[view].projection.project(offset(view)).0;
                // Engines' rotated discs reach farther than the fixed filters.
                for corner in [Vec2::ONE, Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::new(-1.0, 1.0)] {
                    mask.mark_around(texel + 4.0 * corner);
                }
            }
            Some(((first as u8, shares), maps.views[first].projection.texel_width_at(sample.position)))
        });
        Self { maps, points, selected, masks, stats }
    }

    /// Adds to each pixel the weighted occlusion of its points that read `view`, whose depths are `map`.
    pub fn filter(&self, view: usize, (map, transmit): (&DepthMap, Transmit), frame: (usize, f32), sums: &mut [Vec3]) {
        let (points, (image_width, jitter)) = (self.points, frame);
        parallel::update(sums, |pixel, occlusion| {
            for index in pixel * points.per_pixel..(pixel + 1) * points.per_pixel {
                let share = |(first, shares): (u8, [f32; 2])| shares.get(view.checked_sub(first.into())?).copied();
                let Some(share) = self.selected[index].and_then(share).filter(|&share| share > 0.0) else { continue };
                let (sample, pixel) = (&points.samples[index], points.image_pixel(pixel));
                let offset = self.maps.shader.offset(view, sample.position, sample.shading_normal());
                let pixel = [pixel % image_width, pixel / image_width];
                let lookup = ReceiverLookup { position: sample.position, offset, pixel, jitter };
                let visibility = transmit(self.maps.shader.visibility(view, map, &lookup), offset);
                *occlusion += (1.0 - visibility) * (share * points.weights[index]);
            }
        });
    }
}
