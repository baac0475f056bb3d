//! The fragment stage: fills a map from binned triangles, in draw order.
//!
//! Scan conversion is compiled once. A method's code is reached through one indirect call for each span of up to a
//! tile's width, and is inlined into the loop over that span's fragments.

use super::fragment::{Casting, Fragment};
use super::shadow_map::{DepthQuantizer, ShadowMap};
use super::tile_mask::{TILE, TileMask};
use super::vertex_stage::{BinnedTriangle, TriangleBins, VertexStage};
use super::view::{ShadowView, TranslucentRange};
use crate::geometry::{Attributes, Ray};
use crate::math::hash;
use crate::parallel;
use crate::raster::caster::{Caster, MaterialSample, MipLevels, Translucency};
use crate::raster::cost::FragmentCounts;
use crate::raster::settings::{MipMode, MipSettings, PipelineSettings};
use glam::Vec2;
use std::ops::Range;
use std::sync::Arc;

/// How a class of translucent material is drawn into the opaque depth map.
pub trait DepthShader: Send + Sync {
    fn casting_of(&self, _kind: Translucency) -> Casting {
        Casting::Clipped
    }

    /// Whether a [`Casting::Clipped`] fragment writes depth, rather than being discarded.
    fn writes_depth(&self, fragment: &Fragment) -> bool;

    /// Not to be overridden: it is here so that each shader gets a loop with its own test inlined.
    fn clip_span(&self, span: FragmentSpan) {
        span.shade::<true>(|fragment| self.writes_depth(fragment));
    }
}

/// A shader that draws every class of material in one way, and discards nothing.
impl DepthShader for Casting {
    fn casting_of(&self, _: Translucency) -> Casting {
        *self
    }

    fn writes_depth(&self, _: &Fragment) -> bool {
        true
    }
}

/// Draws the casters into one view.
pub struct FragmentStage<'a> {
    casters: &'a [Caster<'a>],
    /// Indexed by [`Translucency`].
    shaders: &'a [Arc<dyn DepthShader>; 3],
    view: &'a ShadowView,
    settings: &'a PipelineSettings,
    seed: u64,
    range: TranslucentRange,
    quantizer: DepthQuantizer,
}

