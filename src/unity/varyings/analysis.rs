//! Finds a file's varying structs, and counts the slots of each.

use super::keywords::{self, KeywordSpace};
use super::options::{VaryingsOptions, words};
use super::outline::{DependencySlice, Outline};
use super::outliner;
use super::program::{self, Program};
use super::report::{self, StructReport};
use super::token::{self, SourceFile, TokenCounter, TokenLine};
use super::variant::StructVariant;
use crate::error::{Error, Result};
use crate::{files, limits, sort};
use std::cmp::Reverse;
use std::path::Path;

pub struct VaryingsAnalysis {
    /// The struct that is nearest to its limit, or farthest over it.
    pub tightest: StructReport,
    pub others: Vec<StructReport>,
    pub warnings: Vec<String>,
    pub notes: Vec<String>,
}

pub fn read(path: &Path, options: &VaryingsOptions) -> Result<VaryingsAnalysis> {
    let text = files::read_text(path, limits::SHADER_BYTES)?;
    analyse(SourceFile { path: path.to_owned(), text }, options).map_err(|error| error.in_file(path))
}

pub(super) fn analyse(source: SourceFile, options: &VaryingsOptions) -> Result<VaryingsAnalysis> {
    let mut work = TokenCounter::default();
    let programs = chosen_passes(program::programs(source, &mut work)?, options)?;
    let preamble = preamble(options)?;
    let mut outlines = Vec::new();
    for program in &programs {
        outlines.push(outliner::outline(&with_preamble(&preamble, program, &mut work)?)?);
    }
    let mut subjects = Vec::new();
    for (program, outline) in programs.iter().zip(&outlines) {
        subjects.extend(chosen_structs(outline, options, &mut work)?.into_iter().map(|slice| (program, slice)));
    }
    let unread = sort::unique(programs.iter().flat_map(|program| &program.unread).cloned().collect());
    let unread = (!unread.is_empty()).then(|| format!("includes that were not found: {}", unread.join(", ")));

    let budget = keywords::TOKEN_BUDGET / subjects.len().max(1);
    let mut counter = SlotCounter { options, work, budget, warnings: Vec::new(), absent: Vec::new() };
    let mut reports = Vec::new();
    for (program, slice) in &subjects {
        reports.extend(counter.count(slice)?.map(|report| StructReport { pass: program.pass.clone(), ..report }));
    }
    sort::by_key(&mut reports, |report| (report.fits_before, Reverse(report.slots_before)));
    let SlotCounter { warnings, absent, .. } = counter;
    let warnings = sort::unique(warnings).into_iter().chain(reports.iter().flat_map(StructReport::warnings)).collect();
    let mut reports = reports.into_iter();
    let Some(tightest) = reports.next() else {
        return Err(absent.into_iter().next().unwrap_or_else(|| no_struct(&outlines, options, unread)));
    };
    let notes = unread.into_iter().chain(absent.iter().map(Error::to_string)).collect();
    Ok(VaryingsAnalysis { tightest, others: reports.collect(), warnings, notes })
}

fn chosen_passes(mut programs: Vec<Program>, options: &VaryingsOptions) -> Result<Vec<Program>> {
    if let Some(wanted) = &options.pass {
        let is_wanted = |program: &Program| program.pass.as_ref().is_some_and(|pass| pass.eq_ignore_ascii_case(wanted));
        if !programs.iter().any(is_wanted) {
            return Err(Error::unknown("pass", wanted, programs.iter().filter_map(|program| program.pass.as_deref())));
        }
        programs.retain(is_wanted);
    }
    Ok(programs)
}

/// Unity's macros, with the user's defines both before them, for their `#if`s, and after them, to override them.
fn preamble(options: &VaryingsOptions) -> Result<Vec<TokenLine>> {
    let lines =
        |path: &str, text: String| token::lines(SourceFile { path: path.into(), text }, &mut TokenCounter::default());
    let directive = |(head, value): (&str, &str)| format!("#define {head} {}\n", value.replace('\n', " "));
    let own = lines("--define", options.definitions().into_iter().map(directive).collect())?;
    Ok([own.clone(), lines("Unity's macros", include_str!("unity.hlsl").to_owned())?, own].concat())
}

