//! A camera or a sun as `--camera` and `--sun` give it.

use crate::camera::{Camera, Lens};
use crate::error::{Error, Result};
use crate::limits;
use glam::{DQuat, DVec3};
use std::str::FromStr;

/// The word for the scene's own camera or sun.
pub const OWN: &str = "scene";

/// A camera or a sun as it was typed: `scene`, `turn:DEGREES`, or a `T` in full.
#[derive(Debug, Clone)]
pub struct ViewOverride<T> {
    pub text: String,
    change: OverrideKind<T>,
}

#[derive(Debug, Clone)]
enum OverrideKind<T> {
    /// The scene's own, turned about the vertical.
    Turn(DQuat),
    Given(T),
}

/// `X,Y,Z:X,Y,Z[:FOV]`: a camera's position, target and field of view; or the name of a view.
#[derive(Debug, Clone)]
pub enum CameraPose {
    Placed { position: DVec3, look_at: DVec3, fov: Option<f64> },
    Named(String),
}

/// `X,Y,Z`: the direction in which sunlight travels.
#[derive(Debug, Clone)]
pub struct SunDirection(DVec3);

impl<T: FromStr<Err = Error>> FromStr for ViewOverride<T> {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let folded = text.trim().to_lowercase();
        let change = match folded.strip_prefix("turn:") {
            Some(degrees) => {
                let degrees = number(degrees).ok_or_else(|| Error::new("expected degrees, such as turn:90"))?;
                OverrideKind::Turn(DQuat::from_rotation_y(degrees.to_radians()))
            }
            None if folded == OWN => OverrideKind::Turn(DQuat::IDENTITY),
            None => OverrideKind::Given(text.parse()?),
        };
        Ok(Self { text: text.to_owned(), change })
    }
}

impl FromStr for CameraPose {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_numeric = text.trim_start().starts_with(|first: char| first.is_ascii_digit() || "+-.[".contains(first));
        if !(text.trim().is_empty() || is_numeric && text.contains(',')) {
            return Ok(Self::Named(text.trim().to_owned()));
        }
        let parts: Vec<_> = text.split(':').collect();
        let [position, look_at] = [0, 1].map(|at| parts.get(at).copied().and_then(vector));
        let (Some(position), Some(look_at), ..=3) = (position, look_at, parts.len()) else {
            return Err(Error::new(
                "expected a name, `scene`, `turn:DEGREES` or POSITION:TARGET[:FOV], such as 4,2,6:0,0,0",
            ));
        };
        if (look_at - position).try_normalize().is_none() {
            return Err(Error::new("the camera stands at the point that it looks at"));
        }
        let fov = |text: &&str| {
            let fov = number(text).filter(|fov| *fov > 0.0 && *fov < 180.0);
            fov.ok_or_else(|| Error::new("the field of view is in degrees, above 0 and below 180"))
        };
        Ok(Self::Placed { position, look_at, fov: parts.get(2).map(fov).transpose()? })
    }
}

impl FromStr for SunDirection {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        vector(text).and_then(DVec3::try_normalize).map(Self).ok_or_else(|| {
            Error::new("expected `scene`, `turn:DEGREES` or the way that the light travels, such as 0.3,-1,0.2")
        })
    }
}

fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.abs() <= limits::COORDINATE)
}

fn vector(text: &str) -> Option<DVec3> {
    let numbers: Vec<_> = text.trim().trim_matches(['[', ']']).split(',').map(number).collect::<Option<_>>()?;
    numbers.try_into().ok().map(DVec3::from_array)
}

impl ViewOverride<CameraPose> {
    pub fn named(name: &str) -> Self {
        Self { text: name.to_owned(), change: OverrideKind::Given(CameraPose::Named(name.to_owned())) }
    }

    /// The view that it names, if it names one.
    pub fn name(&self) -> Option<&str> {
        if let OverrideKind::Given(CameraPose::Named(name)) = &self.change { Some(name) } else { None }
    }

    pub(super) fn applied(&self, own: &Camera) -> Camera {
        match self.change {
            OverrideKind::Given(CameraPose::Named(_)) => *own,
            OverrideKind::Turn(turn) if turn == DQuat::IDENTITY => *own,
            OverrideKind::Turn(turn) => {
                Camera { position: own.look_at + turn * (own.position - own.look_at), up: turn * own.up, ..*own }
            }
            OverrideKind::Given(CameraPose::Placed { position, look_at, fov }) => {
                let is_vertical = (look_at - position).normalize().y.abs() > 0.9999;
                let up = if is_vertical { DVec3::NEG_Z } else { DVec3::Y };
                Camera { position, look_at, up, lens: fov.map_or(own.lens, |fov| Lens::Perspective { fov }), ..*own }
            }
        }
    }
}

impl ViewOverride<SunDirection> {
    pub(super) fn applied(&self, own: DVec3) -> DVec3 {
        match self.change {
            OverrideKind::Turn(turn) => turn * own,
            OverrideKind::Given(SunDirection(direction)) => direction,
        }
    }
}