impl<'a> FragmentStage<'a> {
    pub fn new(
        casters: &'a [Caster<'a>],
        shaders: &'a [Arc<dyn DepthShader>; 3],
        view: &'a ShadowView,
        settings: &'a PipelineSettings,
        seed: u64,
    ) -> Self {
        let (range, quantizer) = (TranslucentRange::new(casters, view), DepthQuantizer::new(view.state.format));
        Self { casters, shaders, view, settings, seed, range, quantizer }
    }

    fn casting(&self, caster: &Caster) -> Casting {
        match caster.translucency {
            _ if !caster.object.cast_shadows => Casting::Nothing,
            Some(kind) => self.shaders[kind as usize].casting_of(kind),
            None => Casting::Whole,
        }
    }

    /// The render passes that a GPU would need: one for depth, and another if any caster is blended.
    pub fn passes(&self) -> u32 {
        1 + u32::from(self.casters.iter().any(|caster| self.casting(caster) == Casting::Blended))
    }

    /// Draws the tiles in `mask` into a map whose texels start as `clear`. Fragments are counted in all tiles, as a
    /// GPU would draw them all.
    pub fn draw<V: Copy + Send + Sync>(
        &self,
        mask: &TileMask,
        clear: Vec<V>,
        blend: impl Fn(&mut [V], &Fragment) + Sync,
    ) -> (ShadowMap<V>, FragmentCounts) {
        let mut map = ShadowMap::new(self.view.projection.clone(), self.range, self.quantizer.scale, clear);
        let mut counts = FragmentCounts::default();
        self.for_each_batch(&mut |batch| {
            let rows = parallel::map(map.tile_rows().enumerate(), |(tile_row, (depths, mut texels))| {
                self.draw_tile_row(batch, mask, tile_row, depths, &mut |span| {
                    span.shade::<false>(|fragment| {
                        if fragment.material.alpha > 0.0 || fragment.material.coverage > 0.0 {
                            blend(texels.texel(fragment.texel[0], fragment.texel[1]), fragment);
                        }
                        false
                    });
                })
            });
            counts = rows.into_iter().fold(counts, FragmentCounts::plus);
        });
        (map, counts)
    }

    fn for_each_batch(&self, draw: &mut dyn FnMut(&[TriangleBins])) {
        let vertex_stage = VertexStage::new(self.casters, |caster| self.casting(caster), self.view, self.settings);
        vertex_stage.batches().for_each(|batch| draw(&batch));
    }

    fn draw_tile_row(
        &self,
        batch: &[TriangleBins],
        mask: &TileMask,
        tile_row: usize,
        depths: &mut [f32],
        blend: &mut dyn FnMut(FragmentSpan),
    ) -> FragmentCounts {
        let mut counts = FragmentCounts::default();
        for triangle in batch.iter().flat_map(|bins| bins.in_tile_row(tile_row)) {
            *match triangle.draw.casting {
                Casting::Blended => &mut counts.blended,
                Casting::Clipped | Casting::Multisampled => &mut counts.discarding,
                Casting::Whole | Casting::Nothing => &mut counts.depth_only,
            } += self.draw_triangle(triangle, mask, tile_row, depths, blend);
        }
        counts
    }

    /// Draws the part of `triangle` in one row of tiles, and counts its fragments.
    fn draw_triangle(
        &self,
        triangle: &BinnedTriangle,
        mask: &TileMask,
        tile_row: usize,
        depths: &mut [f32],
        blend: &mut dyn FnMut(FragmentSpan),
    ) -> u64 {
        let (top, resolution, casting) =
            ((tile_row * TILE) as i32, self.view.projection.resolution, triangle.draw.casting);
        let (mut count, mut inputs) = (0, None);
        for (row, covered) in triangle.setup.spans(top..top + TILE as i32) {
            count += covered.len();
            let depths = &mut depths[row % TILE * resolution..][..resolution];
            for tile in (covered.start / TILE..covered.end.div_ceil(TILE)).filter(|&tile| mask.contains(tile, tile_row))
            {
                let columns = covered.start.max(tile * TILE)..covered.end.min((tile + 1) * TILE);
                if casting == Casting::Whole {
                    self.fill_depth(triangle, depths, row, columns);
                    continue;
                }
                let inputs = inputs.get_or_insert_with(|| TriangleInputs::new(triangle, self.seed));
                if inputs.uniform.is_none() && self.settings.mips.mode != MipMode::Off {
                    inputs.select_mip_levels(columns.start, row, self.settings.mips);
                }
                let span = FragmentSpan { stage: self, inputs, depths, row, columns };
                match casting {
                    Casting::Clipped => self.shaders[inputs.kind as usize].clip_span(span),
                    _ => blend(span),
                }
            }
        }
        let is_sliced = casting != Casting::Whole && !triangle.front_facing && triangle.draw.caster.volume.is_some();
        (count * if is_sliced { 1 + self.settings.casters.slices } else { 1 }) as u64
    }

    #[inline]
    fn fill_depth(&self, triangle: &BinnedTriangle, depths: &mut [f32], row: usize, columns: Range<usize>) {
        let ((first, step), quantizer) = (triangle.setup.depth_at(columns.start, row), self.quantizer);
        for (offset, stored) in depths[columns].iter_mut().enumerate() {
            let depth = quantizer.quantize(first + step * offset as i32 as f32);
            *stored = if depth > *stored { depth } else { *stored };
        }
    }
}

/// The fragments of one translucent triangle in one row of one tile.
pub struct FragmentSpan<'a> {
    stage: &'a FragmentStage<'a>,
    inputs: &'a TriangleInputs<'a>,
    /// The whole row of the depth map.
    depths: &'a mut [f32],
    row: usize,
    columns: Range<usize>,
}

