//! Engine presets: what each engine does by default once shadows are switched on.

mod from_source;
mod models;
mod picks;
mod presets;
mod profile;
mod runnable;
mod stock;

pub use picks::{PICK_KEYS, pick_key};
pub use presets::{ENGINES, PRESET_REVISION};
pub use profile::EngineProfile;
