//! A rose window between four lancets: its wall, its glass and its leading.
//!
//! The design lies in the XY plane, in metres, with the origin in the middle of the sill.

use crate::mesh::{Mesh, grid};
use crate::{paint, random};
use glam::{Vec2, Vec3};
use image::RgbaImage;
use std::f32::consts::{FRAC_PI_3, PI, TAU};

/// The rectangle that the two textures cover.
const SIZE: Vec2 = Vec2::new(5.6, 2.4);
const ROSE: Vec2 = Vec2::new(0.0, 1.2);
const ROSE_RADIUS: f32 = 1.1;
/// Each lancet's middle, and the height at which its arch springs.
const LANCETS: [(f32, f32); 4] = [(-2.4, 1.2), (-1.6, 1.6), (1.6, 1.6), (2.4, 1.2)];
const LANCET_WIDTH: f32 = 0.62;
const LEAD_WIDTH: f32 = 0.02;

/// In sRGB.
type Tint = [f32; 3];
const RUBY: Tint = [0.93, 0.13, 0.17];
const AMBER: Tint = [1.0, 0.6, 0.1];
const GOLD: Tint = [1.0, 0.85, 0.3];
const EMERALD: Tint = [0.12, 0.76, 0.45];
const COBALT: Tint = [0.14, 0.36, 0.95];
const AZURE: Tint = [0.33, 0.72, 0.98];
const VIOLET: Tint = [0.68, 0.3, 0.88];
const PEARL: Tint = [0.95, 0.95, 0.86];

/// One cut of glass: its colour, and numbers that tell it from its neighbours.
#[derive(PartialEq)]
struct Piece(Tint, [i32; 3]);

pub fn glass() -> RgbaImage {
    paint(1120, 480, |point| {
        let Some(Piece(tint, numbers)) = piece(on_wall(point)) else { return [0.0, 0.0, 0.0, 1.0] };
        // No two sheets of blown glass are quite alike.
        let key = numbers.into_iter().fold(0u64, |key, number| key.wrapping_mul(997).wrapping_add(number as u64));
        let [red, green, blue] = tint.map(|channel| channel.powf(0.8 + 0.45 * random(key)));
        [red, green, blue, 1.0]
    })
}

/// White, and opaque wherever two pieces meet.
pub fn leading() -> RgbaImage {
    paint(1680, 720, |point| {
        let point = on_wall(point);
        let around = |step: u8| piece(point + Vec2::from_angle(TAU * f32::from(step) / 12.0) * LEAD_WIDTH / 2.0);
        let here = piece(point);
        [1.0, 1.0, 1.0, f32::from((0..12).any(|step| around(step) != here))]
    })
}

fn on_wall(point: Vec2) -> Vec2 {
    (point - Vec2::new(0.5, 0.0)) * SIZE
}

fn piece(point: Vec2) -> Option<Piece> {
    let in_lancet = |(index, (middle, spring))| lancet(point - Vec2::new(middle, 0.0), spring, index);
    rose((point - ROSE) / ROSE_RADIUS).or_else(|| (0..).zip(LANCETS).find_map(in_lancet))
}

/// Which of `count` equal sectors holds `point`, and the point as seen with that sector's middle along +X.
fn sector(point: Vec2, count: i32, offset: f32) -> (i32, Vec2) {
    let step = TAU / count as f32;
    let nearest = (point.to_angle() / step - offset).round();
    ((nearest as i32).rem_euclid(count), Vec2::from_angle(-(nearest + offset) * step).rotate(point))
}

/// `point` is within the unit disc.
fn rose(point: Vec2) -> Option<Piece> {
    let radius = point.length();
    let ((petal, along), (gap, between)) = (sector(point, 12, 0.0), sector(point, 12, 0.5));
    let in_petal = |from: f32, to: f32, width: f32| {
        let share = (along.x - from) / (to - from);
        (0.0..1.0).contains(&share) && along.y.abs() < width * (PI * share.powf(1.25)).sin()
    };
    let alternate = |number: i32, tints: [Tint; 2]| tints[number as usize % 2];
    let ((lobe, in_lobe), (bead, _)) = (sector(point, 6, 0.5), sector(point, 36, 0.0));
    Some(match radius {
        1.0.. => return None,
        0.9.. => Piece(alternate(bead, [AMBER, RUBY]), [0, bead, 0]),
        ..0.09 => Piece(GOLD, [1, 0, 0]),
        ..0.27 if in_lobe.distance(Vec2::new(0.15, 0.0)) < 0.1 => Piece(RUBY, [2, lobe, 0]),
        ..0.27 => Piece(EMERALD, [3, 0, 0]),
        ..0.33 => Piece(PEARL, [4, gap, 0]),
        _ if in_petal(0.44, 0.76, 0.06) => Piece(alternate(petal, [GOLD, PEARL]), [5, petal, 0]),
        _ if in_petal(0.25, 0.9, 0.138) => {
            Piece(alternate(petal, [RUBY, EMERALD]), [6, petal, i32::from(along.y > 0.0)])
        }
        _ if between.distance(Vec2::new(0.79, 0.0)) < 0.072 => Piece(GOLD, [7, gap, 0]),
        _ => Piece(COBALT, [8, gap, 0]),
    })
}

