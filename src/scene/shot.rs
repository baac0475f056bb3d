//! A scene from one camera, under one sun, at one time.

use super::description::{Description, NamedView};
use super::view_override::{CameraPose, SunDirection, ViewOverride};
use crate::camera::Camera;
use crate::error::{Error, Result};
use crate::light::{Light, LightKind};
use glam::DVec3;

/// What is left out is the scene's own, at rest.
#[derive(Debug, Clone, Default)]
pub struct Shot {
    pub camera: Option<ViewOverride<CameraPose>>,
    pub sun: Option<ViewOverride<SunDirection>>,
    /// In seconds.
    pub time: Option<f64>,
}

impl Shot {
    /// Its camera and lights in the `posed` description, whose own camera is `own`.
    pub(super) fn resolve(&self, posed: &Description, own: &Camera) -> Result<(Camera, Vec<Light>)> {
        let name = self.camera.as_ref().and_then(ViewOverride::name);
        let view = name.map(|name| find_view(posed, name)).transpose()?;
        let camera = self.camera.as_ref().map_or(*own, |choice| choice.applied(view.map_or(own, |view| &view.camera)));
        if self.sun.is_some() && !has_sun(&posed.lights) {
            return Err(Error::new("the scene has no sun to turn").with_fix("leave out --sun, or add a sun"));
        }
        let turn = |old: DVec3| {
            let own = view.and_then(|view| view.sun).unwrap_or(old);
            self.sun.as_ref().map_or(own, |choice| choice.applied(own))
        };
        Ok((camera, with_suns(&posed.lights, &turn)))
    }
}

/// A name in the right letter case goes before one in any other.
fn find_view<'a>(scene: &'a Description, name: &str) -> Result<&'a NamedView> {
    let names =
        || scene.views.iter().flat_map(|view| [&view.name].into_iter().chain(&view.alias).map(move |it| (it, view)));
    let found =
        names().find(|(own, _)| *own == name).or_else(|| names().find(|(own, _)| own.eq_ignore_ascii_case(name)));
    found.map(|(_, view)| view).ok_or_else(|| {
        let error = Error::unknown("view", name, names().map(|(name, _)| name.as_str()));
        let fix = "the scene has no named views: add a `[[view]]`, or give `turn:DEGREES` or POSITION:TARGET[:FOV]";
        if scene.views.is_empty() { error.with_fix(fix) } else { error }
    })
}

pub(super) fn has_sun(lights: &[Light]) -> bool {
    lights.iter().any(|light| matches!(light.kind, LightKind::Sun { .. }))
}

/// `lights` with each sun's direction changed by `turn`.
pub(super) fn with_suns(lights: &[Light], turn: &dyn Fn(DVec3) -> DVec3) -> Vec<Light> {
    let turned = |light: &Light| match light.kind {
        LightKind::Sun { direction, angle } => {
            Light { kind: LightKind::Sun { direction: turn(direction), angle }, ..light.clone() }
        }
        _ => light.clone(),
    };
    lights.iter().map(turned).collect()
}
