//! Shadow mapping as a [`Technique`]: it takes each light through fitting, selection, drawing and filtering.

use super::a_buffer;
use super::contact::DepthBuffer;
use super::debug::{map_info, selection_view};
use super::engine_maps::{EngineMaps, EngineModel};
use super::engine_pass::EnginePass;
use super::fit::MapFitter;
use super::method::ShadowMethod;
use super::pipeline::{FilterPass, MapPipeline};
use super::selection::{CascadeSelection, SelectionStats};
use super::setup::{MapKind, ShadowSetup};
use crate::error::Result;
use crate::images::Image;
use crate::light::EmitterShape;
use crate::parallel;
use crate::raster::cost::{Cost, FragmentCounts};
use crate::raster::gbuffer::{GBuffer, GBufferSample, ReceiverBounds, ShadingPoints};
use crate::raster::pipeline_options::{DISTANCE, EXTENT};
use crate::raster::rasterizer::{DepthShader, FragmentStage, ShadowView, TileMask};
use crate::raster::settings::{Prefilter, ShadowFilter};
use crate::raster::technique::context::RasterContext;
use crate::raster::technique::interface::{ImageSink, LightMaps, MapInfo, ShadowRenderer, Technique};
use glam::Vec3;
use std::sync::Arc;

/// The bytes that one texture read can fetch: four 32-bit channels.
const BYTES_PER_READ: usize = 16;

/// How one method treats translucent casters within the shadow-map pipeline.
#[derive(Clone)]
pub struct MapMethod {
    shader: Arc<dyn DepthShader>,
    own_map: Option<Arc<dyn MapPipeline>>,
}

impl MapMethod {
    /// A method that only decides which fragments write the opaque depth map.
    pub fn depth_only(shader: impl DepthShader + 'static) -> Self {
        Self { shader: Arc::new(shader), own_map: None }
    }

    /// A method with texels and a lookup of its own.
    pub fn with_map(method: impl ShadowMethod + 'static) -> Self {
        let method = Arc::new(method);
        Self { shader: method.clone(), own_map: Some(method) }
    }

    pub fn has_map(&self) -> bool {
        self.own_map.is_some()
    }
}

/// The lookup of the opaque depth map alone.
struct DepthOnly;

impl ShadowMethod for DepthOnly {
    type Value = ();
}

pub struct MapTechnique {
    /// For masked, blended and glass materials.
    shaders: [Arc<dyn DepthShader>; 3],
    pipeline: Arc<dyn MapPipeline>,
    model: Option<EngineModel>,
}

impl MapTechnique {
    pub fn uniform(method: MapMethod) -> Self {
        Self::per_material([method.clone(), method.clone(), method], None)
    }

    /// Takes the methods for masked, blended and glass materials. Those that have a map must be the same method.
    pub fn per_material(methods: [MapMethod; 3], model: Option<EngineModel>) -> Self {
        let pipeline = methods.iter().find_map(|method| method.own_map.clone()).unwrap_or_else(|| Arc::new(DepthOnly));
        Self { shaders: methods.map(|method| method.shader), pipeline, model }
    }
}

impl Technique for MapTechnique {
    fn own_texel_bytes(&self) -> Option<usize> {
        Some(self.pipeline.texel_bytes())
    }

    fn least_cost(&self, context: &RasterContext) -> Cost {
        let renderer = MapRenderer::new(self, context);
        Cost { passes: renderer.fitter.lamp_maps as u32, ..renderer.cost() }
    }

    fn prepare<'a>(&'a self, context: &'a RasterContext<'a>) -> Box<dyn ShadowRenderer + 'a> {
        Box::new(MapRenderer::new(self, context))
    }
}

/// A further factor of each shading point's visibility, from outside the maps.
pub struct Attenuation {
    pub transmittance: Vec<Vec3>,
    /// The mean number of texture reads that it takes.
    pub taps: f32,
}

pub struct MapRenderer<'a> {
    technique: &'a MapTechnique,
    context: &'a RasterContext<'a>,
    fitter: MapFitter<'a>,
    /// The passes, fragments and taps so far.
    work: Cost,
    stats: SelectionStats,
    sun_stats: SelectionStats,
    depth_buffer: Option<DepthBuffer<'a>>,
}

