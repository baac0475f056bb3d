//! Detects stained glass that was exported as alpha blending, whose true shadow is grey, and converts it to glass.

use super::bitmaps::{ALPHA, BitmapCache};
use super::material_sampling;
use crate::error::Result;
use crate::geometry::Mesh;
use crate::images::{Bitmap, Texture};
use crate::material::{FloatTexture, Material};
use crate::scene::{Description, Object, Shape};
use crate::sort;
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

/// The least (max − min) / max of a colour that counts as coloured.
const SATURATED: f32 = 0.2;
/// The least fraction of the covered surface that must be coloured and translucent. A cut-out's soft edge is less.
const PANE_SHARE: f32 = 0.25;

const GREY_SHADOW: &str = "is coloured and alpha-blended with no transmission, so its true shadow is grey";

fn is_blended_color(material: &Material, meshes: &[&Mesh]) -> bool {
    let has_alpha = material.has_alpha() || material_sampling::has_vertex_alpha(meshes);
    if !has_alpha || material.alpha_cutoff.is_some() || material.has_glass() {
        return false;
    }
    let color = material.color.color.rgb();
    let (mut covered, mut stained) = (0.0, 0.0);
    for point in material_sampling::sample_points(material, meshes) {
        let (alpha, rgb) = (material.coverage(&point), color * material.color.texel(&point) * point.color.truncate());
        let coloured = rgb.max_element() - rgb.min_element() > SATURATED * rgb.max_element().max(0.1);
        covered += f32::from(alpha > 0.02);
        stained += f32::from(alpha > 0.02 && alpha < 0.98 && coloured);
    }
    stained > PANE_SHARE * covered
}

/// A note for a material that the scene file itself defines, which is probably intended.
pub fn note(material: &Material) -> Option<String> {
    let name = &material.name;
    is_blended_color(material, &[])
        .then(|| format!("material `{name}` {GREY_SHADOW}; `alpha_as_glass = true` makes it glass"))
}

/// A warning for a material of the file `mesh` in a scene.
pub fn mesh_warning(material: &Material, meshes: &[&Mesh], mesh: &str) -> Option<String> {
    is_blended_color(material, meshes).then(|| {
        let (name, line) = (&material.name, override_line(&material.name));
        format!("{mesh}: material `{name}` {GREY_SHADOW}. If it is glass, add this line to the object:\n    {line}")
    })
}

/// A warning for the bare model at `path`, with a whole scene file to paste.
pub fn model_warning(model: &Description, path: &Path) -> Option<String> {
    let uses = model.materials.iter().zip(material_sampling::meshes_by_material(model));
    let stained = uses.filter(|(material, meshes)| is_blended_color(material, meshes));
    let mut names: Vec<&str> = stained.map(|(material, _)| material.name.as_str()).collect();
    sort::by(&mut names, Ord::cmp);
    names.dedup();
    let mesh = quoted(&path.file_name()?.to_string_lossy());
    let mut lines = vec!["format = 1".to_owned(), "[[object]]".to_owned(), format!("mesh = {mesh}")];
    lines.extend((!model.lights.is_empty()).then(|| "lights = true".to_owned()));
    lines.extend(names.iter().map(|name| override_line(name)));
    let (first, others) = names.split_first()?;
    let likewise = if others.is_empty() { String::new() } else { format!(" (as are {} more)", others.len()) };
    Some(format!(
        "material `{first}`{likewise} {GREY_SHADOW}. If it is glass, save this as a .toml file beside the model, \
         and use that instead:\n    {}",
        lines.join("\n    ")
    ))
}

fn override_line(name: &str) -> String {
    format!("override.{} = {{ alpha_as_glass = true }}", quoted(name))
}

/// A one-line TOML string. JSON's escapes are TOML's too, but for the delete character.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\u{7f}', "\\u007f")
}

