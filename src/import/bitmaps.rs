//! The textures of a scene, each read once.

use crate::error::{Error, Result};
use crate::limits;
use crate::picture::Bitmap;
use crate::scene::Description;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The index of a texel's alpha.
pub const ALPHA: usize = 3;

#[derive(Default)]
pub struct Bitmaps {
    by_path: HashMap<PathBuf, Arc<Bitmap>>,
    has_alpha: HashMap<*const Bitmap, bool>,
    texels: usize,
}

impl Bitmaps {
    /// The image at `path`, which becomes one of the sources of `scene`.
    pub fn read(&mut self, path: &Path, scene: &mut Description) -> Result<Arc<Bitmap>> {
        let identity = path.canonicalize().map_err(|cause| Error::io("read", path, cause))?;
        if let Some(bitmap) = self.by_path.get(&identity) {
            return Ok(bitmap.clone());
        }
        let bitmap = self.keep(Bitmap::read(path)?).map_err(|error| error.in_file(path))?;
        self.has_alpha.insert(Arc::as_ptr(&bitmap), bitmap.texels.iter().any(|texel| texel[ALPHA] < u8::MAX));
        self.by_path.insert(identity, bitmap.clone());
        scene.sources.push(path.to_owned());
        Ok(bitmap)
    }

    /// Counts a bitmap towards the scene's limit.
    pub fn keep(&mut self, bitmap: Bitmap) -> Result<Arc<Bitmap>> {
        self.texels += bitmap.texels.len();
        if self.texels > limits::SCENE_TEXELS {
            let error = Error::new(format!("the scene's textures pass the limit of {} texels", limits::SCENE_TEXELS));
            return Err(error.with_fix("make the largest ones smaller"));
        }
        Ok(Arc::new(bitmap))
    }

    /// Whether any texel of a bitmap from [`Self::read`] is less than opaque.
    pub fn has_alpha(&self, bitmap: &Arc<Bitmap>) -> bool {
        self.has_alpha.get(&Arc::as_ptr(bitmap)) == Some(&true)
    }
}
