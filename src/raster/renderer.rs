//! A method made ready for one scene: it takes the lights in turn, and keeps count of the cost.

use super::body::Body;
use super::cost::Cost;
use super::job::Job;
use super::layout::{self, Layout};
use super::methods::voxel::Voxels;
use super::methods::{self, ray_traced};
use super::options as keys;
use super::pipeline::{Pipeline, Task};
use super::reach::Reach;
use super::receivers::{Points, Receivers};
use super::routes::{Routes, Tally};
use super::settings::Settings;
use super::spec::Spec;
use super::surface::Reading;
use crate::light::EmitterShape;
use crate::scene::Scene;
use glam::Vec3;
use std::sync::Arc;

/// Bytes that one texture read can fetch: four 32-bit channels.
const BYTES_PER_READ: usize = 16;

pub struct Renderer<'a> {
    scene: &'a Scene,
    seed: u64,
    lamp_maps: usize,
    pub settings: Settings,
    bodies: Vec<Body<'a>>,
    pub technique: Technique,
    cost: Cost,
    tally: Tally,
    /// Over the suns alone.
    sun_tally: Tally,
}

pub enum Technique {
    /// With voxels, the maps hold only what is opaque.
    Maps(Arc<dyn Pipeline>, Option<Voxels>),
    /// This many for each pixel and light.
    Rays(usize),
}

impl<'a> Renderer<'a> {
    pub fn new(scene: &'a Scene, spec: &Spec, receivers: &Receivers, seed: u64) -> Self {
        let settings = spec.settings();
        let reading = Reading { cache: &receivers.mips, mips: settings.mips, always_tints: spec.is_preset("wicked") };
        let (bodies, lamp_maps) = (Body::all(scene, reading), layout::lamp_maps(scene, &settings));
        let job = Job { scene, bodies: &bodies, settings: &settings, seed, lamp_maps };
        let technique = match spec.picks()[0] {
            "ray-traced" => Technique::Rays(spec.options.whole(&keys::SAMPLES)),
            "voxel" => Technique::Maps(methods::pipeline(spec, &settings), Voxels::new(&job, &spec.options)),
            _ => Technique::Maps(methods::pipeline(spec, &settings), None),
        };
        let (cost, tally, sun_tally) = Default::default();
        Self { scene, seed, lamp_maps, settings, bodies, technique, cost, tally, sun_tally }
    }

    pub fn job(&self) -> Job<'_> {
        let Self { scene, seed, lamp_maps, .. } = *self;
        Job { scene, bodies: &self.bodies, settings: &self.settings, seed, lamp_maps }
    }

    /// The maps of light number `light`, unless it casts nothing or shines on nothing within `reach`.
    pub fn layout(&self, light: usize, reach: &Reach) -> Option<Layout> {
        let source = &self.scene.emitters()[light];
        (self.settings.casts(source) && !reach.bounds.is_empty()).then(|| self.job().layout(source, reach))
    }

    /// For each pixel, the weighted sum of what its points lose of light number `light`.
    pub fn lost_light(&mut self, light: usize, points: Points, reach: &Reach) -> Vec<Vec3> {
        let (pipeline, voxels) = match &self.technique {
            Technique::Maps(pipeline, voxels) => (pipeline, voxels),
            Technique::Rays(samples) => {
                self.cost.rays_per_pixel += *samples as f32;
                return ray_traced::lost_light(&self.job(), light, points, *samples);
            }
        };
        let Some(layout) = &self.layout(light, reach) else {
            return vec![Vec3::ZERO; points.samples.len() / points.per_pixel];
        };
        let routes = &Routes::new(layout, points, self.settings.filter);
        let (tints, steps) = voxels.as_ref().map(|voxels| voxels.tints(layout, points)).unzip();
        let mut cost = self.cost;
        let lost =
            pipeline.lost_light(Task { job: self.job(), layout, points, routes, tints: tints.as_deref() }, &mut cost);
        let textures = 1 + pipeline.texel_bytes().div_ceil(BYTES_PER_READ);
        cost.taps_per_pixel += (self.settings.filter.taps() * textures) as f32 + steps.unwrap_or(0.0);
        (self.cost, self.tally) = (cost, self.tally.plus(routes.tally));
        if matches!(self.scene.emitters()[light].shape, EmitterShape::Sun { .. }) {
            self.sun_tally = self.sun_tally.plus(routes.tally);
        }
        lost
    }

    /// The cost of the lights so far, with the memory of them all.
    pub fn cost(&self) -> Cost {
        let mut cost = self.cost;
        match &self.technique {
            Technique::Rays(_) => cost.tree_bytes = self.scene.tree_bytes() as u64,
            Technique::Maps(pipeline, voxels) => {
                let texels = self.job().texels();
                cost.depth_bytes = texels * self.settings.format.bytes as u64;
                cost.translucent_bytes =
                    texels * pipeline.texel_bytes() as u64 + voxels.as_ref().map_or(0, Voxels::bytes);
                cost.passes += u32::from(voxels.is_some());
                cost.fragments.blended += voxels.as_ref().map_or(0, |voxels| voxels.fragments);
            }
        }
        let Tally { mapped, texel_sum, .. } = self.tally;
        let texel_cm = (mapped > 0).then(|| (100.0 * texel_sum / mapped as f64) as f32);
        Cost { bytes: cost.depth_bytes + cost.translucent_bytes + cost.tree_bytes, texel_cm, ..cost }
    }

    /// Says so if some sunlit receivers were beyond the maps.
    pub fn warning(&self, spec: &Spec) -> Option<String> {
        let Tally { mapped, unmapped, .. } = self.sun_tally;
        let share = format!("{:.0}%", (100.0 * unmapped as f64 / (mapped + unmapped) as f64).ceil());
        let (place, option) = match (self.settings.distance, self.settings.extent) {
            _ if unmapped == 0 => return None,
            (Some(distance), _) => (format!("past the shadow distance of {distance} m"), keys::DISTANCE.name),
            (_, extent) => (format!("outside the map's {} m square", extent?), keys::EXTENT.name),
        };
        Some(format!("{spec}: {share} of the receivers in view lie {place}, and get no shadow; raise `{option}`"))
    }
}