/// A keyword that the program defines before it includes Unity's library applies to that library too.
fn with_preamble(preamble: &[TokenLine], program: &Program, work: &mut TokenCounter) -> Result<Vec<TokenLine>> {
    if let Some(first) = program.lines.first() {
        work.add(preamble.iter().map(|line| line.len()).sum(), &first[0])?;
    }
    let is = |line: &TokenLine, word: &str| line[0].is("#") && line.get(1).is_some_and(|token| token.is(word));
    let leading = program.lines.iter().take_while(|line| is(line, "define") || is(line, "pragma"));
    Ok(leading.filter(|line| is(line, "define")).chain(preamble).chain(&program.lines).cloned().collect())
}

/// The structs that are asked for, or else the likeliest to pass from the vertex stage on.
fn chosen_structs<'a>(
    outline: &'a Outline,
    options: &VaryingsOptions,
    work: &mut TokenCounter,
) -> Result<Vec<DependencySlice<'a>>> {
    let named = options.name.as_deref().or(outline.vertex_output.as_deref());
    let is_candidate = |name: &&token::Token| match named {
        Some(named) => name.is(named),
        None => !outline.declares(&format!("Packed{}", name.text)),
    };
    let slices: Vec<_> =
        outline.structs.iter().filter(is_candidate).map(|name| outline.slice(name, work)).collect::<Result<_>>()?;
    let likeliest = slices.iter().map(likelihood).max();
    Ok(slices.into_iter().filter(|slice| Some(likelihood(slice)) == likeliest).collect())
}

fn likelihood(slice: &DependencySlice) -> u8 {
    let name = slice.name.text.to_ascii_lowercase();
    let is_called = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
    if slice.mentions("SV_POSITION") {
        4
    } else if is_called(&["varying", "v2f", "interpol", "vertexout", "vsout", "vs_out", "psin", "ps_in", "fragin"]) {
        3
    } else if is_called(&["attrib", "appdata", "a2v", "vertexin", "vsin", "vs_in"]) || slice.mentions("SV_Target") {
        0
    } else {
        1 + u8::from(slice.mentions(":"))
    }
}

fn no_struct(outlines: &[Outline], options: &VaryingsOptions, unread: Option<String>) -> Error {
    let names = outlines.iter().flat_map(|outline| &outline.structs).map(|name| &*name.text);
    match &options.name {
        Some(name) if names.clone().next().is_some() => Error::unknown("struct", name, names),
        _ => {
            let unread = unread.map(|unread| format!("; {unread}")).unwrap_or_default();
            Error::new(format!("it declares no struct{unread}")).with_fix("name the file that declares the varyings")
        }
    }
}

struct SlotCounter<'a> {
    options: &'a VaryingsOptions,
    work: TokenCounter,
    /// The token budget of each struct's search for its worst keywords.
    budget: usize,
    warnings: Vec<String>,
    /// The structs that the chosen keywords leave out.
    absent: Vec<Error>,
}

impl SlotCounter<'_> {
    fn count(&mut self, slice: &DependencySlice) -> Result<Option<StructReport>> {
        let (options, name) = (self.options, slice.name);
        let choices = KeywordSpace::new(
            slice,
            &options.defined(),
            &options.undefines.iter().flat_map(|list| words(list)).collect::<Vec<_>>(),
        );
        let start = self.work.done();
        let default = StructVariant::new(slice, choices.defaults(), &mut self.work)?;
        let worst = choices.worst(slice, self.work.done() - start, self.budget);
        if let Some((keywords, error)) = &worst.failure {
            self.warnings.push(format!("the variant with {} was not counted: {error}", keywords.join(" ")));
        }
        let Some(shown) = worst.variant.as_ref().filter(|_| options.worst).or(default.as_ref()) else {
            let keywords = worst.variant.map_or_else(|| "NAME=VALUE".to_owned(), |variant| variant.keywords.join(" "));
            let error = name.error(format!("an #if leaves struct `{}` out", name.text));
            self.absent.push(error.with_fix(format!("turn it on with --define \"{keywords}\"")));
            return Ok(None);
        };
        let open = report::strings(&choices.open());
        let combination = |variant| StructReport::new(name, variant, options).combination(worst.exhaustive);
        let combination = worst.variant.as_ref().filter(|_| !open.is_empty()).map(combination);
        Ok(Some(StructReport::new(name, shown, options).with_open(open, combination)))
    }
}
