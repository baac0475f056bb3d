//! Figures for documentation: labelled panels, insets, error maps and plots, and tables of the scores.

mod canvas;
mod chart;
mod depth;
mod font;
mod insets;
mod panels;
mod plots;
mod section;
mod study;
mod style;
mod sweep;
mod table;

pub use study::{Plan, Study};
pub use sweep::Sweep;
pub use table::markdown;

use crate::error::{Error, Result};
use crate::files;
use crate::images::Display;
use canvas::{Anchor, Canvas};
use glam::Vec2;
use std::path::Path;
use style::{MARGIN, PAGE_WIDTH, TITLE};

/// Each inset has a colour of its own.
pub const MOST_INSETS: usize = style::INSET_COLORS.len();

/// Something that a figure can show, in the order of the page.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Part {
    /// The scene with all its light, across the page
    Scene,
    /// Direct light under each shadow
    Beauty,
    /// Each shadow pass
    Shadow,
    /// Magnified parts of each
    Insets,
    /// Each FLIP map, and a colour bar
    Error,
    /// Each error, SSIM and memory
    Scores,
    /// A plot across a penumbra
    Section,
    /// A plot of transmittance along one light ray
    Depth,
}

/// How a study is set on the page.
pub struct Look {
    pub title: Option<String>,
    /// Panels side by side; at least 1.
    pub columns: Option<usize>,
    /// In pixels.
    pub width: usize,
    pub beauty: Display,
    pub shadow: Display,
}

/// What a study can be written as.
#[derive(Clone, Copy)]
pub enum Format {
    Png,
    Svg,
    Markdown,
    Csv,
    Latex,
}

impl Format {
    /// The format that the extension of `path` names.
    pub fn of(path: &Path) -> Result<Self> {
        match files::extension(path).as_str() {
            "png" => Ok(Self::Png),
            "svg" => Ok(Self::Svg),
            "md" => Ok(Self::Markdown),
            "csv" => Ok(Self::Csv),
            "tex" => Ok(Self::Latex),
            _ => Err(Error::new("its extension names no format of a figure")
                .with_fix("end the name with .png or .svg for the figure, or .md, .csv or .tex for its scores")
                .in_file(path)),
        }
    }

    /// The bytes of the file.
    pub fn encode(self, study: &Study, look: &Look) -> Result<Vec<u8>> {
        match self {
            Self::Png => page(study, look).png(),
            Self::Svg => page(study, look).svg().map(String::into_bytes),
            Self::Markdown => Ok(table::markdown(study).into_bytes()),
            Self::Csv => table::csv(study),
            Self::Latex => Ok(table::latex(study).into_bytes()),
        }
    }
}

fn page<'a>(study: &'a Study, look: &Look) -> Canvas<'a> {
    let mut canvas = Canvas::new(look.width);
    canvas.height = MARGIN;
    if let Some(title) = &look.title {
        let (top, width) = (Vec2::new(PAGE_WIDTH / 2.0, MARGIN), PAGE_WIDTH - 2.0 * MARGIN);
        canvas.height = canvas.paragraph(title, top, width, Anchor::Middle, TITLE) + MARGIN;
    }
    panels::draw(&mut canvas, study, look);
    plots::draw(&mut canvas, study);
    canvas.height += MARGIN;
    canvas
}
