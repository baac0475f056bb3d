//! Light sampled along a line, for plotting.

use glam::Vec3;

pub struct LineProfile {
    pub title: String,
    pub distance_title: &'static str,
    pub value_title: &'static str,
    pub length: f32,
    /// For each panel, even steps from 0 to `length`; NaN where there is no value, or none at all.
    pub curves: Vec<Vec<Vec3>>,
}
