//! Finds the sun in a sky map, and moves its energy from the map into a light.

use crate::images::Image;
use crate::math::{luminance, select_nth};
use glam::{DVec3, Vec3};
use std::f64::consts::{PI, TAU};

/// A sun's brightest texel is at least this many times the map's median.
const LEAST_CONTRAST: f32 = 30.0;
/// Its irradiance is at least this share of what the whole map would give if it were even.
const LEAST_SHARE: f64 = 0.05;
/// The sun is looked for within these angles of the brightest texel. The least takes in a photograph's flare.
const RADII_DEGREES: [f64; 2] = [3.0, 40.0];

/// What a map holds above its background, around its brightest texel.
pub struct MapSun {
    /// For a map that is not rotated.
    pub toward: DVec3,
    /// On a surface that faces it.
    pub irradiance: Vec3,
    /// The diameter in degrees of the even disc that has the same half-energy radius.
    pub angle: f64,
    excess: Vec<(usize, Vec3)>,
}

impl MapSun {
    pub fn find(map: &Image) -> Option<Self> {
        let lights: Vec<f32> = map.rgb.iter().map(|&rgb| luminance(rgb)).collect();
        let peak = (0..lights.len()).max_by(|&a, &b| lights[a].total_cmp(&lights[b]))?;
        let median = select_nth(&mut lights.clone(), lights.len() / 2);
        (lights[peak] > LEAST_CONTRAST * median).then_some(())?;
        let (centre, texel) = (direction(map, peak, [0.5; 2]), PI / map.height as f64);
        let core = extent(map, peak, &|index| lights[index] > (0.02 * lights[peak]).max(8.0 * median));
        let radius = (1.2 * core + 2.0 * texel).clamp(RADII_DEGREES[0].to_radians(), RADII_DEGREES[1].to_radians());
        let outer = 1.2 * radius + 2.0 * texel;
        let rows = (outer / texel) as usize + 1;
        let band = (peak / map.width).saturating_sub(rows) * map.width
            ..map.height.min(peak / map.width + rows + 1) * map.width;
        let near = band.map(|index| (index, direction(map, index, [0.5; 2]).angle_between(centre)));
        let (inside, ring): (Vec<_>, Vec<_>) = near.filter(|it| it.1 <= outer).partition(|it| it.1 <= radius);
        let middle = ring.len().checked_sub(1)? / 2;
        let in_ring = |channel: usize| ring.iter().map(|it| map.rgb[it.0][channel]).collect::<Vec<_>>();
        let background = Vec3::from([0, 1, 2].map(|channel| select_nth(&mut in_ring(channel), middle)));
        let excess: Vec<_> = inside.iter().map(|it| (it.0, (map.rgb[it.0] - background).max(Vec3::ZERO))).collect();

        let energy = |&(index, rgb): &(usize, Vec3)| f64::from(luminance(rgb)) * solid_angle(map, index);
        let toward =
            excess.iter().map(|it| direction(map, it.0, [0.5; 2]) * energy(it)).sum::<DVec3>().try_normalize()?;
        let facing = |&(index, rgb): &(usize, Vec3)| {
            rgb.as_dvec3() * solid_angle(map, index) * direction(map, index, [0.5; 2]).dot(toward)
        };
        let irradiance = excess.iter().map(facing).sum::<DVec3>().as_vec3();
        let row_energy =
            |(y, row): (usize, &[f32])| f64::from(row.iter().sum::<f32>()) * solid_angle(map, y * map.width);
        let even = lights.chunks(map.width).enumerate().map(row_energy).sum::<f64>() / 4.0;
        (f64::from(luminance(irradiance)) > LEAST_SHARE * even).then_some(())?;

        // Each texel counts as 4×4 points, so that a sun of one texel has that texel's width.
        let points = excess.iter().flat_map(|it| (0..16).map(move |point| (it, [point % 4, point / 4])));
        let mut by_angle = vec![0.0; 4096];
        for (it, point) in points {
            let angle = direction(map, it.0, point.map(|step| (f64::from(step) + 0.5) / 4.0)).angle_between(toward);
            by_angle[((angle / outer * 4096.0) as usize).min(4095)] += energy(it);
        }
        let mut rest = by_angle.iter().sum::<f64>() / 2.0;
        let half = by_angle.iter().position(|energy| {
            rest -= energy;
            rest <= 0.0
        })?;
        let angle = (8f64.sqrt() * (half as f64 + 0.5) / 4096.0 * outer).to_degrees().min(179.0);
        Some(Self { toward, irradiance, angle, excess })
    }

    pub fn remove_from(&self, map: &mut Image) {
        self.excess.iter().for_each(|&(index, rgb)| map.rgb[index] -= rgb);
    }
}

/// The greatest angle from the texel `peak` of those that connect to it through bright ones.
fn extent(map: &Image, peak: usize, is_bright: &dyn Fn(usize) -> bool) -> f64 {
    let (mut seen, mut waiting, mut widest) = (vec![false; map.rgb.len()], vec![peak], 0f64);
    let (centre, width) = (direction(map, peak, [0.5; 2]), map.width);
    while let Some(index) = waiting.pop() {
        if index < seen.len() && !std::mem::replace(&mut seen[index], true) && is_bright(index) {
            widest = widest.max(direction(map, index, [0.5; 2]).angle_between(centre));
            let beside = [1, width - 1].map(|step| index - index % width + (index + step) % width);
            waiting.extend(beside.into_iter().chain([index.wrapping_sub(width), index + width]));
        }
    }
    widest
}

/// Toward the point `within` a texel.
fn direction(map: &Image, index: usize, within: [f64; 2]) -> DVec3 {
    let (sin, cos) = ((((index % map.width) as f64 + within[0]) / map.width as f64 - 0.5) * TAU).sin_cos();
    let (radius, height) = (((index / map.width) as f64 + within[1]) / map.height as f64 * PI).sin_cos();
    DVec3::new(sin * radius, height, -cos * radius)
}

fn solid_angle(map: &Image, index: usize) -> f64 {
    let edge = |row: usize| (row as f64 / map.height as f64 * PI).cos();
    (edge(index / map.width) - edge(index / map.width + 1)) * TAU / map.width as f64
}
