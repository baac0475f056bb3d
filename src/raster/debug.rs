//! What a frame debugger would show: each light's maps, and which of them each pixel reads.

use super::Rendered;
use super::layout::{Face, Layout};
use super::projection::Projection;
use super::readback::Sink;
use super::receivers::{Receivers, Sample};
use super::renderer::{Renderer, Technique};
use super::spec::Spec;
use crate::error::{Error, Result};
use crate::images::Image;
use crate::math::luminance;
use crate::parallel;
use crate::progress::Silent;
use crate::scene::Scene;
use glam::Vec3;
use serde::Serialize;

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
        sink("voxels", Image::opaque(width, rgb.len() / width, rgb))?;
    }
    let (rendered, mut maps) = (super::render(scene, spec, receivers, seed, &Silent)?, Vec::new());
    for light in 0..scene.emitters().len() {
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
        let Projection { origin, axes, perspective, side, scale, near, far } = face.projection;
        let (origin, axes) = ((scene.origin() + origin.as_dvec3()).into(), axes.transpose().to_cols_array_2d());
        Self { name, resolution: side, perspective, origin, axes, width: side as f32 / scale, near, far }
    }
}

/// The shadow pass in grey, tinted by the map that each point reads. The tint fades with the shadow.
fn tinted_view(layout: &Layout, receivers: &Receivers, shadow: &Image) -> Image {
    let tint = |sample: &Sample| match (sample.object(), layout.face_of(sample.position)) {
        (None, _) => Vec3::ZERO,
        (_, None) => Vec3::ONE,
        (_, Some(face)) => Vec3::ONE.lerp(TINTS[face].into(), layout.strength(sample.position)),
    };
    let spp = receivers.spp() as usize;
    let pixel = |pixel: usize| {
        let (samples, lit, alpha) = (&receivers.samples[pixel * spp..][..spp], shadow.rgb[pixel], shadow.alpha[pixel]);
        samples.iter().map(tint).sum::<Vec3>() / samples.len() as f32 * (0.1 + 0.7 * luminance(lit) * alpha)
    };
    Image::opaque(shadow.width, shadow.height, parallel::tabulate(shadow.rgb.len(), pixel))
}
