//! The curves that masons set out with a compass.

use glam::{Vec2, vec2};

/// A two-centred pointed arch, about X = 0.
#[derive(Clone, Copy)]
pub struct Arch {
    pub half_span: f32,
    /// The height at which it leaves the vertical.
    pub springing: f32,
    pub radius: f32,
}

/// Every window, doorway and transverse arch. The vaults are concentric with it.
pub const MAIN: Arch = Arch { half_span: 1.2, springing: 2.35, radius: 1.9 };

impl Arch {
    /// The concentric arch that is `offset` further out.
    pub fn widened(self, offset: f32) -> Self {
        Self { half_span: self.half_span + offset, radius: self.radius + offset, ..self }
    }

    pub fn height(self, x: f32) -> f32 {
        self.springing + (self.radius.powi(2) - (x.abs() + self.radius - self.half_span).powi(2)).max(0.0).sqrt()
    }

    /// From the left springer over the apex to the right one, in `steps` a side.
    pub fn curve(self, steps: usize) -> Vec<Vec2> {
        let centre = vec2(self.half_span - self.radius, self.springing);
        let right = arc(centre, self.radius, [(-centre.x / self.radius).acos(), 0.0], steps);
        right[1..].iter().rev().map(|point| vec2(-point.x, point.y)).chain(right.iter().copied()).collect()
    }

    /// The curve, with jambs down to `sill`.
    pub fn outline(self, sill: f32, steps: usize) -> Vec<Vec2> {
        [vec![vec2(-self.half_span, sill)], self.curve(steps), vec![vec2(self.half_span, sill)]].concat()
    }
}

pub fn arc(centre: Vec2, radius: f32, [from, to]: [f32; 2], steps: usize) -> Vec<Vec2> {
    (0..=steps)
        .map(|step| centre + radius * Vec2::from_angle(from + (to - from) * step as f32 / steps as f32))
        .collect()
}

/// A whole profile from its half on the side of +Z.
pub fn symmetric(half: &[(f32, f32)]) -> Vec<(f32, f32)> {
    half.iter()
        .copied()
        .chain(half.iter().rev().filter(|point| point.1 != 0.0).map(|&(offset, z)| (offset, -z)))
        .collect()
}
