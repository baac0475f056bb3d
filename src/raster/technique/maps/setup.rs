//! The shadow maps of one light, and which of them covers a point.

use super::engine_maps::EngineMaps;
use crate::raster::rasterizer::{ShadowView, cube_face};
use crate::raster::settings::Fade;
use glam::Vec3;

pub struct ShadowSetup {
    pub kind: MapKind,
    pub views: Vec<ShadowView>,
    /// The tangent of a sun's angular radius, or a lamp's radius.
    pub light_size: f32,
    pub fade: Option<DistanceFade>,
}

pub enum MapKind {
    /// A sun's single map. Receivers within `margin` texels of its edge get no shadow.
    Orthographic { margin: f32 },
    /// A sun's cascades, each with the bounding sphere of its slice of the view frustum.
    Cascades(Vec<CascadeSphere>),
    /// A spot light's single perspective map.
    Spot,
    /// Six faces, in the order +X, −X, +Y, −Y, +Z, −Z.
    Cube,
    /// As an engine's model fits them.
    Engine(EngineMaps),
}

#[derive(Debug, Clone, Copy)]
pub struct CascadeSphere {
    pub centre: Vec3,
    pub radius: f32,
}

#[derive(Debug, Clone, Copy)]
pub struct DistanceFade {
    pub curve: Fade,
    pub camera: Vec3,
    pub shadow_distance: f32,
}

impl ShadowSetup {
    /// The index of the first view that covers `point`.
    #[inline]
    pub fn select_view(&self, point: Vec3) -> Option<usize> {
        let projection = &self.views[0].projection;
        let single = |margin| projection.contains(projection.to_view(point), margin).then_some(0);
        match &self.kind {
            MapKind::Orthographic { margin } => single(*margin),
            MapKind::Spot => single(0.0),
            MapKind::Engine(maps) => maps.select(point).map(|(view, _)| view),
            MapKind::Cascades(spheres) => {
                spheres.iter().position(|sphere| point.distance_squared(sphere.centre) <= sphere.radius * sphere.radius)
            }
            MapKind::Cube => cube_face(point - projection.origin),
        }
    }

    /// The shadow's strength at `point`, which fades to 0 at the shadow distance.
    #[inline]
    pub fn strength(&self, point: Vec3) -> f32 {
        self.fade.map_or(1.0, |fade| fade.curve.strength(point.distance_squared(fade.camera), fade.shadow_distance))
    }
}
