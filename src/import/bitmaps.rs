//! The textures of a scene, each read once.

use crate::error::{Error, Result};
use crate::images::Bitmap;
use crate::limits;
use crate::scene::Description;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The index of a texel's alpha.
pub const ALPHA: usize = 3;

#[derive(Default)]
pub struct BitmapCache {
    by_path: HashMap<PathBuf, Arc<Bitmap>>,
    has_alpha: HashMap<*const Bitmap, bool>,
    reserved: HashSet<PathBuf>,
    texels: usize,
}

impl BitmapCache {
    /// The image at `path`, which becomes one of the sources of `scene`.
    pub fn read(&mut self, path: &Path, scene: &mut Description) -> Result<Arc<Bitmap>> {
        let identity = self.reserve(path)?;
        if let Some(bitmap) = self.by_path.get(&identity) {
            return Ok(bitmap.clone());
        }
        let bitmap = Arc::new(Bitmap::read(path)?);
        self.has_alpha.insert(Arc::as_ptr(&bitmap), bitmap.texels.iter().any(|texel| texel[ALPHA] < u8::MAX));
        self.by_path.insert(identity, bitmap.clone());
        scene.sources.push(path.to_owned());
        Ok(bitmap)
    }

    /// Counts the image at `path` towards the scene's texel limit, from its header alone. Returns its canonical path.
    pub fn reserve(&mut self, path: &Path) -> Result<PathBuf> {
        let identity = path.canonicalize().map_err(|cause| Error::read(path, cause))?;
        if self.reserved.insert(identity.clone()) {
            let counted = Bitmap::measure_file(path).and_then(|[width, height]| self.count(width * height));
            counted.map_err(|error| error.in_file(path))?;
        }
        Ok(identity)
    }

    /// Counts `texels` that are about to be made.
    pub fn count(&mut self, texels: usize) -> Result<()> {
        self.texels += texels;
        limits::check(self.texels, limits::SCENE_TEXELS, "texels in the scene's textures")
            .map_err(|error| error.with_fix("make the largest ones smaller"))
    }

    /// Whether any texel of a bitmap from [`Self::read`] is less than opaque.
    pub fn has_alpha(&self, bitmap: &Arc<Bitmap>) -> bool {
        self.has_alpha.get(&Arc::as_ptr(bitmap)) == Some(&true)
    }
}