impl<'a> MapRenderer<'a> {
    pub fn new(technique: &'a MapTechnique, context: &'a RasterContext<'a>) -> Self {
        let (work, stats, sun_stats, depth_buffer) = Default::default();
        Self {
            technique,
            context,
            fitter: MapFitter::new(context, technique.model),
            work,
            stats,
            sun_stats,
            depth_buffer,
        }
    }

    /// [`ShadowRenderer::occlusion`], with visibility further multiplied by what `attenuate` gives for the light.
    pub fn attenuated_occlusion(
        &mut self,
        light: usize,
        points: ShadingPoints,
        bounds: &ReceiverBounds,
        attenuate: &dyn Fn(&ShadowSetup) -> Option<Attenuation>,
    ) -> Vec<Vec3> {
        let mut occlusion = vec![Vec3::ZERO; points.pixel_count()];
        let Some(setup) = &self.fitter.fit(light, bounds) else { return occlusion };
        let is_sun = matches!(self.context.scene.emitters()[light].shape, EmitterShape::Sun { .. });
        let textures = self.technique.pipeline.texel_bytes().div_ceil(BYTES_PER_READ);
        let (stats, taps) = match &setup.kind {
            MapKind::Engine(maps) => {
                (self.draw_engine_maps(maps, points, &mut occlusion), (maps.taps + textures) as f32)
            }
            _ => {
                let (filter, attenuation) =
                    (self.context.settings.filter, self.with_contact_shadows(attenuate(setup), light, points));
                let filter = if is_sun { filter } else { filter.of_lamps() };
                let transmittance = attenuation.as_ref().map(|attenuation| &attenuation.transmittance[..]);
                let stats = self.draw_maps(setup, (points, filter, transmittance), &mut occlusion);
                (stats, filter.taps(textures) as f32 + attenuation.map_or(0.0, |it| it.taps))
            }
        };
        self.work.taps_per_pixel += taps * points.screen_share();
        self.stats = self.stats.plus(stats);
        if is_sun {
            self.sun_stats = self.sun_stats.plus(stats);
        }
        occlusion
    }

    fn with_contact_shadows(
        &mut self,
        other: Option<Attenuation>,
        light: usize,
        points: ShadingPoints,
    ) -> Option<Attenuation> {
        let RasterContext { scene, settings, .. } = self.context;
        if settings.contact.length == 0.0 {
            return other;
        }
        let buffer = self.depth_buffer.get_or_insert_with(|| DepthBuffer::new(scene));
        let mut transmittance = buffer.visibility(&scene.emitters()[light], points, settings);
        transmittance
            .iter_mut()
            .zip(other.iter().flat_map(|it| &it.transmittance))
            .for_each(|(own, other)| *own *= other);
        Some(Attenuation { transmittance, taps: settings.contact.steps as f32 + other.map_or(0.0, |it| it.taps) })
    }

    /// Only one map exists at a time, so that memory does not grow with cascades, faces or lights.
    fn draw_maps(
        &mut self,
        setup: &ShadowSetup,
        (points, filter, transmittance): (ShadingPoints, ShadowFilter, Option<&[Vec3]>),
        occlusion: &mut [Vec3],
    ) -> SelectionStats {
        let (selection, (image_width, jitter)) = (&CascadeSelection::new(setup, points, filter.kind), self.frame());
        let pass = FilterPass { setup, selection, points, filter, image_width, transmittance, jitter };
        for (index, view) in (0..).zip(&setup.views) {
            let stage = self.fragment_stage(view);
            self.count(&stage, self.technique.pipeline.render_view(&stage, index, pass, occlusion));
        }
        selection.stats
    }

    fn draw_engine_maps(&mut self, maps: &EngineMaps, points: ShadingPoints, occlusion: &mut [Vec3]) -> SelectionStats {
        let (pass, frame) = (EnginePass::new(maps, points), self.frame());
        for (index, view) in maps.views.iter().enumerate() {
            let stage = self.fragment_stage(view);
            let fragments =
                self.technique.pipeline.render_for_engine(&stage, &pass.masks[index], &mut |map, transmit| {
                    pass.filter(index, (map, transmit), frame, occlusion);
                });
            self.count(&stage, fragments);
        }
        pass.stats
    }

    /// The image's width and TAA's jitter, which together give a pixel its noise.
    fn frame(&self) -> (usize, f32) {
        (self.context.scene.sensor().width, self.context.settings.taa.jitter)
    }

