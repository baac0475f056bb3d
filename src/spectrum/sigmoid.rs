//! RGB to a smooth spectrum: a sigmoid of a parabola (Jakob and Hanika 2019).

use super::observer::{Band, OBSERVER};
use super::sampled::SampledSpectrum;
use glam::{DMat3, DVec3, Vec3, Vec3A};
use std::sync::{LazyLock, OnceLock};

/// The parabola's variable is (nanometres − `MIDDLE`) / `SPAN`.
const MIDDLE: f32 = 560.0;
const SPAN: f32 = 150.0;
/// A darker colour is a scaled copy of one this bright, where the shape has ceased to change.
const DARKEST: f32 = 0.04;
/// A sigmoid reaches 1 only in the limit.
const BRIGHTEST: f32 = 0.9998;
/// Nodes along each axis of the table that textures use.
const NODES: usize = 32;

/// The spectrum `scale` × sigmoid(parabola).
#[derive(Debug, Clone, Copy)]
pub struct SigmoidPolynomial {
    /// The parabola's constant, linear and square terms.
    terms: Vec3,
    pub scale: f32,
}

/// The parabola's variable and the colour at each point of a quadrature.
type Quadrature = LazyLock<Vec<(f64, DVec3)>>;

static EVERY_BAND: Quadrature = LazyLock::new(|| OBSERVER.chunks(1).map(joined).collect());
/// Runs of bands about 3 nm wide, which are enough to come close.
static COARSE: Quadrature = LazyLock::new(|| {
    let place = |band: &Band| (band.mean(|nm, _| nm) / 3.0) as u32;
    OBSERVER.chunk_by(|a, b| place(a) == place(b)).map(joined).collect()
});

fn joined(bands: &[Band]) -> (f64, DVec3) {
    let variable = |band: &Band| f64::from(band.mean(|nm, _| (nm - MIDDLE) / SPAN));
    let weight: f64 = bands.iter().map(|band| band.rgb.length()).sum();
    let moment: f64 = bands.iter().map(|band| variable(band) * band.rgb.length()).sum();
    (moment / weight, bands.iter().map(|band| band.rgb).sum())
}

/// By strongest channel, its value, and the other two's ratios to it. A node is fitted when first read.
static TABLE: LazyLock<Vec<OnceLock<Vec3>>> = LazyLock::new(|| vec![OnceLock::new(); 3 * NODES * NODES * NODES]);

impl SigmoidPolynomial {
    /// The spectrum whose colour under D65 is `rgb`, which is not black. Above 1 it is scaled.
    pub fn fit(rgb: Vec3) -> Self {
        let scale = scale_for(rgb.max_element());
        Self { terms: solve(rgb / scale, &EVERY_BAND), scale }
    }

    /// Nearly [`Self::fit`], and quick enough for every texel.
    #[inline(always)]
    pub fn look_up(rgb: Vec3) -> Self {
        let (strongest, [peak, next, last]) = match rgb.to_array() {
            [r, g, b] if r >= g && r >= b => (0, [r, g, b]),
            [r, g, b] if g >= b => (1, [g, b, r]),
            [r, g, b] => (2, [b, r, g]),
        };
        let brightness = peak.clamp(DARKEST, 1.0);
        let place = to_grid(Vec3A::new(brightness - DARKEST, next, last) / Vec3A::new(1.0 - DARKEST, peak, peak));
        let [z, y, x] = place.to_array().map(|place| (place as i32).min(NODES as i32 - 2));
        let (share, table) = (place - Vec3A::new(z as f32, y as f32, x as f32), &TABLE[..]);
        let first = ((strongest * NODES + z as usize) * NODES + y as usize) * NODES + x as usize;
        let mut slices = [Vec3A::ZERO; 2];
        for (slice, first) in slices.iter_mut().zip([first, first + NODES * NODES]) {
            let near = node(table, first).lerp(node(table, first + 1), share.z);
            *slice = near.lerp(node(table, first + NODES).lerp(node(table, first + NODES + 1), share.z), share.y);
        }
        Self { terms: slices[0].lerp(slices[1], share.x).into(), scale: peak / brightness }
    }

