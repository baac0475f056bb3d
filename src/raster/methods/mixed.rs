//! A method for each kind of material, as engines pick them. At most one has a map of its own.

use super::alpha_test::AlphaTest;
use super::dither::Dither;
use super::none::NoShadow;
use super::opaque::Opaque;
use crate::raster::lookup::Lookup;
use crate::raster::method::{Casting, Fragment, ShadowMethod, Translucency};
use crate::raster::pipeline::Pipeline;
use std::sync::Arc;

#[derive(Clone, Copy)]
pub enum Rule {
    None(NoShadow),
    Opaque(Opaque),
    AlphaTest(AlphaTest),
    Dither(Dither),
    /// The method with the map.
    Own,
}

pub struct Mixed<M> {
    /// For masked, blended and glass materials.
    rules: [Rule; 3],
    own: M,
}

impl<M: ShadowMethod + 'static> Mixed<M> {
    pub fn erased(rules: [Rule; 3], own: M) -> Arc<dyn Pipeline> {
        Arc::new(Self { rules, own })
    }
}

impl<M: ShadowMethod> ShadowMethod for Mixed<M> {
    type Value = M::Value;

    fn casting(&self, kind: Translucency) -> Casting {
        match &self.rules[kind as usize] {
            Rule::None(method) => method.casting(kind),
            Rule::Opaque(method) => method.casting(kind),
            Rule::AlphaTest(method) => method.casting(kind),
            Rule::Dither(method) => method.casting(kind),
            Rule::Own => self.own.casting(kind),
        }
    }

    #[inline]
    fn keeps(&self, fragment: &Fragment) -> bool {
        match &self.rules[fragment.kind as usize] {
            Rule::AlphaTest(method) => method.keeps(fragment),
            Rule::Dither(method) => method.keeps(fragment),
            Rule::None(_) | Rule::Opaque(_) | Rule::Own => self.own.keeps(fragment),
        }
    }

    fn clear(&self) -> Vec<M::Value> {
        self.own.clear()
    }

    fn bytes_per_texel(&self) -> usize {
        self.own.bytes_per_texel()
    }

    #[inline]
    fn blend(&self, texel: &mut [M::Value], fragment: &Fragment) {
        self.own.blend(texel, fragment);
    }

    #[inline]
    fn blocker_depth(&self, texel: &[M::Value]) -> Option<f32> {
        self.own.blocker_depth(texel)
    }

    #[inline]
    fn visibility(&self, lookup: &Lookup<M::Value>) -> [f32; 3] {
        self.own.visibility(lookup)
    }
}
