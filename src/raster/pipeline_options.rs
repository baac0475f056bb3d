//! The options that all shadow maps share, and the field of [`PipelineSettings`] that each one sets.

use super::options::{
    AnyOption, Assignment, BOOLEAN, Domain, IntRange, OneOf, OptionKey, OptionValues, OptionalInt, OptionalReal,
    RealRange, SplitList, Splits,
};
use super::settings::{CullMode, DepthFormat, FilterKind, MipMode, PipelineSettings, Prefilter, ShadowedLights};
use crate::error::{Error, Result};
use crate::limits;

const DEFAULT: PipelineSettings = PipelineSettings::DEFAULT;
const BIAS: RealRange = RealRange(0.0, 1000.0);

pub const RESOLUTION: OptionKey<IntRange> = OptionKey::new(
    "resolution",
    IntRange(8, limits::MAP_SIDE),
    DEFAULT.resolution,
    "side of a cascade, spot map or cube face, in texels",
);
pub const FILTER: OptionKey<OneOf<FilterKind>> = OptionKey::new(
    "filter",
    OneOf(&[
        ("hard", FilterKind::Hard),
        ("pcf", FilterKind::Pcf),
        ("pcss", FilterKind::Pcss),
        ("vsm", FilterKind::Prefiltered(Prefilter::Variance)),
        ("esm", FilterKind::Prefiltered(Prefilter::Exponential)),
        ("evsm", FilterKind::Prefiltered(Prefilter::ExponentialVariance)),
        ("msm", FilterKind::Prefiltered(Prefilter::Moments)),
    ]),
    DEFAULT.filter.kind,
    "shadow filter",
);
pub const KERNEL: OptionKey<OneOf<usize>> = OptionKey::new(
    "kernel",
    OneOf(&[("3", 3), ("5", 5), ("7", 7)]),
    DEFAULT.filter.kernel,
    "width of the PCF kernel or the blur, in texels",
);
/// Any more would overflow a 32-bit float.
pub const EXPONENT: OptionKey<RealRange> =
    OptionKey::new("exponent", RealRange(1.0, 84.0), DEFAULT.filter.exponent, "steepness of `esm` and `evsm`");
pub const MIN_VARIANCE: OptionKey<RealRange> = OptionKey::new(
    "min_variance",
    RealRange(0.0, 1.0),
    DEFAULT.filter.min_variance,
    "minimum variance of `vsm` and `evsm`, which reduces acne",
);
pub const BLEED_REDUCTION: OptionKey<RealRange> = OptionKey::new(
    "bleed_reduction",
    RealRange(0.0, 0.99),
    DEFAULT.filter.bleed_reduction,
    "light-bleeding reduction: prefiltered visibility below this becomes 0",
);
pub const CONTACT: OptionKey<RealRange> =
    OptionKey::new("contact", RealRange(0.0, 100.0), DEFAULT.contact.length, "length of contact shadows, in metres");
pub const CONTACT_THICKNESS: OptionKey<RealRange> = OptionKey::new(
    "contact_thickness",
    RealRange(0.0, 100.0),
    DEFAULT.contact.thickness,
    "surface thickness that contact shadows assume, in metres",
);
pub const CONTACT_STEPS: OptionKey<IntRange> =
    OptionKey::new("contact_steps", IntRange(1, 256), DEFAULT.contact.steps, "ray-march steps of contact shadows");
pub const CASCADES: OptionKey<IntRange> =
    OptionKey::new("cascades", IntRange(1, Splits::MAX + 1), DEFAULT.fit.cascades, "cascades for each sun");
pub const SPLITS: OptionKey<SplitList> =
    OptionKey::new("splits", SplitList, DEFAULT.fit.splits, "cascade splits, as fractions of the distance");
