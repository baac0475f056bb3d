//! Every option of the real-time methods: its name, values, default and meaning.

use crate::error::{Error, Result, nearest};
use crate::limits;
use std::fmt;

/// The values that an option takes.
#[derive(Debug, Clone, Copy)]
pub enum Domain {
    Words(&'static [&'static str]),
    Whole(usize, usize),
    Number(f32, f32),
    /// A number in the range, or the option's default, which is a word.
    NumberOrDefault(f32, f32),
    /// Up to three ascending numbers between 0 and 1, or the option's default.
    Shares,
}

/// One option.
#[derive(Debug, Clone, Copy)]
pub struct Key {
    pub name: &'static str,
    pub domain: Domain,
    pub default: &'static str,
    pub meaning: &'static str,
}

const fn key(name: &'static str, domain: Domain, default: &'static str, meaning: &'static str) -> Key {
    Key { name, domain, default, meaning }
}

use Domain::{Number, NumberOrDefault, Shares, Whole, Words};

const SWITCH: Domain = Words(&["false", "true"]);
const METRES: Domain = NumberOrDefault(1e-6, limits::COORDINATE as f32);
const TEXELS: Domain = Number(0.0, 1000.0);
const STAND_INS: Domain = Words(&[
    "none",
    "opaque",
    "alpha-test",
    "dither",
    "transmittance",
    "colored",
    "stochastic",
    "fourier",
    "moments",
    "deep",
]);

pub const RESOLUTION: Key =
    key("resolution", Whole(8, limits::MAP_SIDE), "2048", "texels along a cascade, spot map or cube face");
pub const FILTER: Key = key("filter", Words(&["hard", "pcf", "pcss"]), "hard", "how the map is read");
pub const KERNEL: Key = key("kernel", Words(&["3", "5", "7"]), "5", "the width of pcf, in texels");
pub const CASCADES: Key = key("cascades", Whole(1, 4), "1", "maps for each sun");
pub const SPLITS: Key = key("splits", Shares, "auto", "where cascades end, as shares of the distance");
pub const DISTANCE: Key = key("distance", METRES, "fitted", "metres from the camera at which a sun's shadow ends");
pub const EXTENT: Key = key("extent", METRES, "view", "a sun's map is a fixed square this wide, about the origin");
pub const SNAP: Key = key("snap", SWITCH, "false", "a sun's maps move in whole texels");
pub const DEPTH_BIAS: Key = key("depth_bias", TEXELS, "1", "texels that casters move from the light");
pub const NORMAL_BIAS: Key = key("normal_bias", TEXELS, "1", "texels that casters move against their normals");
pub const SLOPE_BIAS: Key = key("slope_bias", TEXELS, "2.5", "multiples of a triangle's depth step per texel");
pub const DEPTH_FORMAT: Key = key("depth_format", Words(&["d16", "d24", "d32f"]), "d16", "how depth is stored");
pub const MIPS: Key = key("mips", Words(&["off", "box", "coverage"]), "off", "how casters' textures are mipped");
pub const MIP_BIAS: Key = key("mip_bias", Number(-16.0, 16.0), "0", "added to the mip level");
pub const CULL: Key = key(
    "cull",
    Words(&["none", "back", "front", "material", "material-front"]),
    "none",
    "faces left out; the last two, of one-sided materials only",
);
pub const SHADOWS: Key = key("shadows", Words(&["all", "sun", "lamps", "off"]), "all", "the lights that cast");
pub const SLICES: Key = key("slices", Whole(1, 256), "16", "layers that uneven smoke is cut into");

/// The options of every method that draws maps.
pub const SHARED: &[Key] = &[
    RESOLUTION,
    FILTER,
    KERNEL,
    CASCADES,
    SPLITS,
    DISTANCE,
    EXTENT,
    SNAP,
    DEPTH_BIAS,
    NORMAL_BIAS,
    SLOPE_BIAS,
    DEPTH_FORMAT,
    MIPS,
    MIP_BIAS,
    CULL,
    SHADOWS,
    SLICES,
];

pub const CUTOFF: Key =
    key("cutoff", NumberOrDefault(0.0, 1.0), "material", "the least that casts; the material's own, else 0.5");
pub const TEST: Key = key("test", Words(&["opacity", "alpha"]), "opacity", "what is held against the cutoff");
pub const COVERAGE: Key = key("coverage", Words(&["1", "2", "4", "8"]), "1", "alpha-to-coverage samples per texel");
pub const DEPTH: Key = key("depth", SWITCH, "false", "keep the nearest translucent depth, and tint only behind it");
pub const PATTERN: Key = key("pattern", Words(&["hashed", "bayer4", "bayer8", "noise"]), "hashed", "the thresholds");
pub const CHANNELS: Key = key("channels", Words(&["rgb", "grey"]), "rgb", "three functions of depth, or one");
pub const HARMONICS: Key = key("harmonics", Whole(1, limits::HARMONICS), "7", "sine and cosine pairs");
pub const MOMENT_BIAS: Key = key("moment_bias", Number(0.0, 1.0), "5e-7", "guards against rounding, and blurs");
pub const OVERESTIMATION: Key =
    key("overestimation", Number(0.0, 1.0), "0.25", "0 takes the lightest shadow that fits, 1 the darkest");
