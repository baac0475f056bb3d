//! Errors that are only a true edge, moved or blurred; and which of those are stepped.

use super::passes::{AROUND, Passes, VISIBLE};
use crate::math::luminance;
use glam::{IVec2, Vec2};
use std::collections::VecDeque;

/// How far an edge may have moved outward and inward, as shares of the image's height.
const MOST_GROWTH: f32 = 0.12;
const MOST_SHRINKAGE: f32 = 0.04;
/// How far an error may run as a thin stripe, which acne is and a moved edge is not.
const LONGEST_STRIPE: f32 = 0.015;

/// Spreads from the wrong pixels that are `on_edges` of the truth, through those that are wrong in the same way and
/// fade steadily. Returns each pixel that is reached, with the edge pixel that it was reached from.
pub fn displaced(passes: &Passes, on_edges: Vec<usize>) -> Vec<(u32, u32)> {
    let mut is_reached = vec![false; passes.weights.len()];
    on_edges.iter().for_each(|&pixel| is_reached[pixel] = true);
    let mut waiting: VecDeque<_> = on_edges.into_iter().map(|pixel| (pixel as u32, pixel as u32, 0u16, 0u16)).collect();
    let (mut reached, longest_stripe) = (Vec::new(), passes.length(LONGEST_STRIPE, 3));
    let (level, mut overrun) = (|pixel: usize| luminance(passes.test_rgb(pixel)), VecDeque::new());
    while let Some((pixel, edge, depth, stripe)) = waiting.pop_front() {
        reached.push((pixel, edge));
        let (pixel, sign) = (pixel as usize, passes.sign(pixel as usize));
        let is_saturated = (level(pixel) - level(edge as usize)).abs() < VISIBLE / 2.0;
        let is_deepest = depth >= passes.length(if sign < 0 { MOST_GROWTH } else { MOST_SHRINKAGE }, 3);
        if is_deepest && is_saturated && passes.neighbours(pixel).all(|other| passes.sign(other) == sign) {
            overrun.push_back((pixel, depth));
        }
        if is_deepest || stripe >= longest_stripe {
            continue;
        }
        for other in passes.neighbours(pixel) {
            let fade = f32::from(sign) * (level(pixel) - level(other));
            if !is_reached[other] && passes.sign(other) == sign && fade > -0.02 {
                is_reached[other] = true;
                let is_solid = (is_saturated || fade > 0.004) && !is_in_stripe(passes, other, sign);
                waiting.push_back((other as u32, edge, depth + 1, if is_solid { 0 } else { stripe + 1 }));
            }
        }
    }
    // An error that goes on past the limit is no moved edge at all, back to where it began.
    while let Some((pixel, depth)) = overrun.pop_front() {
        if std::mem::take(&mut is_reached[pixel]) && depth > 0 {
            let alike = passes.neighbours(pixel).filter(|&other| (level(other) - level(pixel)).abs() < 0.02);
            overrun.extend(alike.map(|other| (other, depth - 1)));
        }
    }
    reached.retain(|&(pixel, _)| is_reached[pixel as usize]);
    reached
}

/// Whether the test is right, and unlike `pixel`, on two opposite sides of it.
fn is_in_stripe(passes: &Passes, pixel: usize, sign: i8) -> bool {
    let level = |pixel: usize| f32::from(sign) * luminance(passes.test_rgb(pixel));
    let is_gap =
        |offset: IVec2| passes.beside(pixel, offset).is_some_and(|other| level(other) < level(pixel) - VISIBLE);
    let far = i32::from(passes.length(0.01, 3));
    AROUND.iter().step_by(2).any(|&way| [2, far].into_iter().any(|step| is_gap(way * step) && is_gap(-way * step)))
}

/// Whether the error at `pixel` is a bump along the true edge at `edge`, where that edge runs straight on.
pub fn is_stepped(passes: &Passes, pixel: usize, edge: usize) -> bool {
    let excess = passes.excess(pixel);
    if excess.abs() < 2.0 * VISIBLE {
        return false;
    }
    let smooth = |offset: IVec2| {
        let mut sum = 0.0;
        for step in AROUND.iter().flat_map(|&way| [way, way * 2]) {
            let other = passes.beside(edge, offset + step).filter(|&other| passes.counts(other))?;
            sum += luminance(passes.true_rgb(other));
        }
        Some(sum / 16.0)
    };
    let slope = |way: IVec2| Some(smooth(way * 2)? - smooth(way * -2)?);
    let (Some(x), Some(y), Some(middle)) = (slope(IVec2::X), slope(IVec2::Y), smooth(IVec2::ZERO)) else {
        return false;
    };
    let Some(across) = Some(Vec2::new(x, y)).filter(|slope| slope.length() > VISIBLE / 2.0).map(Vec2::normalize) else {
        return false;
    };
    let has_ended = |along: Vec2| {
        let is_right = |aside: f32| {
            let other = passes.beside(pixel, (along + across * aside).round().as_ivec2());
            other.is_some_and(|other| passes.excess(other) / excess < 0.4)
        };
        [-1.0, 0.0, 1.0].into_iter().all(is_right)
            && smooth(along.round().as_ivec2()).is_some_and(|there| (there - middle).abs() < 1.5 * VISIBLE)
    };
    let ends_on =
        |side: f32| [2.0, 4.0, 8.0, 16.0, 32.0].into_iter().any(|step| has_ended(across.perp() * step * side));
    ends_on(1.0) && ends_on(-1.0)
}