pub const DISTANCE: OptionKey<OptionalReal> = OptionKey::new(
    "distance",
    OptionalReal::metres("fitted"),
    DEFAULT.fit.distance,
    "a sun's shadow distance from the camera",
);
pub const EXTENT: OptionKey<OptionalReal> = OptionKey::new(
    "extent",
    OptionalReal::metres("view"),
    DEFAULT.fit.extent,
    "width of a fixed sun map, centred on the origin",
);
pub const SNAP: OptionKey<OneOf<bool>> =
    OptionKey::new("snap", BOOLEAN, DEFAULT.fit.snap, "snap a sun's maps to whole texels");
pub const DEPTH_BIAS: OptionKey<RealRange> =
    OptionKey::new("depth_bias", BIAS, DEFAULT.bias.depth, "caster offset away from the light, in texels");
pub const NORMAL_BIAS: OptionKey<RealRange> =
    OptionKey::new("normal_bias", BIAS, DEFAULT.bias.normal, "caster offset against the normal, in texels");
pub const SLOPE_BIAS: OptionKey<RealRange> =
    OptionKey::new("slope_bias", BIAS, DEFAULT.bias.slope, "slope-scaled depth bias");
pub const SUBPIXEL_BITS: OptionKey<IntRange> =
    OptionKey::new("subpixel_bits", IntRange(4, 8), DEFAULT.subpixel_bits, "precision of the rasteriser's vertices");
pub const DEPTH_FORMAT: OptionKey<OneOf<DepthFormat>> = OptionKey::new(
    "depth_format",
    OneOf(&[("d16", DepthFormat::Unorm16), ("d24", DepthFormat::Unorm24), ("d32f", DepthFormat::Float32)]),
    DEFAULT.depth_format,
    "format of the depth map",
);
pub const MIPS: OptionKey<OneOf<MipMode>> = OptionKey::new(
    "mips",
    OneOf(&[("off", MipMode::Off), ("box", MipMode::Box), ("coverage", MipMode::Coverage)]),
    DEFAULT.mips.mode,
    "mipmapping of casters' textures",
);
pub const MIP_BIAS: OptionKey<RealRange> =
    OptionKey::new("mip_bias", RealRange(-16.0, 16.0), DEFAULT.mips.bias, "added to the mip level");
pub const CULL: OptionKey<OneOf<CullMode>> = OptionKey::new(
    "cull",
    OneOf(&[
        ("none", CullMode::None),
        ("back", CullMode::Back),
        ("front", CullMode::Front),
        ("material", CullMode::MaterialBack),
        ("material-front", CullMode::MaterialFront),
    ]),
    DEFAULT.casters.cull,
    "face culling; `material` and `material-front` cull no double-sided material",
);
pub const SHADOWS: OptionKey<OneOf<ShadowedLights>> = OptionKey::new(
    "shadows",
    OneOf(&[
        ("all", ShadowedLights::All),
        ("sun", ShadowedLights::Suns),
        ("lamps", ShadowedLights::Lamps),
        ("off", ShadowedLights::None),
    ]),
    DEFAULT.lights,
    "the lights that cast shadows",
);
pub const MAX_LAMPS: OptionKey<OptionalInt> = OptionKey::new(
    "max_lamps",
    OptionalInt(IntRange(0, limits::LIGHTS), "all"),
    DEFAULT.max_lamps,
    "how many lamps cast shadows, the brightest in view first",
);
pub const LAMP_RESOLUTION: OptionKey<OptionalInt> = OptionKey::new(
    "lamp_resolution",
    OptionalInt(IntRange(8, limits::MAP_SIDE), "same"),
    DEFAULT.lamp_resolution,
    "`resolution` for lamps",
);
pub const LAMP_RANGE: OptionKey<OptionalReal> = OptionKey::new(
    "lamp_range",
    OptionalReal::metres("auto"),
    DEFAULT.lamps.range,
    "the range of a lamp that states none",
);
const ENGINE_UNITS: OptionalReal = OptionalReal(RealRange(-100.0, 100.0), "default");
pub const ENGINE_BIAS: OptionKey<OptionalReal> =
    OptionKey::new("bias", ENGINE_UNITS, None, "depth bias, in the engine's own units");
