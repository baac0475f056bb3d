//! A text layer, before the crate's parser sees it and after that has failed.

use super::values::check_path;
use crate::error::{Error, Result};
use openusd::usda::parser::Parser;

/// In the order in which they apply.
pub const LIST_EDITS: [&str; 4] = ["delete", "add", "prepend", "append"];

/// The place of each byte outside strings, asset paths and comments.
fn code(text: &[u8]) -> impl Iterator<Item = usize> {
    let mut rest = text;
    std::iter::from_fn(move || {
        loop {
            let (&byte, after) = rest.split_first()?;
            let closer: &[u8] = match byte {
                b'"' | b'\'' | b'@' if rest.starts_with(&[byte; 3]) => &rest[..3],
                b'"' | b'\'' | b'@' => &rest[..1],
                b'#' => b"\n",
                _ => {
                    rest = after;
                    return Some(text.len() - after.len() - 1);
                }
            };
            rest = &rest[closer.len()..];
            while !rest.is_empty() && !rest.starts_with(closer) {
                rest = rest.get(if rest[0] == b'\\' && byte != b'#' { 2 } else { 1 }..).unwrap_or_default();
            }
            rest = rest.get(closer.len()..).unwrap_or_default();
        }
    })
}

/// The deepest nesting of brackets. The parser recurses on them.
pub fn nesting(text: &[u8]) -> usize {
    let depths = code(text).scan(0usize, |depth, at| {
        *depth = (*depth + usize::from(b"([{".contains(&text[at]))).saturating_sub(b")]}".contains(&text[at]).into());
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

/// Refuses a `<path>` that fails [`check_path`]. The crate follows those of references by itself.
pub fn check_paths(text: &[u8]) -> Result<()> {
    let mut start = None;
    for at in code(text).filter(|&at| b"<>".contains(&text[at])) {
        if let Some(start) = start.filter(|_| text[at] == b'>') {
            let line = || text[..start].iter().filter(|&&byte: &&u8| byte == b'\n').count() + 1;
            let path = String::from_utf8_lossy(&text[start..=at]);
            check_path(&path).map_err(|error| error.at_line(line(), &path))?;
        }
        start = (text[at] == b'<').then(|| start.unwrap_or(at));
    }
    Ok(())
}

/// Respells what the parser refuses, on the same lines: `.5` and `5.` get their 0, and a list edit such as
/// `append inactiveIds` becomes the plain field `append:inactiveIds`.
pub fn respelled(text: &[u8]) -> Vec<u8> {
    let (mut out, mut copied) = (Vec::with_capacity(text.len()), 0);
    let is_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    for at in code(text).filter(|&at| at > 0 && b".i".contains(&text[at])) {
        let (before, after) = (text[at - 1], text.get(at + 1).copied().unwrap_or(b' '));
        let (end, resume, inserted) = match text[at] {
            b'.' if after.is_ascii_digit() && !is_word(before) => (at, at, b'0'),
            b'.' if before.is_ascii_digit() && !is_word(after) => (at + 1, at + 1, b'0'),
            b'i' if text[at..].starts_with(b"inactiveIds") => {
                let earlier = text[copied..at].trim_ascii_end();
                if !LIST_EDITS.iter().any(|edit| earlier.ends_with(edit.as_bytes())) {
                    continue;
                }
                (copied + earlier.len(), at, b':')
            }
            _ => continue,
        };
        out.extend_from_slice(&text[copied..end]);
        out.push(inserted);
        copied = resume;
    }
    out.extend_from_slice(&text[copied..]);
    out
}

/// Gives each whole-number time sample of a real scalar its `.0`. The parser would make it an integer, which is held
/// rather than interpolated.
pub fn with_real_samples(text: &[u8]) -> Vec<u8> {
    let (mut out, mut copied, mut is_real) = (Vec::with_capacity(text.len()), 0, false);
    for at in code(text) {
        match text[at] {
            b'.' if text[at..].starts_with(b".timeSamples") => {
                let words = text[..at].rsplit(|byte| byte.is_ascii_whitespace() || b"{;".contains(byte));
                let kind = words.filter(|word| !word.is_empty()).nth(1);
                is_real = matches!(kind, Some(b"half" | b"float" | b"double"));
            }
            b'}' => is_real = false,
            b':' if is_real => {
                let value = text[at + 1..].trim_ascii_start();
                let length = value.iter().take_while(|&&byte| byte.is_ascii_digit() || byte == b'-').count();
                if value[..length].last().is_some_and(u8::is_ascii_digit)
                    && !matches!(value.get(length), Some(b'.' | b'e' | b'E'))
                {
                    let end = text.len() - value.len() + length;
                    out.extend_from_slice(&text[copied..end]);
                    out.extend_from_slice(b".0");
                    copied = end;
                }
            }
            _ => {}
        }
    }
    out.extend_from_slice(&text[copied..]);
    out
}

/// Why and where the parser stops, if it does. A stage's own error has no line.
pub fn syntax_error(text: &str) -> Option<Error> {
    let mut parser = Parser::new(text);
    let cause = parser.parse().err()?.to_string();
    // What follows is the parser's own name for a token.
    let cause = cause.split(", got").next().and_then(|cause| cause.split(": ").next()).unwrap_or_default();
    let error = Error::new(format!("it cannot be parsed: {cause:.200}")).with_fix("fix the line, or export it again");
    Some(match parser.last_error_highlight() {
        Some(place) => error.at_line(place.line, &place.line_text),
        None => error,
    })
}
