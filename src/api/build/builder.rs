//! Gathers the parts, and has the scene file's reader check and build them.

use super::parts::{Camera, Keys, Light, Material, Object, Sky};
use crate::error::{Error, Result};
use crate::import;
use crate::scene::Scene;
use std::collections::HashMap;
use std::path::PathBuf;
use toml::{Table, Value};

/// Builds a [`Scene`]. One with no camera is auto-framed, as a bare model is.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct SceneBuilder {
    camera: Option<Camera>,
    sky: Option<Sky>,
    views: Vec<Camera>,
    lights: Vec<Light>,
    materials: Vec<(String, Material)>,
    objects: Vec<Object>,
    folder: PathBuf,
}

impl SceneBuilder {
    /// An empty one.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the folder that paths are relative to, in place of the current one.
    pub fn folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), ..self }
    }

    /// Sets the camera.
    pub fn camera(self, camera: Camera) -> Self {
        Self { camera: Some(camera), ..self }
    }

    /// Sets the sky.
    pub fn sky(self, sky: Sky) -> Self {
        Self { sky: Some(sky), ..self }
    }

    /// Adds a named view.
    pub fn view(mut self, name: &str, camera: Camera) -> Self {
        self.views.push(camera.set("name", name));
        self
    }

    /// Adds a light.
    pub fn light(mut self, light: Light) -> Self {
        self.lights.push(light);
        self
    }

    /// Adds a material for objects to name.
    pub fn material(mut self, name: &str, material: Material) -> Self {
        self.materials.push((name.to_owned(), material));
        self
    }

    /// Adds an object.
    pub fn object(mut self, object: Object) -> Self {
        self.objects.push(object);
        self
    }

    /// Checks every part, and builds the BVH.
    pub fn build(self) -> Result<Scene> {
        let (mut tables, mut materials, mut meshes) = (Table::new(), Table::new(), HashMap::new());
        for (name, material) in self.materials {
            if materials.insert(name.clone(), material.keys.0?.into()).is_some() {
                return Err(Error::new(format!("two materials are called `{name}`")).with_fix("rename one"));
            }
        }
        tables.insert("material".to_owned(), materials.into());
        for (name, keys) in [("camera", self.camera.map(|it| it.keys)), ("sky", self.sky.map(|it| it.keys))] {
            tables.extend(keys.map(|keys| keys.0).transpose()?.map(|table| (name.to_owned(), table.into())));
        }
        let named = |(index, mut object): (usize, Object)| {
            let Some(mesh) = object.mesh.take() else { return object.keys };
            let name = format!("<arrays of object {index}>");
            meshes.insert(name.clone(), mesh.0);
            object.set("mesh", name).keys
        };
        let lists: [(&str, Vec<Keys>); 3] = [
            ("view", self.views.into_iter().map(|it| it.keys).collect()),
            ("light", self.lights.into_iter().map(|it| it.keys).collect()),
            ("object", self.objects.into_iter().enumerate().map(named).collect()),
        ];
        for (name, list) in lists {
            let list = list.into_iter().map(|keys| keys.0.map(Value::from)).collect::<Result<Vec<_>>>()?;
            tables.insert(name.to_owned(), list.into());
        }
        import::build(import::read_tables(&tables, meshes, &self.folder)?, None)
    }
}
