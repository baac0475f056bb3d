//! Expected values are those of NVIDIA's `flip-evaluator` 1.7 and of scikit-image, on the same patterns.

use super::*;
use crate::error::Result;
use crate::images::{DynamicRange, Image};
use glam::Vec3;

fn painted([width, height]: [usize; 2], paint: impl Fn(usize, usize) -> Vec3) -> Image {
    Image::opaque(width, height, (0..width * height).map(|at| paint(at % width, at / width)).collect())
}

/// Checks, ramps and scatter over four tiles, then the same with a ghost of itself; both through `curve`.
fn patterns(curve: impl Fn(f32) -> f32) -> [Image; 2] {
    let pattern = |x: usize, y: usize, shift: usize| {
        let check = ((x + shift) / 9 + y / 7) % 2;
        let (ramp, scatter) = ((x * 3 + y * 5 + shift * 40) % 256, (x * x + y * (7 + shift)) % 61);
        Vec3::new(check as f32 * 0.8 + 0.1, ramp as f32 / 255.0, scatter as f32 / 60.0)
    };
    [0.0, 0.1].map(|ghost| painted([150, 90], |x, y| pattern(x, y, 0).lerp(pattern(x, y, 2), ghost).map(&curve)))
}

/// A lit floor with a square shadow of 40 pixels in its middle.
fn floor(side: usize, shadow: Vec3) -> Image {
    let inside = |at: usize| (side / 2 - 20..side / 2 + 20).contains(&at);
    painted([side, side], |x, y| if inside(x) && inside(y) { shadow } else { Vec3::ONE })
}

fn score(reference: &Image, test: &Image, weights: &[f32]) -> Result<Score> {
    Scorer::new(reference.clone().into(), weights)?.difference(test).map(|difference| difference.score)
}

fn even_difference(reference: &Image, test: &Image) -> Difference {
    Scorer::new(reference.clone().into(), &vec![1.0; reference.rgb.len()]).unwrap().difference(test).unwrap()
}

fn even_score(reference: &Image, test: &Image) -> Score {
    even_difference(reference, test).score
}

#[track_caller]
fn assert_near(got: impl Into<f64>, expected: f64, tolerance: f64) {
    let got = got.into();
    assert!((got - expected).abs() <= tolerance, "{got} is not within {tolerance} of {expected}");
}

/// The FLIP of flat linear 0.125 against 0.5.
const FLAT_FLIP: f64 = 0.68023;

#[test]
fn ldr_agrees_with_other_programs() {
    let [reference, test] = patterns(|value| value);
    let difference = diff(&reference, &test, DynamicRange::Low).unwrap();
    assert_near(difference.score.flip, 0.212_688, 2e-5);
    assert_near(difference.score.ssim, 0.970_406, 1e-5);
    assert_near(difference.score.rmse, 0.044_299_6, 1e-6);
    // The image's corners, and those where four tiles meet.
    for (x, y, flip) in [(0, 0, 0.290_069), (127, 63, 0.291_499), (128, 64, 0.290_165), (149, 89, 0.171_576)] {
        assert_near(difference.map.values[y * 150 + x], flip, 1e-4);
    }
}

#[test]
fn hdr_agrees_with_other_programs() {
    let [reference, test] = patterns(|value| value.powi(8) * 50.0 - 0.01);
    let difference = diff(&reference, &test, DynamicRange::High).unwrap();
    assert_near(difference.score.flip, 0.398_044, 5e-5);
    assert_near(difference.score.ssim, 0.963_242, 1e-5);
    assert_near(difference.score.rmse, 4.649_555, 1e-4);
}

#[test]
fn the_bits_do_not_depend_on_the_threads() {
    let [reference, test] = patterns(|value| value);
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| even_difference(&reference, &test))
    };
    assert_eq!(on(1), on(3));
}

#[test]
fn extreme_values_and_tiny_images_give_finite_scores() {
    let values = [0.0, 1e-42, 1e-37, -1.0, 1.0, f32::MAX, f32::MIN];
    for (a, b) in values.iter().flat_map(|a| values.iter().map(move |b| (*a, *b))) {
        let [reference, test] = [a, b].map(|value| painted([2, 1], |x, _| Vec3::splat([value, 0.0][x])));
        let Score { flip, ssim, rmse, psnr, max_abs, .. } = diff(&reference, &test, DynamicRange::High).unwrap().score;
        assert!([flip, ssim, rmse, psnr, max_abs].iter().all(|figure| figure.is_finite()), "{a} against {b}");
    }
}

