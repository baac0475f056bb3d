//! The typed settings of the shadow-map pipeline. An engine profile states them, and options override them.

use super::options::Splits;
use crate::light::{Emitter, EmitterShape};
use crate::scene::Scene;

#[derive(Debug, Clone, Copy)]
pub struct PipelineSettings {
    /// Texels along the side of each map, or of the atlas if there is one.
    pub resolution: usize,
    pub depth_format: DepthFormat,
    pub subpixel_bits: usize,
    pub atlas: Atlas,
    pub fit: SunFit,
    pub fade: Fade,
    pub bias: Bias,
    pub sun_bias: EngineBias,
    pub lamp_bias: EngineBias,
    pub lamps: LampSettings,
    pub filter: ShadowFilter,
    pub contact: ContactShadows,
    pub casters: CasterSettings,
    pub mips: MipSettings,
    pub lights: ShadowedLights,
    /// The most lamps that cast shadows: those that light the view most.
    pub max_lamps: Option<usize>,
    /// [`Self::resolution`] for lamps, if theirs differs.
    pub lamp_resolution: Option<usize>,
    pub taa: TemporalSettings,
}

impl PipelineSettings {
    pub const DEFAULT: Self = Self {
        resolution: 2048,
        depth_format: DepthFormat::Unorm16,
        subpixel_bits: 8,
        atlas: Atlas::None,
        fit: SunFit { cascades: 1, splits: None, distance: None, extent: None, snap: false },
        fade: Fade { border: 0.2, fades_lamps: false },
        bias: Bias { depth: 1.0, normal: 1.0, slope: 2.5 },
        sun_bias: EngineBias::DEFAULT,
        lamp_bias: EngineBias::DEFAULT,
        lamps: LampSettings {
            range: None,
            unranged: Unranged::Unbounded,
            ends_at_range: false,
            spots_sized_as_suns: false,
        },
        filter: ShadowFilter::HARD,
        contact: ContactShadows { length: 0.0, thickness: 0.1, steps: 16 },
        casters: CasterSettings {
            cull: CullMode::None,
            fallback_cutoff: 0.5,
            tints_blended: false,
            reads_vertex_alpha: true,
            slices: 16,
        },
        mips: MipSettings { mode: MipMode::Off, bias: 0.0, heeds_sampler: false, anisotropy: 1.0 },
        lights: ShadowedLights::All,
        max_lamps: None,
        lamp_resolution: None,
        taa: TemporalSettings { frames: 1, frame_rate: 60.0, jitter: 0.0 },
    };
}

/// A bias in the units of an engine's own settings. `None` is that engine's default.
#[derive(Debug, Clone, Copy)]
pub struct EngineBias {
    pub depth: Option<f32>,
    pub normal: Option<f32>,
}

impl EngineBias {
    pub const DEFAULT: Self = Self { depth: None, normal: None };
}

#[derive(Debug, Clone, Copy)]
pub struct LampSettings {
    /// The range of a lamp that states none.
    pub range: Option<f32>,
    pub unranged: Unranged,
    /// Whether a map's far plane is at the range that its lamp states, rather than at the farthest receiver.
    pub ends_at_range: bool,
    /// Whether `lamp_resolution` is only for cube maps.
    pub spots_sized_as_suns: bool,
}

/// What an engine is given for a lamp that has no range.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unranged {
    Unbounded,
    /// A range that is wide enough to leave the scene lit.
    Covering,
}

impl LampSettings {
    /// `None` for a sun, and for a lamp that is left without one.
    pub fn range_of(&self, scene: &Scene, light: usize) -> Option<f32> {
        let (light, position) = (&scene.lights()[light], scene.lights()[light].position()?);
        let covering =
            || (self.unranged == Unranged::Covering).then(|| (2.0 * scene.reach_from(position)).ceil() as f32);
        light.range.map(|range| range as f32).filter(|_| self.ends_at_range).or(self.range).or_else(covering)
    }
}

/// Temporal anti-aliasing (TAA): the mean of the last frames, each with its noise shifted.
#[derive(Debug, Clone, Copy)]
pub struct TemporalSettings {
    pub frames: usize,
    pub frame_rate: f32,
    /// What the frame that is being drawn adds to its noise patterns, modulo 1.
    pub jitter: f32,
}

