//! Mipmaps of casters' textures, and trilinear filtering (Williams 1983).

use crate::images::{Bitmap, Texture};
use crate::math::srgb_encode;
use crate::parallel;
use crate::raster::settings::{MipMode, MipSettings};
use glam::{Vec2, Vec4};
use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

/// A texture's levels, finest first.
pub struct MipChain(Vec<Texture>);

/// Where a fragment reads a [`MipChain`]. The default is one bilinear tap of the finest level.
#[derive(Debug, Clone, Copy, Default)]
pub struct Footprint {
    pub level: f32,
    extra_taps: u32,
    /// For each set of coordinates, the line along which the taps are spread.
    major_axis: [Vec2; 2],
}

/// The channel whose alpha-test coverage is preserved, and its 8-bit cutoff.
pub type CoverageTest = (usize, u8);

/// The chains built so far, which all methods share. A chain keeps its first bitmap alive, so that bitmap's
/// address is a unique key.
#[derive(Default)]
pub struct MipCache(Mutex<HashMap<ChainKey, Vec<Arc<Bitmap>>>>);

type ChainKey = (usize, bool, Option<CoverageTest>);

impl MipCache {
    pub fn chain(&self, texture: &Texture, mode: MipMode, mask: Option<CoverageTest>) -> MipChain {
        if mode == MipMode::Off {
            return MipChain(vec![texture.clone()]);
        }
        let mask = mask.filter(|_| mode == MipMode::Coverage);
        let key = (Arc::as_ptr(&texture.bitmap).addr(), texture.srgb, mask);
        // The lock is released during the parallel build, in which work stealing could re-enter this function.
        let chains = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let cached = chains().get(&key).cloned();
        let chain = cached.unwrap_or_else(|| build_chain(texture, mask));
        chains().insert(key, chain.clone());
        MipChain(chain.into_iter().map(|bitmap| Texture { bitmap, ..texture.clone() }).collect())
    }
}

fn build_chain(texture: &Texture, mask: Option<CoverageTest>) -> Vec<Arc<Bitmap>> {
    let smaller = |above: &Arc<Bitmap>| (above.texels.len() > 1).then(|| Arc::new(downsample(above, texture)));
    let mut chain: Vec<_> = std::iter::successors(Some(texture.bitmap.clone()), smaller).collect();
    if let Some((channel, cutoff)) = mask {
        let coverage = coverage_by_cutoff(&texture.bitmap, channel)[usize::from(cutoff)];
        chain[1..].iter_mut().for_each(|level| preserve_coverage(Arc::make_mut(level), (channel, cutoff), coverage));
    }
    chain
}

/// Downsamples by 2 with a box filter, in linear light.
fn downsample(above: &Bitmap, texture: &Texture) -> Bitmap {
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
    Bitmap::new(width, height, parallel::tabulate(width * height, texel))
}

/// For each 8-bit cutoff, the fraction of the texture where `channel` passes it. It takes four bilinear samples
/// per texel, because filtering pulls isolated texels below the cutoff.
fn coverage_by_cutoff(Bitmap { width, height, texels, .. }: &Bitmap, channel: usize) -> [f32; 256] {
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

/// Scales alpha so that the fraction `coverage` of it passes the cutoff (Castaño 2010).
fn preserve_coverage(level: &mut Bitmap, (channel, cutoff): CoverageTest, coverage: f32) {
    let coverages = coverage_by_cutoff(level, channel);
    let error = |code: u8| ((coverages[usize::from(code)] - coverage).abs(), code.abs_diff(cutoff));
    let best = (1..=u8::MAX).reduce(|best, code| if error(code) < error(best) { code } else { best }).unwrap_or(1);
    for texel in &mut level.texels {
        texel[channel] = (u32::from(texel[channel]) * u32::from(cutoff) / u32::from(best)).min(255) as u8;
    }
}

impl MipChain {
    /// The footprint of a fragment whose coordinates have these `derivatives` along the column and row. Anisotropic
    /// filtering is as `EXT_texture_filter_anisotropic` describes it.
    pub fn footprint(
        &self,
        derivatives: [[Vec2; 2]; 2],
        MipSettings { bias, anisotropy, .. }: MipSettings,
    ) -> Footprint {
        let top = &self.0[0];
        let [dx, dy] = derivatives.map(|step| top.position(step) - top.position([Vec2::ZERO; 2]));
        let major = usize::from(dy.length_squared() > dx.length_squared());
        let squared = [dx, dy][major].length_squared();
        let ratio = (squared / dx.perp_dot(dy).abs()).max(1.0).min(anisotropy);
        let level = (0.5 * (squared / (ratio * ratio)).log2() + bias).max(0.0).min((self.0.len() - 1) as f32);
        Footprint { level, extra_taps: (ratio - 0.5) as u32, major_axis: derivatives[major] }
    }

    /// One channel over a `footprint` about `uvs`.
    #[inline]
    pub fn sample_channel(&self, footprint: &Footprint, uvs: [Vec2; 2], channel: usize) -> f32 {
        let tap = |uvs| self.sample(footprint.level, |texture| texture.sample_channel(uvs, channel));
        if footprint.extra_taps == 0 {
            return tap(uvs);
        }
        let count = (footprint.extra_taps + 1) as f32;
        let along =
            |index: u32| [0, 1].map(|set| uvs[set] + footprint.major_axis[set] * ((index as f32 + 0.5) / count - 0.5));
        (0..=footprint.extra_taps).map(along).map(tap).sum::<f32>() / count
    }

    /// Interpolates what `read` gives at the two levels around `level`.
    #[inline]
    pub fn sample<T>(&self, level: f32, read: impl Fn(&Texture) -> T) -> T
    where
        T: Copy + std::ops::Add<Output = T> + std::ops::Sub<Output = T> + std::ops::Mul<f32, Output = T>,
    {
        let finer = level as usize;
        let (value, fraction) = (read(&self.0[finer]), level - finer as f32);
        if fraction > 0.0 { value + (read(&self.0[finer + 1]) - value) * fraction } else { value }
    }
}
