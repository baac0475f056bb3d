//! What an MTL entry means. Exporters disagree, so each guess is reported.

use super::mtl::{MtlEntry, MtlTexture};
use crate::error::Result;
use crate::files;
use crate::geometry::{Closure, Mesh};
use crate::images::{Texture, Wrap};
use crate::import::bitmaps::{ALPHA, BitmapCache, GREY, TextureFiles};
use crate::import::bump;
use crate::import::defaults::DEFAULT_ALBEDO;
use crate::import::options::ImportOptions;
use crate::material::{ColorTexture, FloatTexture, Material};
use crate::scene::Description;
use crate::spectrum::Color;
use glam::{Affine2, Vec2, Vec3};
use std::path::Path;

const READABLE: [&str; 7] = ["png", "jpg", "jpeg", "tga", "bmp", "gif", "webp"];
/// Those that the first revision of the importers left out.
const ALSO_READABLE: [&str; 6] = ["tif", "tiff", "dds", "ktx2", "hdr", "exr"];
/// Statements that let light through, in forms that are not read.
const UNREAD_TRANSPARENCY: [&str; 7] = ["Tf spectral", "Tf xyz", "Kt spectral", "Kt xyz", "map_Tf", "map_Kt", "map_Tr"];
/// A diffuse colour below this counts as black, which marks a mirror or glass.
const NEARLY_BLACK: f32 = 0.05;

/// Turns one entry into a material.
pub struct MtlConverter<'a> {
    pub entry: &'a MtlEntry,
    /// The faces that use it.
    pub mesh: &'a Mesh,
    /// The library's folder, then the model's.
    pub folders: [&'a Path; 2],
    pub bitmaps: &'a mut BitmapCache,
    pub scene: &'a mut Description,
}

