//! Mip chains for the textures of casters, and trilinear reads.

use super::settings::Mips;
use crate::images::{Bitmap, Texture};
use crate::math::srgb_encode;
use crate::parallel;
use glam::{Vec2, Vec4};
use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

/// A texture and its smaller copies.
pub struct Mipped(Vec<Texture>);

/// The channel whose coverage is to be kept, and the least code in it that counts as covered.
pub type Mask = (usize, u8);

/// The chains made so far, since many methods draw one scene. A chain holds its first bitmap, whose
/// address therefore stays unique.
#[derive(Default)]
pub struct MipCache(Mutex<HashMap<ChainKey, Vec<Arc<Bitmap>>>>);

type ChainKey = (usize, bool, Option<Mask>);

impl MipCache {
    pub fn mipped(&self, texture: &Texture, mips: Mips, mask: Option<Mask>) -> Mipped {
        if mips == Mips::Off {
            return Mipped(vec![texture.clone()]);
        }
        let mask = mask.filter(|_| mips == Mips::Coverage);
        let key = (Arc::as_ptr(&texture.bitmap).addr(), texture.srgb, mask);
        // The lock is not held while rayon works, which could hand this thread another caller's job.
        let chains = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = chains().get(&key).cloned();
        let chain = known.unwrap_or_else(|| chain(texture, mask));
        chains().insert(key, chain.clone());
        Mipped(chain.into_iter().map(|bitmap| Texture { bitmap, ..texture.clone() }).collect())
    }
}

fn chain(texture: &Texture, mask: Option<Mask>) -> Vec<Arc<Bitmap>> {
    let smaller = |above: &Arc<Bitmap>| (above.texels.len() > 1).then(|| Arc::new(halve(above, texture)));
    let mut chain: Vec<_> = std::iter::successors(Some(texture.bitmap.clone()), smaller).collect();
    if let Some((channel, cutoff)) = mask {
        let coverage = shares_at_least(&texture.bitmap, channel)[usize::from(cutoff)];
        chain[1..].iter_mut().for_each(|level| keep_coverage(Arc::make_mut(level), (channel, cutoff), coverage));
    }
    chain
}

/// A box filter, in linear light.
fn halve(above: &Bitmap, texture: &Texture) -> Bitmap {
    let (width, height) = ((above.width / 2).max(1), (above.height / 2).max(1));
    let under = |index: usize, size: usize, larger: usize| index * larger / size..(index + 1) * larger / size;
    let texel = |index: usize| {
        let (xs, ys) = (under(index % width, width, above.width), under(index / width, height, above.height));
        let count = (xs.len() * ys.len()) as f32;
        let texels = ys.flat_map(|y| &above.texels[y * above.width..][xs.clone()]);
        let mean = texels.map(|&texel| texture.decode(texel)).sum::<Vec4>() / count;
        let encoded = if texture.srgb { mean.truncate().map(srgb_encode).extend(mean.w) } else { mean };
        encoded.to_array().map(|value| (value * 255.0 + 0.5) as u8)
    };
    Bitmap { width, height, texels: parallel::tabulate(width * height, texel) }
}

/// For each code, the share of the texture where `channel` is at least that. It is read bilinearly, four
/// times a texel, since blending pulls lone texels under a cutoff.
fn shares_at_least(Bitmap { width, height, texels }: &Bitmap, channel: usize) -> [f32; 256] {
    let mut counts = [0_usize; 257];
    let at = |x: usize, y: usize| usize::from(texels[y * width + x][channel]);
    for (y, below) in (0..*height).zip((1..*height).chain([0])) {
        for (x, right) in (0..*width).zip((1..*width).chain([0])) {
            let ring = [at(x, y), at(right, y), at(right, below), at(x, below)];
            for near in 0..4 {
                let [a, b, c, d] = [0, 1, 2, 3].map(|step| ring[(near + step) % 4]);
                counts[(9 * a + 3 * (b + d) + c) / 16] += 1;
            }
        }
    }
    (0..256).rev().for_each(|code| counts[code] += counts[code + 1]);
    std::array::from_fn(|code| counts[code] as f32 / counts[0] as f32)
}

/// Scales alpha so that the share `coverage` of it passes the cutoff (Castaño 2010).
fn keep_coverage(level: &mut Bitmap, (channel, cutoff): Mask, coverage: f32) {
    let shares = shares_at_least(level, channel);
    let miss = |code: u8| ((shares[usize::from(code)] - coverage).abs(), code.abs_diff(cutoff));
    let best = (1..=u8::MAX).reduce(|best, code| if miss(code) < miss(best) { code } else { best }).unwrap_or(1);
    for texel in &mut level.texels {
        texel[channel] = (u32::from(texel[channel]) * u32::from(cutoff) / u32::from(best)).min(255) as u8;
    }
}

impl Mipped {
    /// The level for a fragment whose coordinates change by `steps` to the next column and row.
    pub fn level(&self, steps: [[Vec2; 2]; 2], bias: f32) -> f32 {
        let [top, _, ..] = self.0.as_slice() else { return 0.0 };
        let [across, down] = steps.map(|step| (top.position(step) - top.position([Vec2::ZERO; 2])).length_squared());
        (0.5 * across.max(down).log2() + bias).max(0.0).min((self.0.len() - 1) as f32)
    }

    /// Blends what `read` gives from the two textures around `level`.
    #[inline]
    pub fn sample<T>(&self, level: f32, read: impl Fn(&Texture) -> T) -> T
    where
        T: Copy + std::ops::Add<Output = T> + std::ops::Sub<Output = T> + std::ops::Mul<f32, Output = T>,
    {
        let finer = level as usize;
        let (value, share) = (read(&self.0[finer]), level - finer as f32);
        if share > 0.0 { value + (read(&self.0[finer + 1]) - value) * share } else { value }
    }
}
