//! Reads a `.shadervariants` file, or any excerpt of one.
//!
//! An excerpt is seldom valid YAML as a whole: it starts at any depth, and pasting spoils its indentation.
//! So each `key: value` entry is parsed alone, and the order of the keys gives the structure.

use super::names::{Keywords, PassType};
use crate::error::{Error, Result};
use crate::sort;
use saphyr_parser::{Event, Parser};
use serde::Serialize;
use std::collections::{HashMap, HashSet};
use std::fmt;

#[derive(Debug, Default, Serialize)]
pub struct VariantCollection {
    pub shaders: Vec<ShaderEntry>,
}

#[derive(Debug, Serialize)]
pub struct ShaderEntry {
    #[serde(flatten)]
    pub id: ShaderId,
    /// In the file's order, each once.
    pub variants: Vec<ShaderVariant>,
}

/// Both are missing from an excerpt that starts below the shader's `first:` line.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize)]
pub struct ShaderId {
    pub guid: Option<String>,
    /// As text, because JavaScript would round it.
    pub file_id: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct ShaderVariant {
    pub pass_type: PassType,
    pub keywords: Keywords,
    pub line: usize,
}

impl fmt::Display for ShaderId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts: Vec<&str> = [&self.guid, &self.file_id].into_iter().flatten().map(String::as_str).collect();
        if parts.is_empty() { out.write_str("(unnamed)") } else { out.write_str(&parts.join(":")) }
    }
}

impl ShaderEntry {
    /// Its pass types, in rising order.
    pub fn pass_types(&self) -> Vec<PassType> {
        sort::unique(self.variants.iter().map(|variant| variant.pass_type).collect())
    }

    pub fn variants_of(&self, pass_type: PassType) -> impl Iterator<Item = &ShaderVariant> {
        self.variants.iter().filter(move |variant| variant.pass_type == pass_type)
    }
}

impl VariantCollection {
    pub fn parse(text: &str) -> Result<Self> {
        let mut builder = CollectionParser::default();
        let place = |error: Error, line: usize| error.at_line(line, text.lines().nth(line - 1).unwrap_or_default());
        for (line, entry) in entries(text) {
            for (key, value) in pairs(&entry).map_err(|error| place(error, line))? {
                builder.take(&key, &value, line).map_err(|(error, line)| place(error, line))?;
            }
        }
        builder.expect_no_half_variant().map_err(|(error, line)| place(error, line))?;
        if !builder.is_collection {
            let fix = "name a .shadervariants file saved as text (Project Settings > Editor > Asset Serialization)";
            return Err(place(Error::new("it holds no shader variant collection").with_fix(fix), 1));
        }
        Ok(builder.collection)
    }
}

impl fmt::Display for VariantCollection {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for shader in &self.shaders {
            writeln!(out, "Shader {}", shader.id)?;
            let mut variants: Vec<&ShaderVariant> = shader.variants.iter().collect();
            sort::by_key(&mut variants, |variant| variant.pass_type);
            for pass in variants.chunk_by(|a, b| a.pass_type == b.pass_type) {
                writeln!(out, "  pass type {}", pass[0].pass_type)?;
                pass.iter().try_for_each(|variant| writeln!(out, "    {}", variant.keywords))?;
            }
        }
        let variants: usize = self.shaders.iter().map(|shader| shader.variants.len()).sum();
        write!(out, "Shaders: {}. Variants: {variants}.", self.shaders.len())
    }
}

