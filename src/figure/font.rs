//! The figures' typeface, DejaVu Sans, which is built in so that they look the same everywhere.

use crate::error::{Error, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use resvg::usvg::{self, FontData, FontKey, FontResolver};
use skrifa::instance::{LocationRef, Size};
use skrifa::{FontRef, MetadataProvider, Tag};
use std::collections::BTreeSet;

pub const FAMILY: &str = "DejaVu Sans";

/// The value is CSS's.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum FontWeight {
    Regular = 400,
    Bold = 700,
}

impl FontWeight {
    fn file(self) -> &'static [u8] {
        match self {
            Self::Regular => dejavu::sans::regular(),
            Self::Bold => dejavu::sans::bold(),
        }
    }

    /// The width of `text` at `size`, without kerning.
    pub fn width(self, text: &str, size: f32) -> f32 {
        let Ok(font) = FontRef::new(self.file()) else { return 0.0 };
        let (glyphs, metrics) = (font.charmap(), font.glyph_metrics(Size::new(size), LocationRef::default()));
        text.chars().filter_map(|character| metrics.advance_width(glyphs.map(character).unwrap_or_default())).sum()
    }

    /// A CSS rule that embeds just the `characters`: a few kilobytes in place of 700.
    pub fn css(self, characters: &BTreeSet<char>) -> Result<String> {
        let file = modernised(self.file()).unwrap_or_default();
        let subset = font_subset::Font::opentype(&file).and_then(|font| {
            font.subset(
                &characters.iter().copied().filter(|&character| font.contains_char(character)).chain([' ']).collect(),
            )
        });
        let subset = subset.map_err(|cause| Error::new(format!("cannot embed the font: {cause}")))?;
        let (weight, data) = (self as u16, BASE64_STANDARD.encode(subset.to_opentype()));
        Ok(format!("@font-face{{font-family:'{FAMILY}';font-weight:{weight};src:url(data:font/ttf;base64,{data})}}"))
    }
}

/// `file` without the two dated traits of DejaVu that `font_subset` refuses. Neither changes how a letter looks.
fn modernised(file: &[u8]) -> Option<Vec<u8>> {
    // Version 2 adds five fields, which may all be 0.
    let file = with_table(file, b"OS/2", |table| {
        table[..2].copy_from_slice(&2u16.to_be_bytes());
        table.resize(96, 0);
    })?;
    // The deprecated direction hint must be 2, and the table's checksum is taken with the file's own set to 0.
    with_table(&file, b"head", |table| {
        table[48..50].copy_from_slice(&2u16.to_be_bytes());
        table[8..12].fill(0);
    })
}

/// `file` with an edited copy of the table `tag` at its end, in use in place of the original.
fn with_table(file: &[u8], tag: &[u8; 4], edit: fn(&mut Vec<u8>)) -> Option<Vec<u8>> {
    let mut table = FontRef::new(file).ok()?.table_data(Tag::new(tag))?.as_bytes().to_vec();
    edit(&mut table);
    let (offset, length) = (file.len().next_multiple_of(4), table.len());
    table.resize(length.next_multiple_of(4), 0);
    let checksum = table.as_chunks().0.iter().fold(0u32, |sum, word| sum.wrapping_add(u32::from_be_bytes(*word)));
    // The directory follows a header of 12 bytes, and each entry is a tag, a checksum, an offset and a length.
    let mut file = file.to_vec();
    let entry = file.get_mut(12..)?.as_chunks_mut::<16>().0.iter_mut().find(|entry| entry.starts_with(tag))?;
    entry[4..].copy_from_slice([checksum, offset as u32, length as u32].map(u32::to_be_bytes).as_flattened());
    file.resize(offset, 0);
    Some([file, table].concat())
}

/// Gives the SVG renderer these faces, whatever the system has.
pub struct EmbeddedFonts;

impl FontResolver for EmbeddedFonts {
    fn select_font(&self, font: &usvg::Font) -> Option<FontKey> {
        Some(FontKey(font.weight().into()))
    }

    fn select_fallback(&self, _: char, _: &usvg::Font, _: &[FontKey]) -> Option<FontKey> {
        None
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        let weight = if key.0 == FontWeight::Bold as u64 { FontWeight::Bold } else { FontWeight::Regular };
        Some(FontData::new(weight.file(), 0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_embedded_font_is_small_and_has_the_letters() {
        for weight in [FontWeight::Regular, FontWeight::Bold] {
            let rule = weight.css(&"Aé−窓".chars().collect()).unwrap();
            let file =
                BASE64_STANDARD.decode(rule.split_once("base64,").unwrap().1.trim_end_matches([')', '}'])).unwrap();
            let glyphs = FontRef::new(&file).unwrap().charmap();
            assert_eq!(
                ['A', 'é', '−', 'B'].map(|character| glyphs.map(character).is_some()),
                [true, true, true, false]
            );
            assert!(file.len() < 30_000, "{} bytes", file.len());
        }
    }
}
