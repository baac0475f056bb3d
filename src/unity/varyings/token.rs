//! Splits shader source into logical lines of tokens that know where they came from.

use crate::error::{Error, Result};
use crate::limits;
use std::path::PathBuf;
use std::rc::Rc;

/// ShaderLab's words around a program. Each gets a line of its own.
pub const BLOCK_MARKS: [&str; 9] = [
    "HLSLPROGRAM",
    "CGPROGRAM",
    "GLSLPROGRAM",
    "HLSLINCLUDE",
    "CGINCLUDE",
    "GLSLINCLUDE",
    "ENDHLSL",
    "ENDCG",
    "ENDGLSL",
];
const PAIRS: [&str; 9] = ["##", "&&", "||", "==", "!=", "<=", ">=", "<<", ">>"];

#[derive(Debug)]
pub struct SourceFile {
    pub path: PathBuf,
    pub text: String,
}

#[derive(Debug, Clone)]
pub struct Token {
    pub text: Rc<str>,
    pub source: Rc<SourceFile>,
    pub line: usize,
    /// Whether white space precedes it, which tells `#define F(x)` from `#define F (x)`.
    pub spaced: bool,
    /// Whether it names a macro within that macro's own expansion. As in C, no later scan replaces it either.
    pub is_inert: bool,
}

/// One directive, or one line of code. Never empty.
pub type TokenLine = Rc<[Token]>;

impl Token {
    pub fn is(&self, text: &str) -> bool {
        &*self.text == text
    }

    pub fn is_name(&self) -> bool {
        self.text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
    }

    /// A token in the same place that reads `text`.
    pub fn with_text(&self, text: impl Into<Rc<str>>) -> Self {
        Self { text: text.into(), is_inert: false, ..self.clone() }
    }

    /// Points `error` at this token's line.
    pub fn locate(&self, error: Error) -> Error {
        let text = self.source.text.lines().nth(self.line - 1).unwrap_or_default();
        error.at_line(self.line, text).in_file(&self.source.path)
    }

    pub fn error(&self, message: impl Into<String>) -> Error {
        self.locate(Error::new(message))
    }
}

/// Counts the tokens handled, so that includes and macros cannot multiply without end.
#[derive(Default)]
pub struct TokenCounter(usize);

impl TokenCounter {
    pub fn add(&mut self, tokens: usize, at: &Token) -> Result<()> {
        self.0 += tokens;
        if self.0 > limits::SHADER_TOKENS {
            return Err(at.error(format!("the shader expands past the limit of {} tokens", limits::SHADER_TOKENS)));
        }
        Ok(())
    }

    pub fn done(&self) -> usize {
        self.0
    }
}

/// Refuses to go a level deeper into `what` ("macros") once `depth` is at the limit.
pub fn check_depth(depth: usize, what: &str, at: &Token) -> Result<()> {
    if depth >= limits::SHADER_NESTING {
        return Err(at.error(format!("{what} nest deeper than the limit of {}", limits::SHADER_NESTING)));
    }
    Ok(())
}

/// The lines of `source`, without comments and with `\` continuations joined.
pub fn lines(source: SourceFile, work: &mut TokenCounter) -> Result<Vec<TokenLine>> {
    let source = Rc::new(source);
    let mut lines = vec![Vec::new()];
    let (mut rest, mut line, mut spaced) = (source.text.as_str(), 1, true);
    while !rest.is_empty() {
        let here = |text: &str| Token { text: text.into(), source: source.clone(), line, spaced, is_inert: false };
        let blank = blank_length(rest).ok_or_else(|| here("/*").error("this comment is never closed"))?;
        let (text, after) = rest.split_at(if blank > 0 { blank } else { token_length(rest) });
        let is_mark = BLOCK_MARKS.contains(&text);
        if is_mark {
            lines.extend([vec![here(text)], Vec::new()]);
        } else if let Some(current) = lines.last_mut() {
            if blank == 0 {
                let token = here(text);
                work.add(1, &token)?;
                current.push(token);
            } else if text == "\n" && !current.is_empty() {
                lines.push(Vec::new());
            }
        }
        (rest, line, spaced) = (after, line + text.matches('\n').count(), blank > 0);
    }
    Ok(lines.into_iter().filter(|line| !line.is_empty()).map(TokenLine::from).collect())
}