/// Each entry's first line number and its text, with the lines onto which it wraps joined on.
fn entries(text: &str) -> Vec<(usize, String)> {
    let mut entries: Vec<(usize, String)> = Vec::new();
    let mut braces = 0;
    for (index, line) in text.lines().enumerate() {
        let line = line.split_whitespace().take_while(|word| !word.starts_with('#')).collect::<Vec<_>>().join(" ");
        if line.is_empty() || ["%", "---", "...", "```"].iter().any(|mark| line.starts_with(mark)) {
            continue;
        }
        let (content, is_item) = line.strip_prefix("- ").map_or((line.as_str(), false), |content| (content, true));
        let key = content.split_once(':').filter(|(key, _)| key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'));
        // A name is free text, in which braces need not match.
        let is_name = key.is_some_and(|(key, _)| key == "m_Name");
        match (entries.last_mut(), key) {
            (Some((_, entry)), _) if braces > 0 => entry.extend([" ", &line]),
            _ if is_name => entries.push((index + 1, "m_Name:".to_owned())),
            (_, Some((key, value))) => entries.push((index + 1, format!("{key}: {value}"))),
            _ if is_item => entries.push((index + 1, content.to_owned())),
            (Some((_, entry)), None) => entry.extend([" ", &line]),
            (None, None) => continue,
        }
        if !is_name {
            braces = (braces + line.matches('{').count()).saturating_sub(line.matches('}').count());
        }
    }
    entries
}

/// Every key of one YAML entry in order, at any depth, with its value if that is a scalar.
fn pairs(entry: &str) -> Result<Vec<(String, String)>> {
    let mut pairs: Vec<(String, String)> = Vec::new();
    // For each open collection: `None` in a sequence; in a mapping, whether a key comes next.
    let mut open: Vec<Option<bool>> = Vec::new();
    for event in Parser::new_from_str(entry) {
        let (event, _) = event.map_err(|cause| Error::new(format!("this is not valid YAML: {}", cause.info())))?;
        let mut is_key =
            || open.last_mut().and_then(Option::as_mut).is_some_and(|is_key| std::mem::replace(is_key, !*is_key));
        match event {
            Event::Scalar(text, ..) => match (is_key(), pairs.last_mut()) {
                (true, _) => pairs.push((text.into_owned(), String::new())),
                (false, Some((_, value))) if !["~", "null"].contains(&&*text) => value.extend([" ", &text]),
                _ => {}
            },
            Event::MappingStart(..) | Event::SequenceStart(..) => {
                is_key();
                open.push(matches!(event, Event::MappingStart(..)).then_some(true));
            }
            Event::MappingEnd | Event::SequenceEnd => _ = open.pop(),
            Event::Alias(_) => return Err(Error::new("a collection holds no YAML aliases")),
            _ => {}
        }
    }
    Ok(pairs)
}

#[derive(Default)]
struct CollectionParser {
    collection: VariantCollection,
    is_collection: bool,
    /// The shader whose `first:` is being read.
    naming: Option<ShaderId>,
    current: Option<usize>,
    indices: HashMap<ShaderId, usize>,
    /// The two fields of the variant that is being read, with their lines.
    keywords: Option<(Keywords, usize)>,
    pass_type: Option<(PassType, usize)>,
    seen: HashSet<(usize, PassType, Keywords)>,
}

/// An error and the line to which it belongs.
type LineError = (Error, usize);

impl CollectionParser {
    fn take(&mut self, key: &str, value: &str, line: usize) -> Result<(), LineError> {
        let (value, here) = (value.trim(), |error| (error, line));
        let invalid = |wanted: &str| here(Error::new(format!("`{key}` must be {wanted}, not `{value}`")));
        match (key.to_ascii_lowercase().as_str(), &mut self.naming) {
            ("fileid", Some(id)) => {
                id.file_id = Some(value.parse::<i64>().map_err(|_| invalid("a whole number"))?.to_string())
            }
            ("guid", Some(_)) if value.is_empty() || !value.chars().all(char::is_alphanumeric) => {
                return Err(invalid("hexadecimal"));
            }
            ("guid", Some(id)) => id.guid = Some(value.to_ascii_lowercase()),
            ("first", _) => {
                self.expect_no_half_variant()?;
                self.naming = Some(ShaderId::default());
            }
            ("second" | "variants", _) => _ = self.shader(),
            ("keywords", _) if self.keywords.is_none() => self.keywords = Some((value.parse().map_err(here)?, line)),
            ("passtype", _) if self.pass_type.is_none() => self.pass_type = Some((value.parse().map_err(here)?, line)),
            ("keywords" | "passtype", _) => self.expect_no_half_variant()?,
            ("shadervariantcollection" | "m_shaders", _) => {}
            _ => return Ok(()),
        }
        self.is_collection = true;
        if let (Some((keywords, line)), Some((pass_type, _))) = (self.keywords.clone(), self.pass_type) {
            (self.keywords, self.pass_type) = (None, None);
            let shader = self.shader();
            if self.seen.insert((shader, pass_type, keywords.clone())) {
                self.collection.shaders[shader].variants.push(ShaderVariant { pass_type, keywords, line });
            }
        }
        Ok(())
    }

    /// The index of the shader to which variants now belong. Two entries for one shader are merged.
    fn shader(&mut self) -> usize {
        if let (None, Some(current)) = (&self.naming, self.current) {
            return current;
        }
        let (id, shaders) = (self.naming.take().unwrap_or_default(), &mut self.collection.shaders);
        let index = self.indices.entry(id.clone()).or_insert_with(|| {
            shaders.push(ShaderEntry { id, variants: Vec::new() });
            shaders.len() - 1
        });
        *self.current.insert(*index)
    }

    fn expect_no_half_variant(&self) -> Result<(), LineError> {
        let lacking = |key: &str, line| {
            let fix = "give each variant a `keywords:` line and then a `passType:` line";
            Err((Error::new(format!("this variant has no `{key}`")).with_fix(fix), line))
        };
        match (&self.keywords, self.pass_type) {
            (Some((_, line)), _) => lacking("passType", *line),
            (_, Some((_, line))) => lacking("keywords", line),
            (None, None) => Ok(()),
        }
    }
}
