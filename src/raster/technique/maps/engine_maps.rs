//! An engine's own fit, bias and filter for one light, in place of the generic ones.

use crate::raster::rasterizer::{DepthMap, ShadowView, cube_face};
use crate::raster::technique::context::RasterContext;
use glam::Vec3;

/// The maps of the light with this index. `None` if the engine would draw none.
pub type EngineModel = fn(&RasterContext, usize) -> Option<EngineMaps>;

pub struct EngineMaps {
    pub views: Vec<ShadowView>,
    pub selector: MapSelector,
    pub shader: Box<dyn ShadowShader>,
    /// The texture reads of one lookup.
    pub taps: usize,
}

/// The receiver's side of an engine's shadows.
pub trait ShadowShader: Sync {
    /// The point that is looked up for a receiver with this vertex normal, after any normal offset.
    fn offset(&self, _view: usize, position: Vec3, _normal: Vec3) -> Vec3 {
        position
    }

    fn visibility(&self, view: usize, map: &DepthMap, lookup: &ReceiverLookup) -> f32;
}

pub struct ReceiverLookup {
    pub position: Vec3,
    /// From [`ShadowShader::offset`].
    pub offset: Vec3,
    /// Its column and row in the image.
    pub pixel: [usize; 2],
    /// What TAA adds to any noise in this frame.
    pub jitter: f32,
}

pub enum MapSelector {
    /// The only map, for the points within it.
    Single,
    /// Six faces, in the order +X, −X, +Y, −Y, +Z, −Z.
    Cube,
    /// By depth from the camera, which the plane `depth` gives.
    Cascades { depth: glam::Vec4, ranges: Vec<CascadeRange>, strength: Box<dyn Fn(f32) -> f32 + Sync> },
}

/// A cascade serves depths up to `end`, and blends into the next from `blend_start` on.
#[derive(Clone, Copy)]
pub struct CascadeRange {
    pub blend_start: f32,
    pub end: f32,
}

impl EngineMaps {
    /// The first view that `point` reads, its weight, and the weight of the next view.
    #[inline]
    pub fn select(&self, point: Vec3) -> Option<(usize, [f32; 2])> {
        let projection = &self.views[0].projection;
        match &self.selector {
            MapSelector::Single => projection.covers(point).then_some((0, [1.0, 0.0])),
            MapSelector::Cube => cube_face(point - projection.origin).map(|face| (face, [1.0, 0.0])),
            MapSelector::Cascades { depth, ranges, strength } => {
                let depth = depth.dot(point.extend(1.0));
                let index = ranges.iter().position(|range| depth < range.end)?;
                let (CascadeRange { blend_start, end }, strength) = (ranges[index], strength(depth));
                let is_blended = depth > blend_start && index + 1 < ranges.len();
                let next = if is_blended { (depth - blend_start) / (end - blend_start) } else { 0.0 };
                (strength > 0.0).then_some((index, [strength * (1.0 - next), strength * next]))
            }
        }
    }
}
