//! The cameras and sun directions under which a scene is scored.

use crate::camera::{Camera, Lens};
use crate::error::{Error, Result};
use crate::light::{Light, LightKind};
use crate::limits;
use crate::scene::Scene;
use glam::{DQuat, DVec3, Vec2};
use std::str::FromStr;

/// A scene from one camera under one sun.
pub struct View {
    pub name: String,
    pub scene: Scene,
}

/// Every camera under every sun. An empty list stands for the scene's own.
pub fn views(
    scene: &Scene,
    cameras: &[ViewOverride<CameraPose>],
    suns: &[ViewOverride<SunDirection>],
) -> Result<Vec<View>> {
    let count = cameras.len().max(1) * suns.len().max(1);
    if count > limits::VIEWS {
        return Err(Error::limit(format!(
            "these cameras and suns make {count} views, and the limit is {}",
            limits::VIEWS
        )));
    }
    if !suns.is_empty() && !has_sun(scene) {
        return Err(Error::new("the scene has no sun to turn").with_fix("leave out --sun, or add a sun"));
    }
    let mut views = Vec::new();
    for camera in or_none(cameras) {
        let seen = camera.map_or_else(|| scene.clone(), |choice| scene.with_camera(choice.applied(scene.camera())));
        for sun in or_none(suns) {
            let names = [camera.map(|it| format!("camera {}", it.text)), sun.map(|it| format!("sun {}", it.text))];
            let name = names.into_iter().flatten().reduce(|camera, sun| format!("{camera}; {sun}"));
            let scene = sun.map_or_else(|| seen.clone(), |choice| with_suns(&seen, |old| choice.applied(old)));
            views.push(View { name: name.unwrap_or_else(|| OWN.to_owned()), scene });
        }
    }
    Ok(views)
}

fn or_none<T>(choices: &[T]) -> impl Iterator<Item = Option<&T>> {
    (0..choices.len().max(1)).map(|index| choices.get(index))
}

/// The centre of `pixel`, which is a row-major index into an image of `width`.
pub fn pixel_centre(pixel: usize, width: usize) -> Vec2 {
    Vec2::new((pixel % width) as f32, (pixel / width) as f32) + 0.5
}

pub fn has_sun(scene: &Scene) -> bool {
    scene.lights().iter().any(|light| matches!(light.kind, LightKind::Sun { .. }))
}

/// `scene` with each sun's direction changed by `turn`.
pub fn with_suns(scene: &Scene, turn: impl Fn(DVec3) -> DVec3) -> Scene {
    let turned = |light: &Light| match light.kind {
        LightKind::Sun { direction, angle } => {
            Light { kind: LightKind::Sun { direction: turn(direction), angle }, ..light.clone() }
        }
        _ => light.clone(),
    };
    scene.with_lights(scene.lights().iter().map(turned).collect())
}

const OWN: &str = "scene";

/// A camera or a sun as it was typed: `scene`, `turn:DEGREES`, or a `T` in full.
#[derive(Debug, Clone)]
pub struct ViewOverride<T> {
    text: String,
    change: OverrideKind<T>,
}

#[derive(Debug, Clone)]
enum OverrideKind<T> {
    /// The scene's own, turned about the vertical.
    Turn(DQuat),
    Given(T),
}

/// `X,Y,Z:X,Y,Z[:FOV]`: a camera's position, target and field of view.
#[derive(Debug, Clone)]
pub struct CameraPose {
    position: DVec3,
    look_at: DVec3,
    fov: Option<f64>,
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
        let parts: Vec<_> = text.split(':').collect();
        let [position, look_at] = [0, 1].map(|at| parts.get(at).copied().and_then(vector));
        let (Some(position), Some(look_at), ..=3) = (position, look_at, parts.len()) else {
            return Err(Error::new("expected `scene`, `turn:DEGREES` or POSITION:TARGET[:FOV], such as 4,2,6:0,0,0"));
        };
        if (look_at - position).try_normalize().is_none() {
            return Err(Error::new("the camera stands at the point that it looks at"));
        }
        let fov = |text: &&str| {
            let fov = number(text).filter(|fov| *fov > 0.0 && *fov < 180.0);
            fov.ok_or_else(|| Error::new("the field of view is in degrees, above 0 and below 180"))
        };
        Ok(Self { position, look_at, fov: parts.get(2).map(fov).transpose()? })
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
    fn applied(&self, own: &Camera) -> Camera {
        match self.change {
            OverrideKind::Turn(turn) if turn == DQuat::IDENTITY => *own,
            OverrideKind::Turn(turn) => {
                Camera { position: own.look_at + turn * (own.position - own.look_at), up: turn * own.up, ..*own }
            }
            OverrideKind::Given(CameraPose { position, look_at, fov }) => {
                let is_vertical = (look_at - position).normalize().y.abs() > 0.9999;
                let up = if is_vertical { DVec3::NEG_Z } else { DVec3::Y };
                Camera { position, look_at, up, lens: fov.map_or(own.lens, |fov| Lens::Perspective { fov }), ..*own }
            }
        }
    }
}

impl ViewOverride<SunDirection> {
    fn applied(&self, own: DVec3) -> DVec3 {
        match self.change {
            OverrideKind::Turn(turn) => turn * own,
            OverrideKind::Given(SunDirection(direction)) => direction,
        }
    }
}