    fn count(&mut self, stage: &FragmentStage, fragments: FragmentCounts) {
        self.work.fragments = self.work.fragments.plus(fragments);
        // A separable blur is two passes.
        self.work.passes += stage.passes() + self.context.settings.filter.prefilter().map_or(0, |_| 2);
    }

    fn fragment_stage<'v>(&self, view: &'v ShadowView) -> FragmentStage<'v>
    where
        'a: 'v,
    {
        let RasterContext { casters, settings, seed, .. } = self.context;
        FragmentStage::new(casters, &self.technique.shaders, view, settings, *seed)
    }
}

impl ShadowRenderer for MapRenderer<'_> {
    fn occlusion(&mut self, light: usize, points: ShadingPoints, bounds: &ReceiverBounds) -> Vec<Vec3> {
        self.attenuated_occlusion(light, points, bounds, &|_| None)
    }

    fn cost(&self) -> Cost {
        let (texels, SelectionStats { covered, texel_sum, .. }) = (self.fitter.allocated_texels(), self.stats);
        let prefiltered = self.context.settings.filter.prefilter().map_or(0, Prefilter::bytes);
        let depth_bytes = texels * (self.context.settings.depth_format.bytes() + prefiltered) as u64;
        let translucent_bytes = texels * self.technique.pipeline.texel_bytes() as u64;
        let texel_cm = (covered > 0).then(|| (100.0 * texel_sum / covered as f64) as f32);
        Cost { bytes: depth_bytes + translucent_bytes, depth_bytes, translucent_bytes, texel_cm, ..self.work }
    }

    /// Warns of sunlit receivers that no map covers.
    fn warning(&self) -> Option<String> {
        let (SelectionStats { covered, uncovered, .. }, fit) = (self.sun_stats, self.context.settings.fit);
        let (place, option) = match (fit.distance, fit.extent) {
            _ if uncovered == 0 => return None,
            (Some(distance), _) => (format!("past the shadow distance of {distance} m"), DISTANCE.name),
            (_, extent) => (format!("outside the map's {} m square", extent?), EXTENT.name),
        };
        let percent = (100.0 * uncovered as f64 / (covered + uncovered) as f64).ceil();
        Some(format!("{percent:.0}% of the receivers in view lie {place}, and get no shadow; raise `{option}`"))
    }

    fn debug_views(&self, gbuffer: &GBuffer, shadow: &Image, sink: ImageSink) -> Result<Vec<MapInfo>> {
        let (scene, mut maps) = (self.context.scene, Vec::new());
        for light in (0..scene.emitters().len()).filter(|&light| self.context.casting[light]) {
            let Some(setup) = self.fitter.fit(light, &gbuffer.direct_light(scene, light).bounds) else { continue };
            sink(&format!("light{}-view", light + 1), selection_view(&setup, gbuffer, shadow))?;
            for view in &setup.views {
                let (name, mask) =
                    (format!("light{}-{}", light + 1, view.name), TileMask::new(view.projection.resolution));
                mask.mark_all();
                let mut named_sink = |kind: &str, image| sink(&format!("{name}-{kind}"), image);
                self.technique.pipeline.read_back(&self.fragment_stage(view), &mask, &mut named_sink)?;
                maps.push(map_info(name, &view.projection, scene));
            }
        }
        Ok(maps)
    }

    fn light_maps(
        &self,
        light: usize,
        bounds: &ReceiverBounds,
        samples: &[GBufferSample],
    ) -> Option<Result<LightMaps>> {
        self.technique.model.is_none().then(|| {
            let Some(setup) = self.fitter.fit(light, bounds) else {
                let (selection, strength) = (vec![-1; samples.len()], vec![0.0; samples.len()]);
                return Ok(LightMaps { maps: Vec::new(), selection, strength });
            };
            let draw = |view| a_buffer::draw(&self.fragment_stage(view), view, self.context.scene);
            let select = |sample: &GBufferSample| sample.object().and_then(|_| setup.select_view(sample.position));
            Ok(LightMaps {
                maps: setup.views.iter().map(draw).collect::<Result<_>>()?,
                selection: parallel::tabulate(samples.len(), |at| select(&samples[at]).map_or(-1, |view| view as i8)),
                strength: parallel::tabulate(samples.len(), |at| setup.strength(samples[at].position)),
            })
        })
    }
}
