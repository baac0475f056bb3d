//! The masonry of one bay. It runs along X about the origin, and +Z faces the garth.

use super::arch::{MAIN, symmetric};
use super::mesh::Mesh;
use super::noise::smoothstep;
use super::{BAY, HALF_WALL, WALL_HEIGHT};
use glam::{Vec2, Vec3, Vec3Swizzles, vec2, vec3};

/// The top of the low wall on which the arcade and the windows stand.
pub const SILL: f32 = 0.62;
const HALF: f32 = BAY / 2.0;

/// Both faces of a wall between two lines, each running left to right.
fn faces(below: &[Vec2], above: impl Fn(Vec2) -> f32) -> Mesh {
    let point = |column: usize, row: usize| [below[column], below[column].with_y(above(below[column]))][row];
    let face = Mesh::grid(below.len() - 1, 1, |column, row| point(column, row).extend(HALF_WALL));
    face.edited(|vertex| vertex.uv = vertex.position.xy()).around(2)
}

/// Stone is darker and greener near the ground, where damp rises.
fn damp(mesh: Mesh) -> Mesh {
    mesh.edited(|vertex| {
        vertex.color *= vec3(0.62, 0.64, 0.58).lerp(Vec3::ONE, smoothstep(0.0, 1.2, vertex.position.y))
    })
}

fn course(left: f32, right: f32, bottom: f32, top: f32) -> Mesh {
    faces(&[vec2(left, bottom), vec2(right, bottom)], |_| top)
}

pub fn blank() -> Mesh {
    damp(course(-HALF, HALF, 0.0, 1.2).with(course(-HALF, HALF, 1.2, WALL_HEIGHT)))
}

/// With an opening from the ground up, whose edge [`archivolt`] covers.
pub fn pierced() -> Mesh {
    let opening = MAIN.widened(0.17);
    let jambs = [(-HALF, -opening.half_span), (opening.half_span, HALF)]
        .map(|(left, right)| course(left, right, 0.0, WALL_HEIGHT));
    Mesh::from_iter(jambs).with(faces(&opening.curve(8), |_| WALL_HEIGHT))
}

pub fn parapet() -> Mesh {
    damp(course(-1.37, 1.37, 0.0, SILL - 0.05))
}

/// Slabs along a wall, with their tops at Y = 0.
pub fn coping() -> Mesh {
    let slab = |(left, right, tone): (f32, f32, f32)| {
        Mesh::block(vec3(left, -0.1, -0.32), vec3(right, 0.0, 0.32), 0.016).tinted(Vec3::splat(tone))
    };
    [(-1.42, -0.5, 0.8), (-0.5, 0.35, 0.92), (0.35, 1.42, 0.74)].map(slab).into_iter().collect()
}

/// Two orders of rolls and hollows round an opening, down to `foot`.
pub fn archivolt(foot: f32) -> Mesh {
    #[rustfmt::skip]
    let profile = symmetric(&[
        (0.28, 0.24), (0.28, 0.275), (0.28, 0.275), (0.17, 0.275), (0.17, 0.275), (0.14, 0.268), (0.122, 0.24),
        (0.135, 0.205), (0.135, 0.205), (0.125, 0.16), (0.085, 0.15), (0.085, 0.15), (0.05, 0.142), (0.035, 0.11),
        (0.045, 0.08), (0.045, 0.08), (0.0, 0.045), (0.0, 0.045),
    ]);
    Mesh::sweep(&MAIN.outline(foot, 11), &profile)
}

pub fn pier() -> Mesh {
    let lift = |bottom: f32, top: f32| Mesh::block(vec3(-0.31, bottom, -0.31), vec3(0.31, top, 0.31), 0.012);
    damp(lift(-0.02, 1.236).with(lift(1.236, WALL_HEIGHT)))
}

/// Two stages against a pier, each with a sloping top that sheds rain.
pub fn buttress() -> Mesh {
    let stage = |half: f32, reach: f32, top: f32| {
        let block = Mesh::block(vec3(-half, -0.02, 0.2), vec3(half, top, reach), 0.012);
        block.edited(|vertex| {
            if vertex.position.y > 1.0 {
                vertex.position.y += 1.1 * (reach - vertex.position.z);
                if vertex.normal.y > 0.5 {
                    vertex.normal = vec3(0.0, 1.0, 1.1).normalize();
                } else if vertex.normal.x != 0.0 {
                    vertex.uv.y = vertex.position.y;
                }
            }
        })
    };
    damp(stage(0.24, 0.78, 1.55).with(stage(0.22, 0.55, 3.4)))
}

/// A moulded course on corbels, under the eaves.
pub fn cornice() -> Mesh {
    let profile = [(0.0, 0.25), (0.0, 0.36), (0.0, 0.36), (0.05, 0.38), (0.1, 0.45), (0.1, 0.45), (0.17, 0.45)];
    let top = WALL_HEIGHT - 0.17;
    let course = Mesh::sweep(&[vec2(HALF, top), vec2(-HALF, top)], &profile.map(|(up, z)| (-up, z)));
    let corbel = |index: u8| {
        let x = 0.46 * (f32::from(index) - 2.5);
        Mesh::block(vec3(x - 0.05, top - 0.13, 0.2), vec3(x + 0.05, top + 0.01, 0.35), 0.02)
    };
    course.with((0..6).map(corbel).collect())
}

/// A boarded door that fills an archivolt.
pub fn door() -> Mesh {
    let board = |index: u8| {
        let left = 0.25 * f32::from(index) - 1.25;
        let board = Mesh::block(vec3(left, 0.0, -0.04), vec3(left + 0.25, 4.2, 0.04), 0.012);
        board.tinted(Vec3::splat(0.35 + 0.25 * crate::random(index.into())))
    };
    let rail = |y: f32| Mesh::block(vec3(-1.25, y, -0.06), vec3(1.25, y + 0.12, 0.06), 0.01).tinted(Vec3::splat(0.15));
    (0..10).map(board).chain([0.4, 2.3].map(rail)).collect()
}
