//! Cross-sections of the shadow passes, and the search for a penumbra to cut across.

use super::line_profile::LineProfile;
use crate::images::Image;
use crate::math::luminance;
use crate::parallel;
use glam::{Vec2, Vec3};

/// Each of `passes` from one of `ends` to the other, in steps of at most a pixel.
pub fn profile<'a>(passes: impl Iterator<Item = &'a Image>, weights: &[f32], ends: [Vec2; 2]) -> LineProfile {
    let length = ends[0].distance(ends[1]);
    LineProfile {
        title: "Cross-section from A to B".into(),
        distance_title: "pixels from A",
        value_title: "share of the light",
        length,
        curves: passes.map(|pass| cut(pass, weights, ends, length.ceil() as usize).collect()).collect(),
    }
}

fn cut(pass: &Image, weights: &[f32], [from, to]: [Vec2; 2], steps: usize) -> impl Iterator<Item = Vec3> {
    (0..=steps).map(move |step| sample(pass, weights, from.lerp(to, step as f32 / steps as f32)))
}

/// Bilinear, among the scored pixels. NaN if the pixel under `at` is not scored or not there.
fn sample(pass: &Image, weights: &[f32], at: Vec2) -> Vec3 {
    let size = Vec2::new(pass.width as f32, pass.height as f32);
    let scored = |at: Vec2| {
        let index = (at.cmpge(Vec2::ZERO) & at.cmplt(size)).all().then(|| at.y as usize * pass.width + at.x as usize);
        index.filter(|&index| weights[index] > 0.0).map(|index| pass.rgb[index])
    };
    let Some(nearest) = scored(at) else { return Vec3::NAN };
    let (corner, share) = ((at - 0.5).floor(), (at - 0.5).fract_gl());
    let pixel = |x, y| scored(corner + Vec2::new(x, y)).unwrap_or(nearest);
    let row = |y| pixel(0.0, y).lerp(pixel(1.0, y), share.x);
    row(0.0).lerp(row(1.0), share.y)
}

/// The ends of a line from light to dark, perpendicular to a wide, clean edge of the true shadow. If there is no such
/// edge, it crosses the middle of the image.
pub fn across_a_penumbra(truth: &Image, weights: &[f32]) -> [Vec2; 2] {
    let size = Vec2::new(truth.width as f32, truth.height as f32);
    let reach = (size.min_element() / 14.0).max(4.0);
    let light = |at: Vec2| luminance(sample(truth, weights, at));
    let line_through = |centre: Vec2| {
        let around = (0..8).map(|step| Vec2::from_angle(step as f32 * std::f32::consts::FRAC_PI_4));
        let uphill = around.map(|way| way * light(centre + way * reach / 4.0)).sum::<Vec2>().try_normalize()?;
        let ends = [centre + uphill * reach, centre - uphill * reach];
        let merit = merit(&cut(truth, weights, ends, STEPS).map(luminance).collect::<Vec<_>>());
        (merit > 0.0).then_some((merit, ends))
    };
    let stride = (reach / 10.0).ceil() as usize;
    let by_merit = |a: &(f32, [Vec2; 2]), b: &(f32, [Vec2; 2])| a.0.total_cmp(&b.0);
    let best_of_rows = parallel::map((0..truth.height).step_by(stride), |y| {
        let centres = (0..truth.width).step_by(stride).map(|x| Vec2::new(x as f32, y as f32) + 0.5);
        centres.filter_map(line_through).max_by(by_merit)
    });
    let best = best_of_rows.into_iter().flatten().max_by(by_merit);
    best.map_or([Vec2::new(0.25, size.y / 2.0), Vec2::new(size.x - 0.25, size.y / 2.0)], |(_, ends)| ends)
}

const STEPS: usize = 16;

/// High for a profile like a clean penumbra: flat at both ends, with one deep, gradual fall about the middle.
fn merit(light: &[f32]) -> f32 {
    let fall = |from: usize, to: usize| light[from].min(1.0) - light[to];
    let travel: f32 = light.windows(2).map(|pair| (pair[0] - pair[1]).abs()).sum();
    let steepest = light.windows(2).map(|pair| pair[0] - pair[1]).fold(0.0, f32::max);
    let inner = fall(2, STEPS - 2);
    let balance = (fall(0, STEPS / 2) * fall(STEPS / 2, STEPS)).max(0.0).sqrt();
    balance * (inner / travel).powi(3) * (inner / steepest).max(0.0).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cut_crosses_the_wider_edge_squarely() {
        // A sharp edge at x = 40, and a ramp from 100 to 108.
        let light = |x: f32| if x < 40.0 { 1.0 } else { ((x - 100.0) / 8.0).clamp(0.0, 1.0) };
        let truth =
            Image::opaque(140, 140, (0..140 * 140).map(|at| Vec3::splat(light((at % 140) as f32 + 0.5))).collect());
        let weights = vec![1.0; 140 * 140];
        let [a, b] = across_a_penumbra(&truth, &weights);
        assert!((a.y - b.y).abs() < 1e-3 && a.x > 108.0 && (90.0..100.0).contains(&b.x), "{a} {b}");

        let ends = [Vec2::new(102.0, 9.0), Vec2::new(106.0, 9.0)];
        let curve = &profile([&truth].into_iter(), &weights, ends).curves[0];
        assert_eq!(curve.iter().map(|rgb| rgb.y).collect::<Vec<_>>(), [0.25, 0.375, 0.5, 0.625, 0.75]);
    }
}
