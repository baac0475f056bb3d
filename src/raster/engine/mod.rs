//! Engine presets: what each engine does by default once shadows are switched on.

mod picks;
mod presets;
mod profile;

pub use picks::{PICK_KEYS, pick_key};
pub use presets::ENGINES;
pub use profile::EngineProfile;
