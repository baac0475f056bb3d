//! Versioned TOML documents, with errors that give the line and the nearest known key.

use crate::error::{Error, Result};
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde::de::DeserializeOwned;
use serde_json::Value;
use toml::de::{DeTable, Deserializer};

/// The version of the scene and suite formats.
const FORMAT: &str = "1";

/// Reads a document that states `format = 1`. The version is checked first, since a later format has other keys.
pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T> {
    let text = text.trim_start_matches('\u{feff}');
    let table = DeTable::parse(text).map_err(|error| explain(&error, text))?;
    let Some(format) = table.get_ref().get("format") else {
        return Err(Error::new("the key `format` is missing").with_fix("make `format = 1` the first line"));
    };
    if format.get_ref().as_integer().is_none_or(|version| version.as_str() != FORMAT) {
        let error = Error::new("this version of shadowref reads only `format = 1`");
        return Err(error.at_offset(text, format.span().start).with_fix("write `format = 1`, or upgrade shadowref"));
    }
    T::deserialize(Deserializer::from(table)).map_err(|error| explain(&error, text))
}

fn explain(error: &toml::de::Error, text: &str) -> Error {
    let message = error.message();
    // serde words these as "unknown field `a`, expected one of `b`, `c`".
    let unknown = |prefix: &str, kind: &str| {
        let (name, known) = message.strip_prefix(prefix)?.rsplit_once("`, expected ")?;
        Some(Error::unknown(kind, name, known.split('`').skip(1).step_by(2)))
    };
    let missing = || Some(Error::new(format!("the key {} is missing", message.strip_prefix("missing field ")?)));
    let explained = unknown("unknown field `", "key")
        .or_else(|| unknown("unknown variant `", "value"))
        .or_else(missing)
        .unwrap_or_else(|| reword(message));
    match error.span() {
        Some(span) => explained.at_offset(text, span.start),
        None => explained,
    }
}

/// Puts serde's words in TOML's, and adds the fix for the commonest slips.
fn reword(message: &str) -> Error {
    let error = Error::new(message.replace("invalid type: map", "invalid type: table").replace("sequence", "list"));
    if message.contains("map, expected a sequence") {
        error.with_fix("an entry of a list has double brackets, as in `[[object]]`")
    } else if message.contains("escape") || message.contains("unicode value") {
        error.with_fix("write a path with `/`, or in single quotes")
    } else {
        error
    }
}

/// The JSON Schema of a document, in draft 7, which TOML editors know best.
pub fn schema<T: JsonSchema>() -> Schema {
    SchemaSettings::draft07()
        .with_transform(RecursiveTransform(forbid_null))
        .into_generator()
        .into_root_schema_for::<T>()
}

/// An optional key is left out: TOML has no null.
fn forbid_null(schema: &mut Schema) {
    for key in ["type", "enum", "anyOf"] {
        if let Some(Value::Array(choices)) = schema.get_mut(key) {
            choices.retain(|choice| !(choice.is_null() || choice == "null" || choice["type"] == "null"));
        }
    }
}
