//! Tone mapping operators, from linear sRGB of any brightness to linear sRGB for display.

use crate::math::luminance;
use glam::{Mat3, Vec3};

/// The tone mapping operator.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum ToneMap {
    /// Clip each channel at white
    #[default]
    None,
    /// Divide by 1 + luminance, which keeps hues
    Reinhard,
    /// Narkowicz's fit of the ACES film curve
    Aces,
    /// AgX, as three.js has it: bright colours fade to white
    Agx,
    /// Khronos PBR Neutral: colours keep their hue, and only highlights are compressed
    #[cfg_attr(feature = "cli", value(alias = "pbr-neutral"))]
    Neutral,
}

/// Every tone map saturates below this, and its square is still finite.
const BRIGHTEST: f32 = 1e15;

impl ToneMap {
    /// The numerator's coefficients of x² and x, then the denominator's of x², x and 1, with the fit's exposure undone.
    pub(crate) const ACES: [f32; 5] = [0.36 * 2.51, 0.6 * 0.03, 0.36 * 2.43, 0.6 * 0.59, 0.14];

    /// The ACES curve of one channel, not clipped.
    #[inline(always)]
    pub(crate) fn aces(light: f32) -> f32 {
        let [a, b, c, d, e] = Self::ACES;
        let x = light.clamp(-BRIGHTEST, BRIGHTEST);
        x * (a * x + b) / (x * (c * x + d) + e)
    }

    #[inline]
    pub(super) fn apply(self, light: Vec3) -> Vec3 {
        let light = light.max(Vec3::ZERO).min(Vec3::splat(BRIGHTEST));
        match self {
            Self::None => light,
            Self::Reinhard => light / (1.0 + luminance(light)),
            Self::Aces => light.map(Self::aces),
            Self::Agx => agx(light),
            Self::Neutral => pbr_neutral(light),
        }
    }
}

/// Sobotka's AgX in Rec. 2020, with Filament's inset and outset and Wrensch's polynomial fit of the sigmoid.
fn agx(light: Vec3) -> Vec3 {
    // ITU-R BT.2407.
    const TO_REC_2020: Mat3 =
        Mat3::from_cols_array(&[0.6274, 0.0691, 0.0164, 0.3293, 0.9195, 0.0880, 0.0433, 0.0113, 0.8956]);
    const TO_SRGB: Mat3 =
        Mat3::from_cols_array(&[1.6605, -0.1246, -0.0182, -0.5876, 1.1329, -0.1006, -0.0728, -0.0083, 1.1187]);
    const INSET: Mat3 =
        Mat3::from_cols_array(&[0.85663, 0.13732, 0.1119, 0.09512, 0.76124, 0.0768, 0.04825, 0.10144, 0.8113]);
    const OUTSET: Mat3 =
        Mat3::from_cols_array(&[1.1271, -0.14133, -0.14133, -0.11061, 1.15782, -0.11061, -0.01649, -0.01649, 1.25194]);
    const SIGMOID: [f32; 7] = [15.5, -40.14, 31.96, -6.868, 0.4298, 0.1191, -0.00232];
    let curve = |light: f32| {
        // From 10 stops under middle grey to 6.5 stops over it.
        let x = (((light / 0.18).log2() + 10.0) / 16.5).clamp(0.0, 1.0);
        SIGMOID.iter().fold(0.0, |sum, coefficient| sum * x + coefficient)
    };
    TO_SRGB * (OUTSET * (INSET * (TO_REC_2020 * light)).map(curve)).max(Vec3::ZERO).powf(2.2)
}

/// The Khronos PBR Neutral specification, with its symbols.
fn pbr_neutral(light: Vec3) -> Vec3 {
    const F90: f32 = 0.04;
    const KS: f32 = 0.8 - F90;
    const KD: f32 = 0.15;
    let x = light.min_element().min(2.0 * F90);
    let color = light - (x - x * x / (4.0 * F90));
    let peak = color.max_element();
    if peak <= KS {
        return color;
    }
    let new_peak = 1.0 - (1.0 - KS).powi(2) / (peak + 1.0 - 2.0 * KS);
    Vec3::splat(new_peak).lerp(color * (new_peak / peak), 1.0 / (KD * (peak - new_peak) + 1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_maps(tone_map: ToneMap, cases: &[([f32; 3], [f32; 3])]) {
        for &(light, expected) in cases {
            let shown = tone_map.apply(light.into()).saturate();
            assert!(shown.abs_diff_eq(expected.into(), 3e-4), "{light:?} gives {shown}");
        }
    }

    /// The values are those of the shader in three.js r188, evaluated in NumPy.
    #[test]
    fn agx_agrees_with_three_js() {
        assert_maps(
            ToneMap::Agx,
            &[
                ([0.0; 3], [0.0; 3]),
                ([0.18; 3], [0.2145; 3]),
                ([4.0, 0.5, 0.1], [0.9863, 0.5249, 0.3543]),
                ([0.0, 0.0, 1.0], [0.034, 0.1355, 0.73]),
                ([0.02, 0.05, 0.01], [0.0209, 0.0554, 0.0069]),
                ([f32::INFINITY; 3], [0.9969; 3]),
            ],
        );
    }

    #[test]
    fn pbr_neutral_follows_its_specification() {
        // From 0.08 to 0.8 it only takes 0.04 off. A peak of 1 becomes 0.88, and is desaturated by 1 − 1 / 1.018.
        assert_maps(
            ToneMap::Neutral,
            &[
                ([0.8, 0.3, 0.08], [0.76, 0.26, 0.04]),
                ([0.04; 3], [0.01; 3]),
                ([1.0, 0.0, 0.0], [0.88, 0.01556, 0.01556]),
                ([f32::INFINITY, 0.0, 0.0], [1.0; 3]),
            ],
        );
    }
}
