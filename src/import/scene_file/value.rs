//! The values of a scene file. Each type checks its own range, so the parser can point at the line.

use crate::limits;
use crate::math::srgb_decode;
use glam::{DVec3, Vec3};
#[cfg(test)]
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, MapAccess, SeqAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer};
#[cfg(test)]
use std::borrow::Cow;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

/// Takes an integer or a float within `range`.
struct NumberVisitor {
    range: std::ops::RangeInclusive<f64>,
    whole: bool,
    expected: &'static str,
}

impl NumberVisitor {
    fn check<E: de::Error>(&self, value: f64) -> Result<f64, E> {
        if self.range.contains(&value) && (!self.whole || value.fract() == 0.0) {
            Ok(value + 0.0)
        } else {
            Err(E::custom(format_args!("expected {}, but found {value}", self.expected)))
        }
    }
}

impl Visitor<'_> for NumberVisitor {
    type Value = f64;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.expected)
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<f64, E> {
        self.check(value as f64)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<f64, E> {
        self.check(value)
    }
}

macro_rules! numbers {
    ($($name:ident($kind:literal, $low:expr, $high:expr): $expected:literal;)*) => {$(
        #[doc = $expected]
        #[derive(Debug, Clone, Copy, PartialEq)]
        pub struct $name(pub f64);

        // It is never NaN or a negative zero.
        impl Eq for $name {}

        impl Hash for $name {
            fn hash<H: Hasher>(&self, state: &mut H) {
                self.0.to_bits().hash(state);
            }
        }

        impl From<$name> for f64 {
            fn from(number: $name) -> f64 {
                number.0
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                let visitor = NumberVisitor { range: $low..=$high, whole: $kind == "integer", expected: $expected };
                input.deserialize_any(visitor).map(Self)
            }
        }

        #[cfg(test)]
        impl JsonSchema for $name {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!({ "type": $kind, "minimum": $low, "maximum": $high })
            }
        }
    )*};
}

numbers! {
    Fraction("number", 0.0, 1.0): "a number from 0 to 1";
    NonNegative("number", 0.0, 1e12): "a number from 0 to 1e12";
    Finite("number", -1e30, 1e30): "a finite number";
    Coordinate("number", -limits::COORDINATE, limits::COORDINATE): "a number from -1e9 to 1e9";
    Length("number", 1e-9, limits::COORDINATE): "a length above 0, from 1e-9 to 1e9";
    Radius("number", 0.0, limits::COORDINATE): "a length from 0 to 1e9";
    FieldOfView("number", 0.001, 179.0): "an angle above 0, up to 179 degrees";
    DiscAngle("number", 0.0, 179.0): "an angle from 0 to 179 degrees";
    HalfAngle("number", 0.0, 90.0): "a half angle from 0 to 90 degrees";
    Stops("number", -64.0, 64.0): "a number of stops from -64 to 64";
    Kelvin("number", 500.0, 100_000.0): "a temperature from 500 to 100000 kelvin";
    Ior("number", 1.0, 10.0): "an index of refraction from 1 to 10";
    Abbe("number", 1.0, 10_000.0): "an Abbe number from 1 to 10000";
    Anisotropy("number", -0.999, 0.999): "a number from -0.999 to 0.999";
    NoiseFrequency("number", 0.1, 64.0): "a number of billows from 0.1 to 64";
    ImageSide("integer", 1.0, limits::IMAGE_SIDE as f64): "a whole number of pixels from 1 to 16384";
    GridResolution("integer", 2.0, 256.0): "a whole number of cells from 2 to 256";
    SampleCount("integer", 1.0, limits::SPP as f64): "a whole number from 1 to 16777216";
}

/// A list of exactly `N` numbers. serde's own arrays let a TOML list be too long.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct FixedList<T, const N: usize>(pub [T; N]);

impl<T: Into<f64> + Copy, const N: usize> FixedList<T, N> {
    pub fn numbers(self) -> [f64; N] {
        self.0.map(Into::into)
    }
}

impl<'de, T: Deserialize<'de>, const N: usize> Deserialize<'de> for FixedList<T, N> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let wrong = |found: Vec<T>| format!("expected a list of {N} numbers, but found {}", found.len());
        Vec::deserialize(input)?.try_into().map(Self).map_err(|found| de::Error::custom(wrong(found)))
    }
}

#[cfg(test)]
impl<T: JsonSchema, const N: usize> JsonSchema for FixedList<T, N> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("{N} of {}", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "array", "items": generator.subschema_for::<T>(), "minItems": N, "maxItems": N })
    }
}

pub type Vector = FixedList<Coordinate, 3>;

impl Vector {
    pub fn vector(self) -> DVec3 {
        self.numbers().into()
    }
}

