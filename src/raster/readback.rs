//! A drawn map as pictures.

use super::lookup::{Footprint, Lookup, Tap};
use super::map::Map;
use super::method::ShadowMethod;
use crate::error::Result;
use crate::images::Image;
use crate::parallel;
use glam::{Vec2, Vec3};

/// Takes a picture and its name.
pub type Sink<'a> = &'a mut dyn FnMut(&str, Image) -> Result<()>;

/// A larger map is shown by every second or fourth texel.
const LARGEST_SHOWN: usize = 4096;

/// The stored depths, and what the method's own texels pass to a receiver behind everything.
pub fn show_map<M: ShadowMethod>(method: &M, map: &Map<M::Value>, sink: Sink) -> Result<()> {
    let (projection, step) = (&map.projection, map.projection.side.div_ceil(LARGEST_SHOWN));
    let picture = |texel: &(dyn Fn(usize, usize) -> Vec3 + Sync)| {
        let side = projection.side / step;
        let rgb = parallel::tabulate(side * side, |index| texel(index % side * step, index / side * step));
        Image::opaque(side, side, rgb)
    };
    sink("depth", picture(&|column, row| Vec3::splat(map.depths_from(column, row)[0] / map.format.steps)))?;
    if method.clear().is_empty() {
        return Ok(());
    }
    let passed = |column: usize, row: usize| {
        let tap = [Tap::new(Vec2::new(column as f32, row as f32) + 0.5, 0.0, projection.side)];
        method.visibility(&Lookup::behind_all(map, Footprint::Taps(&tap))).into()
    };
    sink("transmittance", picture(&passed))?;
    let blockers = picture(&|column, row| Vec3::splat(map.blocker_depth(method, column, row)));
    if blockers.rgb.iter().any(|depth| depth.x > 0.0) { sink("translucent-depth", blockers) } else { Ok(()) }
}
