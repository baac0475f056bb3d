//! Multiplies the opaque shadow maps' visibility by the transmittance of one voxel grid, which all lights share.

use super::volume::{MarchMode, VoxelVolume};
use crate::error::Result;
use crate::images::Image;
use crate::raster::cost::Cost;
use crate::raster::gbuffer::{GBuffer, ReceiverBounds, ShadingPoints};
use crate::raster::rasterizer::Casting;
use crate::raster::technique::context::RasterContext;
use crate::raster::technique::interface::{ImageSink, MapInfo, ShadowRenderer, Technique};
use crate::raster::technique::maps::{MapMethod, MapRenderer, MapTechnique};
use glam::Vec3;

pub struct VoxelTechnique {
    opaque_maps: MapTechnique,
    /// Voxels along the grid's longest side.
    resolution: usize,
    march: MarchMode,
}

impl VoxelTechnique {
    pub fn new(resolution: usize, march: MarchMode) -> Self {
        Self { opaque_maps: MapTechnique::uniform(MapMethod::depth_only(Casting::Nothing)), resolution, march }
    }
}

impl Technique for VoxelTechnique {
    fn own_texel_bytes(&self) -> Option<usize> {
        self.opaque_maps.own_texel_bytes()
    }

    fn least_cost(&self, context: &RasterContext) -> Cost {
        self.opaque_maps.least_cost(context)
    }

    fn prepare<'a>(&'a self, context: &'a RasterContext<'a>) -> Box<dyn ShadowRenderer + 'a> {
        let maps = MapRenderer::new(&self.opaque_maps, context);
        match VoxelVolume::new(context, self.resolution, self.march) {
            Some(volume) => Box::new(VoxelRenderer { maps, volume }),
            None => Box::new(maps),
        }
    }
}

struct VoxelRenderer<'a> {
    maps: MapRenderer<'a>,
    volume: VoxelVolume,
}

impl ShadowRenderer for VoxelRenderer<'_> {
    fn occlusion(&mut self, light: usize, points: ShadingPoints, bounds: &ReceiverBounds) -> Vec<Vec3> {
        self.maps.attenuated_occlusion(light, points, bounds, &|setup| Some(self.volume.attenuation(setup, points)))
    }

    fn cost(&self) -> Cost {
        let mut cost = self.maps.cost();
        cost.bytes += self.volume.bytes();
        cost.translucent_bytes += self.volume.bytes();
        cost.passes += 1;
        cost.fragments.blended += self.volume.fragments;
        cost
    }

    fn warning(&self) -> Option<String> {
        self.maps.warning()
    }

    fn debug_views(&self, gbuffer: &GBuffer, shadow: &Image, sink: ImageSink) -> Result<Vec<MapInfo>> {
        sink("voxels", self.volume.top_view())?;
        self.maps.debug_views(gbuffer, shadow, sink)
    }
}
