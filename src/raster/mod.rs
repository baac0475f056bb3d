//! The real-time methods: a rasteriser, the shadow-map pipeline, and engine presets.

mod catalog;
mod cost;
mod options;
mod spec;

pub use catalog::{METHODS, PRESETS, Preset, names};
pub use cost::{Cost, Fragments};
pub use spec::Spec;

use crate::error::Result;
use crate::picture::Picture;
use crate::progress::Progress;
use crate::scene::Scene;
use glam::Vec3;

/// The camera's side of a shadow pass, which all methods share.
pub struct Receivers {}

impl Receivers {
    /// Sub-pixel samples for when the user names no number.
    pub const DEFAULT_SPP: u32 = 4;

    /// Finds what the camera sees. `spp` is rounded down to a power of two, and capped to bound memory.
    pub fn new(_scene: &Scene, _spp: u32, _seed: u64) -> Self {
        todo!()
    }

    /// The samples that each pixel really has.
    pub fn spp(&self) -> u32 {
        todo!()
    }

    /// The luminance of E₀ in each pixel.
    pub fn weights(&self) -> &[f32] {
        todo!()
    }

    /// For each pixel, the share of its samples whose receiver is an object that `wanted` accepts.
    pub fn share_of(&self, _wanted: impl Fn(usize) -> bool + Sync) -> Vec<f32> {
        todo!()
    }
}

/// A method's shadow pass.
pub struct Rendered {
    pub picture: Picture,
    pub cost: Cost,
    pub warnings: Vec<String>,
}

/// The shadow pass of `spec`. It begins one stage of `progress`.
pub fn render(
    _scene: &Scene,
    _spec: &Spec,
    _receivers: &Receivers,
    _seed: u64,
    _progress: &dyn Progress,
) -> Result<Rendered> {
    todo!()
}

/// How much of light number `light` reaches each of the scene-space `points`, according to `spec`.
pub fn probe(
    _scene: &Scene,
    _spec: &Spec,
    _receivers: &Receivers,
    _seed: u64,
    _light: usize,
    _points: &[Vec3],
) -> Result<Vec<Vec3>> {
    todo!()
}

/// Direct light under the shadow pass `shadow`, which has the camera's size, plus unshadowed sky and emission.
pub fn shade(_scene: &Scene, _shadow: &Picture, _receivers: &Receivers) -> Picture {
    todo!()
}
