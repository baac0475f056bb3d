//! The table of methods and engine presets, which both parses and lists them.

use super::options::{self as keys, Key, Options};
use crate::error::Result;

/// A built-in method.
#[derive(Debug)]
pub struct Entry {
    pub name: &'static str,
    /// What a translucent surface does under it.
    pub summary: &'static str,
    /// Its own options.
    pub keys: &'static [Key],
    /// Whether it draws maps, and so takes the shared options.
    pub maps: bool,
    /// Where its defaults differ from the options' own.
    pub defaults: &'static str,
}

const fn method(name: &'static str, keys: &'static [Key], summary: &'static str) -> Entry {
    Entry { name, summary, keys, maps: true, defaults: "" }
}

pub const METHODS: &[Entry] = &[
    method("none", &[], "casts nothing"),
    method("opaque", &[], "casts a full shadow"),
    method("alpha-test", &[keys::CUTOFF, keys::TEST, keys::COVERAGE], "casts a full shadow where it passes a cutoff"),
    method("transmittance", &[keys::DEPTH], "multiplies an 8-bit grey map"),
    method("colored", &[keys::DEPTH], "multiplies an 8-bit RGB map"),
    method("dither", &[keys::PATTERN], "casts a full shadow in a share of the texels"),
    Entry { defaults: "filter=pcf", ..method("stochastic", &[], "is dithered into a depth map for each channel") },
    method("fourier", &[keys::HARMONICS, keys::CHANNELS], "adds to a Fourier series of absorbance over depth"),
    method(
        "moments",
        &[keys::MOMENT_BIAS, keys::OVERESTIMATION, keys::CHANNELS],
        "adds to four power moments of absorbance over depth",
    ),
    method("deep", &[keys::NODES, keys::CHANNELS], "joins a short sorted list of layers in each texel"),
    method("voxel", &[keys::GRID, keys::MARCH], "adds extinction to a grid, which is marched to the light"),
    Entry {
        maps: false,
        ..method("ray-traced", &[keys::SAMPLES, keys::SLICES], "tints a few straight rays per pixel")
    },
];

/// What an engine does by default, with shadows switched on.
#[derive(Debug)]
pub struct Preset {
    pub name: &'static str,
    pub engine: &'static str,
    /// On top of [`ENGINE_DEFAULTS`].
    pub defaults: &'static str,
    /// The alpha test's cutoff for a material that has none.
    pub cutoff: f32,
    /// For each option that the engine exposes, the values that it takes without custom code; none
    /// listed means any. The preset's own value always counts.
    pub stock: &'static [(&'static str, &'static [&'static str])],
}

/// What every preset starts from.
const ENGINE_DEFAULTS: &str = "test=alpha,mips=box,cull=material,snap=true";

/// What any engine can do by settings of its lights, materials and textures.
const STOCK_EVERYWHERE: &[(&str, &[&str])] = &[
    ("depth_bias", &[]),
    ("normal_bias", &[]),
    ("shadows", &[]),
    ("cutoff", &[]),
    ("slices", &[]),
    ("cull", &["none"]),
    ("mips", &["off"]),
    ("masked", &["none", "opaque"]),
    ("blended", &["none", "opaque", "alpha-test"]),
    ("glass", &["none", "opaque"]),
];

const ANY: &[&str] = &[];
const SIZES: (&str, &[&str]) = ("resolution", &["256", "512", "1024", "2048", "4096", "8192"]);
const CASCADED: [(&str, &[&str]); 3] = [("cascades", ANY), ("splits", ANY), ("distance", ANY)];
const UNITY_MIPS: (&str, &[&str]) = ("mips", &["coverage"]);
const ALL_FILTERS: (&str, &[&str]) = ("filter", ANY);
const NO_PCSS: (&str, &[&str]) = ("filter", &["hard", "pcf"]);
const DITHERED: [(&str, &[&str]); 2] = [("blended", &["dither"]), ("glass", &["dither"])];

const fn preset(
    name: &'static str,
    engine: &'static str,
    defaults: &'static str,
    stock: &'static [(&'static str, &'static [&'static str])],
) -> Preset {
    Preset { name, engine, defaults, cutoff: 0.5, stock }
}

