//! IES LM-63 photometric files, of 1986 to 2019.

use crate::error::{Error, Result};
use crate::light::{IesProfile, Photometry};
use crate::{files, limits};
use std::path::Path;

pub fn read(path: &Path, notes: &mut Vec<String>) -> Result<IesProfile> {
    parse(&files::read_text(path, limits::SPECTRUM_FILE)?, notes).map_err(|error| error.in_file(path))
}

/// What is ignored is added to `notes`.
pub fn parse(text: &str, notes: &mut Vec<String>) -> Result<IesProfile> {
    let (tilt, rest) = after_tilt(text).ok_or_else(|| {
        Error::new("it has no `TILT=` line, so it is not an IES file").with_fix("save it as IES LM-63, not as EULUMDAT")
    })?;
    let mut numbers = Numbers { text, rest };
    if tilt.eq_ignore_ascii_case("include") {
        numbers.next("the lamp's geometry")?;
        let pairs = numbers.count("the number of tilt angles")?;
        numbers.list(2 * pairs, "a tilt angle or factor")?;
    }
    if !tilt.eq_ignore_ascii_case("none") {
        notes.push("its change of output with tilt is ignored".to_owned());
    }
    let multiplier = numbers.list(3, "the number of lamps, their lumens or the multiplier")?[2];
    let (rows, planes) =
        (numbers.count("the number of vertical angles")?, numbers.count("the number of horizontal angles")?);
    let photometry = match numbers.next("the photometric type")? {
        1.0 => Photometry::C,
        2.0 => Photometry::B,
        3.0 => Photometry::A,
        other => return Err(numbers.error(format!("its photometric type is {other}, and must be 1, 2 or 3"))),
    };
    let ballast = numbers.list(7, "the luminaire's units, size, ballast factor or watts")?[4];
    if ballast != 1.0 {
        notes.push(format!("its ballast factor of {ballast} is ignored; multiply `intensity` by it"));
    }
    let (vertical, horizontal) = (numbers.angles(rows, "vertical")?, numbers.angles(planes, "horizontal")?);
    let candela = numbers.list(rows * planes, "a candela value")?.into_iter().map(|value| value.max(0.0) * multiplier);
    let profile = IesProfile { source: text.to_owned(), photometry, vertical, horizontal, candela: candela.collect() };
    if !(1e-12..=1e12).contains(&profile.peak()) {
        return Err(Error::new("its candela times its multiplier must peak above 0, and under 1e12"));
    }
    Ok(profile)
}

/// The value of `TILT`, and the text after its line.
fn after_tilt(text: &str) -> Option<(&str, &str)> {
    let mut end = 0;
    text.split_inclusive(['\n', '\r']).find_map(|line| {
        end += line.len();
        let (_, value) = line.split_once('=').filter(|(key, _)| key.trim().eq_ignore_ascii_case("tilt"))?;
        Some((value.trim(), &text[end..]))
    })
}

struct Numbers<'a> {
    text: &'a str,
    rest: &'a str,
}

impl Numbers<'_> {
    fn next(&mut self, what: &str) -> Result<f32> {
        // Files from DOS end in Ctrl-Z.
        let is_separator = |letter: char| letter.is_whitespace() || matches!(letter, ',' | ';' | '\u{1a}');
        let rest = self.rest.trim_start_matches(is_separator);
        let word = rest.split(is_separator).next().unwrap_or_default();
        if word.is_empty() {
            return Err(self
                .error(format!("it ends where {what} should be"))
                .with_fix("it may be cut off: fetch it again"));
        }
        self.rest = &rest[word.len()..];
        let number = word.parse().ok().filter(|number: &f32| number.is_finite());
        number.ok_or_else(|| self.error(format!("expected {what}, but found `{word:.20}`")))
    }

    fn count(&mut self, what: &str) -> Result<usize> {
        let count = self.next(what)?;
        let is_valid = count.fract() == 0.0 && (1.0..=100_000.0).contains(&count);
        is_valid
            .then_some(count as usize)
            .ok_or_else(|| self.error(format!("{what} is {count}, and must be from 1 to 100000")))
    }

    fn list(&mut self, count: usize, what: &str) -> Result<Vec<f32>> {
        (0..count).map(|_| self.next(what)).collect()
    }

    fn angles(&mut self, count: usize, kind: &str) -> Result<Vec<f32>> {
        let angles = self.list(count, &format!("a {kind} angle"))?;
        if angles.is_sorted() && angles.iter().all(|angle| angle.abs() <= 360.0) {
            return Ok(angles);
        }
        let error = self.error(format!("its {kind} angles must rise, and stay within 360°"));
        Err(error.with_fix("check that the counts after `TILT` match the lists, and that decimals use a point"))
    }

    fn error(&self, message: String) -> Error {
        Error::new(message).at_offset(self.text, self.text.len() - self.rest.len())
    }
}
