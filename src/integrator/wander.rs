//! A camera path's walk through a hollow of even smoke, where most of its turns are spent.
//!
//! Nothing there but the smoke can turn it, and under small lights its own directions would add
//! nothing to light sampling. So it needs no search, no lobes and no MIS.

use super::lamps;
use super::path::Path;
use super::stage::Stage;
use crate::bsdf::phase;
use crate::geometry::Ray;
use crate::sampling::Rng;
use crate::scene::{RayMask, Room};
use crate::spectrum::SampledSpectrum;

/// A light is small if a turn finds it less often than this.
const RARELY: f32 = 0.05;

/// What a walk has come to.
#[derive(Default)]
pub struct Wandered {
    pub light: SampledSpectrum,
    pub turns: u32,
    /// Whether roulette ended the path.
    pub ended: bool,
}

/// Takes `path` to the surface of the hollow that it is in, if there is one and the walk is that simple.
/// Roulette begins under the brightness `worth`.
#[inline(never)]
pub fn wander(path: &mut Path, stage: &Stage, worth: f32, random: &mut Rng) -> Option<Wandered> {
    let (context, sources) = (path.context, stage.scene.emitters());
    let (world, wavelengths) = (context.world, context.wavelengths);
    let hollow = world.hollow(&path.solids)?;
    let mut stretch = world.stretch(&path.solids, RayMask::Shadow, &path.ray, 0.0, 0.0)?;
    let anisotropy = stretch.medium.anisotropy;
    let peak = phase::henyey_greenstein(anisotropy.abs(), 1.0);
    let bounds = &world.placements[stretch.object as usize].bounds;
    let is_simple = stretch.density.is_none()
        && !stage.samples_surroundings
        && sources.len() <= lamps::FEW
        && sources.iter().all(|source| source.widest_solid_angle(bounds) * peak < RARELY);
    is_simple.then_some(())?;

    let mut walk = Wandered::default();
    while let Some(room) = hollow.room(&path.ray) {
        stretch.length = room.length;
        let Some((distance, _)) = stretch.fly(&mut path.throughput, wavelengths, random.one(), random) else {
            path.ray.origin = path.ray.at(room.length);
            path.room = Some(Room { length: 0.0, ..room });
            break;
        };
        let (origin, heading) = (path.ray.at(distance), path.ray.direction);
        path.ray = Ray { origin, direction: phase::sample(anisotropy, heading, random.two()) };
        for source in sources {
            let Some(incident) = source.sample_li(origin, random.two()) else { continue };
            let ray = Ray { origin, direction: incident.to_light };
            let through = if let Some(length) = hollow.room(&ray).and_then(|room| room.all_of(incident.distance)) {
                stretch.length = length;
                stretch.transmittance(wavelengths, random)
            } else {
                context.transmittance(&ray, incident.distance, &path.solids, RayMask::Shadow, random)
            };
            let share = incident.weight * phase::henyey_greenstein(anisotropy, heading.dot(incident.to_light));
            walk.light += path.throughput.weight * through * source.spectrum.at(wavelengths) * share;
        }
        (path.turns, walk.turns) = (path.turns + 1, walk.turns + 1);
        if !path.survives(worth, random) {
            walk.ended = true;
            break;
        }
    }
    Some(walk)
}
