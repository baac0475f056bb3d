//! The entry points: a method's shadow pass, its visibility at given points, and its debug views.

use super::cost::Cost;
use super::gbuffer::{FitBounds, GBuffer, GBufferSample, ReceiverBounds, ShadingPoints};
use super::spec::MethodSpec;
use super::technique::{ImageSink, MapInfo, RasterContext, ShadowRenderer};
use crate::error::{Error, Result};
use crate::images::Image;
use crate::parallel;
use crate::progress::{Progress, Silent};
use crate::scene::{Scene, shadow_ratio};
use glam::{Vec2, Vec3};

/// A method's shadow pass.
pub struct RasterOutput {
    pub image: Image,
    pub cost: Cost,
    pub warnings: Vec<String>,
}

/// What [`debug_views`] returns beside the images.
pub struct DebugViews {
    pub maps: Vec<MapInfo>,
    pub output: RasterOutput,
}

/// Renders the shadow pass of `spec`, as one stage of `progress`.
pub fn render(
    scene: &Scene,
    spec: &MethodSpec,
    gbuffer: &GBuffer,
    seed: u64,
    progress: &dyn Progress,
) -> Result<RasterOutput> {
    render_with_fit(scene, spec, gbuffer, None, seed, progress)
}

/// As [`render`], but with the maps fitted to `fit`, if given, rather than to `gbuffer`.
pub fn render_with_fit(
    scene: &Scene,
    spec: &MethodSpec,
    gbuffer: &GBuffer,
    fit: Option<&FitBounds>,
    seed: u64,
    progress: &dyn Progress,
) -> Result<RasterOutput> {
    progress.begin(spec.text(), scene.emitters().len() as u64);
    let context = RasterContext::new(scene, spec.settings(), gbuffer, seed);
    shadow_pass(scene, spec, &mut *spec.technique().prepare(&context), gbuffer, fit, progress)
}

fn shadow_pass(
    scene: &Scene,
    spec: &MethodSpec,
    renderer: &mut dyn ShadowRenderer,
    gbuffer: &GBuffer,
    fit: Option<&FitBounds>,
    progress: &dyn Progress,
) -> Result<RasterOutput> {
    let sensor = scene.sensor();
    let mut rgb = vec![Vec3::ZERO; sensor.pixel_count()];
    for (light, emitter) in scene.emitters().iter().enumerate() {
        if progress.cancelled() {
            return Err(Error::new(format!("stopped before `{spec}` was rendered")));
        }
        let direct = gbuffer.direct_light(scene, light);
        let points = gbuffer.shading_points(&direct);
        let occlusion = renderer.occlusion(light, points, fit.map_or(&direct.bounds, |fit| fit.of_light(light)));
        parallel::update(&mut rgb, |pixel, irradiance| {
            *irradiance += emitter.rgb * (points.pixel(pixel).1.iter().sum::<f32>() - occlusion[pixel]).max(Vec3::ZERO);
        });
        progress.advance(1);
    }
    parallel::update(&mut rgb, |pixel, value| *value = shadow_ratio(*value, gbuffer.unshadowed[pixel]));
    let alpha = gbuffer.weights().into_iter().map(|weight| f32::from(weight > 0.0)).collect();
    let image = Image { width: sensor.width, height: sensor.height, rgb, alpha, stderr: None };
    let warnings = renderer.warning().map(|warning| format!("{spec}: {warning}")).into_iter().collect();
    Ok(RasterOutput { image, cost: renderer.cost(), warnings })
}

/// The visibility under `spec` of the light with index `light`, at each of the scene-space `points`.
pub fn probe(
    scene: &Scene,
    spec: &MethodSpec,
    gbuffer: &GBuffer,
    seed: u64,
    light: usize,
    points: &[Vec3],
) -> Result<Vec<Vec3>> {
    let emitter = scene.emitters().get(light).ok_or_else(|| Error::new(format!("there is no light {}", light + 1)))?;
    let to_light = |point| emitter.sample_li(point, Vec2::splat(0.5)).map_or(Vec3::Y, |sample| sample.to_light);
    let samples: Vec<_> = points.iter().map(|&point| GBufferSample::facing(point, to_light(point))).collect();
    let bounds = ReceiverBounds::of(points.len(), |index| Some(points[index]), emitter, scene.sensor());
    let bounds = bounds.union(gbuffer.direct_light(scene, light).bounds);
    let points = ShadingPoints { samples: &samples, weights: &vec![1.0; samples.len()], per_pixel: 1 };
    let context = RasterContext::new(scene, spec.settings(), gbuffer, seed);
    let occlusion = spec.technique().prepare(&context).occlusion(light, points, &bounds);
    Ok(occlusion.into_iter().map(|occlusion| (1.0 - occlusion).max(Vec3::ZERO)).collect())
}

/// Passes `sink` an image of every map of `spec`, one at a time, and returns their projections.
pub fn debug_views(
    scene: &Scene,
    spec: &MethodSpec,
    gbuffer: &GBuffer,
    seed: u64,
    sink: ImageSink,
) -> Result<DebugViews> {
    if spec.technique().own_texel_bytes().is_none() {
        return Err(Error::new(format!("`{}` draws no maps", spec.name())).with_fix("choose a shadow-map method"));
    }
    let context = RasterContext::new(scene, spec.settings(), gbuffer, seed);
    let mut renderer = spec.technique().prepare(&context);
    let output = shadow_pass(scene, spec, &mut *renderer, gbuffer, None, &Silent)?;
    Ok(DebugViews { maps: renderer.debug_views(gbuffer, &output.image, sink)?, output })
}
