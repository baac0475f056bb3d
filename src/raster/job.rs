//! A scene as one method draws it.

use super::body::Body;
use super::settings::Settings;
use crate::scene::Scene;

/// What is the same for every light.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub scene: &'a Scene,
    pub bodies: &'a [Body<'a>],
    pub settings: &'a Settings,
    pub seed: u64,
    /// Of all lamps together, which under `urp` share an atlas.
    pub lamp_maps: usize,
}
