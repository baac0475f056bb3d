//! The balls at which photons are aimed: around whatever can turn light first.

use super::Options;
use crate::bsdf::SHARP_GLOSS;
use crate::geometry::Bounds;
use crate::light::PhotonTarget;
use crate::material::Material;
use crate::scene::{CompiledMaterial, Pass, RayMask, Scene};
use glam::Vec2;

/// Targets are gathered into at most 2 to this power balls.
const SPLITS: u32 = 4;

pub struct Targets {
    /// Smallest first. Where they overlap, the first owns the ray.
    pub aims: Vec<PhotonTarget>,
}

impl Targets {
    pub fn new(scene: &Scene, options: Options) -> Self {
        let world = scene.world();
        let materials = || world.description.materials.iter().zip(&world.compiled_materials);
        let any_refracts = materials().any(|(material, _)| material.is_solid() && material.ior != 1.0);
        let turns_light = |(material, compiled_material)| {
            options.refraction && is_target(material, compiled_material, options.pass, any_refracts)
        };
        let wanted: Vec<bool> = materials().map(turns_light).collect();
        let primitives = world.primitives.iter().zip(&world.placements);
        let chosen = primitives.filter(|(primitive, at)| {
            wanted[primitive.material] && primitive.is_seen_by(RayMask::Shadow) && !at.bounds.is_empty()
        });
        let mut aims = cluster(&mut chosen.map(|(_, at)| at.bounds).collect::<Vec<_>>(), SPLITS);
        // Under a sea, most photons would land out of sight; a ball around what is seen gets a share of its own.
        let widest = aims.iter().map(|aim| aim.radius).fold(0.0, f32::max);
        if widest > 0.0 {
            aims.extend(seen_part(scene).filter(|seen| 3.0 * seen.radius < widest));
        }
        aims.retain(|aim| aim.radius > 0.0);
        aims.sort_by(|a, b| a.radius.total_cmp(&b.radius));
        Self { aims }
    }
}

fn is_target(material: &Material, compiled_material: &CompiledMaterial, pass: Pass, any_refracts: bool) -> bool {
    // A bubble of air bends light too, if there is anything for it to be in.
    let bends = material.has_glass() && (material.ior != 1.0 || (material.is_solid() && any_refracts));
    if pass == Pass::Shadow {
        return bends || compiled_material.scatters || material.diffuse_transmission.value > 0.0;
    }
    let glossy = material.metallic.value > 0.0 || material.specular.value > 0.0;
    bends || (glossy && material.roughness.least().powi(2) < SHARP_GLOSS)
}

/// The balls around `boxes` that show a light the least area, from up to `splits` halvings.
fn cluster(boxes: &mut [Bounds], splits: u32) -> Vec<PhotonTarget> {
    if boxes.is_empty() {
        return Vec::new();
    }
    let whole = PhotonTarget::around(boxes.iter().copied().fold(Bounds::EMPTY, Bounds::union));
    if splits == 0 || boxes.len() == 1 {
        return vec![whole];
    }
    let centres = Bounds::of(boxes.iter().map(Bounds::centre));
    let axis = centres.size().max_position();
    boxes.sort_by(|a, b| a.centre()[axis].total_cmp(&b.centre()[axis]));
    let middle =
        boxes.partition_point(|bounds| bounds.centre()[axis] < centres.centre()[axis]).clamp(1, boxes.len() - 1);
    let (low, high) = boxes.split_at_mut(middle);
    let parts = [cluster(low, splits - 1), cluster(high, splits - 1)].concat();
    if parts.iter().map(|aim| aim.radius.powi(2)).sum::<f32>() < 0.5 * whole.radius.powi(2) {
        parts
    } else {
        vec![whole]
    }
}

/// A generous ball around the receivers in view.
fn seen_part(scene: &Scene) -> Option<PhotonTarget> {
    const GRID: usize = 12;
    let view = scene.sensor();
    let step = Vec2::new(view.width as f32, view.height as f32) / (GRID - 1) as f32;
    let rays = (0..GRID * GRID).map(|index| view.ray(Vec2::new((index % GRID) as f32, (index / GRID) as f32) * step));
    let bounds = Bounds::of(rays.filter_map(|ray| scene.receiver(&ray)).map(|receiver| receiver.position));
    (!bounds.is_empty())
        .then(|| PhotonTarget::around(bounds))
        .map(|aim| PhotonTarget { radius: 2.0 * aim.radius, ..aim })
}
