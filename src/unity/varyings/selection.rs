//! Chooses the structs of a program to count, or says why its varyings cannot be found.

use super::outline::{DependencySlice, Outline};
use super::program::Program;
use super::token::{Token, TokenCounter};
use crate::error::{Error, Result};

/// The likelihood from which a struct is taken for varyings although no vertex function returns it.
const LIKELY: u8 = 3;

pub fn named<'a>(outline: &'a Outline, name: &str, work: &mut TokenCounter) -> Result<Vec<DependencySlice<'a>>> {
    outline.declaration(name).map(|name| outline.slice(name, work)).into_iter().collect()
}

/// What the vertex function outputs, a surface shader's `Input`, or else the likeliest structs.
pub fn varyings<'a>(
    program: &Program,
    outline: &'a Outline,
    warnings: &mut Vec<String>,
    work: &mut TokenCounter,
) -> Result<Vec<DependencySlice<'a>>> {
    let input = outline.declaration("Input").filter(|_| program.is_surface_shader());
    if let Some(name) = outline.vertex_output.as_ref().or(input) {
        return Ok(vec![outline.slice(name, work)?]);
    }
    let is_candidate = |name: &&Token| !outline.declares(&format!("Packed{}", name.text));
    let mut slices: Vec<_> =
        outline.structs.iter().filter(is_candidate).map(|name| outline.slice(name, work)).collect::<Result<_>>()?;
    let likeliest = slices.iter().map(likelihood).max();
    slices.retain(|slice| Some(likelihood(slice)) == likeliest);
    let Some(start) = &program.start else { return Ok(slices) };

    // A guess must not stand in for what a missing file holds, or the pass would succeed unread.
    let is_likely = likeliest >= Some(LIKELY);
    let mut missing = program.missing.iter().filter(|include| include.may_hold_pass);
    let lacks_files = missing.clone().next().is_some();
    match program.pragma("vertex") {
        Some(_) if outline.declares_vertex_function && is_likely => {}
        Some(function) if outline.declares_vertex_function => {
            return Err(unreadable(program, function, &format!("the outputs of `{}` were not found", function.text)));
        }
        Some(function) if lacks_files || !is_likely => {
            let reason = format!("its vertex function `{}` was not found", function.text);
            return Err(unreadable(program, function, &reason));
        }
        Some(function) => {
            let (pass, function) = (program.title(), &function.text);
            warnings.push(format!("{pass}: its vertex function `{function}` was not found, so its struct is a guess"));
        }
        None if program.is_surface_shader() && (lacks_files || slices.is_empty()) => {
            return Err(unreadable(program, start, "its struct `Input` was not found"));
        }
        None if slices.is_empty() || (lacks_files && !is_likely) || missing.any(|include| include.with_pragmas) => {
            return Err(unreadable(program, start, "it has no `#pragma vertex`, and no struct is known to be its own"));
        }
        None => {}
    }
    Ok(slices)
}

fn unreadable(program: &Program, place: &Token, reason: &str) -> Error {
    let message = format!("{} cannot be counted: {reason}", program.title());
    let Some(first) = program.missing.iter().find(|include| include.may_hold_pass) else {
        let fix = "declare it, name the varyings with --struct, or choose another pass with --pass";
        return place.error(message).with_fix(fix);
    };
    let remedy = if first.name.starts_with("Packages/") {
        "keep the shader in its project, and open that in Unity once to fill Library/PackageCache"
    } else {
        "correct the path, or name the file's folder with --include-dir (Unity's own are in the editor's CGIncludes)"
    };
    let message = format!("{message}; {}", program.missing_note().unwrap_or_default());
    place.error(message).with_fix(format!("{remedy}; or choose another pass with --pass"))
}

fn likelihood(slice: &DependencySlice) -> u8 {
    let name = slice.name.text.to_ascii_lowercase();
    let is_called = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
    if slice.mentions("SV_POSITION") {
        LIKELY + 1
    } else if is_called(&["varying", "v2f", "interpol", "vertexout", "vsout", "vs_out", "psin", "ps_in", "fragin"]) {
        LIKELY
    } else if is_called(&["attrib", "appdata", "a2v", "vertexin", "vsin", "vs_in"]) || slice.mentions("SV_Target") {
        0
    } else {
        1 + u8::from(slice.mentions(":"))
    }
}