/// How maps share textures.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Atlas {
    /// Each cascade, spot map and cube face is a texture of its own.
    None,
    /// As in URP, each sun's cascades share one atlas, and all lamps share another.
    Shared,
    /// As in PlayCanvas, the same but for a sun's atlas, which is always square.
    Grid,
    /// As in Godot, an atlas of two tiles a side for a sun's cascades, and of four for all lamps.
    Slots,
}

/// How a sun's maps are fitted to the view.
#[derive(Debug, Clone, Copy)]
pub struct SunFit {
    pub cascades: usize,
    /// `None` takes URP's default splits.
    pub splits: Option<Splits>,
    /// The shadow distance in metres. `None` covers every receiver in view.
    pub distance: Option<f32>,
    /// The width in metres of a fixed square about the world's origin, which applies only to a single cascade.
    pub extent: Option<f32>,
    /// Whether maps move in whole texels, so that edges stay still under camera motion (Valient 2008).
    pub snap: bool,
}

impl SunFit {
    /// The same fit with one cascade more than `splits`.
    pub const fn split_at(self, splits: &[f32]) -> Self {
        let splits = Splits::new(splits);
        Self { cascades: splits.cascades(), splits: Some(splits), ..self }
    }

    /// The near and far end of each cascade, as fractions of the shadow distance.
    pub fn cascade_ranges(&self) -> Vec<(f32, f32)> {
        const URP_SPLITS: [&[f32]; 4] = [&[], &[0.25], &[0.1, 0.3], &[0.067, 0.2, 0.467]];
        let splits = self.splits.as_ref().map_or(URP_SPLITS[self.cascades - 1], Splits::fractions);
        [&[0.0], splits, &[1.0]].concat().windows(2).map(|ends| (ends[0], ends[1])).collect()
    }

    pub fn fixed_extent(&self) -> Option<f32> {
        self.extent.filter(|_| self.cascades == 1)
    }
}

/// How a sun's shadow fades out toward the shadow distance.
#[derive(Debug, Clone, Copy)]
pub struct Fade {
    /// The fraction of the shadow distance over which it fades.
    pub border: f32,
    pub fades_lamps: bool,
}

impl Fade {
    /// URP's fade, which is linear in the squared distance from the camera.
    #[inline]
    pub fn strength(self, squared_distance: f32, shadow_distance: f32) -> f32 {
        let faded = 1.0 - (1.0 - self.border) * (1.0 - self.border);
        ((1.0 - squared_distance / (shadow_distance * shadow_distance)) / faded.max(1e-6)).clamp(0.0, 1.0)
    }
}

