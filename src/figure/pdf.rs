//! A page as PDF, with real text, vector lines and lossless images.

use super::canvas::{Anchor, Canvas, Mark, Rect};
use super::font::FontWeight;
use super::pdf_font::{PdfFont, deflate};
use super::style::{PAGE_WIDTH, Stroke, WHITE};
use crate::error::Result;
use crate::images::Bitmap;
use crate::parallel;
use glam::Vec2;
use pdf_writer::types::LineJoinStyle;
use pdf_writer::{Content, Filter, Finish, Name, Pdf, Ref, Str};

/// A unit of the page is a CSS pixel, as in the SVG.
const POINTS: f32 = 0.75;

pub fn pdf(canvas: &Canvas) -> Result<Vec<u8>> {
    let (mut pdf, mut next, mut content) = (Pdf::new(), Ref::new(1), Content::new());
    let [catalog, pages, page, stream] = [(); 4].map(|()| next.bump());
    let size = Vec2::new(PAGE_WIDTH, canvas.height.ceil()) * POINTS;
    // PDF's y axis points up, and the canvas's down.
    content.transform([POINTS, 0.0, 0.0, -POINTS, 0.0, size.y]).set_line_join(LineJoinStyle::RoundJoin);

    let mut images = Vec::new();
    let packed = parallel::map(&canvas.images, |placed| packed(&canvas.embedded(placed)));
    for (placed, ([width, height], samples)) in canvas.images.iter().zip(packed) {
        let (name, id) = (format!("I{}", images.len()), next.bump());
        let mut image = pdf.image_xobject(id, &samples);
        image.width(width).height(height).bits_per_component(8).filter(Filter::FlateDecode);
        image.color_space().device_rgb();
        let Rect { corner, size } = placed.rect;
        content.save_state().transform([size.x, 0.0, 0.0, -size.y, corner.x, corner.y + size.y]);
        content.x_object(Name(name.as_bytes())).restore_state();
        images.push((name, id));
    }
    let mut fonts = [FontWeight::Regular, FontWeight::Bold].map(PdfFont::new);
    canvas.marks.iter().for_each(|mark| draw(&mut content, mark, &mut fonts));
    let used = fonts.iter().filter(|font| font.is_used());
    let fonts = used.map(|font| Ok((font.name(), font.embed(&mut pdf, &mut next)?))).collect::<Result<Vec<_>>>()?;

    pdf.stream(stream, &deflate(&content.finish())).filter(Filter::FlateDecode);
    pdf.catalog(catalog).pages(pages);
    pdf.pages(pages).kids([page]).count(1);
    let mut page = pdf.page(page);
    page.parent(pages).media_box(pdf_writer::Rect::new(0.0, 0.0, size.x, size.y)).contents(stream);
    let mut resources = page.resources();
    resources.x_objects().pairs(images.iter().map(|(name, id)| (Name(name.as_bytes()), *id)));
    resources.fonts().pairs(fonts);
    resources.finish();
    page.finish();
    // pdfTeX writes version 1.5, and warns of figures in a later one.
    pdf.set_version(1, 4);
    Ok(pdf.finish())
}

fn packed(bitmap: &Bitmap) -> ([i32; 2], Vec<u8>) {
    ([bitmap.width as i32, bitmap.height as i32], deflate(&bitmap.rgb()))
}

fn draw(content: &mut Content, mark: &Mark, fonts: &mut [PdfFont; 2]) {
    match mark {
        Mark::Text { text, at, anchor, style } => {
            let (along, before) = match anchor {
                Anchor::Start => (Vec2::X, 0.0),
                Anchor::Middle => (Vec2::X, 0.5),
                Anchor::End => (Vec2::X, 1.0),
                Anchor::Upward => (Vec2::NEG_Y, 0.5),
            };
            let (start, [r, g, b]) = (at - along * before * style.width(text), rgb(style.color));
            let font = &mut fonts[usize::from(style.weight == FontWeight::Bold)];
            content.set_fill_rgb(r, g, b).begin_text().set_font(font.name(), style.size);
            content.set_text_matrix([along.x, along.y, along.y, -along.x, start.x, start.y]);
            content.show(Str(&font.encode(text))).end_text();
        }
        Mark::Lines(runs, stroke) => {
            set_stroke(content, stroke);
            for run in runs {
                content.move_to(run[0].x, run[0].y);
                for point in &run[1..] {
                    content.line_to(point.x, point.y);
                }
            }
            content.stroke();
        }
        Mark::Outline(Rect { corner, size }, stroke) => {
            set_stroke(content, stroke).rect(corner.x, corner.y, size.x, size.y).stroke();
        }
        Mark::Dot { centre, radius, color } => {
            /// Where the control points of a cubic Bézier curve lie for a quarter of a circle.
            const KAPPA: f32 = 0.5523;
            let [r, g, b] = rgb(color);
            set_stroke(content, &Stroke::solid(WHITE, 1.0)).set_fill_rgb(r, g, b).move_to(centre.x + radius, centre.y);
            for from in [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y] {
                let to = from.perp();
                let [first, second, end] = [from + KAPPA * to, to + KAPPA * from, to].map(|it| centre + radius * it);
                content.cubic_to(first.x, first.y, second.x, second.y, end.x, end.y);
            }
            content.close_fill_nonzero_and_stroke();
        }
    }
}

fn set_stroke<'a>(content: &'a mut Content, stroke: &Stroke) -> &'a mut Content {
    let [r, g, b] = rgb(stroke.color);
    content.set_stroke_rgb(r, g, b).set_line_width(stroke.width).set_dash_pattern(stroke.dashes.iter().copied(), 0.0)
}

/// Of `#rrggbb`.
fn rgb(color: &str) -> [f32; 3] {
    [1, 3, 5].map(|at| f32::from(u8::from_str_radix(&color[at..at + 2], 16).unwrap_or(0)) / 255.0)
}
