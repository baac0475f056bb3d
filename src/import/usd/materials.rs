//! Turns a surface shader's inputs into a material.

use super::assets::Location;
use super::network::{Input, Surface, TextureNode};
use crate::error::Result;
use crate::images::Texture;
use crate::import::bitmaps::{ALPHA, BitmapCache, TextureFiles};
use crate::import::defaults::DEFAULT_ALBEDO;
use crate::import::polygons::with_v_down;
use crate::import::{alpha, udim};
use crate::material::{ColorTexture, FloatTexture, Material};
use crate::scene::Description;
use crate::spectrum::Color;
use glam::Vec3;
use openusd::ar::ResolvedPath;

pub struct Converter<'a> {
    pub surface: &'a Surface,
    /// The identifier of the stage's root layer.
    pub root: &'a str,
    pub bitmaps: &'a mut BitmapCache,
    pub model: &'a mut Description,
}

impl Converter<'_> {
    pub fn material(mut self) -> Result<Material> {
        let surface = self.surface;
        let mut material = Material { name: surface.name.clone(), ..Material::default() };
        if let Some(id) = &surface.unknown {
            let shader = if id.is_empty() { String::new() } else { format!(" (its shader is `{id}`)") };
            self.warn(&format!(
                "has no UsdPreviewSurface{shader}, so it is opaque grey; override it if light passes it"
            ));
        }
        material.color =
            self.color(&surface.color, if surface.unknown.is_some() { DEFAULT_ALBEDO } else { 0.18 }, 1.0)?;
        material.emission = self.color(&surface.emission, 0.0, 1e12)?;
        material.emission.color =
            if surface.emission.primvar().is_some() { Color::BLACK } else { material.emission.color };
        material.metallic = self.factor(&surface.metallic, 0.0)?;
        material.roughness = self.factor(&surface.roughness, 0.5)?;
        material.specular.value = 1.0;
        material.ior = surface.ior.vector().map_or(1.5, |ior| ior.x.clamp(1.0, 10.0));
        material.alpha = self.factor(&surface.opacity, 1.0)?;
        material.alpha_cutoff = surface.threshold.vector().map(|it| it.x.min(1.0)).filter(|threshold| *threshold > 0.0);
        material.transmission = self.factor(&surface.transmission, 0.0)?;
        if material.transmission.value > 0.5 {
            material.color = self.color(&surface.transmission_color, 1.0, 1.0)?;
        }
        // The specification keeps the reflection of such a surface.
        if material.alpha.value == 0.0 && material.alpha_cutoff.is_none() {
            (material.alpha, material.transmission) = (FloatTexture::constant(1.0), FloatTexture::constant(1.0));
            (material.color, material.metallic) = (ColorTexture::constant(Color::WHITE), FloatTexture::constant(0.0));
            self.model.notes.push(format!("material `{}` has an opacity of 0, so it is a clear pane", surface.name));
        }
        if let Input::Texture(node) = &surface.normal {
            material.normal_map = self.texture(node, false)?.map(|texture| (Texture { srgb: false, ..texture }, 1.0));
        }
        Ok(material)
    }

    fn color(&mut self, input: &Input, default: f32, most: f32) -> Result<ColorTexture> {
        let (rgb, map) = match input {
            Input::Texture(node) => {
                self.texture(node, true)?.map_or((Vec3::splat(default), None), |it| (node.scale.truncate(), Some(it)))
            }
            // The vertices' colours hold it.
            Input::Primvar(_) => (Vec3::ONE, None),
            _ => (self.constant(input, default), None),
        };
        Ok(ColorTexture { color: Color::Rgb(rgb.clamp(Vec3::ZERO, Vec3::splat(most))), map })
    }

    fn factor(&mut self, input: &Input, default: f32) -> Result<FloatTexture> {
        let Input::Texture(node) = input else {
            return Ok(FloatTexture::constant(self.constant(input, default).x.clamp(0.0, 1.0)));
        };
        let Some(texture) = self.texture(node, false)? else { return Ok(FloatTexture::constant(default)) };
        let channel = node.channel.unwrap_or(0);
        let (scale, bias) = (node.scale[channel], node.bias[channel]);
        let is_flat = match channel {
            ALPHA => !self.bitmaps.has_alpha(&texture.bitmap),
            _ => texture.bitmap.texels.iter().all(|texel| texel[channel] == u8::MAX),
        };
        Ok(match () {
            () if is_flat => FloatTexture::constant((scale + bias).clamp(0.0, 1.0)),
            () if bias == 0.0 && (0.0..=1.0).contains(&scale) => {
                FloatTexture { value: scale, map: Some((texture, channel)) }
            }
            () => {
                FloatTexture { value: 1.0, map: Some(alpha::remapped(texture, channel, [scale, bias], self.bitmaps)?) }
            }
        })
    }

    fn constant(&mut self, input: &Input, default: f32) -> Vec3 {
        if let Input::Unknown(id) = input {
            self.warn(&format!("has a `{id}` node, which is not evaluated; what it feeds keeps its default"));
        }
        input.vector().map_or(Vec3::splat(default), |value| value.truncate())
    }

    fn texture(&mut self, node: &TextureNode, is_color: bool) -> Result<Option<Texture>> {
        let Some(texture) = self.image(node, node.srgb.unwrap_or(is_color))? else {
            self.warn(&format!("goes without its texture `{}`, which was not found", node.file.as_str()));
            return Ok(None);
        };
        let uv_set = self.surface.uv_sets().iter().position(|name| *name == node.primvar.as_deref()).unwrap_or(0);
        Ok(Some(Texture {
            uv_set,
            transform: texture.transform * with_v_down(node.transform),
            wrap: node.wrap,
            ..texture
        }))
    }

    fn image(&mut self, node: &TextureNode, srgb: bool) -> Result<Option<Texture>> {
        let name = node.file.asset_path();
        match node.file.resolved_path().filter(|path| !path.is_empty()).map(Location::new) {
            Some(Location { file, inner: None }) => {
                self.bitmaps.texture(&TextureFiles::Single(file), srgb, self.model).map(Some)
            }
            Some(packed) => Ok(Some(Texture::new(self.bitmaps.embedded(&packed.read()?, name)?, srgb))),
            None => {
                let mut layers = node.layer.as_deref().into_iter().chain([self.root]);
                layers.find_map(|layer| self.unresolved(name, layer, srgb).transpose()).transpose()
            }
        }
    }

    /// UDIM tiles, or a file that has moved, as seen from `layer`.
    fn unresolved(&mut self, name: &str, layer: &str, srgb: bool) -> Result<Option<Texture>> {
        let (mut tiles, anchor) = (Vec::new(), ResolvedPath::new(layer));
        for (number, name) in udim::TILES.filter_map(|number| Some((number, udim::tile_name(name, number)?))) {
            let tile = Location::anchored(&name, Some(&anchor));
            if tile.inner.is_some() && tile.exists() {
                tiles.push((number, self.bitmaps.embedded(&tile.read()?, &name)?));
            }
        }
        if !tiles.is_empty() {
            return self.bitmaps.tiled(&tiles, srgb).map(Some);
        }
        let files = TextureFiles::search(&Location::new(layer).file, &[name]);
        files.map(|files| self.bitmaps.texture(&files, srgb, self.model)).transpose()
    }

    fn warn(&mut self, message: &str) {
        let warning = format!("material `{}` {message}", self.surface.name);
        self.model.warnings.extend(Some(warning).filter(|it| self.model.warnings.last() != Some(it)));
    }
}
