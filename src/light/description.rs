//! Lights and the sky as a scene states them.

use super::ies::IesProfile;
use crate::animation::Motion;
use crate::images::{Bitmap, Image};
use crate::spectrum::Color;
use glam::{DAffine3, DVec3};
use std::sync::Arc;

/// A light in world space.
#[derive(Debug, Clone)]
pub struct Light {
    pub kind: LightKind,
    pub color: Color,
    /// Lux for a sun, candela for a point or spot, nits for a rect.
    pub intensity: f32,
    /// The distance at which a point or spot has faded to nothing.
    pub range: Option<f64>,
    pub cast_shadows: bool,
    pub beam: Option<Beam>,
    pub motion: Option<Motion>,
}

/// What multiplies a point's or a spot's intensity, by direction. A spot's own direction is the same as this one.
#[derive(Debug, Clone)]
pub struct Beam {
    pub direction: DVec3,
    pub up: DVec3,
    pub ies: Option<Arc<IesProfile>>,
    pub cookie: Option<Arc<Bitmap>>,
}

impl Light {
    /// One that casts shadows, has no range and stays still.
    pub fn new(kind: LightKind, color: Color, intensity: f32) -> Self {
        Self { kind, color, intensity, range: None, cast_shadows: true, beam: None, motion: None }
    }

    /// As in glTF, a transform moves and rotates a light, but changes neither its size, its range nor its intensity.
    pub fn transformed(&self, transform: DAffine3) -> Self {
        let mut light = self.clone();
        let (position, mut directions) = match &mut light.kind {
            LightKind::Sun { direction, .. } => (None, vec![direction]),
            LightKind::Point { position, .. } => (Some(position), vec![]),
            LightKind::Spot { position, direction, .. } => (Some(position), vec![direction]),
            LightKind::Rect { position, direction, up, .. } => (Some(position), vec![direction, up]),
        };
        if let Some(position) = position {
            *position = transform.transform_point3(*position);
        }
        directions.extend(light.beam.iter_mut().flat_map(|beam| [&mut beam.direction, &mut beam.up]));
        for direction in directions {
            *direction = transform.transform_vector3(*direction).normalize_or(*direction);
        }
        light
    }

    /// `None` for a sun.
    pub fn position(&self) -> Option<DVec3> {
        match self.kind {
            LightKind::Sun { .. } => None,
            LightKind::Point { position, .. } | LightKind::Spot { position, .. } | LightKind::Rect { position, .. } => {
                Some(position)
            }
        }
    }

    /// `None` for a point that shines alike in every direction.
    pub fn direction(&self) -> Option<DVec3> {
        match self.kind {
            LightKind::Point { .. } => self.beam.as_ref().map(|beam| beam.direction),
            LightKind::Sun { direction, .. }
            | LightKind::Spot { direction, .. }
            | LightKind::Rect { direction, .. } => Some(direction),
        }
    }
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
