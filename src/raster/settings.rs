//! The pipeline's shared options, as types.

use super::options::{self as keys, Options};
use crate::light::{Emitter, EmitterShape};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Filter {
    Hard,
    /// The kernel is 3, 5 or 7 texels wide.
    Pcf(usize),
    Pcss,
}

impl Filter {
    /// Bilinear reads of one map, as URP and Fernando count them.
    pub fn taps(self) -> usize {
        match self {
            Self::Hard => 1,
            Self::Pcf(kernel) => kernel.div_ceil(2).pow(2),
            Self::Pcss => super::pcss::SEARCH_TAPS + super::pcss::FILTER_TAPS,
        }
    }

    /// URP scales its biases by the kernel's radius.
    pub fn bias_scale(self) -> f32 {
        if let Self::Pcf(kernel) = self { kernel as f32 / 2.0 } else { 1.0 }
    }
}

/// Depth runs from 1 at the near plane to 0 at the far one, and is stored in whole steps unless it is a float.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct DepthFormat {
    pub bytes: usize,
    /// What the near plane is stored as.
    pub steps: f32,
    /// Adding and subtracting this rounds what is smaller to a whole number.
    rounder: f32,
}

impl DepthFormat {
    const D32F: Self = Self { bytes: 4, steps: 1.0, rounder: 0.0 };

    const fn whole(bits: u32, bytes: usize) -> Self {
        Self { bytes, steps: ((1 << bits) - 1) as f32, rounder: (1 << 23) as f32 }
    }

    /// The least difference that it is sure to keep.
    pub fn unit(self) -> f32 {
        if self == Self::D32F { f32::EPSILON } else { 1.0 / self.steps }
    }

    /// What is in front of the near plane is flattened onto it.
    #[inline]
    pub fn store(self, depth: f32) -> f32 {
        let scaled = if depth < 1.0 { depth * self.steps } else { self.steps };
        if scaled < self.rounder { scaled + self.rounder - self.rounder } else { scaled }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mips {
    Off,
    Box,
    Coverage,
}

#[derive(Debug, Clone, Copy)]
pub struct Cull {
    front: bool,
    back: bool,
    spares_double_sided: bool,
}

impl Cull {
    #[inline]
    pub fn drops(self, faces_light: bool, double_sided: bool) -> bool {
        (if faces_light { self.front } else { self.back }) && !(self.spares_double_sided && double_sided)
    }
}

#[derive(Debug, Clone)]
pub struct Settings {
    pub resolution: usize,
    /// Whether `resolution` is that of URP's atlases rather than of each map.
    pub atlas: bool,
    pub filter: Filter,
    /// Where each cascade ends, as a share of the distance. The last is 1.
    pub cascade_ends: Vec<f32>,
    pub distance: Option<f32>,
    pub extent: Option<f32>,
    pub snap: bool,
    pub depth_bias: f32,
    pub normal_bias: f32,
    pub slope_bias: f32,
    pub format: DepthFormat,
    pub mips: Mips,
    pub mip_bias: f32,
    pub cull: Cull,
    pub slices: usize,
    suns_cast: bool,
    lamps_cast: bool,
}

/// URP's, for 1 to 4 cascades.
const DEFAULT_SPLITS: [&[f32]; 4] = [&[], &[0.25], &[0.1, 0.3], &[0.067, 0.2, 0.467]];

impl Settings {
    pub fn new(options: &Options, atlas: bool) -> Self {
        let splits = options.shares(&keys::SPLITS);
        let splits = splits.as_deref().unwrap_or(DEFAULT_SPLITS[options.whole(&keys::CASCADES) - 1]);
        let (cull, shadows) = (options.word(&keys::CULL), options.word(&keys::SHADOWS));
        Self {
            resolution: options.whole(&keys::RESOLUTION),
            atlas,
            filter: match options.word(&keys::FILTER) {
                "pcf" => Filter::Pcf(options.whole(&keys::KERNEL)),
                "pcss" => Filter::Pcss,
                _ => Filter::Hard,
            },
            cascade_ends: [splits, &[1.0]].concat(),
            distance: options.optional(&keys::DISTANCE),
            extent: options.optional(&keys::EXTENT),
            snap: options.is_on(&keys::SNAP),
            depth_bias: options.number(&keys::DEPTH_BIAS),
            normal_bias: options.number(&keys::NORMAL_BIAS),
            slope_bias: options.number(&keys::SLOPE_BIAS),
            format: match options.word(&keys::DEPTH_FORMAT) {
                "d24" => DepthFormat::whole(24, 4),
                "d32f" => DepthFormat::D32F,
                _ => DepthFormat::whole(16, 2),
            },
            mips: match options.word(&keys::MIPS) {
                "box" => Mips::Box,
                "coverage" => Mips::Coverage,
                _ => Mips::Off,
            },
            mip_bias: options.number(&keys::MIP_BIAS),
            cull: Cull {
                front: matches!(cull, "front" | "material-front"),
                back: matches!(cull, "back" | "material"),
                spares_double_sided: matches!(cull, "material" | "material-front"),
            },
            slices: options.whole(&keys::SLICES),
            suns_cast: matches!(shadows, "all" | "sun"),
            lamps_cast: matches!(shadows, "all" | "lamps"),
        }
    }

    pub fn casts(&self, source: &Emitter) -> bool {
        if matches!(source.shape, EmitterShape::Sun { .. }) { self.suns_cast } else { self.lamps_cast }
    }
}
