//! Fresnel reflectance.

use crate::spectrum::SampledSpectrum;

/// The unpolarised reflectance of one face. `eta` is the far side's index over the near side's.
#[inline]
pub fn dielectric(cosine: f32, eta: f32) -> f32 {
    // η times the cosine of the refracted ray; 0 past the critical angle, which makes both terms 1.
    let bent = (eta * eta - 1.0 + cosine * cosine).max(0.0).sqrt();
    let amplitude = |near: f32| (near - bent) / (near + bent + f32::MIN_POSITIVE);
    (amplitude(cosine).powi(2) + amplitude(cosine * eta * eta).powi(2)) / 2.0
}

/// [`dielectric`] for an index that varies with wavelength.
#[inline]
pub fn dispersive(cosine: f32, eta: SampledSpectrum) -> SampledSpectrum {
    let bent = (eta * eta + (cosine * cosine - 1.0)).at_least(0.0).sqrt();
    let amplitude = |near: SampledSpectrum| (near - bent) / (near + bent + f32::MIN_POSITIVE);
    let (across, along) = (amplitude(SampledSpectrum::splat(cosine)), amplitude(eta * eta * cosine));
    (across * across + along * along) * 0.5
}

/// The reflectance of a clear pane, with every bounce between its two faces. The rest is transmitted.
#[inline]
pub fn thin_dielectric(cosine: f32, eta: f32) -> f32 {
    if eta == 1.0 {
        return 0.0;
    }
    // 2F / (1 + F), with both polarisations' amplitudes over one denominator.
    let (bent, along) = ((eta * eta - 1.0 + cosine * cosine).max(0.0).sqrt(), cosine * eta * eta);
    let squares = ((cosine - bent) * (along + bent)).powi(2) + ((along - bent) * (cosine + bent)).powi(2);
    let denominator = ((cosine + bent) * (along + bent)).powi(2);
    (squares + f32::MIN_POSITIVE) / (denominator + squares / 2.0 + f32::MIN_POSITIVE)
}

/// The weight of F90 against F0 in Schlick's approximation (1994).
#[inline]
pub fn schlick(cosine: f32) -> f32 {
    let fall = (1.0 - cosine).max(0.0);
    (fall * fall) * (fall * fall) * fall
}

/// The reflectance of one face at normal incidence.
#[inline]
pub fn f0(eta: f32) -> f32 {
    ((eta - 1.0) / (eta + 1.0)).powi(2)
}

/// Nearly the cosine-weighted mean of [`thin_dielectric`]: its value at 60°.
#[inline]
pub fn mean_thin_dielectric(eta: f32) -> f32 {
    thin_dielectric(0.5, eta)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pane_reflects_the_sum_of_the_bounces_between_its_faces() {
        for eta in [0.7, 1.01, 1.5, 4.0] {
            for cosine in [0.05, 0.3, 0.8, 1.0] {
                let face = f64::from(dielectric(cosine, eta));
                let inner: f64 = (0..2000).map(|trips| (1.0 - face).powi(2) * face.powi(2 * trips + 1)).sum();
                assert!((f64::from(thin_dielectric(cosine, eta)) - face - inner).abs() < 1e-5, "{eta} {cosine}");
            }
            assert!((thin_dielectric(0.0, eta) - 1.0).abs() < 1e-6);
        }
    }
}
