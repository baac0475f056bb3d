//! Cuts a `.shader` into the programs of its passes, and reads the files that they include.

use super::token::{self, BLOCK_MARKS, SourceFile, Token, TokenCounter, TokenLine};
use crate::error::Result;
use crate::{files, limits};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// What one run of the shader compiler sees.
#[derive(Default)]
pub struct Program {
    /// The pass's `Name`, or its number from 0. A plain HLSL file has no pass.
    pub pass: Option<String>,
    pub lines: Vec<TokenLine>,
    /// Includes that were not found.
    pub unread: Vec<String>,
}

pub fn programs(source: SourceFile, work: &mut TokenCounter) -> Result<Vec<Program>> {
    let lines = token::lines(source, work)?;
    let mut reader = IncludeResolver { files: HashMap::new(), followed: HashSet::new(), work };
    let mut programs = Vec::new();
    for ProgramBlock { pass, parts } in blocks(&lines)? {
        let mut program = Program { pass, ..Program::default() };
        reader.followed.clear();
        for part in parts.iter() {
            reader.append(part, &mut program, 0)?;
        }
        programs.push(program);
    }
    Ok(programs)
}

/// A program's own lines, after those of the `HLSLINCLUDE` blocks in whose scope it lies.
struct ProgramBlock<'a> {
    pass: Option<String>,
    parts: Vec<&'a [TokenLine]>,
}

fn blocks(lines: &[TokenLine]) -> Result<Vec<ProgramBlock<'_>>> {
    let is_mark = |line: &TokenLine| BLOCK_MARKS.contains(&&*line[0].text);
    if !lines.iter().any(is_mark) {
        return Ok(vec![ProgramBlock { pass: None, parts: vec![lines] }]);
    }
    let (mut blocks, mut scope, mut rest) = (Vec::new(), ShaderLabScope::default(), lines);
    while let Some((line, after)) = rest.split_first() {
        rest = after;
        let mark = &line[0];
        if !is_mark(line) || mark.text.starts_with("END") {
            scope.follow(line);
            continue;
        }
        let end = rest.iter().position(is_mark).filter(|&end| rest[end][0].text.starts_with("END"));
        let (body, after) = rest.split_at(end.ok_or_else(|| mark.error(format!("this {} is never ended", mark.text)))?);
        rest = after;
        if mark.text.ends_with("INCLUDE") {
            token::check_depth(scope.shared.len(), "include blocks", mark)?;
            scope.shared.push((scope.depth, body));
        } else {
            let pass = scope.name.take().unwrap_or_else(|| blocks.len().to_string());
            blocks.push(ProgramBlock { pass: Some(pass), parts: scope.parts().chain([body]).collect() });
        }
    }
    if blocks.is_empty() {
        blocks.push(ProgramBlock { pass: None, parts: scope.parts().collect() });
    }
    Ok(blocks)
}

/// The parser's state in the ShaderLab around the programs.
#[derive(Default)]
struct ShaderLabScope<'a> {
    depth: usize,
    name: Option<String>,
    /// Include blocks, each with the depth of braces at which it stands.
    shared: Vec<(usize, &'a [TokenLine])>,
}

impl<'a> ShaderLabScope<'a> {
    fn follow(&mut self, line: &[Token]) {
        for (index, token) in line.iter().enumerate() {
            match token.text.to_ascii_lowercase().as_str() {
                "{" => self.depth += 1,
                "}" => self.depth = self.depth.saturating_sub(1),
                "pass" | "subshader" => {
                    self.name = None;
                    self.shared.retain(|&(depth, _)| depth <= self.depth);
                }
                "name" => self.name = line.get(index + 1).map(|name| name.text.trim_matches('"').to_owned()),
                _ => {}
            }
        }
    }

    fn parts(&self) -> impl Iterator<Item = &'a [TokenLine]> {
        self.shared.iter().map(|&(_, lines)| lines)
    }
}

struct IncludeResolver<'a> {
    files: HashMap<PathBuf, Rc<[TokenLine]>>,
    /// Each `#include` line is followed once in a program, which ends cycles before any guard is evaluated.
    followed: HashSet<(PathBuf, usize)>,
    work: &'a mut TokenCounter,
}

impl IncludeResolver<'_> {
    fn append(&mut self, lines: &[TokenLine], program: &mut Program, depth: usize) -> Result<()> {
        for line in lines {
            self.work.add(line.len(), &line[0])?;
            match &line[..] {
                [hash, word, name, ..] if hash.is("#") && word.text.starts_with("include") => {
                    if self.followed.insert((name.source.path.clone(), name.line)) {
                        self.include(name, program, depth)?;
                    }
                }
                _ => program.lines.push(line.clone()),
            }
        }
        Ok(())
    }

    fn include(&mut self, quoted: &Token, program: &mut Program, depth: usize) -> Result<()> {
        token::check_depth(depth, "includes", quoted)?;
        let name = quoted.text.trim_matches('"').replace('\\', "/");
        // `unity.hlsl` stands in for Unity's library, which needs the editor's platform macros.
        if name.starts_with("Packages/com.unity.") && name.contains("/ShaderLibrary/") {
            return Ok(());
        }
        let Some(path) = find(&name, &quoted.source.path) else {
            program.unread.push(name);
            return Ok(());
        };
        let lines = match self.files.get(&path) {
            Some(lines) => lines.clone(),
            None => {
                let text = files::read_text(&path, limits::SHADER_BYTES)?;
                token::lines(SourceFile { path: path.clone(), text }, self.work)?.into()
            }
        };
        self.files.insert(path, lines.clone());
        self.append(&lines, program, depth + 1)
    }
}

/// Looks beside `includer` and, for a path from a project's root, in the folders above it.
fn find(name: &str, includer: &Path) -> Option<PathBuf> {
    let from_root = name.starts_with("Assets/") || name.starts_with("Packages/");
    let includer = includer.canonicalize().ok()?;
    let folders = includer.ancestors().skip(1).take(if from_root { usize::MAX } else { 1 });
    folders.filter_map(|folder| folder.join(name).canonicalize().ok()).find(|path| path.is_file())
}
