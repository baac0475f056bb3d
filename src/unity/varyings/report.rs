//! The result for one struct, as JSON and as a lane diagram.

use super::hlsl;
use super::layout::{self, SystemValue, Varying};
use super::options::VaryingsOptions;
use super::pack::{self, LANES, Slot};
use super::target::{self, SlotLimit};
use super::variant::StructVariant;
use serde::Serialize;
use std::fmt;
use std::rc::Rc;

/// Direct3D's rows between two stages, which system values share.
const DIRECT3D_ROWS: usize = 32;

/// What Unity's code generator adds to a surface shader's `Input`.
const SURFACE_ADDITIONS: &str = "a world normal or three tangent-space rows, the world position, ambient light, \
    lightmap, shadow and fog coordinates, and the instance and eye indices";

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct StructReport {
    #[serde(rename = "struct")]
    pub name: String,
    pub pass: Option<String>,
    pub file: String,
    pub line: usize,
    /// Whether it is only a surface shader's input, from which Unity generates the real varyings.
    pub surface_shader: bool,
    /// The keywords and macros that were on.
    pub keywords: Vec<String>,
    pub slots_before: usize,
    pub slots_after: usize,
    pub lanes: usize,
    pub limit: SlotLimit,
    pub fits_before: bool,
    pub fits_after: bool,
    pub require_before: Option<String>,
    pub require_after: Option<String>,
    pub before: Vec<SlotRow>,
    pub after: Vec<SlotRow>,
    pub split: Vec<String>,
    pub system_values: Vec<String>,
    pub open_keywords: Vec<String>,
    pub worst: Option<Combination>,
    pub hlsl: String,
}

/// One slot of the diagram.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SlotRow {
    pub interpolation: &'static str,
    /// What each lane holds, from x on.
    pub lanes: Vec<String>,
}

/// The combination of open keywords that takes the most slots.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Combination {
    pub keywords: Vec<String>,
    pub slots_before: usize,
    pub slots_after: usize,
    pub fits_before: bool,
    pub require_before: Option<String>,
    /// Whether every combination was tried; if not, a worse one may exist.
    pub exhaustive: bool,
}

pub(super) fn strings(names: &[Rc<str>]) -> Vec<String> {
    names.iter().map(ToString::to_string).collect()
}

impl StructReport {
    /// The report on `variant` alone, without the open keywords.
    pub(super) fn new(variant: &StructVariant, options: &VaryingsOptions) -> Self {
        let (name, vectors) = (&variant.name, &variant.layout.vectors);
        let declaration = variant.declaration.as_ref().map(|text| format!("{text}\n\n")).unwrap_or_default();
        let slots = pack::pack(vectors, !options.no_split);
        let limit = options.target.clone().unwrap_or_else(|| variant.limit.clone());
        let described = |SystemValue { path, semantic, .. }: &SystemValue| format!("{path} : {semantic}");
        Self {
            name: name.text.to_string(),
            pass: None,
            file: name.source.path.display().to_string(),
            line: name.line,
            surface_shader: false,
            keywords: options.defined().into_iter().map(String::from).chain(strings(&variant.keywords)).collect(),
            slots_before: vectors.len(),
            slots_after: slots.len(),
            lanes: variant.layout.lanes(),
            fits_before: vectors.len() <= limit.slots,
            fits_after: slots.len() <= limit.slots,
            limit,
            require_before: target::requirement(vectors.len()),
            require_after: target::requirement(slots.len()),
            before: rows(&pack::unpacked(vectors), vectors),
            after: rows(&slots, vectors),
            split: pack::split_vectors(&slots).into_iter().map(|index| vectors[index].path.clone()).collect(),
            system_values: variant.layout.system_values.iter().map(described).collect(),
            open_keywords: Vec::new(),
            worst: None,
            hlsl: declaration + &hlsl::write(&name.text, &variant.layout, &slots),
        }
    }

    pub(super) fn combination(&self, exhaustive: bool) -> Combination {
        let Self { keywords, slots_before, slots_after, fits_before, require_before, .. } = self.clone();
        Combination { keywords, slots_before, slots_after, fits_before, require_before, exhaustive }
    }

    /// Adds the keywords that were left open, and tells a reader of the code that it suits only one variant.
    pub(super) fn with_open(mut self, open: Vec<String>, worst: Option<Combination>) -> Self {
        if !self.keywords.is_empty() || !open.is_empty() {
            self.hlsl = format!("// For the variant with {}.\n{}", listed(&self.keywords), self.hlsl);
        }
        Self { open_keywords: open, worst, ..self }
    }

    pub(super) fn in_pass(mut self, pass: Option<String>, surface_shader: bool) -> Self {
        if surface_shader {
            self.hlsl.insert_str(0, "// Only for a hand-written pass: a surface shader cannot take a packed struct.\n");
        }
        Self { pass, surface_shader, ..self }
    }

    pub fn title(&self) -> String {
        let pass = self.pass.as_ref().map(|pass| format!(" in pass {pass}")).unwrap_or_default();
        format!("struct {}{pass} ({}:{})", self.name, self.file, self.line)
    }

    /// One line, for a struct that is not shown in full.
    pub fn summary(&self) -> String {
        let verdict = self.verdict(self.slots_before);
        format!("{}: {}, {verdict}; {} packed", self.title(), slots(self.slots_before), self.slots_after)
    }

