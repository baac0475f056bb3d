//! Structural similarity (Wang et al. 2004).

use super::plane::{Kernel, Padded, Plane, map};
use std::sync::LazyLock;

/// Pixels this near the border are left out of the mean, since their window is cut off.
pub const RADIUS: usize = 5;

const C1: f32 = 0.01 * 0.01;
const C2: f32 = 0.03 * 0.03;

static WINDOW: LazyLock<Kernel<{ RADIUS + 1 }>> = LazyLock::new(|| Kernel::gaussian(1.5));

/// The similarity at each pixel of two sRGB-encoded tiles, averaged over the channels.
pub fn similarity(a: &[Padded; 3], b: &[Padded; 3]) -> Plane {
    let channels = [0, 1, 2].map(|channel| channel_similarity(&a[channel], &b[channel]));
    let [mean] = map(channels.each_ref(), |[r, g, b]| [(r + g + b) / 3.0]);
    mean
}

/// The paper's formula in terms of the sum and the difference of the two: four blurs in place of five, and no
/// cancellation where they are alike. The sum is taken about its middle, 1, for the same reason.
fn channel_similarity(a: &Padded, b: &Padded) -> Plane {
    let terms = map([a, b], |[a, b]| {
        let (sum, gap) = (a + b - 1.0, a - b);
        [sum, gap, sum * sum, gap * gap]
    });
    let [similarity] = map(terms.map(|term| WINDOW.blur(&term)).each_ref(), |[sum, gap, sum_square, gap_square]| {
        let (sum_variance, gap_variance) = (sum_square - sum * sum, gap_square - gap * gap);
        let brightness = 1.0 - 2.0 * gap * gap / ((sum + 1.0) * (sum + 1.0) + gap * gap + 2.0 * C1);
        [brightness * (1.0 - 2.0 * gap_variance / (sum_variance + gap_variance + 2.0 * C2))]
    });
    similarity
}
