//! Owen-scrambled Sobol points, four dimensions at a time (Burley 2020).
//!
//! Scrambling works on reversed bits, so the tables are stored that way round.

use crate::math::{GOLDEN_STEP, mix, unit_float};
use glam::{Vec2, Vec4};

/// One point of a sequence. The first 2ⁿ points of a seed are stratified in every group of dimensions.
#[derive(Debug, Clone, Copy)]
pub struct Sobol {
    seed: u64,
    reversed_index: u32,
}

/// The points in two dimensions into which one point of a sequence is split.
pub struct SplitPoints {
    first: [u32; 2],
    seeds: [u32; 2],
}

/// The first four dimensions' direction numbers, from their primitive polynomials (Joe and Kuo 2008).
const DIRECTIONS: [[u32; 4]; 32] = {
    let mut v = [[0u32; 4]; 32];
    let mut i = 0;
    while i < 32 {
        v[i][0] = 1 << (31 - i);
        v[i][1] = if i < 1 { 1 << 31 } else { v[i - 1][1] ^ (v[i - 1][1] >> 1) };
        v[i][2] = if i < 2 { [1, 3][i] << (31 - i) } else { v[i - 1][2] ^ v[i - 2][2] ^ (v[i - 2][2] >> 2) };
        v[i][3] = if i < 3 { [1, 3, 1][i] << (31 - i) } else { v[i - 2][3] ^ v[i - 3][3] ^ (v[i - 3][3] >> 3) };
        i += 1;
    }
    v
};

/// For each byte of a reversed index, what it adds to the reversed point.
static BYTES: [[[u32; 4]; 256]; 4] = {
    let mut table = [[[0; 4]; 256]; 4];
    let mut entry = 0;
    while entry < 4 * 256 * 4 {
        let (byte, value, dimension) = (entry / 1024, entry / 4 % 256, entry % 4);
        let mut bit = 0;
        while bit < 8 {
            if value >> bit & 1 == 1 {
                table[byte][value][dimension] ^= DIRECTIONS[31 - 8 * byte - bit][dimension].reverse_bits();
            }
            bit += 1;
        }
        entry += 1;
    }
    table
};

/// A permutation in which each bit depends only on those below it (Laine and Karras 2011;
/// the constants are Vegdahl's, 2021).
#[inline(always)]
fn scramble(mut bits: u32, seed: u32) -> u32 {
    bits ^= bits.wrapping_mul(0x3d20_adea);
    bits = bits.wrapping_add(seed).wrapping_mul((seed >> 16) | 1);
    bits ^= bits.wrapping_mul(0x0552_6c56);
    bits ^ bits.wrapping_mul(0x53a2_2864)
}

impl Sobol {
    #[inline(always)]
    pub fn new(seed: u64, index: u32) -> Self {
        Self { seed, reversed_index: index.reverse_bits() }
    }

    /// The four dimensions of `group`. Each group visits its points in an order of its own.
    #[inline(always)]
    pub fn four(&self, group: u32) -> Vec4 {
        let key = self.key(group);
        let shuffled = scramble(self.reversed_index, key as u32).to_le_bytes();
        let (first, second) = (mix(key), mix(!key));
        let seeds = [first as u32, (first >> 32) as u32, second as u32, (second >> 32) as u32];
        let [a, b, c, d] = [0, 1, 2, 3].map(|byte| &BYTES[byte][usize::from(shuffled[byte])]);
        let mut point = [0.0; 4];
        for lane in 0..4 {
            point[lane] = unit_float(scramble(a[lane] ^ b[lane] ^ c[lane] ^ d[lane], seeds[lane]).reverse_bits());
        }
        Vec4::from_array(point)
    }

    /// The first two dimensions of `group`, at `count` consecutive points of a sequence that is `count` times as long.
    /// With the last two of [`Self::four`] they form a digital net, in which they are stratified both alone and jointly.
    /// `count` is a power of two, up to 256.
    #[inline(always)]
    pub fn split(&self, group: u32, count: u32) -> SplitPoints {
        let key = self.key(group);
        let shuffled = (scramble(self.reversed_index, key as u32) >> count.ilog2()).to_le_bytes();
        let dimension =
            |lane: usize| (0..4).fold(0, |bits, byte| bits ^ BYTES[byte][usize::from(shuffled[byte])][lane]);
        SplitPoints { first: [dimension(0), dimension(1)], seeds: [mix(key) as u32, (mix(key) >> 32) as u32] }
    }

    /// One dimension whose first 2ⁿ points are equally spaced, which integrates a smooth periodic
    /// function almost exactly.
    #[inline(always)]
    pub fn evenly_spaced(&self, group: u32) -> f32 {
        unit_float(self.reversed_index.wrapping_add(self.key(group) as u32))
    }

    #[inline(always)]
    fn key(&self, group: u32) -> u64 {
        mix(self.seed.wrapping_add(GOLDEN_STEP.wrapping_mul(u64::from(group) + 1)))
    }
}

impl SplitPoints {
    #[inline(always)]
    pub fn get(&self, index: u32) -> Vec2 {
        let step = &BYTES[3][usize::from((index as u8).reverse_bits())];
        let dimension =
            |lane: usize| unit_float(scramble(self.first[lane] ^ step[lane], self.seeds[lane]).reverse_bits());
        Vec2::new(dimension(0), dimension(1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashSet;

    #[test]
    fn a_power_of_two_points_fills_every_stratum_once() {
        for (seed, group) in [(1, 0), (2, 5), (77, 31)] {
            let points: Vec<Vec4> = (0..256).map(|index| Sobol::new(seed, index).four(group)).collect();
            let filled = |cell: &dyn Fn(&Vec4) -> (u32, u32)| points.iter().map(cell).collect::<HashSet<_>>().len();
            for columns in (0..=8).map(|power| (1 << power) as f32) {
                assert_eq!(filled(&|p| ((p.x * columns) as u32, (p.y * 256.0 / columns) as u32)), 256);
            }
            assert_eq!(filled(&|p| ((p.z * 256.0) as u32, 0)), 256);
            assert_eq!(filled(&|p| ((p.w * 256.0) as u32, 0)), 256);
        }
    }

    #[test]
    fn split_points_are_stratified_within_each_point_and_over_all() {
        let of = |index| (0..16).map(move |split| Sobol::new(3, index).split(0, 16).get(split));
        let filled = |points: Vec<Vec2>, side: f32| {
            points.iter().map(|point| (point * side).as_uvec2()).collect::<HashSet<_>>().len()
        };
        assert!((0..16).all(|index| filled(of(index).collect(), 4.0) == 16));
        assert_eq!(filled((16..32).flat_map(of).collect(), 16.0), 256);
    }

    #[test]
    fn evenly_spaced_points_are_so() {
        let mut points: Vec<f32> = (0..16).map(|index| Sobol::new(9, index).evenly_spaced(2)).collect();
        points.sort_by(f32::total_cmp);
        assert!(points.windows(2).all(|pair| (pair[1] - pair[0] - 1.0 / 16.0).abs() < 1e-6));
    }

    #[test]
    fn groups_are_independent_of_each_other() {
        let product = |seed, index| Sobol::new(seed, index).four(0).x * Sobol::new(seed, index).four(1).x;
        let mean = (0..4096u32).map(|i| product(mix((i / 16).into()), i % 16)).sum::<f32>() / 4096.0;
        assert!((mean - 0.25).abs() < 0.006, "{mean}");
    }
}
