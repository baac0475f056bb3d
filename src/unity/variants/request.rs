//! What the renderer asks for, as people paste it from the Frame Debugger or a player's log.

use super::collection::{ShaderEntry, VariantCollection};
use super::names::{Keywords, PassType};
use crate::error::{Error, Result};

/// The Frame Debugger's labels, and the other columns of its table of keywords.
const LABELS: [&str; 17] = [
    "Keywords", "Keyword", "keywords", "Name", "Stage", "Stages", "Scope", "Dynamic", "Global", "Local", "No", "vs",
    "fs", "gs", "hs", "ds", "-",
];
const NO_KEYWORDS: [&str; 3] = ["<no keywords>", "<none>", "<None>"];
/// Shaders named in a message that asks the user to choose.
const LISTED_SHADERS: usize = 12;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct VariantRequest {
    pub keywords: Keywords,
    /// A guid or its start, a fileID, or `GUID:FILEID`.
    pub shader: Option<String>,
    pub pass_type: Option<PassType>,
}

impl VariantRequest {
    /// One request, over any number of lines.
    pub fn parse(text: &str) -> Result<Self> {
        let lines: Vec<&str> = text.lines().collect();
        let label = lines.iter().position(|line| line.trim_start().starts_with("Keyword"));
        let (mut request, mut keywords) = (Self::default(), String::new());
        for line in &lines[label.unwrap_or(0)..] {
            let line = NO_KEYWORDS.iter().fold(logged_keywords(line).to_owned(), |line, none| line.replace(none, ""));
            let words = words(&line);
            // A keyword of `dynamic_branch` makes no variant.
            if is_table_row(&words) && words.last() == Some(&"Yes") {
                continue;
            }
            for word in words.into_iter().filter(|word| !LABELS.contains(&word.trim_end_matches(':'))) {
                match word.split_once('=') {
                    Some(("shader", shader)) => request.shader = Some(shader.to_owned()),
                    Some(("pass", pass_type)) => request.pass_type = Some(pass_type.parse()?),
                    _ => keywords.extend([word, " "]),
                }
            }
        }
        Ok(Self { keywords: keywords.parse()?, ..request })
    }

    /// A request on each line, with its line number; the rows of a pasted table make one.
    pub fn parse_many(text: &str) -> Result<Vec<(usize, Self)>> {
        let lines: Vec<(usize, &str)> = (1..).zip(text.lines()).collect();
        let mut requests = Vec::new();
        for run in lines.chunk_by(|(_, a), (_, b)| is_table_row(&words(a)) && is_table_row(&words(b))) {
            let (number, first) = run[0];
            if words(first).iter().all(|word| LABELS.contains(&word.trim_end_matches(':'))) {
                continue;
            }
            let text = run.iter().map(|(_, line)| *line).collect::<Vec<_>>().join("\n");
            requests.push((number, Self::parse(&text).map_err(|error| error.at_line(number, first))?));
        }
        if requests.is_empty() {
            return Err(
                Error::new("it holds no request").with_fix("put one on each line; `<no keywords>` asks for none")
            );
        }
        Ok(requests)
    }

    /// Keeps in `collection` only the shader and the pass type that this request names, if it names any.
    pub fn narrow(&self, collection: &mut VariantCollection) -> Result<()> {
        if self.shader.is_some() {
            let id = self.find_shader(collection)?.id.clone();
            collection.shaders.retain(|shader| shader.id == id);
        }
        if let Some(pass_type) = self.pass_type {
            let shaders = &mut collection.shaders;
            shaders.iter_mut().for_each(|shader| shader.variants.retain(|variant| variant.pass_type == pass_type));
            shaders.retain(|shader| !shader.variants.is_empty());
        }
        Ok(())
    }

    /// The shader that it names or, if it names none, the only one that it can mean.
    pub(super) fn find_shader<'a>(&self, collection: &'a VariantCollection) -> Result<&'a ShaderEntry> {
        let is_meant = |shader: &&ShaderEntry| match (&self.shader, self.pass_type) {
            (Some(name), _) => matches_name(shader, name),
            (None, Some(pass_type)) if collection.shaders.len() > 1 => shader.variants_of(pass_type).next().is_some(),
            _ => true,
        };
        let meant: Vec<&ShaderEntry> = collection.shaders.iter().filter(is_meant).collect();
        let problem = match (&meant[..], &self.shader) {
            ([only], _) => return Ok(only),
            _ if collection.shaders.is_empty() => return Err(Error::new("the collection lists no shader")),
            ([], Some(name)) => format!("no shader in it is `{name}`"),
            (_, Some(name)) => format!("{} shaders in it answer to `{name}`", meant.len()),
            (_, None) => format!("it holds {} shaders", collection.shaders.len()),
        };
        let choices = if meant.is_empty() { collection.shaders.iter().collect() } else { meant };
        let mut list: String =
            choices.iter().take(LISTED_SHADERS).map(|shader| format!("\n    {}", shader.id)).collect();
        if choices.len() > LISTED_SHADERS {
            list.push_str("\n    and more, which a run without a request lists");
        }
        Err(Error::new(problem).with_fix(format!("pick one with --shader; a shader's guid is in its .meta file{list}")))
    }
}

fn matches_name(shader: &ShaderEntry, name: &str) -> bool {
    let name = name.trim().to_ascii_lowercase();
    let has_guid = |start: &str| shader.id.guid.as_ref().is_some_and(|guid| guid.starts_with(start));
    let has_file_id = |number: &str| shader.id.file_id.as_deref() == Some(number);
    match name.split_once(':') {
        Some((guid, file_id)) => has_guid(guid) && has_file_id(file_id),
        // A short number is a built-in shader's fileID, rather than the start of a guid.
        None => {
            has_file_id(&name)
                || (has_guid(&name) && (name.len() > 5 || name.parse::<u32>().is_err()))
                || shader.id.to_string() == name
        }
    }
}

/// The keywords of "…: variant A B not found." or "Compiled shader: …, keywords A B"; any other line whole.
fn logged_keywords(line: &str) -> &str {
    let missing =
        line.split_once(": variant ").and_then(|(_, rest)| rest.split_once("not found")).map(|(keywords, _)| keywords);
    let compiled =
        || line.split_once(", keywords").and_then(|(_, rest)| rest.trim_start_matches(':').split(',').next());
    missing.or_else(compiled).unwrap_or(line)
}

fn words(line: &str) -> Vec<&str> {
    let words = line.split(|c: char| c.is_whitespace() || ",;|/\"'[]".contains(c)).filter(|word| !word.is_empty());
    words.take_while(|word| !word.starts_with('#')).collect()
}

fn is_table_row(words: &[&str]) -> bool {
    words.iter().skip(1).any(|word| ["Global", "Local"].contains(word))
}
