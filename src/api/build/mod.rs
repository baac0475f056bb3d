//! Scenes from code. Each part takes the keys, units and defaults of its table in a scene file.
//!
//! ```
//! use shadowref::build::{Light, Material, Object, SceneBuilder};
//!
//! let scene = SceneBuilder::new()
//!     .light(Light::sun([1.0, -2.0, 0.0]))
//!     .material("flint", Material::new().transmission(1.0).thin(false).set("abbe", 30))
//!     .object(Object::sphere().material("flint"))
//!     .build()?;
//! # Ok::<(), shadowref::Error>(())
//! ```

mod builder;
mod mesh;
mod parts;

pub use builder::SceneBuilder;
pub use mesh::Mesh;
pub use parts::{Camera, Light, Material, Object, Sky};
