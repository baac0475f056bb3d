//! The real-time methods: a rasteriser, the shadow-map pipeline, and engine presets.
//!
//! A `Spec` names a method. For each light the `renderer` fits maps (`layout`), draws each (`bins`,
//! `triangle`, `draw`) and reads it at the camera's `receivers` (`routes`, `pipeline`, `lookup`).

mod beauty;
mod bins;
mod body;
mod catalog;
mod cost;
mod debug;
mod draw;
mod job;
mod layout;
mod listing;
mod lookup;
mod map;
mod method;
mod methods;
mod mips;
mod noise;
mod options;
mod pattern;
mod pcss;
mod pipeline;
mod projection;
mod reach;
mod readback;
mod receivers;
mod renderer;
mod routes;
mod settings;
mod smoke;
mod spec;
mod surface;
mod triangle;

pub use beauty::shade;
pub use catalog::{METHODS, PRESETS, names};
pub use cost::Cost;
pub use debug::{Shown, show_maps};
pub use listing::Listing;
pub use lookup::Lookup;
pub use method::{Casting, Fragment, ShadowMethod, Translucency};
pub use receivers::{Framing, Receivers};
pub use spec::Spec;

use crate::error::{Error, Result};
use crate::images::Image;
use crate::parallel;
use crate::progress::Progress;
use crate::scene::{Scene, shadow_ratio};
use glam::Vec3;
use reach::Reach;
use receivers::{Points, Sample};
use renderer::Renderer;

/// A method's shadow pass.
pub struct Rendered {
    pub picture: Image,
    pub cost: Cost,
    pub warnings: Vec<String>,
}

/// The shadow pass of `spec`. It begins one stage of `progress`.
pub fn render(
    scene: &Scene,
    spec: &Spec,
    receivers: &Receivers,
    seed: u64,
    progress: &dyn Progress,
) -> Result<Rendered> {
    render_framed(scene, spec, receivers, None, seed, progress)
}

/// As [`render`]. With a `framing`, the maps are fitted to that, and not to the receivers at which they are read.
pub fn render_framed(
    scene: &Scene,
    spec: &Spec,
    receivers: &Receivers,
    framing: Option<&Framing>,
    seed: u64,
    progress: &dyn Progress,
) -> Result<Rendered> {
    progress.begin(spec.text(), scene.emitters().len() as u64);
    let (mut renderer, view) = (Renderer::new(scene, spec, receivers, seed), scene.sensor());
    let mut rgb = vec![Vec3::ZERO; view.pixel_count()];
    for (light, source) in scene.emitters().iter().enumerate() {
        if progress.cancelled() {
            return Err(Error::new(format!("stopped before `{spec}` was rendered")));
        }
        let lighting = receivers.lighting(scene, light);
        let points =
            Points { samples: &receivers.samples, weights: &lighting.weights, per_pixel: receivers.spp() as usize };
        let lost = renderer.lost_light(light, points, framing.map_or(&lighting.reach, |framing| &framing.0[light]));
        parallel::update(&mut rgb, |pixel, arrived| {
            *arrived += source.rgb * (points.pixel(pixel).1.iter().sum::<f32>() - lost[pixel]).max(Vec3::ZERO);
        });
        progress.advance(1);
    }
    parallel::update(&mut rgb, |pixel, light| *light = shadow_ratio(*light, receivers.unshadowed[pixel]));
    let alpha = receivers.weights().iter().map(|&weight| f32::from(weight > 0.0)).collect();
    let picture = Image { width: view.width, height: view.height, rgb, alpha, stderr: None };
    Ok(Rendered { picture, cost: renderer.cost(), warnings: renderer.warning(spec).into_iter().collect() })
}

/// How much of light number `light` reaches each of the scene-space `points`, according to `spec`.
pub fn probe(
    scene: &Scene,
    spec: &Spec,
    receivers: &Receivers,
    seed: u64,
    light: usize,
    points: &[Vec3],
) -> Result<Vec<Vec3>> {
    let source = scene.emitters().get(light).ok_or_else(|| Error::new(format!("there is no light {}", light + 1)))?;
    let to_light = |point| source.sample_li(point, glam::Vec2::splat(0.5)).map_or(Vec3::Y, |arrival| arrival.to_light);
    let samples: Vec<_> = points.iter().map(|&point| Sample::facing(point, to_light(point))).collect();
    let reach = Reach::of(points.len(), |index| Some(points[index]), source, scene.sensor())
        .union(receivers.lighting(scene, light).reach);
    let points = Points { samples: &samples, weights: &vec![1.0; samples.len()], per_pixel: 1 };
    let lost = Renderer::new(scene, spec, receivers, seed).lost_light(light, points, &reach);
    Ok(lost.into_iter().map(|lost| (1.0 - lost).max(Vec3::ZERO)).collect())
}
