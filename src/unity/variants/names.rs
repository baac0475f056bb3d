//! Keywords and pass types.

use crate::error::{Error, Result};
use crate::sort;
use serde::Serialize;
use std::fmt;
use std::str::FromStr;

/// A set of keywords. They are sorted in Unity's own order, which is ASCII order.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Keywords(Vec<String>);

impl Keywords {
    pub fn has(&self, keyword: &str) -> bool {
        self.0.binary_search_by(|own| own.as_str().cmp(keyword)).is_ok()
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_within(&self, other: &Self) -> bool {
        self.iter().all(|keyword| other.has(keyword))
    }

    pub fn without(&self, other: &Self) -> Self {
        Self(self.0.iter().filter(|keyword| !other.has(keyword)).cloned().collect())
    }

    /// As a collection writes them: empty for none.
    pub fn joined(&self) -> String {
        self.0.join(" ")
    }
}

impl FromStr for Keywords {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let keyword = |word: &str| {
            let is_name = word.chars().all(|c| c.is_alphanumeric() || c == '_');
            let refusal = || Error::new(format!("`{word}` is not a keyword")).with_fix("use letters, digits and `_`");
            is_name.then(|| word.to_owned()).ok_or_else(refusal)
        };
        text.split_whitespace().map(keyword).collect::<Result<_>>().map(sort::unique).map(Self)
    }
}

impl fmt::Display for Keywords {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_empty() { out.write_str("<no keywords>") } else { out.write_str(&self.joined()) }
    }
}

/// Unity's `PassType`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct PassType(pub u32);

const PASS_NAMES: [(u32, &str); 15] = [
    (0, "Normal"),
    (1, "Vertex"),
    (2, "VertexLM"),
    (3, "VertexLMRGBM"),
    (4, "ForwardBase"),
    (5, "ForwardAdd"),
    (6, "LightPrePassBase"),
    (7, "LightPrePassFinal"),
    (8, "ShadowCaster"),
    (10, "Deferred"),
    (11, "Meta"),
    (12, "MotionVectors"),
    (13, "ScriptableRenderPipeline"),
    (14, "ScriptableRenderPipelineDefaultUnlit"),
    (15, "GrabPass"),
];

impl PassType {
    pub const SHADOW_CASTER: Self = Self(8);
    /// The passes that draw colour, from the likeliest in a URP project.
    pub const COLOUR: [Self; 5] = [Self(13), Self(4), Self(0), Self(14), Self(10)];
}

impl FromStr for PassType {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let named =
            || PASS_NAMES.into_iter().find(|(_, name)| name.eq_ignore_ascii_case(text)).map(|(number, _)| number);
        let fix =
            "give its number or its name: 13 or ScriptableRenderPipeline for URP's colour passes, 8 or ShadowCaster";
        text.parse()
            .ok()
            .or_else(named)
            .map(Self)
            .ok_or_else(|| Error::new(format!("unknown pass type `{text}`")).with_fix(fix))
    }
}

impl fmt::Display for PassType {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match PASS_NAMES.into_iter().find(|&(number, _)| number == self.0) {
            Some((number, name)) => write!(out, "{number} ({name})"),
            None => write!(out, "{}", self.0),
        }
    }
}
