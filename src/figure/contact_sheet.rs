//! A contact sheet: views of a scene in a grid, each under its name.

use super::canvas::{Anchor, Canvas, Rect};
use super::format::PageFormat;
use super::style::{HEADING, MARGIN, PAGE_WIDTH, TextStyle};
use crate::error::Result;
use crate::images::{Crop, DisplayTransform, Image};
use glam::Vec2;

const GAP: f32 = 6.0;
const MAX_COLUMNS: usize = 8;

pub struct Thumbnail {
    pub name: String,
    pub image: Image,
    pub display: DisplayTransform,
}

/// The bytes of the file. There is at least one thumbnail, and all have one size, which they keep unless it is tiny.
pub fn contact_sheet(thumbnails: &[Thumbnail], columns: Option<usize>, format: PageFormat) -> Result<Vec<u8>> {
    let square = ((thumbnails.len() as f32).sqrt().ceil() as usize).min(MAX_COLUMNS);
    let (columns, whole) = (columns.unwrap_or(square).min(thumbnails.len()), Crop::whole(&thumbnails[0].image));
    let width = (PAGE_WIDTH - 2.0 * MARGIN + GAP) / columns as f32 - GAP;
    let (height, scale) =
        (width * whole.size[1] as f32 / whole.size[0] as f32, (whole.size[0] as f32 / width).max(1.0));
    let (mut canvas, style) = (Canvas::new((PAGE_WIDTH * scale).round() as usize), TextStyle { size: 10.5, ..HEADING });
    canvas.height = MARGIN - GAP;
    for row in thumbnails.chunks(columns) {
        let cells = || row.iter().zip((0..).map(|column| MARGIN + column as f32 * (width + GAP)));
        let names_top = canvas.height + GAP;
        let name = |(it, left): (&Thumbnail, f32)| {
            canvas.paragraph(&it.name, Vec2::new(left, names_top), width, Anchor::Start, style)
        };
        let top = cells().map(name).fold(names_top, f32::max) + 2.0;
        cells().for_each(|(it, left)| canvas.image(&it.image, whole, it.display, Rect::new(left, top, width, height)));
        canvas.height = top + height;
    }
    canvas.height += MARGIN;
    format.encode(&canvas)
}
