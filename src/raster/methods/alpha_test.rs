//! `alpha-test`: a fragment writes depth if its opacity reaches a threshold. With `coverage=N` it is alpha-to-coverage.

use super::depth16;
use super::entry::{Constructor, MethodEntry, MethodInput};
use super::tune_space::{Knob, TuneSpace};
use crate::raster::caster::Translucency;
use crate::raster::options::{OneOf, OptionKey, OptionalReal, RealRange};
use crate::raster::rasterizer::{Casting, DepthShader, Fragment};
use crate::raster::technique::{Lookup, MapMethod, ShadowMethod};

pub const METHOD: MethodEntry = MethodEntry {
    options: &[&CUTOFF, &TEST, &COVERAGE],
    tune_space: || TuneSpace::new(vec![Knob::of(vec![CUTOFF.set(Some(0.3)), CUTOFF.set(Some(0.7)), COVERAGE.set(4)])]),
    ..MethodEntry::new("alpha-test", "casts a full shadow where it passes the alpha test", Constructor::Map(build))
};

pub const CUTOFF: OptionKey<OptionalReal> = OptionKey::new(
    "cutoff",
    OptionalReal(RealRange(0.0, 1.0), "material"),
    None,
    "alpha-test threshold; by default the material's cutoff, or 0.5",
);
pub const TEST: OptionKey<OneOf<TestedValue>> = OptionKey::new(
    "test",
    OneOf(&[("opacity", TestedValue::Opacity), ("alpha", TestedValue::Alpha), ("texture", TestedValue::Texture)]),
    TestedValue::Opacity,
    "the value that is compared with the threshold",
);
const COVERAGE: OptionKey<OneOf<usize>> = OptionKey::new(
    "coverage",
    OneOf(&[("1", 1), ("2", 2), ("4", 4), ("8", 8)]),
    1,
    "alpha-to-coverage samples per texel",
);

fn build(MethodInput { options, settings }: MethodInput) -> MapMethod {
    let (tested, fallback) = (options.get(&TEST), settings.casters.fallback_cutoff);
    match options.get(&COVERAGE) {
        1 => MapMethod::depth_only(AlphaTest { tested, cutoff: options.get(&CUTOFF), fallback }),
        samples => {
            MapMethod::with_map(AlphaToCoverage { tested, samples, sample_bytes: settings.depth_format.bytes() })
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum TestedValue {
    Opacity,
    Alpha,
    /// The texture's alpha alone, without the material's factor or the vertices'.
    Texture,
}

impl TestedValue {
    /// The value before the material's own cutoff.
    #[inline]
    fn of(self, fragment: &Fragment) -> f32 {
        match self {
            Self::Opacity => fragment.material.opacity_at(fragment.alpha()),
            Self::Alpha => fragment.alpha(),
            Self::Texture => fragment.material.texture_alpha,
        }
    }
}

struct AlphaTest {
    tested: TestedValue,
    /// Overrides every material's cutoff.
    cutoff: Option<f32>,
    /// For a material that has no cutoff.
    fallback: f32,
}

impl DepthShader for AlphaTest {
    #[inline]
    fn writes_depth(&self, fragment: &Fragment) -> bool {
        self.tested.of(fragment) >= self.cutoff.or(fragment.cutoff).unwrap_or(self.fallback)
    }
}

/// A fragment writes the first round(opacity × N) of a texel's N depth samples.
struct AlphaToCoverage {
    tested: TestedValue,
    samples: usize,
    sample_bytes: usize,
}

impl ShadowMethod for AlphaToCoverage {
    type Value = u16;

    fn casting(&self, _: Translucency) -> Casting {
        Casting::Multisampled
    }

    fn clear(&self) -> Vec<u16> {
        vec![depth16::CLEAR; self.samples]
    }

    /// On a GPU the opaque depth is one of the samples.
    fn bytes_per_texel(&self) -> usize {
        (self.samples - 1) * self.sample_bytes
    }

    #[inline]
    fn blend(&self, texel: &mut [u16], fragment: &Fragment) {
        let covered = (self.tested.of(fragment) * self.samples as f32 + 0.5) as usize;
        texel.iter_mut().take(covered).for_each(|sample| depth16::write(sample, fragment.depth()));
    }

    fn blocker_depth(&self, texel: &[u16]) -> Option<f32> {
        depth16::depth(texel[0])
    }

    #[inline]
    fn visibility(&self, lookup: &Lookup<u16>) -> [f32; 3] {
        lookup.attenuate(|texel, depth| {
            let lit = texel.iter().filter(|&&sample| !depth16::is_before(sample, depth)).count();
            [lit as f32 / self.samples as f32; 3]
        })
    }
}
