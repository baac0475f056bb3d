//! The sets of values that options take, and their text.

use crate::error::nearest;
use crate::limits;

/// The values of one option.
pub trait Domain: Sync {
    type Value: Copy + Sync;

    /// `None` if `text` is not in the domain.
    fn parse(&self, text: &str) -> Option<Self::Value>;

    /// The canonical text of `value`.
    fn format(&self, value: Self::Value) -> String;

    /// The domain as `shadowref methods` lists it.
    fn describe(&self) -> String;

    /// What to type in place of the invalid `text`.
    fn advice(&self, text: &str) -> String {
        let values = self.describe();
        let words = || values.split('|');
        let meant = match text {
            "on" | "yes" | "1" if words().any(|word| word == "true") => Some("true"),
            "off" | "no" | "0" if words().any(|word| word == "false") => Some("false"),
            _ => nearest(text, words()),
        };
        meant.map_or(format!("it takes {values}"), |meant| format!("did you mean `{meant}`? It takes {values}"))
    }
}

/// An enumeration: each value has a word.
pub struct OneOf<T: 'static>(pub &'static [(&'static str, T)]);

pub const BOOLEAN: OneOf<bool> = OneOf(&[("false", false), ("true", true)]);

impl<T: Copy + PartialEq + Sync> Domain for OneOf<T> {
    type Value = T;

    fn parse(&self, text: &str) -> Option<T> {
        self.0.iter().find(|(word, _)| *word == text).map(|&(_, value)| value)
    }

    fn format(&self, value: T) -> String {
        self.0.iter().find(|(_, other)| *other == value).expect("every value has a word").0.to_owned()
    }

    fn describe(&self) -> String {
        self.0.iter().map(|&(word, _)| word).collect::<Vec<_>>().join("|")
    }
}

/// Integers, with both ends included.
pub struct IntRange(pub usize, pub usize);

impl Domain for IntRange {
    type Value = usize;

    fn parse(&self, text: &str) -> Option<usize> {
        text.parse().ok().filter(|value| (self.0..=self.1).contains(value))
    }

    fn format(&self, value: usize) -> String {
        value.to_string()
    }

    fn describe(&self) -> String {
        format!("{} to {}", self.0, self.1)
    }

    fn advice(&self, _: &str) -> String {
        format!("give an integer within the limits, {}", self.describe())
    }
}

/// An integer, or the word that stands for `None`.
pub struct OptionalInt(pub IntRange, pub &'static str);

impl Domain for OptionalInt {
    type Value = Option<usize>;

    fn parse(&self, text: &str) -> Option<Option<usize>> {
        if text == self.1 { Some(None) } else { self.0.parse(text).map(Some) }
    }

    fn format(&self, value: Option<usize>) -> String {
        value.map_or_else(|| self.1.to_owned(), |value| value.to_string())
    }

    fn describe(&self) -> String {
        self.0.describe()
    }

    fn advice(&self, text: &str) -> String {
        format!("{}, or `{}`", self.0.advice(text), self.1)
    }
}

/// Real numbers, with both ends included.
pub struct RealRange(pub f32, pub f32);

impl Domain for RealRange {
    type Value = f32;

    fn parse(&self, text: &str) -> Option<f32> {
        text.parse().ok().filter(|value| (self.0..=self.1).contains(value))
    }

    fn format(&self, value: f32) -> String {
        if value != 0.0 && value.abs() < 1e-4 { format!("{value:e}") } else { value.to_string() }
    }

    fn describe(&self) -> String {
        format!("{} to {}", self.0, self.1)
    }

    fn advice(&self, _: &str) -> String {
        format!("give a number from {}", self.describe())
    }
}

/// A real number, or the word that stands for `None`.
pub struct OptionalReal(pub RealRange, pub &'static str);

impl OptionalReal {
    pub const fn metres(none: &'static str) -> Self {
        Self(RealRange(1e-6, limits::COORDINATE as f32), none)
    }
}

impl Domain for OptionalReal {
    type Value = Option<f32>;

    fn parse(&self, text: &str) -> Option<Option<f32>> {
        if text == self.1 { Some(None) } else { self.0.parse(text).map(Some) }
    }

    fn format(&self, value: Option<f32>) -> String {
        value.map_or_else(|| self.1.to_owned(), |value| self.0.format(value))
    }

    fn describe(&self) -> String {
        if self.0.1 >= limits::COORDINATE as f32 { "metres".to_owned() } else { self.0.describe() }
    }

    fn advice(&self, text: &str) -> String {
        format!("{}, or `{}`", self.0.advice(text), self.1)
    }
}

/// Where each cascade but the last ends, as ascending fractions of the shadow distance.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Splits {
    fractions: [f32; Self::MAX],
    count: usize,
}

impl Splits {
    pub const MAX: usize = 3;

    pub const fn new(splits: &[f32]) -> Self {
        let mut fractions = [0.0; Self::MAX];
        fractions.split_at_mut(splits.len()).0.copy_from_slice(splits);
        Self { fractions, count: splits.len() }
    }

    pub fn fractions(&self) -> &[f32] {
        &self.fractions[..self.count]
    }

    pub const fn cascades(&self) -> usize {
        self.count + 1
    }
}

/// [`Splits`] separated by `/`, or `auto` for `None`.
pub struct SplitList;

impl Domain for SplitList {
    type Value = Option<Splits>;

    fn parse(&self, text: &str) -> Option<Option<Splits>> {
        if text == "auto" {
            return Some(None);
        }
        let splits: Vec<f32> = text.split('/').map(|split| split.trim().parse().ok()).collect::<Option<_>>()?;
        let inside = splits.iter().all(|&split| 0.0 < split && split < 1.0);
        (inside && splits.len() <= Splits::MAX && splits.is_sorted_by(|a, b| a < b)).then(|| Some(Splits::new(&splits)))
    }

    fn format(&self, value: Option<Splits>) -> String {
        let Some(splits) = value else { return "auto".to_owned() };
        splits.fractions().iter().map(f32::to_string).collect::<Vec<_>>().join("/")
    }

    fn describe(&self) -> String {
        "such as 0.1/0.3".to_owned()
    }

    fn advice(&self, _: &str) -> String {
        format!("give up to three ascending numbers between 0 and 1, {}", self.describe())
    }
}
