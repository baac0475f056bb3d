//! Typed options: each is a key with a domain of values, and is parsed from `key=value` text.

mod domain;
mod key;
mod values;

pub use domain::{BOOLEAN, Domain, IntRange, OneOf, OptionalInt, OptionalReal, RealRange, SplitList, Splits};
pub use key::{AnyOption, Assignment, OptionKey};
pub use values::OptionValues;
