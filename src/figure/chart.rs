//! Line charts and their legends.

use super::canvas::{Anchor, Canvas, Rect};
use super::style::{BODY, GRID, MARGIN, MUTED, PAGE_WIDTH, SMALL, Stroke};
use glam::Vec2;

/// Room for the numbers and the title left of a chart, and below it.
pub const LEFT_GUTTER: f32 = 50.0;
pub const BOTTOM_GUTTER: f32 = 38.0;

pub struct Axis {
    title: String,
    range: [f32; 2],
    ticks: Vec<(f32, String)>,
}

impl Axis {
    /// A linear axis from `low` up to `high`, with about five ticks at round numbers.
    pub fn numbers(title: &str, low: f32, high: f32) -> Self {
        let rough = f64::from(high - low) / 6.0;
        let decade = rough.log10().floor();
        let steps = [1.0, 2.0, 5.0, 10.0].map(|digit| digit * 10f64.powf(decade));
        let step = steps.into_iter().find(|&step| step >= rough).unwrap_or(rough);
        let decimals = (1e-6 - step.log10().floor()).max(0.0) as usize;
        let [first, last] = [(f64::from(low) / step - 1e-4).ceil(), (f64::from(high) / step + 1e-4).floor()];
        let values = (first as i32..=last as i32).map(|count| f64::from(count) * step);
        let ticks = values.map(|value| (value as f32, format!("{value:.decimals$}").replace('-', "−"))).collect();
        Self { title: title.into(), range: [low, high], ticks }
    }

    /// An axis that covers 0, `least_top` and all the finite `values`, with a small margin.
    pub fn covering(title: &str, least_top: f32, values: impl Iterator<Item = f32>) -> Self {
        let finite = values.filter(|value| value.is_finite());
        let (low, high) = finite.fold((0f32, least_top), |(low, high), value| (low.min(value), high.max(value)));
        Self::numbers(title, low - 0.05 * (high - low), high + 0.05 * (high - low))
    }

    /// A categorical axis, with the `names` at 0, 1, 2 and so on.
    pub fn names(title: &str, names: &[String]) -> Self {
        let ticks = names.iter().enumerate().map(|(index, name)| (index as f32, name.clone())).collect();
        Self { title: title.into(), range: [-0.3, names.len() as f32 - 0.7], ticks }
    }

    fn share(&self, value: f32) -> f32 {
        (value - self.range[0]) / (self.range[1] - self.range[0])
    }
}

/// Axes in a rectangle of the page.
pub struct Chart<'a> {
    pub area: Rect,
    pub x: &'a Axis,
    pub y: &'a Axis,
}

impl Chart<'_> {
    /// Where the `value` lies on the page.
    pub fn place(&self, value: Vec2) -> Vec2 {
        self.area.at(self.x.share(value.x), 1.0 - self.y.share(value.y))
    }

    /// Draws the grid and the x axis.
    pub fn draw(&self, canvas: &mut Canvas) {
        let Self { area, x, y } = self;
        for (value, _) in &y.ticks {
            canvas.line(&[0.0, 1.0].map(|across| area.at(across, 1.0 - y.share(*value))), Stroke::solid(GRID, 1.0));
        }
        let axis = Stroke::solid(MUTED, 0.8);
        canvas.line(&[area.corner, area.at(0.0, 1.0), area.at(1.0, 1.0)], axis);
        for (value, name) in &x.ticks {
            let foot = area.at(x.share(*value), 1.0);
            canvas.line(&[foot, foot + 4.0 * Vec2::Y], axis);
            canvas.text(name, foot + 16.0 * Vec2::Y, Anchor::Middle, SMALL);
        }
        canvas.text(&x.title, area.at(0.5, 1.0) + 32.0 * Vec2::Y, Anchor::Middle, SMALL);
    }

    /// Draws the tick labels and title of the y axis.
    pub fn draw_y_axis(&self, canvas: &mut Canvas) {
        for (value, name) in &self.y.ticks {
            canvas.text(name, self.area.at(0.0, 1.0 - self.y.share(*value)) + Vec2::new(-6.0, 3.7), Anchor::End, SMALL);
        }
        canvas.text(&self.y.title, Vec2::new(MARGIN + 9.0, self.area.at(0.0, 0.5).y), Anchor::Upward, SMALL);
    }

    pub fn curve(&self, canvas: &mut Canvas, values: impl Iterator<Item = Vec2>, stroke: Stroke) {
        canvas.line(&values.map(|value| self.place(value)).collect::<Vec<_>>(), stroke);
    }
}

/// Adds a legend at the bottom of the page.
pub fn legend<'a>(canvas: &mut Canvas, entries: impl Iterator<Item = (&'a str, Stroke)>) {
    const SAMPLE: f32 = 26.0;
    let (left, right) = (MARGIN + LEFT_GUTTER, PAGE_WIDTH - MARGIN);
    let mut corner = Vec2::new(left, canvas.height);
    for (name, stroke) in entries {
        if corner.x > left && corner.x + SAMPLE + 6.0 + BODY.width(name) > right {
            corner = Vec2::new(left, canvas.height + 2.0);
        }
        canvas.line(&[0.0, SAMPLE].map(|x| corner + Vec2::new(x, 7.5)), stroke);
        corner.x += SAMPLE + 6.0;
        canvas.height = canvas.paragraph(name, corner, right - corner.x, Anchor::Start, BODY).max(canvas.height);
        corner.x += BODY.width(name) + 20.0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_numbers() {
        let ticks = |low, high| Axis::numbers("", low, high).ticks.into_iter().map(|tick| tick.1).collect::<Vec<_>>();
        assert_eq!(ticks(-0.05, 1.05), ["0.0", "0.2", "0.4", "0.6", "0.8", "1.0"]);
        assert_eq!(ticks(0.0, 0.04), ["0.00", "0.01", "0.02", "0.03", "0.04"]);
        assert_eq!(ticks(-60.0, 170.0), ["−50", "0", "50", "100", "150"]);
    }
}
