//! `mesh = …`: a model file's parts, in the materials that the scene gives them.

use super::keys::{ObjectKeys, Override};
use super::reader::{ModelVariant, SceneReader};
use crate::camera::Camera;
use crate::error::{Error, Result};
use crate::import::deserializer::Spanned;
use crate::import::model::{blending_warning, read_model};
use crate::import::{material_sampling, stained_glass};
use crate::light::Light;
use crate::limits;
use crate::material::Material;
use crate::scene::{Description, NamedView, Object};
use glam::DAffine3;
use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Arc;

impl<'a> SceneReader<'a> {
    /// The model's parts, in its own space. Its lights, if they are wanted, go into the scene.
    pub(super) fn place_model(
        &mut self,
        mesh: &Spanned<String>,
        keys: &'a ObjectKeys,
        transform: DAffine3,
    ) -> Result<Arc<[Object]>> {
        let known = self.models.loaded.len();
        let index = self.model(mesh, keys)?;
        let is_new = index == known;
        let model = self.models.loaded[index].clone();
        if let Some(wanted) = keys.lights.as_ref().filter(|wanted| ***wanted) {
            let lights = self.scene.lights.len() + model.lights.len();
            limits::check(lights, limits::LIGHTS, "lights").map_err(|error| self.at(wanted, error))?;
            let motion = |light: &Light| light.motion.as_ref().map(|motion| motion.transformed(transform));
            self.scene
                .lights
                .extend(model.lights.iter().map(|it| Light { motion: motion(it), ..it.transformed(transform) }));
        }
        if is_new {
            self.add_model_views(&model, transform);
        }
        let replacement = keys.material.as_ref().map(|name| self.named_material(name, name)).transpose()?;
        let variant = (index, replacement, &keys.overrides);
        if let Some(parts) = self.models.variants.get(&variant) {
            return Ok(parts.clone());
        }
        let parts: Arc<[Object]> = self.assign_materials(&model, variant, mesh)?.into();
        self.models.variants.insert(variant, parts.clone());
        Ok(parts)
    }

    /// The model's cameras, where it is first placed. They take the image's size and exposure from `[camera]`.
    fn add_model_views(&mut self, model: &Description, transform: DAffine3) {
        let taken: HashSet<String> = self.scene.views.iter().map(|view| view.name.clone()).collect();
        for view in model.views.iter().filter(|view| !taken.contains(&view.name)) {
            let Camera { size, exposure, .. } = self.scene.camera.unwrap_or(view.camera);
            let camera = Camera { size, exposure, ..view.camera.transformed(transform) };
            let motion = view.motion.as_ref().map(|motion| motion.transformed(transform));
            self.scene.views.push(NamedView { camera, motion, ..view.clone() });
        }
    }

    fn model(&mut self, mesh: &Spanned<String>, keys: &ObjectKeys) -> Result<usize> {
        let path = self.file(mesh, mesh)?;
        let identity = path.canonicalize().map_err(|cause| Error::read(&path, cause))?;
        if let Some(&index) = self.models.by_path.get(&identity) {
            return Ok(index);
        }
        let mut model = read_model(&path, &mut self.context)?;
        let mut seen = HashSet::new();
        let stored = model.objects.iter().filter_map(Object::mesh).filter(|mesh| seen.insert(Arc::as_ptr(mesh)));
        self.models.triangles += stored.map(|mesh| mesh.triangles.len()).sum::<usize>();
        limits::check(self.models.triangles, limits::TRIANGLES, "triangles").map_err(|error| self.at(mesh, error))?;
        let about = |remark: String| format!("{}: {remark}", **mesh);
        if !model.lights.is_empty() && keys.lights.is_none() {
            model.notes.push("its lights are left out; `lights = true` on the object brings them".into());
        }
        self.scene.notes.extend(model.notes.drain(..).map(about));
        self.scene.warnings.extend(model.warnings.drain(..).map(about));
        self.scene.sources.append(&mut model.sources);
        self.scene.animations.append(&mut model.animations);
        self.models.by_path.insert(identity, self.models.loaded.len());
        self.models.loaded.push(Rc::new(model));
        Ok(self.models.loaded.len() - 1)
    }

