//! The grid of images: a column for the reference and for each method, and a row for each kind of image.

use super::canvas::{Anchor, Canvas, Rect};
use super::data::{FigureData, Panel};
use super::font::FontWeight;
use super::request::{FigureLayout, FigurePart};
use super::style::{BODY, HEADING, INK, INSET_COLORS, MARGIN, PAGE_WIDTH, RULE, SMALL, Stroke, TextStyle, WHITE};
use crate::images::{Crop, DisplayTransform, Image};
use crate::report;
use glam::Vec2;
use std::sync::LazyLock;

const GAP: f32 = 6.0;
/// The row titles lie left of this.
const LEFT: f32 = MARGIN + 16.0;
const WIDTH: f32 = PAGE_WIDTH - MARGIN - LEFT;
/// More columns than this are too narrow to read.
const MAX_COLUMNS: usize = 5;
const EDGE: Stroke = Stroke::solid(RULE, 0.5);

static RAMP: LazyLock<Image> = LazyLock::new(report::error_scale);

/// Adds the images of `data` to the bottom of the page.
pub fn draw<'a>(canvas: &mut Canvas<'a>, data: &'a FigureData, layout: &FigureLayout) {
    if let Some((scene, is_finished)) = &data.scene {
        let rect = Rect::new(LEFT, canvas.height, WIDTH, WIDTH * scene.height as f32 / scene.width as f32);
        let display = if *is_finished { DisplayTransform::default() } else { layout.beauty };
        canvas.image(scene, Crop::whole(scene), display, rect);
        canvas.height += rect.size.y + 2.0 * GAP;
    }
    if ![FigurePart::Beauty, FigurePart::Shadow, FigurePart::Insets, FigurePart::Error, FigurePart::Scores]
        .iter()
        .any(|part| data.shows(*part))
    {
        return;
    }
    let count = data.panels.len();
    let columns = layout.columns.unwrap_or(count.div_ceil(count.div_ceil(MAX_COLUMNS))).min(count);
    for (index, panels) in data.panels.chunks(columns).enumerate() {
        canvas.height += if index > 0 { 2.0 * GAP } else { 0.0 };
        PanelGroup { data, layout, panels, width: (WIDTH + GAP) / columns as f32 - GAP }.draw(canvas);
    }
}

/// As many panels as fit side by side.
struct PanelGroup<'a, 'b> {
    data: &'a FigureData,
    layout: &'b FigureLayout,
    panels: &'a [Panel],
    /// The width of one column.
    width: f32,
}

impl<'a> PanelGroup<'a, '_> {
    fn draw(&self, canvas: &mut Canvas<'a>) {
        let whole = Crop::whole(&self.panels[0].shadow);
        let height = self.width * whole.size[1] as f32 / whole.size[0] as f32;
        self.text_row(canvas, name);
        for (part, title) in [(FigurePart::Beauty, "beauty"), (FigurePart::Shadow, "shadow")] {
            if self.data.shows(part) {
                self.row(canvas, title, height, |canvas, panel, rect| self.full_image(canvas, panel, part, rect));
            }
        }
        if !self.data.insets.is_empty() {
            self.insets(canvas);
        }
        if self.data.shows(FigurePart::Error) {
            self.row(canvas, "FLIP", height, |canvas, panel, rect| match &panel.heat_map {
                Some(errors) => canvas.image(errors, whole, DisplayTransform::default(), rect),
                None => color_bar(canvas, rect),
            });
        }
        if self.data.shows(FigurePart::Scores) {
            self.text_row(canvas, |canvas, panel, rect| scores(canvas, self.data, panel, rect));
        }
    }

    fn cells(&self, top: f32, height: f32) -> impl Iterator<Item = (&'a Panel, Rect)> {
        let cell = move |column: usize| Rect::new(LEFT + column as f32 * (self.width + GAP), top, self.width, height);
        self.panels.iter().zip((0..).map(cell))
    }

    fn row(&self, canvas: &mut Canvas<'a>, title: &str, height: f32, fill: impl Fn(&mut Canvas<'a>, &'a Panel, Rect)) {
        if SMALL.width(title) < height + GAP {
            canvas.text(title, Vec2::new(MARGIN + 9.0, canvas.height + height / 2.0), Anchor::Upward, SMALL);
        }
        self.cells(canvas.height, height).for_each(|(panel, rect)| fill(canvas, panel, rect));
        canvas.height += height + GAP;
    }

    /// A row as tall as its longest text. `write` returns the y of its bottom edge.
    fn text_row(&self, canvas: &mut Canvas, write: impl Fn(&mut Canvas, &Panel, Rect) -> f32) {
        let top = canvas.height;
        canvas.height = self.cells(top, 0.0).map(|(panel, rect)| write(canvas, panel, rect)).fold(top, f32::max) + 4.0;
    }

    fn image(&self, panel: &'a Panel, part: FigurePart) -> (&'a Image, DisplayTransform) {
        match &panel.beauty {
            Some(beauty) if part == FigurePart::Beauty => (beauty, self.layout.beauty),
            _ => (&panel.shadow, self.layout.shadow),
        }
    }

    /// The row that insets magnify and that marks are drawn on.
    fn main_part(&self) -> FigurePart {
        if self.data.shows(FigurePart::Beauty) && !self.data.shows(FigurePart::Shadow) {
            FigurePart::Beauty
        } else {
            FigurePart::Shadow
        }
    }

    fn full_image(&self, canvas: &mut Canvas<'a>, panel: &'a Panel, part: FigurePart, rect: Rect) {
        let (image, display) = self.image(panel, part);
        canvas.image(image, Crop::whole(image), display, rect);
        canvas.frame(rect, EDGE);
        if part != self.main_part() {
            return;
        }
        let scale = rect.size.x / image.width as f32;
        let scaled = |[x, y]: [usize; 2]| Vec2::new(x as f32, y as f32) * scale;
        for (inset, color) in self.data.insets.iter().zip(INSET_COLORS) {
            let outline = Rect { corner: rect.corner + scaled(inset.corner) - 1.2, size: scaled(inset.size) + 2.4 };
            canvas.frame(outline, Stroke::solid(color, 1.2));
        }
        if panel.score.is_none() {
            self.probes(canvas, rect, scale);
        }
    }

    /// Marks the cross-section and the light ray's pixel on the reference.
    fn probes(&self, canvas: &mut Canvas, rect: Rect, scale: f32) {
        let place = |pixel: Vec2| rect.corner + pixel * scale;
        let mut badges = Vec::new();
        if let Some((ends, _)) = &self.data.section {
            let [a, b] = ends.map(place);
            [Stroke::solid(WHITE, 3.0), Stroke::solid(INK, 1.2)]
                .into_iter()
                .for_each(|stroke| canvas.line(&[a, b], stroke));
            let beyond = (b - a).normalize_or_zero() * 6.5;
            badges.extend([("A", a - beyond), ("B", b + beyond)]);
        }
        if let Some((pixel, _)) = &self.data.depth {
            canvas.dot(place(*pixel), 2.2, INK);
            badges.push(("P", place(*pixel) + Vec2::new(7.0, -7.0)));
        }
        for (character, centre) in badges {
            let centre = centre.max(rect.corner + 6.5).min(rect.at(1.0, 1.0) - 6.5);
            canvas.dot(centre, 6.0, INK);
            canvas.text(
                character,
                centre + 3.0 * Vec2::Y,
                Anchor::Middle,
                TextStyle { size: 8.5, color: WHITE, ..HEADING },
            );
        }
    }

    /// Draws the insets side by side at one height. Together they fill the column's width, but are no taller than it is
    /// wide.
    fn insets(&self, canvas: &mut Canvas<'a>) {
        let insets = &self.data.insets;
        let aspect = |inset: &Crop| inset.size[0] as f32 / inset.size[1] as f32;
        let (aspects, gaps) = (insets.iter().map(aspect).sum::<f32>(), GAP / 2.0 * (insets.len() - 1) as f32);
        let height = ((self.width - gaps) / aspects).min(self.width).max(1.0);
        self.row(canvas, "insets", height, |canvas, panel, cell| {
            let (image, display) = self.image(panel, self.main_part());
            let mut left = cell.at(0.5, 0.0).x - (aspects * height + gaps) / 2.0;
            for (inset, color) in insets.iter().zip(INSET_COLORS) {
                let rect = Rect::new(left, cell.corner.y, aspect(inset) * height, height);
                canvas.image(image, *inset, display, rect);
                canvas.frame(rect, Stroke::solid(color, 1.5));
                left += rect.size.x + GAP / 2.0;
            }
        });
    }
}

