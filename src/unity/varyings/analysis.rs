//! Finds a file's varying structs, and counts the slots of each.

use super::keywords::{self, KeywordSpace};
use super::options::{VaryingsOptions, words};
use super::outline::{DependencySlice, Outline};
use super::preamble::Preamble;
use super::program::{self, Program, ProgramReader};
use super::report::{self, StructReport};
use super::shaderlab::{self, ProgramBlock, ShaderLab};
use super::token::{self, SourceFile, Token, TokenCounter};
use super::variant::StructVariant;
use super::{outliner, selection};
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
    if let Some(folder) = options.include_dirs.iter().find(|folder| !folder.is_dir()) {
        return Err(Error::new("it is not a folder")
            .with_fix("give --include-dir a folder of include files")
            .in_file(folder));
    }
    let text = files::read_text(path, limits::SHADER_BYTES)?;
    analyse(SourceFile { path: path.to_owned(), text }, options).map_err(|error| error.in_file(path))
}

pub(super) fn analyse(source: SourceFile, options: &VaryingsOptions) -> Result<VaryingsAnalysis> {
    let (mut work, path) = (TokenCounter::default(), source.path.clone());
    let lines = token::lines(source, &mut work)?;
    let ShaderLab { blocks, used_passes } = shaderlab::parse(&lines)?;
    let mut reader = ProgramReader::new(&path, &options.include_dirs, &mut work);
    let programs: Vec<_> =
        chosen_passes(blocks, options)?.into_iter().map(|block| reader.read(block)).collect::<Result<_>>()?;
    let (ray_tracing, programs): (Vec<_>, Vec<_>) =
        programs.into_iter().partition(|program| program.pass.is_some() && program.is_ray_tracing());
    let preamble = Preamble::new(options)?;
    let mut outlines = Vec::new();
    for program in &programs {
        outlines.push(outliner::outline(&preamble.before(program, &mut work)?, program.pragma("vertex"))?);
    }
    let mut warnings: Vec<_> = used_passes.iter().filter(|_| options.pass.is_none()).map(used_pass_warning).collect();
    let mut subjects = Vec::new();
    for (program, outline) in programs.iter().zip(&outlines) {
        subjects.push(match &options.name {
            Some(name) => selection::named(outline, name, &mut work)?,
            None => selection::varyings(program, outline, &mut warnings, &mut work)?,
        });
    }
    let unread = program::missing_note(programs.iter().flat_map(|program| &program.missing));

    let budget = keywords::TOKEN_BUDGET / subjects.iter().map(Vec::len).sum::<usize>().max(1);
    let mut counter = SlotCounter { options, work, budget, warnings, absent: Vec::new() };
    let mut reports = Vec::new();
    for (program, slices) in programs.iter().zip(&subjects) {
        reports.extend(counter.count_program(program, slices)?);
    }
    sort::by_key(&mut reports, |report| (report.fits_before, Reverse(report.slots_before)));
    let SlotCounter { warnings, absent, .. } = counter;
    let warnings =
        sort::unique(warnings).into_iter().chain(reports.iter().flat_map(|report| report.warnings(options))).collect();
    let mut reports = reports.into_iter();
    let Some(tightest) = reports.next() else {
        return Err(absent.into_iter().next().unwrap_or_else(|| no_struct(&outlines, options, unread)));
    };
    let skipped = ray_tracing.iter().map(|program| format!("{} traces rays, so it has no varyings", program.title()));
    let notes = unread.into_iter().chain(skipped).chain(absent.iter().map(Error::to_string)).collect();
    Ok(VaryingsAnalysis { tightest, others: reports.collect(), warnings, notes })
}

fn chosen_passes<'a>(mut blocks: Vec<ProgramBlock<'a>>, options: &VaryingsOptions) -> Result<Vec<ProgramBlock<'a>>> {
    if let Some(wanted) = &options.pass {
        let is_wanted =
            |block: &ProgramBlock| block.pass.as_ref().is_some_and(|pass| pass.eq_ignore_ascii_case(wanted));
        if !blocks.iter().any(is_wanted) {
            return Err(Error::unknown("pass", wanted, blocks.iter().filter_map(|block| block.pass.as_deref())));
        }
        blocks.retain(is_wanted);
    }
    Ok(blocks)
}

fn used_pass_warning(name: &Token) -> String {
    let (file, line) = (name.source.path.display(), name.line);
    format!("{file}:{line}: UsePass {} is not counted here; check the shader that declares it", name.text)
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
    /// Fails for a pass of which nothing could be counted, unless the user asked for one struct.
    fn count_program(&mut self, program: &Program, slices: &[DependencySlice]) -> Result<Vec<StructReport>> {
        let with_missing = |error: Error| match program.missing_note() {
            Some(note) => error.within(format!("{} ({note})", program.title())),
            None => error,
        };
        let (mut reports, is_surface_shader) = (Vec::new(), program.is_surface_shader());
        for slice in slices {
            let report = self.count(slice).map_err(with_missing)?;
            reports.extend(report.map(|report| report.in_pass(program.pass.clone(), is_surface_shader)));
        }
        let is_lost = reports.is_empty() && program.pass.is_some() && self.options.name.is_none();
        match self.absent.pop_if(|_| is_lost) {
            Some(error) => Err(error.within(format!("{} cannot be counted", program.title()))),
            None => Ok(reports),
        }
    }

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
        let combination = |variant| StructReport::new(variant, options).combination(worst.exhaustive);
        let combination = worst.variant.as_ref().filter(|_| !open.is_empty()).map(combination);
        Ok(Some(StructReport::new(shown, options).with_open(open, combination)))
    }
}
