//! `opaque`: the plain shadow map (Williams 1978), with translucent surfaces drawn as opaque ones.

use super::entry::{Constructor, MethodEntry};
use crate::raster::rasterizer::Casting;
use crate::raster::technique::MapMethod;

pub const METHOD: MethodEntry =
    MethodEntry::new("opaque", "casts a full shadow", Constructor::Map(|_| MapMethod::depth_only(Casting::Whole)));
