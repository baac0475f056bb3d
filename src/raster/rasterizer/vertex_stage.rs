//! The vertex stage: biases and projects casters, culls and clips their triangles, and bins them by row of tiles.

use super::fragment::Casting;
use super::shadow_map::DepthQuantizer;
use super::tile_mask::TILE;
use super::triangle::{TriangleSetup, Viewport, orientation};
use super::view::ShadowView;
use crate::parallel;
use crate::raster::caster::Caster;
use crate::raster::settings::PipelineSettings;
use crate::sort;
use glam::{Mat3A, Vec3};
use std::ops::Range;

/// The triangles that one job sets up at a time.
const CHUNK: usize = 1024;
/// Chunks that are held at once, which bounds memory however many instances there are.
const BATCH: usize = 128;

/// One caster in one map.
pub struct DrawCall<'a> {
    /// The caster's index among the scene's objects.
    pub object: usize,
    pub caster: &'a Caster<'a>,
    pub casting: Casting,
    /// The number of triangles in all earlier draw calls.
    first: usize,
}

/// A triangle that is ready to be drawn.
pub struct BinnedTriangle<'a> {
    pub draw: &'a DrawCall<'a>,
    /// Its index in the mesh.
    pub index: usize,
    pub front_facing: bool,
    pub setup: TriangleSetup,
}

/// Consecutive triangles, with the rows of tiles that each touches.
pub struct TriangleBins<'a> {
    triangles: Vec<BinnedTriangle<'a>>,
    /// A row of tiles in the high 16 bits and a triangle's index in the low, sorted.
    bins: Vec<u32>,
}

impl<'a> TriangleBins<'a> {
    /// The triangles that touch `tile_row`, in draw order.
    pub fn in_tile_row(&self, tile_row: usize) -> impl Iterator<Item = &BinnedTriangle<'a>> {
        let first = self.bins.partition_point(|&bin| (bin >> 16) < tile_row as u32);
        let bins = self.bins[first..].iter().take_while(move |&bin| bin >> 16 == tile_row as u32);
        bins.map(|bin| &self.triangles[(bin & 0xffff) as usize])
    }
}

/// The draw calls of one view: the depth pass and then the blended pass, each in the scene's order.
pub struct VertexStage<'a> {
    draws: Vec<DrawCall<'a>>,
    triangle_count: usize,
    view: &'a ShadowView,
    settings: &'a PipelineSettings,
    viewport: Viewport,
}

impl<'a> VertexStage<'a> {
    pub fn new(
        casters: &'a [Caster],
        casting: impl Fn(&Caster) -> Casting,
        view: &'a ShadowView,
        settings: &'a PipelineSettings,
    ) -> Self {
        let projection = &view.projection;
        let in_range = |(first, last)| {
            (first <= projection.far || projection.warp.is_some())
                && (last >= projection.near || !projection.perspective)
        };
        let mut draws: Vec<_> = (casters.iter().enumerate())
            .map(|(object, caster)| DrawCall { object, caster, casting: casting(caster), first: 0 })
            .filter(|draw| {
                draw.casting != Casting::Nothing && projection.depth_bounds(draw.caster).is_some_and(in_range)
            })
            .collect();
        sort::by_key(&mut draws, |draw| matches!(draw.casting, Casting::Blended | Casting::Multisampled));
        let mut triangle_count = 0;
        for draw in &mut draws {
            draw.first = triangle_count;
            triangle_count += draw.caster.mesh.triangles.len();
        }
        let viewport = Viewport {
            resolution: projection.resolution,
            near: if projection.perspective { projection.near.into() } else { 1e-3 },
            slope_bias: view.state.slope_bias,
            constant_bias: DepthQuantizer::new(view.state.format).unit * view.state.constant_bias,
            coarse_steps: (settings.subpixel_bits < 8).then(|| f64::from(1 << settings.subpixel_bits)),
        };
        Self { draws, triangle_count, view, settings, viewport }
    }

    pub fn batches(&'a self) -> impl Iterator<Item = Vec<TriangleBins<'a>>> {
        (0..self.triangle_count).step_by(CHUNK * BATCH).map(|batch| {
            let starts = (batch..self.triangle_count.min(batch + CHUNK * BATCH)).step_by(CHUNK);
            parallel::map(starts, |start| self.chunk(start..start + CHUNK))
        })
    }

    fn chunk(&'a self, range: Range<usize>) -> TriangleBins<'a> {
        let mut triangles = Vec::new();
        let first = self.draws.partition_point(|draw| draw.first <= range.start) - 1;
        for draw in self.draws[first..].iter().take_while(|draw| draw.first < range.end) {
            let end = (range.end - draw.first).min(draw.caster.mesh.triangles.len());
            self.set_up(draw, range.start.saturating_sub(draw.first)..end, &mut triangles);
        }
        let mut bins = Vec::with_capacity(triangles.len());
        for (index, triangle) in (0..).zip(&triangles) {
            let Range { start, end } = triangle.setup.rows;
            bins.extend(
                (start as u32 / TILE as u32..(end as u32).div_ceil(TILE as u32)).map(|tile_row| tile_row << 16 | index),
            );
        }
        bins.sort_unstable();
        TriangleBins { triangles, bins }
    }

    fn set_up(&self, draw: &'a DrawCall, indices: Range<usize>, triangles: &mut Vec<BinnedTriangle<'a>>) {
        let (caster, matrix) = (draw.caster, draw.caster.placement.to_scene.matrix3);
        // As in glTF, a mirroring transform swaps which winding is the front.
        let handedness = if matrix.determinant() < 0.0 { -1.0 } else { 1.0 };
        let (x, y, z) = (matrix.x_axis, matrix.y_axis, matrix.z_axis);
        let normal_matrix = Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y)) * handedness;
        let double_sided = caster.material.source.double_sided;
        for index in indices {
            let points = caster.triangle(index);
            if self.view.projection.is_beside(&points, self.view.depth_bias + self.view.normal_bias) {
                continue;
            }
            let flat = || ((points[1] - points[0]).cross(points[2] - points[0]) * handedness).normalize_or_zero();
            let corners = [0, 1, 2].map(|corner| {
                let smooth = caster.mesh.normals.get(caster.mesh.triangles[index][corner] as usize);
                let normal =
                    || smooth.and_then(|&normal| (normal_matrix * normal).try_normalize()).unwrap_or_else(flat);
                self.view.projection.to_clip(self.biased(points[corner], normal))
            });
            let front_facing = orientation(&corners) * f64::from(handedness) < 0.0;
            if caster.volume.is_some() || !self.settings.casters.cull.culls(front_facing, double_sided) {
                self.viewport
                    .set_up(&corners, |setup| triangles.push(BinnedTriangle { draw, index, front_facing, setup }));
            }
        }
    }

    /// URP's `ApplyShadowBias`: moves a vertex away from the light, and against its normal by the angle to the light.
    #[inline]
    fn biased(&self, point: Vec3, normal: impl FnOnce() -> Vec3) -> Vec3 {
        let ShadowView { projection, depth_bias, normal_bias, .. } = self.view;
        let to_light = projection.to_light(point).0;
        let normal = if *normal_bias == 0.0 { Vec3::ZERO } else { normal() };
        point - to_light * *depth_bias - normal * (normal_bias * (1.0 - normal.dot(to_light).clamp(0.0, 1.0)))
    }
}
