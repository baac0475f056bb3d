//! The options with which a preset picks a method for each class of translucent material.

use crate::raster::caster::Translucency;
use crate::raster::methods::{MethodEntry, alpha_test, none, stand_ins};
use crate::raster::options::{Domain, OptionKey};

/// The registered methods that an engine can use for one class of material.
pub struct StandIn;

impl Domain for StandIn {
    type Value = &'static MethodEntry;

    fn parse(&self, text: &str) -> Option<Self::Value> {
        stand_ins().find(|method| method.name == text)
    }

    fn format(&self, method: Self::Value) -> String {
        method.name.to_owned()
    }

    fn describe(&self) -> String {
        stand_ins().map(|method| method.name).collect::<Vec<_>>().join("|")
    }
}

pub const MASKED: OptionKey<StandIn> =
    OptionKey::new("masked", StandIn, &alpha_test::METHOD, "the method for materials with an alpha cutoff");
pub const BLENDED: OptionKey<StandIn> =
    OptionKey::new("blended", StandIn, &none::METHOD, "the method for alpha-blended materials");
pub const GLASS: OptionKey<StandIn> =
    OptionKey::new("glass", StandIn, &none::METHOD, "the method for materials with transmission");

/// Indexed by [`Translucency`].
pub const PICK_KEYS: [&OptionKey<StandIn>; 3] = [&MASKED, &BLENDED, &GLASS];

pub fn pick_key(kind: Translucency) -> &'static OptionKey<StandIn> {
    PICK_KEYS[kind as usize]
}
