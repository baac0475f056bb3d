//! What each exporter means by an FBX material.

use super::items::{Plan, is_from_blender};
use super::math::{affine, vector};
use crate::error::Result;
use crate::geometry::Closure;
use crate::images::{Texture, Wrap};
use crate::import::assembly::{Content, Item};
use crate::import::bitmaps::{ALPHA, BitmapCache, GREY, TextureFiles};
use crate::import::defaults::{DEFAULT_ALBEDO, default_material};
use crate::import::polygons::with_v_down;
use crate::import::{alpha, bump};
use crate::material::{ColorTexture, FloatTexture, Material};
use crate::math::luminance;
use crate::scene::{Description, Shape};
use crate::spectrum::Color;
use glam::{Affine2, DVec3, Vec3};
use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;
use ufbx::{MaterialMap, Scene, ShaderType};

/// Unity's and Godot's default.
const CUTOFF: f32 = 0.5;

/// The materials of `plan`, in its order.
pub fn convert(
    scene: &Scene,
    plan: &Plan,
    items: &[Item],
    (path, bitmaps, model): (&Path, &mut BitmapCache, &mut Description),
) -> Result<Vec<Material>> {
    let is_maya = scene.metadata.original_application.name.to_lowercase().contains("maya");
    let mut materials = Vec::new();
    for (&index, &mesh) in &plan.materials {
        let Some(source) = index.map(|index| &scene.materials[index as usize]) else {
            materials.push(default_material("default"));
            continue;
        };
        let (mesh, is_blender) = (&scene.meshes[mesh as usize], is_from_blender(scene));
        materials.push(Converter { source, mesh, is_maya, is_blender, path, bitmaps, model }.material()?);
    }
    // Glass is solid unless it says otherwise, but only what is closed can be.
    let mut seen = HashSet::new();
    for item in items {
        if let Content::Surface { shape: Shape::Mesh(mesh), material, .. } = &item.content
            && materials[*material].is_solid()
            && seen.insert((Arc::as_ptr(mesh), *material))
        {
            materials[*material].thin = mesh.closure() == Closure::Open;
        }
    }
    Ok(materials)
}

struct Converter<'a> {
    source: &'a ufbx::Material,
    /// One that uses it, for the names of its sets of coordinates.
    mesh: &'a ufbx::Mesh,
    is_maya: bool,
    is_blender: bool,
    path: &'a Path,
    bitmaps: &'a mut BitmapCache,
    model: &'a mut Description,
}

