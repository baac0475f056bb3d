//! Cuts a `.shader` into the program blocks of its passes.

use super::token::{self, BLOCK_MARKS, Token, TokenLine};
use crate::error::Result;

pub struct ShaderLab<'a> {
    pub blocks: Vec<ProgramBlock<'a>>,
    /// The quoted name after each `UsePass`.
    pub used_passes: Vec<Token>,
}

/// A program's own lines, after those of the `HLSLINCLUDE` blocks in whose scope it lies.
pub struct ProgramBlock<'a> {
    /// The pass's `Name`, or its number from 0. A plain HLSL file has no pass.
    pub pass: Option<String>,
    /// The word that opens the pass's program, such as `HLSLPROGRAM`.
    pub start: Option<&'a Token>,
    pub parts: Vec<&'a [TokenLine]>,
}

pub fn parse(lines: &[TokenLine]) -> Result<ShaderLab<'_>> {
    let is_mark = |line: &TokenLine| BLOCK_MARKS.contains(&&*line[0].text);
    if !lines.iter().any(is_mark) {
        let blocks = vec![ProgramBlock { pass: None, start: None, parts: vec![lines] }];
        return Ok(ShaderLab { blocks, used_passes: Vec::new() });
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
        if mark.is("GLSLINCLUDE") {
            continue;
        }
        if mark.text.ends_with("INCLUDE") {
            token::check_depth(scope.shared.len(), "include blocks", mark)?;
            scope.shared.push((scope.depth, body));
        } else {
            let pass = scope.name.take().unwrap_or_else(|| blocks.len().to_string());
            blocks.push(ProgramBlock {
                pass: Some(pass),
                start: Some(mark),
                parts: scope.parts().chain([body]).collect(),
            });
        }
    }
    if blocks.is_empty() {
        blocks.push(ProgramBlock { pass: None, start: None, parts: scope.parts().collect() });
    }
    Ok(ShaderLab { blocks, used_passes: scope.used_passes })
}

/// The parser's state in the ShaderLab around the programs.
#[derive(Default)]
struct ShaderLabScope<'a> {
    depth: usize,
    name: Option<String>,
    /// Include blocks, each with the depth of braces at which it stands.
    shared: Vec<(usize, &'a [TokenLine])>,
    used_passes: Vec<Token>,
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
                "usepass" => self.used_passes.extend(line.get(index + 1).cloned()),
                _ => {}
            }
        }
    }

    fn parts(&self) -> impl Iterator<Item = &'a [TokenLine]> {
        self.shared.iter().map(|&(_, lines)| lines)
    }
}
