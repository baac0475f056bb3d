//! The textures of a scene, each read once.

use super::locate::locate;
use super::options::ImportOptions;
use super::udim;
use crate::error::{Error, Result};
use crate::images::{Bitmap, Texture};
use crate::limits;
use crate::scene::Description;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use xxhash_rust::xxh3::{xxh3_128, xxh3_128_with_seed};

/// The index of a texel's alpha.
pub const ALPHA: usize = 3;
/// Green stands for a texel's grey, since it carries most of the luminance.
pub const GREY: usize = 1;

/// The file of a texture, or those of its UDIM tiles.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum TextureFiles {
    Single(PathBuf),
    Tiles(Vec<(usize, PathBuf)>),
}

impl TextureFiles {
    /// What a model in `folder` means by `name`.
    pub fn find(folder: &Path, name: &str) -> Option<Self> {
        let tiles = || Some(udim::find(folder, name)).filter(|tiles| !tiles.is_empty());
        locate(folder, name).map(Self::Single).or_else(|| tiles().map(Self::Tiles))
    }

    /// As [`Self::find`], of the first of `names` that the file `model` has, and then in the folders that asset packs use.
    /// OBJ and glTF do not search so far, since a texture that was newly found would change a scene's hash.
    #[cfg(any(feature = "fbx", feature = "usd"))]
    pub fn search(model: &Path, names: &[&str]) -> Option<Self> {
        let (folder, written) = (model.parent()?, names.iter().map(|name| name.to_string()));
        let elsewhere = names.iter().flat_map(|name| super::locate::pack_layouts(model, name));
        written.chain(elsewhere).find_map(|name| Self::find(folder, &name))
    }

    pub fn paths(&self) -> Vec<&Path> {
        match self {
            Self::Single(path) => vec![path],
            Self::Tiles(tiles) => tiles.iter().map(|(_, path)| &**path).collect(),
        }
    }
}

#[derive(Default)]
pub struct BitmapCache {
    pub options: ImportOptions,
    by_path: HashMap<PathBuf, Arc<Bitmap>>,
    /// Embedded images and atlases, by a hash of what they were made from.
    by_content: HashMap<u128, Arc<Bitmap>>,
    /// The least and the greatest alpha, by a bitmap's address.
    alphas: HashMap<usize, [u8; 2]>,
    reserved: HashSet<PathBuf>,
    texels: usize,
}

impl BitmapCache {
    pub fn new(options: ImportOptions) -> Self {
        Self { options, ..Self::default() }
    }

    /// The image at `path`, which becomes one of the sources of `scene`.
    pub fn read(&mut self, path: &Path, scene: &mut Description) -> Result<Arc<Bitmap>> {
        let identity = self.reserve(path)?;
        if let Some(bitmap) = self.by_path.get(&identity) {
            return Ok(bitmap.clone());
        }
        let bitmap = self.keep(Bitmap::read(path)?);
        self.by_path.insert(identity, bitmap.clone());
        scene.sources.push(path.to_owned());
        Ok(bitmap)
    }

    /// The image that a model holds as `bytes`, under `name`.
    pub fn embedded(&mut self, bytes: &[u8], name: &str) -> Result<Arc<Bitmap>> {
        self.made(xxh3_128(bytes), |cache| {
            cache.count(Bitmap::measure(bytes, name.as_ref())?.iter().product())?;
            Bitmap::decode(bytes, name.as_ref())
        })
        .map_err(|error| error.within(format_args!("the texture `{name}`")))
    }

    /// A texture with the default sampler. Its transform must stay the last one that is applied.
    pub fn texture(&mut self, files: &TextureFiles, srgb: bool, scene: &mut Description) -> Result<Texture> {
        match files {
            TextureFiles::Single(path) => Ok(Texture::new(self.read(path, scene)?, srgb)),
            TextureFiles::Tiles(tiles) => {
                tiles.iter().try_for_each(|(_, path)| self.reserve(path).map(drop))?;
                let tiles = tiles.iter().map(|(number, path)| Ok((*number, self.read(path, scene)?)));
                let tiles = tiles.collect::<Result<Vec<_>>>()?;
                self.tiled(&tiles, srgb)
            }
        }
    }

    /// As [`Self::texture`], of UDIM tiles that this cache has read.
    pub fn tiled(&mut self, tiles: &[(usize, Arc<Bitmap>)], srgb: bool) -> Result<Texture> {
        let (counts, size) = udim::layout(tiles);
        let key: Vec<usize> = tiles.iter().flat_map(|(number, tile)| [*number, Arc::as_ptr(tile).addr()]).collect();
        let atlas = self.made(xxh3_128(bytemuck::cast_slice(&key)), |cache| {
            cache.count(counts.iter().chain(&size).product()).map(|()| udim::atlas(tiles))
        })?;
        Ok(Texture { transform: udim::to_atlas(counts), ..Texture::new(atlas, srgb) })
    }

    /// A bitmap of this cache after a `change`. The same `parameters` must mean the same `change`.
    pub fn derived(
        &mut self,
        source: &Arc<Bitmap>,
        parameters: &[f32],
        change: impl Fn(&Bitmap) -> Bitmap,
    ) -> Result<Arc<Bitmap>> {
        let key = xxh3_128_with_seed(bytemuck::cast_slice(parameters), Arc::as_ptr(source).addr() as u64);
        self.made(key, |cache| cache.count(source.texels.len()).map(|()| change(source)))
    }

    fn made(&mut self, key: u128, make: impl FnOnce(&mut Self) -> Result<Bitmap>) -> Result<Arc<Bitmap>> {
        if !self.by_content.contains_key(&key) {
            let bitmap = make(self).map(|bitmap| self.keep(bitmap))?;
            self.by_content.insert(key, bitmap);
        }
        Ok(self.by_content[&key].clone())
    }

    fn keep(&mut self, bitmap: Bitmap) -> Arc<Bitmap> {
        let alphas =
            bitmap.texels.iter().fold([u8::MAX, 0], |[least, most], it| [least.min(it[ALPHA]), most.max(it[ALPHA])]);
        let bitmap = Arc::new(self.options.kept(bitmap));
        self.alphas.insert(Arc::as_ptr(&bitmap).addr(), alphas);
        bitmap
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

    /// Whether a bitmap of this cache has an alpha that may be opacity: below 1 somewhere, and not [blank](Self::is_blank).
    pub fn has_alpha(&self, bitmap: &Arc<Bitmap>) -> bool {
        self.alphas.get(&Arc::as_ptr(bitmap).addr()).is_some_and(|&[least, _]| least < u8::MAX)
            && !self.is_blank(bitmap)
    }

    /// Whether its alpha is 0 everywhere, as a 32-bit TGA's or BMP's is when nothing was painted in it.
    pub fn is_blank(&self, bitmap: &Arc<Bitmap>) -> bool {
        self.options.reads_all_textures && self.alphas.get(&Arc::as_ptr(bitmap).addr()) == Some(&[0, 0])
    }
}
