//! Each engine's own fit, bias and filter, as its source has them. `docs/engines.md` says how near each is to its engine.

pub mod babylon;
pub mod bevy;
pub mod filament;
mod filters;
mod frame;
pub mod godot;
pub mod playcanvas;
pub mod threejs;