pub const NORMAL_OFFSET: OptionKey<OptionalReal> =
    OptionKey::new("normal_offset", ENGINE_UNITS, None, "normal bias, in the engine's own units");
pub const LAMP_BIAS: OptionKey<OptionalReal> = OptionKey::new("lamp_bias", ENGINE_UNITS, None, "`bias` for lamps");
pub const LAMP_NORMAL_OFFSET: OptionKey<OptionalReal> =
    OptionKey::new("lamp_normal_offset", ENGINE_UNITS, None, "`normal_offset` for lamps");
/// Only the presets that have a model of their engine take these.
pub const ENGINE_BIASES: [&OptionKey<OptionalReal>; 4] =
    [&ENGINE_BIAS, &NORMAL_OFFSET, &LAMP_BIAS, &LAMP_NORMAL_OFFSET];
pub const TAA: OptionKey<IntRange> =
    OptionKey::new("taa", IntRange(1, 64), DEFAULT.taa.frames, "frames that are accumulated, with jittered noise");
pub const FPS: OptionKey<RealRange> = OptionKey::new(
    "fps",
    RealRange(1.0, 1000.0),
    DEFAULT.taa.frame_rate,
    "the frame rate, which sets the lag of `taa`",
);
pub const SLICES: OptionKey<IntRange> =
    OptionKey::new("slices", IntRange(1, 256), DEFAULT.casters.slices, "slices through a heterogeneous medium");

const BINDINGS: &[&dyn AnyBinding] = &[
    &Binding(&RESOLUTION, |settings| &mut settings.resolution),
    &Binding(&FILTER, |settings| &mut settings.filter.kind),
    &Binding(&KERNEL, |settings| &mut settings.filter.kernel),
    &Binding(&EXPONENT, |settings| &mut settings.filter.exponent),
    &Binding(&MIN_VARIANCE, |settings| &mut settings.filter.min_variance),
    &Binding(&BLEED_REDUCTION, |settings| &mut settings.filter.bleed_reduction),
    &Binding(&CONTACT, |settings| &mut settings.contact.length),
    &Binding(&CONTACT_THICKNESS, |settings| &mut settings.contact.thickness),
    &Binding(&CONTACT_STEPS, |settings| &mut settings.contact.steps),
    &Binding(&CASCADES, |settings| &mut settings.fit.cascades),
    &Binding(&SPLITS, |settings| &mut settings.fit.splits),
    &Binding(&DISTANCE, |settings| &mut settings.fit.distance),
    &Binding(&EXTENT, |settings| &mut settings.fit.extent),
    &Binding(&SNAP, |settings| &mut settings.fit.snap),
    &Binding(&DEPTH_BIAS, |settings| &mut settings.bias.depth),
    &Binding(&NORMAL_BIAS, |settings| &mut settings.bias.normal),
    &Binding(&SLOPE_BIAS, |settings| &mut settings.bias.slope),
    &Binding(&DEPTH_FORMAT, |settings| &mut settings.depth_format),
    &Binding(&SUBPIXEL_BITS, |settings| &mut settings.subpixel_bits),
    &Binding(&MIPS, |settings| &mut settings.mips.mode),
    &Binding(&MIP_BIAS, |settings| &mut settings.mips.bias),
    &Binding(&CULL, |settings| &mut settings.casters.cull),
    &Binding(&SHADOWS, |settings| &mut settings.lights),
    &Binding(&MAX_LAMPS, |settings| &mut settings.max_lamps),
    &Binding(&LAMP_RESOLUTION, |settings| &mut settings.lamp_resolution),
    &Binding(&LAMP_RANGE, |settings| &mut settings.lamps.range),
    &Binding(&ENGINE_BIAS, |settings| &mut settings.sun_bias.depth),
    &Binding(&NORMAL_OFFSET, |settings| &mut settings.sun_bias.normal),
    &Binding(&LAMP_BIAS, |settings| &mut settings.lamp_bias.depth),
    &Binding(&LAMP_NORMAL_OFFSET, |settings| &mut settings.lamp_bias.normal),
    &Binding(&TAA, |settings| &mut settings.taa.frames),
    &Binding(&FPS, |settings| &mut settings.taa.frame_rate),
    &Binding(&SLICES, |settings| &mut settings.casters.slices),
];

