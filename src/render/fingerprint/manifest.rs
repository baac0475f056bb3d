//! Short digests of a scene's parts by name, from which to say what an edit changed.

use super::digest::{Digest, Digestible, FieldHasher};
use super::shadow::shadow_digests;
use super::v2::transform_fields;
use crate::light::LightKind;
use crate::scene::Scene;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashSet};

/// With more names than this, objects are grouped by material, which keeps a blessed image's header small.
const MOST_NAMES: usize = 2048;

/// What the shadow pass can see of a scene. Digests are cut to 32 bits, since they only choose the words of a message.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Manifest {
    camera: u32,
    lights: Vec<(String, u32)>,
    materials: BTreeMap<String, u32>,
    /// Sums over the objects of each name.
    objects: BTreeMap<String, ObjectSums>,
    by_material: bool,
}

/// In order: the count, shapes, transforms, materials' names, priorities, casters, and those that the camera sees.
type ObjectSums = [u32; 7];

fn short(digest: Digest) -> u32 {
    FieldHasher::default().field("short", digest).finish() as u32
}

impl Manifest {
    pub fn of(scene: &Scene) -> Self {
        let description = scene.description();
        let (shapes, materials) = shadow_digests(description);
        let by_material = description.objects.iter().map(|it| &it.name).collect::<HashSet<_>>().len() > MOST_NAMES;
        let mut manifest = Self { camera: short(scene.camera().digest()), by_material, ..Self::default() };
        for light in scene.lights() {
            let kind = match light.kind {
                LightKind::Sun { .. } => "sun",
                LightKind::Point { .. } => "point",
                LightKind::Spot { .. } => "spot",
                LightKind::Rect { .. } => "rect",
            };
            manifest.lights.push((kind.to_owned(), short(light.digest())));
        }
        for (material, digest) in description.materials.iter().zip(materials) {
            if let Some(digest) = digest {
                let sum = manifest.materials.entry(material.name.clone()).or_default();
                *sum = sum.wrapping_add(short(digest));
            }
        }
        for (object, shape) in description.objects.iter().zip(shapes) {
            let material = description.materials[object.material].name.as_str();
            let own = [
                1,
                short(shape),
                short(transform_fields(&object.transform).finish()),
                short(material.digest()),
                object.priority.cast_unsigned(),
                object.cast_shadows.into(),
                object.camera_visible.into(),
            ];
            let sums =
                manifest.objects.entry(if by_material { material } else { &object.name }.to_owned()).or_default();
            sums.iter_mut().zip(own).for_each(|(sum, own)| *sum = sum.wrapping_add(own));
        }
        manifest
    }

    /// A clause for each part that differs from `earlier`, such as "object `crate` moved".
    pub fn changes_since(&self, earlier: &Self) -> Vec<String> {
        let mut changes = Vec::from_iter((self.camera != earlier.camera).then(|| "the camera changed".to_owned()));
        let known: HashSet<_> = earlier.lights.iter().collect();
        for (index, light @ (kind, _)) in self.lights.iter().enumerate() {
            if !known.contains(light) {
                let verb = if self.lights.len() > earlier.lights.len() { "is new or changed" } else { "changed" };
                changes.push(format!("light {} ({kind}) {verb}", index + 1));
            }
        }
        if self.lights.len() < earlier.lights.len() {
            changes.push(format!("the lights went from {} to {}", earlier.lights.len(), self.lights.len()));
        }
        if self.by_material == earlier.by_material {
            changes.extend(self.object_changes(earlier));
        }
        let is_edited = |(name, digest): &(&String, &u32)| earlier.materials.get(*name).is_some_and(|it| it != *digest);
        changes.extend(self.materials.iter().filter(is_edited).map(|(name, _)| format!("material `{name}` changed")));
        changes
    }

    fn object_changes<'a>(&'a self, earlier: &'a Self) -> impl Iterator<Item = String> {
        let noun = if self.by_material { "an object of material" } else { "object" };
        let present = self.objects.iter().filter_map(|(name, now)| match earlier.objects.get(name) {
            None => Some((name, "is new".to_owned())),
            Some(was) => (was != now).then(|| (name, describe(was, now))),
        });
        let gone = earlier.objects.keys().filter(|name| !self.objects.contains_key(*name));
        let all = present.chain(gone.map(|name| (name, "is gone".to_owned())));
        all.map(move |(name, change)| format!("{noun} `{name}` {change}"))
    }
}

fn describe(was: &ObjectSums, now: &ObjectSums) -> String {
    if was[0] != now[0] {
        return format!("went from {} to {} parts or instances", was[0], now[0]);
    }
    let casting = if now[5] < was[5] { "no longer casts shadows" } else { "now casts shadows" };
    let showing = if now[6] < was[6] { "is now hidden from the camera" } else { "is now seen by the camera" };
    let words = ["", "changed shape", "moved", "has another material", "has another priority", casting, showing];
    Vec::from_iter((1..words.len()).filter(|&index| was[index] != now[index]).map(|index| words[index])).join(" and ")
}
