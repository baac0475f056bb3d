//! The traits that every real-time method is reached through.

use super::context::RasterContext;
use crate::error::Result;
use crate::images::Image;
use crate::raster::cost::Cost;
use crate::raster::gbuffer::{GBuffer, GBufferSample, ReceiverBounds, ShadingPoints};
use glam::Vec3;
use serde::Serialize;

/// A method with its options, independent of any scene.
pub trait Technique: Send + Sync {
    /// The bytes that it adds to each texel of the depth map. `None` if it draws no shadow maps.
    fn own_texel_bytes(&self) -> Option<usize>;

    /// A lower bound on its memory and passes, without drawing anything.
    fn least_cost(&self, _context: &RasterContext) -> Cost {
        Cost::default()
    }

    /// Does the work that all lights share.
    fn prepare<'a>(&'a self, context: &'a RasterContext<'a>) -> Box<dyn ShadowRenderer + 'a>;
}

/// A technique prepared for one scene. It takes the lights in turn, and accumulates their cost.
pub trait ShadowRenderer {
    /// For each pixel, the sum over its `points` of weight × (1 − visibility) toward the light with index `light`.
    /// Shadow maps are fitted to `bounds`.
    fn occlusion(&mut self, light: usize, points: ShadingPoints, bounds: &ReceiverBounds) -> Vec<Vec3>;

    /// The work of the lights so far, and the memory of all lights.
    fn cost(&self) -> Cost;

    /// A warning about the lights so far.
    fn warning(&self) -> Option<String> {
        None
    }

    /// Passes `sink` an image of each of its maps. `shadow` is its shadow pass over `gbuffer`.
    fn debug_views(&self, _gbuffer: &GBuffer, _shadow: &Image, _sink: ImageSink) -> Result<Vec<MapInfo>> {
        Ok(Vec::new())
    }

    /// The maps of one light, fitted to `bounds`. `None` unless they are the generic pipeline's.
    fn light_maps(&self, _light: usize, _bounds: &ReceiverBounds, _: &[GBufferSample]) -> Option<Result<LightMaps>> {
        None
    }
}

/// A light's shadow maps, for a technique outside the crate to filter.
pub struct LightMaps {
    /// None if the light casts no shadow in view.
    pub maps: Vec<MapArrays>,
    /// For each of the G-buffer's samples, the map that it reads, or −1.
    pub selection: Vec<i8>,
    /// For each sample, the shadow's strength after any fade.
    pub strength: Vec<f32>,
}

/// One cascade, spot map or cube face.
pub struct MapArrays {
    /// Its name and projection.
    pub info: MapInfo,
    /// Rows of the matrix from the world to the homogeneous column, row and device depth.
    pub matrix: [[f64; 4]; 4],
    /// The opaque casters' device depth.
    pub depth: Vec<f32>,
    /// Where each texel's translucent fragments begin, and then where the last one's end.
    pub offsets: Vec<u32>,
    /// Each one's distance from the light and RGB transmittance, nearest first within its texel.
    pub fragments: Vec<[f32; 4]>,
}

/// Receives an image and its name.
pub type ImageSink<'a> = &'a mut dyn FnMut(&str, Image) -> Result<()>;

/// The projection of one shadow map, in world space.
#[derive(Debug, Serialize)]
pub struct MapInfo {
    pub name: String,
    pub resolution: usize,
    pub perspective: bool,
    pub origin: [f64; 3],
    /// Right, down, and away from the light.
    pub axes: [[f32; 3]; 3],
    /// In metres; in perspective, at one metre from the light.
    pub width: f32,
    pub near: f32,
    pub far: f32,
}
