//! One number for how noisy a reference is.

use crate::images::Image;
use crate::metrics::in_shadow;
use crate::scene::Pass;

/// The RMS standard error: over the true shadow in the shadow pass, over every pixel in beauty.
/// Pixels count by `weights`, if any: where E₀ is nearly 0 a little stray light makes a huge ratio that nobody sees.
pub fn noise(picture: &Image, pass: Pass, weights: &[f64]) -> Option<f32> {
    let stderr = picture.stderr.as_ref()?;
    let over = |counts: &dyn Fn(usize) -> bool| {
        let (sum, total) = (0..stderr.len()).filter(|&pixel| counts(pixel)).fold((0.0, 0.0), |(sum, total), pixel| {
            let weight = weights.get(pixel).map_or(1.0, |weight| weight * weight);
            (sum + weight * f64::from(stderr[pixel].length_squared()), total + 3.0 * weight)
        });
        (total > 0.0).then(|| (sum / total).sqrt() as f32)
    };
    let shaded = |pixel: usize| pass == Pass::Shadow && in_shadow(&picture.rgb[pixel]);
    Some(over(&shaded).or_else(|| over(&|pixel| picture.alpha[pixel] > 0.0)).unwrap_or(0.0))
}
