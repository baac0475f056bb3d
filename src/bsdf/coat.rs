//! What a glossy coat leaves for the diffuse base under it (Kelemen and Szirmay-Kalos 2001).
//! The base takes exactly what the gloss does not reflect, the same both ways.

use super::fresnel::schlick;
use super::ggx::Ggx;
use crate::sampling::Sobol;
use glam::{Vec2, Vec3, Vec4Swizzles};
use std::sync::OnceLock;

const ROUGHNESSES: usize = 17;
const COSINES: usize = 33;
const SAMPLES: u32 = 512;

/// The gloss's albedo for a face-on reflectance of 1 and a grazing one of 0, and the reverse.
struct Albedos {
    by_cosine: [Vec2; COSINES],
    mean: Vec2,
}

static TABLE: [OnceLock<Albedos>; ROUGHNESSES] = [const { OnceLock::new() }; ROUGHNESSES];

#[derive(Debug, Clone, Copy)]
pub struct Coat {
    /// The face-on and the grazing reflectance.
    pub reflectance: Vec2,
    pub roughness: f32,
}

impl Coat {
    /// The share of light at this cosine that reaches the base.
    pub fn passes(&self, cosine: f32) -> f32 {
        self.left_by(|albedos| interpolate(cosine, COSINES, |index| albedos.by_cosine[index]))
    }

    /// The cosine-weighted mean of [`Self::passes`].
    pub fn passes_on_average(&self) -> f32 {
        self.left_by(|albedos| albedos.mean)
    }

    fn left_by(&self, read: impl Fn(&Albedos) -> Vec2) -> f32 {
        let row =
            |index: usize| read(TABLE[index].get_or_init(|| Albedos::new(index as f32 / (ROUGHNESSES - 1) as f32)));
        (1.0 - interpolate(self.roughness, ROUGHNESSES, row).dot(self.reflectance)).max(1e-6)
    }
}

fn interpolate(at: f32, count: usize, read: impl Fn(usize) -> Vec2) -> Vec2 {
    let place = at.clamp(0.0, 1.0) * (count - 1) as f32;
    let low = (place as usize).min(count - 2);
    read(low).lerp(read(low + 1), place - low as f32)
}

impl Albedos {
    fn new(roughness: f32) -> Self {
        let ggx = Ggx::new(roughness);
        let by_cosine: [Vec2; COSINES] = std::array::from_fn(|index| {
            let cosine = (index as f32 / (COSINES - 1) as f32).max(1e-3);
            let wo = Vec3::new((1.0 - cosine * cosine).sqrt(), 0.0, cosine);
            let reflected = (0..SAMPLES).map(|sample| {
                let wm = ggx.sample_visible(wo, Sobol::new(0, sample).four(0).xy());
                let (wi, grazing) = ((-wo).reflect(wm), schlick(wo.dot(wm)));
                Vec2::new(1.0 - grazing, grazing) * f32::from(wi.z > 0.0) * ggx.g2_over_g1(wo, wi)
            });
            reflected.sum::<Vec2>() / SAMPLES as f32
        });
        let cosines = (0..SAMPLES).map(|step| ((step as f32 + 0.5) / SAMPLES as f32).sqrt());
        let mean =
            cosines.map(|cosine| interpolate(cosine, COSINES, |index| by_cosine[index])).sum::<Vec2>() / SAMPLES as f32;
        Self { by_cosine, mean }
    }
}
