//! Photon targets: clusters of the objects at which a light path may first scatter.

use crate::bsdf::{Ggx, LobeFlags};
use crate::geometry::Bounds;
use crate::scene::{CompiledMaterial, RayMask, SceneGeometry};
use crate::sort;
use indexmap::IndexMap;

/// An object's entry if it is in no cluster.
pub const NO_TARGET: u8 = u8::MAX;
/// Objects are first grouped into this many classes of size, each this many times smaller than the last.
const SIZE_CLASSES: u32 = 5;
const SIZE_RATIO: f32 = 4.0;

pub struct PhotonTarget {
    pub bounds: Bounds,
    pub is_near_specular: bool,
}

pub struct PhotonTargets {
    pub clusters: Vec<PhotonTarget>,
    /// Each object's cluster.
    pub of_object: Vec<u8>,
}

impl PhotonTargets {
    /// Of the objects that may have one of `lobes`. Each class of them is halved up to `splits` times, at most 4.
    pub fn new(geometry: &SceneGeometry, lobes: LobeFlags, splits: u32) -> Self {
        let any_refracts =
            geometry.materials.iter().any(|material| material.source.is_solid() && material.source.ior != 1.0);
        let classes: Vec<_> =
            geometry.materials.iter().map(|material| lobes_of(material, any_refracts).and(lobes)).collect();
        let objects = geometry.primitives.iter().zip(&geometry.placements).enumerate();
        let chosen = objects.filter(|(_, (primitive, at))| {
            classes[primitive.material] != LobeFlags::NONE
                && primitive.is_visible_to(RayMask::Shadow)
                && at.bounds.size().length() > 0.0
        });
        let largest = chosen.clone().map(|(_, (_, at))| at.bounds.size().length()).fold(0.0, f32::max);
        let mut groups = IndexMap::<_, Vec<_>>::new();
        for (object, (primitive, at)) in chosen {
            let size_class = ((largest / at.bounds.size().length()).log(SIZE_RATIO) as u32).min(SIZE_CLASSES - 1);
            let key = (classes[primitive.material].intersects(LobeFlags::NEAR_SPECULAR), size_class);
            groups.entry(key).or_default().push((object, at.bounds));
        }
        let mut targets = Self { clusters: Vec::new(), of_object: vec![NO_TARGET; geometry.primitives.len()] };
        for (&(is_near_specular, _), members) in &mut groups {
            let mut rest = members.as_mut_slice();
            for (bounds, count) in cluster(rest, splits) {
                let own;
                (own, rest) = rest.split_at_mut(count);
                own.iter().for_each(|&(object, _)| targets.of_object[object] = targets.clusters.len() as u8);
                targets.clusters.push(PhotonTarget { bounds, is_near_specular });
            }
        }
        targets
    }
}

/// The classes of lobes that a material may have, apart from non-specular reflection.
fn lobes_of(compiled: &CompiledMaterial, any_refracts: bool) -> LobeFlags {
    let (material, mut lobes) = (&compiled.source, LobeFlags::NONE);
    let smoothest = |is_glass| LobeFlags::of_microfacet(Ggx::new(material.roughness.least()), is_glass);
    // A bubble of air refracts too, if there is anything for it to be in.
    if material.has_glass() && (material.ior != 1.0 || (material.is_solid() && any_refracts)) {
        lobes = smoothest(true);
    }
    if material.metallic.value > 0.0 || material.specular.value > 0.0 {
        lobes = lobes.or(smoothest(false).and(LobeFlags::NEAR_SPECULAR));
    }
    if compiled.scatters() || material.diffuse_transmission.value > 0.0 {
        lobes = lobes.or(LobeFlags::TRANSLUCENT.and(LobeFlags::NON_SPECULAR));
    }
    lobes
}

/// Sorts `objects` into the runs whose boxes show a light the least area, and returns each run's box and length.
fn cluster(objects: &mut [(usize, Bounds)], splits: u32) -> Vec<(Bounds, usize)> {
    let whole = (objects.iter().fold(Bounds::EMPTY, |all, object| all.union(object.1)), objects.len());
    if splits == 0 || objects.len() == 1 {
        return vec![whole];
    }
    let centres = Bounds::of(objects.iter().map(|object| object.1.centre()));
    let axis = centres.size().max_position();
    sort::by(objects, |a, b| a.1.centre()[axis].total_cmp(&b.1.centre()[axis]));
    let middle = objects.partition_point(|object| object.1.centre()[axis] < centres.centre()[axis]);
    let (low, high) = objects.split_at_mut(middle.clamp(1, whole.1 - 1));
    let parts = [cluster(low, splits - 1), cluster(high, splits - 1)].concat();
    let area = |(bounds, _): &(Bounds, usize)| bounds.size().length_squared();
    if parts.iter().map(area).sum::<f32>() < 0.5 * area(&whole) { parts } else { vec![whole] }
}
