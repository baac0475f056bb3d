//! The figures' typeface, DejaVu Sans, which is built in for measuring text, for drawing PNGs and for embedding in PDFs.

use resvg::usvg::{self, FontData, FontKey, FontResolver};
use skrifa::instance::{LocationRef, Size};
use skrifa::{FontRef, MetadataProvider};

/// An SVG names these fonts and embeds none. Verdana, which Windows and macOS have, is about as wide as DejaVu Sans.
pub const FAMILIES: &str = "'DejaVu Sans', Verdana, sans-serif";

/// The value is the CSS `font-weight`.
#[derive(Clone, Copy, PartialEq)]
pub enum FontWeight {
    Regular = 400,
    Bold = 700,
}

impl FontWeight {
    pub fn file(self) -> &'static [u8] {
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
