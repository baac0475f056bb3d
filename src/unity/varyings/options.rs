//! The user's choice of struct, pass, keywords and limit.

use super::target::SlotLimit;
use std::path::PathBuf;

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
    /// Further folders in which to look for an `#include`.
    pub include_dirs: Vec<PathBuf>,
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

    /// The `SHADER_API_*` macro of the target's platform, unless the user has chosen one or turned it off.
    pub(super) fn implied_api(&self) -> Option<&'static str> {
        let is_off = |api: &str| self.undefines.iter().flat_map(|list| words(list)).any(|word| word == api);
        self.target.as_ref()?.api().filter(|api| !self.defines_api() && !is_off(api))
    }

    /// Whether the count is for one graphics API.
    pub(super) fn has_api(&self) -> bool {
        self.defines_api() || self.implied_api().is_some()
    }

    fn defines_api(&self) -> bool {
        let mut apis = self.defined().into_iter().filter_map(|name| name.strip_prefix("SHADER_API_"));
        apis.any(|api| !["MOBILE", "DESKTOP"].contains(&api))
    }
}

pub(super) fn words(list: &str) -> impl Iterator<Item = &str> {
    list.split(|c: char| c.is_whitespace() || c == ',' || c == ';').filter(|word| !word.is_empty())
}