/// Centres each of `lines` in `cell`, one under another, and returns the y of their bottom edge.
fn stack(canvas: &mut Canvas, cell: Rect, lines: &[(&str, TextStyle)]) -> f32 {
    let Vec2 { x, y } = cell.at(0.5, 0.0);
    lines
        .iter()
        .fold(y, |y, (text, style)| canvas.paragraph(text, Vec2::new(x, y), cell.size.x, Anchor::Middle, *style))
}

/// A method's options go under its name, in smaller type.
fn name(canvas: &mut Canvas, panel: &Panel, cell: Rect) -> f32 {
    let (name, options) = panel.name.split_once(':').unwrap_or((&panel.name, ""));
    stack(canvas, cell, &[(name, HEADING), (options.trim(), SMALL)])
}

/// The lowest error is in bold.
fn scores(canvas: &mut Canvas, data: &FigureData, panel: &Panel, cell: Rect) -> f32 {
    let Some(score) = &panel.score else {
        let floor = data.noise_floor.map(|floor| format!("noise floor {floor:.3}")).unwrap_or_default();
        return stack(canvas, cell, &[(&floor, BODY), (&format!("{} samples a pixel", data.spp), SMALL)]);
    };
    let weight = if data.is_best(score) { FontWeight::Bold } else { FontWeight::Regular };
    let error = format!("error {:.3}", score.error);
    let memory = panel.bytes.map(|bytes| format!(" · {}", report::bytes(bytes).replace(' ', "\u{a0}")));
    let details = format!("SSIM {:.3}{}", score.ssim, memory.unwrap_or_default());
    stack(canvas, cell, &[(&error, TextStyle { weight, ..BODY }), (&details, SMALL)])
}

/// The colour bar takes the place of the reference's error map.
fn color_bar(canvas: &mut Canvas, cell: Rect) {
    let (middle, width) = (cell.at(0.5, 0.5), (cell.size.x * 0.8).min(220.0));
    let bar = Rect::new(middle.x - width / 2.0, middle.y - 5.0, width, 10.0);
    canvas.image(&RAMP, Crop::whole(&RAMP), DisplayTransform::default(), bar);
    canvas.frame(bar, EDGE);
    canvas.text("perceived error", bar.at(0.5, 0.0) - 6.0 * Vec2::Y, Anchor::Middle, SMALL);
    for (share, number) in [(0.0, "0"), (0.5, "0.5"), (1.0, "1")] {
        let foot = bar.at(share, 1.0);
        canvas.line(&[foot, foot + 3.0 * Vec2::Y], Stroke::solid(RULE, 0.8));
        canvas.text(number, foot + 14.0 * Vec2::Y, Anchor::Middle, SMALL);
    }
}
