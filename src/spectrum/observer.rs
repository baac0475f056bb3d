//! The CIE 1931 observer under D65, cut into the bands that paths carry.
//!
//! 360 to 830 nm is 1024 bands, narrow where the eye is keen. A path carries one *set*: every
//! 128th band. Each band's colour is its exact integral, so the sets average to the true colour.
//! The widths are chosen so that every set on its own sees white as white: grey light has no colour noise.

use super::sampled::{LANES, SampledSpectrum};
use glam::{DMat3, DVec3, Vec3};
use std::sync::LazyLock;

pub const SETS: usize = 128;
pub const BANDS: usize = SETS * LANES;

const SHORTEST: f64 = 360.0;
/// The widest step, in nanometres, with which a band is integrated.
const STEP: f64 = 0.125;
/// The wavelengths that stand for R, G and B where there are no spectra.
const PRIMARIES: [f32; 3] = [612.0, 549.0, 465.0];

/// The published table: nanometres, x̄, ȳ, z̄ and D65, at every nanometre.
const CIE: &str = include_str!("cie1931_d65.csv");

pub struct Band {
    /// Its share of white, in linear sRGB.
    pub rgb: DVec3,
    /// Wavelengths across it, each with D65 there and a weight; the weights add up to 1.
    points: Vec<[f32; 3]>,
}

impl Band {
    /// The mean over the band of `value(nanometres, d65)`.
    pub fn mean(&self, value: impl Fn(f32, f32) -> f32) -> f32 {
        self.points.iter().map(|&[nm, d65, weight]| value(nm, d65) * weight).sum()
    }
}

pub static OBSERVER: LazyLock<Vec<Band>> = LazyLock::new(bands);
static ALL_SETS: LazyLock<Vec<SampledWavelengths>> =
    LazyLock::new(|| (0..=SETS).map(SampledWavelengths::new).collect());

/// The wavelengths that one path carries.
#[derive(Debug)]
pub struct SampledWavelengths {
    pub nanometres: SampledSpectrum,
    to_rgb: [SampledSpectrum; 3],
    /// Its number; [`SETS`] for the set that is no spectrum but R, G, B, R, G, B, R, G.
    pub(super) set: usize,
}

impl SampledWavelengths {
    /// The set that `random`, in [0, 1), picks.
    #[inline]
    pub fn sample(random: f32) -> &'static Self {
        &ALL_SETS[((random * SETS as f32) as usize).min(SETS - 1)]
    }

    /// Lanes that are RGB channels, as in a renderer without spectra.
    pub fn rgb() -> &'static Self {
        &ALL_SETS[SETS]
    }

    pub(super) fn all() -> &'static [Self] {
        &ALL_SETS
    }

    /// An unbiased estimate of the colour of light that has these values here.
    #[inline]
    pub fn to_rgb(&self, light: SampledSpectrum) -> Vec3 {
        Vec3::new((self.to_rgb[0] * light).sum(), (self.to_rgb[1] * light).sum(), (self.to_rgb[2] * light).sum())
    }

    /// The colour of a reflectance or a transmittance under D65.
    pub fn integrate(spectrum: &dyn Fn(&Self) -> SampledSpectrum) -> Vec3 {
        ALL_SETS[..SETS].iter().map(|at| at.to_rgb(spectrum(at))).sum::<Vec3>() / SETS as f32
    }

    fn new(set: usize) -> Self {
        if set == SETS {
            let share = |channel| SampledSpectrum::from_fn(|lane| f32::from(lane % 3 == channel));
            let to_rgb = [0, 1, 2].map(|channel| share(channel) / share(channel).sum());
            return Self { nanometres: channels(Vec3::from_array(PRIMARIES)), to_rgb, set };
        }
        let band = |lane: usize| &OBSERVER[lane * SETS + set];
        let to_rgb =
            [0, 1, 2].map(|channel| SampledSpectrum::from_fn(|lane| (band(lane).rgb[channel] * SETS as f64) as f32));
        Self { nanometres: SampledSpectrum::from_fn(|lane| band(lane).mean(|nm, _| nm)), to_rgb, set }
    }
}

/// `rgb` in the lanes of [`SampledWavelengths::rgb`].
#[inline]
pub fn channels(rgb: Vec3) -> SampledSpectrum {
    SampledSpectrum::from_fn(|lane| rgb[lane % 3])
}

