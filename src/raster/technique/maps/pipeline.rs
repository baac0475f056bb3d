//! The part of shadow mapping that is compiled for each method: draw one map, and filter it at its receivers.

use super::engine_pass::Transmit;
use super::lookup::{BilinearTap, FilterFootprint, Lookup, PcfKernel};
use super::method::ShadowMethod;
use super::pcss::Pcss;
use super::prefilter;
use super::readback::read_back;
use super::selection::CascadeSelection;
use super::setup::ShadowSetup;
use crate::error::Result;
use crate::parallel;
use crate::raster::cost::FragmentCounts;
use crate::raster::gbuffer::{GBufferSample, ShadingPoints};
use crate::raster::noise::gradient_noise;
use crate::raster::rasterizer::{DepthMap, FragmentStage, ShadowMap, TileMask};
use crate::raster::settings::{FilterKind, ShadowFilter};
use crate::raster::technique::interface::ImageSink;
use glam::{Vec2, Vec3};

/// The inputs for filtering one light's maps.
#[derive(Clone, Copy)]
pub struct FilterPass<'a> {
    pub setup: &'a ShadowSetup,
    pub selection: &'a CascadeSelection,
    pub points: ShadingPoints<'a>,
    pub filter: ShadowFilter,
    pub image_width: usize,
    /// What TAA adds to the rotation of the taps in this frame, in turns.
    pub jitter: f32,
    /// A further factor of each point's visibility.
    pub transmittance: Option<&'a [Vec3]>,
}

/// A [`ShadowMethod`] with its texel type erased. Dispatch is per map, not per fragment or tap.
pub trait MapPipeline: Send + Sync {
    fn texel_bytes(&self) -> usize;

    /// Draws the view with index `view` through `stage`, and adds its points' weighted occlusion to their pixels.
    fn render_view(&self, stage: &FragmentStage, view: u8, pass: FilterPass, occlusion: &mut [Vec3]) -> FragmentCounts;

    /// Draws the tiles in `mask` through `stage`, for an engine's model to `read` with its own filter.
    fn render_for_engine(
        &self,
        stage: &FragmentStage,
        mask: &TileMask,
        read: &mut dyn FnMut(&DepthMap, Transmit),
    ) -> FragmentCounts;

    /// Draws the tiles in `mask` through `stage`, and passes `sink` the map's images.
    fn read_back(&self, stage: &FragmentStage, mask: &TileMask, sink: ImageSink) -> Result<()>;
}

impl<M: ShadowMethod> MapPipeline for M {
    fn texel_bytes(&self) -> usize {
        self.bytes_per_texel()
    }

    fn render_view(&self, stage: &FragmentStage, view: u8, pass: FilterPass, occlusion: &mut [Vec3]) -> FragmentCounts {
        let mask = &pass.selection.masks[usize::from(view)];
        let (map, fragments) = draw(self, stage, mask);
        if !mask.is_empty() {
            let sampler = MapSampler { method: self, map: &map, pass, pcss: Pcss::new(pass.setup.light_size) };
            parallel::update(occlusion, |pixel, occlusion| sampler.accumulate(view, pixel, occlusion));
        }
        fragments
    }

    fn render_for_engine(
        &self,
        stage: &FragmentStage,
        mask: &TileMask,
        read: &mut dyn FnMut(&DepthMap, Transmit),
    ) -> FragmentCounts {
        let ((map, fragments), has_map) = (draw(self, stage, mask), !self.clear().is_empty());
        let transmit = |opaque: f32, point: Vec3| {
            let (projection, (position, depth)) = (&map.projection, map.projection.project(point));
            let tap = [BilinearTap::new(position, depth, projection.resolution)];
            // The engine's bias is for its depth map, so the method's own map gets a texel of it.
            let distance = projection.distance(depth) - projection.texel_width_at(point);
            self.visibility(&Lookup::filtered(&map, FilterFootprint::Taps(&tap), opaque, distance)).into()
        };
        read(&map.depth_map(), &|opaque, point| if has_map { transmit(opaque, point) } else { Vec3::splat(opaque) });
        fragments
    }

    fn read_back(&self, stage: &FragmentStage, mask: &TileMask, sink: ImageSink) -> Result<()> {
        read_back(self, &draw(self, stage, mask).0, sink)
    }
}

fn draw<M: ShadowMethod>(method: &M, stage: &FragmentStage, mask: &TileMask) -> (ShadowMap<M::Value>, FragmentCounts) {
    stage.draw(mask, method.clear(), |texel, fragment| method.blend(texel, fragment))
}

struct MapSampler<'a, M: ShadowMethod> {
    method: &'a M,
    map: &'a ShadowMap<M::Value>,
    pass: FilterPass<'a>,
    pcss: Pcss,
}

impl<M: ShadowMethod> MapSampler<'_, M> {
    /// Adds the weighted occlusion of those points of `pixel` that selected `view`.
    #[inline]
    fn accumulate(&self, view: u8, pixel: usize, occlusion: &mut Vec3) {
        let FilterPass { setup, selection, points, image_width, transmittance, jitter, .. } = self.pass;
        let indices = pixel * points.per_pixel..(pixel + 1) * points.per_pixel;
        let mut rotation = None;
        for index in indices.filter(|&index| selection.views[index] == Some(view)) {
            let sample = &points.samples[index];
            let visibility = self.visibility(sample, || {
                *rotation.get_or_insert_with(|| tap_rotation(points.image_pixel(pixel), image_width, jitter))
            });
            let visibility = transmittance.map_or(visibility, |transmittance| visibility * transmittance[index]);
            *occlusion += (1.0 - visibility) * (points.weights[index] * setup.strength(sample.position));
        }
    }

    #[inline]
    fn visibility(&self, sample: &GBufferSample, rotation: impl FnOnce() -> Vec2) -> Vec3 {
        let (projection, ShadowFilter { kind, kernel, .. }) = (&self.map.projection, self.pass.filter);
        let local = projection.to_view(sample.position);
        let (position, depth, resolution) =
            (projection.to_texels(local), projection.device_depth(local.z), projection.resolution);
        let filtered =
            |footprint: FilterFootprint| self.method.visibility(&Lookup::new(self.map, footprint, local.z)).into();
        let hard = || filtered(FilterFootprint::Taps(&[BilinearTap::new(position, depth, resolution)]));
        match kind {
            FilterKind::Hard => hard(),
            FilterKind::Pcf => filtered(FilterFootprint::Kernel(&PcfKernel::new(position, depth, resolution, kernel))),
            FilterKind::Prefiltered(kind) => {
                let opaque = prefilter::visibility(kind, &self.pass.filter, &self.map.depth_map(), position, local.z);
                let kernel = PcfKernel::new(position, depth, resolution, kernel);
                self.method
                    .visibility(&Lookup::filtered(self.map, FilterFootprint::Kernel(&kernel), opaque, local.z))
                    .into()
            }
            FilterKind::Pcss => {
                match self.pcss.taps(self.method, self.map, (local, sample.geometric_normal()), rotation()) {
                    Some(taps) => filtered(FilterFootprint::Taps(&taps)),
                    None => hard(),
                }
            }
        }
    }
}

/// As in engines, a disc of taps is rotated for each pixel, so more sub-pixel samples do not hide its noise.
fn tap_rotation(pixel: usize, image_width: usize, jitter: f32) -> Vec2 {
    Vec2::from_angle(std::f32::consts::TAU * (gradient_noise([pixel % image_width, pixel / image_width]) + jitter))
}
