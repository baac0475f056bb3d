//! Feeds a parsed TOML table to serde.
//!
//! The `toml` crate's own deserialiser compiles each struct's visitor four times, which was a tenth of this crate's
//! build, and reports an unknown key only as text.

use crate::error::Error;
#[cfg(test)]
use schemars::JsonSchema;
use serde::de::value::{SeqDeserializer, StrDeserializer};
use serde::de::{self, DeserializeOwned, DeserializeSeed, Expected, IntoDeserializer, MapAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer};
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ops::Deref;
use toml::de::{DeString, DeTable, DeValue};

/// `table` was parsed from `text`.
pub fn from_table<T: DeserializeOwned>(table: DeTable, text: &str) -> Result<T, Error> {
    let root = TomlNode { value: &DeValue::Table(table), offset: 0 };
    T::deserialize(root).map_err(|TomlError(error, offset)| error.at_offset(text, offset.unwrap_or(0)))
}

/// A value and the byte at which it starts in the text. Comparisons ignore the offset.
#[derive(Debug, Clone)]
#[cfg_attr(test, derive(JsonSchema), schemars(transparent, inline, description = ""))]
pub struct Spanned<T> {
    value: T,
    #[cfg_attr(test, schemars(skip))]
    offset: usize,
}

impl<T> Spanned<T> {
    pub fn offset(&self) -> usize {
        self.offset
    }

    pub fn into_inner(self) -> T {
        self.value
    }
}

impl<T> Deref for Spanned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: PartialEq> PartialEq for Spanned<T> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl<T: Eq> Eq for Spanned<T> {}

impl<T: Ord> PartialOrd for Spanned<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T: Ord> Ord for Spanned<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.value.cmp(&other.value)
    }
}

impl<T: Hash> Hash for Spanned<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.value.hash(state);
    }
}

/// It asks for a tuple struct, which [`TomlNode`] answers with one map entry from the offset to the value.
impl<'de, T: Deserialize<'de>> Deserialize<'de> for Spanned<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        struct SpannedVisitor<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for SpannedVisitor<T> {
            type Value = Spanned<T>;

            fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str("a TOML value")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut entry: A) -> Result<Spanned<T>, A::Error> {
                Ok(Spanned { offset: entry.next_key()?.unwrap_or(0), value: entry.next_value()? })
            }
        }

        input.deserialize_tuple_struct("Spanned", 2, SpannedVisitor(PhantomData))
    }
}

/// An error, and the offset of the innermost value that it concerns.
#[derive(Debug)]
struct TomlError(Error, Option<usize>);

impl fmt::Display for TomlError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(out)
    }
}

impl std::error::Error for TomlError {}

impl de::Error for TomlError {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self(Error::new(message.to_string()), None)
    }

    fn invalid_type(found: Unexpected, expected: &dyn Expected) -> Self {
        let found = match found {
            Unexpected::Map => Unexpected::Other("table"),
            Unexpected::Seq => Unexpected::Other("list"),
            other => other,
        };
        Self::custom(format_args!("invalid type: {found}, expected {expected}"))
    }

    fn unknown_field(key: &str, known: &'static [&'static str]) -> Self {
        Self(Error::unknown("key", key, known.iter().copied()), None)
    }

    fn unknown_variant(value: &str, known: &'static [&'static str]) -> Self {
        Self(Error::unknown("value", value, known.iter().copied()), None)
    }

    fn missing_field(key: &'static str) -> Self {
        Self::custom(format_args!("the key `{key}` is missing"))
    }
}

#[derive(Clone, Copy)]
struct TomlNode<'a> {
    value: &'a DeValue<'a>,
    offset: usize,
}

impl<'a> TomlNode<'a> {
    fn new(spanned: &'a toml::Spanned<DeValue<'a>>) -> Self {
        Self { value: spanned.get_ref(), offset: spanned.span().start }
    }

    fn locate<T>(self, result: Result<T, TomlError>) -> Result<T, TomlError> {
        result.map_err(|error| TomlError(error.0, error.1.or(Some(self.offset))))
    }

