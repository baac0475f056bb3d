//! The members of a struct, read from its preprocessed text.

use super::expression;
use super::macros::{self, Macros};
use super::token::{Token, TokenCounter, TokenCursor};
use crate::error::{Error, Result};
use crate::limits;
use std::collections::HashMap;
use std::rc::Rc;

const MODIFIERS: [&str; 9] = [
    "linear",
    "centroid",
    "sample",
    "noperspective",
    "nointerpolation",
    "row_major",
    "column_major",
    "precise",
    "const",
];
const FLOATS: [&str; 7] = ["float", "half", "real", "fixed", "min16float", "min10float", "float16_t"];
const INTEGERS: [&str; 11] =
    ["int", "uint", "bool", "dword", "min16int", "min16uint", "min12int", "int16_t", "uint16_t", "int32_t", "uint32_t"];

/// Stands in a struct's text for a file that was not found.
pub const MISSING_INCLUDE: &str = "#include";

/// Macros that the packed struct keeps as they are. `unity.hlsl` makes each expand to its own name first.
pub const KEPT_MACROS: [KeptMacro; 3] = [
    KeptMacro { name: "UNITY_VERTEX_INPUT_INSTANCE_ID", fields: "instanceID", transfer: "UNITY_TRANSFER_INSTANCE_ID" },
    KeptMacro {
        name: "UNITY_VERTEX_OUTPUT_STEREO",
        fields: "stereoTargetEyeIndex",
        transfer: "UNITY_TRANSFER_VERTEX_OUTPUT_STEREO",
    },
    KeptMacro {
        name: "UNITY_VERTEX_OUTPUT_STEREO_EYE_INDEX",
        fields: "stereoTargetEyeIndex",
        transfer: "UNITY_TRANSFER_VERTEX_OUTPUT_STEREO",
    },
];

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct KeptMacro {
    pub name: &'static str,
    /// How the names of the fields that it declares begin.
    pub fields: &'static str,
    /// The macro that copies them from one struct to another.
    pub transfer: &'static str,
}

/// The name of a scalar type, such as `half`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct ScalarType(pub &'static str);

impl ScalarType {
    pub fn is_integer(self) -> bool {
        INTEGERS.contains(&self.0)
    }

    /// The vector type of `lanes` lanes.
    pub fn times(self, lanes: usize) -> String {
        if lanes == 1 { self.0.to_owned() } else { format!("{}{lanes}", self.0) }
    }
}

#[derive(Debug, Clone)]
pub enum HlslType {
    Vector(ScalarType, usize),
    Matrix { scalar: ScalarType, rows: usize, columns: usize },
    Struct(StructDefinition),
}

/// A struct's name, and its text from just after the name to the closing brace.
#[derive(Debug, Clone)]
pub struct StructDefinition {
    pub name: Token,
    text: Rc<Vec<Token>>,
}

impl StructDefinition {
    /// Its declaration, on one line.
    pub fn hlsl(&self) -> String {
        let words: Vec<_> = self.text.iter().map(|token| &*token.text).collect();
        format!("struct {} {};", self.name.text, words.join(" ").replace(" ;", ";"))
    }
}

#[derive(Debug)]
pub struct StructField {
    pub name: Token,
    pub modifiers: Vec<&'static str>,
    pub kind: HlslType,
    /// The length of each array dimension.
    pub lengths: Vec<usize>,
    pub semantic: Option<Rc<str>>,
}

#[derive(Default)]
pub struct Members {
    pub base: Option<StructDefinition>,
    pub fields: Vec<StructField>,
    pub kept: Vec<KeptMacro>,
}

/// What the preprocessor left of a program.
#[derive(Default)]
pub struct Declarations {
    pub structs: HashMap<Rc<str>, StructDefinition>,
    pub constants: Macros,
    pub row_major: bool,
    pub instance_id_is_varying: bool,
}

impl Declarations {
    pub fn add_text(&mut self, name: &Token, is_first: bool, text: Vec<Token>) {
        match self.structs.get_mut(&name.text).filter(|_| !is_first) {
            Some(definition) => Rc::make_mut(&mut definition.text).extend(text),
            None => {
                _ = self.structs.insert(name.text.clone(), StructDefinition { name: name.clone(), text: text.into() })
            }
        }
    }

    /// The struct that is the only field of `outer`, apart from the clip position.
    pub fn sole_struct(&self, outer: &StructDefinition, work: &mut TokenCounter) -> Result<Option<StructDefinition>> {
        let mut fields = self.members(outer, work)?.fields;
        fields.retain(|field| !field.semantic.as_ref().is_some_and(|name| name.eq_ignore_ascii_case("SV_POSITION")));
        Ok(match &fields[..] {
            [StructField { kind: HlslType::Struct(inner), modifiers, lengths, .. }]
                if modifiers.is_empty() && lengths.is_empty() =>
            {
                Some(inner.clone())
            }
            _ => None,
        })
    }

    pub fn members(&self, definition: &StructDefinition, work: &mut TokenCounter) -> Result<Members> {
        work.add(definition.text.len(), &definition.name)?;
        let (mut cursor, mut members) = (TokenCursor::new(&definition.text, &definition.name), Members::default());
        if cursor.skip(":") {
            let base = cursor.name("a struct's name")?;
            members.base = Some(self.structs.get(&base.text).ok_or_else(|| unknown_type(base))?.clone());
        }
        if let Some(include) = cursor.rest().iter().find(|token| token.is(MISSING_INCLUDE)) {
            let error = include.error("this file was not found, so the struct that includes it cannot be counted");
            return Err(error.with_fix("correct the path, or name the file's folder with --include-dir"));
        }
        cursor.require("{")?;
        while !cursor.skip("}") {
            match KEPT_MACROS.into_iter().find(|kept| cursor.skip(kept.name)) {
                Some(kept) => members.kept.push(kept),
                None if cursor.skip(";") => {}
                None if cursor.skip("static") => skip_member(&mut cursor)?,
                None => self.declaration(&mut cursor, &mut members.fields, work)?,
            }
        }
        Ok(members)
    }