impl FragmentSpan<'_> {
    /// Runs `shader` on each fragment, and writes the depth of those for which it returns true. With `EARLY_Z`,
    /// fragments that fail the depth test are dropped before their material is sampled.
    #[inline]
    fn shade<const EARLY_Z: bool>(mut self, mut shader: impl FnMut(&Fragment) -> bool) {
        let (inputs, row) = (self.inputs, self.row);
        let is_sliced = !inputs.triangle.front_facing && inputs.triangle.draw.caster.volume.is_some();
        for column in self.columns.clone() {
            if is_sliced {
                self.shade_slices::<EARLY_Z>(column, &mut shader);
            }
            let depth = inputs.triangle.setup.depth_at(column, row).0;
            self.shade_fragment::<EARLY_Z>(column, depth, 0, || inputs.material(column, row), &mut shader);
        }
    }

    /// Shades the slices of a heterogeneous medium between a back face and the light, front to back.
    fn shade_slices<const EARLY_Z: bool>(&mut self, column: usize, shader: &mut impl FnMut(&Fragment) -> bool) {
        let (triangle, FragmentStage { view, settings, .. }) = (self.inputs.triangle, self.stage);
        let Some(volume) = &triangle.draw.caster.volume else { return };
        let barycentrics = triangle.setup.barycentrics_at(column, self.row);
        let [a, b, c] = triangle.draw.caster.triangle(triangle.index);
        let origin = a + (b - a) * barycentrics.x + (c - a) * barycentrics.y;
        let (direction, t_max) = view.projection.to_light(origin);
        let back = view.projection.to_view(origin).z + view.depth_bias;
        let dz_dt = (view.projection.axes * direction).z;
        let slices = volume.slices_from_face(Ray { origin, direction }, t_max, settings.casters.slices);
        for (layer, (t, transmittance)) in (1..).zip(slices.rev()) {
            let depth = view.projection.device_depth(back + dz_dt * t);
            self.shade_fragment::<EARLY_Z>(column, depth, layer, || MaterialSample::filter(transmittance), shader);
        }
    }

    #[inline]
    fn shade_fragment<const EARLY_Z: bool>(
        &mut self,
        column: usize,
        device_depth: f32,
        layer: u64,
        material: impl FnOnce() -> MaterialSample,
        shader: &mut impl FnMut(&Fragment) -> bool,
    ) {
        let stored = self.stage.quantizer.quantize(device_depth);
        let hidden = stored <= self.depths[column];
        if device_depth < 0.0 || (EARLY_Z && hidden) {
            return;
        }
        let fragment = Fragment {
            material: material(),
            cutoff: self.inputs.cutoff,
            texel: [column, self.row],
            depth: self.stage.range.fragment_depth(self.stage.view.projection.distance(device_depth)),
            hidden,
            jitter: self.stage.settings.taa.jitter,
            salt: self.inputs.salt.wrapping_add(layer),
        };
        if shader(&fragment) {
            self.depths[column] = stored;
        }
    }
}

/// The shader inputs that the fragments of one translucent triangle share.
struct TriangleInputs<'a> {
    triangle: &'a BinnedTriangle<'a>,
    kind: Translucency,
    cutoff: Option<f32>,
    salt: u64,
    /// The material, if it is the same at every point.
    uniform: Option<MaterialSample>,
    levels: MipLevels,
}

impl<'a> TriangleInputs<'a> {
    fn new(triangle: &'a BinnedTriangle<'a>, seed: u64) -> Self {
        let (caster, levels) = (triangle.draw.caster, MipLevels::default());
        Self {
            triangle,
            kind: caster.translucency.unwrap_or(Translucency::Blended),
            cutoff: caster.material.source.alpha_cutoff,
            salt: hash([seed, triangle.draw.object as u64, triangle.index as u64]),
            uniform: caster.is_uniform().then(|| caster.sample(&Attributes::default(), &levels)),
            levels,
        }
    }

    /// Selects mip levels from the texture coordinates' derivatives at a texel.
    fn select_mip_levels(&mut self, column: usize, row: usize, mips: MipSettings) {
        let here = self.attributes(column, row).uvs;
        let derivative = |next: Attributes| -> [Vec2; 2] { [0, 1].map(|set| next.uvs[set] - here[set]) };
        let derivatives = [self.attributes(column + 1, row), self.attributes(column, row + 1)].map(derivative);
        self.levels = self.triangle.draw.caster.material.mip_levels(derivatives, mips);
    }

    #[inline]
    fn attributes(&self, column: usize, row: usize) -> Attributes {
        let BinnedTriangle { draw, index, setup, .. } = self.triangle;
        draw.caster.mesh.attributes(*index, setup.barycentrics_at(column, row))
    }

    #[inline]
    fn material(&self, column: usize, row: usize) -> MaterialSample {
        self.uniform.unwrap_or_else(|| self.triangle.draw.caster.sample(&self.attributes(column, row), &self.levels))
    }
}
