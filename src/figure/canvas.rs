//! A page of raster images under vector lines and text, written as an SVG or a PNG.

use super::font;
use super::style::{PAGE_WIDTH, Stroke, TextStyle, WHITE};
use crate::error::{Error, Result};
use crate::images::{Bitmap, Crop, DisplayTransform, Image};
use crate::limits;
use crate::parallel;
use base64::prelude::{BASE64_STANDARD, Engine};
use glam::Vec2;
use minijinja::HtmlEscape;
use resvg::tiny_skia::{PixmapMut, Transform};
use resvg::usvg;

/// A rectangle of the page.
#[derive(Clone, Copy)]
pub struct Rect {
    pub corner: Vec2,
    pub size: Vec2,
}

impl Rect {
    pub fn new(x: f32, y: f32, width: f32, height: f32) -> Self {
        Self { corner: Vec2::new(x, y), size: Vec2::new(width, height) }
    }

    /// The point at these fractions of its width and height.
    pub fn at(&self, across: f32, down: f32) -> Vec2 {
        self.corner + self.size * Vec2::new(across, down)
    }
}

/// Which point of a text's baseline is given.
#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
    /// The middle, with the text running up the page.
    Upward,
}

/// Part of an image, shown in a rectangle of the page.
struct PlacedImage<'a> {
    image: &'a Image,
    crop: Crop,
    display: DisplayTransform,
    rect: Rect,
}

pub struct Canvas<'a> {
    /// The height used so far.
    pub height: f32,
    /// Pixels for each unit of the page.
    scale: f32,
    images: Vec<PlacedImage<'a>>,
    /// SVG elements, drawn over the images.
    marks: Vec<String>,
}

impl<'a> Canvas<'a> {
    /// An empty page that is `pixels` wide as a PNG.
    pub fn new(pixels: usize) -> Self {
        let scale = pixels as f32 / PAGE_WIDTH;
        Self { height: 0.0, scale, images: Vec::new(), marks: Vec::new() }
    }

    pub fn image(&mut self, image: &'a Image, crop: Crop, display: DisplayTransform, rect: Rect) {
        self.images.push(PlacedImage { image, crop, display, rect });
    }