/// `model`, with the vertex alpha of the materials that are `to_be_glass` moved to where [`make_glass`] can see it.
/// `None` if they have none.
///
/// Each gets two copies, for its opaque and its translucent triangles. Their indices do not depend on `to_be_glass`.
pub fn without_vertex_alpha(model: &Description, to_be_glass: impl Fn(&str) -> bool) -> Option<Description> {
    let (mut copies, mut first_copy) = (Vec::new(), HashMap::new());
    for (index, (own, meshes)) in model.materials.iter().zip(material_sampling::meshes_by_material(model)).enumerate() {
        if material_sampling::has_vertex_alpha(&meshes) {
            first_copy.extend(to_be_glass(&own.name).then_some((index, model.materials.len() + copies.len())));
            // The opaque copy is renamed, so that the override does not apply to it.
            let name = if own.has_alpha() { own.name.clone() } else { format!("{} (leading)", own.name) };
            let alpha = FloatTexture { value: 0.5 * own.alpha.value, ..own.alpha.clone() };
            copies.extend([Material { name, ..own.clone() }, Material { alpha, ..own.clone() }]);
        }
    }
    if first_copy.is_empty() {
        return None;
    }
    let (mut objects, mut sorted) = (Vec::new(), HashMap::new());
    for object in &model.objects {
        let Some((&first, mesh)) = first_copy.get(&object.material).zip(object.mesh()) else {
            objects.push(object.clone());
            continue;
        };
        let halves = sorted.entry(Arc::as_ptr(mesh)).or_insert_with(|| opaque_and_faded(mesh));
        for (half, material) in halves.iter().zip(first..).filter(|(half, _)| !half.triangles.is_empty()) {
            objects.push(Object { shape: Shape::Mesh(half.clone()), material, ..object.clone() });
        }
    }
    Some(Description { materials: [model.materials.clone(), copies].concat(), objects, ..Description::default() })
}

/// Splits a mesh by vertex alpha into opaque and translucent triangles, both with alpha 1. Invisible ones are dropped.
fn opaque_and_faded(mesh: &Mesh) -> [Arc<Mesh>; 2] {
    let colors = mesh.colors.iter().map(|color| color.with_w(1.0)).collect();
    let bare = Mesh { colors, triangles: Vec::new(), ..mesh.clone() };
    let [mut opaque, mut faded] = [bare.clone(), bare];
    for &corners in &mesh.triangles {
        match corners.map(|corner| mesh.colors.get(corner as usize).map_or(1.0, |color| color.w)) {
            [0.0, 0.0, 0.0] => {}
            [1.0, 1.0, 1.0] => opaque.triangles.push(corners),
            _ => faded.triangles.push(corners),
        }
    }
    [opaque, faded].map(Arc::new)
}

/// Makes a smooth pane of what is partly covered. What is fully covered stays opaque, and what is empty stays a hole.
pub fn make_glass(material: &mut Material, bitmaps: &mut BitmapCache) -> Result<()> {
    let alpha = std::mem::replace(&mut material.alpha, FloatTexture::constant(1.0));
    material.alpha_cutoff = None;
    material.transmission = FloatTexture::constant(1.0);
    (material.metallic, material.roughness) = (FloatTexture::constant(0.0), FloatTexture::constant(0.0));
    let Some((texture, channel)) = alpha.map else { return Ok(()) };
    let Bitmap { width, height, texels, .. } = &*texture.bitmap;
    bitmaps.count(texels.len())?;
    let full = |holds: bool| if holds { u8::MAX } else { 0 };
    let sort = |code: u8| [full(f32::from(code) * alpha.value < 254.5), 0, 0, full(code > 0)];
    let texels: Vec<[u8; 4]> = texels.iter().map(|texel| sort(texel[channel])).collect();
    let has_holes = texels.iter().any(|texel| texel[ALPHA] == 0);
    let sorted = Texture { bitmap: Arc::new(Bitmap::new(*width, *height, texels)), srgb: false, ..texture };
    material.alpha.map = has_holes.then(|| (sorted.clone(), ALPHA));
    material.transmission.map = Some((sorted, 0));
    Ok(())
}
