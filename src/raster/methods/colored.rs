//! `colored`: each fragment multiplies an 8-bit RGB map, which may also keep the nearest depth.

use super::nearest;
use crate::raster::lookup::Lookup;
use crate::raster::method::{Fragment, ShadowMethod};
use crate::raster::options::{self as keys, Options};
use glam::U8Vec3;

pub struct Colored {
    pub keeps_depth: bool,
}

#[derive(Clone, Copy)]
pub struct Texel {
    color: [u8; 3],
    depth: u16,
}

impl Texel {
    /// Rounds to 8 bits after each layer, as a blending unit does.
    #[inline]
    pub fn multiply(&mut self, passed: [f32; 3], depth: f32) {
        if passed != [1.0; 3] {
            self.color = [0, 1, 2].map(|channel| (f32::from(self.color[channel]) * passed[channel] + 0.5) as u8);
            nearest::write(&mut self.depth, depth);
        }
    }
}

impl Colored {
    pub fn new(options: &Options) -> Self {
        Self { keeps_depth: options.is_on(&keys::DEPTH) }
    }
}

impl ShadowMethod for Colored {
    type Value = Texel;

    fn clear(&self) -> Vec<Texel> {
        vec![Texel { color: [u8::MAX; 3], depth: nearest::CLEAR }]
    }

    /// RGBA8, and 16 bits of depth.
    fn bytes_per_texel(&self) -> usize {
        4 + 2 * usize::from(self.keeps_depth)
    }

    #[inline]
    fn blend(&self, texel: &mut [Texel], fragment: &Fragment) {
        texel[0].multiply(fragment.transmittance(), fragment.depth());
    }

    fn blocker_depth(&self, texel: &[Texel]) -> Option<f32> {
        nearest::depth(texel[0].depth).filter(|_| self.keeps_depth)
    }

    #[inline]
    fn visibility(&self, lookup: &Lookup<Texel>) -> [f32; 3] {
        let tint = lookup.filter(|texel, depth| {
            let applies = !self.keeps_depth || nearest::is_before(texel[0].depth, depth);
            if applies { (U8Vec3::from(texel[0].color).as_vec3a() / 255.0).into() } else { [1.0; 3] }
        });
        tint.map(|passed| passed.min(lookup.opaque()))
    }
}
