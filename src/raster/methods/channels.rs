//! The `channels` option of the methods that store transmittance as a function of depth.

use super::tune_space::Knob;
use crate::raster::options::{OneOf, OptionKey};

pub const CHANNELS: OptionKey<OneOf<usize>> =
    OptionKey::new("channels", OneOf(&[("rgb", 3), ("grey", 1)]), 3, "store each colour channel, or luminance only");

pub fn channels_knob() -> Knob {
    Knob::of(CHANNELS.each(&[1]))
}

/// One value for each of 1 or 3 channels, as RGB.
#[inline]
pub fn per_channel(channels: usize, value: impl Fn(usize) -> f32) -> [f32; 3] {
    if channels == 1 { [value(0); 3] } else { [0, 1, 2].map(value) }
}
