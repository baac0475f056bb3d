//! The light sampler: which analytic lights next-event estimation samples at a point.
//! A *lamp* is a local light: a point, spot or rect, as opposed to a sun.

use super::bvh::{LightBvh, ShadingPoint};
use super::emitter::Emitter;
use crate::geometry::Ray;
use crate::sampling::Distribution1D;
use arrayvec::ArrayVec;

/// With no more suns than this, each is sampled every time; likewise lamps.
const FEW: usize = 2;

pub struct LightSampler {
    /// The emitters that are sampled every time.
    always: Vec<u32>,
    /// The other suns, of which one is chosen by intensity.
    suns: Vec<u32>,
    sun_intensities: Distribution1D,
    /// The other lamps.
    lamps: Option<LightBvh>,
}

#[derive(Debug, Clone, Copy)]
pub struct SampledLight {
    pub emitter: usize,
    /// How many times it is expected to be sampled.
    pub pmf: f32,
}

impl LightSampler {
    /// The most lamps that one call can be asked for.
    const MOST_LAMP_SAMPLES: u32 = 8;
    /// Where there are many lamps, a path's first vertex samples this many, since they share the cost of the camera ray.
    pub const FIRST_LAMP_SAMPLES: u32 = 4;

    pub fn new(emitters: &[Emitter]) -> Self {
        let lit = (0..emitters.len() as u32).filter(|&index| emitters[index as usize].intensity() > 0.0);
        let (mut suns, mut lamps): (Vec<_>, Vec<_>) =
            lit.partition(|&index| emitters[index as usize].bounding_sphere().is_none());
        let few = [&mut suns, &mut lamps].into_iter().filter(|group| group.len() <= FEW);
        Self {
            always: few.flat_map(std::mem::take).collect(),
            sun_intensities: Distribution1D::new(suns.iter().map(|&index| emitters[index as usize].intensity())),
            suns,
            lamps: (!lamps.is_empty()).then(|| LightBvh::new(emitters, &lamps)),
        }
    }

    /// Whether [`Self::sample`] uses its random number.
    pub fn is_stochastic(&self) -> bool {
        !self.suns.is_empty() || self.lamps.is_some()
    }

    /// The lights to sample at a point. Where there are many lamps, `count` are drawn from strata of `u`.
    #[inline(always)]
    pub fn sample(
        &self,
        at: &ShadingPoint,
        u: f32,
        count: u32,
    ) -> ArrayVec<SampledLight, { 2 * FEW + Self::MOST_LAMP_SAMPLES as usize }> {
        let mut sampled = ArrayVec::new();
        for &emitter in &self.always {
            sampled.push(SampledLight { emitter: emitter as usize, pmf: 1.0 });
        }
        if !self.suns.is_empty() {
            let (index, _) = self.sun_intensities.sample_discrete(u.into());
            sampled.push(SampledLight { emitter: self.suns[index] as usize, pmf: self.sun_intensities.pmf(index) });
        }
        if let Some(lamps) = &self.lamps {
            for stratum in 0..count {
                if let Some((emitter, pmf)) = lamps.sample(at, (stratum as f32 + u) / count as f32) {
                    sampled.push(SampledLight { emitter: emitter as usize, pmf: pmf * count as f32 });
                }
            }
        }
        sampled
    }

    /// What [`Self::sample`] gives as the `pmf` of `emitter`.
    pub fn pmf(&self, at: &ShadingPoint, emitter: usize, count: u32) -> f32 {
        match (self.suns.binary_search(&(emitter as u32)), &self.lamps) {
            (Ok(index), _) => self.sun_intensities.pmf(index),
            (_, Some(lamps)) if !self.always.contains(&(emitter as u32)) => lamps.pmf(at, emitter) * count as f32,
            _ => 1.0,
        }
    }

    /// Calls `visit` with each emitter that `ray` may hit.
    #[inline(always)]
    pub fn intersect(&self, ray: &Ray, mut visit: impl FnMut(usize)) {
        self.always.iter().chain(&self.suns).for_each(|&emitter| visit(emitter as usize));
        if let Some(lamps) = &self.lamps {
            lamps.intersect(ray, &mut visit);
        }
    }
}
