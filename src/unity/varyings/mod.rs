//! Counts the interpolator slots of a Unity shader's varyings, and packs them into the fewest.
//!
//! `token` and `program` read the files; `outliner` keeps what can bear on a struct, as an `outline`;
//! `variant` preprocesses that for one set of keywords, and `keywords` for all; `syntax` and `layout`
//! turn the struct into vectors; `pack`, `hlsl` and `report` give the answer.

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
