//! The line syntax that OBJ and MTL share.

use crate::error::{Error, Result};
use std::borrow::Cow;

/// A line that is neither blank nor a comment, joined with those that continue it.
pub struct Statement<'a> {
    pub line: usize,
    text: Cow<'a, str>,
}

pub fn statements(text: &str) -> impl Iterator<Item = Statement<'_>> {
    let newline = if text.contains('\n') { '\n' } else { '\r' };
    let mut lines = text.split(newline).map(str::trim_ascii).zip(1..);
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
        Some(Statement { line, text })
    })
}

impl Statement<'_> {
    pub fn keyword(&self) -> &str {
        let end = self.text.bytes().position(|byte| byte.is_ascii_whitespace());
        &self.text[..end.unwrap_or(self.text.len())]
    }

    /// What follows the keyword, up to any comment.
    pub fn values(&self) -> &str {
        let rest = &self.text[self.keyword().len()..];
        rest.split_once('#').map_or(rest, |(values, _)| values)
    }

    /// What follows the keyword, as a name. It may hold a `#`, as 3ds Max's "Material #25" does.
    pub fn name(&self) -> &str {
        let rest = &self.text[self.keyword().len()..];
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
