//! Flattens a struct into the vectors that each take a slot, and the system values that take none.

use super::syntax::{Declarations, HlslType, KeptMacro, ScalarType, StructDefinition, StructField};
use super::token::{Token, TokenCounter, check_depth};
use crate::error::Result;
use crate::limits;
use std::collections::HashSet;

/// How a value is interpolated. Only values of one mode can share a slot.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Interpolation(pub &'static str);

impl Interpolation {
    fn new(modifiers: &[&str], scalar: ScalarType) -> Self {
        let has = |modifier| modifiers.contains(&modifier);
        Self(match (has("noperspective"), has("sample"), has("centroid")) {
            _ if has("nointerpolation") || scalar.is_integer() => "nointerpolation",
            (false, false, false) => "",
            (false, false, true) => "centroid",
            (false, true, _) => "sample",
            (true, false, false) => "noperspective",
            (true, false, true) => "noperspective centroid",
            (true, true, _) => "noperspective sample",
        })
    }
}

/// What takes one slot as written: a scalar, a vector, or one column or row of a matrix.
#[derive(Debug, Clone, PartialEq)]
pub struct Varying {
    /// As HLSL reaches it from the struct: `lights[1].color`.
    pub path: String,
    /// If set, it is this column of the matrix at `path`.
    pub column: Option<usize>,
    pub scalar: ScalarType,
    pub lanes: usize,
    pub mode: Interpolation,
}

#[derive(Debug, Clone, PartialEq)]
pub struct SystemValue {
    pub path: String,
    /// Its modifiers and type.
    pub kind: String,
    /// Its array dimensions, as in `[2]`.
    pub lengths: String,
    pub semantic: String,
}

impl SystemValue {
    pub fn is_position(&self) -> bool {
        self.semantic.to_ascii_uppercase().contains("POSITION")
    }
}

pub fn is_instance_id(semantic: &str) -> bool {
    semantic.trim_end_matches('0').eq_ignore_ascii_case("SV_InstanceID")
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct StructLayout {
    pub vectors: Vec<Varying>,
    pub system_values: Vec<SystemValue>,
    /// Each with the path of the struct that holds it: empty, or ending in a dot.
    pub kept: Vec<(KeptMacro, String)>,
}

impl StructLayout {
    pub fn new(definition: &StructDefinition, declarations: &Declarations, work: &mut TokenCounter) -> Result<Self> {
        let mut flattener =
            Flattener { declarations, work, layout: Self::default(), within: Vec::new(), old_position: None };
        flattener.add_struct(definition, "", &[])?;
        let Flattener { mut layout, old_position, .. } = flattener;
        // Shaders written for Direct3D 9 call the clip position `POSITION`.
        if let Some(index) = old_position.filter(|_| !layout.system_values.iter().any(SystemValue::is_position)) {
            let Varying { path, scalar, .. } = layout.vectors.remove(index);
            layout.system_values.push(SystemValue {
                path,
                kind: scalar.times(4),
                lengths: String::new(),
                semantic: "POSITION".into(),
            });
        }
        Ok(layout)
    }

    pub fn lanes(&self) -> usize {
        self.vectors.iter().map(|vector| vector.lanes).sum()
    }
}

struct Flattener<'a> {
    declarations: &'a Declarations,
    work: &'a mut TokenCounter,
    layout: StructLayout,
    /// The structs that are being flattened, outermost first.
    within: Vec<Token>,
    old_position: Option<usize>,
}

impl Flattener<'_> {
    fn add_struct(&mut self, definition: &StructDefinition, prefix: &str, modifiers: &[&'static str]) -> Result<()> {
        let name = &definition.name;
        if name.is_name() && self.within.iter().any(|outer| outer.text == name.text) {
            return Err(name.error(format!("struct `{}` holds itself", name.text)));
        }
        check_depth(self.within.len(), "structs", name)?;
        self.within.push(name.clone());
        let members = self.declarations.members(definition, self.work)?;
        if let Some(base) = &members.base {
            self.add_struct(base, prefix, modifiers)?;
        }
        let mut names = HashSet::new();
        for field in &members.fields {
            if !names.insert(&field.name.text) {
                return Err(field.name.error(format!("the field `{}` is declared twice", field.name.text)));
            }
            self.add_field(field, format!("{prefix}{}", field.name.text), &[modifiers, &field.modifiers].concat())?;
        }
        self.layout.kept.extend(members.kept.iter().map(|&kept| (kept, prefix.to_owned())));
        self.within.pop();
        Ok(())
    }

    fn add_field(&mut self, field: &StructField, path: String, modifiers: &[&'static str]) -> Result<()> {
        let semantic = field.semantic.as_deref().unwrap_or_default();
        let capitals = semantic.to_ascii_uppercase();
        self.work.add(path.len() / 8, &field.name)?;
        if let HlslType::Vector(scalar, lanes) = field.kind {
            let is_system = capitals.starts_with("SV_") || ["VFACE", "VPOS", "PSIZE"].contains(&capitals.as_str());
            if is_system && !(self.declarations.instance_id_is_varying && is_instance_id(semantic)) {
                let kind = field.modifiers.iter().map(|word| format!("{word} ")).chain([scalar.times(lanes)]).collect();
                let lengths = field.lengths.iter().map(|length| format!("[{length}]")).collect();
                self.layout.system_values.push(SystemValue { path, kind, lengths, semantic: semantic.to_owned() });
                return Ok(());
            }
            if lanes == 4 && field.lengths.is_empty() && ["POSITION", "POSITION0"].contains(&capitals.as_str()) {
                self.old_position = Some(self.layout.vectors.len());
            }
        }
        self.add_elements(field, &field.lengths, path, modifiers)
    }

    fn add_elements(
        &mut self,
        field: &StructField,
        lengths: &[usize],
        path: String,
        modifiers: &[&'static str],
    ) -> Result<()> {
        check_depth(lengths.len(), "arrays", &field.name)?;
        self.work.add(1 + path.len() / 8, &field.name)?;
        if let [length, inner @ ..] = lengths {
            return (0..*length)
                .try_for_each(|index| self.add_elements(field, inner, format!("{path}[{index}]"), modifiers));
        }
        let vector = |path, column, scalar, lanes| Varying {
            path,
            column,
            scalar,
            lanes,
            mode: Interpolation::new(modifiers, scalar),
        };
        let row_major =
            modifiers.contains(&"row_major") || (self.declarations.row_major && !modifiers.contains(&"column_major"));
        match field.kind {
            HlslType::Struct(ref definition) => self.add_struct(definition, &format!("{path}."), modifiers)?,
            HlslType::Vector(scalar, lanes) => self.layout.vectors.push(vector(path, None, scalar, lanes)),
            HlslType::Matrix { scalar, rows, columns } if row_major => {
                self.layout
                    .vectors
                    .extend((0..rows).map(|row| vector(format!("{path}[{row}]"), None, scalar, columns)));
            }
            HlslType::Matrix { scalar, rows, columns } => {
                self.layout.vectors.extend((0..columns).map(|column| vector(path.clone(), Some(column), scalar, rows)));
            }
        }
        if self.layout.vectors.len() > limits::VARYING_SLOTS {
            let (name, limit) = (&field.name.text, limits::VARYING_SLOTS);
            return Err(field
                .name
                .error(format!("`{name}` takes the struct past the limit of {limit} slots; no GPU has over 32")));
        }
        Ok(())
    }
}