impl Converter<'_> {
    fn material(mut self) -> Result<Material> {
        let (pbr, kind) = (&self.source.pbr, self.source.shader_type);
        let mut material = Material { name: self.source.element.name.to_string(), ..Material::default() };
        material.color = self.color(&pbr.base_color, DEFAULT_ALBEDO, scalar(&pbr.base_factor, 1.0))?;
        material.emission = self.color(&pbr.emission_color, 0.0, scalar(&pbr.emission_factor, 1.0))?;
        material.roughness.value = scalar(&pbr.roughness, 0.5);
        material.specular.value =
            scalar(&pbr.specular_factor, 0.0).min((2.0 * rgb(&pbr.specular_color, 1.0).max_element()).min(1.0));
        if matches!(
            kind,
            ShaderType::Unknown | ShaderType::FbxLambert | ShaderType::FbxPhong | ShaderType::BlenderPhong
        ) {
            self.set_transparency(&mut material)?;
        } else {
            self.set_physical(&mut material)?;
        }
        if let Some((texture, channel)) = material.alpha.map.as_ref().filter(|_| material.alpha_cutoff.is_none())
            && material.alpha.value == 1.0
            && alpha::is_cut_out(&texture.bitmap, *channel)
        {
            material.alpha_cutoff = Some(CUTOFF);
            self.note(&format!(
                "is a cut-out, and FBX stores no cutoff, so that is taken as {CUTOFF}; an `override` of its `alpha_cutoff` in a scene sets another"
            ));
        }
        let slots = [&pbr.normal_map, &self.source.fbx.normal_map, &self.source.fbx.bump];
        if let Some(texture) =
            slots.into_iter().find(|map| map.texture.is_some()).map_or(Ok(None), |map| self.texture(map, false))?
        {
            let (texture, is_height) = bump::normal_map(texture, self.bitmaps)?;
            material.normal_map = Some((texture, 1.0));
            is_height.then(|| self.note(bump::HEIGHT_NOTE));
        }
        Ok(material)
    }

    /// Of a Lambert or Phong material. Maya varies the colour, 3ds Max the factor, and Blender repeats the base colour.
    fn set_transparency(&mut self, material: &mut Material) -> Result<()> {
        let (factor, color) = (&self.source.fbx.transparency_factor, &self.source.fbx.transparency_color);
        if let Some(map) = [factor, color].into_iter().find(|map| map.texture.is_some()) {
            // Maya's slot takes transparency, and the others' take opacity.
            material.alpha.map = self.opacity_texture(map, self.is_maya)?;
            return Ok(());
        }
        let tint = if self.source.shader_type == ShaderType::BlenderPhong { Vec3::ONE } else { rgb(color, 1.0) };
        let passed = tint * scalar(factor, f32::from(color.has_value));
        let stated = self.source.element.props.find_prop("Opacity").map(|it| fraction(it.value_vec4.x as f32));
        if self.is_maya && passed.max_element() - passed.min_element() > 0.01 {
            (material.transmission.value, material.ior, material.roughness.value) = (passed.max_element(), 1.0, 0.0);
            material.color = ColorTexture::constant(Color::Rgb(passed / passed.max_element()));
            self.note("has a coloured transparency, so it is a tinted pane");
            return Ok(());
        }
        material.alpha.value = stated.unwrap_or(1.0 - luminance(passed).min(1.0));
        if material.alpha.value < 1e-4 {
            material.alpha.value = 1.0;
            self.warn("is wholly transparent, which exporters write by mistake, so it is taken as opaque");
        }
        Ok(())
    }

    fn set_physical(&mut self, material: &mut Material) -> Result<()> {
        let (pbr, features) = (&self.source.pbr, &self.source.features);
        let is_gltf = self.source.shader_type == ShaderType::GltfMaterial;
        let setting = |name: &str| {
            self.source.element.props.find_prop(&format!("3dsMax|main|{name}")).map(|it| it.value_vec4.x as f32)
        };
        // 1 is opaque, 2 masked and 3 blended.
        let mode = setting("alphaMode").filter(|_| is_gltf);
        material.alpha_cutoff = (mode == Some(2.0)).then(|| setting("alphaCutoff").map_or(CUTOFF, fraction));
        if mode != Some(1.0) {
            material.alpha = match pbr.opacity.texture {
                Some(_) => FloatTexture { value: 1.0, map: self.opacity_texture(&pbr.opacity, false)? },
                None => FloatTexture::constant(luminance(rgb(&pbr.opacity, 1.0))),
            };
            material.alpha.value = if material.alpha.value > 0.9999 { 1.0 } else { material.alpha.value };
        }
        material.metallic = self.factor(&pbr.metalness)?;
        material.ior =
            Some(pbr.specular_ior.value_vec4.x as f32).filter(|ior| (1.0..=10.0).contains(ior)).unwrap_or(1.5);
        if features.transmission.enabled || !features.transmission.is_explicit {
            material.transmission = self.factor(&pbr.transmission_factor)?;
        }
        if material.has_glass() {
            material.thin = is_gltf || features.thin_walled.enabled;
            if !is_gltf && material.transmission.value > 0.5 {
                material.color = self.color(&pbr.transmission_color, 1.0, 1.0)?;
            }
            self.note("is glass");
        }
        Ok(())
    }

    /// The texture's alpha if it has one, and else its grey, unless it is merely the colour texture again.
    fn opacity_texture(&mut self, map: &MaterialMap, is_transparency: bool) -> Result<Option<(Texture, usize)>> {
        let Some(texture) = self.texture(map, false)? else { return Ok(None) };
        if self.bitmaps.has_alpha(&texture.bitmap) {
            return Ok(Some((texture, ALPHA)));
        }
        if self
            .texture(&self.source.pbr.base_color, true)?
            .is_some_and(|color| Arc::ptr_eq(&color.bitmap, &texture.bitmap))
        {
            return Ok(None);
        }
        let map =
            if is_transparency { alpha::remapped(texture, GREY, [-1.0, 1.0], self.bitmaps)? } else { (texture, GREY) };
        Ok(Some(map).filter(|(texture, channel)| texture.bitmap.texels.iter().any(|texel| texel[*channel] < u8::MAX)))
    }

    /// A texture takes the place of the value, as in the programs that write FBX.
    fn color(&mut self, map: &MaterialMap, default: f32, factor: f32) -> Result<ColorTexture> {
        let texture = self.texture(map, true)?;
        Ok(ColorTexture {
            color: Color::Rgb(factor * if texture.is_some() { Vec3::ONE } else { rgb(map, default) }),
            map: texture,
        })
    }

    fn factor(&mut self, map: &MaterialMap) -> Result<FloatTexture> {
        let texture = self.texture(map, false)?;
        let is_replaced = texture.is_some() && self.source.shader_type != ShaderType::GltfMaterial;
        Ok(FloatTexture { value: if is_replaced { 1.0 } else { scalar(map, 0.0) }, map: texture.map(|it| (it, GREY)) })
    }

    fn texture(&mut self, map: &MaterialMap, srgb: bool) -> Result<Option<Texture>> {
        let Some(slot) = map.texture.as_deref().filter(|_| map.texture_enabled) else { return Ok(None) };
        // Of a layered texture or a shader graph, only the first image is read.
        let Some(file) = slot.file_textures.first() else {
            self.warn(&format!("goes without its procedural texture `{}`", slot.element.name));
            return Ok(None);
        };
        let names = [&*file.relative_filename, &*file.absolute_filename, &*file.filename];
        let texture = if !file.content.is_empty() {
            Texture::new(self.bitmaps.embedded(&file.content, names[2])?, srgb)
        } else if let Some(files) = TextureFiles::search(self.path, &names) {
            self.bitmaps.texture(&files, srgb, self.model)?
        } else {
            self.warn(&format!("goes without its texture `{}`, which was not found", names[2]));
            return Ok(None);
        };
        let placed = if self.is_blender { blender_mapping(file) } else { placement(file) };
        Ok(Some(Texture {
            uv_set: self.mesh.uv_sets.get(1).is_some_and(|set| *set.name == *file.uv_set).into(),
            transform: texture.transform * with_v_down(Some(placed).filter(Affine2::is_finite).unwrap_or_default()),
            wrap: [file.wrap_u, file.wrap_v]
                .map(|wrap| if wrap == ufbx::WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat }),
            ..texture
        }))
    }

    fn note(&mut self, message: &str) {
        self.model.notes.push(format!("material `{}` {message}", self.source.element.name));
    }

    fn warn(&mut self, message: &str) {
        let warning = format!("material `{}` {message}", self.source.element.name);
        self.model.warnings.extend(Some(warning).filter(|it| self.model.warnings.last() != Some(it)));
    }
}

