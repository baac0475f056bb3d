//! Helpers for the methods' unit tests.

use crate::raster::caster::MaterialSample;
use crate::raster::rasterizer::Fragment;
use crate::raster::technique::ShadowMethod;
use glam::Vec3;

/// A texel after grey layers, each a depth and a transmittance, were blended into it in order.
pub fn texel<M: ShadowMethod>(method: &M, layers: &[(f32, f32)]) -> Vec<M::Value> {
    let mut texel = method.clear();
    for &(depth, transmittance) in layers {
        let material = MaterialSample::filter(Vec3::splat(transmittance));
        let fragment = Fragment { material, cutoff: None, texel: [0; 2], depth, hidden: false, salt: 0, jitter: 0.0 };
        method.blend(&mut texel, &fragment);
    }
    texel
}

#[track_caller]
pub fn assert_near(got: [f32; 3], expected: f32, tolerance: f32) {
    assert!(got.iter().all(|got| (got - expected).abs() <= tolerance), "{got:?} is not {expected}");
}
