//! `[[light]]` and `[sky]`.

use super::keys::{LightKeys, LightType, SkyKeys};
use super::reader::{SceneReader, either};
use super::value::ColorValue;
use crate::error::{Error, Result};
use crate::images::{self, Image};
use crate::import::defaults::SUN_ANGLE;
use crate::import::deserializer::Spanned;
use crate::import::spectrum::ColorRole;
use crate::light::{Light, LightKind, Sky};
use crate::spectrum::Color;
use glam::{DVec3, Vec3};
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
        Ok(Light { kind: self.light_kind(keys)?, color, intensity: keys.intensity.map_or(usual, f64::from) as f32 })
    }

    pub(super) fn sky(&mut self, keys: &SkyKeys) -> Result<Sky> {
        Ok(Sky {
            color: self.light_color(keys.color.as_ref())?,
            intensity: keys.intensity.map_or(1.0, f64::from) as f32,
            map: keys.map.as_ref().map(|name| self.sky_map(name)).transpose()?.map(Arc::new),
            rotate: keys.rotate.map_or(0.0, |degrees| degrees.0 % 360.0) as f32,
        })
    }

    fn light_color(&mut self, value: Option<&Spanned<ColorValue>>) -> Result<Color> {
        value.map_or(Ok(Color::WHITE), |value| self.color(value, ColorRole::Emission))
    }

    fn sky_map(&mut self, name: &Spanned<String>) -> Result<Image> {
        let path = self.file(name, name)?;
        let mut map = images::read(&path)?;
        if map.width.abs_diff(2 * map.height) > 1 {
            let (width, height) = (map.width, map.height);
            let warning = format!("{} is {width}×{height}, but a whole sky is twice as wide as high", **name);
            self.scene.warnings.push(warning);
        }
        map.rgb.iter_mut().for_each(|rgb| *rgb = rgb.max(Vec3::ZERO));
        self.scene.sources.push(path);
        Ok(map)
    }

    fn light_kind(&self, keys: &Spanned<LightKeys>) -> Result<LightKind> {
        let missing = |key: &str| self.at(keys, Error::new(format!("this light needs the key `{key}`")));
        let position = || keys.position.as_ref().map(|point| point.vector()).ok_or_else(|| missing("position"));
        let direction = || -> Result<DVec3> {
            let stated = keys.direction.as_ref().ok_or_else(|| missing("direction"))?;
            let zero = || Error::new("`direction` is zero").with_fix("straight down is [0, -1, 0]");
            stated.vector().try_normalize().ok_or_else(|| self.at(stated, zero()))
        };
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
            LightType::Point => ("point", &["position", "radius"]),
            LightType::Spot => ("spot", &["position", "radius", "direction", "inner_angle", "outer_angle"]),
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
