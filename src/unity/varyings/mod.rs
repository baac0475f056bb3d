//! Counts the interpolator slots of a Unity shader's varyings, and packs them into the fewest.
//!
//! `token`, `shaderlab` and `program` read the files, which `project` finds, after a `preamble`; `outliner` keeps the
//! declarations that can affect a struct, as an `outline`; `selection` chooses the structs; `variant` preprocesses one
//! for a set of keywords, and `keywords` for all; `syntax` and `layout` flatten it into varyings; `pack`, `hlsl` and
//! `report` give the result. `analysis` runs these steps.

mod analysis;
mod expression;
mod hlsl;
mod keywords;
mod layout;
mod macros;
mod options;
mod outline;
mod outliner;
mod pack;
mod preamble;
mod program;
mod project;
mod report;
mod selection;
mod shaderlab;
mod signature;
mod syntax;
mod target;
#[cfg(test)]
mod tests;
mod token;
mod variant;

pub use analysis::{VaryingsAnalysis, read};
pub use options::VaryingsOptions;
pub use report::StructReport;
