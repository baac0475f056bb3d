//! A light in scene space, ready to be sampled.

use glam::{Vec2, Vec3};

/// Where a light is and which way it shines. Directions have unit length.
#[derive(Debug, Clone, Copy)]
pub enum Shape {
    /// `sine` is that of the disc's angular radius.
    Sun { direction: Vec3, sine: f32 },
    /// A point, or a sphere; with a `cone`, a spot.
    Bulb { position: Vec3, radius: f32, cone: Option<Cone> },
    /// The edges are whole sides, and `position` is the centre.
    Rect { position: Vec3, direction: Vec3, edges: [Vec3; 2] },
}

/// A spot's beam.
#[derive(Debug, Clone, Copy)]
pub struct Cone {
    pub direction: Vec3,
    pub cos_inner: f32,
    pub cos_outer: f32,
}

#[derive(Debug, Clone)]
pub struct Source {
    pub shape: Shape,
    /// Its colour in linear sRGB, times its intensity.
    pub rgb: Vec3,
}

/// Light that arrives at a point from one point of a [`Source`].
#[derive(Debug, Clone, Copy)]
pub struct Incident {
    pub to_light: Vec3,
    /// Infinite for a sun.
    pub distance: f32,
    /// Times the source's colour and the receiver's cosine, an unbiased estimate of irradiance.
    pub weight: f32,
    /// Per steradian; infinite for a hard light.
    pub pdf: f32,
}

impl Source {
    /// Picks the point `random` of the light, as seen from `point`. `None` if it sends nothing there.
    pub fn sample(&self, _point: Vec3, _random: Vec2) -> Option<Incident> {
        todo!()
    }
}
