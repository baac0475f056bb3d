//! `[[light]]`.

use super::keys::{LightKeys, LightType};
use super::path::first;
use super::reader::{SceneReader, either};
use super::value::ColorValue;
use crate::error::{Error, Result};
use crate::images::Bitmap;
use crate::import::defaults::SUN_ANGLE;
use crate::import::deserializer::Spanned;
use crate::import::ies;
use crate::import::spectrum::ColorRole;
use crate::light::{Beam, IesProfile, Light, LightKind};
use crate::spectrum::Color;
use glam::DVec3;
use std::f64::consts::PI;
use std::sync::Arc;

impl SceneReader<'_> {
    pub(super) fn light(&mut self, keys: &Spanned<LightKeys>) -> Result<Light> {
        self.refuse_foreign_keys(keys)?;
        let color = match (&keys.color, &keys.temperature) {
            (Some(_), Some(kelvin)) => return Err(self.at(kelvin, either("color", "temperature"))),
            (None, Some(kelvin)) => Color::BlackBody(kelvin.0 as f32),
            (color, None) => self.light_color(color.as_ref())?,
        };
        let usual = if keys.kind == LightType::Sun { PI } else { 1.0 };
        let keyed: &[&str] = match keys.kind {
            LightType::Sun => &["direction", "intensity"],
            LightType::Point if keys.ies.is_none() => &["position", "intensity"],
            _ => &["position", "direction", "intensity"],
        };
        let owner = format!("light {}", self.scene.lights.len() + 1);
        let motion = self.path((keys.path.as_ref(), keys.interpolation.as_ref()), &owner, keyed)?;
        let (kind, intensity) =
            (self.light_kind(keys)?, keys.intensity.or(first(keys.path.as_ref(), |key| key.intensity)));
        Ok(Light {
            range: keys.range.as_ref().map(|range| range.0),
            cast_shadows: keys.cast_shadows.unwrap_or(true),
            beam: self.beam(keys, kind)?,
            motion,
            ..Light::new(kind, color, intensity.map_or(usual, f64::from) as f32)
        })
    }

    pub(super) fn light_color(&mut self, value: Option<&Spanned<ColorValue>>) -> Result<Color> {
        value.map_or(Ok(Color::WHITE), |value| self.color(value, ColorRole::Emission))
    }

    fn beam(&mut self, keys: &LightKeys, kind: LightKind) -> Result<Option<Beam>> {
        if keys.ies.is_none() && keys.cookie.is_none() {
            return Ok(None);
        }
        if let (Some(name), LightKind::Spot { outer_angle: 89.0.., .. }) = (&keys.cookie, kind) {
            return Err(self.at(
                name,
                Error::new("a cookie cannot be projected so widely").with_fix("keep `outer_angle` under 89"),
            ));
        }
        let direction = self.direction(keys)?.unwrap_or(DVec3::NEG_Y);
        let ies = keys.ies.as_ref().map(|name| self.ies(name)).transpose()?;
        let cookie = keys.cookie.as_ref().map(|name| self.cookie(name)).transpose()?;
        Ok(Some(Beam { direction, up: self.up(keys.up.as_ref(), direction)?, ies, cookie }))
    }

    fn ies(&mut self, name: &Spanned<String>) -> Result<Arc<IesProfile>> {
        let path = self.file(name, name)?;
        if !self.ies_profiles.contains_key(&path) {
            let mut notes = Vec::new();
            self.ies_profiles.insert(path.clone(), Arc::new(ies::read(&path, &mut notes)?));
            self.scene.notes.extend(notes.into_iter().map(|note| format!("{}: {note}", **name)));
            self.scene.sources.push(path.clone());
        }
        Ok(self.ies_profiles[&path].clone())
    }

    fn cookie(&mut self, name: &Spanned<String>) -> Result<Arc<Bitmap>> {
        let (path, known) = (self.file(name, name)?, self.scene.sources.len());
        let bitmap = self.context.bitmaps.read(&path, &mut self.scene)?;
        if self.scene.sources.len() > known && self.context.bitmaps.has_alpha(&bitmap) {
            self.scene.notes.push(format!("{}: a cookie's alpha is ignored", **name));
        }
        Ok(bitmap)
    }

    /// The stated direction, or else that of the first key.
    fn direction(&self, keys: &LightKeys) -> Result<Option<DVec3>> {
        let Some(stated) = &keys.direction else {
            return Ok(first(keys.path.as_ref(), |key| key.direction).and_then(|it| it.vector().try_normalize()));
        };
        let zero = || Error::new("`direction` is zero").with_fix("straight down is [0, -1, 0]");
        stated.vector().try_normalize().map(Some).ok_or_else(|| self.at(stated, zero()))
    }

    fn light_kind(&self, keys: &Spanned<LightKeys>) -> Result<LightKind> {
        let missing = |key: &str| self.at(keys, Error::new(format!("this light needs the key `{key}`")));
        let position = keys.position.as_deref().copied().or(first(keys.path.as_ref(), |key| key.position));
        let position = || position.map(|point| point.vector()).ok_or_else(|| missing("position"));
        let direction = || self.direction(keys)?.ok_or_else(|| missing("direction"));
        let radius = keys.radius.as_ref().map_or(0.0, |radius| radius.0);
        Ok(match keys.kind {
            LightType::Sun => {
                let angle = keys.angle.as_ref().map_or(SUN_ANGLE, |angle| angle.0);
                LightKind::Sun { direction: direction()?, angle }
            }
            LightType::Point => LightKind::Point { position: position()?, radius },
            LightType::Spot => {
                let [inner_angle, outer_angle] = self.spot_angles(keys)?;
                LightKind::Spot { position: position()?, radius, direction: direction()?, inner_angle, outer_angle }
            }
            LightType::Rect => {
                let size = keys.size.as_ref().ok_or_else(|| missing("size"))?.numbers();
                let (position, direction) = (position()?, direction()?);
                LightKind::Rect { position, direction, up: self.up(keys.up.as_ref(), direction)?, size }
            }
        })
    }

    fn spot_angles(&self, keys: &LightKeys) -> Result<[f64; 2]> {
        let inner = keys.inner_angle.as_ref().map_or(0.0, |angle| angle.0);
        let outer = keys.outer_angle.as_ref().map_or(45.0, |angle| angle.0);
        match keys.outer_angle.as_ref().or(keys.inner_angle.as_ref()) {
            Some(place) if inner > outer || outer == 0.0 => {
                let message = format!("`outer_angle` is {outer}, but must be above 0 and at least `inner_angle`");
                Err(self.at(place, Error::new(message)))
            }
            _ => Ok([inner, outer]),
        }
    }

    /// A key of another type of light would silently do nothing.
    fn refuse_foreign_keys(&self, keys: &LightKeys) -> Result<()> {
        let (name, own): (_, &[&str]) = match keys.kind {
            LightType::Sun => ("sun", &["direction", "angle"]),
            LightType::Point if keys.ies.is_some() => {
                ("point", &["position", "radius", "range", "ies", "direction", "up"])
            }
            LightType::Point => ("point", &["position", "radius", "range", "ies"]),
            LightType::Spot => (
                "spot",
                &["position", "radius", "direction", "inner_angle", "outer_angle", "range", "ies", "cookie", "up"],
            ),
            LightType::Rect => ("rect", &["position", "direction", "size", "up"]),
        };
        let given = [
            ("direction", keys.direction.as_ref().map(Spanned::offset)),
            ("angle", keys.angle.as_ref().map(Spanned::offset)),
            ("position", keys.position.as_ref().map(Spanned::offset)),
            ("radius", keys.radius.as_ref().map(Spanned::offset)),
            ("inner_angle", keys.inner_angle.as_ref().map(Spanned::offset)),
            ("outer_angle", keys.outer_angle.as_ref().map(Spanned::offset)),
            ("size", keys.size.as_ref().map(Spanned::offset)),
            ("range", keys.range.as_ref().map(Spanned::offset)),
            ("ies", keys.ies.as_ref().map(Spanned::offset)),
            ("cookie", keys.cookie.as_ref().map(Spanned::offset)),
            ("up", keys.up.as_ref().map(Spanned::offset)),
        ];
        match given.into_iter().filter(|(key, _)| !own.contains(key)).find_map(|(key, offset)| Some((key, offset?))) {
            Some((key, offset)) => Err(Error::new(format!("a {name} light has no key `{key}`"))
                .at_offset(self.text, offset)
                .with_fix(format!("its own keys are `{}`", own.join("`, `")))),
            None => Ok(()),
        }
    }
}
