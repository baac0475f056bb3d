//! A page of raster images under vector lines and text.

use super::style::{PAGE_WIDTH, Stroke, TextStyle};
use crate::error::{Error, Result};
use crate::images::{Bitmap, Crop, DisplayTransform, Image};
use crate::limits;
use glam::Vec2;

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
pub struct PlacedImage<'a> {
    image: &'a Image,
    crop: Crop,
    display: DisplayTransform,
    pub rect: Rect,
}

/// What is drawn over the images.
pub enum Mark {
    Text {
        text: String,
        at: Vec2,
        anchor: Anchor,
        style: TextStyle,
    },
    /// Polylines, each of two points or more.
    Lines(Vec<Vec<Vec2>>, Stroke),
    /// The stroke is centred on the rectangle's edge.
    Outline(Rect, Stroke),
    /// A disc with a white outline one unit wide.
    Dot {
        centre: Vec2,
        radius: f32,
        color: &'static str,
    },
}

pub struct Canvas<'a> {
    /// The height used so far.
    pub height: f32,
    /// Pixels for each unit of the page.
    pub scale: f32,
    pub images: Vec<PlacedImage<'a>>,
    pub marks: Vec<Mark>,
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
        self.marks.push(Mark::Text { text, at, anchor, style });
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
    pub fn line(&mut self, points: &[Vec2], stroke: Stroke) {
        let runs = points.split(|point| !point.is_finite()).filter(|run| run.len() > 1);
        let runs: Vec<_> = runs.map(<[Vec2]>::to_vec).collect();
        self.marks.extend((!runs.is_empty()).then_some(Mark::Lines(runs, stroke)));
    }

    /// Outlines `rect` on its inside.
    pub fn frame(&mut self, rect: Rect, stroke: Stroke) {
        let (corner, size) = (rect.corner + stroke.width / 2.0, (rect.size - stroke.width).max(Vec2::splat(0.1)));
        self.marks.push(Mark::Outline(Rect { corner, size }, stroke));
    }

    /// A disc with a white outline, which shows on any background.
    pub fn dot(&mut self, centre: Vec2, radius: f32, color: &'static str) {
        self.marks.push(Mark::Dot { centre, radius, color });
    }

    /// The page without its marks. The images are laid on whole pixels, so that nothing blurs them.
    pub fn background(&self) -> Result<Bitmap> {
        let [width, height] = self.pixel_size()?;
        let mut page = Bitmap::new(width, height, vec![[u8::MAX; 4]; width * height]);
        for placed in &self.images {
            let (corner, size) = self.pixels_of(placed.rect);
            page.paste(&placed.bitmap(size), corner);
        }
        Ok(page)
    }

    /// An image for a vector format. A whole one is left for the viewer to magnify. An inset is magnified here, as
    /// viewers would blur its pixels.
    pub fn embedded(&self, placed: &PlacedImage) -> Bitmap {
        let (size, is_whole) = (self.pixels_of(placed.rect).1, placed.crop == Crop::whole(placed.image));
        placed.bitmap(if is_whole { [0, 1].map(|axis| size[axis].min(placed.crop.size[axis])) } else { size })
    }

    /// The top left pixel of `rect`, and its size in pixels, which is never 0.
    fn pixels_of(&self, rect: Rect) -> ([usize; 2], [usize; 2]) {
        let [start, end] = [rect.corner, rect.at(1.0, 1.0)].map(|point| (point * self.scale).round());
        let whole = |pair: Vec2| pair.to_array().map(|pixels| pixels as usize);
        (whole(start), whole((end - start).max(Vec2::ONE)))
    }

    pub fn pixel_size(&self) -> Result<[usize; 2]> {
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
