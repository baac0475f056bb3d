//! `none`: translucent surfaces are left out of the depth map.

use crate::raster::method::{Casting, ShadowMethod, Translucency};

#[derive(Clone, Copy)]
pub struct NoShadow;

impl ShadowMethod for NoShadow {
    type Value = ();

    fn casting(&self, _: Translucency) -> Casting {
        Casting::Nothing
    }
}
