//! Pixels stratified by the kind of their true shadow.
//!
//! An edit changes how much of each kind is in view. A method that misses glass is no worse for being shown more of it, so
//! errors are compared stratum by stratum (direct standardisation).

use glam::{DVec3, Vec3};

const STRATA: usize = 4;

/// Umbra, lit, coloured or grey.
fn stratum(truth: Vec3) -> usize {
    match (truth.min_element(), truth.max_element()) {
        (_, ..0.1) => 0,
        (0.9.., _) => 1,
        (least, most) if most - least > 0.1 => 2,
        _ => 3,
    }
}

/// The weighted mean of an error in each stratum; 0 in an empty one.
#[derive(Default)]
pub struct StratumMeans([Vec3; STRATA]);

impl StratumMeans {
    pub fn new(truth: &[Vec3], weights: &[f32], error: &dyn Fn(usize) -> Vec3) -> Self {
        let mut sums = [(DVec3::ZERO, 0.0); STRATA];
        for (pixel, (&truth, &weight)) in truth.iter().zip(weights).enumerate() {
            let (sum, total) = &mut sums[stratum(truth)];
            (*sum, *total) = (*sum + error(pixel).as_dvec3() * f64::from(weight), *total + f64::from(weight));
        }
        Self(sums.map(|(sum, total)| if total > 0.0 { (sum / total).as_vec3() } else { Vec3::ZERO }))
    }

    /// The error to expect in a pixel whose true shadow is `truth`.
    pub fn at(&self, truth: Vec3) -> Vec3 {
        self.0[stratum(truth)]
    }
}
