//! Images and samplers. Each image is decoded once, and only if a material in the scene uses it.

use super::diagnostics::Diagnostics;
use super::file::GltfFile;
use super::schema::material::{ImageDef, Material, Sampler, TextureUse};
use super::schema::{Index, Root};
use super::uri::{self, Resource};
use crate::error::{Error, Result};
use crate::images::{Bitmap, MinFilter, Texture, Wrap};
use crate::import::budget::DecodeBudget;
use crate::import::options::ImportOptions;
use crate::{files, limits, parallel};
use glam::{Affine2, Vec2};
use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

const NEAREST: Index = Index(9728);

pub struct TextureCache<'a> {
    root: &'a Root,
    options: ImportOptions,
    /// Each with the least alpha of its texels.
    bitmaps: HashMap<&'a ImageDef, (Arc<Bitmap>, u8)>,
    /// By the address of a bitmap and the bits of a glossiness factor.
    roughness_maps: RefCell<HashMap<(*const Bitmap, u32), Arc<Bitmap>>>,
    budget: &'a DecodeBudget,
    pub files: Vec<PathBuf>,
}

/// An image as it is stored.
struct EncodedImage<'a> {
    image: &'a ImageDef,
    number: usize,
    bytes: Cow<'a, [u8]>,
    path: Option<PathBuf>,
}

impl<'a> TextureCache<'a> {
    pub fn load(
        file: &'a GltfFile,
        materials: &[&Material],
        budget: &'a DecodeBudget,
        diagnostics: &mut Diagnostics,
    ) -> Result<Self> {
        let (mut encoded, mut seen) = (Vec::new(), HashSet::new());
        let (mut by_file, options) = (HashSet::new(), file.options);
        for used in materials.iter().flat_map(|material| material.textures()) {
            let Some(number) = used.index.of(&file.root.textures, "texture")?.image(options) else {
                diagnostics.warn(format!(
                    "texture {} has no PNG, JPEG, WebP, KTX2 or DDS image, and is left out",
                    used.index.0
                ));
                continue;
            };
            let image = number.of(&file.root.images, "image")?;
            if !seen.insert(image) {
                continue;
            }
            let found = EncodedImage::find(file, image, number.0, diagnostics);
            let Some(found) = found.map_err(|error| error.within(format!("image {}", number.0)))? else { continue };
            if found.path.as_ref().is_some_and(|path| by_file.insert(path.canonicalize().ok())) {
                budget.credit(found.bytes.len() as u64);
            }
            budget.spend(found.bytes.len() as u64 + 4 * found.texels()?)?;
            encoded.push(found);
        }
        let decoded = parallel::map(&encoded, |image| image.decode(options));
        let bitmaps = encoded.iter().zip(decoded).map(|(source, bitmap)| Ok((source.image, bitmap?)));
        let bitmaps = bitmaps.collect::<Result<_>>()?;
        let files = encoded.into_iter().filter_map(|source| source.path).collect();
        Ok(Self { root: file.root, options, bitmaps, roughness_maps: RefCell::default(), budget, files })
    }

    /// A grey bitmap of 1 − `factor` × the alpha of `glossiness`.
    pub fn roughness_from_glossiness(&self, glossiness: &Arc<Bitmap>, factor: f32) -> Result<Arc<Bitmap>> {
        let key = (Arc::as_ptr(glossiness), factor.to_bits());
        if let Some(made) = self.roughness_maps.borrow().get(&key) {
            return Ok(made.clone());
        }
        self.budget.spend(4 * glossiness.texels.len() as u64)?;
        let rough = |index: usize| [(255.5 - factor * f32::from(glossiness.texels[index][3])) as u8; 4];
        let made = Arc::new(Bitmap {
            texels: parallel::tabulate(glossiness.texels.len(), rough),
            precise: None,
            ..**glossiness
        });
        self.roughness_maps.borrow_mut().insert(key, made.clone());
        Ok(made)
    }

