//! The techniques that start at the lights: light tracing and merging, and the search that guides their photons.

mod gather;
mod importance;
mod light_tracer;
mod map;
mod merging;
mod search;
mod walk;

pub use gather::Importons;
pub use light_tracer::LightTracer;
pub use merging::{Merging, MergingRounds};
pub use search::{PhotonSearch, SearchResult};
pub use walk::{PhotonKind, PhotonTrial};
