//! FLIP: Andersson et al. 2020, "FLIP: A Difference Evaluator for Alternating
//! Images", and for HDR-FLIP Andersson et al. 2021, "Visualizing Errors in Rendered High Dynamic Range Images".

use super::plane::{AlignedRow, PaddedPlane, Plane, SPAN, SeparableKernel, gaussian_taps, map, symmetric_sum};
use super::power::power;
use crate::images::ToneMap;
use crate::math::{luminance, select_nth};
use crate::parallel;
use glam::Vec3;
use std::array::from_fn;
use std::f32::consts::{FRAC_1_SQRT_2, PI};
use std::sync::LazyLock;

/// The default: a screen 3840 pixels wide, seen from a distance of its own width. The filters have no room for more.
pub const PIXELS_PER_DEGREE: f32 = 3840.0 * PI / 180.0;

/// Linear sRGB to XYZ relative to white, row by row.
const TO_XYZ: [[f32; 3]; 3] = [
    [0.433_895_4, 0.376_242_4, 0.189_862_2],
    [0.212_636_8, 0.715_183, 0.072_180_2],
    [0.017_752_4, 0.109_465_8, 0.872_781_8],
];
const TO_RGB: [[f32; 3]; 3] = [
    [3.080_342, -1.537_399, -0.542_943],
    [-0.921_178_5, 1.875_93, 0.045_248_4],
    [0.052_881_3, -0.204_011_2, 1.151_129_9],
];

/// The constants that the paper calls q_c, p_c and p_t.
const COLOR_EXPONENT: f32 = 0.7;
const KNEE: f32 = 0.4;
const ERROR_AT_KNEE: f32 = 0.95;

/// The paper's filters reach three standard deviations of the widest, and these are their taps on one side.
const COLOR_TAPS: usize = 11;
const FEATURE_TAPS: usize = 10;
/// Two of the colour filters are so narrow that any further taps are below 1e-7.
const NARROW_TAPS: usize = 6;

/// The contrast sensitivity filters of the three opponent channels, and the feature detectors.
pub struct FlipFilters {
    luminance: SeparableKernel<NARROW_TAPS>,
    red_green: SeparableKernel<NARROW_TAPS>,
    /// The sum of two Gaussians, with the weight of each.
    blue_yellow: [(SeparableKernel<COLOR_TAPS>, f32); 2],
    /// A Gaussian, and its first and second derivatives, which detect edges and points.
    smooth: SeparableKernel<FEATURE_TAPS>,
    edge: SeparableKernel<FEATURE_TAPS, true>,
    point: SeparableKernel<FEATURE_TAPS>,
}

pub static FILTERS: LazyLock<FlipFilters> = LazyLock::new(|| filters(PIXELS_PER_DEGREE));

pub fn filters(pixels_per_degree: f32) -> FlipFilters {
    // The paper gives each contrast sensitivity as a √(π/b) exp(−π²x²/b), with x in degrees.
    let sigma = |b: f32| pixels_per_degree * (b / 2.0).sqrt() / PI;
    let mass = |a: f32, b: f32| a * (PI / b).sqrt() * symmetric_sum(gaussian_taps::<COLOR_TAPS>(sigma(b))).powi(2);
    let wide_share = mass(34.1, 0.04) / (mass(34.1, 0.04) + mass(13.5, 0.025));

    let feature = 0.5 * 0.082 * pixels_per_degree;
    let mut heights = gaussian_taps::<FEATURE_TAPS>(feature);
    heights.iter_mut().skip((3.0 * feature).ceil() as usize + 1).for_each(|tap| *tap = 0.0);
    let slope = from_fn(|x| x as f32 * heights[x]);
    let curve = from_fn(|x| ((x as f32 / feature).powi(2) - 1.0) * heights[x]);
    // In each derivative the positive taps sum to 1, and the negative ones to −1.
    let lobe = |sign: f32| symmetric_sum(curve.map(|tap| (sign * tap).max(0.0)));
    FlipFilters {
        luminance: SeparableKernel::gaussian(sigma(0.0047)),
        red_green: SeparableKernel::gaussian(sigma(0.0053)),
        blue_yellow: [
            (SeparableKernel::gaussian(sigma(0.04)), wide_share),
            (SeparableKernel::gaussian(sigma(0.025)), 1.0 - wide_share),
        ],
        smooth: SeparableKernel::gaussian(feature),
        edge: SeparableKernel(slope.map(|tap| tap / slope.iter().sum::<f32>())),
        point: SeparableKernel(curve.map(|tap| tap / lobe(tap.signum()))),
    }
}