    /// The texture of `used` on the mesh's set `uv_set`, and its least alpha. `None` if its image is absent.
    pub fn get(&self, used: &TextureUse, uv_set: usize, srgb: bool) -> Result<Option<(Texture, u8)>> {
        let texture = used.index.of(&self.root.textures, "texture")?;
        let image = texture.image(self.options).map(|image| image.of(&self.root.images, "image")).transpose()?;
        let Some((bitmap, least_alpha)) = image.and_then(|image| self.bitmaps.get(image)) else { return Ok(None) };
        let sampler = texture.sampler.map(|sampler| sampler.of(&self.root.samplers, "sampler")).transpose()?;
        let Sampler { mag_filter, min_filter, wrap_s, wrap_t } = sampler.copied().unwrap_or_default();
        let placed = &used.extensions.transform;
        // With v pointing down, glTF's anticlockwise turn of the coordinates is a negative angle.
        let scale = placed.scale.map_or(Vec2::ONE, Vec2::from);
        let transform = Affine2::from_scale_angle_translation(scale, -placed.rotation, placed.offset.into());
        if !transform.is_finite() {
            return Err(Error::new("a texture's transform is infinite"));
        }
        let (wrap, nearest) = ([wrap(wrap_s)?, wrap(wrap_t)?], mag_filter == Some(NEAREST));
        let min_filter = min_filter.and_then(|code| MinFilter::new(code.0));
        Ok(Some((
            Texture { uv_set, transform, wrap, nearest, min_filter, ..Texture::new(bitmap.clone(), srgb) },
            *least_alpha,
        )))
    }
}

fn wrap(code: Option<Index>) -> Result<Wrap> {
    match code {
        None | Some(Index(10497)) => Ok(Wrap::Repeat),
        Some(Index(33071)) => Ok(Wrap::Clamp),
        Some(Index(33648)) => Ok(Wrap::Mirror),
        Some(Index(code)) => Err(Error::new(format!("{code} is not a wrap mode"))),
    }
}

impl<'a> EncodedImage<'a> {
    fn find(
        file: &'a GltfFile,
        image: &'a ImageDef,
        number: usize,
        diagnostics: &mut Diagnostics,
    ) -> Result<Option<Self>> {
        let (bytes, path) = match (image.buffer_view, &image.uri) {
            (Some(view), _) => (file.buffers.view(view)?.0.into(), None),
            (None, Some(uri)) => match uri::resolve(uri, file.folder)? {
                Resource::Data(bytes) => (bytes.into(), None),
                Resource::File(path) if path.exists() => (files::read(&path, limits::GLTF_BYTES)?.into(), Some(path)),
                Resource::File(path) => {
                    diagnostics
                        .warn(format!("the texture {} is missing, and is taken as opaque white", path.display()));
                    return Ok(None);
                }
            },
            (None, None) => return Err(Error::new("it has neither `uri` nor `bufferView`")),
        };
        Ok(Some(Self { image, number, bytes, path }))
    }

    /// The texel count, from the header.
    fn texels(&self) -> Result<u64> {
        let [width, height] = Bitmap::measure(&self.bytes, "".as_ref()).map_err(|error| self.locate_error(error))?;
        Ok(width as u64 * height as u64)
    }

    fn decode(&self, options: ImportOptions) -> Result<(Arc<Bitmap>, u8)> {
        let bitmap = options.kept(Bitmap::decode(&self.bytes, "".as_ref()).map_err(|error| self.locate_error(error))?);
        let least_alpha = bitmap.texels.iter().fold(u8::MAX, |least, texel| least.min(texel[3]));
        Ok((Arc::new(bitmap), least_alpha))
    }

    fn locate_error(&self, error: Error) -> Error {
        match &self.path {
            Some(path) => error.in_file(path),
            None => error.within(format!("image {}", self.number)),
        }
    }
}