/// From the mesh's coordinates to the texture's.
fn placement(texture: &ufbx::Texture) -> Affine2 {
    let placed = affine(&texture.uv_to_texture).as_affine3a();
    let [u, v, shift] = [placed.x_axis, placed.y_axis, placed.translation].map(|column| column.truncate());
    if texture.has_uv_transform { Affine2::from_cols(u, v, shift) } else { Affine2::IDENTITY }
}

/// Blender inverts each part of its Mapping node but the location, and leaves the angle in radians.
fn blender_mapping(texture: &ufbx::Texture) -> Affine2 {
    let part = |name: &str, default: DVec3| {
        let stated = texture.element.props.find_prop(name).map(|it| it.value_vec4);
        stated.map_or(default, |ufbx::Vec4 { x, y, z, .. }| vector(ufbx::Vec3 { x, y, z })).as_vec3()
    };
    Affine2::from_scale_angle_translation(
        part("Scaling", DVec3::ONE).truncate().recip(),
        -part("Rotation", DVec3::ZERO).z,
        part("Translation", DVec3::ZERO).truncate(),
    )
}

fn fraction(value: f32) -> f32 {
    if value > 0.0 { value.min(1.0) } else { 0.0 }
}

fn scalar(map: &MaterialMap, default: f32) -> f32 {
    if map.has_value { fraction(map.value_vec4.x as f32) } else { default }
}

fn rgb(map: &MaterialMap, default: f32) -> Vec3 {
    let ufbx::Vec4 { x, y, z, .. } = map.value_vec4;
    if map.has_value && map.value_components >= 3 {
        [x, y, z].map(|it| fraction(it as f32)).into()
    } else {
        Vec3::splat(scalar(map, default))
    }
}
