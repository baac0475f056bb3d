use super::*;
use crate::math::{hash, unit_float};

/// One pixel, from batches of (light, unshadowed, spp).
fn film(pass: Pass, batches: &[(Vec3, Vec3, u32)]) -> Film {
    let mut film = Film::new([1, 1], pass);
    for &(light, unshadowed, spp) in batches {
        film.add(&[light], &[unshadowed], spp, 0);
    }
    film
}

fn pixel(film: &Film) -> (Vec3, f32, Vec3) {
    let image = film.develop();
    (image.rgb[0], image.alpha[0], image.stderr.unwrap()[0])
}

fn random(index: u64) -> Vec3 {
    per_channel(|c| unit_float(hash([index, c as u64]) as u32))
}

#[test]
fn batches_count_by_their_samples() {
    let batches = [(1.0, 4), (3.0, 4), (7.0, 2)].map(|(value, spp)| (Vec3::splat(value), Vec3::ZERO, spp));
    // The mean is 3; (4·2² + 4·0² + 2·4²) / (2 · 10) = 2.4.
    assert_eq!(pixel(&film(Pass::Beauty, &batches)), (Vec3::splat(3.0), 1.0, Vec3::splat(2.4f64.sqrt() as f32)));
}

#[test]
fn one_batch_has_no_error_bar() {
    assert_eq!(film(Pass::Beauty, &[(Vec3::ONE, Vec3::ZERO, 1)]).develop().stderr, None);
}

#[test]
fn a_lit_pixel_is_exactly_one_however_noisy_its_light() {
    let batches: Vec<_> = (0..50).map(|index| (random(index), random(index), 3)).collect();
    assert_eq!(pixel(&film(Pass::Shadow, &batches)), (Vec3::ONE, 1.0, Vec3::ZERO));
}

#[test]
fn a_pixel_without_light_is_one_and_masked() {
    let batches = [(Vec3::ONE, Vec3::ZERO, 1), (Vec3::ZERO, Vec3::ZERO, 1)];
    assert_eq!(pixel(&film(Pass::Shadow, &batches)), (Vec3::ONE, 0.0, Vec3::ZERO));
}

#[test]
fn a_ratio_divides_the_means_and_a_weak_channel_follows_luminance() {
    // In red, q = 4 / 8, and the residuals are ∓1: their standard error is 1, over a mean E₀ of 4.
    let batches = [(0.0, 2.0), (4.0, 6.0)].map(|(e, u)| (Vec3::X * e, Vec3::X * u, 1));
    let (ratio, _, stderr) = pixel(&film(Pass::Shadow, &batches));
    assert!(ratio.abs_diff_eq(Vec3::splat(0.5), 1e-6) && stderr.abs_diff_eq(Vec3::splat(0.25), 1e-6), "{stderr}");
}

#[test]
fn error_bars_follow_batches_that_are_stratified_together() {
    // Each batch is one sample of ∫ x dx. Four of them, one in each of `strata` strata, have a variance of
    // 1 / (48 × strata²), and the mean of two replicates has half that.
    for (pass, strata) in [(Pass::Beauty, 1), (Pass::Beauty, 2), (Pass::Shadow, 2), (Pass::Shadow, 4)] {
        let mut film = Film::new([64, 64], pass);
        for batch in 0..8 {
            let sample = |pixel: u64| (random(8 * pixel + batch).x + (batch / 2 % strata) as f32) / strata as f32;
            let light: Vec<_> = (0..4096).map(sample).map(Vec3::splat).collect();
            film.add(&light, &[Vec3::ONE; 4096], 1, batch % 2);
        }
        let stated = film.develop().stderr.unwrap().iter().map(|stderr| stderr.x * stderr.x).sum::<f32>() / 4096.0;
        let ratio = (stated * 96.0).sqrt() * strata as f32;
        assert!((0.95..1.2).contains(&ratio), "{pass:?}, {strata} strata: {ratio}");
    }
}

#[test]
fn grouping_does_not_change_the_image() {
    let batches: Vec<_> = (0..300).map(|index| (random(index).powf(8.0), random(index + 999), 64)).collect();
    for pass in [Pass::Beauty, Pass::Shadow] {
        let mut merged = film(pass, &[]);
        batches.chunks(7).rev().for_each(|part| merged.merge(&film(pass, part)));
        assert_eq!(merged.develop(), film(pass, &batches).develop());
    }
}
