//! Reads a program's lines into its [`Outline`].

use super::macros::Macro;
use super::outline::{KeywordSet, Outline, OutlineStep, StepKind};
use super::signature::Signature;
use super::syntax::MISSING_INCLUDE;
use super::target::SlotLimit;
use super::token::{Token, TokenCursor, TokenLine, check_depth};
use crate::error::Result;
use std::collections::HashSet;
use std::rc::Rc;

pub fn outline(lines: &[TokenLine], vertex_function: Option<&Token>) -> Result<Outline> {
    let mut builder = OutlineBuilder { vertex_function: vertex_function.cloned(), ..OutlineBuilder::default() };
    for run in lines.chunk_by(|a, b| !a[0].is("#") && !b[0].is("#")) {
        match &run[0][..] {
            [hash] if hash.is("#") => {}
            [hash, word, rest @ ..] if hash.is("#") => builder.directive(word, rest)?,
            _ => builder.code(&run.concat())?,
        }
    }
    builder.finish()
}

/// A struct whose closing brace is still to come.
#[derive(Clone)]
struct OpenStruct {
    name: Token,
    braces: i32,
    is_typedef: bool,
}

/// A declaration that a directive has interrupted.
#[derive(Clone)]
enum Open {
    Struct(OpenStruct),
    Signature(Signature),
}

#[derive(Default)]
struct OutlineBuilder {
    outline: Outline,
    /// Each open `#if`: its present branch, and the declaration that was open before it.
    conditionals: Vec<(usize, Option<Open>)>,
    open: Option<Open>,
    struct_names: HashSet<Rc<str>>,
    vertex_function: Option<Token>,
    /// Each declaration of the vertex function.
    signatures: Vec<Signature>,
    /// Whether a geometry or domain stage follows the vertex stage.
    has_later_stage: bool,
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
            "include" => {
                if let Some(Open::Struct(OpenStruct { name, .. })) = self.open.clone() {
                    self.push(&name, StepKind::Struct { is_first: false, text: vec![word.with_text(MISSING_INCLUDE)] });
                }
            }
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
            ("geometry" | "domain", _) => self.has_later_stage = true,
            ("shadowref_instance_id_is_varying", _) => _ = self.push(word, StepKind::InstanceIdIsVarying),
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

