//! The built-in methods, one file each, and the step from a name and options to one of them.

mod alpha_test;
mod colored;
mod coverage;
mod deep;
mod dither;
mod fourier;
mod mixed;
mod moments;
mod none;
mod opaque;
pub mod ray_traced;
mod stochastic;
mod transmittance;
pub mod voxel;
mod wicked;

use super::options::{self as keys, Options};
use super::pipeline::Pipeline;
use super::settings::Settings;
use super::spec::{Family, Spec};
use alpha_test::AlphaTest;
use mixed::{Mixed, Rule};
use std::sync::Arc;

/// What draws and reads the maps of `spec`.
pub fn pipeline(spec: &Spec, settings: &Settings) -> Arc<dyn Pipeline> {
    let options = &spec.options;
    let alpha_test = AlphaTest::new(options, spec.preset().map_or(0.5, |preset| preset.cutoff));
    let samples = options.whole(&keys::COVERAGE);
    let rules = spec.picks().map(|name| match name {
        "none" | "voxel" => Rule::None(none::NoShadow),
        "opaque" => Rule::Opaque(opaque::Opaque),
        "alpha-test" if samples == 1 => Rule::AlphaTest(alpha_test),
        "dither" => Rule::Dither(dither::Dither::new(options)),
        _ => Rule::Own,
    });
    match (&spec.family, spec.own_maps().first().copied().unwrap_or_default()) {
        (Family::Custom(method), _) => method.clone(),
        (_, "alpha-test") => Mixed::erased(rules, coverage::Coverage { alpha_test, samples, format: settings.format }),
        (_, "transmittance") => Mixed::erased(rules, transmittance::Transmittance::new(options)),
        (_, "colored") if spec.is_preset("wicked") => Mixed::erased(rules, wicked::Wicked::new(options)),
        (_, "colored") => Mixed::erased(rules, colored::Colored::new(options)),
        (_, "stochastic") => Mixed::erased(rules, stochastic::Stochastic),
        (_, "fourier") => Mixed::erased(rules, fourier::Fourier::new(options)),
        (_, "moments") => Mixed::erased(rules, moments::Moments::new(options)),
        (_, "deep") => Mixed::erased(rules, deep::Deep::new(options)),
        _ => Mixed::erased(rules, none::NoShadow),
    }
}

fn channels(options: &Options) -> usize {
    if options.word(&keys::CHANNELS) == "grey" { 1 } else { 3 }
}

/// One value for each of 1 or 3 channels, as RGB.
#[inline]
fn per_channel(channels: usize, value: impl Fn(usize) -> f32) -> [f32; 3] {
    if channels == 1 { [value(0); 3] } else { [0, 1, 2].map(value) }
}

/// The nearest depth that was written to a 16-bit target.
mod nearest {
    pub const CLEAR: u16 = u16::MAX;

    /// Rounds away from the light, so that a surface never hides itself.
    #[inline]
    pub fn write(stored: &mut u16, depth: f32) {
        *stored = (*stored).min((depth * f32::from(CLEAR) + 1.0) as u16);
    }

    #[inline]
    pub fn is_before(stored: u16, depth: f32) -> bool {
        f32::from(stored) < depth * f32::from(CLEAR)
    }

    #[inline]
    pub fn depth(stored: u16) -> Option<f32> {
        (stored != CLEAR).then(|| f32::from(stored) / f32::from(CLEAR))
    }
}

#[cfg(test)]
mod testing {
    use crate::raster::method::{Fragment, ShadowMethod, Translucency};
    use crate::raster::surface::Sheet;
    use glam::Vec3;

    /// A texel after grey sheets, each a depth and a transmittance, were drawn in order.
    pub fn texel<M: ShadowMethod>(method: &M, sheets: &[(f32, f32)]) -> Vec<M::Value> {
        let mut texel = method.clear();
        for &(depth, passed) in sheets {
            let (sheet, kind) = (Sheet::filter(Vec3::splat(passed)), Translucency::Glass);
            let fragment = Fragment { sheet, kind, cutoff: None, texel: [0; 2], depth, hidden: false, salt: 0 };
            method.blend(&mut texel, &fragment);
        }
        texel
    }

    #[track_caller]
    pub fn assert_near(got: [f32; 3], expected: f32, tolerance: f32) {
        assert!(got.iter().all(|got| (got - expected).abs() <= tolerance), "{got:?} is not {expected}");
    }
}
