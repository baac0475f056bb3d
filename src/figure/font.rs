//! The figures' typeface, DejaVu Sans, which is built in so that they look the same everywhere.

use crate::error::{Error, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use resvg::usvg::{self, FontData, FontKey, FontResolver};
use skrifa::instance::{LocationRef, Size};
use skrifa::{FontRef, MetadataProvider};
use std::collections::BTreeSet;

pub const FAMILY: &str = "DejaVu Sans";

/// The value is CSS's.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    Regular = 400,
    Bold = 700,
}

impl Weight {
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
        text.chars().filter_map(|letter| metrics.advance_width(glyphs.map(letter).unwrap_or_default())).sum()
    }

    /// A CSS rule that embeds just the `letters`: a few kilobytes in place of 700.
    pub fn css(self, letters: &BTreeSet<char>) -> Result<String> {
        let subset = font_subset::Font::opentype(self.file()).and_then(|font| {
            font.subset(&letters.iter().copied().filter(|&letter| font.contains_char(letter)).chain([' ']).collect())
        });
        let subset = subset.map_err(|cause| Error::new(format!("cannot embed the font: {cause}")))?;
        let (weight, data) = (self as u16, BASE64_STANDARD.encode(subset.to_opentype()));
        Ok(format!("@font-face{{font-family:'{FAMILY}';font-weight:{weight};src:url(data:font/ttf;base64,{data})}}"))
    }
}

/// Gives the SVG renderer these faces, whatever the system has.
pub struct BuiltIn;

impl FontResolver for BuiltIn {
    fn select_font(&self, font: &usvg::Font) -> Option<FontKey> {
        Some(FontKey(font.weight().into()))
    }

    fn select_fallback(&self, _: char, _: &usvg::Font, _: &[FontKey]) -> Option<FontKey> {
        None
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        let weight = if key.0 == Weight::Bold as u64 { Weight::Bold } else { Weight::Regular };
        Some(FontData::new(weight.file(), 0))
    }
}