    fn code(&mut self, mut tokens: &[Token]) -> Result<()> {
        match self.open.take() {
            Some(Open::Struct(open)) => tokens = self.struct_text(open, false, tokens)?,
            Some(Open::Signature(open)) => tokens = self.signature_text(open, false, tokens),
            None => {}
        }
        while let [first, rest @ ..] = tokens {
            let statement =
                || &rest[..rest.iter().take(MAX_DECLARATION_TOKENS).take_while(|token| !token.is(";")).count()];
            tokens = rest;
            match (&*first.text, rest) {
                ("struct", [name, text @ ..]) if starts_struct(name, text) => {
                    self.add_struct_name(name);
                    tokens =
                        self.struct_text(OpenStruct { name: name.clone(), braces: 0, is_typedef: false }, true, text)?;
                }
                // Until its name is read, an anonymous struct goes by its keyword.
                ("typedef", [keyword, brace, ..]) if keyword.is("struct") && brace.is("{") => {
                    tokens = self.struct_text(
                        OpenStruct { name: keyword.clone(), braces: 0, is_typedef: true },
                        true,
                        &rest[1..],
                    )?;
                }
                ("typedef", [keyword, name, text @ ..]) if keyword.is("struct") && starts_struct(name, text) => {
                    self.add_struct_name(name);
                    tokens =
                        self.struct_text(OpenStruct { name: name.clone(), braces: 0, is_typedef: true }, true, text)?;
                }
                ("typedef", [kind, ..]) => {
                    if let [meaning @ .., name] = &statement()[usize::from(kind.is("struct"))..] {
                        self.push(name, StepKind::Define(Macro::plain(meaning.to_vec()).into()));
                    }
                }
                ("const", [kind, name, equals, ..]) if (kind.is("int") || kind.is("uint")) && equals.is("=") => {
                    let value =
                        [&[first.with_text("(")], &statement()[3.min(statement().len())..], &[first.with_text(")")]]
                            .concat();
                    self.push(name, StepKind::Constant(Macro::plain(value).into()));
                }
                ("return" | "else", _) => {}
                (_, [function, open, parameters @ ..])
                    if first.is_name()
                        && open.is("(")
                        && self.vertex_function.as_ref().is_some_and(|vertex| vertex.text == function.text) =>
                {
                    tokens = self.signature_text(Signature::new(first, function), true, parameters);
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn add_struct_name(&mut self, name: &Token) {
        if self.struct_names.insert(name.text.clone()) {
            self.outline.structs.push(name.clone());
        }
    }

    /// Takes as much of `tokens` as belongs to the struct, and returns the rest.
    fn struct_text<'a>(&mut self, mut open: OpenStruct, is_first: bool, tokens: &'a [Token]) -> Result<&'a [Token]> {
        let closing = tokens.iter().position(|token| {
            open.braces += i32::from(token.is("{")) - i32::from(token.is("}"));
            open.braces == 0 && token.is("}")
        });
        let (text, rest) = tokens.split_at(closing.map_or(tokens.len(), |index| index + 1));
        self.push(&open.name, StepKind::Struct { is_first, text: text.to_vec() });
        match closing {
            None => self.open = Some(Open::Struct(open)),
            Some(_) if open.is_typedef => self.typedef_names(open.name, rest)?,
            Some(_) => {}
        }
        Ok(rest)
    }

    /// Reads the `A, B` that `tokens` begin with, after the closing brace of a `typedef struct`.
    fn typedef_names(&mut self, mut name: Token, tokens: &[Token]) -> Result<()> {
        let list = tokens.iter().take(MAX_DECLARATION_TOKENS).take_while(|token| token.is_name() || token.is(","));
        let aliases: Vec<_> = list.filter(|token| token.is_name()).collect();
        if name.is("struct") {
            let unnamed = || name.error("this typedef gives its struct no name").with_fix("end it with `} Name;`");
            name = name.with_text(aliases.first().ok_or_else(unnamed)?.text.clone());
            self.outline.rename("struct", &name);
            self.add_struct_name(&name);
        }
        for alias in aliases.iter().filter(|alias| alias.text != name.text) {
            self.push(alias, StepKind::Define(Macro::plain(vec![name.clone()]).into()));
        }
        Ok(())
    }

    /// Takes as much of `tokens` as belongs to the vertex function's signature, and returns the rest.
    fn signature_text<'a>(&mut self, mut open: Signature, is_first: bool, tokens: &'a [Token]) -> &'a [Token] {
        let (fields, rest) = open.read(tokens);
        let text = is_first.then(|| open.name.with_text("{")).into_iter().chain(fields).collect();
        self.push(&open.name, StepKind::Struct { is_first, text });
        match rest {
            Some(_) => self.signatures.push(open),
            None => self.open = Some(Open::Signature(open)),
        }
        rest.unwrap_or_default()
    }

    fn vertex_output(&self) -> Option<Token> {
        let first = self.signatures.first()?;
        let is_plain = |other: &Signature| !other.has_out_parameters && other.returned.text == first.returned.text;
        let is_plain = self.signatures.iter().all(is_plain);
        match self.outline.declaration(&first.returned.text) {
            Some(name) if is_plain => Some(name.clone()),
            // What is interpolated then comes from the later stage, and the vertex stage may only hand its input on.
            None if self.has_later_stage => None,
            None if is_plain && first.returned.is("void") => None,
            _ => Some(first.name.clone()),
        }
    }

    fn finish(mut self) -> Result<Outline> {
        if let Some(&(branch, _)) = self.conditionals.last() {
            let directive = &self.outline.steps[branch].name;
            return Err(directive.error(format!("this #{} has no #endif", directive.text)));
        }
        match &self.open {
            Some(Open::Struct(OpenStruct { name, .. })) => {
                let what = if name.is("struct") { "this struct".to_owned() } else { format!("struct `{}`", name.text) };
                return Err(name.error(format!("{what} is never closed")).with_fix("end it with `};`"));
            }
            Some(Open::Signature(Signature { name, .. })) => {
                return Err(name
                    .error("the vertex function's parameters are never closed")
                    .with_fix("end them with `)`"));
            }
            None => {}
        }
        self.outline.vertex_output = self.vertex_output();
        self.outline.declares_vertex_function = !self.signatures.is_empty();
        self.outline.signature = self.signatures.pop().map(|signature| signature.name);
        Ok(self.outline)
    }
}

/// Tokens read of a `typedef` or a constant, so that a missing semicolon does not take in the whole file.
const MAX_DECLARATION_TOKENS: usize = 64;

/// Tells a struct's definition from `struct Name;` and `struct Name variable`.
fn starts_struct(name: &Token, text: &[Token]) -> bool {
    name.is_name() && !text.first().is_some_and(|token| token.is(";") || token.is_name())
}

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
