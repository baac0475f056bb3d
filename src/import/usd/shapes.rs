//! The implicit shapes of UsdGeom.

use super::values::Reader;
use crate::error::Result;
use crate::geometry::Mesh;
use crate::import::polygons::{Corner, MeshBuilder};
use crate::scene::Shape;
use glam::{DAffine3, DMat3, DVec3, Vec2, Vec3};
use openusd::usd::Prim;
use std::f32::consts::{FRAC_PI_2, TAU};

/// Round a surface of revolution. Its outline is then within 0.1% of the radius.
const SEGMENTS: usize = 72;

/// The shape of a prim of the type `kind`, and its place in the prim's space. `None` for any other type.
pub fn read(reader: &Reader, prim: &Prim, kind: &str) -> Result<Option<(Shape, DAffine3)>> {
    let number = |name: &str, default: f64| reader.number(prim, name, default);
    let lengths = |radius: f64, height: f64| -> Result<_> {
        let radius = number("radius", radius)?;
        Ok([number("radiusBottom", radius)?, number("radiusTop", radius)?, number("height", height)? / 2.0]
            .map(|it| it as f32))
    };
    let mesh = |mesh: Mesh| Shape::Mesh(mesh.into());
    let (shape, size) = match kind.trim_end_matches("_1") {
        "Cube" => return Ok(Some((mesh(Mesh::cube()), DAffine3::from_scale(DVec3::splat(number("size", 2.0)?))))),
        "Sphere" => return Ok(Some((Shape::Sphere, DAffine3::from_scale(DVec3::splat(2.0 * number("radius", 1.0)?))))),
        "Plane" => (mesh(Mesh::quad()), DVec3::new(number("width", 2.0)?, 1.0, number("length", 2.0)?)),
        "Cylinder" | "Cone" => {
            let [bottom, top, half] = lengths(1.0, 2.0)?;
            let top = if kind == "Cone" { 0.0 } else { top };
            let side = Vec2::new(2.0 * half, bottom - top);
            let rim = |radius: f32, height: f32, normal: Vec2| (Vec2::new(radius, height), normal);
            let outline = [rim(0.0, -half, Vec2::NEG_Y), rim(bottom, -half, Vec2::NEG_Y), rim(bottom, -half, side)];
            (
                mesh(revolve(
                    &[outline, [rim(top, half, side), rim(top, half, Vec2::Y), rim(0.0, half, Vec2::Y)]].concat(),
                )?),
                DVec3::ONE,
            )
        }
        "Capsule" => {
            let ([bottom, top, half], steps) = (lengths(0.5, 1.0)?, SEGMENTS / 4);
            let quarter = |step: usize| {
                if step == steps { Vec2::Y } else { Vec2::from_angle(FRAC_PI_2 * step as f32 / steps as f32) }
            };
            let lower = (0..=steps)
                .rev()
                .map(|step| quarter(step) * Vec2::new(1.0, -1.0))
                .map(|it| (it * bottom - Vec2::Y * half, it));
            (
                mesh(revolve(&Vec::from_iter(
                    lower.chain((0..=steps).map(quarter).map(|it| (it * top + Vec2::Y * half, it))),
                ))?),
                DVec3::ONE,
            )
        }
        _ => return Ok(None),
    };
    // They are made about Y.
    let axes = match &*reader.text(prim, "axis")? {
        "X" => DMat3::from_cols(DVec3::Z, DVec3::X, DVec3::Y),
        "Y" => DMat3::IDENTITY,
        _ => DMat3::from_cols(DVec3::X, DVec3::Z, DVec3::NEG_Y),
    };
    Ok(Some((shape, DAffine3::from_mat3(axes) * DAffine3::from_scale(size))))
}

/// About Y, of an `outline` that rises: each point's radius and height, and its normal.
fn revolve(outline: &[(Vec2, Vec2)]) -> Result<Mesh> {
    let mut builder = MeshBuilder::default();
    let corner = |((point, normal), segment): ((Vec2, Vec2), usize)| {
        let turn = Vec2::from_angle(TAU * (segment % SEGMENTS) as f32 / SEGMENTS as f32);
        let turned = |flat: Vec2| Vec3::new(flat.x * turn.x, flat.y, -flat.x * turn.y);
        Corner { position: turned(point), normal: Some(turned(normal)), ..Corner::default() }
    };
    for (pair, segment) in outline
        .windows(2)
        .filter(|pair| pair[0].0 != pair[1].0)
        .flat_map(|pair| (0..SEGMENTS).map(move |it| (pair, it)))
    {
        builder.add_face(
            [(pair[0], segment), (pair[0], segment + 1), (pair[1], segment + 1), (pair[1], segment)]
                .into_iter()
                .map(corner),
        )?;
    }
    Ok(builder.finish())
}