#[test]
fn a_pass_is_seen_on_a_grey_floor() {
    let [quarter, lit, caustic] = [0.25, 1.0, 1.9].map(|share| painted([20, 20], |_, _| Vec3::splat(share)));
    let score = even_score(&quarter, &lit);
    assert_near(score.flip, FLAT_FLIP, 2e-5);
    assert_near(score.error, FLAT_FLIP, 2e-5);
    assert_eq!((score.rmse, score.max_abs), (0.75, 0.75));
    assert_near(score.psnr, -20.0 * 0.75f64.log10(), 1e-9);
    assert!(even_score(&caustic, &lit).flip > 0.3);
    // With no true shadow, the area is that of every receiver.
    assert_near(even_score(&lit, &quarter).error, FLAT_FLIP, 2e-5);
}

#[test]
fn error_does_not_depend_on_framing() {
    let [close, far] = [70, 280].map(|side| even_score(&floor(side, Vec3::X), &floor(side, Vec3::splat(0.2))));
    assert_near(far.error, close.error, 1e-6);
    assert_near(far.flip * 16.0, close.flip, 1e-6);
    assert_near(close.error, close.flip * 70.0 * 70.0 / 1600.0, 1e-9);
}

#[test]
fn acne_far_from_the_shadow_counts() {
    let reference = floor(280, Vec3::ZERO);
    let mut test = reference.clone();
    assert_eq!((even_score(&reference, &test).error, even_score(&reference, &test).ssim), (0.0, 1.0));
    // Beside a tile's edge, so the next tile sees it only in its apron.
    test.rgb[20 * 280 + 127] = Vec3::ZERO;
    let Difference { score, map } = even_difference(&reference, &test);
    assert!(score.error > 0.0);
    assert_near(map.values[20 * 280 + 129], map.values[20 * 280 + 125].into(), 1e-6);
    assert_eq!((map.worst_patch(5).x, map.worst_patch(5).y), (125, 18));
}

#[test]
fn pixels_that_are_not_scored_leak_nothing() {
    let mut reference = floor(70, Vec3::splat(0.5));
    let (mut test, mut weights) = (reference.clone(), vec![1.0; 70 * 70]);
    test.rgb[..70 * 30].fill(Vec3::new(9.0, 0.0, 0.0));
    reference.alpha[..70 * 10].fill(0.0);
    weights[70 * 10..70 * 30].fill(0.0);
    let score = score(&reference, &test, &weights).unwrap();
    assert_eq!([score.error, score.flip, score.rmse, score.max_abs, score.ssim], [0.0, 0.0, 0.0, 0.0, 1.0]);
}

#[test]
fn error_is_weighted_by_the_unshadowed_light() {
    // The left half is wrong, and its error does not spread as far as the right third.
    let reference = painted([90, 20], |_, _| Vec3::splat(0.25));
    let test = painted([90, 20], |x, _| Vec3::splat(if x < 45 { 1.0 } else { 0.25 }));
    let error = |thirds: [f32; 3]| {
        let weights: Vec<f32> = (0..90 * 20).map(|at| thirds[at % 90 / 30]).collect();
        score(&reference, &test, &weights).unwrap().error
    };
    assert_near(error([5.0, 5.0, 5.0]), error([1.0, 1.0, 1.0]), 1e-9);
    assert_near(error([1.0, 1.0, 4.0]), error([1.0, 1.0, 1.0]) / 2.0, 1e-9);
}

#[test]
fn what_cannot_be_scored_is_refused() {
    let reference = floor(40, Vec3::ZERO);
    let refusal = |test: &Image, weight| score(&reference, test, &[weight; 1600]).unwrap_err().to_string();
    assert!(refusal(&floor(50, Vec3::ZERO), 1.0).contains("50x50, but the reference is 40x40"));
    assert!(refusal(&floor(40, Vec3::NAN), 1.0).contains("NaN"));
    assert!(refusal(&reference, 0.0).contains("nothing to score"));
}
