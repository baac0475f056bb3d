//! Reads a program's lines into its [`Outline`].

use super::macros::Macro;
use super::outline::{KeywordSet, Outline, OutlineStep, StepKind};
use super::target::SlotLimit;
use super::token::{Token, TokenCursor, TokenLine, check_depth};
use crate::error::Result;
use std::collections::HashSet;
use std::rc::Rc;

pub fn outline(lines: &[TokenLine]) -> Result<Outline> {
    let mut builder = OutlineBuilder::default();
    for run in lines.chunk_by(|a, b| !a[0].is("#") && !b[0].is("#")) {
        match &run[0][..] {
            [hash] if hash.is("#") => {}
            [hash, word, rest @ ..] if hash.is("#") => builder.directive(word, rest)?,
            _ => builder.code(&run.concat()),
        }
    }
    builder.finish(lines)
}

/// A struct whose closing brace is still to come.
#[derive(Clone)]
struct OpenStruct {
    name: Token,
    braces: i32,
}

#[derive(Default)]
struct OutlineBuilder {
    outline: Outline,
    /// Each open `#if`: its present branch, and the struct that was open before it.
    conditionals: Vec<(usize, Option<OpenStruct>)>,
    open: Option<OpenStruct>,
    struct_names: HashSet<Rc<str>>,
    vertex_function: Option<Rc<str>>,
}

impl OutlineBuilder {
    fn push(&mut self, name: &Token, action: StepKind) -> usize {
        let guard = self.conditionals.last().map(|&(branch, _)| branch);
        self.outline.push(OutlineStep { name: name.clone(), guard, action })
    }

    fn directive(&mut self, word: &Token, rest: &[Token]) -> Result<()> {
        let mut cursor = TokenCursor::new(rest, word);
        match &*word.text {
            "if" => self.branch(word, None, rest.to_vec())?,
            "ifdef" | "ifndef" => {
                let test = [word.with_text("!"), word.with_text("defined"), cursor.name("a macro's name")?.clone()];
                self.branch(word, None, test[usize::from(word.is("ifdef"))..].to_vec())?;
            }
            "elif" | "else" | "endif" => {
                let unmatched = || word.error(format!("this #{} has no #if", word.text));
                let (previous, open) = self.conditionals.pop().ok_or_else(unmatched)?;
                if !word.is("endif") {
                    self.open = open;
                    self.branch(
                        word,
                        Some(previous),
                        if word.is("else") { vec![word.with_text("1")] } else { rest.to_vec() },
                    )?;
                }
            }
            "define" => {
                _ = self.push(cursor.name("a macro's name")?, StepKind::Define(Macro::parse(cursor.rest()).into()))
            }
            "undef" => _ = self.push(cursor.name("a macro's name")?, StepKind::Undefine),
            "pragma" => self.pragma(rest)?,
            _ => {}
        }
        Ok(())
    }

    fn branch(&mut self, word: &Token, previous: Option<usize>, condition: Vec<Token>) -> Result<()> {
        check_depth(self.conditionals.len(), "#if blocks", word)?;
        let branch = self.push(word, StepKind::Branch { previous, condition });
        self.conditionals.push((branch, self.open.clone()));
        Ok(())
    }

    fn pragma(&mut self, tokens: &[Token]) -> Result<()> {
        let [word, values @ ..] = tokens else { return Ok(()) };
        match (&*word.text, values) {
            ("vertex", [function, ..]) => self.vertex_function = Some(function.text.clone()),
            ("target", [model, keywords @ ..]) => {
                // `es3.1` comes as three tokens.
                let name = match keywords {
                    [dot, minor, ..] if dot.is(".") => format!("{}.{}", model.text, minor.text),
                    _ => model.text.to_string(),
                };
                let limit = SlotLimit::of_model(&name).map_err(|error| model.locate(error))?;
                let keywords: Vec<Token> = keywords.iter().filter(|token| token.is_name()).cloned().collect();
                if keywords.is_empty() {
                    let number = Macro::plain(vec![model.with_text(limit.shader_target().to_string())]);
                    self.push(&word.with_text("SHADER_TARGET"), StepKind::Define(number.into()));
                }
                self.push(word, StepKind::Requirement { limit, keywords });
            }
            ("require", _) => {
                let (features, keywords) = values.split_at(values.iter().take_while(|token| !token.is(":")).count());
                for limit in features.iter().filter_map(|feature| SlotLimit::of_feature(&feature.text)) {
                    self.push(word, StepKind::Requirement { limit, keywords: keywords.to_vec() });
                }
            }
            ("pack_matrix", [_, order, ..]) => {
                _ = self.push(word, StepKind::PackMatrix { row_major: order.is("row_major") })
            }
            (kind, _) => self.outline.keyword_sets.extend(keyword_set(kind, values)),
        }
        Ok(())
    }