/// A tile after FLIP's colour and feature pipelines.
pub struct FlipFeatures {
    lab: [Plane; 3],
    edges: Plane,
    points: Plane,
}

impl FlipFeatures {
    /// `tone_map` is applied to each channel of the linear `rgb`, which is then clipped to [0, 1].
    pub fn new(filters: &FlipFilters, rgb: &[PaddedPlane; 3], tone_map: impl Fn(f32) -> f32) -> Self {
        let [y, red_green, blue_yellow] = map(
            rgb.each_ref(),
            #[inline(always)]
            |[r, g, b]| {
                let [x, y, z] = transform(&TO_XYZ, clip([tone_map(r), tone_map(g), tone_map(b)]));
                [y, x - y, y - z]
            },
        );
        let [(wide, wide_share), (narrow, narrow_share)] = &filters.blue_yellow;
        let (wide, narrow) = (wide.blur(&blue_yellow), narrow.blur(&blue_yellow));
        let lab = map(
            [&filters.luminance.blur(&y), &filters.red_green.blur(&red_green), &wide, &narrow],
            #[inline(always)]
            |[y, red_green, wide, narrow]| {
                let xyz = [y + red_green, y, y - (wide_share * wide + narrow_share * narrow)];
                hunt_lab(clip(transform(&TO_RGB, xyz)))
            },
        );
        let smoothed = filters.smooth.vertical(&y);
        Self {
            lab,
            edges: feature_magnitude(filters, &filters.edge, &y, &smoothed),
            points: feature_magnitude(filters, &filters.point, &y, &smoothed),
        }
    }

    /// The FLIP error of each pixel.
    pub fn error(&self, other: &Self) -> Plane {
        let max_distance = color_distance(hunt_lab([0.0, 1.0, 0.0]), hunt_lab([0.0, 0.0, 1.0]));
        let knee = KNEE * max_distance;
        let (steep, shallow) = (ERROR_AT_KNEE / knee, (1.0 - ERROR_AT_KNEE) / (max_distance - knee));
        let ([l, a, b], [other_l, other_a, other_b]) = (&self.lab, &other.lab);
        let [error] = map(
            [l, a, b, other_l, other_a, other_b, &self.edges, &other.edges, &self.points, &other.points],
            #[inline(always)]
            |[l, a, b, other_l, other_a, other_b, edge, other_edge, point, other_point]| {
                let distance = color_distance([l, a, b], [other_l, other_a, other_b]);
                let color = (steep * distance).min(ERROR_AT_KNEE + shallow * (distance - knee));
                let feature = (FRAC_1_SQRT_2 * (edge - other_edge).abs().max((point - other_point).abs())).sqrt();
                [power(color, 1.0 - feature)]
            },
        );
        error
    }
}

/// The magnitude of the response of `detector` to the luminance `y`. `smoothed` is `y` smoothed vertically.
fn feature_magnitude<const ODD: bool>(
    filters: &FlipFilters,
    detector: &SeparableKernel<FEATURE_TAPS, ODD>,
    y: &PaddedPlane,
    smoothed: &[AlignedRow<SPAN>],
) -> Plane {
    let (horizontal, vertical) = (detector.horizontal(smoothed), filters.smooth.horizontal(&detector.vertical(y)));
    let [length] = map([&horizontal, &vertical], |[x, y]| [(x * x + y * y).sqrt()]);
    length
}

