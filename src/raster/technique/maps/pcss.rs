//! Percentage-closer soft shadows (Fernando 2005): a blocker search, then a filter as wide as the estimated penumbra.

use super::lookup::BilinearTap;
use super::method::ShadowMethod;
use crate::raster::rasterizer::ShadowMap;
use crate::raster::settings::ShadowFilter;
use glam::{Vec2, Vec3};

const SEARCH_TAPS: usize = ShadowFilter::BLOCKER_SEARCH_TAPS;
const FILTER_TAPS: usize = ShadowFilter::PENUMBRA_TAPS;

pub struct Pcss {
    /// The tangent of a sun's angular radius, or a lamp's radius.
    light_size: f32,
    search: [Vec2; SEARCH_TAPS],
    disc: [Vec2; FILTER_TAPS],
}

/// A golden-angle spiral in the unit disc (Vogel 1979). With `start` 0, its first point is the centre.
fn spiral<const N: usize>(start: f32) -> [Vec2; N] {
    const GOLDEN_ANGLE: f32 = 2.399_963;
    std::array::from_fn(|i| {
        Vec2::from_angle(i as f32 * GOLDEN_ANGLE) * ((i as f32 + start) / (N as f32 - 1.0 + 2.0 * start)).sqrt()
    })
}

impl Pcss {
    pub fn new(light_size: f32) -> Self {
        Self { light_size, search: spiral(0.0), disc: spiral(0.5) }
    }

    /// The taps for a receiver at the view-space point `local`, rotated by the unit vector `rotation`.
    /// `None` if no blocker gives it a penumbra.
    #[inline]
    pub fn taps<M: ShadowMethod>(
        &self,
        method: &M,
        map: &ShadowMap<M::Value>,
        (local, normal): (Vec3, Vec3),
        rotation: Vec2,
    ) -> Option<[BilinearTap; FILTER_TAPS]> {
        let (projection, resolution) = (&map.projection, map.projection.resolution as f32);
        let radius = |blocker: f32| {
            let metres = self.light_size * (local.z - blocker) / if projection.perspective { blocker } else { 1.0 };
            (metres / projection.texel_width(local.z)).min(resolution / 4.0)
        };
        let search_radius = Some(radius(projection.near)).filter(|&search_radius| search_radius > 0.0)?;
        let (centre, depth) = (projection.to_texels(local), projection.device_depth(local.z));
        let gradient = projection.depth_gradient(local, normal);
        let on_plane = |offset: Vec2| {
            let position = (centre + offset).max(Vec2::splat(0.5)).min(Vec2::splat(resolution - 0.5));
            (position, depth + gradient.dot(position - centre))
        };
        let (mut sum, mut count) = (0.0, 0.0);
        for (position, plane) in self.search.iter().map(|&offset| on_plane(rotation.rotate(offset) * search_radius)) {
            if let Some(blocker) = nearest_blocker(method, map, position, plane.max(depth)) {
                (sum, count) = (sum + blocker, count + 1.0);
            }
        }
        (count > 0.0).then(|| {
            let rotation = rotation * radius(sum / count);
            let mut taps = [BilinearTap::default(); FILTER_TAPS];
            for (tap, &offset) in taps.iter_mut().zip(&self.disc) {
                let (position, plane) = on_plane(rotation.rotate(offset));
                *tap = BilinearTap::new(position, plane, projection.resolution);
            }
            taps
        })
    }
}

/// The distance from the light of the nearest caster at `position` that is in front of the device depth `receiver`.
#[inline]
fn nearest_blocker<M: ShadowMethod>(
    method: &M,
    map: &ShadowMap<M::Value>,
    position: Vec2,
    receiver: f32,
) -> Option<f32> {
    let (column, row) = (position.x as i32 as usize, position.y as i32 as usize);
    let nearest = map.device_depth(method.blocker_depth(map.texel(column, row))).max(map.opaque_depth(column, row));
    (nearest > receiver.max(0.0)).then(|| map.projection.distance(nearest))
}
