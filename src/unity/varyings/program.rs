//! Reads a pass's program, with the files that it includes.

use super::project::{self, Project};
use super::shaderlab::ProgramBlock;
use super::token::{self, SourceFile, Token, TokenCounter, TokenLine};
use crate::error::Result;
use crate::{files, limits, sort};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// The built-in pipeline's files of macros and helpers, without `.cginc`. `unity.hlsl` stands in for them.
const BUILT_IN_LIBRARY: [&str; 17] = [
    "AutoLight",
    "HLSLSupport",
    "Lighting",
    "Tessellation",
    "UnityCG",
    "UnityGlobalIllumination",
    "UnityInstancing",
    "UnityLightingCommon",
    "UnityMetaPass",
    "UnityPBSLighting",
    "UnityShaderUtilities",
    "UnityShaderVariables",
    "UnityShadowLibrary",
    "UnityStandardBRDF",
    "UnityStandardConfig",
    "UnityStandardUtils",
    "UnityUI",
];
/// The files of URP's `ShaderLibrary` that are known to hold a whole pass.
const LIBRARY_PASSES: [&str; 2] = ["/UniversalMetaPass.hlsl", "/ObjectMotionVectors.hlsl"];

/// What one run of the shader compiler sees.
#[derive(Default)]
pub struct Program {
    /// The pass's `Name`, or its number from 0. A plain HLSL file has no pass.
    pub pass: Option<String>,
    /// The word that opens the pass's program, such as `HLSLPROGRAM`.
    pub start: Option<Token>,
    pub lines: Vec<TokenLine>,
    pub missing: Vec<MissingInclude>,
    pub is_built_in_pipeline: bool,
}

pub struct MissingInclude {
    pub name: String,
    /// False for Unity's files of macros and helpers.
    pub may_hold_pass: bool,
    pub with_pragmas: bool,
}

impl Program {
    /// The word after the last `#pragma` of this `kind`.
    pub fn pragma(&self, kind: &str) -> Option<&Token> {
        self.lines.iter().rev().find_map(|line| match &line[..] {
            [hash, pragma, word, value, ..] if hash.is("#") && pragma.is("pragma") && word.is(kind) => Some(value),
            _ => None,
        })
    }

    pub fn is_surface_shader(&self) -> bool {
        self.pragma("surface").is_some() && self.pragma("vertex").is_none()
    }

    pub fn is_ray_tracing(&self) -> bool {
        self.pragma("raytracing").is_some() && self.pragma("vertex").is_none()
    }

    pub fn title(&self) -> String {
        self.pass.as_ref().map_or_else(|| "the file".to_owned(), |pass| format!("pass {pass}"))
    }

    /// Lists the missing includes that nothing stands in for.
    pub fn missing_note(&self) -> Option<String> {
        missing_note(self.missing.iter().filter(|include| include.may_hold_pass))
    }
}

pub fn missing_note<'a>(includes: impl Iterator<Item = &'a MissingInclude>) -> Option<String> {
    let names = sort::unique(includes.map(|include| include.name.clone()).collect());
    (!names.is_empty()).then(|| format!("includes that were not found: {}", names.join(", ")))
}

pub struct ProgramReader<'a> {
    project: Project,
    include_dirs: &'a [PathBuf],
    files: HashMap<PathBuf, Rc<[TokenLine]>>,
    /// Each `#include` line is followed once in a program, which ends cycles before any guard is evaluated.
    followed: HashSet<(PathBuf, usize)>,
    work: &'a mut TokenCounter,
}

impl<'a> ProgramReader<'a> {
    pub fn new(shader: &Path, include_dirs: &'a [PathBuf], work: &'a mut TokenCounter) -> Self {
        Self { project: Project::around(shader), include_dirs, files: HashMap::new(), followed: HashSet::new(), work }
    }

    pub fn read(&mut self, ProgramBlock { pass, start, parts }: ProgramBlock) -> Result<Program> {
        let mut program = Program { pass, start: start.cloned(), ..Program::default() };
        if let Some(start) = start.filter(|start| start.is("GLSLPROGRAM")) {
            let error = start.error(format!("{} cannot be counted: it is GLSL, not HLSL", program.title()));
            return Err(error.with_fix("choose another pass with --pass"));
        }
        self.followed.clear();
        for part in parts {
            self.append(part, &mut program, 0)?;
        }
        Ok(program)
    }

    fn append(&mut self, lines: &[TokenLine], program: &mut Program, depth: usize) -> Result<()> {
        for line in lines {
            self.work.add(line.len(), &line[0])?;
            match &line[..] {
                [hash, word, name @ ..] if hash.is("#") && word.text.starts_with("include") => {
                    if !name.is_empty() && self.followed.insert((word.source.path.clone(), word.line)) {
                        self.include(word, file_name(name), program, depth)?;
                    }
                }
                _ => program.lines.push(line.clone()),
            }
        }
        Ok(())
    }

    fn include(&mut self, word: &Token, name: String, program: &mut Program, depth: usize) -> Result<()> {
        token::check_depth(depth, "includes", word)?;
        let is_built_in = name.strip_suffix(".cginc").is_some_and(|stem| BUILT_IN_LIBRARY.contains(&stem));
        let is_library = name.starts_with("Packages/com.unity.") && name.contains("/ShaderLibrary/");
        program.is_built_in_pipeline |= is_built_in;
        let mut folders = self.include_dirs.iter().filter(|_| !is_built_in);
        let found = self.project.find(&name, &word.source.path);
        let Some(path) = found.or_else(|| folders.find_map(|folder| project::file_in(folder, &name))) else {
            if !is_library || LIBRARY_PASSES.iter().any(|pass| name.ends_with(pass)) {
                // The directive stays, so that a struct which it stands in is not counted short.
                program.lines.push([word.with_text("#"), word.with_text("include"), word.with_text(&*name)].into());
                let with_pragmas = word.is("include_with_pragmas");
                program.missing.push(MissingInclude { name, may_hold_pass: !is_built_in, with_pragmas });
            }
            return Ok(());
        };
        let lines = match self.files.get(&path) {
            Some(lines) => lines.clone(),
            None => {
                let text = files::read_text(&path, limits::SHADER_BYTES)?;
                let lines = token::lines(SourceFile { path: path.clone(), text }, self.work)?;
                // `unity.hlsl` stands in for the library's macros, which need the editor's platform headers.
                if is_library && !declares_position(&lines) { Rc::default() } else { lines.into() }
            }
        };
        self.files.insert(path, lines.clone());
        self.append(&lines, program, depth + 1)
    }
}

/// The path in `"a/b.hlsl"` or `<a/b.hlsl>`.
fn file_name(tokens: &[Token]) -> String {
    let length = if tokens[0].is("<") { tokens.len() } else { 1 };
    let written: String = tokens[..length].iter().map(|token| &*token.text).collect();
    written.trim_matches(['"', '<', '>']).replace('\\', "/")
}

fn declares_position(lines: &[TokenLine]) -> bool {
    let mut code = lines.iter().filter(|line| !line[0].is("#")).flat_map(|line| line.iter());
    code.any(|token| token.text.eq_ignore_ascii_case("SV_POSITION"))
}
