//! The classes of material for which a method or engine can choose how to cast.

use crate::material::MaterialClass;
use crate::scene::{Object, Scene, Shape};
use std::collections::HashMap;
use std::sync::Arc;

/// Why a material is not opaque.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Translucency {
    /// Its alpha is tested against a cutoff.
    Masked,
    /// Its alpha is below 1.
    Blended,
    /// It has transmission.
    Glass,
}

impl Translucency {
    fn of(class: MaterialClass) -> Option<Self> {
        match class {
            MaterialClass::Opaque => None,
            MaterialClass::Masked | MaterialClass::MaskedPane => Some(Self::Masked),
            MaterialClass::Blended => Some(Self::Blended),
            MaterialClass::Pane | MaterialClass::Solid => Some(Self::Glass),
        }
    }
}

/// Each of the scene's objects with its translucency, which is `None` if it is opaque.
pub fn translucencies(scene: &Scene) -> impl Iterator<Item = (&Object, Option<Translucency>)> {
    let (description, mut vertex_alpha) = (scene.description(), HashMap::new());
    description.objects.iter().map(move |object| {
        let has_vertex_alpha = match &object.shape {
            Shape::Mesh(mesh) => *vertex_alpha.entry(Arc::as_ptr(mesh)).or_insert_with(|| mesh.has_vertex_alpha()),
            Shape::Sphere => false,
        };
        (object, Translucency::of(description.materials[object.material].class(has_vertex_alpha)))
    })
}