    fn code(&mut self, mut tokens: &[Token]) {
        if let Some(open) = self.open.take() {
            tokens = self.struct_text(open, false, tokens);
        }
        while let [first, rest @ ..] = tokens {
            let statement =
                || &rest[..rest.iter().take(MAX_DECLARATION_TOKENS).take_while(|token| !token.is(";")).count()];
            tokens = rest;
            match (&*first.text, rest) {
                ("struct", [name, text @ ..])
                    if name.is_name() && !text.first().is_some_and(|t| t.is(";") || t.is_name()) =>
                {
                    if self.struct_names.insert(name.text.clone()) {
                        self.outline.structs.push(name.clone());
                    }
                    tokens = self.struct_text(OpenStruct { name: name.clone(), braces: 0 }, true, text);
                }
                ("typedef", [kind, ..]) if !kind.is("struct") => {
                    if let [meaning @ .., name] = statement() {
                        self.push(name, StepKind::Define(Macro::plain(meaning.to_vec()).into()));
                    }
                }
                ("const", [kind, name, equals, ..]) if (kind.is("int") || kind.is("uint")) && equals.is("=") => {
                    let value =
                        [&[first.with_text("(")], &statement()[3.min(statement().len())..], &[first.with_text(")")]]
                            .concat();
                    self.push(name, StepKind::Constant(Macro::plain(value).into()));
                }
                _ => {}
            }
        }
    }

    /// Takes as much of `tokens` as belongs to the struct, and returns the rest.
    fn struct_text<'a>(&mut self, mut open: OpenStruct, is_first: bool, tokens: &'a [Token]) -> &'a [Token] {
        let closing = tokens.iter().position(|token| {
            open.braces += i32::from(token.is("{")) - i32::from(token.is("}"));
            open.braces == 0 && token.is("}")
        });
        let (text, rest) = tokens.split_at(closing.map_or(tokens.len(), |index| index + 1));
        self.push(&open.name, StepKind::Struct { is_first, text: text.to_vec() });
        self.open = closing.is_none().then_some(open);
        rest
    }

    fn finish(mut self, lines: &[TokenLine]) -> Result<Outline> {
        if let Some(&(branch, _)) = self.conditionals.last() {
            let directive = &self.outline.steps[branch].name;
            return Err(directive.error(format!("this #{} has no #endif", directive.text)));
        }
        if let Some(OpenStruct { name, .. }) = self.open {
            return Err(name.error(format!("struct `{}` is never closed", name.text)).with_fix("end it with `};`"));
        }
        let is_entry = |words: &&[Token]| Some(&words[1].text) == self.vertex_function.as_ref() && words[2].is("(");
        let mut returned = lines.iter().flat_map(|line| line.windows(3)).filter(is_entry).map(|words| &words[0].text);
        self.outline.vertex_output = returned.find(|name| self.struct_names.contains(*name)).cloned();
        Ok(self.outline)
    }
}

/// Tokens read of a `typedef` or a constant, so that a missing semicolon does not take in the whole file.
const MAX_DECLARATION_TOKENS: usize = 64;

fn keyword_set(pragma: &str, values: &[Token]) -> Option<KeywordSet> {
    let is_feature = pragma.starts_with("shader_feature");
    let keywords: Vec<Rc<str>> = values
        .iter()
        .filter(|token| token.is_name() && token.text.contains(|c| c != '_'))
        .map(|token| token.text.clone())
        .collect();
    // Shortcuts such as `multi_compile_fwdbase nolightmap` list options, not keywords.
    let suffixes = pragma.strip_prefix(if is_feature { "shader_feature" } else { "multi_compile" })?;
    let stages = ["", "local", "vertex", "fragment", "hull", "domain", "geometry", "raytracing"];
    let optional = keywords.len() < values.len() || (is_feature && values.len() == 1);
    (suffixes.split('_').all(|suffix| stages.contains(&suffix)) && !keywords.is_empty())
        .then_some(KeywordSet { keywords, optional })
}
