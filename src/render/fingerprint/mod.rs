//! The hash that says which scene a stored file shows, and whether a scene is still that one.

mod digest;
mod manifest;
mod shadow;
#[cfg(test)]
mod tests;
mod v1;
mod v2;

pub use manifest::Manifest;
pub use shadow::shadow_hash;

use crate::import;
use crate::scene::Scene;
use std::fmt;

/// The warning that goes with [`Fingerprint::earlier_reading`].
pub const EARLIER_READING: &str = "an earlier release rendered this file, and ignored something in the scene, such as a \
    glTF light's range. The scene is read in that way here too; render it again to have it read in full";

/// A scene's hash in one or both versions, and the revision of the importers that read the scene.
#[derive(Debug, Clone, PartialEq)]
pub struct Fingerprint {
    pub v1: Option<String>,
    pub v2: Option<String>,
    pub importer_revision: usize,
}

/// How a scene relates to the one in a stored file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SceneMatch {
    Same,
    /// Its files have not changed, but the importers now read something else from them.
    Reinterpreted,
    Changed,
}

impl Fingerprint {
    pub fn of(scene: &Scene) -> Self {
        let importer_revision = scene.description().importer_revision.unwrap_or(import::REVISION);
        Self { v1: None, v2: Some(v2::scene_hash(scene)), importer_revision }
    }

    /// With version 1 as well, so that a shard can be merged with those that hold nothing else.
    pub fn with_v1(self, scene: &Scene) -> Self {
        Self { v1: v1::scene_hash(scene), ..self }
    }

    /// Whether both hold the same hash in the newest version that they share.
    pub fn equals(&self, other: &Self) -> bool {
        let pair = self.v2.as_ref().zip(other.v2.as_ref()).or(self.v1.as_ref().zip(other.v1.as_ref()));
        pair.is_some_and(|(own, other)| own == other)
    }

    /// Compares this stored fingerprint with `scene`, whose own is `current`.
    ///
    /// If an older hash differs, the scene's files are read again as the importers of its time read them. That tells
    /// an edit to the files from a correction to an importer.
    pub fn compare(&self, scene: &Scene, current: &Self) -> SceneMatch {
        if self.equals(current) || (self.v2.is_none() && self.describes(scene)) {
            return SceneMatch::Same;
        }
        if self.v2.is_some() && self.importer_revision == import::REVISION {
            return SceneMatch::Changed;
        }
        match import::reload(scene, self.importer_revision).filter(|as_stored| self.describes(as_stored)) {
            Some(as_stored) if Self::of(&as_stored).equals(current) => SceneMatch::Same,
            Some(_) => SceneMatch::Reinterpreted,
            None => SceneMatch::Changed,
        }
    }

    /// `scene` as the importers read it for this stored fingerprint, if they now read its files differently.
    pub fn earlier_reading(&self, scene: &Scene) -> Option<Scene> {
        let is_older = self.importer_revision != import::REVISION && !self.describes(scene);
        let earlier = is_older.then(|| import::reload(scene, self.importer_revision))?;
        earlier.filter(|it| self.describes(it) && !Self::of(it).equals(&Self::of(scene)))
    }

    fn describes(&self, scene: &Scene) -> bool {
        match &self.v2 {
            Some(hash) => *hash == v2::scene_hash(scene),
            None => self.v1 == v1::scene_hash(scene),
        }
    }
}

/// The hash in its newest version.
impl fmt::Display for Fingerprint {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.v2.as_ref().or(self.v1.as_ref()).map_or("", String::as_str))
    }
}
