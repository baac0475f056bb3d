//! `[camera]` and `[[view]]`.

use super::keys::{CameraKeys, SceneKeys};
use super::path::first;
use super::reader::{SceneReader, either};
use crate::animation::Motion;
use crate::camera::{Camera, Lens};
use crate::error::{Error, Result};
use crate::images::check_size;
use crate::import::defaults::DEFAULT_SIZE;
use crate::import::deserializer::Spanned;
use crate::light::LightKind;
use crate::limits;
use crate::scene::{NamedView, OWN};

impl SceneReader<'_> {
    /// With no `[camera]`, the first view is the scene's camera.
    pub(super) fn cameras(&mut self, keys: &SceneKeys) -> Result<()> {
        if let Some(own) = &keys.camera {
            if own.name.is_some() || own.sun.is_some() {
                return Err(self.at(own, Error::new("`name` and `sun` are for a `[[view]]`, not for `[camera]`")));
            }
            // One that only gives the views their defaults need not be a whole camera.
            if keys.view.is_empty() || own.position.is_some() && own.look_at.is_some() || own.path.is_some() {
                self.scene.camera_motion = self.camera_path(own, "the camera")?;
                self.scene.camera = Some(self.camera(own, None)?);
            }
        }
        for view in &keys.view {
            limits::check(keys.view.len(), limits::NAMED_VIEWS, "views").map_err(|error| self.at(view, error))?;
            let view = self.view(view, keys.camera.as_deref())?;
            self.scene.views.push(view);
        }
        if let (None, Some(view)) = (self.scene.camera, self.scene.views.first()) {
            (self.scene.camera, self.scene.camera_motion) = (Some(view.camera), view.motion.clone());
        }
        Ok(())
    }

    /// Fails if a view sets the sun of a scene that has none.
    pub(super) fn check_view_suns(&self, keys: &SceneKeys) -> Result<()> {
        let has_sun = self.scene.lights.iter().any(|light| matches!(light.kind, LightKind::Sun { .. }));
        match keys.view.iter().find_map(|view| view.sun.as_ref()).filter(|_| !has_sun) {
            Some(sun) => {
                Err(self.at(sun, Error::new("the scene has no sun to turn").with_fix("add one, or leave out `sun`")))
            }
            None => Ok(()),
        }
    }

    fn view(&mut self, keys: &Spanned<CameraKeys>, defaults: Option<&CameraKeys>) -> Result<NamedView> {
        let name = keys.name.as_ref().ok_or_else(|| self.at(keys, Error::new("a view needs the key `name`")))?;
        let text = name.trim();
        let is_name = text.parse::<crate::scene::ViewOverride<_>>().is_ok_and(|choice| choice.name().is_some());
        if !is_name || text.contains(char::is_control) {
            let error = Error::new(format!("`--camera` would not read `{}` as a name", text.escape_debug()));
            return Err(self.at(name, error.with_fix(format!("begin it with a letter, and do not call it `{OWN}`"))));
        }
        if self.scene.views.iter().any(|view| view.name == text) {
            return Err(self.at(name, Error::new(format!("two views are called `{text}`")).with_fix("rename one")));
        }
        let sun = keys.sun.as_ref().map(|sun| {
            sun.vector()
                .try_normalize()
                .ok_or_else(|| self.at(sun, Error::new("`sun` is zero").with_fix("straight down is [0, -1, 0]")))
        });
        let sun = sun.transpose()?;
        let stands_apart = keys.position.is_some() || keys.look_at.is_some();
        let inherited = self.scene.camera_motion.clone().filter(|_| !stands_apart);
        let motion = self.camera_path(keys, &format!("the view `{text}`"))?.or(inherited);
        Ok(NamedView { name: text.to_owned(), alias: None, camera: self.camera(keys, defaults)?, sun, motion })
    }

    fn camera_path(&mut self, keys: &CameraKeys, owner: &str) -> Result<Option<Motion>> {
        self.path((keys.path.as_ref(), keys.interpolation.as_ref()), owner, &["position", "look_at", "fov"])
    }

    fn camera(&self, keys: &Spanned<CameraKeys>, defaults: Option<&CameraKeys>) -> Result<Camera> {
        let tables = || [&**keys].into_iter().chain(defaults);
        let missing = |key: &str| self.at(keys, Error::new(format!("this camera needs the key `{key}`")));
        let position = tables().find_map(|it| it.position.or(first(it.path.as_ref(), |key| key.position)));
        let look_at =
            tables().find_map(|it| it.look_at.as_deref().copied().or(first(it.path.as_ref(), |key| key.look_at)));
        let position = position.ok_or_else(|| missing("position"))?.vector();
        let look_at = look_at.ok_or_else(|| missing("look_at"))?.vector();
        let Some(forward) = (look_at - position).try_normalize() else {
            let offset = keys.look_at.as_ref().map_or(keys.offset(), Spanned::offset);
            return Err(Error::new("`look_at` is the camera's own `position`").at_offset(self.text, offset));
        };
        let lens = tables().find(|it| it.fov.is_some() || it.ortho_height.is_some()).unwrap_or(keys);
        let lens = match (lens.fov, &lens.ortho_height) {
            (Some(_), Some(height)) => return Err(self.at(height, either("fov", "ortho_height"))),
            (None, Some(height)) => Lens::Orthographic { height: height.0 },
            (fov, None) => Lens::Perspective { fov: fov.map_or(40.0, f64::from) },
        };
        if matches!(lens, Lens::Orthographic { .. }) && first(keys.path.as_ref(), |key| key.fov).is_some() {
            let error = Error::new("this camera is orthographic, and its `path` has a `fov`");
            return Err(self.at(keys, error.with_fix("leave out one of `ortho_height` and `fov`")));
        }
        let mut size = DEFAULT_SIZE;
        if let Some(stated) = tables().find_map(|it| it.size.as_ref()) {
            size = stated.numbers().map(|side| side as usize);
            check_size(size).map_err(|error| self.at(stated, error))?;
        }
        let exposure = tables().find_map(|it| it.exposure).map_or(0.0, |stops| stops.0 as f32);
        // An `up` that was meant for another direction of view is not an error in this one.
        let inherited = defaults.filter(|_| keys.up.is_none()).and_then(|it| self.up(it.up.as_ref(), forward).ok());
        let up = inherited.map_or_else(|| self.up(keys.up.as_ref(), forward), Ok)?;
        Ok(Camera { position, look_at, up, lens, size, exposure })
    }
}
