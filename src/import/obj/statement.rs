//! The line syntax that OBJ and MTL share.

use crate::error::{Error, Result};
use memchr::memchr_iter;
use std::borrow::Cow;
use std::str::SplitAsciiWhitespace;

/// A line that is neither blank nor a comment, joined with those that continue it.
pub struct Statement<'a> {
    line: usize,
    text: Cow<'a, str>,
    keyword_length: usize,
}

pub fn statements(text: &str) -> impl Iterator<Item = Statement<'_>> {
    let newline = if text.contains('\n') { b'\n' } else { b'\r' };
    let (ends, mut start) = (memchr_iter(newline, text.as_bytes()).chain([text.len()]), 0);
    let mut lines = ends.map(move |end| text[std::mem::replace(&mut start, end + 1)..end].trim_ascii()).zip(1..);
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

/// Whether `text` ends with `statement`, and no line end.
pub fn ends_in(text: &str, statement: &Statement) -> bool {
    statement.values().as_bytes().as_ptr_range().end == text.trim_end_matches(' ').as_bytes().as_ptr_range().end
}

impl Statement<'_> {
    pub fn keyword(&self) -> &str {
        &self.text[..self.keyword_length]
    }

    /// What follows the keyword, up to any comment. The `#` of Windows's `1.#IND` begins none.
    pub fn values(&self) -> &str {
        let rest = &self.text[self.keyword_length..];
        let is_in_number = |at: usize| {
            rest[..at].ends_with("1.") && ["IN", "QNAN", "SNAN"].iter().any(|it| rest[at + 1..].starts_with(it))
        };
        &rest[..memchr_iter(b'#', rest.as_bytes()).find(|&at| !is_in_number(at)).unwrap_or(rest.len())]
    }

    pub fn words(&self) -> SplitAsciiWhitespace<'_> {
        self.values().split_ascii_whitespace()
    }

    /// What follows the keyword, as a name. It may hold a `#`, as 3ds Max's "Material #25" does.
    pub fn name(&self) -> &str {
        let rest = &self.text[self.keyword_length..];
        rest.split_once(" # ").map_or(rest, |(name, _)| name).trim()
    }

    /// `word` as a number whose magnitude is at most `most`.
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
        self.locate(Error::new(message))
    }

    pub fn locate(&self, error: Error) -> Error {
        error.at_line(self.line, &self.text)
    }
}
