//! `[[object]]`.

use super::keys::{ObjectKeys, ShapeName};
use super::reader::{SceneReader, either};
use super::value::{Scale, Vector};
use crate::animation::NodeMotion;
use crate::error::{Error, Result};
use crate::import::defaults::default_material;
use crate::import::deserializer::Spanned;
use crate::limits;
use crate::scene::{Object, Shape};
use glam::{DAffine3, DMat3, DVec3};
use std::sync::Arc;

impl<'a> SceneReader<'a> {
    pub(super) fn add_object(&mut self, keys: &'a Spanned<ObjectKeys>) -> Result<()> {
        let transform = self.transform(keys)?;
        let parts = match (keys.shape, &keys.mesh) {
            (Some(name), None) => Arc::from([self.shape(self.built_in(name), keys)?]),
            (None, Some(mesh)) => match self.context.meshes.get(&**mesh) {
                Some(mesh) => Arc::from([self.shape(("mesh", Shape::Mesh(mesh.clone())), keys)?]),
                None => self.place_model(mesh, keys, transform)?,
            },
            (Some(_), Some(mesh)) => return Err(self.at(mesh, either("shape", "mesh"))),
            (None, None) => {
                let error = Error::new("this object has neither a `shape` nor a `mesh`");
                return Err(self.at(keys, error.with_fix("add `shape = \"box\"`, or `mesh = \"model.glb\"`")));
            }
        };
        let objects = self.scene.objects.len() + parts.len();
        limits::check(objects, limits::OBJECTS, "objects and instances").map_err(|error| self.at(keys, error))?;
        let name: Option<Arc<str>> = keys.name.as_deref().map(Arc::from);
        self.scene.objects.extend(parts.iter().map(|part| Object {
            name: name.as_ref().unwrap_or(&part.name).clone(),
            transform: transform * part.transform,
            motion:
                (part.motion.as_deref()).map(|it| Arc::new(NodeMotion { outer: transform * it.outer, ..it.clone() })),
            priority: keys.priority.unwrap_or(part.priority),
            cast_shadows: keys.cast_shadows.unwrap_or(part.cast_shadows),
            camera_visible: keys.camera_visible.unwrap_or(part.camera_visible),
            ..part.clone()
        }));
        Ok(())
    }

    /// The scene's material `name`; `place` is where it was asked for.
    pub(super) fn named_material<T>(&self, name: &str, place: &Spanned<T>) -> Result<usize> {
        self.named_materials.get(name).copied().ok_or_else(|| {
            let error = Error::unknown("material", name, self.named_materials.keys().copied());
            let none = self.named_materials.is_empty();
            self.at(
                place,
                if none { error.with_fix(format!("define it in a `[material.{name}]` table")) } else { error },
            )
        })
    }

    fn built_in(&self, name: ShapeName) -> (&'static str, Shape) {
        match name {
            ShapeName::Quad => ("quad", Shape::Mesh(self.shapes.quad.clone())),
            ShapeName::Box => ("box", Shape::Mesh(self.shapes.cube.clone())),
            ShapeName::Sphere => ("sphere", Shape::Sphere),
        }
    }

    fn shape(&mut self, (name, shape): (&str, Shape), keys: &Spanned<ObjectKeys>) -> Result<Object> {
        if !keys.overrides.is_empty() || keys.lights.is_some() {
            return Err(self.at(keys, Error::new("`override` and `lights` are for a `mesh`, not a `shape`")));
        }
        let material = match (&keys.material, self.shapes.default_material) {
            (Some(name), _) => self.named_material(name, name)?,
            (None, Some(plain)) => plain,
            (None, None) => self.add_material(default_material("default")),
        };
        if keys.material.is_none() {
            self.shapes.default_material = Some(material);
        }
        Ok(Object { name: name.into(), ..Object::new(shape, material, DAffine3::IDENTITY) })
    }

    fn transform(&self, keys: &ObjectKeys) -> Result<DAffine3> {
        let mut scale = match keys.scale.as_deref() {
            Some(Scale::Uniform(factor)) => DVec3::splat(factor.0),
            Some(Scale::PerAxis(factors)) => factors.vector(),
            None => DVec3::ONE,
        };
        // A quad has no height to scale, and people write 0 for it.
        if keys.shape == Some(ShapeName::Quad) && scale.y == 0.0 {
            scale.y = 1.0;
        }
        if let Some(stated) = &keys.scale
            && scale.abs().min_element() < 1e-12
        {
            let error = Error::new("a scale of 0 leaves nothing of the object");
            return Err(self.at(stated, error.with_fix("write 1 for an axis that should stay as it is")));
        }
        let [x, y, z] = keys.rotate.map_or([0.0; 3], Vector::numbers).map(f64::to_radians);
        let rotation = DMat3::from_rotation_z(z) * DMat3::from_rotation_y(y) * DMat3::from_rotation_x(x);
        let position = keys.position.map_or(DVec3::ZERO, Vector::vector);
        Ok(DAffine3::from_mat3_translation(rotation * DMat3::from_diagonal(scale), position))
    }
}
