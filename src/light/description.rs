//! Lights and the sky as a scene states them.

use crate::images::Image;
use crate::spectrum::Color;
use glam::DVec3;
use std::sync::Arc;

/// A light in world space.
#[derive(Debug, Clone)]
pub struct Light {
    pub kind: LightKind,
    pub color: Color,
    /// Lux for a sun, candela for a point or spot, nits for a rect.
    pub intensity: f32,
}

/// Directions are the way the light travels, and not zero. Angles are in degrees.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum LightKind {
    /// `angle` is the disc's diameter, below 180.
    Sun {
        direction: DVec3,
        angle: f64,
    },
    Point {
        position: DVec3,
        radius: f64,
    },
    /// Its angles are half angles.
    Spot {
        position: DVec3,
        radius: f64,
        direction: DVec3,
        inner_angle: f64,
        outer_angle: f64,
    },
    /// `size[1]` runs along `up`, which is not along `direction`.
    Rect {
        position: DVec3,
        direction: DVec3,
        up: DVec3,
        size: [f64; 2],
    },
}

/// What surrounds the scene.
#[derive(Debug, Clone)]
pub struct Sky {
    pub color: Color,
    pub intensity: f32,
    /// A finite latitude-longitude image that multiplies the colour: +Y at the top, −Z in the middle.
    pub map: Option<Arc<Image>>,
    /// Degrees that the map is turned about +Y.
    pub rotate: f32,
}