    fn as_unexpected(self) -> Unexpected<'a> {
        let out_of_range = Unexpected::Other("number out of range");
        match self.value {
            DeValue::String(text) => Unexpected::Str(text),
            DeValue::Integer(n) => i64::from_str_radix(n.as_str(), n.radix()).map_or(out_of_range, Unexpected::Signed),
            DeValue::Float(n) => n.as_str().parse().map_or(out_of_range, Unexpected::Float),
            DeValue::Boolean(flag) => Unexpected::Bool(*flag),
            DeValue::Datetime(_) => Unexpected::Other("date or time"),
            DeValue::Array(_) => Unexpected::Seq,
            DeValue::Table(_) => Unexpected::Map,
        }
    }

    fn wrong_type(self, expected: &dyn Expected) -> TomlError {
        TomlError(<TomlError as de::Error>::invalid_type(self.as_unexpected(), expected).0, Some(self.offset))
    }
}

impl<'de> Deserializer<'de> for TomlNode<'_> {
    type Error = TomlError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, TomlError> {
        if let DeValue::Array(items) = self.value {
            return self.locate(visitor.visit_seq(SeqDeserializer::new(items.iter().map(TomlNode::new))));
        }
        self.locate(match self.as_unexpected() {
            Unexpected::Str(text) => visitor.visit_str(text),
            Unexpected::Signed(number) => visitor.visit_i64(number),
            Unexpected::Float(number) => visitor.visit_f64(number),
            Unexpected::Bool(flag) => visitor.visit_bool(flag),
            Unexpected::Map => self.deserialize_map(visitor),
            _ => Err(self.wrong_type(&visitor)),
        })
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, TomlError> {
        match self.value {
            DeValue::Array(items) => {
                self.locate(visitor.visit_seq(SeqDeserializer::new(items.iter().map(TomlNode::new))))
            }
            DeValue::Table(_) => {
                let TomlError(error, offset) = self.wrong_type(&"a list");
                Err(TomlError(error.with_fix("an entry of a list has double brackets, as in `[[object]]`"), offset))
            }
            _ => Err(self.wrong_type(&"a list")),
        }
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, TomlError> {
        let DeValue::Table(table) = self.value else { return Err(self.wrong_type(&visitor)) };
        self.locate(visitor.visit_map(TableAccess { entries: table.iter(), value: self }))
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, TomlError> {
        self.deserialize_map(visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(self, _: &str, _: usize, visitor: V) -> Result<V::Value, TomlError> {
        self.locate(visitor.visit_map(SpanAccess(self)))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, TomlError> {
        visitor.visit_some(self)
    }

    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, TomlError> {
        let DeValue::String(name) = self.value else { return Err(self.wrong_type(&visitor)) };
        self.locate(visitor.visit_str(name))
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, TomlError> {
        let DeValue::String(name) = self.value else { return Err(self.wrong_type(&"a name in quotes")) };
        self.locate(visitor.visit_enum(StrDeserializer::new(name)))
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct newtype_struct tuple
        ignored_any
    }
}

impl IntoDeserializer<'_, TomlError> for TomlNode<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

struct TableAccess<'a> {
    entries: toml::map::Iter<'a, toml::Spanned<DeString<'a>>, toml::Spanned<DeValue<'a>>>,
    /// That of the last key.
    value: TomlNode<'a>,
}

impl<'de> MapAccess<'de> for TableAccess<'_> {
    type Error = TomlError;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, TomlError> {
        let Some((key, value)) = self.entries.next() else { return Ok(None) };
        self.value = TomlNode::new(value);
        seed.deserialize(TomlNode { value: &DeValue::String(key.get_ref().clone()), offset: key.span().start })
            .map(Some)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, TomlError> {
        self.value.locate(seed.deserialize(self.value))
    }
}

struct SpanAccess<'a>(TomlNode<'a>);

impl<'de> MapAccess<'de> for SpanAccess<'_> {
    type Error = TomlError;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, TomlError> {
        seed.deserialize(self.0.offset.into_deserializer()).map(Some)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, TomlError> {
        seed.deserialize(self.0)
    }
}
