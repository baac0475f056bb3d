//! What a material is like over the whole of its textures.

use crate::geometry::Attributes;
use crate::material::Material;
use glam::{DVec2, Vec4};

const SAMPLES: u32 = 4096;

/// Points spread evenly over the unit square of texture coordinates, or one if no texture matters to the shadow.
pub fn points(material: &Material) -> impl ExactSizeIterator<Item = Attributes> + use<> {
    let factors = [&material.alpha, &material.transmission, &material.metallic];
    let textured = material.color.map.is_some() || factors.iter().any(|factor| factor.map.is_some());
    // Steps by the plastic number's powers fall in with no texture's grid (Roberts 2018).
    let step = DVec2::new(0.754_877_666_246_693, 0.569_840_290_998_053);
    (0..if textured { SAMPLES } else { 1 })
        .map(move |index| Attributes { uvs: [(step * f64::from(index) + 0.5).fract().as_vec2(); 2], color: Vec4::ONE })
}
