//! `colored`: each fragment multiplies an 8-bit RGB map, which may also keep the nearest translucent depth.

use super::depth16;
use super::entry::{Constructor, MethodEntry};
use super::tune_space::{Knob, TuneSpace};
use crate::raster::options::{BOOLEAN, OneOf, OptionKey};
use crate::raster::rasterizer::Fragment;
use crate::raster::technique::{Lookup, MapMethod, ShadowMethod};
use glam::U8Vec3;

pub const METHOD: MethodEntry = MethodEntry {
    options: &[&DEPTH],
    tune_space: || TuneSpace::new(vec![Knob::of(DEPTH.each(&[true, false]))]),
    ..MethodEntry::new(
        "colored",
        "multiplies an 8-bit RGB map",
        Constructor::Map(|input| MapMethod::with_map(Colored { keeps_depth: input.options.get(&DEPTH) })),
    )
};

pub const DEPTH: OptionKey<OneOf<bool>> =
    OptionKey::new("depth", BOOLEAN, false, "store the nearest translucent depth, and tint only behind it");

pub struct Colored {
    pub keeps_depth: bool,
}

#[derive(Clone, Copy)]
pub struct ColorTexel {
    color: [u8; 3],
    depth: u16,
}

impl ColorTexel {
    /// Rounds to 8 bits after each layer, as a GPU's blending does.
    #[inline]
    pub fn multiply(&mut self, transmittance: [f32; 3], depth: f32) {
        if transmittance != [1.0; 3] {
            self.color = [0, 1, 2].map(|channel| (f32::from(self.color[channel]) * transmittance[channel] + 0.5) as u8);
            depth16::write(&mut self.depth, depth);
        }
    }
}

impl ShadowMethod for Colored {
    type Value = ColorTexel;

    fn clear(&self) -> Vec<ColorTexel> {
        vec![ColorTexel { color: [u8::MAX; 3], depth: depth16::CLEAR }]
    }

    /// RGBA8, and 16 bits of depth.
    fn bytes_per_texel(&self) -> usize {
        4 + 2 * usize::from(self.keeps_depth)
    }

    #[inline]
    fn blend(&self, texel: &mut [ColorTexel], fragment: &Fragment) {
        texel[0].multiply(fragment.transmittance(), fragment.depth());
    }

    fn blocker_depth(&self, texel: &[ColorTexel]) -> Option<f32> {
        depth16::depth(texel[0].depth).filter(|_| self.keeps_depth)
    }

    #[inline]
    fn visibility(&self, lookup: &Lookup<ColorTexel>) -> [f32; 3] {
        let tint = lookup.filter(|texel, depth| {
            let applies = !self.keeps_depth || depth16::is_before(texel[0].depth, depth);
            if applies { (U8Vec3::from(texel[0].color).as_vec3a() / 255.0).into() } else { [1.0; 3] }
        });
        tint.map(|transmittance| transmittance.min(lookup.opaque()))
    }
}
