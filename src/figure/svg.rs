//! A page as SVG, and as the bitmap that resvg draws of that.

use super::canvas::{Anchor, Canvas, Mark, PlacedImage, Rect};
use super::font;
use super::style::{PAGE_WIDTH, Stroke, TextStyle, WHITE};
use crate::error::{Error, Result};
use crate::images::Bitmap;
use crate::parallel;
use base64::prelude::{BASE64_STANDARD, Engine};
use glam::Vec2;
use minijinja::HtmlEscape;
use resvg::tiny_skia::{PixmapMut, Transform};
use resvg::usvg;

/// An SVG file, with its images embedded.
pub fn svg(canvas: &Canvas) -> Result<String> {
    let image = |placed: &PlacedImage| {
        let (place, data) = (place(placed.rect), BASE64_STANDARD.encode(canvas.embedded(placed).to_compact_png()?));
        Ok(format!("<image {place} preserveAspectRatio=\"none\" xlink:href=\"data:image/png;base64,{data}\"/>\n"))
    };
    let images = parallel::map(&canvas.images, image).into_iter().collect::<Result<String>>()?;
    Ok(document(canvas, &format!("<rect width=\"100%\" height=\"100%\" fill=\"{WHITE}\"/>\n{images}")))
}

pub fn rasterize(canvas: &Canvas) -> Result<Bitmap> {
    let mut page = canvas.background()?;
    let fonts = usvg::Resolvers { font: &font::EmbeddedFonts, ..usvg::Resolvers::default() };
    let marks = usvg::Tree::from_str(&document(canvas, ""), &usvg::Options::default(), &fonts);
    let marks = marks.map_err(|cause| Error::new(format!("cannot draw the figure: {cause}")))?;
    let (width, height) = (page.width as u32, page.height as u32);
    if let Some(mut pixmap) = PixmapMut::from_bytes(page.texels.as_flattened_mut(), width, height) {
        resvg::render(&marks, Transform::from_scale(canvas.scale, canvas.scale), &mut pixmap);
    }
    Ok(page)
}

fn document(canvas: &Canvas, beneath: &str) -> String {
    let (height, families) = (canvas.height.ceil(), font::FAMILIES);
    let marks = canvas.marks.iter().map(element).collect::<Vec<_>>().join("\n");
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="{PAGE_WIDTH}" height="{height}" viewBox="0 0 {PAGE_WIDTH} {height}">
{beneath}<g font-family="{families}" fill="none" stroke-linejoin="round">
{marks}
</g>
</svg>
"#
    )
}

fn element(mark: &Mark) -> String {
    match mark {
        Mark::Text { text, at: Vec2 { x, y }, anchor, style: TextStyle { size, weight, color } } => {
            let anchor = match anchor {
                Anchor::Start => String::new(),
                Anchor::Middle => r#" text-anchor="middle""#.into(),
                Anchor::End => r#" text-anchor="end""#.into(),
                Anchor::Upward => format!(r#" text-anchor="middle" transform="rotate(-90 {x:.2} {y:.2})""#),
            };
            let (weight, text) = (*weight as u16, HtmlEscape(text));
            format!(
                r#"<text x="{x:.2}" y="{y:.2}" font-size="{size}" font-weight="{weight}" fill="{color}"{anchor}>{text}</text>"#
            )
        }
        Mark::Lines(runs, Stroke { color, width, dashes }) => {
            let points = |run: &[Vec2]| run.iter().map(|Vec2 { x, y }| format!("{x:.2} {y:.2}")).collect::<Vec<_>>();
            let path = runs.iter().fold(String::new(), |path, run| path + "M" + &points(run).join(" "));
            let dashes = dashes.iter().map(f32::to_string).reduce(|all, next| all + " " + &next);
            let dashes = dashes.as_deref().unwrap_or("none");
            format!(r#"<path d="{path}" stroke="{color}" stroke-width="{width}" stroke-dasharray="{dashes}"/>"#)
        }
        Mark::Outline(rect, Stroke { color, width, .. }) => {
            format!(r#"<rect {} stroke="{color}" stroke-width="{width}"/>"#, place(*rect))
        }
        Mark::Dot { centre: Vec2 { x, y }, radius, color } => {
            format!(r#"<circle cx="{x:.2}" cy="{y:.2}" r="{radius}" fill="{color}" stroke="{WHITE}"/>"#)
        }
    }
}

fn place(Rect { corner, size }: Rect) -> String {
    format!(r#"x="{:.2}" y="{:.2}" width="{:.2}" height="{:.2}""#, corner.x, corner.y, size.x, size.y)
}
