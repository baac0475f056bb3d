//! The files that a figure can be written as.

use super::canvas::{Anchor, Canvas};
use super::data::FigureData;
use super::request::FigureLayout;
use super::style::{MARGIN, PAGE_WIDTH, TITLE};
use super::{panels, pdf, plots, svg, table};
use crate::error::{Error, Result};
use crate::files;
use crate::images::Bitmap;
use glam::Vec2;
use std::path::Path;

/// The file format of a drawn page.
#[derive(Clone, Copy)]
pub enum PageFormat {
    Png,
    Svg,
    Pdf,
}

impl PageFormat {
    /// The format that the extension of `path` names.
    pub fn of(path: &Path) -> Option<Self> {
        match files::extension(path).as_str() {
            "png" => Some(Self::Png),
            "svg" => Some(Self::Svg),
            "pdf" => Some(Self::Pdf),
            _ => None,
        }
    }

    pub(super) fn encode(self, canvas: &Canvas) -> Result<Vec<u8>> {
        canvas.pixel_size()?;
        match self {
            Self::Png => svg::rasterize(canvas)?.to_compact_png(),
            Self::Svg => svg::svg(canvas).map(String::into_bytes),
            Self::Pdf => pdf::pdf(canvas),
        }
    }
}

/// The file format of a figure or of its table of scores.
#[derive(Clone, Copy)]
pub enum FigureFormat {
    Page(PageFormat),
    Markdown,
    Csv,
    Latex,
}

impl FigureFormat {
    /// The format that the extension of `path` names.
    pub fn of(path: &Path) -> Result<Self> {
        match files::extension(path).as_str() {
            "md" => Ok(Self::Markdown),
            "csv" => Ok(Self::Csv),
            "tex" => Ok(Self::Latex),
            _ => PageFormat::of(path).map(Self::Page).ok_or_else(|| {
                let fix = "end the name with .png, .svg or .pdf for the figure, .gif or .apng for a loop of --frames, \
                           or .md, .csv or .tex for its scores";
                Error::new("its extension names no format of a figure").with_fix(fix).in_file(path)
            }),
        }
    }

    /// The bytes of the file.
    pub fn encode(self, data: &FigureData, layout: &FigureLayout) -> Result<Vec<u8>> {
        match self {
            Self::Page(format) => format.encode(&page(data, layout)),
            Self::Markdown => Ok(table::markdown(data).into_bytes()),
            Self::Csv => table::csv(data),
            Self::Latex => Ok(table::latex(data).into_bytes()),
        }
    }
}

/// The figure as a frame of a loop.
pub fn bitmap(data: &FigureData, layout: &FigureLayout) -> Result<Bitmap> {
    svg::rasterize(&page(data, layout))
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
