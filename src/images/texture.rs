//! Textures: bitmaps, wrap modes and filtering.

use crate::math::srgb_decode;
use glam::{Affine2, Vec2, Vec4};
use std::sync::{Arc, LazyLock};

/// RGBA texels as stored, with straight alpha. Row 0 is the top.
#[derive(Debug, Clone, PartialEq)]
pub struct Bitmap {
    pub width: usize,
    pub height: usize,
    pub texels: Vec<[u8; 4]>,
    /// If its file has more than 8 bits. `texels` are then these, rounded, for mips and export.
    pub precise: Option<PreciseTexels>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum PreciseTexels {
    Unorm16(Vec<[u16; 4]>),
    /// Linear, from 0 to 1.
    Float(Vec<[f32; 4]>),
}

impl Bitmap {
    pub fn new(width: usize, height: usize, texels: Vec<[u8; 4]>) -> Self {
        Self { width, height, texels, precise: None }
    }

    pub fn of_unorm16(width: usize, height: usize, codes: Vec<[u16; 4]>) -> Self {
        let texels = codes.iter().map(|texel| texel.map(|code| ((u32::from(code) + 128) / 257) as u8)).collect();
        Self { width, height, texels, precise: Some(PreciseTexels::Unorm16(codes)) }
    }

    /// Of linear `values`, which are clamped to the range 0 to 1.
    pub fn of_floats(width: usize, height: usize, mut values: Vec<[f32; 4]>) -> Self {
        values.as_flattened_mut().iter_mut().for_each(|value| *value = if *value > 0.0 { value.min(1.0) } else { 0.0 });
        let texels = values.iter().map(|texel| texel.map(|value| (255.0 * value).round() as u8)).collect();
        Self { width, height, texels, precise: Some(PreciseTexels::Float(values)) }
    }

    /// Copies `other` to here, with its top left texel at `left`, `top`. What does not fit is cut off.
    pub fn paste(&mut self, other: &Self, [left, top]: [usize; 2]) {
        for (row, texels) in self.texels.chunks_mut(self.width).skip(top).zip(other.texels.chunks(other.width)) {
            row.iter_mut().skip(left).zip(texels).for_each(|(own, texel)| *own = *texel);
        }
    }

    pub fn is_linear(&self) -> bool {
        matches!(self.precise, Some(PreciseTexels::Float(_)))
    }

    /// A texel as it is stored, from 0 to 1.
    pub fn stored(&self, index: usize) -> Vec4 {
        match &self.precise {
            None => Vec4::from_array(self.texels[index].map(f32::from)) / 255.0,
            Some(PreciseTexels::Unorm16(texels)) => Vec4::from_array(texels[index].map(f32::from)) / 65535.0,
            Some(PreciseTexels::Float(texels)) => texels[index].into(),
        }
    }
}

impl PreciseTexels {
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Unorm16(texels) => bytemuck::cast_slice(texels),
            Self::Float(texels) => bytemuck::cast_slice(texels),
        }
    }
}

/// The wrap mode.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wrap {
    Repeat,
    Clamp,
    Mirror,
}

impl Wrap {
    /// `index` wrapped into `0..size`.
    #[inline]
    pub fn texel(self, index: i32, size: usize) -> usize {
        if (index as usize) < size {
            return index as usize;
        }
        let size = size as i32;
        (match self {
            Self::Repeat if size & (size - 1) == 0 => index & (size - 1),
            Self::Repeat => index.rem_euclid(size),
            Self::Clamp => index.clamp(0, size - 1),
            Self::Mirror => index.rem_euclid(2 * size).min(2 * size - 1 - index.rem_euclid(2 * size)),
        }) as usize
    }

    /// `index` and `index + 1`, wrapped.
    #[inline(always)]
    fn pair(self, index: i32, size: usize) -> [usize; 2] {
        if (index as usize) < size - 1 {
            return [index as usize, index as usize + 1];
        }
        [self.texel(index, size), self.texel(index.saturating_add(1), size)]
    }
}

/// A bitmap with its sampler and UV transform. As in glTF, (0, 0) is its top left corner.
#[derive(Debug, Clone)]
pub struct Texture {
    pub bitmap: Arc<Bitmap>,
    /// Whether R, G and B are sRGB-encoded. Alpha never is.
    pub srgb: bool,
    /// Which of the mesh's two sets of coordinates it uses.
    pub uv_set: usize,
    pub transform: Affine2,
    pub wrap: [Wrap; 2],
    /// Nearest-neighbour filtering rather than bilinear.
    pub nearest: bool,
    /// What its glTF sampler states. Only engines and their presets heed it.
    pub min_filter: Option<MinFilter>,
}

/// A minification filter, as OpenGL numbers them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct MinFilter(pub usize);

