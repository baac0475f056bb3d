//! The user's choice of struct, pass, keywords and limit.

use super::target::SlotLimit;

#[derive(Debug, Default)]
pub struct VaryingsOptions {
    /// The struct to count; by default, each that passes from the vertex stage on.
    pub name: Option<String>,
    /// The only pass of a `.shader` to look at.
    pub pass: Option<String>,
    /// `NAME`, `NAME=VALUE` or `NAME(a,b)=VALUE`.
    pub defines: Vec<String>,
    /// Keywords that are never on.
    pub undefines: Vec<String>,
    /// Overrules the file's pragmas.
    pub target: Option<SlotLimit>,
    pub no_split: bool,
    /// Reports on the worst combination of keywords in place of the default one.
    pub worst: bool,
}

impl VaryingsOptions {
    /// Each macro's head and value. `"A B"` and `"A,B"` are two keywords.
    pub(super) fn definitions(&self) -> Vec<(&str, &str)> {
        let mut definitions = Vec::new();
        for text in &self.defines {
            match text.split_once('=') {
                Some((head, value)) => definitions.push((head.trim(), value)),
                None => definitions.extend(words(text).map(|keyword| (keyword, "1"))),
            }
        }
        definitions
    }

    pub(super) fn defined(&self) -> Vec<&str> {
        self.definitions().into_iter().filter_map(|(head, _)| head.split('(').next()).collect()
    }
}

pub(super) fn words(list: &str) -> impl Iterator<Item = &str> {
    list.split(|c: char| c.is_whitespace() || c == ',' || c == ';').filter(|word| !word.is_empty())
}
