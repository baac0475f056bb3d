//! Wavefront OBJ and MTL.

mod clean;
mod geometry;
mod material;
mod mtl;
mod parse;
mod statement;
#[cfg(test)]
mod tests;

use super::context::ImportContext;
use super::defaults::default_material;
use super::locate::{library_names, locate};
use crate::error::{Result, listed};
use crate::geometry::Mesh;
use crate::material::Material;
use crate::scene::{Description, Object, Shape};
use crate::spectrum::Color;
use crate::{files, limits};
use clean::ObjLayout;
use glam::DAffine3;
use material::{MtlConverter, reserve_textures};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub fn read(path: &Path, context: &mut ImportContext) -> Result<Description> {
    from_text(&files::text_of(&files::read(path, limits::OBJ_FILE)?), path, context)
        .map_err(|error| error.in_file(path))
}

/// The model whose text is `text`, as if it were the file at `path`.
fn from_text(text: &str, path: &Path, context: &mut ImportContext) -> Result<Description> {
    let ImportContext { options, bitmaps, .. } = context;
    let (layout, blocks) = parse::parse(text, options.obj_block_faces)?;
    let geometry = geometry::geometry(&layout, &blocks);
    drop(blocks);
    let mut scene = Description { sources: vec![path.to_owned()], notes: geometry.notes, ..Description::default() };
    let library = MaterialLibrary::read(&layout, path, &mut scene)?;
    let name: Arc<str> = path.file_stem().unwrap_or_default().to_string_lossy().into();
    let entry_of = |material: &Option<usize>| {
        let (entry, file) = library.find(&layout.materials[(*material)?])?;
        Some((entry, [folder_of(file), folder_of(path)]))
    };
    for (wanted, mesh) in &geometry.meshes {
        entry_of(wanted).map(|(entry, folders)| reserve_textures(entry, mesh, folders, bitmaps)).transpose()?;
    }
    let (mut undefined, mut ignored) = (Vec::new(), layout.ignored.clone());
    if ignored.contains("surf") {
        scene.warnings.push("its free-form surfaces are left out; export them as polygons".to_owned());
    }
    for (wanted, mesh) in geometry.meshes {
        let material = if let Some((entry, folders)) = entry_of(&wanted) {
            ignored.extend(entry.ignored.iter().cloned());
            MtlConverter { entry, mesh: &mesh, folders, bitmaps, scene: &mut scene }.material()?
        } else {
            let name = wanted.map(|index| layout.materials[index].as_str());
            undefined.extend(name);
            fallback_material(name, &mesh)
        };
        let placed = DAffine3::from_translation(geometry.origin);
        let object = Object::new(Shape::Mesh(Arc::new(mesh)), scene.materials.len(), placed);
        scene.objects.push(Object { name: name.clone(), has_single_sided_faces: true, ..object });
        scene.materials.push(material);
    }
    scene.warnings.dedup();
    if !undefined.is_empty() {
        scene.warnings.push(format!("no material library defines {}; opaque grey stands in", listed(undefined)));
    }
    if !ignored.is_empty() {
        scene.notes.push(format!("these statements are ignored: {}", listed(ignored)));
    }
    Ok(scene)
}

fn fallback_material(name: Option<&str>, mesh: &Mesh) -> Material {
    let mut material = default_material(name.unwrap_or("default"));
    if !mesh.colors.is_empty() {
        material.color.color = Color::WHITE;
    }
    material
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

/// The entries of all a model's MTL files. As the format has it, the first of a name counts.
#[derive(Default)]
struct MaterialLibrary {
    entries: Vec<(mtl::MtlEntry, Arc<Path>)>,
    by_name: HashMap<String, usize>,
    by_lower_case: HashMap<String, usize>,
}

impl MaterialLibrary {
    fn read(layout: &ObjLayout, model: &Path, scene: &mut Description) -> Result<Self> {
        let mut library = Self::default();
        for path in library_paths(layout, model, scene) {
            let entries =
                mtl::parse(&files::read_text(&path, limits::MTL_FILE)?).map_err(|error| error.in_file(&path))?;
            let file: Arc<Path> = path.as_path().into();
            for entry in entries {
                library.by_name.entry(entry.name.clone()).or_insert(library.entries.len());
                library.by_lower_case.entry(entry.name.to_lowercase()).or_insert(library.entries.len());
                library.entries.push((entry, file.clone()));
            }
            scene.sources.push(path);
        }
        Ok(library)
    }

    fn find(&self, name: &str) -> Option<&(mtl::MtlEntry, Arc<Path>)> {
        self.entries.get(*self.by_name.get(name).or_else(|| self.by_lower_case.get(&name.to_lowercase()))?)
    }
}

/// The libraries that exist, each once. If there are none, the one named like the model, since files get renamed.
fn library_paths(layout: &ObjLayout, model: &Path, scene: &mut Description) -> Vec<PathBuf> {
    let folder = folder_of(model);
    let (mut paths, mut missing, mut found) = (Vec::new(), Vec::new(), HashSet::new());
    for name in layout.libraries.iter().flat_map(|line| library_names(folder, line)) {
        match locate(folder, &name) {
            Some(path) if found.insert(path.canonicalize().ok()) => paths.push(path),
            Some(_) => {}
            None => missing.push(name),
        }
    }
    if !missing.is_empty() {
        scene.warnings.push(format!("no material library was found at {}", listed(missing)));
    }
    if paths.is_empty() && layout.blocks.iter().any(|(_, group)| group.material.is_some()) {
        let namesake = format!("{}.mtl", model.file_stem().unwrap_or_default().to_string_lossy());
        paths.extend(locate(folder, &namesake));
        scene
            .notes
            .extend(paths.first().map(|_| format!("materials are taken from `{namesake}`, which lies beside it")));
    }
    paths
}
