//! The scene's objects as real-time methods see them: meshes with one RGB transmittance at each point.

mod material;
mod mips;
mod object;
mod translucency;
mod volume;

pub use material::{MaterialSample, MipLevels, absorbance};
pub use mips::MipCache;
pub use object::{Caster, SPHERE};
pub use translucency::{Translucency, translucencies};
pub use volume::{SlicedVolume, intersect_box};
