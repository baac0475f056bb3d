//! The tables of a scene file, with a typed setter for each common key.

use super::mesh::Mesh;
use crate::error::{Error, Result};
use serde::Serialize;
use toml::{Table, Value};

/// Keeps the first failure, so that setters can be chained.
#[derive(Debug, Clone)]
pub(super) struct Keys(pub Result<Table>);

impl Default for Keys {
    fn default() -> Self {
        Self(Ok(Table::new()))
    }
}

impl Keys {
    fn set(&mut self, key: &str, value: impl Serialize) {
        match (&mut self.0, Value::try_from(value)) {
            (Ok(table), Ok(value)) => drop(table.insert(key.to_owned(), value)),
            (Ok(_), Err(cause)) => self.0 = Err(Error::new(format!("`{key}` cannot take this value: {cause}"))),
            (Err(_), _) => {}
        }
    }
}

macro_rules! part {
    ($(#[$doc:meta])* $name:ident $({ $field:ident: $kept:ty })?; $($key:ident: $type:ty),*) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Default)]
        #[must_use]
        pub struct $name {
            pub(super) keys: Keys,
            $(pub(super) $field: $kept,)?
        }

        impl $name {
            /// Sets any key of its table. [`SceneBuilder::build`](super::SceneBuilder::build) checks it.
            pub fn set(mut self, key: &str, value: impl Serialize) -> Self {
                self.keys.set(key, value);
                self
            }

            $(
                #[doc = concat!("Sets `", stringify!($key), "`.")]
                pub fn $key(self, $key: $type) -> Self {
                    self.set(stringify!($key), $key)
                }
            )*
        }
    };
}

part! {
    /// `[camera]`, or a `[[view]]`.
    Camera; up: [f64; 3], fov: f64, ortho_height: f64, size: [usize; 2], exposure: f64
}
part! {
    /// A `[[light]]`.
    Light; color: [f64; 3], intensity: f64, angle: f64, radius: f64, inner_angle: f64, outer_angle: f64, range: f64,
    cast_shadows: bool
}
part! {
    /// A `[material.NAME]`.
    Material; color: [f64; 3], texture: &str, alpha: f64, alpha_cutoff: f64, transmission: f64, thin: bool, ior: f64,
    roughness: f64
}
part! {
    /// An `[[object]]`.
    Object { mesh: Option<Mesh> }; name: &str, material: &str, scale: [f64; 3], rotate: [f64; 3], position: [f64; 3],
    cast_shadows: bool, camera_visible: bool
}
part! {
    /// `[sky]`.
    Sky; color: [f64; 3], intensity: f64, map: &str
}

impl Camera {
    /// One at `position` that faces `look_at`.
    pub fn new(position: [f64; 3], look_at: [f64; 3]) -> Self {
        Self::default().set("position", position).set("look_at", look_at)
    }
}

impl Light {
    /// A sun whose light travels along `direction`.
    pub fn sun(direction: [f64; 3]) -> Self {
        Self::default().set("type", "sun").set("direction", direction)
    }

    /// A point light.
    pub fn point(position: [f64; 3]) -> Self {
        Self::default().set("type", "point").set("position", position)
    }

    /// A spot light.
    pub fn spot(position: [f64; 3], direction: [f64; 3]) -> Self {
        Self::point(position).set("type", "spot").set("direction", direction)
    }

    /// A rect light, with its width and height.
    pub fn rect(position: [f64; 3], direction: [f64; 3], size: [f64; 2]) -> Self {
        Self::spot(position, direction).set("type", "rect").set("size", size)
    }
}

impl Material {
    /// An opaque white one.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Object {
    /// The unit square in the XZ plane.
    pub fn quad() -> Self {
        Self::default().set("shape", "quad")
    }

    /// The unit cube.
    pub fn cube() -> Self {
        Self::default().set("shape", "box")
    }

    /// The sphere of diameter 1.
    pub fn sphere() -> Self {
        Self::default().set("shape", "sphere")
    }

    /// An instance of `mesh`.
    pub fn mesh(mesh: &Mesh) -> Self {
        Self { mesh: Some(mesh.clone()), ..Self::default() }
    }

    /// The model in the file at `path`.
    pub fn model(path: &str) -> Self {
        Self::default().set("mesh", path)
    }
}
