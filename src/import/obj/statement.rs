//! The line syntax that OBJ and MTL share.

use crate::error::{Error, Result};
use memchr::{memchr, memchr_iter};
use std::borrow::Cow;

pub const SECTION_BYTES: usize = 1 << 18;

/// A line that is neither blank nor a comment, joined with those that continue it.
pub struct Statement<'a> {
    line: usize,
    text: Cow<'a, str>,
    keyword_length: usize,
}

/// Whole statements of a file.
#[derive(Clone, Copy)]
pub struct Section<'a> {
    text: &'a str,
    newline: u8,
    first_line: usize,
}

impl<'a> Section<'a> {
    pub fn whole(text: &'a str) -> Self {
        Self { text, newline: if text.contains('\n') { b'\n' } else { b'\r' }, first_line: 1 }
    }

    /// In parts of about [`SECTION_BYTES`].
    pub fn split(mut self) -> Vec<Self> {
        let mut sections = Vec::new();
        while !self.text.is_empty() {
            let (bytes, least) = (self.text.as_bytes(), SECTION_BYTES.min(self.text.len()));
            let mut ends = memchr_iter(self.newline, &bytes[least..]).map(|end| least + end);
            let continues = |end: usize| {
                let mut line = bytes[..end].iter().rev().take_while(|&&byte| byte != self.newline);
                line.find(|byte| !byte.is_ascii_whitespace()) == Some(&b'\\')
            };
            let length = ends.find(|&end| !continues(end)).map_or(bytes.len(), |end| end + 1);
            let (text, rest) = self.text.split_at(length);
            sections.push(Self { text, ..self });
            (self.text, self.first_line) = (rest, self.first_line + memchr_iter(self.newline, text.as_bytes()).count());
        }
        sections
    }

    pub fn statements(self) -> impl Iterator<Item = Statement<'a>> {
        let (ends, mut start) = (memchr_iter(self.newline, self.text.as_bytes()).chain([self.text.len()]), 0);
        let lines = ends.map(move |end| self.text[std::mem::replace(&mut start, end + 1)..end].trim_ascii());
        let mut lines = lines.zip(self.first_line..);
        std::iter::from_fn(move || {
            let (first, line) = lines.find(|(text, _)| !text.is_empty() && !text.starts_with('#'))?;
            let (mut text, mut last) = (Cow::Borrowed(first), first);
            while last.ends_with('\\') && !last.contains('#') {
                last = lines.next().map_or("", |(next, _)| next);
                let joined = text.to_mut();
                joined.pop();
                joined.push(' ');
                joined.push_str(last);
            }
            let keyword_length = text.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(text.len());
            Some(Statement { line, text, keyword_length })
        })
    }

    /// Whether it ends with `statement`, and no line end.
    pub fn stops_in(&self, statement: &Statement) -> bool {
        statement.values().as_bytes().as_ptr_range().end
            == self.text.trim_end_matches(' ').as_bytes().as_ptr_range().end
    }
}

impl Statement<'_> {
    pub fn keyword(&self) -> &str {
        &self.text[..self.keyword_length]
    }

    /// What follows the keyword, up to any comment.
    pub fn values(&self) -> &str {
        let rest = &self.text[self.keyword_length..];
        &rest[..memchr(b'#', rest.as_bytes()).unwrap_or(rest.len())]
    }

    /// What follows the keyword, as a name. It may hold a `#`, as 3ds Max's "Material #25" does.
    pub fn name(&self) -> &str {
        let rest = &self.text[self.keyword_length..];
        rest.split_once(" # ").map_or(rest, |(name, _)| name).trim()
    }

    /// `word` as a number of at most `most` either way.
    pub fn number(&self, word: &str, most: f64) -> Result<f64> {
        match word.parse::<f64>() {
            Ok(value) if value.abs() <= most => Ok(value),
            Ok(_) => Err(self.error(format!("`{word}` is not a number from -{most:e} to {most:e}"))),
            Err(_) if word.contains(',') => {
                Err(self.error(format!("`{word}` is not a number")).with_fix("export it with decimal points"))
            }
            Err(_) => Err(self.error(format!("`{word}` is not a number"))),
        }
    }

    pub fn error(&self, message: impl Into<String>) -> Error {
        Error::new(message).at_line(self.line, &self.text)
    }
}
