//! The objects that an engine is given: each as a caster that is not drawn, and as a white receiver that casts nothing.
//!
//! So the engine draws just the receivers of the shadow pass, and no albedo gets into the quotient of its captures.

use crate::geometry::Mesh;
use crate::images::{Bitmap, MinFilter, Texture};
use crate::material::{FloatTexture, Material};
use crate::raster::{CasterChange, MethodSpec, SPHERE, Translucency, translucencies};
use crate::scene::{Description, Object, Scene, Shape};
use glam::Vec4;
use std::collections::HashMap;
use std::sync::Arc;

pub fn split(scene: &Scene, preset: Option<&MethodSpec>) -> Description {
    let (source, mut stage) = (scene.description(), Description::default());
    let (mut materials, mut whitened) = (HashMap::new(), HashMap::new());
    for (index, (object, class)) in translucencies(scene).enumerate() {
        let own = &source.materials[object.material];
        let change = preset.map(|preset| preset.caster_change(class)).unwrap_or_default();
        let mut add = |role: &str, shape: Shape, material: &dyn Fn() -> Material| {
            let material =
                *materials.entry((role.to_owned(), object.material, class.map(|it| it as u8))).or_insert_with(|| {
                    stage.materials.push(material());
                    stage.materials.len() - 1
                });
            let name = format!("{role}_{index}").into();
            stage.objects.push(Object {
                name,
                shape,
                material,
                priority: 0,
                cast_shadows: true,
                camera_visible: true,
                ..object.clone()
            });
        };
        if object.cast_shadows && !change.casts_nothing {
            let shape = match &object.shape {
                // The one that our rasteriser draws.
                Shape::Sphere => Shape::Mesh(SPHERE.clone()),
                shape if change.is_opaque => recolored(shape, |_| Vec4::ONE),
                shape => shape.clone(),
            };
            add("caster", shape, &|| caster(own, class, change));
        }
        if source.can_receive(index) {
            let address = if let Shape::Mesh(mesh) = &object.shape { Arc::as_ptr(mesh).addr() } else { 0 };
            let white = || recolored(&object.shape, |color| Vec4::ONE.with_w(color.w));
            add("receiver", whitened.entry(address).or_insert_with(white).clone(), &|| receiver(own, class));
        }
    }
    stage
}

/// `own` with the changes that a user of the engine would make for the preset's options.
fn caster(own: &Material, class: Option<Translucency>, change: CasterChange) -> Material {
    let mut material = match class {
        Some(_) if !change.is_opaque => Material { alpha_cutoff: change.cutoff.or(own.alpha_cutoff), ..own.clone() },
        _ => Material { double_sided: own.double_sided, ..Material::default() },
    };
    material.double_sided |= change.is_double_sided;
    let color = material.color.map.iter_mut();
    let maps = color.chain(material.alpha.map.iter_mut().map(|(texture, _)| texture));
    maps.filter(|_| change.has_no_mips).for_each(|texture| texture.min_filter = Some(MinFilter::LINEAR));
    material
}

fn receiver(own: &Material, class: Option<Translucency>) -> Material {
    let mut alpha = own.alpha.clone();
    // Glass receives only where a texture makes it opaque: with no transmission, or as pure metal.
    let opaque_codes = [(&own.transmission, 0), (&own.metallic, u8::MAX)];
    let mask = opaque_codes.into_iter().find_map(|(factor, code)| Some((factor.map.as_ref()?, code)));
    if let (None, Some(((texture, channel), code))) = (&alpha.map, mask.filter(|_| own.has_glass())) {
        let texels = texture.bitmap.texels.iter().map(|texel| [if texel[*channel] == code { u8::MAX } else { 0 }; 4]);
        let bitmap = Arc::new(Bitmap { texels: texels.collect(), precise: None, ..*texture.bitmap });
        alpha.map = Some((Texture { bitmap, ..texture.clone() }, 3));
    }
    alpha.map.iter_mut().for_each(|(texture, _)| texture.min_filter = Some(MinFilter::LINEAR));
    Material {
        alpha,
        alpha_cutoff: class.map(|_| own.alpha_cutoff.unwrap_or(0.5)),
        roughness: FloatTexture::constant(1.0),
        normal_map: own.normal_map.clone(),
        ..Material::default()
    }
}

fn recolored(shape: &Shape, color: fn(Vec4) -> Vec4) -> Shape {
    match shape {
        Shape::Mesh(mesh) if !mesh.colors.is_empty() => Shape::Mesh(Arc::new(Mesh {
            colors: mesh.colors.iter().copied().map(color).collect(),
            ..Mesh::clone(mesh)
        })),
        _ => shape.clone(),
    }
}
