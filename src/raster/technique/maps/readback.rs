//! Reads a drawn map back as images.

use super::lookup::{BilinearTap, FilterFootprint, Lookup};
use super::method::ShadowMethod;
use crate::error::Result;
use crate::images::Image;
use crate::parallel;
use crate::raster::rasterizer::ShadowMap;
use crate::raster::technique::interface::ImageSink;
use glam::{Vec2, Vec3};

/// A larger map is subsampled.
const MAX_IMAGE_SIDE: usize = 4096;

/// Passes `sink` the opaque depth, the transmittance to a receiver behind all casters, and any translucent depth.
pub fn read_back<M: ShadowMethod>(method: &M, map: &ShadowMap<M::Value>, sink: ImageSink) -> Result<()> {
    let resolution = map.projection.resolution;
    sink("depth", to_image(resolution, &|column, row| Vec3::splat(map.opaque_depth(column, row))))?;
    if method.clear().is_empty() {
        return Ok(());
    }
    let transmittance = |column: usize, row: usize| {
        let tap = [BilinearTap::new(Vec2::new(column as f32, row as f32) + 0.5, 0.0, resolution)];
        method.visibility(&Lookup::behind_all(map, FilterFootprint::Taps(&tap))).into()
    };
    sink("transmittance", to_image(resolution, &transmittance))?;
    let blocker = |column, row| Vec3::splat(map.device_depth(method.blocker_depth(map.texel(column, row))));
    let blockers = to_image(resolution, &blocker);
    if blockers.rgb.iter().any(|depth| depth.x > 0.0) { sink("translucent-depth", blockers) } else { Ok(()) }
}

fn to_image(resolution: usize, texel: &(dyn Fn(usize, usize) -> Vec3 + Sync)) -> Image {
    let step = resolution.div_ceil(MAX_IMAGE_SIDE);
    let side = resolution / step;
    Image::opaque(side, side, parallel::tabulate(side * side, |index| texel(index % side * step, index / side * step)))
}
