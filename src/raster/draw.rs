//! The fragment stage: fills the bands of a map from binned triangles, in draw order.

use super::bins::{DrawList, Primitive};
use super::body::Body;
use super::cost::Fragments;
use super::job::Job;
use super::layout::Face;
use super::map::{Band, Demand, Map, TILE};
use super::method::{Casting, Fragment, ShadowMethod, Translucency};
use super::projection::LayerRange;
use super::settings::Mips;
use super::surface::{Levels, Sheet};
use crate::geometry::{Attributes, Ray};
use crate::math::hash;
use crate::parallel;
use glam::Vec2;
use std::ops::Range;

/// How `method` draws `body`.
pub fn casting_of(method: &impl ShadowMethod, body: &Body) -> Casting {
    match body.kind {
        _ if !body.object.cast_shadows => Casting::Nothing,
        Some(kind) => method.casting(kind),
        None => Casting::Whole,
    }
}

/// Draws the tiles of `face` that are in `demand`. Fragments are counted in all tiles, as a GPU draws them all.
pub fn draw<M: ShadowMethod>(method: &M, job: &Job, face: &Face, demand: &Demand) -> (Map<M::Value>, Fragments) {
    let range = LayerRange::around(job.bodies, &face.projection, face.depth_bias);
    let mut map = Map::new(face.projection, range, job.settings.format, method.clear());
    let list = DrawList::new(job.bodies, |body| casting_of(method, body), face, job.settings);
    let painter = Painter { method, job, face, range };
    let mut fragments = Fragments::default();
    for batch in list.batches() {
        let counts = parallel::map(map.bands(demand), |mut band| {
            let (index, mut counts) = (band.index, Fragments::default());
            for primitive in batch.iter().flat_map(|chunk| chunk.in_band(index)) {
                *match primitive.draw.casting {
                    Casting::Blended => &mut counts.blended,
                    Casting::Clipped | Casting::Multisampled => &mut counts.discarding,
                    Casting::Whole | Casting::Nothing => &mut counts.depth_only,
                } += painter.paint(&mut band, primitive);
            }
            counts
        });
        fragments = counts.into_iter().fold(fragments, Fragments::plus);
    }
    (map, fragments)
}

struct Painter<'a, M> {
    method: &'a M,
    job: &'a Job<'a>,
    face: &'a Face,
    range: LayerRange,
}

