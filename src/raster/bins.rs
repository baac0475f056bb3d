//! The geometry stage: biases and projects casters, and sorts their triangles into a map's bands.

use super::body::Body;
use super::layout::Face;
use super::map::TILE;
use super::method::Casting;
use super::settings::Settings;
use super::triangle::{Triangle, Viewport, orientation};
use crate::parallel;
use glam::{Mat3A, Vec3};
use std::ops::Range;

/// Triangles that one thread sets up at a time.
const CHUNK: usize = 1024;
/// Chunks that are held at once, which bounds memory however many instances there are.
const BATCH: usize = 128;

/// One caster in one map.
pub struct Draw<'a> {
    /// Its place among the scene's objects.
    pub number: usize,
    pub body: &'a Body<'a>,
    pub casting: Casting,
    /// The triangles in all draws before it.
    first: usize,
}

/// A triangle that is ready to be drawn.
pub struct Primitive<'a> {
    pub draw: &'a Draw<'a>,
    /// Its place in the mesh.
    pub index: usize,
    pub faces_light: bool,
    pub triangle: Triangle,
}

/// Consecutive primitives, with the bands that each touches.
pub struct Chunk<'a> {
    primitives: Vec<Primitive<'a>>,
    /// A band in the high half and a primitive in the low, ascending.
    bins: Vec<u32>,
}

impl<'a> Chunk<'a> {
    /// Those that touch `band`, in draw order.
    pub fn in_band(&self, band: usize) -> impl Iterator<Item = &Primitive<'a>> {
        let first = self.bins.partition_point(|&bin| (bin >> 16) < band as u32);
        let bins = self.bins[first..].iter().take_while(move |&bin| bin >> 16 == band as u32);
        bins.map(|bin| &self.primitives[(bin & 0xffff) as usize])
    }
}

/// All that is drawn into one map: what writes depth, then what blends, each in the scene's order.
pub struct DrawList<'a> {
    draws: Vec<Draw<'a>>,
    triangles: usize,
    face: &'a Face,
    settings: &'a Settings,
    viewport: Viewport,
}

impl<'a> DrawList<'a> {
    pub fn new(bodies: &'a [Body], casting: impl Fn(&Body) -> Casting, face: &'a Face, settings: &'a Settings) -> Self {
        let projection = &face.projection;
        let in_view = |(first, last)| first <= projection.far && (last >= projection.near || !projection.perspective);
        let mut draws: Vec<_> = (bodies.iter().enumerate())
            .map(|(number, body)| Draw { number, body, casting: casting(body), first: 0 })
            .filter(|draw| draw.casting != Casting::Nothing && projection.span_of(draw.body).is_some_and(in_view))
            .collect();
        draws.sort_by_key(|draw| matches!(draw.casting, Casting::Blended | Casting::Multisampled));
        let mut triangles = 0;
        for draw in &mut draws {
            draw.first = triangles;
            triangles += draw.body.mesh.triangles.len();
        }
        let viewport = Viewport {
            side: projection.side,
            near: if projection.perspective { projection.near.into() } else { 0.0 },
            slope_bias: settings.slope_bias,
            constant_bias: settings.format.unit(),
        };
        Self { draws, triangles, face, settings, viewport }
    }

    pub fn batches(&'a self) -> impl Iterator<Item = Vec<Chunk<'a>>> {
        (0..self.triangles).step_by(CHUNK * BATCH).map(|batch| {
            let starts = (batch..self.triangles.min(batch + CHUNK * BATCH)).step_by(CHUNK);
            parallel::map(starts, |start| self.chunk(start..start + CHUNK))
        })
    }

    fn chunk(&'a self, wanted: Range<usize>) -> Chunk<'a> {
        let mut primitives = Vec::new();
        let first = self.draws.partition_point(|draw| draw.first <= wanted.start) - 1;
        for draw in self.draws[first..].iter().take_while(|draw| draw.first < wanted.end) {
            let end = (wanted.end - draw.first).min(draw.body.mesh.triangles.len());
            self.set_up(draw, wanted.start.saturating_sub(draw.first)..end, &mut primitives);
        }
        let mut bins = Vec::with_capacity(primitives.len());
        for (index, primitive) in (0..).zip(&primitives) {
            let Range { start, end } = primitive.triangle.rows;
            bins.extend(
                (start as u32 / TILE as u32..(end as u32).div_ceil(TILE as u32)).map(|band| band << 16 | index),
            );
        }
        bins.sort_unstable();
        Chunk { primitives, bins }
    }

    fn set_up(&self, draw: &'a Draw, triangles: Range<usize>, primitives: &mut Vec<Primitive<'a>>) {
        let (body, matrix) = (draw.body, draw.body.placement.to_scene.matrix3);
        // As in glTF, a mirroring transform swaps which winding is the front.
        let handedness = if matrix.determinant() < 0.0 { -1.0 } else { 1.0 };
        let (x, y, z) = (matrix.x_axis, matrix.y_axis, matrix.z_axis);
        let turn_normal = Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y)) * handedness;
        let double_sided = body.surface.material.double_sided;
        for index in triangles {
            let points = body.triangle(index);
            let flat = || ((points[1] - points[0]).cross(points[2] - points[0]) * handedness).normalize_or_zero();
            let corners = [0, 1, 2].map(|corner| {
                let smooth = body.mesh.normals.get(body.mesh.triangles[index][corner] as usize);
                let normal = || smooth.and_then(|&normal| (turn_normal * normal).try_normalize()).unwrap_or_else(flat);
                self.face.projection.clip(self.biased(points[corner], normal))
            });
            let faces_light = orientation(&corners) * f64::from(handedness) < 0.0;
            if body.smoke.is_some() || !self.settings.cull.drops(faces_light, double_sided) {
                self.viewport
                    .set_up(&corners, |triangle| primitives.push(Primitive { draw, index, faces_light, triangle }));
            }
        }
    }

    /// URP's `ApplyShadowBias`: away from the light, and inward where the surface turns from it.
    #[inline]
    fn biased(&self, point: Vec3, normal: impl FnOnce() -> Vec3) -> Vec3 {
        let Face { projection, depth_bias, normal_bias, .. } = self.face;
        let to_light = projection.way_to_light(point).0;
        let normal = if *normal_bias == 0.0 { Vec3::ZERO } else { normal() };
        point - to_light * *depth_bias - normal * (normal_bias * (1.0 - normal.dot(to_light).clamp(0.0, 1.0)))
    }
}
