//! The percentage-closer filters that engines share. Positions are in texels, and each filter returns visibility.

use crate::raster::noise::gradient_noise_at;
use crate::raster::rasterizer::DepthMap;
use glam::{IVec2, Vec2};
use std::f32::consts::TAU;

/// Whether the receiver is lit at a texel.
pub type DepthTest<'a> = &'a dyn Fn(IVec2) -> bool;

/// The comparison of a receiver at this device depth with the map.
pub fn nearer_than(map: &DepthMap, depth: f32) -> impl Fn(IVec2) -> bool {
    move |texel| depth >= map.at(texel)
}

pub fn nearest(position: Vec2, is_lit: DepthTest) -> f32 {
    is_lit(position.floor().as_ivec2()).into()
}

pub fn bilinear(position: Vec2, value: &dyn Fn(IVec2) -> f32) -> f32 {
    let corner = (position - 0.5).floor();
    let (fraction, at) = (position - 0.5 - corner, |x, y| value(corner.as_ivec2() + IVec2::new(x, y)));
    let row = |y| at(0, y) + (at(1, y) - at(0, y)) * fraction.x;
    let upper = row(0);
    upper + (row(1) - upper) * fraction.y
}

/// The optimised PCF of The Witness (Castaño 2013), `width` 1, 3 or 5 texels wide. At 1 it is one hardware comparison.
pub fn witness(position: Vec2, width: usize, is_lit: DepthTest) -> f32 {
    let kernel: &[f32] = match width {
        1 => &[1.0],
        3 => &[1.0, 2.0, 1.0],
        _ => &[1.0, 3.0, 4.0, 3.0, 1.0],
    };
    let corner = (position - 0.5).floor();
    let weight = |index: usize, fraction: f32| {
        let at = |index: usize| kernel.get(index).copied().unwrap_or(0.0);
        at(index) * (1.0 - fraction) + at(index.wrapping_sub(1)) * fraction
    };
    let (fraction, first) = (position - 0.5 - corner, corner.as_ivec2() - kernel.len() as i32 / 2);
    let (mut lit, mut all) = (0.0, 0.0);
    for (x, y) in (0..=kernel.len()).flat_map(|y| (0..=kernel.len()).map(move |x| (x, y))) {
        let weight = weight(x, fraction.x) * weight(y, fraction.y);
        all += weight;
        lit += if is_lit(first + IVec2::new(x as i32, y as i32)) { weight } else { 0.0 };
    }
    lit / all
}

/// The bilinear reads that [`witness`] takes on a GPU.
pub fn witness_taps(width: usize) -> usize {
    width.div_ceil(2).pow(2)
}

/// The mean of `tap` over a golden-angle spiral in the unit disc (Vogel 1979), turned by `angle`.
pub fn vogel(count: usize, angle: f32, tap: &dyn Fn(Vec2) -> f32) -> f32 {
    const GOLDEN_ANGLE: f32 = 2.399_963;
    let point = |at: f32| Vec2::from_angle(at * GOLDEN_ANGLE + angle) * ((at + 0.5) / count as f32).sqrt();
    (0..count).map(|index| tap(point(index as f32))).sum::<f32>() / count as f32
}

/// The angle that interleaved gradient noise gives the centre of a pixel.
pub fn noise_angle([x, y]: [usize; 2], jitter: f32) -> f32 {
    TAU * (gradient_noise_at(Vec2::new(x as f32, y as f32) + 0.5) + jitter)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The tap weights and offsets are those of Castaño's article.
    #[test]
    fn the_witness_filter_is_its_bilinear_taps() {
        let is_lit = |texel: IVec2| texel.x <= 10;
        for s in [0.0, 0.3, 0.8] {
            let tap = |offset: f32| bilinear(Vec2::new(10.5 + offset, 0.0), &|texel| is_lit(texel).into());
            let three = [(3.0 - 2.0 * s, 2.0 - s, -1.0), (1.0 + 2.0 * s, s, 1.0)];
            let five = [(4.0 - 3.0 * s, 3.0 - 2.0 * s, -2.0), (7.0, 3.0 + s, 0.0), (1.0 + 3.0 * s, s, 2.0)];
            for (width, taps, sum) in [(3, &three[..], 4.0), (5, &five[..], 12.0)] {
                let expected = taps.iter().map(|(weight, part, base)| weight * tap(part / weight + base)).sum::<f32>();
                assert!((witness(Vec2::new(10.5 + s, 0.0), width, &is_lit) - expected / sum).abs() < 1e-5);
            }
        }
    }
}
