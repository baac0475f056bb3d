//! Albedo and normal layers beside a beauty pass, which guide an outside denoiser.

use crate::images::Exr;
use crate::raster::{self, GBuffer};
use crate::scene::Scene;
use glam::Vec3;

const CHANNELS: [[&str; 3]; 2] = [["albedo.R", "albedo.G", "albedo.B"], ["normal.X", "normal.Y", "normal.Z"]];
/// A denoiser needs its guides anti-aliased as the image is.
const SPP: u32 = 16;

/// They do not depend on the budget, so every shard and checkpoint of a render has the same.
#[derive(Debug, Clone)]
pub struct Aovs([Vec<Vec3>; 2]);

impl Aovs {
    pub const CHANNEL_COUNT: usize = CHANNELS.as_flattened().len();

    pub fn new(scene: &Scene, seed: u64) -> Self {
        Self(raster::albedo_and_normal(scene, &GBuffer::new(scene, SPP, seed)))
    }

    pub fn read(exr: &Exr) -> Option<Self> {
        let [albedo, normal] = CHANNELS.map(|names| exr.rgb(names));
        Some(Self([albedo?, normal?]))
    }

    pub fn write(&self, exr: &mut Exr) {
        CHANNELS.into_iter().zip(&self.0).for_each(|(names, pixels)| exr.insert_rgb(names, pixels));
    }
}
