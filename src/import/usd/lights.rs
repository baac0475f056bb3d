//! UsdLux lights, in its photometric units, and cameras.

use super::values::{Reader, failure, numbers};
use crate::camera::Lens;
use crate::error::Result;
use crate::import::assembly::Content;
use crate::light::{Light, LightKind};
use crate::spectrum::Color;
use glam::{DVec3, Vec3};
use openusd::sdf::{AssetPath, Value};
use openusd::usd::Prim;
use std::f64::consts::PI;

pub struct LightReader<'a> {
    pub reader: &'a Reader<'a>,
    pub prim: &'a Prim,
}

impl LightReader<'_> {
    /// Before USD 21.02, inputs had no namespace.
    fn value(&self, name: &str) -> Result<Option<Value>> {
        let value = |name: &str| self.reader.value(&self.prim.attribute(name));
        value(&format!("inputs:{name}"))?.map_or_else(|| value(name), |value| Ok(Some(value)))
    }

    fn number(&self, name: &str, default: f64) -> Result<f64> {
        Ok(self.value(name)?.and_then(|value| numbers(value).pop()).unwrap_or(default))
    }

    /// The file that the input `name` names, if it names one.
    pub fn file(&self, name: &str) -> Result<Option<AssetPath>> {
        Ok(match self.value(name)? {
            Some(Value::AssetPath(file)) if !file.is_empty() => Some(file),
            _ => None,
        })
    }

    /// Whether anything shapes its emission that [`Self::light`] does not read.
    pub fn has_unread_shaping(&self, kind: &str) -> Result<bool> {
        let has_cone = matches!(kind, "RectLight" | "DiskLight") && self.number("shaping:cone:angle", 180.0)? < 90.0;
        Ok(has_cone || self.file("shaping:ies:file")?.is_some() || self.file("texture:file")?.is_some())
    }

    /// Its colour, and its luminance unless it is normalised.
    pub fn emission(&self, default: f64) -> Result<(Color, f64)> {
        let stated = self.value("color")?.map(numbers).unwrap_or_default();
        let mut rgb = stated.first_chunk().map_or(Vec3::ONE, |&rgb| DVec3::from(rgb).as_vec3().max(Vec3::ZERO));
        let kelvin = self.number("colorTemperature", 6500.0)?;
        // The specification makes 6500 K white.
        if self.number("enableColorTemperature", 0.0)? != 0.0 && (1000.0..=10000.0).contains(&kelvin) {
            let tint = Color::BlackBody(kelvin as f32).emission_rgb().max(Vec3::ZERO)
                / Color::BlackBody(6500.0).emission_rgb();
            rgb *= tint / crate::math::luminance(tint);
        }
        Ok((Color::Rgb(rgb), self.number("intensity", default)?.max(0.0) * self.number("exposure", 0.0)?.exp2()))
    }

    /// `None` unless `kind` is a light of finite size or a sun. `metres` is the length of the stage's unit.
    pub fn light(&self, kind: &str, metres: f64) -> Result<Option<Light>> {
        if !["DistantLight", "SphereLight", "CylinderLight", "RectLight", "DiskLight"].contains(&kind) {
            return Ok(None);
        }
        let (color, brightness) = self.emission(if kind == "DistantLight" { 50000.0 } else { 1.0 })?;
        let (is_normalized, radius) = (self.number("normalize", 0.0)? != 0.0, self.number("radius", 0.5)?);
        // A light that only moves has no animated parameters.
        let (world, _) = self.reader.watching(|| self.reader.world(self.prim.path()))?;
        let scale = world.matrix3.determinant().abs().cbrt();
        let (position, direction) = (DVec3::ZERO, DVec3::NEG_Z);
        let (kind, intensity) = match kind {
            "DistantLight" => {
                // Blender writes half the sun's angle, and a quarter of its strength.
                let (widening, gain) = if self.is_from_blender()? { (2.0, 4.0) } else { (1.0, 1.0) };
                let angle = (self.number("angle", 0.53)? * widening).clamp(0.0, 179.0);
                let projected =
                    if is_normalized || angle == 0.0 { 1.0 } else { PI * (angle / 2.0).to_radians().sin().powi(2) };
                (LightKind::Sun { direction, angle }, brightness * projected * gain)
            }
            "RectLight" | "DiskLight" => {
                let size = if kind == "DiskLight" {
                    [radius * PI.sqrt(); 2]
                } else {
                    [self.number("width", 1.0)?, self.number("height", 1.0)?]
                };
                let size = size.map(|side| side.max(1e-6));
                let area = if is_normalized { size[0] * size[1] * scale * scale } else { 1.0 };
                (LightKind::Rect { position, direction, up: DVec3::Y, size }, brightness / area)
            }
            _ => {
                // A convex body shows a quarter of its area, on average.
                let area =
                    2.0 * PI * radius * if kind == "SphereLight" { 2.0 * radius } else { self.number("length", 1.0)? };
                let candela = brightness / 4.0
                    * metres
                    * metres
                    * if is_normalized || area == 0.0 { 1.0 } else { area * scale * scale };
                let radius = if self.number("treatAsPoint", 0.0)? == 0.0 { radius } else { 0.0 };
                let outer_angle = self.number("shaping:cone:angle", 180.0)?.max(0.1);
                let inner_angle = outer_angle * (1.0 - self.number("shaping:cone:softness", 0.0)?.clamp(0.0, 1.0));
                let spot = LightKind::Spot { position, radius, direction, inner_angle, outer_angle };
                (if outer_angle <= 90.0 { spot } else { LightKind::Point { position, radius } }, candela)
            }
        };
        Ok(Some(Light {
            cast_shadows: self.number("shadow:enable", 1.0)? != 0.0,
            ..Light::new(kind, color, intensity as f32)
        }))
    }

    fn is_from_blender(&self) -> Result<bool> {
        let documentation = self.reader.stage.stage_metadata("documentation").map_err(failure)?;
        Ok(matches!(documentation, Some(Value::String(text)) if text.starts_with("Blender")))
    }
}

pub fn camera(reader: &Reader, prim: &Prim) -> Result<Content> {
    let (width, height) =
        (reader.number(prim, "horizontalAperture", 20.955)?, reader.number(prim, "verticalAperture", 15.2908)?);
    // Apertures are in tenths of the stage's unit.
    let lens = match &*reader.text(prim, "projection")? {
        "orthographic" => Lens::Orthographic { height: height / 10.0 },
        _ => Lens::Perspective {
            fov: 2.0 * (height / 2.0 / reader.number(prim, "focalLength", 50.0)?).atan().to_degrees(),
        },
    };
    Ok(Content::Camera { lens, aspect: width / height })
}
