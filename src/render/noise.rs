//! One number for how noisy a reference is.

use crate::metrics::in_shadow;
use crate::picture::Picture;
use crate::scene::Pass;

/// The RMS standard error: over the true shadow in the shadow pass, over every pixel in beauty.
pub fn noise(picture: &Picture, pass: Pass) -> Option<f32> {
    let stderr = picture.stderr.as_ref()?;
    let over = |counts: &dyn Fn(usize) -> bool| {
        let variances = (0..stderr.len()).filter(|&pixel| counts(pixel)).map(|pixel| stderr[pixel].length_squared());
        let (sum, count) =
            variances.fold((0.0, 0.0), |(sum, count), variance| (sum + f64::from(variance), count + 3.0));
        (count > 0.0).then(|| (sum / count).sqrt() as f32)
    };
    let shaded = |pixel: usize| pass == Pass::Shadow && in_shadow(&picture.rgb[pixel]);
    Some(over(&shaded).or_else(|| over(&|pixel| picture.alpha[pixel] > 0.0)).unwrap_or(0.0))
}
