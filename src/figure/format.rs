//! The files that a figure can be written as.

use super::canvas::{Anchor, Canvas};
use super::data::FigureData;
use super::request::FigureLayout;
use super::style::{MARGIN, PAGE_WIDTH, TITLE};
use super::{panels, plots, table};
use crate::error::{Error, Result};
use crate::files;
use glam::Vec2;
use std::path::Path;

/// The file format of a figure or of its table of scores.
#[derive(Clone, Copy)]
pub enum FigureFormat {
    Png,
    Svg,
    Markdown,
    Csv,
    Latex,
}

impl FigureFormat {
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
    pub fn encode(self, data: &FigureData, layout: &FigureLayout) -> Result<Vec<u8>> {
        match self {
            Self::Png => page(data, layout).png(),
            Self::Svg => page(data, layout).svg().map(String::into_bytes),
            Self::Markdown => Ok(table::markdown(data).into_bytes()),
            Self::Csv => table::csv(data),
            Self::Latex => Ok(table::latex(data).into_bytes()),
        }
    }
}

fn page<'a>(data: &'a FigureData, layout: &FigureLayout) -> Canvas<'a> {
    let mut canvas = Canvas::new(layout.width);
    canvas.height = MARGIN;
    if let Some(title) = &layout.title {
        let (top, width) = (Vec2::new(PAGE_WIDTH / 2.0, MARGIN), PAGE_WIDTH - 2.0 * MARGIN);
        canvas.height = canvas.paragraph(title, top, width, Anchor::Middle, TITLE) + MARGIN;
    }
    panels::draw(&mut canvas, data, layout);
    plots::draw(&mut canvas, data);
    canvas.height += MARGIN;
    canvas
}
