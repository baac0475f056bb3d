use super::observer::SETS;
use super::*;
use crate::math::{luminance, mix, unit_float};
use glam::Vec3;

fn seen(light: impl Fn(&SampledWavelengths) -> SampledSpectrum) -> Vec3 {
    let sets = (0..SETS).map(|set| SampledWavelengths::sample(set as f32 / SETS as f32));
    sets.map(|at| at.to_rgb(light(at))).sum::<Vec3>() / SETS as f32
}

/// The corners and edges of the RGB cube, then colours inside it.
fn colours() -> impl Iterator<Item = Vec3> {
    let grid = (0..27).map(|i| Vec3::new((i % 3) as f32, (i / 3 % 3) as f32, (i / 9) as f32) / 2.0);
    let inside = (1..200).map(|i| Vec3::from_array([0, 1, 2].map(|c| unit_float(mix(3 * i + c) as u32))));
    grid.chain(inside).flat_map(|rgb| [rgb, rgb * 0.01, 1.0 - rgb * 0.02])
}

#[test]
fn an_rgb_colour_comes_back_from_its_spectrum() {
    for rgb in colours() {
        let curve = Spectrum::reflectance(&Color::Rgb(rgb));
        let back = seen(|at| curve.at(at));
        assert!(back.abs_diff_eq(rgb, 1e-3 * rgb.max_element()), "{rgb} came back as {back}");
        assert!(SampledWavelengths::all().iter().all(|at| curve.at(at).peak() <= 1.0));
        let texel = seen(|at| Spectrum::Flat(1.0).tinted(rgb, at));
        assert!(texel.abs_diff_eq(rgb, 6e-3 * rgb.max_element()), "the texel {rgb} came back as {texel}");
        let light = Spectrum::emission(&Color::Rgb(rgb), 40.0);
        assert!(seen(|at| light.at(at)).abs_diff_eq(rgb * 40.0, 0.04 * rgb.max_element()));
    }
}

#[test]
fn illuminant_a_has_its_published_chromaticity() {
    let light = Spectrum::emission(&Color::BlackBody(2856.0), 1.0);
    let rgb = seen(|at| light.at(at));
    let [x, y, z] =
        [[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]].map(|row| rgb.dot(row.into()));
    assert!((x / (x + y + z) - 0.44757).abs() < 3e-4 && (y / (x + y + z) - 0.40745).abs() < 3e-4, "{rgb}");
    assert!((luminance(rgb) - 1.0).abs() < 1e-4);
}

#[test]
fn a_spectrum_is_linear_between_its_points_and_holds_its_ends() {
    let color = Color::Spectrum([(500.0, 0.2), (600.0, 0.6)].into());
    assert!(Vec3::new(400.0, 550.0, 700.0).map(|nm| color.at(nm)).abs_diff_eq(Vec3::new(0.2, 0.4, 0.6), 1e-6));
    assert!(Color::Spectrum([(500.0, 0.5)].into()).rgb().abs_diff_eq(Vec3::splat(0.5), 1e-6));
}

#[test]
fn every_set_sees_white_as_white() {
    for white in SampledWavelengths::all().iter().map(|at| at.to_rgb(SampledSpectrum::ONE)) {
        assert!(white.abs_diff_eq(Vec3::ONE, 1e-5), "{white}");
    }
}

#[test]
fn the_exponential_is_within_three_roundings() {
    for power in (-7900..7900).map(|step| step as f32 / 100.0) {
        let ratio = f64::from(SampledSpectrum::splat(power).exp().lane(3)) / f64::from(power).exp();
        assert!((ratio - 1.0).abs() < 3.0 * f64::from(f32::EPSILON), "{power}: {ratio}");
    }
    assert_eq!(
        [0.0, -90.0, f32::NEG_INFINITY].map(|power| SampledSpectrum::splat(power).exp().lane(0)),
        [1.0, 0.0, 0.0]
    );
}