#[inline(always)]
fn transform(rows: &[[f32; 3]; 3], [a, b, c]: [f32; 3]) -> [f32; 3] {
    let dot = |row: [f32; 3]| row[0] * a + row[1] * b + row[2] * c;
    [dot(rows[0]), dot(rows[1]), dot(rows[2])]
}

#[inline(always)]
fn clip([r, g, b]: [f32; 3]) -> [f32; 3] {
    [r.clamp(0.0, 1.0), g.clamp(0.0, 1.0), b.clamp(0.0, 1.0)]
}

/// CIELAB, with the chroma scaled by the lightness for the Hunt effect.
#[inline(always)]
fn hunt_lab(rgb: [f32; 3]) -> [f32; 3] {
    let [x, y, z] = transform(&TO_XYZ, rgb);
    let [x, y, z] = [lab_curve(x), lab_curve(y), lab_curve(z)];
    let lightness = 116.0 * y - 16.0;
    [lightness, 5.0 * lightness * (x - y), 2.0 * lightness * (y - z)]
}

#[inline(always)]
fn lab_curve(value: f32) -> f32 {
    const TOE: f32 = 6.0 / 29.0;
    let root = power(value, 1.0 / 3.0);
    if value > TOE * TOE * TOE { root } else { value * (1.0 / (3.0 * TOE * TOE)) + 4.0 / 29.0 }
}

/// The HyAB distance (Abasi, Amani Tehran and Fairchild 2020), raised to q_c.
#[inline(always)]
fn color_distance(one: [f32; 3], other: [f32; 3]) -> f32 {
    let (a, b) = (one[1] - other[1], one[2] - other[2]);
    power((one[0] - other[0]).abs() + (a * a + b * b).sqrt(), COLOR_EXPONENT)
}

/// HDR-FLIP's exposures, as gains: from the one that tone-maps the brightest of `pixels` to 0.85, to the one that maps
/// their median there. `None` if they are all black.
pub fn exposures(pixels: &[Vec3]) -> Option<Vec<f32>> {
    const TARGET: f32 = 0.85;
    let mut luminances = parallel::tabulate(pixels.len(), |pixel| luminance(pixels[pixel]));
    let median = select_nth(&mut luminances, pixels.len() / 2);
    let brightest = luminances[pixels.len() / 2..].iter().fold(median, |most, &value| most.max(value)).min(f32::MAX);
    if brightest < f32::MIN_POSITIVE {
        return None;
    }
    // The median is bounded below, or a mostly black image would need unboundedly many exposures.
    let stops = (f64::from(brightest) / f64::from(median.max(f32::EPSILON))).log2().max(0.0);
    let count = (stops - 1e-5).ceil().max(2.0);

    let [a, b, c, d, e] = ToneMap::ACES;
    let (a, b, c) = (a - TARGET * c, b - TARGET * d, -TARGET * e);
    let first = f64::from((-b + (b * b - 4.0 * a * c).sqrt()) / (2.0 * a) / brightest);
    Some((0..count as u32).map(|step| (first * (stops * f64::from(step) / (count - 1.0)).exp2()) as f32).collect())
}

/// HDR-FLIP: the largest error of each pixel over the `gains`.
pub fn hdr_error(reference: &[PaddedPlane; 3], test: &[PaddedPlane; 3], gains: &[f32]) -> Option<Plane> {
    let errors = gains.iter().map(|&gain| {
        let [reference, test] =
            [reference, test].map(|rgb| FlipFeatures::new(&FILTERS, rgb, |light| ToneMap::aces(gain * light)));
        reference.error(&test)
    });
    errors.reduce(|worst, error| {
        let [worst] = map([&worst, &error], |[a, b]| [a.max(b)]);
        worst
    })
}