    /// Reads `centroid float2 a : TEXCOORD0, b[2] : TEXCOORD1;`.
    fn declaration(
        &self,
        cursor: &mut TokenCursor,
        fields: &mut Vec<StructField>,
        work: &mut TokenCounter,
    ) -> Result<()> {
        while cursor.skip("[") {
            cursor.enclosed("[", "]")?;
        }
        let modifiers: Vec<_> =
            std::iter::from_fn(|| MODIFIERS.into_iter().find(|word| cursor.skip(word))).take(MODIFIERS.len()).collect();
        if is_method(cursor.rest()) {
            return skip_member(cursor);
        }
        let kind = self.kind(cursor)?;
        loop {
            let name = cursor.name("a field's name")?;
            let mut lengths = Vec::new();
            while cursor.skip("[") {
                lengths.push(self.length(cursor.enclosed("[", "]")?, name, work)?);
            }
            let semantic =
                cursor.skip(":").then(|| cursor.name("a semantic")).transpose()?.map(|token| token.text.clone());
            fields.push(StructField {
                name: name.clone(),
                modifiers: modifiers.clone(),
                kind: kind.clone(),
                lengths,
                semantic,
            });
            if !cursor.skip(",") {
                return cursor.require(";");
            }
        }
    }

    fn kind(&self, cursor: &mut TokenCursor) -> Result<HlslType> {
        let sign = if cursor.skip("unsigned") { "u" } else { "" };
        let is_struct = cursor.skip("struct");
        let anonymous = cursor.peek().filter(|brace| is_struct && brace.is("{"));
        let name = anonymous.map_or_else(|| cursor.name("a type"), Ok)?;
        let text = cursor.rest();
        if is_struct && cursor.skip("{") {
            let length = cursor.enclosed("{", "}")?.len() + 2;
            return Ok(HlslType::Struct(StructDefinition { name: name.clone(), text: text[..length].to_vec().into() }));
        }
        let spelled = match &*name.text {
            "vector" | "matrix" if cursor.skip("<") => {
                let parts: String = cursor.enclosed("<", ">")?.iter().map(|token| &*token.text).collect();
                parts.replacen(',', "", 1).replace(',', "x")
            }
            "vector" => "float4".to_owned(),
            "matrix" => "float4x4".to_owned(),
            other => format!("{sign}{other}"),
        };
        let declared = || self.structs.get(&name.text).cloned().map(HlslType::Struct);
        numeric(&spelled).or_else(declared).ok_or_else(|| unknown_type(name))
    }

    fn length(&self, tokens: &[Token], field: &Token, work: &mut TokenCounter) -> Result<usize> {
        let length = expression::value(&macros::expand(tokens, &self.constants, work)?, field)?;
        let (name, limit) = (&field.text, limits::VARYING_SLOTS);
        let valid = usize::try_from(length).ok().filter(|length| (1..=limit).contains(length));
        valid.ok_or_else(|| {
            field.error(format!("`{name}` has a length of {length}, outside the limits of 1 to {limit}"))
        })
    }
}

fn numeric(name: &str) -> Option<HlslType> {
    FLOATS.into_iter().chain(INTEGERS).find_map(|scalar| {
        let size = |digit: u8| (b'1'..=b'4').contains(&digit).then(|| usize::from(digit - b'0'));
        match *name.strip_prefix(scalar)?.as_bytes() {
            [] => Some(HlslType::Vector(ScalarType(scalar), 1)),
            [lanes] => Some(HlslType::Vector(ScalarType(scalar), size(lanes)?)),
            [rows, b'x', columns] => {
                Some(HlslType::Matrix { scalar: ScalarType(scalar), rows: size(rows)?, columns: size(columns)? })
            }
            _ => None,
        }
    })
}

fn unknown_type(token: &Token) -> Error {
    let name = &token.text;
    let (what, fix) = if name.contains(char::is_lowercase) {
        ("type", format!("use a float, half or int type, or say what it is, as in --define {name}=float3"))
    } else {
        ("macro", format!("say what it declares, as in --define \"{name}=float2 a : TEXCOORD0;\" or \"{name}(n)=\""))
    };
    token.error(format!("unknown {what} `{name}`, so the struct cannot be counted")).with_fix(fix)
}

/// Tells `float3 Normal() {` from two unknown macros in a row, by the brace.
fn is_method(tokens: &[Token]) -> bool {
    let mut cursor = match tokens {
        [kind, name, open, rest @ ..] if kind.is_name() && name.is_name() && open.is("(") => {
            TokenCursor::new(rest, open)
        }
        _ => return false,
    };
    cursor.enclosed("(", ")").is_ok() && cursor.skip("{")
}

/// Steps over a method or a static member, neither of which is interpolated.
fn skip_member(cursor: &mut TokenCursor) -> Result<()> {
    while !cursor.skip(";") {
        if cursor.take("`;`")?.is("{") {
            return cursor.enclosed("{", "}").map(drop);
        }
    }
    Ok(())
}