/// The length of the space, comment or continuation that opens `text`; `None` for a comment with no end.
fn blank_length(text: &str) -> Option<usize> {
    if let Some(comment) = text.strip_prefix("/*") {
        return comment.find("*/").map(|length| length + 4);
    }
    if text.starts_with("//") {
        return Some(text.find('\n').unwrap_or(text.len()));
    }
    let continued =
        text.strip_prefix('\\').and_then(|rest| rest.trim_start_matches([' ', '\t', '\r']).strip_prefix('\n'));
    let rest = continued.or_else(|| text.strip_prefix(char::is_whitespace)).unwrap_or(text);
    Some(text.len() - rest.len())
}

fn token_length(text: &str) -> usize {
    let run = |belongs: fn(char) -> bool| text.find(|c| !belongs(c)).unwrap_or(text.len());
    match text.chars().next().unwrap_or_default() {
        '0'..='9' => run(|c| c.is_ascii_alphanumeric() || c == '_' || c == '.'),
        'a'..='z' | 'A'..='Z' | '_' => run(|c| c.is_ascii_alphanumeric() || c == '_'),
        '"' => text[1..]
            .find(['"', '\n'])
            .map_or(text.len(), |end| end + 1 + usize::from(text[end + 1..].starts_with('"'))),
        _ if PAIRS.iter().any(|pair| text.starts_with(pair)) => 2,
        other => other.len_utf8(),
    }
}

/// Reads tokens from left to right.
pub struct TokenCursor<'a> {
    rest: &'a [Token],
    /// Where an unexpected end is reported.
    last: &'a Token,
}

impl<'a> TokenCursor<'a> {
    /// Reads `tokens`, which follow `start`.
    pub fn new(tokens: &'a [Token], start: &'a Token) -> Self {
        Self { rest: tokens, last: start }
    }

    pub fn peek(&self) -> Option<&'a Token> {
        self.rest.first()
    }

    pub fn rest(&self) -> &'a [Token] {
        self.rest
    }

    /// The next token; `wanted` says what should be there.
    pub fn take(&mut self, wanted: &str) -> Result<&'a Token> {
        let (token, rest) = self.rest.split_first().ok_or_else(|| self.missing(wanted))?;
        (self.last, self.rest) = (token, rest);
        Ok(token)
    }

    /// Steps over the next token if it reads `text`.
    pub fn skip(&mut self, text: &str) -> bool {
        self.peek().is_some_and(|token| token.is(text)) && self.take(text).is_ok()
    }

    pub fn require(&mut self, text: &str) -> Result<()> {
        if self.skip(text) { Ok(()) } else { Err(self.missing(&format!("`{text}`"))) }
    }

    pub fn name(&mut self, wanted: &str) -> Result<&'a Token> {
        if self.peek().is_some_and(Token::is_name) { self.take(wanted) } else { Err(self.missing(wanted)) }
    }

    /// The tokens up to the `close` that matches an `open` just read, which is stepped over too.
    pub fn enclosed(&mut self, open: &str, close: &str) -> Result<&'a [Token]> {
        let (opening, inside) = (self.last, self.rest);
        let mut depth = 1;
        while depth > 0 {
            let token = self.take(close).map_err(|_| opening.error(format!("this `{open}` is never closed")))?;
            depth += i32::from(token.is(open)) - i32::from(token.is(close));
        }
        Ok(&inside[..inside.len() - self.rest.len() - 1])
    }

    pub fn missing(&self, wanted: &str) -> Error {
        let found = self.peek().map(|token| format!(", not `{}`", token.text)).unwrap_or_default();
        self.last.error(format!("expected {wanted} after `{}`{found}", self.last.text))
    }
}
