//! What a frame debugger would show: each light's maps, and which of them each pixel reads.

use super::Rendered;
use super::layout::{Face, Layout};
use super::lookup::{Footprint, Lookup, Tap};
use super::map::Map;
use super::method::ShadowMethod;
use super::receivers::{Receivers, Sample};
use super::renderer::{Renderer, Technique};
use super::spec::Spec;
use crate::error::{Error, Result};
use crate::math::luminance;
use crate::picture::Picture;
use crate::progress::Silent;
use crate::scene::Scene;
use glam::{Vec2, Vec3};
use rayon::prelude::*;
use serde::Serialize;

/// Takes a picture and its name.
pub type Sink<'a> = &'a mut dyn FnMut(&str, Picture) -> Result<()>;

/// A larger map is shown by every second or fourth texel.
const LARGEST_SHOWN: usize = 4096;
/// For cascades or cube faces, in order.
const TINTS: [[f32; 3]; 6] =
    [[1.0, 0.3, 0.25], [0.3, 1.0, 0.3], [0.25, 0.45, 1.0], [1.0, 0.9, 0.2], [1.0, 0.3, 1.0], [0.2, 0.95, 1.0]];

/// What [`show_maps`] found, beside the pictures.
pub struct Shown {
    pub maps: Vec<MapInfo>,
    pub rendered: Rendered,
}

/// Where one map is, in world space.
#[derive(Debug, Serialize)]
pub struct MapInfo {
    pub name: String,
    pub resolution: usize,
    pub perspective: bool,
    pub origin: [f64; 3],
    /// Right, down, and away from the light.
    pub axes: [[f32; 3]; 3],
    /// In metres; in perspective, one metre from the light.
    pub width: f32,
    pub near: f32,
    pub far: f32,
}

/// Hands `sink` the pictures of every map of `spec`, one at a time, and says where the maps are.
pub fn show_maps(scene: &Scene, spec: &Spec, receivers: &Receivers, seed: u64, sink: Sink) -> Result<Shown> {
    let renderer = Renderer::new(scene, spec, receivers, seed);
    let Technique::Maps(pipeline, voxels) = &renderer.technique else {
        return Err(Error::new(format!("`{}` draws no maps", spec.name())).with_fix("choose a shadow-map method"));
    };
    if let Some((width, rgb)) = voxels.as_ref().map(|voxels| voxels.seen_from_above()) {
        sink("voxels", Picture::opaque(width, rgb.len() / width, rgb))?;
    }
    let (rendered, mut maps) = (super::render(scene, spec, receivers, seed, &Silent)?, Vec::new());
    for light in 0..scene.sources().len() {
        let Some(layout) = renderer.layout(light, &receivers.lighting(scene, light).reach) else { continue };
        sink(&format!("light{}-view", light + 1), tinted_view(&layout, receivers, &rendered.picture))?;
        for face in &layout.faces {
            let name = format!("light{}-{}", light + 1, face.name);
            pipeline.show(&renderer.job(), face, &mut |kind, picture| sink(&format!("{name}-{kind}"), picture))?;
            maps.push(MapInfo::new(name, face, scene));
        }
    }
    Ok(Shown { maps, rendered })
}

impl MapInfo {
    fn new(name: String, face: &Face, scene: &Scene) -> Self {
        let super::projection::Projection { origin, axes, perspective, side, scale, near, far } = face.projection;
        let (origin, axes) = ((scene.origin() + origin.as_dvec3()).into(), axes.transpose().to_cols_array_2d());
        Self { name, resolution: side, perspective, origin, axes, width: side as f32 / scale, near, far }
    }
}

/// The shadow pass in grey, tinted by the map that each point reads. The tint fades with the shadow.
fn tinted_view(layout: &Layout, receivers: &Receivers, shadow: &Picture) -> Picture {
    let tint = |sample: &Sample| match (sample.object(), layout.face_of(sample.position)) {
        (None, _) => Vec3::ZERO,
        (_, None) => Vec3::ONE,
        (_, Some(face)) => Vec3::ONE.lerp(TINTS[face].into(), layout.strength(sample.position)),
    };
    let pixel = |(samples, (lit, alpha)): (&[Sample], (&Vec3, &f32))| {
        samples.iter().map(tint).sum::<Vec3>() / samples.len() as f32 * (0.1 + 0.7 * luminance(*lit) * alpha)
    };
    let pixels = receivers.samples.par_chunks(receivers.spp() as usize).zip(shadow.rgb.par_iter().zip(&shadow.alpha));
    Picture::opaque(shadow.width, shadow.height, pixels.map(pixel).collect())
}

/// The stored depths, and what the method's own texels pass to a receiver behind everything.
pub fn show_map<M: ShadowMethod>(method: &M, map: &Map<M::Value>, sink: Sink) -> Result<()> {
    let (projection, step) = (&map.projection, map.projection.side.div_ceil(LARGEST_SHOWN));
    let picture = |texel: &(dyn Fn(usize, usize) -> Vec3 + Sync)| {
        let side = projection.side / step;
        let rgb = (0..side * side).into_par_iter().map(|index| texel(index % side * step, index / side * step));
        Picture::opaque(side, side, rgb.collect())
    };
    sink("depth", picture(&|column, row| Vec3::splat(map.depths_from(column, row)[0] / map.format.steps)))?;
    if method.clear().is_empty() {
        return Ok(());
    }
    let passed = |column: usize, row: usize| {
        let tap = [Tap::new(Vec2::new(column as f32, row as f32) + 0.5, 0.0, projection.side)];
        method.visibility(&Lookup::behind_all(map, Footprint::Taps(&tap))).into()
    };
    sink("transmittance", picture(&passed))?;
    let blockers = picture(&|column, row| Vec3::splat(map.blocker_depth(method, column, row)));
    if blockers.rgb.iter().any(|depth| depth.x > 0.0) { sink("translucent-depth", blockers) } else { Ok(()) }
}
