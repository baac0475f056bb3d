//! Light sampled along a line, for plotting.

use glam::Vec3;

pub struct LineProfile {
    pub title: String,
    pub distance_title: &'static str,
    pub value_title: &'static str,
    pub length: f32,
    /// For each panel, evenly spaced values from 0 to `length`. NaN marks a gap, and an empty curve is not drawn.
    pub curves: Vec<Vec<Vec3>>,
}
