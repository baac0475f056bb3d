//! The colours, text styles and strokes of a figure. Lengths are in the units of a page [`PAGE_WIDTH`] wide.

use super::font::FontWeight;

/// About the width in pixels of a column of text on a screen, so sizes here are the sizes at which they are read.
pub const PAGE_WIDTH: f32 = 900.0;
pub const MARGIN: f32 = 10.0;

pub const INK: &str = "#1b1f24";
pub const MUTED: &str = "#59616b";
pub const RULE: &str = "#b4bac2";
pub const GRID: &str = "#e8eaed";
pub const WHITE: &str = "#ffffff";

/// Okabe and Ito's colour-blind-safe palette, without its yellow, which is hard to see on white.
const LINE_COLORS: [&str; 6] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];
/// Methods often agree exactly, and dashes let one show through another.
const DASHES: [&[f32]; 5] = [&[], &[7.0, 3.0], &[1.5, 3.5], &[9.0, 4.0, 1.5, 4.0], &[3.5, 3.5]];

/// The frames of insets: bright, to stand out on a shadow.
pub const INSET_COLORS: [&str; MAX_INSETS] = ["#ff8c00", "#00b4e6", "#e040c8", "#58c322"];

/// Each inset has a colour of its own.
pub const MAX_INSETS: usize = 4;

pub const TITLE: TextStyle = TextStyle { size: 17.0, weight: FontWeight::Bold, color: INK };
pub const HEADING: TextStyle = TextStyle { size: 12.5, weight: FontWeight::Bold, color: INK };
pub const BODY: TextStyle = TextStyle { size: 11.5, weight: FontWeight::Regular, color: INK };
pub const SMALL: TextStyle = TextStyle { size: 10.5, weight: FontWeight::Regular, color: MUTED };

#[derive(Clone, Copy)]
pub struct TextStyle {
    pub size: f32,
    pub weight: FontWeight,
    pub color: &'static str,
}

impl TextStyle {
    pub fn width(&self, text: &str) -> f32 {
        self.weight.width(text, self.size)
    }

    /// From one baseline to the next.
    pub fn leading(&self) -> f32 {
        1.3 * self.size
    }

    /// Breaks `text` into lines that fit in `width`: after a space, comma or colon if it can, else anywhere.
    pub fn wrap(&self, text: &str, width: f32) -> Vec<String> {
        let mut lines = Vec::new();
        let mut line = String::new();
        for character in text.chars() {
            line.push(character);
            if line.chars().nth(1).is_some() && self.width(line.trim_end()) > width {
                let last = line.len() - character.len_utf8();
                let rest = line.split_off(line[..last].rfind([' ', ',', ':']).map_or(last, |at| at + 1));
                lines.push(std::mem::replace(&mut line, rest).trim_end().to_owned());
            }
        }
        lines.extend((!line.is_empty()).then_some(line));
        lines
    }
}

/// How a line is drawn.
#[derive(Clone, Copy)]
pub struct Stroke {
    pub color: &'static str,
    pub width: f32,
    pub dashes: &'static [f32],
}

impl Stroke {
    /// Wide and pale, so that a method that agrees with it runs inside it.
    pub const REFERENCE: Self = Self::solid("#c3c8cf", 5.5);

    pub const fn solid(color: &'static str, width: f32) -> Self {
        Self { color, width, dashes: &[] }
    }

    /// The stroke of the curve `index`. The first thirty all differ.
    pub fn nth(index: usize) -> Self {
        Self { color: LINE_COLORS[index % LINE_COLORS.len()], width: 1.7, dashes: DASHES[index % DASHES.len()] }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_breaks_at_commas_and_else_anywhere() {
        let width = BODY.width("depth=true,filter");
        assert_eq!(BODY.wrap("depth=true,filter=pcss", width), ["depth=true,", "filter=pcss"]);
        assert_eq!(BODY.wrap("ééé", 1.0), ["é", "é", "é"]);
        assert!(BODY.wrap("", 1.0).is_empty());
    }
}