impl MtlConverter<'_> {
    pub fn material(mut self) -> Result<Material> {
        let mut material = Material { name: self.entry.name.clone(), color: self.color()?, ..Material::default() };
        material.alpha = FloatTexture { value: self.dissolve(), map: self.alpha_map(material.color.map.as_ref())? };
        self.set_specular(&mut material);
        if let Some(filter) = self.glass_filter(material.alpha.value) {
            self.make_glass(&mut material, filter);
        } else if material.alpha.value == 0.0 {
            self.warn("has `d 0`, so it is invisible and casts no shadow");
        }
        for form in UNREAD_TRANSPARENCY {
            if self.entry.ignored.iter().any(|ignored| ignored.eq_ignore_ascii_case(form)) {
                self.warn(&format!("has a `{form}`, which is not read, so its shadow may be too dark; override it"));
            }
        }
        let emission_map = self.texture(self.entry.emission_map.as_ref(), true)?;
        let emission = self.entry.emission.unwrap_or(if emission_map.is_some() { Vec3::ONE } else { Vec3::ZERO });
        material.emission = ColorTexture { color: Color::Rgb(emission.max(Vec3::ZERO)), map: emission_map };
        let normal_map = self.entry.normal_map.as_ref();
        material.normal_map = self.texture(normal_map, false)?.zip(normal_map.map(|map| map.strength));
        let bump = self.entry.bump_map.as_ref();
        let bump = bump.filter(|_| material.normal_map.is_none() && self.bitmaps.options.reads_all_textures);
        if let Some((texture, map)) = self.texture(bump, false)?.zip(bump) {
            let (texture, is_height) = bump::normal_map(texture, self.bitmaps)?;
            material.normal_map = Some((texture, map.strength));
            is_height.then(|| self.note(bump::HEIGHT_NOTE));
        }
        Ok(material)
    }

    fn color(&mut self) -> Result<ColorTexture> {
        let map = self.texture(self.entry.diffuse_map.as_ref(), true)?;
        let textured = map.is_some() || !self.mesh.colors.is_empty();
        let rgb = match self.entry.diffuse {
            // Maya writes this whenever a texture drives the colour.
            Some(rgb) if rgb == Vec3::ZERO && map.is_some() => {
                self.note("has a texture and `Kd 0 0 0`; the texture alone is used");
                Vec3::ONE
            }
            Some(rgb) => self.fraction("Kd", rgb),
            None => Vec3::splat(if textured { 1.0 } else { DEFAULT_ALBEDO }),
        };
        Ok(ColorTexture { color: Color::Rgb(rgb), map })
    }

    fn dissolve(&mut self) -> f32 {
        match (self.entry.dissolve, self.entry.transparency) {
            (Some(dissolve), other) => {
                if other.is_some_and(|transparency| (dissolve + transparency - 1.0).abs() > 0.01) {
                    self.note("has a `d` and a `Tr` that disagree; `d` is used");
                }
                self.fraction("d", Vec3::splat(dissolve)).x
            }
            (None, Some(1.0)) => {
                self.warn(
                    "has `Tr 1` and no `d`, which would make it invisible; it is taken as opaque, as MeshLab means it",
                );
                1.0
            }
            (None, Some(transparency)) => 1.0 - self.fraction("Tr", Vec3::splat(transparency)).x,
            (None, None) => 1.0,
        }
    }

    /// `map_d`'s alpha if it has any, else its grey; without a `map_d`, the colour texture's alpha.
    fn alpha_map(&mut self, color: Option<&Texture>) -> Result<Option<(Texture, usize)>> {
        let stated = self.entry.dissolve_map.as_ref();
        if let Some(texture) = self.texture(stated, false)? {
            // Blender names the colour texture here even when it has no alpha.
            let is_color = stated.map(|map| &map.file) == self.entry.diffuse_map.as_ref().map(|map| &map.file);
            let usual = if is_color || self.bitmaps.has_alpha(&texture.bitmap) { ALPHA } else { GREY };
            let channel = stated.and_then(|map| map.channel).unwrap_or(usual);
            let has_holes = match channel {
                ALPHA => self.bitmaps.has_alpha(&texture.bitmap),
                _ => texture.bitmap.texels.iter().any(|texel| texel[channel] < u8::MAX),
            };
            return Ok(has_holes.then_some((texture, channel)));
        }
        if color.is_some_and(|texture| self.bitmaps.is_blank(&texture.bitmap)) {
            self.note("has a `map_Kd` whose alpha is 0 everywhere, which is not taken as opacity");
        }
        let texture = color.filter(|texture| self.bitmaps.has_alpha(&texture.bitmap));
        if texture.is_some() {
            self.note("takes its coverage from the alpha of `map_Kd`");
        }
        Ok(texture.map(|texture| (texture.clone(), ALPHA)))
    }

    fn set_specular(&self, material: &mut Material) {
        let MtlEntry { specular, shininess, roughness, metallic, illumination, .. } = *self.entry;
        let specular = specular.unwrap_or_default().clamp(Vec3::ZERO, Vec3::ONE);
        let is_mirror = matches!(illumination, Some(3 | 5 | 8)) && self.is_dark() && specular.max_element() > 0.5;
        if is_mirror && metallic.is_none() {
            material.color.color = Color::Rgb(specular);
            material.metallic.value = 1.0;
            return;
        }
        // A Phong lobe matches a microfacet lobe with α = √(2 / (n + 2)) (Walter et al. 2007); roughness is √α.
        let phong = (2.0 / (shininess.unwrap_or(0.0).max(0.0) + 2.0)).powf(0.25);
        material.metallic.value = metallic.unwrap_or(0.0).clamp(0.0, 1.0);
        material.roughness.value = roughness.unwrap_or(phong).clamp(0.0, 1.0);
        if illumination.is_none_or(|model| model >= 2) {
            // Exporters write 0.5 for the default specular level.
            material.specular.value = (2.0 * specular.max_element()).min(1.0);
        }
    }

    /// Its transmittance, if it is glass. Neither `illum` nor `Tf` alone decides: both are on opaque materials too.
    fn glass_filter(&mut self, dissolve: f32) -> Option<Vec3> {
        let model = self.entry.illumination;
        let filter = self.entry.filter.map(|filter| self.fraction("Tf", filter)).filter(|filter| *filter != Vec3::ZERO);
        let is_glass = match filter {
            None => self.refracts() && self.is_dark() && dissolve == 1.0,
            Some(_) if self.has_transmission_weight() => true,
            Some(filter) if !is_grey(filter) => true,
            // 3ds Max repeats `d` as a grey `Tf`, and it and Maya write white for opaque.
            Some(filter) if dissolve < 1.0 || filter == Vec3::ONE => self.refracts(),
            Some(_) => matches!(model, None | Some(4 | 6 | 7 | 9)),
        };
        if !is_glass && dissolve == 1.0 {
            if filter.is_some_and(|filter| filter != Vec3::ONE) {
                self.warn("has a `Tf`, but its `illum` is not one of glass (4, 6, 7 or 9), so it is taken as opaque");
            } else if matches!(model, Some(6 | 7)) {
                self.note(
                    "has the `illum` of glass, but nothing else says that light passes, so it is taken as opaque",
                );
            }
        }
        is_glass.then(|| filter.unwrap_or(Vec3::ONE))
    }

    fn refracts(&self) -> bool {
        matches!(self.entry.illumination, Some(6 | 7)) && self.entry.ior.is_some_and(|ior| ior > 1.0)
    }

    /// Blender's PBR extension writes the transmission weight as a grey `Tf`, and the tint as `Kd`.
    fn has_transmission_weight(&self) -> bool {
        let see_through = matches!(self.entry.illumination, Some(4 | 6 | 7 | 9));
        see_through && self.entry.roughness.is_some() && self.entry.filter.is_some_and(is_grey)
    }

    fn make_glass(&mut self, material: &mut Material, filter: Vec3) {
        material.ior = self.entry.ior.unwrap_or(1.0).clamp(1.0, 10.0);
        material.roughness.value = self.entry.roughness.unwrap_or(0.0).clamp(0.0, 1.0);
        material.thin = !self.refracts() || material.alpha.map.is_some() || self.mesh.closure() == Closure::Open;
        if self.has_transmission_weight() {
            material.transmission.value = filter.x;
            self.note("is glass, tinted by `Kd`");
            return;
        }
        // Viewers that know only `d` need it below 1 to show glass at all; it is then the opaque fraction.
        let dissolve = std::mem::replace(&mut material.alpha.value, 1.0);
        material.transmission.value = if dissolve < 1.0 { 1.0 - dissolve } else { 1.0 };
        // Light crosses a solid's surface twice.
        material.color.color = Color::Rgb(if material.thin { filter } else { filter.map(f32::sqrt) });
        let form = match (material.thin, self.refracts()) {
            (false, _) => "solid glass",
            (true, true) => "a pane, since its faces enclose nothing",
            (true, false) => "a pane",
        };
        self.note(&format!("is {form}; its ior is {} and its tint {filter}", material.ior));
        if is_grey(filter) && filter.x < 0.25 {
            self.warn("is dark glass by its `Tf`, which some exporters write inverted; if so, override its `color`");
        }
    }

    fn is_dark(&self) -> bool {
        self.entry.diffuse_map.is_none() && self.entry.diffuse.is_some_and(|rgb| rgb.max_element() < NEARLY_BLACK)
    }

    fn texture(&mut self, map: Option<&MtlTexture>, srgb: bool) -> Result<Option<Texture>> {
        let Some(map) = map else { return Ok(None) };
        let files = match find(map, self.mesh, self.folders, self.bitmaps.options) {
            Ok(files) => files,
            Err(reason) => {
                self.warn(&format!("goes without its texture `{}`, which {reason}", map.file));
                return Ok(None);
            }
        };
        // An OBJ's v runs up the image, and ours runs down.
        let shift = Vec2::new(map.offset.x, 1.0 - map.scale.y - map.offset.y);
        let texture = self.bitmaps.texture(&files, srgb, self.scene)?;
        Ok(Some(Texture {
            transform: texture.transform * Affine2::from_scale_angle_translation(map.scale, 0.0, shift),
            wrap: [if map.clamp { Wrap::Clamp } else { Wrap::Repeat }; 2],
            ..texture
        }))
    }

    fn fraction(&mut self, keyword: &str, value: Vec3) -> Vec3 {
        let clamped = value.clamp(Vec3::ZERO, Vec3::ONE);
        if !clamped.abs_diff_eq(value, 0.01) {
            self.warn(&format!("has a `{keyword}` outside 0 to 1, which is clamped"));
        }
        clamped
    }

    fn note(&mut self, message: &str) {
        self.scene.notes.push(format!("material `{}` {message}", self.entry.name));
    }

    fn warn(&mut self, message: &str) {
        self.scene.warnings.push(format!("material `{}` {message}", self.entry.name));
    }
}