impl MinFilter {
    pub const NEAREST: Self = Self(9728);
    pub const LINEAR: Self = Self(9729);
    pub const TRILINEAR: Self = Self(9987);

    /// `None` if `code` is no filter.
    pub fn new(code: usize) -> Option<Self> {
        matches!(code, 9728 | 9729 | 9984..=9987).then_some(Self(code))
    }

    pub fn has_mips(self) -> bool {
        ![Self::NEAREST, Self::LINEAR].contains(&self)
    }
}

static SRGB_TO_LINEAR: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|code| srgb_decode(code as f32 / 255.0)));

impl Texture {
    /// A repeating, bilinear texture on the first set of coordinates. Floats are never `srgb`.
    pub fn new(bitmap: Arc<Bitmap>, srgb: bool) -> Self {
        Self {
            srgb: srgb && !bitmap.is_linear(),
            bitmap,
            uv_set: 0,
            transform: Affine2::IDENTITY,
            wrap: [Wrap::Repeat; 2],
            nearest: false,
            min_filter: None,
        }
    }

    /// Linear RGBA at a surface point with the coordinates `uvs`.
    #[inline]
    pub fn sample(&self, uvs: [Vec2; 2]) -> Vec4 {
        if self.bitmap.precise.is_some() {
            return self.sample_precisely(uvs);
        }
        self.filter(uvs, |index| self.bitmap.texels[index], |texel| self.decode(texel))
    }

    #[inline(never)]
    fn sample_precisely(&self, uvs: [Vec2; 2]) -> Vec4 {
        let decode = |texel: Vec4| if self.srgb { texel.truncate().map(srgb_decode).extend(texel.w) } else { texel };
        self.filter(uvs, |index| self.bitmap.stored(index), decode)
    }

    /// One linear channel of [`Self::sample`], for less work.
    #[inline]
    pub fn sample_channel(&self, uvs: [Vec2; 2], channel: usize) -> f32 {
        if self.srgb && channel < 3 || self.bitmap.precise.is_some() {
            self.sample(uvs)[channel]
        } else {
            self.filter(uvs, |index| self.bitmap.texels[index], |texel| f32::from(texel[channel & 3])) / 255.0
        }
    }

    /// A stored texel as linear RGBA.
    #[inline(always)]
    pub fn decode(&self, texel: [u8; 4]) -> Vec4 {
        if self.srgb {
            let linear = |channel: usize| SRGB_TO_LINEAR[usize::from(texel[channel])];
            Vec4::new(linear(0), linear(1), linear(2), f32::from(texel[3]) / 255.0)
        } else {
            Vec4::from_array(texel.map(f32::from)) / 255.0
        }
    }

    /// Where `uvs` falls, in texels from the top left corner.
    #[inline]
    pub fn position(&self, uvs: [Vec2; 2]) -> Vec2 {
        let size = Vec2::new(self.bitmap.width as f32, self.bitmap.height as f32);
        self.transform.transform_point2(uvs[self.uv_set & 1]) * size
    }

    #[inline(always)]
    fn filter<S, T>(&self, uvs: [Vec2; 2], fetch: impl Fn(usize) -> S, read: impl Fn(S) -> T) -> T
    where
        S: Copy + PartialEq,
        T: Copy + std::ops::Add<Output = T> + std::ops::Sub<Output = T> + std::ops::Mul<f32, Output = T>,
    {
        let Bitmap { width, height, .. } = &*self.bitmap;
        let position = self.position(uvs) - if self.nearest { 0.0 } else { 0.5 };
        let ((x, across), (y, down)) = (split(position.x), split(position.y));
        let ([left, right], [top, bottom]) = (self.wrap[0].pair(x, *width), self.wrap[1].pair(y, *height));
        let (upper, lower) = (top * width, bottom * width);
        if self.nearest {
            return read(fetch(upper + left));
        }
        // This form of the blend keeps a flat region exactly flat.
        let blend = |a: T, b: T, weight: f32| a + (b - a) * weight;
        let corners = [fetch(upper + left), fetch(upper + right), fetch(lower + left), fetch(lower + right)];
        if corners[1..].iter().all(|&texel| texel == corners[0]) {
            return read(corners[0]);
        }
        blend(
            blend(read(corners[0]), read(corners[1]), across),
            blend(read(corners[2]), read(corners[3]), across),
            down,
        )
    }
}

/// The floor and the fraction. `f32::floor` is a library call on baseline x86-64.
#[inline]
fn split(value: f32) -> (i32, f32) {
    let truncated = value as i32;
    let floor = truncated.saturating_sub(i32::from(value < truncated as f32));
    (floor, (value - floor as f32).min(1.0))
}
