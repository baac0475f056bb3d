//! `opaque`: the plain shadow map (Williams 1978), with translucent surfaces drawn whole.

use crate::raster::method::{Casting, ShadowMethod, Translucency};

#[derive(Clone, Copy)]
pub struct Opaque;

impl ShadowMethod for Opaque {
    type Value = ();

    fn casting(&self, _: Translucency) -> Casting {
        Casting::Whole
    }
}
