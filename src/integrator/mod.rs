//! The reference: a spectral integrator that combines path tracing, light tracing and photon merging by MIS.
//!
//! The three are techniques of vertex connection and merging (Georgiev et al. 2012; Hachisuka et al. 2012), less the
//! inner connections, for which both ends are guided instead (Vorba et al. 2014; Grittmann et al. 2018).

mod adaptive;
mod camera;
mod context;
mod emission;
mod guiding;
mod interaction;
mod mis;
mod path_state;
mod photon;
mod pilot;
mod pixel_stats;
mod probe;
mod reference;
mod sampler;
mod shading;
#[cfg(test)]
mod tests;

pub use context::Options;
pub use probe::straight_transmittance;
pub use reference::{Batch, REVISION, ReferenceIntegrator};