pub const PRESETS: &[Preset] = &[
    preset(
        "urp",
        "Unity, Universal Render Pipeline",
        "blended=none,glass=none,distance=50",
        &[SIZES, CASCADED[0], CASCADED[1], CASCADED[2], NO_PCSS, ("kernel", ANY), UNITY_MIPS],
    ),
    preset(
        "hdrp",
        "Unity, High Definition Render Pipeline",
        "blended=opaque,glass=opaque,resolution=512,cascades=4,splits=0.05/0.15/0.3,distance=500,filter=pcf,\
         kernel=7",
        &[
            SIZES,
            CASCADED[0],
            CASCADED[1],
            CASCADED[2],
            ("filter", &["pcss"]),
            ("kernel", &["5"]),
            ("depth_format", &["d32f"]),
            UNITY_MIPS,
        ],
    ),
    preset(
        "unity-builtin",
        "Unity, Built-in Render Pipeline",
        "blended=dither,glass=dither,pattern=bayer4,cascades=4,distance=150,filter=pcf,kernel=7",
        &[SIZES, ("cascades", &["1", "2"]), CASCADED[1], CASCADED[2], NO_PCSS, UNITY_MIPS],
    ),
    preset(
        "unreal",
        "Unreal Engine 5",
        "blended=none,glass=none,cascades=4,distance=200,filter=pcss",
        &[SIZES, CASCADED[0], CASCADED[2], ALL_FILTERS, ("kernel", ANY), UNITY_MIPS],
    ),
    preset(
        "godot",
        "Godot 4",
        "blended=none,glass=none,cascades=4,splits=0.1/0.2/0.5,distance=100,filter=pcf",
        &[
            SIZES,
            ("cascades", &["1", "2"]),
            CASCADED[1],
            CASCADED[2],
            ALL_FILTERS,
            ("kernel", ANY),
            ("depth_format", &["d32f"]),
            DITHERED[0],
        ],
    ),
    Preset {
        cutoff: 0.05,
        ..preset(
            "bevy",
            "Bevy",
            "blended=alpha-test,glass=opaque,cascades=4,splits=0.0667/0.1644/0.4055,distance=150,filter=pcf,\
             depth_format=d32f",
            &[SIZES, CASCADED[0], CASCADED[1], CASCADED[2], ALL_FILTERS],
        )
    },
    preset(
        "filament",
        "Filament",
        "blended=opaque,glass=opaque,pattern=noise,resolution=1024,filter=pcf,kernel=3,snap=false",
        &[SIZES, CASCADED[0], CASCADED[1], CASCADED[2], ("filter", &["pcss"]), ("snap", ANY), DITHERED[0], DITHERED[1]],
    ),
    preset(
        "threejs",
        "three.js",
        // The bias is the 5 cm of `shadow.bias = -0.0001`. At the default of 0, two-sided surfaces are all acne.
        "blended=opaque,glass=opaque,resolution=512,extent=10,filter=pcf,kernel=3,cull=material-front,snap=false,\
         depth_format=d24,depth_bias=1.7,normal_bias=0,slope_bias=0",
        &[SIZES, ("extent", ANY), NO_PCSS, ("kernel", ANY), ("cull", ANY)],
    ),
    preset(
        "babylon",
        "Babylon.js",
        "blended=none,glass=opaque,pattern=bayer8,resolution=1024,snap=false",
        &[
            SIZES,
            CASCADED[0],
            CASCADED[2],
            ("extent", ANY),
            ALL_FILTERS,
            ("kernel", &["3"]),
            ("snap", ANY),
            DITHERED[0],
            DITHERED[1],
        ],
    ),
    preset(
        "wicked",
        "Wicked Engine",
        "blended=colored,glass=colored,depth=true,resolution=1024,cascades=3,splits=0.01/0.1,distance=800,filter=pcf",
        &[SIZES, CASCADED[0], CASCADED[1], CASCADED[2]],
    ),
];

impl Preset {
    pub(super) fn options(&self) -> Result<Options> {
        Options::split(&format!("{ENGINE_DEFAULTS},{}", self.defaults))
    }

    /// The values of `key` that the engine takes without custom code, beside the preset's own; a row
    /// with no values stands for any.
    pub fn stock_rows(&self, key: &str) -> impl Iterator<Item = &'static [&'static str]> {
        self.stock.iter().chain(STOCK_EVERYWHERE).filter(move |(name, _)| *name == key).map(|(_, values)| *values)
    }
}

pub fn method_named(name: &str) -> Option<&'static Entry> {
    METHODS.iter().find(|entry| entry.name == name)
}

/// The name of every method and preset.
pub fn names() -> impl Iterator<Item = &'static str> {
    METHODS.iter().map(|entry| entry.name).chain(PRESETS.iter().map(|preset| preset.name))
}
