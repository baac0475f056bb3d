//! Versioned TOML documents, with errors that give the line.

use super::deserializer::from_table;
use crate::error::{Error, Result};
#[cfg(test)]
use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde::de::DeserializeOwned;
use toml::de::DeTable;

/// The version of the scene and suite formats.
const FORMAT: &str = "1";

/// Without a byte order mark, and with every line ending as TOML's do.
pub fn normalized(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

/// Reads a [`normalized`] document that states `format = 1`. The version is checked first, since a later format has other keys.
pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T> {
    from_table(parse_table(text)?, text)
}

fn parse_table(text: &str) -> Result<DeTable<'_>> {
    let table = DeTable::parse(text).map_err(|cause| syntax_error(&cause, text))?.into_inner();
    let Some(format) = table.get("format") else {
        return Err(Error::new("the key `format` is missing").with_fix("make `format = 1` the first line"));
    };
    if format.get_ref().as_integer().is_none_or(|version| version.as_str() != FORMAT) {
        let error = Error::new("this version of shadowref reads only `format = 1`");
        return Err(error.at_offset(text, format.span().start).with_fix("write `format = 1`, or upgrade shadowref"));
    }
    Ok(table)
}

fn syntax_error(cause: &toml::de::Error, text: &str) -> Error {
    let Some(span) = cause.span() else { return Error::new(cause.message()) };
    let error = Error::new(cause.message()).at_offset(text, span.start);
    // A Windows path in double quotes fails just after `\`, or after `\U` and the like.
    let in_escape = text.bytes().take(span.start).rev().take_while(|byte| !b"\"\n".contains(byte)).any(|b| b == b'\\');
    if in_escape { error.with_fix("write a path with `/`, or in single quotes") } else { error }
}

/// The JSON Schema of a document, in draft 7, which TOML editors know best.
#[cfg(test)]
pub fn schema<T: JsonSchema>() -> Schema {
    SchemaSettings::draft07()
        .with_transform(RecursiveTransform(forbid_null))
        .into_generator()
        .into_root_schema_for::<T>()
}

/// An optional key is left out: TOML has no null.
#[cfg(test)]
fn forbid_null(schema: &mut Schema) {
    for key in ["type", "enum", "anyOf"] {
        if let Some(serde_json::Value::Array(choices)) = schema.get_mut(key) {
            choices.retain(|choice| !(choice.is_null() || choice == "null" || choice["type"] == "null"));
        }
    }
}