/// Counts the textures of `entry` towards the scene's limit, without decoding them.
pub fn reserve_textures(entry: &MtlEntry, mesh: &Mesh, folders: [&Path; 2], bitmaps: &mut BitmapCache) -> Result<()> {
    let maps = [&entry.diffuse_map, &entry.dissolve_map, &entry.emission_map, &entry.normal_map];
    let found: Vec<_> =
        maps.into_iter().flatten().filter_map(|map| find(map, mesh, folders, bitmaps.options).ok()).collect();
    found.iter().flat_map(TextureFiles::paths).try_for_each(|path| bitmaps.reserve(path).map(drop))
}

/// The files of `map`, or why `mesh` cannot have it.
fn find(
    map: &MtlTexture,
    mesh: &Mesh,
    folders: [&Path; 2],
    options: ImportOptions,
) -> Result<TextureFiles, &'static str> {
    let is_readable = |files: &TextureFiles| {
        let extension = &*files::extension(files.paths()[0]);
        match options.reads_all_textures {
            true => READABLE.contains(&extension) || ALSO_READABLE.contains(&extension),
            false => READABLE.contains(&extension) && matches!(files, TextureFiles::Single(_)),
        }
    };
    match folders.iter().find_map(|folder| TextureFiles::find(folder, &map.file)) {
        None => Err("was not found"),
        Some(files) if !is_readable(&files) => Err("is in a format that cannot be read; save it as PNG"),
        Some(_) if mesh.uvs[0].is_empty() => Err("needs texture coordinates, and its faces have none"),
        Some(files) => Ok(files),
    }
}

fn is_grey(rgb: Vec3) -> bool {
    rgb.max_element() - rgb.min_element() < 1e-3
}
