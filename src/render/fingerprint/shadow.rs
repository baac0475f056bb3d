//! The shadow hash: the scene hash without what the shadow pass cannot see.
//!
//! That pass has no sky and no emission, its opaque reflection is black, and it is a ratio. Users' files store this hash.

use super::digest::{Digest, Digestible, FieldHasher, unordered};
use super::v2::{MaterialHasher, VertexAttributes, material_digests, object_fields, shape_digests};
use crate::light::Light;
use crate::material::{FloatTexture, Material};
use crate::scene::{Description, Scene};

/// 32 hexadecimal digits.
pub fn shadow_hash(scene: &Scene) -> String {
    let (shapes, materials) = shadow_digests(scene.description());
    let strongest = scene.lights().iter().map(|light| light.intensity).fold(f32::MIN_POSITIVE, f32::max);
    let relative = |light: &Light| Light { intensity: light.intensity / strongest, ..light.clone() }.digest();
    let fields = object_fields(scene.description(), &shapes, &materials)
        .field("camera", scene.camera())
        .field("lights", unordered(scene.lights().iter().map(relative)));
    format!("{:032x}", fields.finish())
}

/// The digests of each object's shape and of each material in use, as far as the shadow pass sees them.
pub(super) fn shadow_digests(description: &Description) -> (Vec<Digest>, Vec<Option<Digest>>) {
    let read_by = |material: &Material| {
        let colors = transmits(material);
        VertexAttributes { uvs: material.alpha.map.is_some() || material.normal_map.is_some() || colors, colors }
    };
    let shapes = shape_digests(description, &|material| read_by(&description.materials[material]));
    (shapes, material_digests(description, material_digest))
}

fn transmits(material: &Material) -> bool {
    material.transmission.value > 0.0 || material.diffuse_transmission.value > 0.0
}

/// Named fields are reset, rather than the others kept, so that a new field counts until it is listed here.
fn material_digest(hasher: &mut MaterialHasher, material: &Material) -> Digest {
    let Material { emission, emission_strength, color, roughness, metallic, specular, specular_color, ior, .. } =
        Material::default();
    let alpha = FloatTexture::constant(material.alpha.value);
    let mut seen = Material { emission, emission_strength, alpha, ..material.clone() };
    if !transmits(material) {
        seen = Material { color, roughness, metallic, specular, specular_color, ior, ..seen };
    }
    let alpha_map = material.alpha.map.as_ref().map(|(texture, channel)| hasher.texture_channel(texture, *channel));
    FieldHasher::default().field("material", hasher.material(&seen)).optional("alpha_map", alpha_map).finish()
}
