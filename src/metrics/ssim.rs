//! SSIM: Wang et al. 2004, "Image Quality Assessment: From Error Visibility to Structural Similarity".

use super::plane::{PaddedPlane, Plane, SeparableKernel, map};
use std::sync::LazyLock;

/// Pixels this near the border are left out of the mean, since their window is cut off.
pub const RADIUS: usize = 5;

const C1: f32 = 0.01 * 0.01;
const C2: f32 = 0.03 * 0.03;

static WINDOW: LazyLock<SeparableKernel<{ RADIUS + 1 }>> = LazyLock::new(|| SeparableKernel::gaussian(1.5));

/// The sRGB codes, from 0 to 1, of `rgb` times `gain`.
pub fn encoded(rgb: &[PaddedPlane; 3], gain: f32) -> [PaddedPlane; 3] {
    map(
        rgb.each_ref(),
        #[inline(always)]
        |[r, g, b]| {
            use super::power::srgb_encode_clipped as code;
            [code(gain * r), code(gain * g), code(gain * b)]
        },
    )
}

/// The similarity at each pixel of two sRGB-encoded tiles, averaged over the channels.
pub fn similarity(a: &[PaddedPlane; 3], b: &[PaddedPlane; 3]) -> Plane {
    let channels = [0, 1, 2].map(|channel| channel_similarity(&a[channel], &b[channel]));
    let [mean] = map(channels.each_ref(), |[r, g, b]| [(r + g + b) / 3.0]);
    mean
}

/// The paper's formula, rewritten in the sum and the difference of the two images. That takes four blurs rather than
/// five, and avoids cancellation where they are alike; the sum is centred on 1 for the same reason.
fn channel_similarity(a: &PaddedPlane, b: &PaddedPlane) -> Plane {
    let terms = map([a, b], |[a, b]| {
        let (sum, delta) = (a + b - 1.0, a - b);
        [sum, delta, sum * sum, delta * delta]
    });
    let [similarity] =
        map(terms.map(|term| WINDOW.blur(&term)).each_ref(), |[sum, delta, sum_square, delta_square]| {
            let (sum_variance, delta_variance) = (sum_square - sum * sum, delta_square - delta * delta);
            let luminance = 1.0 - 2.0 * delta * delta / ((sum + 1.0) * (sum + 1.0) + delta * delta + 2.0 * C1);
            [luminance * (1.0 - 2.0 * delta_variance / (sum_variance + delta_variance + 2.0 * C2))]
        });
    similarity
}
