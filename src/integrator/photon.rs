//! Paths from the lights. They carry the light that the camera's paths leave to them: in the
//! shadow pass all that turns on its way, and in the beauty pass all whose first turn is a bend.

use super::draws::Draws;
use super::gather::Gathers;
use super::guide::{Cell, Guide};
use super::path::{End, Path};
use super::stage::Stage;
use super::tally::{FLIGHT_COST, SHADOW_RAY_COST};
use super::vertex::{Allowed, Matter, Vertex};
use crate::accel::{CONTINUE, Hit, STOP};
use crate::bsdf::TransportMode;
use crate::math::mix;
use crate::sampling::Rng;
use crate::scene::{HitList, Pass, RayMask};
use crate::spectrum::SampledSpectrum;
use glam::Vec3;

/// The brightness under which roulette begins. Light that has bounced off something opaque is
/// spread thin, so a few bright photons will do for it.
const WORTH: f32 = 0.25;
const BOUNCED_WORTH: f32 = 3.0;

/// Photons that are shot together, evenly over the guide.
pub struct Volley<'a> {
    pub stage: &'a Stage<'a>,
    pub guide: &'a Guide,
    pub seed: u64,
    pub count: u32,
    pub gathers: Option<&'a Gathers>,
}

impl Volley<'_> {
    /// Traces photon `index`, giving `splat` each pixel and what it alone estimates for it.
    /// Returns the photon's cell and the work done.
    pub fn shoot(&self, index: u32, mut splat: impl FnMut(usize, Vec3)) -> (usize, f32) {
        let shift = mix(self.seed) as f64 / 2f64.powi(64);
        let cell = self.guide.pick((f64::from(index) + shift) / f64::from(self.count));
        let mut draws = Draws::new(self.seed, index);
        let Some((mut path, flux)) = self.emit(&cell, &mut draws) else { return (cell.index, 0.3) };
        let (mut hits, mut slot, mut work, mut worth) = (HitList::new(), None, 0.0, WORTH);
        loop {
            let mut leg = draws.leg(path.turns);
            path.find(&mut hits);
            work += FLIGHT_COST;
            let end = path.fly(&mut hits, (&mut leg, &mut draws.random), &mut slot, |path, vertex, random| {
                if path.turns > 0 {
                    let carried = flux * path.throughput.weight;
                    let add =
                        |pixel, share: SampledSpectrum| splat(pixel, path.context.wavelengths.to_rgb(carried * share));
                    work += self.deposit(path, vertex, random, add);
                }
            });
            let (End::Turning, Some(vertex)) = (end, &slot) else { break };
            let Some((kind, scatter)) = vertex.scatter(&mut leg, TransportMode::Importance, &mut draws.random) else {
                break;
            };
            path.turn(vertex, kind, &scatter);
            path.pass_covers(vertex);
            path.allowed.broad = true;
            if kind.is_opaque_reflection() && !kind.is_near_specular() {
                worth = BOUNCED_WORTH;
            }
            if !path.survives(worth, &mut draws.random) {
                break;
            }
        }
        (cell.index, work)
    }

    /// The photon's path and its flux; `None` if a smaller ball owns its ray.
    #[inline]
    fn emit(&self, cell: &Cell, draws: &mut Draws) -> Option<(Path<'_>, SampledSpectrum)> {
        let (stage, world) = (self.stage, self.stage.scene.world());
        let (source, aims) = (&stage.scene.emitters()[cell.light], &stage.targets.aims);
        let (within, light_point) = draws.start();
        let (ray, flux) = aims[cell.aim].emit(source, &world.bounds, cell.place(within), light_point)?;
        if aims[..cell.aim].iter().any(|smaller| smaller.covers(source, &ray)) {
            return None;
        }
        let (own, hero) = draws.wavelengths(stage.palette);
        let wavelengths = self.gathers.map_or(own, |gathers| gathers.wavelengths);
        let mut path =
            Path::new(stage.context(wavelengths), TransportMode::Importance, ray, world.solids_at(ray.origin), hero);
        let beauty = stage.options.pass == Pass::Beauty;
        path.allowed = Allowed { broad: !beauty, opaque_reflection: beauty };
        Some((path, source.spectrum.at(wavelengths) * (flux * cell.weight)))
    }

    /// Gives `add` each pixel that sees `vertex`, and the share of the flux that it sees. Returns the work done.
    #[inline]
    fn deposit(
        &self,
        path: &Path,
        vertex: &Vertex,
        random: &mut Rng,
        mut add: impl FnMut(usize, SampledSpectrum),
    ) -> f32 {
        let (stage, world) = (self.stage, path.context.world);
        let beauty = stage.options.pass == Pass::Beauty;
        if beauty && !vertex.has(|kind| !kind.is_near_specular()) {
            return 0.0;
        }
        if let Some(gathers) = self.gathers {
            gathers.merge(stage, vertex, &mut add);
        }
        let in_view = stage
            .scene
            .sensor()
            .project(vertex.site.position)
            .filter(|_| world.primitive(vertex.object).is_seen_by(RayMask::Camera));
        let Some(sight) = in_view else { return 0.0 };
        let share = if beauty {
            let sent = vertex
                .evaluate(sight.to_camera, TransportMode::Importance, |kind, _| f32::from(!kind.is_near_specular()));
            if sent.is_zero() {
                return 0.0;
            }
            sent * path.context.transmittance_from(
                &vertex.site,
                sight.to_camera,
                sight.distance,
                RayMask::Camera,
                random,
            )
        } else {
            let receives = |hit: &Hit| world.receives(hit) && world.primitive(hit.object).is_seen_by(RayMask::Camera);
            let cosine = sight.to_camera.dot(vertex.site.normal);
            let Matter::Surface { hit, .. } = &vertex.matter else { return 0.0 };
            if cosine <= 0.0 || vertex.wo.z <= 0.0 || !receives(hit) || vertex.site.covers(false).iter().any(receives) {
                return 0.0;
            }
            let mut hidden = false;
            world.bvh.traverse_unordered(&vertex.site.ray(sight.to_camera, false), sight.distance, &mut |hit| {
                hidden |= receives(hit);
                if hidden { STOP } else { CONTINUE }
            });
            SampledSpectrum::splat(if hidden { 0.0 } else { vertex.shading_gain() * cosine })
        };
        if !share.is_zero() {
            add(sight.pixel, share * sight.pixels_per_area);
        }
        SHADOW_RAY_COST
    }
}
