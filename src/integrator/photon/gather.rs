//! Camera paths that take no light themselves, but gather photons or show where photons are wanted.

use super::importance::{ImportanceField, Importon};
use crate::bsdf::LobeFlags;
use crate::integrator::camera::{FLIGHT_COST, shade_receiver};
use crate::integrator::guiding::Guides;
use crate::integrator::interaction::Interaction;
use crate::integrator::mis::{CameraSubpath, MisStrategies};
use crate::integrator::path_state::{Flight, PathState, PathVisitor};
use crate::integrator::sampler::PathSampler;
use crate::math::hash;
use crate::parallel;
use crate::sampling::Sobol;
use crate::scene::{HitList, ReceiverQuery};
use crate::spectrum::SampledWavelengths;
use glam::{Vec2, Vec4Swizzles};

/// The throughput under which Russian roulette begins.
const RR_THRESHOLD: f32 = 0.4;

/// Is told what a gathering path meets.
pub trait Gatherer {
    /// Whether it wants [`Self::segment`] called.
    fn takes_segments(&self) -> bool {
        false
    }

    fn vertex(&mut self, subpath: &CameraSubpath, path: &mut PathState, vertex: &Interaction);

    fn segment(&mut self, _subpath: &CameraSubpath, _path: &mut PathState, _span: (f64, f64)) {}
}

struct GatherPath<'g> {
    subpath: CameraSubpath,
    gatherer: &'g mut dyn Gatherer,
}

impl PathVisitor for GatherPath<'_> {
    fn vertex(&mut self, path: &mut PathState, vertex: &Interaction) {
        self.gatherer.vertex(&self.subpath, path, vertex);
    }

    fn segment(&mut self, path: &mut PathState, span: (f64, f64)) {
        self.gatherer.segment(&self.subpath, path, span);
    }
}

/// Traces a path through `pixel`, sampled as the path tracer's are. Returns the work done.
pub fn trace_gather_path(
    strategies: &MisStrategies,
    (pixel, mut sampler): (usize, PathSampler),
    wavelengths: &'static SampledWavelengths,
    (vertex, hits): &mut (Interaction, HitList),
    gatherer: &mut dyn Gatherer,
) -> f32 {
    let (context, sensor) = (strategies.context, strategies.context.scene.sensor());
    let ray = sensor.ray(Vec2::new((pixel % sensor.width) as f32, (pixel / sensor.width) as f32) + sampler.start().0);
    let hero = sampler.hero();
    let mut path = PathState::new(context.shading(wavelengths), sampler, hero, ray, context.camera_media(&ray));
    (path.lobes, path.visits_vertices) = (context.lobes, true);
    let (mut walk, mut work) = (GatherPath { subpath: CameraSubpath::new(strategies, pixel), gatherer }, 0.0);
    loop {
        work += FLIGHT_COST;
        if path.depth == 0 && !context.is_beauty() {
            let mut query = ReceiverQuery::default();
            path.context.geometry.find_receiver(&mut query, &ray);
            if !shade_receiver(&mut query, &mut path, vertex) {
                return work;
            }
            walk.vertex(&mut path, vertex);
        } else if path.next_interaction((hits, false), vertex, &mut walk) != Flight::Scattered {
            return work;
        }
        let Some(scattering) =
            path.sample_bsdf(vertex, LobeFlags::ALL, Guides { learned: strategies.guide_at(vertex), lamp: None })
        else {
            return work;
        };
        walk.subpath.extend(strategies, &path, vertex, &scattering);
        path.apply(vertex, &scattering);
        path.spawn_ray(vertex, scattering.sample.wi, context.bounce_mask);
        path.visits_segments = walk.gatherer.takes_segments();
        if !path.russian_roulette(RR_THRESHOLD) {
            return work;
        }
    }
}

/// Where camera paths go (Peter and Pietrek 1998).
pub struct Importons {
    /// Their first vertices, where light tracing connects.
    pub visible: Option<ImportanceField>,
    /// Their later non-specular vertices, where photons are merged.
    pub deep: Option<ImportanceField>,
    /// Whether any of those lies behind a delta lobe, out of light tracing's reach.
    pub are_seen_through_glass: bool,
}

#[derive(Default)]
struct ImportonRecorder {
    weight: f32,
    visible: Vec<Importon>,
    deep: Vec<Importon>,
    are_seen_through_glass: bool,
}

impl Gatherer for ImportonRecorder {
    fn vertex(&mut self, subpath: &CameraSubpath, path: &mut PathState, vertex: &Interaction) {
        /// Later vertices add little, and would crowd out the rest.
        const DEEPEST: u32 = 16;
        let (list, lobes) = if path.depth == 0 {
            (&mut self.visible, LobeFlags::NON_DELTA)
        } else {
            (&mut self.deep, LobeFlags::NON_SPECULAR)
        };
        if vertex.bsdf.has(lobes) && path.depth <= DEEPEST {
            let medium = path
                .context
                .geometry
                .compiled_material(vertex.object)
                .medium
                .as_ref()
                .filter(|_| vertex.is_in_medium());
            let weight =
                self.weight * path.throughput.weight.mean() / medium.map_or(1.0, |medium| medium.mean_scattering);
            list.extend(weight.is_normal().then_some(Importon {
                position: vertex.spawn.position,
                normal: vertex.spawn.normal,
                weight,
            }));
            self.are_seen_through_glass |= path.depth > 0 && subpath.densities.light_tracing == 0.0;
        }
    }
}

impl Importons {
    /// From `count` paths, spread over the image. `techniques` must have light tracing.
    pub fn trace(strategies: &MisStrategies, seed: u64, count: usize) -> Self {
        let sensor = strategies.context.scene.sensor();
        let chunks = parallel::map(parallel::ranges(count, 256), |chunk| {
            let (mut recorder, mut scratch) =
                (ImportonRecorder { weight: 1.0 / count as f32, ..Default::default() }, Default::default());
            for index in chunk {
                let place =
                    Sobol::new(seed, index as u32).four(0).xy() * Vec2::new(sensor.width as f32, sensor.height as f32);
                let pixel =
                    (place.y as usize).min(sensor.height - 1) * sensor.width + (place.x as usize).min(sensor.width - 1);
                let sampler = PathSampler::new(hash([seed, index as u64]), 0);
                trace_gather_path(strategies, (pixel, sampler), SampledWavelengths::rgb(), &mut scratch, &mut recorder);
            }
            recorder
        });
        let bounds = strategies.context.scene.geometry().bounds;
        let field = |list: fn(&ImportonRecorder) -> &[Importon]| {
            ImportanceField::new(chunks.iter().flat_map(list).copied().collect(), bounds)
        };
        let (visible, deep) = parallel::join(|| field(|chunk| &chunk.visible), || field(|chunk| &chunk.deep));
        Self { visible, deep, are_seen_through_glass: chunks.iter().any(|chunk| chunk.are_seen_through_glass) }
    }
}