/// The biases against shadow acne, which move the casters. `depth` and `normal` are in texels times the filter's radius,
/// as in URP's `ShadowUtils.GetShadowBias`.
#[derive(Debug, Clone, Copy)]
pub struct Bias {
    /// Away from the light.
    pub depth: f32,
    /// Against the vertex normal.
    pub normal: f32,
    /// The rasteriser's slope-scaled bias, in multiples of a triangle's largest depth change per texel.
    pub slope: f32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FilterKind {
    /// One bilinear depth comparison.
    Hard,
    /// Percentage-closer filtering (Reeves, Salesin and Cook 1987).
    Pcf,
    /// Percentage-closer soft shadows (Fernando 2005).
    Pcss,
    Prefiltered(Prefilter),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Prefilter {
    /// VSM (Donnelly and Lauritzen 2006).
    Variance,
    /// ESM (Annen et al. 2008).
    Exponential,
    /// EVSM, with both warps (Lauritzen and McCool 2008).
    ExponentialVariance,
    /// MSM (Peters and Klein 2015).
    Moments,
}

impl Prefilter {
    /// Of a texel, in 32-bit floats.
    pub fn bytes(self) -> usize {
        [8, 4, 16, 16][self as usize]
    }
}

/// Screen-space contact shadows. Lengths are in metres.
#[derive(Debug, Clone, Copy)]
pub struct ContactShadows {
    /// 0 turns them off.
    pub length: f32,
    /// How far behind the depth buffer a surface is taken to reach.
    pub thickness: f32,
    pub steps: usize,
}

#[derive(Debug, Clone, Copy)]
pub struct ShadowFilter {
    pub kind: FilterKind,
    /// The width of the PCF kernel or the blur, in texels: 3, 5 or 7.
    pub kernel: usize,
    /// The widest that a lamp's may be.
    pub lamp_kernel: usize,
    /// These three are for prefiltered maps, whose depth is linear from 0 to 1.
    pub exponent: f32,
    pub min_variance: f32,
    pub bleed_reduction: f32,
}

impl ShadowFilter {
    pub const HARD: Self = Self {
        kind: FilterKind::Hard,
        kernel: 5,
        lamp_kernel: 7,
        exponent: 80.0,
        min_variance: 1e-7,
        bleed_reduction: 0.0,
    };
    pub const PCSS: Self = Self { kind: FilterKind::Pcss, ..Self::HARD };
    pub const BLOCKER_SEARCH_TAPS: usize = 16;
    pub const PENUMBRA_TAPS: usize = 32;

    pub const fn pcf(kernel: usize) -> Self {
        Self { kind: FilterKind::Pcf, kernel, ..Self::HARD }
    }

    pub fn of_lamps(self) -> Self {
        Self { kernel: self.kernel.min(self.lamp_kernel), ..self }
    }

    pub fn prefilter(self) -> Option<Prefilter> {
        if let FilterKind::Prefiltered(kind) = self.kind { Some(kind) } else { None }
    }

    /// The bilinear reads that a GPU would make of the depth map, and of a method's own `textures`.
    pub fn taps(self, textures: usize) -> usize {
        let each = match self.kind {
            FilterKind::Hard => 1,
            FilterKind::Pcf | FilterKind::Prefiltered(_) => self.kernel.div_ceil(2).pow(2),
            FilterKind::Pcss => Self::BLOCKER_SEARCH_TAPS + Self::PENUMBRA_TAPS,
        };
        each * textures + self.prefilter().map_or(each, |_| 1)
    }

    /// In texels. PCSS has no fixed radius and a prefiltered map needs no wider bias, so they count as hard filters.
    pub fn radius(self) -> f32 {
        if self.kind == FilterKind::Pcf { self.kernel as f32 / 2.0 } else { 1.0 }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DepthFormat {
    Unorm16,
    Unorm24,
    Float32,
}

impl DepthFormat {
    pub fn bytes(self) -> usize {
        if self == Self::Unorm16 { 2 } else { 4 }
    }
}

/// How the shadow pass draws casters.
#[derive(Debug, Clone, Copy)]
pub struct CasterSettings {
    pub cull: CullMode,
    /// The alpha-test threshold for a material that has none.
    pub fallback_cutoff: f32,
    /// Whether a material with alpha and no transmission also reads its colour texture.
    pub tints_blended: bool,
    pub reads_vertex_alpha: bool,
    /// The number of slices that a heterogeneous medium is cut into.
    pub slices: usize,
}

/// The faces that are culled, as seen from the light.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CullMode {
    None,
    Back,
    Front,
    /// Back faces, unless the material is double-sided.
    MaterialBack,
    /// Front faces, unless the material is double-sided.
    MaterialFront,
}

impl CullMode {
    #[inline]
    pub fn culls(self, front_facing: bool, double_sided: bool) -> bool {
        match self {
            Self::None => false,
            Self::Back => !front_facing,
            Self::Front => front_facing,
            Self::MaterialBack => !front_facing && !double_sided,
            Self::MaterialFront => front_facing && !double_sided,
        }
    }
}

/// How casters' textures are mipmapped.
#[derive(Debug, Clone, Copy)]
pub struct MipSettings {
    pub mode: MipMode,
    /// Added to the level of detail.
    pub bias: f32,
    /// Whether a glTF sampler with no mip filter turns them off.
    pub heeds_sampler: bool,
    /// The most by which anisotropic filtering sharpens the level.
    pub anisotropy: f32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MipMode {
    Off,
    Box,
    /// A box filter, with each level's alpha rescaled to preserve alpha-test coverage.
    Coverage,
}

/// The lights that cast shadows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ShadowedLights {
    All,
    Suns,
    Lamps,
    None,
}

impl ShadowedLights {
    pub fn include(self, emitter: &Emitter) -> bool {
        let is_sun = matches!(emitter.shape, EmitterShape::Sun { .. });
        self == Self::All || self == if is_sun { Self::Suns } else { Self::Lamps }
    }
}