    pub fn text(&mut self, text: &str, at: Vec2, anchor: Anchor, style: TextStyle) {
        // XML 1.0 cannot hold these characters, even escaped.
        let text =
            text.replace(|character: char| character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}'), " ");
        let (Vec2 { x, y }, TextStyle { size, color, .. }, weight) = (at, style, style.weight as u16);
        let anchor = match anchor {
            Anchor::Start => String::new(),
            Anchor::Middle => r#" text-anchor="middle""#.into(),
            Anchor::End => r#" text-anchor="end""#.into(),
            Anchor::Upward => format!(r#" text-anchor="middle" transform="rotate(-90 {x:.2} {y:.2})""#),
        };
        self.marks.push(format!(
            r#"<text x="{x:.2}" y="{y:.2}" font-size="{size}" font-weight="{weight}" fill="{color}"{anchor}>{}</text>"#,
            HtmlEscape(&text)
        ));
    }

    /// Wraps `text` to `width` below `top`, and returns the y of its bottom edge.
    pub fn paragraph(&mut self, text: &str, top: Vec2, width: f32, anchor: Anchor, style: TextStyle) -> f32 {
        let mut y = top.y;
        for line in style.wrap(text, width) {
            self.text(&line, Vec2::new(top.x, y + style.size), anchor, style);
            y += style.leading();
        }
        y
    }

    /// A polyline through `points`. A point that is not finite leaves a gap.
    pub fn line(&mut self, points: &[Vec2], Stroke { color, width, dashes }: Stroke) {
        let coordinates = |run: &[Vec2]| run.iter().map(|Vec2 { x, y }| format!("{x:.2} {y:.2}")).collect::<Vec<_>>();
        let runs = points.split(|point| !point.is_finite()).filter(|run| run.len() > 1);
        let path = runs.fold(String::new(), |path, run| path + "M" + &coordinates(run).join(" "));
        let stroke = format!(r#"stroke="{color}" stroke-width="{width}" stroke-dasharray="{dashes}""#);
        self.marks.extend((!path.is_empty()).then(|| format!(r#"<path d="{path}" {stroke}/>"#)));
    }

    /// Outlines `rect` on its inside.
    pub fn frame(&mut self, rect: Rect, Stroke { color, width, .. }: Stroke) {
        let (Vec2 { x, y }, size) = (rect.corner + width / 2.0, (rect.size - width).max(Vec2::splat(0.1)));
        self.marks.push(format!(
            r#"<rect x="{x:.2}" y="{y:.2}" width="{:.2}" height="{:.2}" stroke="{color}" stroke-width="{width}"/>"#,
            size.x, size.y
        ));
    }

    /// A disc with a white outline, which shows on any background.
    pub fn dot(&mut self, Vec2 { x, y }: Vec2, radius: f32, color: &str) {
        self.marks.push(format!(r#"<circle cx="{x:.2}" cy="{y:.2}" r="{radius}" fill="{color}" stroke="{WHITE}"/>"#));
    }

    /// An SVG file, with its images embedded.
    pub fn svg(&self) -> Result<String> {
        self.pixel_size()?;
        let images = parallel::map(&self.images, |placed| self.image_element(placed));
        let images = images.into_iter().collect::<Result<String>>()?;
        Ok(self.document(&format!("<rect width=\"100%\" height=\"100%\" fill=\"{WHITE}\"/>\n{images}")))
    }

    /// The bytes of a PNG file. The images are laid on whole pixels, so that nothing blurs them.
    pub fn png(&self) -> Result<Vec<u8>> {
        let [width, height] = self.pixel_size()?;
        let mut page = Bitmap::new(width, height, vec![[u8::MAX; 4]; width * height]);
        for placed in &self.images {
            let ([left, top], size) = self.pixels_of(placed.rect);
            let bitmap = placed.bitmap(size);
            for (row, texels) in page.texels.chunks_mut(width).skip(top).zip(bitmap.texels.chunks(bitmap.width)) {
                row.iter_mut().skip(left).zip(texels).for_each(|(pixel, texel)| *pixel = *texel);
            }
        }
        let fonts = usvg::Resolvers { font: &font::EmbeddedFonts, ..usvg::Resolvers::default() };
        let marks = usvg::Tree::from_str(&self.document(""), &usvg::Options::default(), &fonts);
        let marks = marks.map_err(|cause| Error::new(format!("cannot draw the figure: {cause}")))?;
        if let Some(mut pixmap) = PixmapMut::from_bytes(page.texels.as_flattened_mut(), width as u32, height as u32) {
            resvg::render(&marks, Transform::from_scale(self.scale, self.scale), &mut pixmap);
        }
        page.to_compact_png()
    }

    fn document(&self, beneath: &str) -> String {
        let (height, families, marks) = (self.height.ceil(), font::FAMILIES, self.marks.join("\n"));
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="{PAGE_WIDTH}" height="{height}" viewBox="0 0 {PAGE_WIDTH} {height}">
{beneath}<g font-family="{families}" fill="none" stroke-linejoin="round">
{marks}
</g>
</svg>
"#
        )
    }

    /// A whole image is left for the viewer to magnify. An inset is magnified here, as viewers would blur its pixels.
    fn image_element(&self, placed: &PlacedImage) -> Result<String> {
        let (size, Rect { corner, size: extent }) = (self.pixels_of(placed.rect).1, placed.rect);
        let is_whole = placed.crop == Crop::whole(placed.image);
        let size = if is_whole { [0, 1].map(|axis| size[axis].min(placed.crop.size[axis])) } else { size };
        let data = BASE64_STANDARD.encode(placed.bitmap(size).to_compact_png()?);
        let place =
            format!(r#"x="{:.2}" y="{:.2}" width="{:.2}" height="{:.2}""#, corner.x, corner.y, extent.x, extent.y);
        Ok(format!("<image {place} preserveAspectRatio=\"none\" xlink:href=\"data:image/png;base64,{data}\"/>\n"))
    }

    /// The top left pixel of `rect`, and its size in pixels, which is never 0.
    fn pixels_of(&self, rect: Rect) -> ([usize; 2], [usize; 2]) {
        let [start, end] = [rect.corner, rect.at(1.0, 1.0)].map(|point| (point * self.scale).round());
        let whole = |pair: Vec2| pair.to_array().map(|pixels| pixels as usize);
        (whole(start), whole((end - start).max(Vec2::ONE)))
    }

    fn pixel_size(&self) -> Result<[usize; 2]> {
        let [width, height] = self.pixels_of(Rect::new(0.0, 0.0, PAGE_WIDTH, self.height.ceil())).1;
        if width.saturating_mul(height) > limits::IMAGE_PIXELS {
            let message =
                format!("the figure would be {width}x{height}, and the limit is {} pixels", limits::IMAGE_PIXELS);
            return Err(Error::limit(message).with_fix("give a smaller --width, or more --columns"));
        }
        Ok([width, height])
    }
}

impl PlacedImage<'_> {
    fn bitmap(&self, size: [usize; 2]) -> Bitmap {
        self.image.resampled(self.crop, size).to_bitmap(&self.display)
    }
}
