//! Where photons are emitted: from each light toward each cluster of objects that can scatter them, under a learned guide.

mod domains;
mod guide;
mod targets;

pub use domains::{EmissionDomains, EmittedRay, LightId, Origin};
pub use guide::{EmissionGuide, EmissionSample, effective_count};
pub use targets::{NO_TARGET, PhotonTarget};
