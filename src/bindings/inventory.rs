//! A scene's camera, lights, materials and triangles, in world space.

use crate::camera::Lens;
use crate::error::Result;
use crate::geometry::Mesh;
use crate::images::Texture;
use crate::light::{Light, LightKind};
use crate::limits;
use crate::material::Material;
use crate::raster::{SPHERE, translucencies};
use crate::scene::{Object, Scene};
use glam::{Vec2, Vec3, Vec4};
use serde_json::{Value, json};

/// The camera, lights, materials, objects and views, as JSON.
pub fn inventory(scene: &Scene) -> Value {
    let (description, camera, sensor) = (scene.description(), scene.camera(), scene.sensor());
    let (fov, ortho_height) = match camera.lens {
        Lens::Perspective { fov } => (Some(fov), None),
        Lens::Orthographic { height } => (None, Some(height)),
    };
    let object = |(object, kind): (&Object, Option<_>)| {
        let kind = kind.map_or("opaque".to_owned(), |kind| format!("{kind:?}").to_lowercase());
        let Object { name, material, cast_shadows, camera_visible, .. } = object;
        json!({"name": **name, "material": material, "kind": kind, "cast_shadows": cast_shadows, "camera_visible": camera_visible})
    };
    let forward = (camera.look_at - camera.position).normalize();
    json!({
        "camera": {
            "position": camera.position.to_array(), "forward": forward.to_array(), "up": sensor.up.to_array(),
            "fov": fov, "ortho_height": ortho_height, "size": camera.size, "exposure": camera.exposure,
        },
        "lights": scene.lights().iter().enumerate().map(light).collect::<Vec<_>>(),
        "materials": description.materials.iter().enumerate().map(material).collect::<Vec<_>>(),
        "objects": translucencies(scene).map(object).collect::<Vec<_>>(),
        "views": description.views.iter().map(|view| &view.name).collect::<Vec<_>>(),
        "notes": description.notes,
    })
}

fn light((index, light): (usize, &Light)) -> Value {
    let mut keys = match light.kind {
        LightKind::Sun { angle, .. } => json!({"type": "sun", "angle": angle}),
        LightKind::Point { radius, .. } => json!({"type": "point", "radius": radius}),
        LightKind::Spot { radius, inner_angle, outer_angle, .. } => {
            json!({"type": "spot", "radius": radius, "inner_angle": inner_angle, "outer_angle": outer_angle})
        }
        LightKind::Rect { up, size, .. } => json!({"type": "rect", "up": up.normalize().to_array(), "size": size}),
    };
    keys["index"] = index.into();
    keys["color"] = json!(light.color.emission_rgb().to_array());
    keys["intensity"] = light.intensity.into();
    keys["position"] = json!(light.position().map(|it| it.to_array()));
    keys["direction"] = json!(light.direction().map(|it| it.normalize().to_array()));
    keys["range"] = json!(light.range);
    keys["cast_shadows"] = light.cast_shadows.into();
    keys
}

fn material((index, material): (usize, &Material)) -> Value {
    let Material { name, color, alpha, alpha_cutoff, transmission, thin, ior, double_sided, .. } = material;
    let wrap = main_texture(material).map(|texture| texture.wrap.map(|wrap| format!("{wrap:?}").to_lowercase()));
    json!({
        "index": index, "name": name, "color": color.color.rgb().to_array(), "alpha": alpha.value,
        "alpha_cutoff": alpha_cutoff, "transmission": transmission.value, "thin": thin, "ior": ior,
        "double_sided": double_sided, "wrap": wrap,
    })
}

/// The texture that matters most to a shadow.
fn main_texture(material: &Material) -> Option<&Texture> {
    material.alpha.map.as_ref().map(|(texture, _)| texture).or(material.color.map.as_ref())
}

/// The rows, columns and linear RGBA that multiply a material's colour and alpha, at the coordinates of [`triangles`].
pub fn texture(scene: &Scene, material: usize) -> Option<([usize; 2], Vec<Vec4>)> {
    let material = scene.description().materials.get(material)?;
    let main = main_texture(material)?;
    let (width, height) = (main.bitmap.width, main.bitmap.height);
    let texel = |index: usize| {
        let uv =
            (Vec2::new((index % width) as f32, (index / width) as f32) + 0.5) / Vec2::new(width as f32, height as f32);
        let uvs = [main.transform.inverse().transform_point2(uv); 2];
        let rgb = material.color.map.as_ref().map_or(Vec3::ONE, |texture| texture.sample(uvs).truncate());
        let alpha = |(texture, channel): &(Texture, usize)| texture.decode(texture.bitmap.texels[index])[*channel];
        rgb.extend(material.alpha.map.as_ref().map_or(1.0, alpha))
    };
    Some(([height, width], crate::parallel::tabulate(width * height, texel)))
}

/// Every triangle, with three values of each attribute. Instances are expanded, and spheres tessellated.
#[derive(Default)]
pub struct Triangles {
    pub positions: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    pub colors: Vec<Vec4>,
    pub objects: Vec<i32>,
}

pub fn triangles(scene: &Scene) -> Result<Triangles> {
    let (description, mut all) = (scene.description(), Triangles::default());
    let count = description.objects.iter().map(|object| tessellated(object).triangles.len()).sum();
    limits::check(count, limits::TRIANGLES, "triangles once its instances are expanded")?;
    for (index, object) in description.objects.iter().enumerate() {
        let (mesh, texture) = (tessellated(object), main_texture(&description.materials[object.material]));
        let order = if object.transform.matrix3.determinant() < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
        for vertex in mesh.triangles.iter().flat_map(|corners| order.map(|corner| corners[corner] as usize)) {
            let uv = mesh.uvs[texture.map_or(0, |it| it.uv_set)].get(vertex).copied().unwrap_or_default();
            all.positions.push(object.transform.transform_point3(mesh.positions[vertex].as_dvec3()).as_vec3());
            all.uvs.push(texture.map_or(uv, |it| it.transform.transform_point2(uv)));
            all.colors.push(mesh.colors.get(vertex).copied().unwrap_or(Vec4::ONE));
        }
        all.objects.resize(all.positions.len() / 3, index as i32);
    }
    Ok(all)
}

fn tessellated(object: &Object) -> &Mesh {
    object.mesh().map(AsRef::as_ref).unwrap_or_else(|| &SPHERE)
}