pub const NODES: Key = key("nodes", Whole(1, limits::DEEP_NODES), "8", "steps kept per texel");
pub const GRID: Key = key("grid", Whole(8, limits::VOXEL_SIDE), "128", "voxels along the longest side");
pub const MARCH: Key = key("march", Words(&["cone", "ray"]), "cone", "a cone reads mips as wide as the light");
pub const SAMPLES: Key = key("samples", Whole(1, 4096), "4", "rays per pixel and light");

pub const MASKED: Key = key("masked", STAND_INS, "alpha-test", "the method for materials with an alpha cutoff");
pub const BLENDED: Key = key("blended", STAND_INS, "none", "the method for alpha-blended materials");
pub const GLASS: Key = key("glass", STAND_INS, "none", "the method for materials with transmission");

/// The options with which a preset picks a method for each kind of material.
pub const PER_MATERIAL: &[Key] = &[MASKED, BLENDED, GLASS];

impl fmt::Display for Domain {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Words(words) => out.write_str(&words.join("|")),
            Whole(least, most) => write!(out, "{least} to {most}"),
            NumberOrDefault(_, most) if *most >= limits::COORDINATE as f32 => out.write_str("metres"),
            Number(least, most) | NumberOrDefault(least, most) => write!(out, "{least} to {most}"),
            Shares => out.write_str("such as 0.1/0.3"),
        }
    }
}

impl Key {
    /// Refuses a `value` that is not in the domain.
    pub fn check(&self, value: &str) -> Result<()> {
        let within = |least, most| value.parse().is_ok_and(|number: f32| (least..=most).contains(&number));
        let valid = value == self.default
            || match self.domain {
                Words(words) => words.contains(&value),
                Whole(least, most) => value.parse().is_ok_and(|number: usize| (least..=most).contains(&number)),
                Number(least, most) | NumberOrDefault(least, most) => within(least, most),
                Shares => shares(value).is_some(),
            };
        if valid {
            return Ok(());
        }
        Err(Error::new(format!("`{}` cannot be `{value}`", self.name)).with_fix(self.advice(value)))
    }

    fn advice(&self, value: &str) -> String {
        let Self { domain, default, .. } = self;
        match *domain {
            Words(words) => {
                let meant = match value {
                    "on" | "yes" | "1" if words.contains(&"true") => Some("true"),
                    "off" | "no" | "0" if words.contains(&"false") => Some("false"),
                    _ => nearest(value, words.iter().copied()),
                };
                format!("did you mean `{}`? It takes {domain}", meant.unwrap_or(default))
            }
            Whole(..) => format!("give a whole number within the limits, {domain}"),
            Number(..) => format!("give a number from {domain}"),
            NumberOrDefault(least, most) => format!("give a number from {least} to {most}, or `{default}`"),
            Shares => format!("give up to three ascending numbers between 0 and 1, {domain}"),
        }
    }
}

fn shares(text: &str) -> Option<Vec<f32>> {
    let shares: Vec<f32> = text.split('/').map(|share| share.trim().parse().ok()).collect::<Option<_>>()?;
    let inside = shares.iter().all(|&share| 0.0 < share && share < 1.0);
    (inside && shares.len() <= 3 && shares.is_sorted_by(|a, b| a < b)).then_some(shares)
}

/// Names and values, in lower case. A later value replaces an earlier one.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Options(Vec<(String, String)>);

impl Options {
    /// Splits `key=value,…`, without judging either.
    pub fn split(text: &str) -> Result<Self> {
        let mut options = Self::default();
        for part in text.to_lowercase().split(',').map(str::trim).filter(|part| !part.is_empty()) {
            match (part.split_once('='), options.0.last_mut()) {
                (Some((name, value)), _) => options.set(&name.trim().replace('-', "_"), value.trim()),
                (None, Some((name, value))) if name == SPLITS.name => value.extend(["/", part]),
                (None, _) => {
                    let fix = "write options as NAME:key=value,key=value, with a decimal point in numbers";
                    return Err(Error::new(format!("the option `{part}` has no value")).with_fix(fix));
                }
            }
        }
        Ok(options)
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.0.retain(|(other, _)| other != name);
        self.0.push((name.to_owned(), value.to_owned()));
    }

    pub fn given(&self, name: &str) -> Option<&str> {
        self.pairs().find(|(other, _)| *other == name).map(|(_, value)| value)
    }

    pub fn word(&self, key: &Key) -> &str {
        self.given(key.name).unwrap_or(key.default)
    }

    pub fn is_on(&self, key: &Key) -> bool {
        self.word(key) == "true"
    }

    /// `None` where the value is a word.
    pub fn optional(&self, key: &Key) -> Option<f32> {
        self.word(key).parse().ok()
    }

    pub fn number(&self, key: &Key) -> f32 {
        self.optional(key).unwrap_or_default()
    }

    pub fn whole(&self, key: &Key) -> usize {
        self.word(key).parse().unwrap_or_default()
    }

    pub fn shares(&self, key: &Key) -> Option<Vec<f32>> {
        shares(self.word(key))
    }
}

impl fmt::Display for Options {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.pairs().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(","))
    }
}
