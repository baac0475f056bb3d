//! One frame of a method's shadow pass, its visibility at given points, and its debug views.

use super::cost::Cost;
use super::gbuffer::{FitBounds, GBuffer, GBufferSample, ReceiverBounds, ShadingPoints, pixel_color};
use super::preset::Basis;
use super::settings::PipelineSettings;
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

/// One frame of `spec` under `settings`. Its maps are fitted to `fit`, if given, rather than to `gbuffer`.
/// It advances `progress` once for each light.
pub(super) fn render_frame(
    scene: &Scene,
    (spec, settings): (&MethodSpec, &PipelineSettings),
    (gbuffer, fit): (&GBuffer, Option<&FitBounds>),
    seed: u64,
    progress: &dyn Progress,
) -> Result<RasterOutput> {
    // Where shadows are nearly right, the sample pattern is a tenth of the error: an engine's model has the engine's.
    let gbuffer = if spec.basis() == Some(Basis::Checked) { gbuffer.with_fixed_pattern(scene) } else { gbuffer };
    let context = RasterContext::new(scene, settings, (gbuffer, fit), seed);
    shadow_pass(&context, spec, &mut *spec.technique().prepare(&context), gbuffer, fit, progress)
}

/// A lower bound on the memory and passes of `spec`, which takes no drawing.
pub fn least_cost(scene: &Scene, spec: &MethodSpec, gbuffer: &GBuffer) -> Cost {
    spec.technique().least_cost(&RasterContext::new(scene, spec.settings(), (gbuffer, None), 0))
}

fn shadow_pass(
    RasterContext { scene, casting, .. }: &RasterContext,
    spec: &MethodSpec,
    renderer: &mut dyn ShadowRenderer,
    gbuffer: &GBuffer,
    fit: Option<&FitBounds>,
    progress: &dyn Progress,
) -> Result<RasterOutput> {
    let image = resolve(scene, gbuffer, casting, progress, &mut |light, points, bounds| {
        Ok(renderer.occlusion(light, points, fit.map_or(bounds, |fit| fit.of_light(light))))
    })?;
    let warnings = renderer.warning().map(|warning| format!("{spec}: {warning}")).into_iter().collect();
    Ok(RasterOutput { image, cost: renderer.cost(), warnings })
}

/// As [`ShadowRenderer::occlusion`].
type Occlusion<'a> = &'a mut dyn FnMut(usize, ShadingPoints, &ReceiverBounds) -> Result<Vec<Vec3>>;

/// Weighs the `occlusion` of each `casting` light into a shadow pass.
pub(super) fn resolve(
    scene: &Scene,
    gbuffer: &GBuffer,
    casting: &[bool],
    progress: &dyn Progress,
    occlusion: Occlusion,
) -> Result<Image> {
    let sensor = scene.sensor();
    // The blocked irradiance, and in the end the pass.
    let mut rgb = vec![Vec3::ZERO; sensor.pixel_count()];
    for (light, emitter) in scene.emitters().iter().enumerate() {
        if progress.cancelled() {
            return Err(Error::cancelled());
        }
        progress.advance(1);
        if !casting[light] {
            continue;
        }
        let direct = gbuffer.direct_light(scene, light);
        let points = gbuffer.shading_points(&direct);
        let occlusion = occlusion(light, points, &direct.bounds)?;
        let blocked = |pixel: usize| {
            let (samples, weights) = points.pixel(pixel);
            pixel_color(emitter, samples, weights) * occlusion[pixel].min(Vec3::splat(weights.iter().sum()))
        };
        match points.subset {
            None => parallel::update(&mut rgb, |pixel, sum| *sum += blocked(pixel)),
            Some(_) => (0..occlusion.len()).for_each(|pixel| rgb[points.image_pixel(pixel)] += blocked(pixel)),
        }
    }
    let unshadowed = &gbuffer.unshadowed;
    parallel::update(&mut rgb, |pixel, value| *value = shadow_ratio(unshadowed[pixel] - *value, unshadowed[pixel]));
    let alpha = gbuffer.weights().into_iter().map(|weight| f32::from(weight > 0.0)).collect();
    Ok(Image { width: sensor.width, height: sensor.height, rgb, alpha, stderr: None })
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
    let points = ShadingPoints { samples: &samples, weights: &vec![1.0; samples.len()], per_pixel: 1, subset: None };
    let context = RasterContext::new(scene, spec.settings(), (gbuffer, None), seed);
    if !context.casting[light] {
        return Ok(vec![Vec3::ONE; samples.len()]);
    }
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
    let context = RasterContext::new(scene, spec.settings(), (gbuffer, None), seed);
    let mut renderer = spec.technique().prepare(&context);
    let output = shadow_pass(&context, spec, &mut *renderer, gbuffer, None, &Silent)?;
    Ok(DebugViews { maps: renderer.debug_views(gbuffer, &output.image, sink)?, output })
}
