//! `[sky]`.

use super::keys::SkyKeys;
use super::reader::SceneReader;
use crate::error::{Error, Result};
use crate::images::Image;
use crate::import::deserializer::Spanned;
use crate::import::sky_map;
use crate::import::sky_sun::MapSun;
use crate::light::{Light, LightKind, Sky};
use crate::math::luminance;
use crate::spectrum::Color;
use glam::{DQuat, Vec3};
use std::sync::Arc;

impl SceneReader<'_> {
    pub(super) fn sky(&mut self, keys: &SkyKeys) -> Result<Sky> {
        Ok(Sky {
            color: self.light_color(keys.color.as_ref())?,
            intensity: keys.intensity.map_or(1.0, f64::from) as f32,
            map: keys.map.as_ref().map(|name| self.sky_map(name)).transpose()?.map(Arc::new),
            rotate: keys.rotate.map_or(0.0, |degrees| degrees.0 % 360.0) as f32,
        })
    }

    /// Makes the map's sun a light if `sun` asks for it, or suggests that if there is no light.
    pub(super) fn sun_of_sky(&mut self, keys: &SkyKeys) -> Result<()> {
        let is_wanted = keys.sun.as_ref().is_some_and(|sun| **sun);
        if let (Some(sun), None, true) = (&keys.sun, &keys.map, is_wanted) {
            let error = Error::new("`sun = true` takes the sun from a `map`, and there is none");
            return Err(self.at(sun, error.with_fix("add a `map`, or a `[[light]]` of the type \"sun\"")));
        }
        let is_missed = keys.sun.is_none() && self.scene.lights.is_empty();
        let Some(Sky { color, intensity, map: Some(map), rotate }) =
            self.scene.sky.as_mut().filter(|_| is_wanted || is_missed)
        else {
            return Ok(());
        };
        match MapSun::find(map) {
            Some(sun) if is_wanted => {
                sun.remove_from(Arc::make_mut(map));
                let direction = DQuat::from_rotation_y(f64::from(*rotate).to_radians()) * -sun.toward;
                let rgb = (sun.irradiance * color.emission_rgb()).max(Vec3::ZERO);
                let (color, lux) = (Color::Rgb(rgb / luminance(rgb).max(f32::MIN_POSITIVE)), luminance(rgb) * *intensity);
                let height = (-direction.y).asin().to_degrees();
                self.scene.notes.push(format!("the sky map's sun is a light of {lux:.3} lux, {:.2}° wide and {height:.1}° up", sun.angle));
                self.scene.lights.push(Light::new(LightKind::Sun { direction, angle: sun.angle }, color, lux));
            }
            Some(_) => self.scene.warnings.push(
                "the sky map has a sun, but only lights cast the shadows that are scored; add `sun = true` under `[sky]`".into(),
            ),
            None if is_wanted => self.scene.warnings.push("the sky map has no sun that stands out, so no light was made".into()),
            None => {}
        }
        Ok(())
    }

    fn sky_map(&mut self, name: &Spanned<String>) -> Result<Image> {
        sky_map::read(self.file(name, name)?, name, &mut self.scene)
    }
}