/// A value that may be written in several forms. Unlike serde's untagged enums, it keeps the chosen form's own error.
pub trait Untagged<'de>: Sized {
    const EXPECTED: &'static str;

    fn number<E: de::Error>(number: f64) -> Result<Self, E> {
        Err(E::invalid_type(Unexpected::Float(number), &Self::EXPECTED))
    }

    fn text<E: de::Error>(text: &str) -> Result<Self, E> {
        Err(E::invalid_type(Unexpected::Str(text), &Self::EXPECTED))
    }

    fn list<D: Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
        Err(de::Error::invalid_type(Unexpected::Seq, &Self::EXPECTED))
    }

    fn table<D: Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
        Err(de::Error::invalid_type(Unexpected::Map, &Self::EXPECTED))
    }
}

pub struct UntaggedVisitor<T>(pub PhantomData<T>);

impl<'de, T: Untagged<'de>> Visitor<'de> for UntaggedVisitor<T> {
    type Value = T;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(T::EXPECTED)
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<T, E> {
        T::number(value as f64)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<T, E> {
        T::number(value)
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<T, E> {
        T::text(value)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<T, A::Error> {
        T::list(SeqAccessDeserializer::new(list))
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<T, A::Error> {
        T::table(MapAccessDeserializer::new(table))
    }
}

macro_rules! deserialize_untagged {
    ($($name:ty),*) => {$(
        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                input.deserialize_any(UntaggedVisitor(PhantomData))
            }
        }
    )*};
}

deserialize_untagged!(ColorValue, SpectrumValue, Scale);

/// A number (a flat spectrum), [r, g, b] in linear sRGB, "#rrggbb", or { spectrum = … }.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[cfg_attr(test, derive(JsonSchema), schemars(untagged, rename = "Color"))]
pub enum ColorValue {
    Flat(NonNegative),
    Rgb(FixedList<NonNegative, 3>),
    Hex(#[cfg_attr(test, schemars(with = "String", regex(pattern = "^#[0-9a-fA-F]{6}$")))] [u8; 3]),
    Spectrum(SpectrumKeys),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Deserialize)]
#[cfg_attr(test, derive(JsonSchema), schemars(inline))]
#[serde(deny_unknown_fields)]
pub struct SpectrumKeys {
    pub spectrum: SpectrumValue,
}

/// The linear colour of sRGB-encoded bytes.
pub fn hex_rgb(codes: [u8; 3]) -> Vec3 {
    codes.map(|code| srgb_decode(f32::from(code) / 255.0)).into()
}

impl<'de> Untagged<'de> for ColorValue {
    const EXPECTED: &'static str = "a colour: a number, [r, g, b], \"#rrggbb\" or { spectrum = … }";

    fn number<E: de::Error>(number: f64) -> Result<Self, E> {
        NonNegative::deserialize(de::value::F64Deserializer::new(number)).map(Self::Flat)
    }

    fn text<E: de::Error>(text: &str) -> Result<Self, E> {
        let digits = text.strip_prefix('#').filter(|hex| hex.len() == 6 && hex.bytes().all(|b| b.is_ascii_hexdigit()));
        match digits.and_then(|hex| u32::from_str_radix(hex, 16).ok()).map(u32::to_be_bytes) {
            Some([_, red, green, blue]) => Ok(Self::Hex([red, green, blue])),
            None => Err(E::invalid_value(Unexpected::Str(text), &Self::EXPECTED)),
        }
    }

    fn list<D: Deserializer<'de>>(list: D) -> Result<Self, D::Error> {
        FixedList::deserialize(list).map(Self::Rgb)
    }

    fn table<D: Deserializer<'de>>(table: D) -> Result<Self, D::Error> {
        SpectrumKeys::deserialize(table).map(Self::Spectrum)
    }
}

/// The path of a text file of wavelengths and values, or [[nm, value], …].
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[cfg_attr(test, derive(JsonSchema), schemars(untagged, rename = "Spectrum"))]
pub enum SpectrumValue {
    File(String),
    Points(Vec<FixedList<Finite, 2>>),
}

impl<'de> Untagged<'de> for SpectrumValue {
    const EXPECTED: &'static str = "a file's path, or [[nm, value], …]";

    fn text<E: de::Error>(text: &str) -> Result<Self, E> {
        Ok(Self::File(text.to_owned()))
    }

    fn list<D: Deserializer<'de>>(list: D) -> Result<Self, D::Error> {
        Vec::deserialize(list).map(Self::Points)
    }
}

/// One factor, or [x, y, z].
#[derive(Debug, Clone, Copy)]
#[cfg_attr(test, derive(JsonSchema), schemars(untagged, inline))]
pub enum Scale {
    Uniform(Coordinate),
    PerAxis(Vector),
}

impl<'de> Untagged<'de> for Scale {
    const EXPECTED: &'static str = "a number or [x, y, z]";

    fn number<E: de::Error>(number: f64) -> Result<Self, E> {
        Coordinate::deserialize(de::value::F64Deserializer::new(number)).map(Self::Uniform)
    }

    fn list<D: Deserializer<'de>>(list: D) -> Result<Self, D::Error> {
        FixedList::deserialize(list).map(Self::PerAxis)
    }
}
