//! The plots under the panels: profiles through the shadow, and a sweep.

use super::canvas::{Anchor, Canvas, Rect};
use super::chart::{Axis, BOTTOM_GUTTER, Chart, LEFT_GUTTER, legend};
use super::data::FigureData;
use super::line_profile::LineProfile;
use super::style::{HEADING, MARGIN, PAGE_WIDTH, SMALL, Stroke};
use super::sweep::SweepResult;
use glam::Vec2;

const HEIGHT: f32 = 160.0;
const GAP: f32 = 22.0;
const LEFT: f32 = MARGIN + LEFT_GUTTER;
const WIDTH: f32 = PAGE_WIDTH - MARGIN - LEFT - 8.0;

/// A profile whose channels differ by less than this is drawn as one grey plot.
const GREY: f32 = 0.02;

/// Adds each plot that `data` has to the bottom of the page.
pub fn draw(canvas: &mut Canvas, data: &FigureData) {
    let profiles = data.section.iter().map(|(_, cut)| cut).chain(data.depth.iter().map(|(_, ray)| ray));
    profiles.clone().for_each(|profile| draw_profile(canvas, profile));
    if profiles.count() > 0 {
        canvas.height += 6.0;
        let names = data.panels.iter().map(|panel| panel.name.as_str());
        legend(canvas, names.enumerate().map(|(index, name)| (name, stroke_of(index))));
    }
    if let Some(swept) = &data.swept {
        draw_sweep(canvas, swept);
    }
}

/// The first panel is the reference.
fn stroke_of(panel: usize) -> Stroke {
    panel.checked_sub(1).map_or(Stroke::REFERENCE, Stroke::nth)
}

fn heading(canvas: &mut Canvas, text: &str) {
    canvas.height = canvas.paragraph(text, Vec2::new(LEFT, canvas.height + 16.0), WIDTH, Anchor::Start, HEADING) + 4.0;
}

fn draw_profile(canvas: &mut Canvas, profile: &LineProfile) {
    let values = || profile.curves.iter().flatten().filter(|rgb| rgb.is_finite());
    let is_grey = values().all(|rgb| rgb.max_element() - rgb.min_element() < GREY);
    let channels: &[(usize, &str)] = if is_grey { &[(1, "")] } else { &[(0, "red"), (1, "green"), (2, "blue")] };
    let x = Axis::numbers(profile.distance_title, 0.0, profile.length);
    let y = Axis::covering(profile.value_title, 1.0, values().flat_map(|rgb| rgb.to_array()));

    heading(canvas, &profile.title);
    let top = canvas.height + if is_grey { 0.0 } else { SMALL.leading() };
    let pitch = (WIDTH + GAP) / channels.len() as f32;
    for (column, &(channel, name)) in channels.iter().enumerate() {
        let chart = Chart { area: Rect::new(LEFT + column as f32 * pitch, top, pitch - GAP, HEIGHT), x: &x, y: &y };
        chart.draw(canvas);
        if column == 0 {
            chart.draw_y_axis(canvas);
        }
        canvas.paragraph(name, Vec2::new(chart.area.at(0.5, 0.0).x, canvas.height), pitch, Anchor::Middle, SMALL);
        for (panel, curve) in profile.curves.iter().enumerate() {
            let step = profile.length / (curve.len() as f32 - 1.0);
            let points = curve.iter().enumerate().map(|(index, rgb)| Vec2::new(index as f32 * step, rgb[channel]));
            chart.curve(canvas, points, stroke_of(panel));
        }
    }
    canvas.height = top + HEIGHT + BOTTOM_GUTTER;
}

fn draw_sweep(canvas: &mut Canvas, SweepResult { key, values, errors }: &SweepResult) {
    heading(canvas, &format!("Error against {key}"));
    let x = Axis::names(key, values);
    let y = Axis::covering("error", 0.01, errors.iter().flat_map(|(_, errors)| errors).copied());
    let chart = Chart { area: Rect::new(LEFT, canvas.height, WIDTH, HEIGHT), x: &x, y: &y };
    chart.draw(canvas);
    chart.draw_y_axis(canvas);
    for (index, (_, errors)) in errors.iter().enumerate() {
        let points = errors.iter().enumerate().map(|(at, &error)| Vec2::new(at as f32, error));
        chart.curve(canvas, points.clone(), Stroke::nth(index));
        points.for_each(|point| canvas.dot(chart.place(point), 3.5, Stroke::nth(index).color));
    }
    canvas.height += HEIGHT + BOTTOM_GUTTER + 6.0;
    legend(canvas, errors.iter().enumerate().map(|(index, (name, _))| (name.as_str(), Stroke::nth(index))));
}