    #[inline(always)]
    pub fn at(&self, nanometres: SampledSpectrum) -> SampledSpectrum {
        let x = (nanometres - MIDDLE) * (1.0 / SPAN);
        let parabola = (x * self.terms.z + self.terms.y) * x + self.terms.x;
        ((parabola / (parabola * parabola + 1.0).sqrt() + 1.0) * (0.5 * self.scale)).at_least(0.0)
    }
}

fn scale_for(peak: f32) -> f32 {
    peak / peak.clamp(DARKEST, 1.0)
}

/// Nodes crowd toward 0 and 1, where the terms change fastest.
#[inline(always)]
fn to_grid(values: Vec3A) -> Vec3A {
    let values = values.max(Vec3A::ZERO).min(Vec3A::ONE);
    let (rise, fall) = (values.sqrt(), (1.0 - values).sqrt());
    rise / (rise + fall) * (NODES - 1) as f32
}

#[inline(always)]
fn node(table: &[OnceLock<Vec3>], index: usize) -> Vec3A {
    (*table[index].get_or_init(|| fit_node(index))).into()
}

fn fit_node(index: usize) -> Vec3 {
    let [brightness, next, last] = [index / NODES / NODES, index / NODES, index].map(|index| {
        let (rise, fall) = ((index % NODES).pow(2) as f32, (NODES - 1 - index % NODES).pow(2) as f32);
        rise / (rise + fall)
    });
    let mut rgb = [1.0, next, last];
    rgb.rotate_right(index / NODES.pow(3));
    solve(Vec3::from_array(rgb) * (DARKEST + (1.0 - DARKEST) * brightness), &COARSE)
}

/// The colour of a parabola's sigmoid, and its derivatives by the terms.
fn colour_of(terms: DVec3, quadrature: &Quadrature) -> (DVec3, DMat3) {
    let (mut rgb, mut slopes) = (DVec3::ZERO, DMat3::ZERO);
    for &(x, band) in quadrature.iter() {
        let parabola = (terms.z * x + terms.y) * x + terms.x;
        let inverse_root = 1.0 / (1.0 + parabola * parabola).sqrt();
        rgb += band * (0.5 + 0.5 * parabola * inverse_root);
        let slope = band * (0.5 * inverse_root.powi(3));
        slopes += DMat3::from_cols(slope, slope * x, slope * x * x);
    }
    (rgb, slopes)
}

/// Newton's method, led from grey to `target` in steps so that it cannot stray.
fn solve(target: Vec3, last: &'static Quadrature) -> Vec3 {
    let target = target.min(Vec3::splat(BRIGHTEST)).as_dvec3();
    let grey = target.element_sum() / 3.0;
    let mut terms = DVec3::X * (grey - 0.5) / (grey * (1.0 - grey)).sqrt();
    let approach =
        [(0.5, 1e-2), (0.8, 1e-2), (0.95, 1e-3), (1.0, 1e-4)].map(|(share, tolerance)| (share, tolerance, &COARSE));
    for (share, tolerance, quadrature) in approach.into_iter().chain([(1.0, 1e-4, last)]) {
        let goal = DVec3::splat(grey).lerp(target, share);
        let (mut rgb, mut slopes) = colour_of(terms, quadrature);
        for _ in 0..60 {
            let miss = rgb.distance(goal);
            if miss < tolerance * grey.min(1.0 - grey) {
                break;
            }
            let step = slopes.inverse() * (goal - rgb);
            let tries = (0..12).map(|halvings| terms + step / f64::from(1 << halvings));
            let better = tries
                .map(|terms| (terms, colour_of(terms, quadrature)))
                .find(|(_, (rgb, _))| rgb.distance(goal) < miss);
            let Some(better) = better else { break };
            (terms, (rgb, slopes)) = better;
        }
    }
    terms.as_vec3()
}