/// Each nanometre's colour under D65, and D65 itself.
fn table() -> Vec<(DVec3, f64)> {
    let numbers: Vec<f64> = CIE.lines().skip(1).flat_map(|row| row.split(',').flat_map(str::parse)).collect();
    // The chromaticities of the sRGB primaries. Their strengths follow when white is scaled to 1.
    let from_xyz = DMat3::from_cols_array(&[0.64, 0.33, 0.03, 0.30, 0.60, 0.10, 0.15, 0.06, 0.79]).inverse();
    let mut rows: Vec<_> =
        numbers.chunks_exact(5).map(|row| (from_xyz * DVec3::from_slice(&row[1..]) * row[4], row[4])).collect();
    let white: DVec3 = rows.iter().map(|row| row.0).sum();
    rows.iter_mut().for_each(|row| row.0 /= white);
    rows
}

/// Where bands meet, in nanometres past the shortest. Their density follows the observer's blurred
/// response, over a floor for the far red and violet.
fn rough_edges(table: &[(DVec3, f64)]) -> Vec<f64> {
    const BLUR: usize = 30;
    const FLOOR: f64 = 0.02;
    let response: Vec<f64> = table.iter().map(|row| row.0.length()).collect();
    let blurred = |at: usize| {
        let near = at.saturating_sub(BLUR)..response.len().min(at + BLUR);
        near.map(|other| response[other] * (BLUR - other.abs_diff(at)) as f64).sum::<f64>() / (BLUR * BLUR) as f64
    };
    let floor = FLOOR * response.iter().sum::<f64>() / response.len() as f64;
    let density: Vec<f64> = (0..table.len() - 1).map(|at| blurred(at) + floor).collect();
    let per_band = density.iter().sum::<f64>() / BANDS as f64;
    let (mut edges, mut below) = (Vec::with_capacity(BANDS + 1), 0.0);
    for (at, density) in density.iter().enumerate() {
        while edges.len() < BANDS && edges.len() as f64 * per_band < below + density {
            edges.push(at as f64 + (edges.len() as f64 * per_band - below) / density);
        }
        below += density;
    }
    edges.push(density.len() as f64);
    edges
}

/// Changes each set's widths as little as makes its colours add up to white. That moves the bands
/// after them, so it is repeated until they settle.
fn balance(mut edges: Vec<f64>, colour: impl Fn(f64, f64) -> DVec3) -> Vec<f64> {
    let span = edges[BANDS];
    for _ in 0..8 {
        let mut widths: Vec<f64> = edges.windows(2).map(|edge| edge[1] - edge[0]).collect();
        for set in 0..SETS {
            let bands = (set..BANDS).step_by(SETS);
            let colours: Vec<DVec3> =
                bands.clone().map(|band| colour(edges[band], edges[band + 1]) * SETS as f64).collect();
            let gram: DMat3 = colours.iter().map(|&rgb| DMat3::from_cols(rgb * rgb.x, rgb * rgb.y, rgb * rgb.z)).sum();
            let pull = gram.inverse() * (DVec3::ONE - colours.iter().sum::<DVec3>());
            bands.zip(colours).for_each(|(band, rgb)| widths[band] *= 1.0 + rgb.dot(pull));
        }
        let scale = span / widths.iter().sum::<f64>();
        (0..BANDS - 1).for_each(|band| edges[band + 1] = edges[band] + widths[band] * scale);
    }
    edges
}

fn bands() -> Vec<Band> {
    let table = table();
    let read = |at: f64| {
        let (low, high, share) = (table[at as usize], table[at as usize + 1], at.fract());
        (low.0.lerp(high.0, share), low.1 + (high.1 - low.1) * share)
    };
    let below: Vec<DVec3> = (table.windows(2))
        .scan(DVec3::ZERO, |sum, pair| Some(std::mem::replace(sum, *sum + pair[0].0.midpoint(pair[1].0))))
        .collect();
    let integral = |to: f64| {
        let (to, whole) = (to.min(below.len() as f64 - 1e-9), (to as usize).min(below.len() - 1));
        below[whole] + table[whole].0.midpoint(read(to).0) * to.fract()
    };
    let white = integral(below.len() as f64);
    let colour = |from, to| (integral(to) - integral(from)) / white;
    let band = |edge: &[f64]| {
        let count = ((edge[1] - edge[0]) / STEP).ceil();
        let places = (0..count as usize).map(|index| edge[0] + (index as f64 + 0.5) * (edge[1] - edge[0]) / count);
        let total: f64 = places.clone().map(|at| read(at).0.length()).sum();
        let point = |at| [SHORTEST + at, read(at).1, read(at).0.length() / total].map(|value| value as f32);
        Band { rgb: colour(edge[0], edge[1]), points: places.map(point).collect() }
    };
    balance(rough_edges(&table), colour).windows(2).map(band).collect()
}
