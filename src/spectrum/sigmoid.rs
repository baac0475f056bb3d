//! RGB to a smooth spectrum: a sigmoid of a parabola (Jakob and Hanika 2019).

use super::observer::{Band, OBSERVER};
use super::sampled::SampledSpectrum;
use glam::{DMat3, DVec3, Vec3};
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
    pub fn look_up(rgb: Vec3) -> Self {
        let (strongest, peak) = (rgb.max_position(), rgb.max_element());
        let scale = scale_for(peak);
        let brightness = (peak / scale - DARKEST) / (1.0 - DARKEST);
        let place = to_grid(Vec3::new(brightness, rgb[(strongest + 1) % 3] / peak, rgb[(strongest + 2) % 3] / peak));
        let low = place.as_uvec3().min(glam::UVec3::splat(NODES as u32 - 2));
        let (share, [z, y, x]) = (place - low.as_vec3(), low.to_array().map(|index| index as usize));
        let row = |z, y| node(strongest, [z, y, x]).lerp(node(strongest, [z, y, x + 1]), share.z);
        let slice = |z| row(z, y).lerp(row(z, y + 1), share.y);
        Self { terms: slice(z).lerp(slice(z + 1), share.x), scale }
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
fn to_grid(values: Vec3) -> Vec3 {
    let values = values.clamp(Vec3::ZERO, Vec3::ONE);
    let (rise, fall) = (values.map(f32::sqrt), (1.0 - values).map(f32::sqrt));
    rise / (rise + fall) * (NODES - 1) as f32
}

fn node(strongest: usize, at: [usize; 3]) -> Vec3 {
    *TABLE[((strongest * NODES + at[0]) * NODES + at[1]) * NODES + at[2]].get_or_init(|| {
        let [brightness, next, last] = at.map(|index| {
            let (rise, fall) = (index.pow(2) as f32, (NODES - 1 - index).pow(2) as f32);
            rise / (rise + fall)
        });
        let mut rgb = [1.0, next, last];
        rgb.rotate_right(strongest);
        solve(Vec3::from_array(rgb) * (DARKEST + (1.0 - DARKEST) * brightness), &COARSE)
    })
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
