//! Reads Unity's shader variant collections, and predicts which variant is drawn and what that does to shadows.

mod collection;
mod names;
mod prediction;
mod request;
mod shadows;
#[cfg(test)]
mod tests;

pub use collection::VariantCollection;
pub use names::PassType;
pub use prediction::{MatchKind, Prediction};
pub use request::VariantRequest;
