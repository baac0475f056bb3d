//! The state of reading one scene file. The sibling modules add a method for each kind of table.

use super::keys::{DensityKeys, Override};
use super::value::Vector;
use crate::error::{Error, ErrorKind, Result};
use crate::geometry::Mesh;
use crate::import::bitmaps::TextureFiles;
use crate::import::context::ImportContext;
use crate::import::deserializer::Spanned;
use crate::import::spectrum::ColorRole;
use crate::import::{parts, udim};
use crate::light::IesProfile;
use crate::material::{Density, Material};
use crate::scene::{Description, Object};
use crate::spectrum::Color;
use glam::DVec3;
use indexmap::IndexMap;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

/// Turns a file's tables into a description. A file or grid that is named twice is loaded once.
pub struct SceneReader<'a> {
    pub text: &'a str,
    pub folder: &'a Path,
    pub scene: Description,
    pub named_materials: IndexMap<&'a str, usize>,
    pub context: ImportContext,
    pub spectra: HashMap<(PathBuf, ColorRole), Color>,
    pub densities: HashMap<&'a DensityKeys, Arc<Density>>,
    pub ies_profiles: HashMap<PathBuf, Arc<IesProfile>>,
    pub shapes: ShapeCache,
    pub models: ModelCache<'a>,
}

impl<'a> SceneReader<'a> {
    pub fn new(text: &'a str, folder: &'a Path, context: ImportContext) -> Self {
        Self {
            text,
            folder,
            scene: Description::default(),
            named_materials: IndexMap::new(),
            context,
            spectra: HashMap::new(),
            densities: HashMap::new(),
            ies_profiles: HashMap::new(),
            shapes: ShapeCache::default(),
            models: ModelCache::default(),
        }
    }

    /// The `up` of something that faces along the unit vector `forward`.
    pub fn up(&self, stated: Option<&Spanned<Vector>>, forward: DVec3) -> Result<DVec3> {
        let serves = |up: DVec3| up.normalize_or_zero().cross(forward).length() > 1e-6;
        match stated {
            Some(up) if serves(up.vector()) => Ok(up.vector()),
            Some(up) => {
                let error = Error::new("`up` is zero, or lies along the direction that is faced");
                Err(self.at(up, error.with_fix("leave it out, or write `up = [0, 0, -1]` to face straight down")))
            }
            None => Ok(if serves(DVec3::Y) { DVec3::Y } else { DVec3::NEG_Z }),
        }
    }

    pub fn add_material(&mut self, material: Material) -> usize {
        self.scene.materials.push(material);
        self.scene.materials.len() - 1
    }

    /// Resolves `name`. A missing file is reported at the scene's line.
    pub fn file<T>(&self, name: &str, place: &Spanned<T>) -> Result<PathBuf> {
        let path = self.folder.join(name.replace('\\', "/"));
        if path.is_file() {
            return Ok(path);
        }
        let error = Error::of_kind(ErrorKind::NotFound, format!("there is no file `{}`", path.display()));
        Err(self.at(place, error.with_fix("give its path relative to the scene file")))
    }

    /// As [`Self::file`], or the UDIM tiles that `name` stands for.
    pub fn texture_files(&self, name: &Spanned<String>) -> Result<TextureFiles> {
        let tiles = udim::find(self.folder, name);
        if tiles.is_empty() { self.file(name, name).map(TextureFiles::Single) } else { Ok(TextureFiles::Tiles(tiles)) }
    }

    pub fn at<T>(&self, place: &Spanned<T>, error: Error) -> Error {
        error.at_offset(self.text, place.offset())
    }
}

pub fn either(first: &str, second: &str) -> Error {
    Error::new(format!("`{first}` and `{second}` are both given")).with_fix("keep one of them")
}

/// What all the built-in shapes of a scene share.
pub struct ShapeCache {
    pub quad: Arc<Mesh>,
    pub cube: Arc<Mesh>,
    pub default_material: Option<usize>,
}

impl Default for ShapeCache {
    fn default() -> Self {
        Self { quad: Arc::new(Mesh::quad()), cube: Arc::new(Mesh::cube()), default_material: None }
    }
}

/// A model, the scene's material that replaces its own, and its overrides.
pub type ModelVariant<'a> = (usize, Option<usize>, &'a BTreeMap<Spanned<String>, Override>);

/// The models that a scene has read, and their variants.
#[derive(Default)]
pub struct ModelCache<'a> {
    pub loaded: Vec<Rc<Description>>,
    pub by_path: HashMap<PathBuf, usize>,
    /// The scene's index of a model's material under an override, or as it is.
    pub materials: HashMap<(usize, usize, Option<&'a Override>), usize>,
    pub variants: HashMap<ModelVariant<'a>, Arc<[Object]>>,
    pub triangles: usize,
    pub merger: parts::MeshMerger,
}
