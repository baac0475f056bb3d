//! The public API: a thin layer that lets everything beneath it change.

pub mod build;
mod image;
mod method;
mod reference;
mod scene;
mod settings;

pub use method::Method;
pub use reference::Reference;
pub use scene::Rendering;
pub use settings::Settings;