/// `point` is measured from the middle of the lancet's sill.
fn lancet(point: Vec2, spring: f32, index: i32) -> Option<Piece> {
    let half = LANCET_WIDTH / 2.0;
    // Each side of the arch is an arc about the other side's foot.
    let to_side = LANCET_WIDTH - Vec2::new(point.x.abs() + half, (point.y - spring).max(0.0)).length();
    let is_outer = index % 3 == 0;
    let (border, field, flower) =
        if is_outer { (EMERALD, [GOLD, AMBER], VIOLET) } else { (RUBY, [AZURE, COBALT], AMBER) };
    let row = ((point.y - 0.36) / 0.6).round().clamp(0.0, if is_outer { 1.0 } else { 2.0 });
    let in_medallion = point - Vec2::new(0.0, 0.38 + row * 0.6);
    let (leaf, in_leaf) = sector(in_medallion, 4, 0.0);
    let [rising, falling] = [1.0, -1.0].map(|slope| ((point.y + slope * 1.5 * point.x) / 0.3 - 0.27).floor() as i32);
    let (course, kind) = ((point.y / 0.2) as i32, 10 * index + 10);
    Some(match to_side.min(point.y) {
        ..0.0 => return None,
        ..0.075 => Piece(if course % 3 == 2 { PEARL } else { border }, [kind, course, i32::from(point.x > 0.0)]),
        _ if in_medallion.length() < 0.06 => Piece(if is_outer { PEARL } else { RUBY }, [kind + 1, row as i32, 0]),
        _ if in_leaf.distance(Vec2::new(0.105, 0.0)) < 0.095 => Piece(flower, [kind + 2, row as i32, leaf]),
        _ => Piece(field[(rising + falling).rem_euclid(2) as usize], [kind + 3, rising, falling]),
    })
}

/// The edge of each opening, anticlockwise, moved outwards by `margin`.
fn openings(margin: f32) -> Vec<Vec<Vec2>> {
    let rose = (0..96).map(|step| ROSE + Vec2::from_angle(TAU * step as f32 / 96.0) * (ROSE_RADIUS + margin));
    let (half, radius) = (LANCET_WIDTH / 2.0, LANCET_WIDTH + margin);
    let sweep = if margin == 0.0 { FRAC_PI_3 } else { (half / radius).acos() };
    let lancet = |(middle, spring): (f32, f32)| {
        let arc = |step: u8| Vec2::from_angle(sweep * f32::from(step) / 12.0) * radius + Vec2::new(-half, spring);
        let right: Vec<Vec2> = [Vec2::new(half + margin, -margin)].into_iter().chain((0..=12).map(arc)).collect();
        let left = right.iter().rev().skip(1).map(|point| *point * Vec2::new(-1.0, 1.0));
        right.iter().copied().chain(left).map(|point| point + Vec2::new(middle, 0.0)).collect()
    };
    [rose.collect()].into_iter().chain(LANCETS.map(lancet)).collect()
}

/// A wall whose face is at Z = 0.1, with splayed openings that narrow to its back at Z = -0.02. It is large enough to
/// shade the whole floor.
pub fn wall() -> Mesh {
    let mut mesh = Mesh::default();
    // Each step of the moulding: its margin around the glass, and its depth.
    let moulding = [(0.0, -0.02), (0.0, 0.02), (0.045, 0.13), (0.075, 0.13), (0.075, 0.1)];
    for pair in moulding.windows(2) {
        for (near, far) in openings(pair[0].0).iter().zip(&openings(pair[1].0)) {
            let corner = |index: usize, row: usize| [near, far][row][index % near.len()].extend(pair[row].1);
            for quad in grid(near.len(), 1, corner).chunks(2) {
                mesh.patch(quad.iter().map(|&[a, b, c]| [a, c, b]));
            }
        }
    }
    pierced_face(&mut mesh, 0.075, 0.1);
    pierced_face(&mut mesh, 0.0, -0.02);
    mesh
}

fn pierced_face(mesh: &mut Mesh, margin: f32, depth: f32) {
    let mut points = [(-20.0, -0.6), (12.0, -0.6), (12.0, 15.0), (-20.0, 15.0)].map(Vec2::from).to_vec();
    let mut holes = Vec::new();
    for opening in openings(margin) {
        holes.push(points.len());
        points.extend(opening);
    }
    let mut corners: Vec<usize> = Vec::new();
    earcut::Earcut::new().earcut(points.iter().map(|point| point.as_dvec2().to_array()), &holes, &mut corners);
    mesh.patch(corners.as_chunks::<3>().0.iter().map(|triangle| {
        let [a, b, c]: [Vec3; 3] = triangle.map(|index| points[index].extend(depth));
        if ((b - a).cross(c - a).z > 0.0) == (depth > 0.0) { [a, b, c] } else { [a, c, b] }
    }));
}