/// An option and the field that it sets.
struct Binding<D: Domain + 'static>(&'static OptionKey<D>, fn(&mut PipelineSettings) -> &mut D::Value);

trait AnyBinding {
    fn key(&self) -> &'static dyn AnyOption;
    fn read(&self, settings: PipelineSettings) -> Assignment;
    fn write(&self, settings: &mut PipelineSettings, options: &OptionValues);
}

impl<D: Domain> AnyBinding for Binding<D> {
    fn key(&self) -> &'static dyn AnyOption {
        self.0
    }

    fn read(&self, mut settings: PipelineSettings) -> Assignment {
        self.0.set(*self.1(&mut settings))
    }

    fn write(&self, settings: &mut PipelineSettings, options: &OptionValues) {
        *self.1(settings) = options.get(self.0);
    }
}

pub fn shared_options() -> impl Iterator<Item = &'static dyn AnyOption> {
    BINDINGS.iter().map(|binding| binding.key()).filter(|key| ENGINE_BIASES.iter().all(|own| own.name != key.name()))
}

/// The options that turn the default settings into `settings`.
pub fn non_default(settings: &PipelineSettings) -> Vec<Assignment> {
    let changed = BINDINGS.iter().filter(|binding| binding.read(*settings) != binding.read(DEFAULT));
    changed.map(|binding| binding.read(*settings)).collect()
}

/// Sets every field of `settings` that has an option from the validated `options`.
pub fn apply(mut settings: PipelineSettings, options: &OptionValues) -> PipelineSettings {
    BINDINGS.iter().for_each(|binding| binding.write(&mut settings, options));
    settings
}

/// Adds to `options` what the user's `overrides` imply: `kernel` selects PCF, a prefilter needs no bias, and `splits`
/// set the cascade count.
pub fn add_implied(options: &mut OptionValues, overrides: &OptionValues) -> Result<()> {
    if overrides.contains(KERNEL.name) && !overrides.contains(FILTER.name) {
        options.assign(FILTER.set(FilterKind::Pcf));
    }
    if let Some(kind) = overrides.contains(FILTER.name).then(|| options.get(&FILTER)) {
        let biases = match kind {
            // Four moments reconstruct one surface exactly, so a receiver at its depth would shadow itself.
            FilterKind::Prefiltered(Prefilter::Moments) => vec![NORMAL_BIAS.set(0.0)],
            FilterKind::Prefiltered(_) => vec![DEPTH_BIAS.set(0.0), NORMAL_BIAS.set(0.0), SLOPE_BIAS.set(0.0)],
            _ => Vec::new(),
        };
        biases.into_iter().filter(|bias| !overrides.contains(bias.key)).for_each(|bias| options.assign(bias));
    }
    let Some(splits) = options.get(&SPLITS) else { return Ok(()) };
    let (implied, cascades) = (splits.cascades(), options.get(&CASCADES));
    match (overrides.contains(SPLITS.name), overrides.contains(CASCADES.name)) {
        _ if implied == cascades => {}
        (true, true) => {
            let error = Error::new(format!("these splits make {implied} cascades, not {cascades}"));
            return Err(error.with_fix("give one split fewer than there are cascades"));
        }
        (true, false) => options.assign(CASCADES.set(implied)),
        (false, _) => options.assign(SPLITS.set(None)),
    }
    Ok(())
}