    fn verdict(&self, count: usize) -> String {
        match self.limit.slots {
            limit if count > limit => format!("{} over the limit of {limit}", count - limit),
            limit if self.surface_shader => format!("before what Unity adds, against a limit of {limit}"),
            limit => format!("within the limit of {limit}"),
        }
    }

    pub(super) fn warnings(&self, options: &VaryingsOptions) -> Vec<String> {
        let worst = self.worst.as_ref().filter(|worst| self.fits_before && !worst.fits_before).map(|worst| {
            let (title, keywords) = (self.title(), listed(&worst.keywords));
            format!("{title} is over its limit with {keywords}; --worst shows that variant and fails on it")
        });
        let rows = self.slots_before + self.system_values.len();
        let crowded = (self.slots_before <= DIRECT3D_ROWS && rows > DIRECT3D_ROWS).then(|| {
            format!("{} may not fit on Direct3D, where system values share the {DIRECT3D_ROWS} rows", self.title())
        });
        let has_instance_id =
            self.system_values.iter().any(|value| value.rsplit(' ').next().is_some_and(layout::is_instance_id));
        let instanced = (has_instance_id && !options.has_api() && self.slots_before == self.limit.slots).then(|| {
            format!(
                "{} has no slot left for its instance ID, which is a varying on OpenGL, Metal and Vulkan",
                self.title()
            )
        });
        let surface = self.surface_shader.then(|| {
            format!(
                "{} is a surface shader's input. Unity generates a larger struct from it, which is not counted and may \
                 be over the limit; to count it, save the Inspector's \"Show generated code\" and run this on that file",
                self.title()
            )
        });
        [worst, crowded, instanced, surface].into_iter().flatten().collect()
    }

    fn diagram(&self, out: &mut fmt::Formatter<'_>, heading: &str, rows: &[SlotRow]) -> fmt::Result {
        let advice = match target::requirement(rows.len()) {
            Some(pragma) => format!("; needs `{pragma}`"),
            None if rows.len() > DIRECT3D_ROWS => "; no `#pragma require` promises so many".to_owned(),
            None => String::new(),
        };
        writeln!(out, "\n{heading}: {}, {}{advice}", slots(rows.len()), self.verdict(rows.len()))?;
        let width = self.before.iter().flat_map(|row| &row.lanes).map(String::len).max().unwrap_or(0);
        for (index, row) in rows.iter().enumerate() {
            let cell = |lane| format!(" {:width$} |", row.lanes.get(lane).map_or("-", String::as_str));
            let mode = if row.interpolation == "linear" { "" } else { row.interpolation };
            let over = if index >= self.limit.slots { "over" } else { "" };
            let line =
                format!("{index:>4} |{} {}", (0..LANES).map(cell).collect::<String>(), format!("{mode} {over}").trim());
            writeln!(out, "{}", line.trim_end())?;
        }
        Ok(())
    }
}

impl fmt::Display for StructReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}, with {}", self.title(), listed(&self.keywords))?;
        writeln!(out, "Limit: {} ({})", slots(self.limit.slots), self.limit.source)?;
        if self.surface_shader {
            writeln!(
                out,
                "Surface shader: Unity generates a larger struct from `{}`, and only `{0}` is counted here.",
                self.name
            )?;
            writeln!(out, "As each pass needs them, it adds {SURFACE_ADDITIONS}.")?;
        }
        self.diagram(out, "As written", &self.before)?;
        self.diagram(out, "Packed", &self.after)?;
        if !self.split.is_empty() {
            writeln!(out, "Split: {}", self.split.join(", "))?;
        }
        if !self.system_values.is_empty() {
            writeln!(out, "\nSystem values, not counted: {}", self.system_values.join(", "))?;
            writeln!(
                out,
                "On Direct3D, SV_POSITION fills one of the 32 rows; an instance ID, layer index or clip distance takes lanes."
            )?;
        }
        if let Some(worst) = &self.worst {
            let heading =
                if worst.exhaustive { "Worst combination" } else { "Worst combination found (too many to try all)" };
            let needs = worst.require_before.as_ref().map(|pragma| format!("; needs `{pragma}`")).unwrap_or_default();
            writeln!(out, "\nOpen keywords: {}", self.open_keywords.join(" "))?;
            writeln!(
                out,
                "{heading}: {}, {} packed, with {}{needs}",
                slots(worst.slots_before),
                worst.slots_after,
                listed(&worst.keywords)
            )?;
        }
        Ok(())
    }
}

fn rows(slots: &[Slot], vectors: &[Varying]) -> Vec<SlotRow> {
    let row = |slot: &Slot| {
        let lanes = slot
            .pieces
            .iter()
            .flat_map(|piece| piece.components.clone().map(|at| hlsl::access(&vectors[piece.vector], at..at + 1)));
        SlotRow { interpolation: if slot.mode.0.is_empty() { "linear" } else { slot.mode.0 }, lanes: lanes.collect() }
    };
    slots.iter().map(row).collect()
}

fn slots(count: usize) -> String {
    format!("{count} slot{}", if count == 1 { "" } else { "s" })
}

fn listed(keywords: &[String]) -> String {
    if keywords.is_empty() { "no keywords".to_owned() } else { keywords.join(" ") }
}
