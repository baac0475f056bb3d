//! Generates the packed struct, and its pack and unpack functions.

use super::layout::{StructLayout, SystemValue, Varying};
use super::pack::{ComponentRange, Slot};
use super::syntax::{KeptMacro, ScalarType};
use std::ops::Range;

const SWIZZLE: &str = "xyzw";

/// HLSL for `PackedNAME`, `PackNAME` and `UnpackNAME`, to follow the struct `name`.
pub fn write(name: &str, layout: &StructLayout, slots: &[Slot]) -> String {
    // A macro that takes a slot in this variant is packed like any field.
    let declares =
        |(kept, prefix): &(KeptMacro, String), path: &str| path.starts_with(&format!("{prefix}{}", kept.fields));
    let kept: Vec<_> =
        layout.kept.iter().filter(|kept| !layout.vectors.iter().any(|vector| declares(kept, &vector.path))).collect();
    let own = layout.system_values.iter().filter(|value| !kept.iter().any(|kept| declares(kept, &value.path)));
    // Direct3D wants the values that it generates, such as `SV_IsFrontFace`, after all others.
    let (position, generated): (Vec<_>, Vec<_>) = own.partition(|value| value.is_position());

    let mut code = PackedHlsl::default();
    position.into_iter().for_each(|value| code.system_value(value));
    slots.iter().enumerate().for_each(|(index, slot)| code.slot(index, slot, &layout.vectors));
    kept.into_iter().for_each(|(kept, prefix)| code.kept_macro(kept, prefix));
    generated.into_iter().for_each(|value| code.system_value(value));

    let block = |lines: &[String]| lines.iter().map(|line| format!("    {line}\n")).collect::<String>();
    let function = |verb: &str, from: &str, to: &str, lines: &[String]| {
        format!("{to} {verb}{name}({from} input)\n{{\n    {to} output;\n{}    return output;\n}}\n", block(lines))
    };
    let packed = format!("Packed{name}");
    let (pack, unpack) = (function("Pack", name, &packed, &code.pack), function("Unpack", &packed, name, &code.unpack));
    format!("struct {packed}\n{{\n{}}};\n\n{pack}\n{unpack}", block(&code.fields))
}

#[derive(Default)]
struct PackedHlsl {
    fields: Vec<String>,
    pack: Vec<String>,
    unpack: Vec<String>,
}

impl PackedHlsl {
    fn system_value(&mut self, SystemValue { path, kind, lengths, semantic }: &SystemValue) {
        let name = path.replace(['.', '['], "_").replace(']', "");
        self.fields.push(format!("{kind} {name}{lengths} : {semantic};"));
        self.pack.push(format!("output.{name} = input.{path};"));
        self.unpack.push(format!("output.{path} = input.{name};"));
    }

    fn kept_macro(&mut self, kept: &KeptMacro, prefix: &str) {
        let holder = |root: &str| format!("{root}.{prefix}").trim_end_matches('.').to_owned();
        self.fields.push(kept.name.to_owned());
        self.pack.push(format!("{}({}, output);", kept.transfer, holder("input")));
        self.unpack.push(format!("{}(input, {});", kept.transfer, holder("output")));
    }

    fn slot(&mut self, index: usize, slot: &Slot, vectors: &[Varying]) {
        let slot_type = slot_type(slot, vectors);
        let declaration = format!("{} {} packed{index} : TEXCOORD{index};", slot.mode.0, slot_type.times(slot.lanes()));
        self.fields.push(declaration.trim_start().to_owned());
        let mut lane = 0;
        for piece in &slot.pieces {
            let vector = &vectors[piece.vector];
            for components in runs(piece, vector) {
                let count = components.len();
                let packed = format!("packed{index}{}", swizzle(lane..lane + count, slot.lanes()));
                let field = access(vector, components);
                self.pack.push(format!(
                    "output.{packed} = {};",
                    convert(&format!("input.{field}"), vector.scalar, slot_type, count)
                ));
                self.unpack.push(format!(
                    "output.{field} = {};",
                    convert(&format!("input.{packed}"), slot_type, vector.scalar, count)
                ));
                lane += count;
            }
        }
    }
}

/// The scalar type of a slot. Floats that share it with an integer are bit-cast to `uint`: the other way round, a GPU
/// could flush the integer as a denormal.
fn slot_type(slot: &Slot, vectors: &[Varying]) -> ScalarType {
    let scalars: Vec<ScalarType> = slot.pieces.iter().map(|piece| vectors[piece.vector].scalar).collect();
    match scalars[..] {
        [first, ..] if first.0 != "bool" && scalars.iter().all(|&scalar| scalar == first) => first,
        _ if scalars.iter().any(|scalar| scalar.is_integer()) => ScalarType("uint"),
        _ => ScalarType("float"),
    }
}

fn convert(value: &str, from: ScalarType, to: ScalarType, lanes: usize) -> String {
    let cast = |value: &str, from: ScalarType, to: ScalarType| {
        if from == to { value.to_owned() } else { format!("({}){value}", to.times(lanes)) }
    };
    match (from.is_integer(), to.is_integer()) {
        (false, true) => format!("asuint({})", cast(value, from, ScalarType("float"))),
        (true, false) => cast(&format!("asfloat({value})"), ScalarType("float"), to),
        _ => cast(value, from, to),
    }
}

/// The parts of a piece that one assignment can copy: a matrix's column goes by elements.
fn runs(piece: &ComponentRange, vector: &Varying) -> Vec<Range<usize>> {
    match vector.column {
        Some(_) => piece.components.clone().map(|row| row..row + 1).collect(),
        None => vec![piece.components.clone()],
    }
}

/// The HLSL expression for `components` of `vector`; for a matrix column, only the first of them.
pub fn access(vector: &Varying, components: Range<usize>) -> String {
    match vector.column {
        Some(column) => format!("{}[{}][{column}]", vector.path, components.start),
        None => format!("{}{}", vector.path, swizzle(components, vector.lanes)),
    }
}

fn swizzle(part: Range<usize>, lanes: usize) -> String {
    if part.len() == lanes { String::new() } else { format!(".{}", &SWIZZLE[part]) }
}
