//! Names what is wrong with a shadow pass, pixel by pixel, from the reference and the receivers' geometry.
//! It needs only the image, so it serves captures too. `docs/metrics.md` gives the definitions.

mod classify;
mod edges;
mod passes;
mod sightlines;

pub use classify::{Artefact, ArtefactMap, Artefacts};
pub use passes::Passes;
pub use sightlines::{SightlineCache, incidence};
