//! One face of the figures' font in a PDF: a subset of its glyphs, and the map back to Unicode that makes text selectable.

use super::font::FontWeight;
use crate::error::{Error, Result};
use indexmap::IndexSet;
use pdf_writer::types::{CidFontType, FontFlags, SystemInfo, UnicodeCmap};
use pdf_writer::{Filter, Finish, Name, Pdf, Rect, Ref, Str};
use skrifa::instance::{LocationRef, Size};
use skrifa::{FontRef, MetadataProvider};
use subsetter::GlyphRemapper;
use xxhash_rust::xxh3::xxh3_64;

const IDENTITY: SystemInfo = SystemInfo { registry: Str(b"Adobe"), ordering: Str(b"Identity"), supplement: 0 };
/// PDF measures glyphs in thousandths of the font's size.
const EM: f32 = 1000.0;

pub struct PdfFont {
    weight: FontWeight,
    /// A character's CID is its place here, from 1. One that has no glyph still has a CID, so it can be copied.
    characters: IndexSet<char>,
}

impl PdfFont {
    pub fn new(weight: FontWeight) -> Self {
        Self { weight, characters: IndexSet::new() }
    }

    pub fn name(&self) -> Name<'static> {
        Name(if self.weight == FontWeight::Bold { b"DejaVuSans-Bold" } else { b"DejaVuSans" })
    }

    pub fn is_used(&self) -> bool {
        !self.characters.is_empty()
    }

    /// The CIDs of `text`, whose characters join the subset.
    pub fn encode(&mut self, text: &str) -> Vec<u8> {
        let cid = |character| u16::try_from(self.characters.insert_full(character).0 + 1).unwrap_or(0);
        text.chars().map(cid).flat_map(u16::to_be_bytes).collect()
    }

    /// Writes its objects, numbered from `next`, and returns the font's own.
    pub fn embed(&self, pdf: &mut Pdf, next: &mut Ref) -> Result<Ref> {
        let failed = |cause: &dyn std::fmt::Display| Error::new(format!("cannot embed the font: {cause}"));
        let [font, descendant, descriptor, file, to_glyph, to_unicode] = [(); 6].map(|()| next.bump());
        let face = FontRef::new(self.weight.file()).map_err(|cause| failed(&cause))?;
        let (mut glyphs, mut glyph_map) = (GlyphRemapper::new(), vec![0; 2]);
        let mut unicode_map = UnicodeCmap::new(Name(b"Custom"), IDENTITY);
        for (cid, &character) in (1..=u16::MAX).zip(&self.characters) {
            let glyph = face.charmap().map(character).unwrap_or_default().to_u32() as u16;
            glyph_map.extend(glyphs.remap(glyph).to_be_bytes());
            unicode_map.pair(cid, character);
        }
        let subset = subsetter::subset(self.weight.file(), 0, &glyphs).map_err(|cause| failed(&cause))?;
        // A subset's name begins with six capitals that tell it from other subsets of its font.
        let tag = xxh3_64(&subset).to_le_bytes().map(|byte| b'A' + byte % 26);
        let name = [&tag[..6], b"+", self.name().0].concat();

        let mut composite = pdf.type0_font(font);
        composite.base_font(Name(&name)).encoding_predefined(Name(b"Identity-H"));
        composite.descendant_font(descendant).to_unicode(to_unicode);
        composite.finish();
        let mut cid_font = pdf.cid_font(descendant);
        cid_font.subtype(CidFontType::Type2).base_font(Name(&name)).system_info(IDENTITY);
        cid_font.font_descriptor(descriptor).cid_to_gid_map_stream(to_glyph);
        cid_font.widths().consecutive(1, self.characters.iter().map(|it| self.weight.width(&it.to_string(), EM)));
        cid_font.finish();
        let metrics = face.metrics(Size::new(EM), LocationRef::default());
        let bounds = metrics.bounds.unwrap_or_default();
        (pdf.font_descriptor(descriptor).name(Name(&name)).flags(FontFlags::SYMBOLIC).font_file2(file))
            .bbox(Rect::new(bounds.x_min, bounds.y_min, bounds.x_max, bounds.y_max))
            .ascent(metrics.ascent)
            .descent(metrics.descent)
            .cap_height(metrics.cap_height.unwrap_or(metrics.ascent))
            .italic_angle(0.0)
            .stem_v(0.0);
        pdf.stream(file, &deflate(&subset)).filter(Filter::FlateDecode).pair(Name(b"Length1"), subset.len() as i32);
        pdf.stream(to_glyph, &glyph_map);
        pdf.cmap(to_unicode, &unicode_map.finish());
        Ok(font)
    }
}

/// The data of a stream with `FlateDecode`.
pub fn deflate(bytes: &[u8]) -> Vec<u8> {
    miniz_oxide::deflate::compress_to_vec_zlib(bytes, 6)
}
