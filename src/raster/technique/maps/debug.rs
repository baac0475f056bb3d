//! What a frame debugger would show of a light: its maps' projections, and which map each pixel reads.

use super::setup::ShadowSetup;
use crate::images::Image;
use crate::math::luminance;
use crate::parallel;
use crate::raster::gbuffer::{GBuffer, GBufferSample};
use crate::raster::rasterizer::LightProjection;
use crate::raster::technique::interface::MapInfo;
use crate::scene::Scene;
use glam::Vec3;

/// One for each cascade or cube face.
const TINTS: [[f32; 3]; 6] =
    [[1.0, 0.3, 0.25], [0.3, 1.0, 0.3], [0.25, 0.45, 1.0], [1.0, 0.9, 0.2], [1.0, 0.3, 1.0], [0.2, 0.95, 1.0]];

pub fn map_info(name: String, projection: &LightProjection, scene: &Scene) -> MapInfo {
    let LightProjection { origin, axes, perspective, resolution, scale, near, far, .. } = *projection;
    let (origin, axes) = ((scene.origin() + origin.as_dvec3()).into(), axes.transpose().to_cols_array_2d());
    MapInfo { name, resolution, perspective, origin, axes, width: resolution as f32 / scale, near, far }
}

/// The shadow pass in grey, tinted by the map that each point reads. The tint fades with the shadow's strength.
pub fn selection_view(setup: &ShadowSetup, gbuffer: &GBuffer, shadow: &Image) -> Image {
    let tint = |sample: &GBufferSample| match (sample.object(), setup.select_view(sample.position)) {
        (None, _) => Vec3::ZERO,
        (_, None) => Vec3::ONE,
        (_, Some(view)) => Vec3::ONE.lerp(TINTS[view].into(), setup.strength(sample.position)),
    };
    let spp = gbuffer.spp() as usize;
    let rgb = parallel::tabulate(shadow.rgb.len(), |pixel| {
        let tint = gbuffer.samples[pixel * spp..][..spp].iter().map(tint).sum::<Vec3>() / spp as f32;
        tint * (0.1 + 0.7 * luminance(shadow.rgb[pixel]) * shadow.alpha[pixel])
    });
    Image::opaque(shadow.width, shadow.height, rgb)
}
