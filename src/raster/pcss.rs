//! Percentage-closer soft shadows (Fernando 2005): a filter as wide as the blockers' penumbra.

use super::lookup::Tap;
use super::map::Map;
use super::method::ShadowMethod;
use glam::{Vec2, Vec3};

pub const SEARCH_TAPS: usize = 16;
pub const FILTER_TAPS: usize = 32;

pub struct Pcss {
    /// The tangent of a sun's angular radius, or a lamp's radius.
    light_size: f32,
    search: [Vec2; SEARCH_TAPS],
    disc: [Vec2; FILTER_TAPS],
}

/// Vogel's spiral in the unit disc. With `start` 0, its first point is the centre.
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

    /// The taps for a receiver at the map's local point `local`, turned by the unit vector `turn`.
    /// `None` if no blocker gives it a penumbra.
    #[inline]
    pub fn taps<M: ShadowMethod>(
        &self,
        method: &M,
        map: &Map<M::Value>,
        (local, normal): (Vec3, Vec3),
        turn: Vec2,
    ) -> Option<[Tap; FILTER_TAPS]> {
        let (projection, side) = (&map.projection, map.projection.side as f32);
        let radius = |blocker: f32| {
            let metres = self.light_size * (local.z - blocker) / if projection.perspective { blocker } else { 1.0 };
            (metres / projection.texel_at(local.z)).min(side / 4.0)
        };
        let widest = Some(radius(projection.near)).filter(|&widest| widest > 0.0)?;
        let (centre, depth) = (projection.place(local), projection.device_depth(local.z));
        let slope = projection.slope(local, normal);
        let on_plane = |offset: Vec2| {
            let place = (centre + offset).max(Vec2::splat(0.5)).min(Vec2::splat(side - 0.5));
            (place, depth + slope.dot(place - centre))
        };
        let (mut sum, mut count) = (0.0, 0.0);
        for (place, plane) in self.search.iter().map(|&offset| on_plane(turn.rotate(offset) * widest)) {
            if let Some(blocker) = nearest_blocker(method, map, place, plane.max(depth)) {
                (sum, count) = (sum + blocker, count + 1.0);
            }
        }
        (count > 0.0).then(|| {
            let turn = turn * radius(sum / count);
            let mut taps = [Tap::default(); FILTER_TAPS];
            for (tap, &offset) in taps.iter_mut().zip(&self.disc) {
                let (place, plane) = on_plane(turn.rotate(offset));
                *tap = Tap::new(place, plane, projection.side);
            }
            taps
        })
    }
}

/// The distance from the light of the nearest caster at `place` that is before the device depth `receiver`.
#[inline]
fn nearest_blocker<M: ShadowMethod>(method: &M, map: &Map<M::Value>, place: Vec2, receiver: f32) -> Option<f32> {
    let (column, row) = (place.x as i32 as usize, place.y as i32 as usize);
    let nearest = map.blocker_depth(method, column, row).max(map.depths_from(column, row)[0] / map.format.steps);
    (nearest > receiver.max(0.0)).then(|| map.projection.distance(nearest))
}
