//! Colours and spectra as a scene file states them.

use super::reader::SceneReader;
use super::value::{ColorValue, SpectrumValue, hex_rgb};
use crate::error::{Error, Result};
use crate::import::deserializer::Spanned;
use crate::import::spectrum::{self, ColorRole, SpectrumTable};
use crate::spectrum::Color;
use glam::DVec3;

impl SceneReader<'_> {
    pub(super) fn color(&mut self, value: &Spanned<ColorValue>, role: ColorRole) -> Result<Color> {
        let rgb = match &**value {
            ColorValue::Flat(level) => DVec3::splat(level.0).as_vec3(),
            ColorValue::Rgb(rgb) => DVec3::from(rgb.numbers()).as_vec3(),
            ColorValue::Hex(codes) => hex_rgb(*codes),
            ColorValue::Spectrum(table) => return self.spectrum(&table.spectrum, role, value),
        };
        if role == ColorRole::Fraction && rgb.max_element() > 1.0 {
            let error = Error::new(format!("this colour runs from 0 to 1, but reaches {}", rgb.max_element()));
            return Err(self.at(value, error.with_fix("for 8-bit sRGB values write \"#rrggbb\"")));
        }
        Ok(Color::Rgb(rgb))
    }

    pub(super) fn spectrum<T>(&mut self, value: &SpectrumValue, role: ColorRole, place: &Spanned<T>) -> Result<Color> {
        match value {
            SpectrumValue::Points(points) => {
                let table = SpectrumTable::of(points.iter().map(|point| point.numbers()).collect());
                let color = table.into_color(role, "a spectrum in the scene", &mut self.scene);
                color.map_err(|error| self.at(place, error))
            }
            SpectrumValue::File(name) => {
                let key = (self.file(name, place)?, role);
                if let Some(color) = self.spectra.get(&key) {
                    return Ok(color.clone());
                }
                let color = spectrum::read(&key.0, role, &mut self.scene)?;
                self.spectra.insert(key, color.clone());
                Ok(color)
            }
        }
    }
}
