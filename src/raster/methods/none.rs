//! `none`: translucent surfaces are left out of the depth map.

use super::entry::{Constructor, MethodEntry};
use crate::raster::rasterizer::Casting;
use crate::raster::technique::MapMethod;

pub const METHOD: MethodEntry = MethodEntry::new(
    "none",
    "casts nothing; opaque surfaces still cast their shadows",
    Constructor::Map(|_| MapMethod::depth_only(Casting::Nothing)),
);
