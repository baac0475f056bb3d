//! Counts the interpolator slots of a Unity shader's varyings, and packs them into the fewest.
//!
//! `token` and `program` read the files; `outliner` keeps the declarations that can affect a struct, as an `outline`;
//! `variant` preprocesses that for one set of keywords, and `keywords` for all; `syntax` and `layout` flatten the
//! struct into varyings; `pack`, `hlsl` and `report` give the result. `analysis` runs these steps.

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
mod program;
mod report;
mod syntax;
mod target;
#[cfg(test)]
mod tests;
mod token;
mod variant;

pub use analysis::{VaryingsAnalysis, read};
pub use options::VaryingsOptions;
pub use report::StructReport;