    /// The model's parts with the scene's materials in place of its own.
    fn assign_materials(&mut self, model: &Description, variant: ModelVariant<'a>, mesh: &str) -> Result<Vec<Object>> {
        let names = || model.materials.iter().map(|material| material.name.as_str());
        if let Some(stray) = variant.2.keys().find(|name| !names().any(|known| known == ***name)) {
            return Err(self.at(stray, Error::unknown(&format!("material of {mesh}:"), stray, names())));
        }
        if variant.1.is_none() {
            self.warn_of_blending(model, variant, mesh);
        }
        let to_be_glass = |name: &str| {
            override_of(name, variant).and_then(Override::changes).is_some_and(|keys| keys.alpha_as_glass == Some(true))
        };
        let sorted = stained_glass::without_vertex_alpha(model, to_be_glass);
        let model = sorted.as_ref().unwrap_or(model);
        let mut objects = Vec::with_capacity(model.objects.len());
        for part in &model.objects {
            let mut part = part.clone();
            match self.replacement(&model.materials[part.material].name, variant)? {
                Some(mut material) => {
                    // A volume's grid is its shape, so it stays whatever the material.
                    let (grid, other) = (&model.materials[part.material].density, &self.scene.materials[material]);
                    if grid.is_some() && other.density.is_none() {
                        material = self.add_material(Material { density: grid.clone(), ..other.clone() });
                    }
                    (part.material, part.shape) = (material, self.models.merger.without_colors(&part.shape));
                }
                None => part.material = self.own_material(model, part.material, variant)?,
            }
            objects.push(part);
        }
        Ok(self.models.merger.join_solids(objects, &self.scene.materials))
    }

    /// Warns once of each material that looks like stained glass or a solid, is blended, and is used as it is.
    fn warn_of_blending(&mut self, model: &Description, variant: ModelVariant<'a>, mesh: &str) {
        for (index, (own, meshes)) in
            model.materials.iter().zip(material_sampling::meshes_by_material(model)).enumerate()
        {
            let is_new = !self.models.materials.contains_key(&(variant.0, index, None));
            if is_new && override_of(&own.name, variant).is_none() {
                self.scene.warnings.extend(stained_glass::mesh_warning(own, &meshes, mesh));
                self.scene.warnings.extend(blending_warning(own).map(|warning| format!("{mesh}: {warning}")));
            }
        }
    }

    /// The scene's material that takes the place of the model's material `name`, if one does.
    fn replacement(&self, name: &str, (_, whole, overrides): ModelVariant<'a>) -> Result<Option<usize>> {
        match overrides.iter().find(|(key, _)| ***key == name) {
            Some((place, Override::Replace(other))) => self.named_material(other, place).map(Some),
            Some((_, Override::Change(_))) => Ok(None),
            None => Ok(whole),
        }
    }

    /// The scene's index of the model's own material `index`, after any changes.
    fn own_material(&mut self, model: &Description, index: usize, variant: ModelVariant<'a>) -> Result<usize> {
        let own = &model.materials[index];
        let change = override_of(&own.name, variant);
        let key = (variant.0, index, change);
        if let Some(&known) = self.models.materials.get(&key) {
            return Ok(known);
        }
        let material =
            if let Some(Override::Change(keys)) = change { self.material(own.clone(), keys)? } else { own.clone() };
        let added = self.add_material(material);
        self.models.materials.insert(key, added);
        Ok(added)
    }
}

fn override_of<'a>(name: &str, (_, _, overrides): ModelVariant<'a>) -> Option<&'a Override> {
    overrides.iter().find(|(key, _)| ***key == name).map(|(_, change)| change)
}