impl<M: ShadowMethod> Painter<'_, M> {
    /// Draws the part of `primitive` that is in `band`, and counts its fragments.
    fn paint(&self, band: &mut Band<M::Value>, primitive: &Primitive) -> u64 {
        let (top, mut count, mut shader) = ((band.index * TILE) as i32, 0, None);
        let is_whole = primitive.draw.casting == Casting::Whole;
        for (row, span) in primitive.triangle.spans(top..top + TILE as i32) {
            count += span.len();
            for tile in span.start / TILE..span.end.div_ceil(TILE) {
                let run = span.start.max(tile * TILE)..span.end.min((tile + 1) * TILE);
                match band.wants(run.start) {
                    true if is_whole => self.fill(band, primitive, row, run),
                    true => self.shade(band, shader.get_or_insert_with(|| Shader::new(primitive, self.job)), row, run),
                    false => {}
                }
            }
        }
        let is_sliced = !is_whole && !primitive.faces_light && primitive.draw.body.smoke.is_some();
        (count * if is_sliced { 1 + self.job.settings.slices } else { 1 }) as u64
    }

    #[inline]
    fn fill(&self, band: &mut Band<M::Value>, primitive: &Primitive, row: usize, run: Range<usize>) {
        let ((first, step), format) = (primitive.triangle.depth_at(run.start, row), self.job.settings.format);
        for (offset, stored) in band.depths(row)[run].iter_mut().enumerate() {
            let depth = format.store(first + step * offset as i32 as f32);
            *stored = if depth > *stored { depth } else { *stored };
        }
    }

    fn shade(&self, band: &mut Band<M::Value>, shader: &mut Shader, row: usize, run: Range<usize>) {
        let (primitive, settings) = (shader.primitive, self.job.settings);
        if shader.plain.is_none() && settings.mips != Mips::Off {
            shader.choose_levels(run.start, row, settings.mip_bias);
        }
        for column in run {
            let depth = primitive.triangle.depth_at(column, row).0;
            if !primitive.faces_light && primitive.draw.body.smoke.is_some() {
                self.slice(band, shader, [column, row]);
            }
            self.put(band, shader, [column, row], depth, 0, || shader.sheet(column, row));
        }
    }

    /// Draws the smoke between a back face and the light.
    fn slice(&self, band: &mut Band<M::Value>, shader: &Shader, texel: [usize; 2]) {
        let (primitive, projection) = (shader.primitive, &self.face.projection);
        let Some(smoke) = &primitive.draw.body.smoke else { return };
        let weights = primitive.triangle.weights_at(texel[0], texel[1]);
        let [a, b, c] = primitive.draw.body.triangle(primitive.index);
        let origin = a + (b - a) * weights.x + (c - a) * weights.y;
        let (direction, reach) = projection.way_to_light(origin);
        let back = projection.local(origin).z + self.face.depth_bias;
        let climb = (projection.axes * direction).z;
        let slices = smoke.slices(Ray { origin, direction }, reach, self.job.settings.slices);
        for (layer, (distance, tint)) in (1..).zip(slices.rev()) {
            let depth = projection.device_depth(back + climb * distance);
            self.put(band, shader, texel, depth, layer, || Sheet::filter(tint));
        }
    }

    /// Hands one fragment to the method. `sheet` is not asked for if a depth test drops it first.
    #[inline]
    fn put(
        &self,
        band: &mut Band<M::Value>,
        shader: &Shader,
        [column, row]: [usize; 2],
        device_depth: f32,
        layer: u64,
        sheet: impl FnOnce() -> Sheet,
    ) {
        let stored = self.job.settings.format.store(device_depth);
        let hidden = stored <= band.depths(row)[column];
        let is_clipped = shader.primitive.draw.casting == Casting::Clipped;
        if device_depth < 0.0 || (is_clipped && hidden) {
            return;
        }
        let fragment = Fragment {
            sheet: sheet(),
            kind: shader.kind,
            cutoff: shader.cutoff,
            texel: [column, row],
            depth: self.range.fragment_depth(self.face.projection.distance(device_depth)),
            hidden,
            salt: shader.salt.wrapping_add(layer),
        };
        if is_clipped {
            if self.method.keeps(&fragment) {
                band.depths(row)[column] = stored;
            }
        } else if fragment.sheet.alpha > 0.0 || fragment.sheet.coverage > 0.0 {
            self.method.blend(band.texel(column, row), &fragment);
        }
    }
}

/// What the fragments of one translucent triangle share.
struct Shader<'a> {
    primitive: &'a Primitive<'a>,
    kind: Translucency,
    cutoff: Option<f32>,
    salt: u64,
    /// The face, if it is the same everywhere.
    plain: Option<Sheet>,
    levels: Levels,
}

impl<'a> Shader<'a> {
    fn new(primitive: &'a Primitive<'a>, job: &Job) -> Self {
        let (body, levels) = (primitive.draw.body, Levels::default());
        Self {
            primitive,
            kind: body.kind.unwrap_or(Translucency::Blended),
            cutoff: body.surface.material.alpha_cutoff,
            salt: hash([job.seed, primitive.draw.number as u64, primitive.index as u64]),
            plain: body.is_plain().then(|| body.face(&Attributes::default(), &levels)),
            levels,
        }
    }

    /// Takes mip levels from the derivatives at a texel.
    fn choose_levels(&mut self, column: usize, row: usize, bias: f32) {
        let here = self.attributes(column, row).uvs;
        let step = |next: Attributes| -> [Vec2; 2] { [0, 1].map(|set| next.uvs[set] - here[set]) };
        let steps = [self.attributes(column + 1, row), self.attributes(column, row + 1)].map(step);
        self.levels = self.primitive.draw.body.surface.levels(steps, bias);
    }

    #[inline]
    fn attributes(&self, column: usize, row: usize) -> Attributes {
        let Primitive { draw, index, triangle, .. } = self.primitive;
        draw.body.mesh.attributes(*index, triangle.weights_at(column, row))
    }

    #[inline]
    fn sheet(&self, column: usize, row: usize) -> Sheet {
        self.plain.unwrap_or_else(|| self.primitive.draw.body.face(&self.attributes(column, row), &self.levels))
    }
}
