//! The camera's half of the shadow pass: E₀, and the part of E that comes straight.

use super::lamps;
use super::sample::Sample;
use super::stage::Stage;
use super::tally::Tally;
use crate::accel::PACKET;
use crate::geometry::Ray;
use crate::scene::ReceiverQuery;

pub fn trace<'a>(stage: &Stage<'a>, rays: &[Ray], samples: &mut [Sample], tally: &mut Tally<'a>) {
    let (world, sources) = (stage.scene.world(), stage.scene.emitters());
    let mut searches: [ReceiverQuery; PACKET] = Default::default();
    world.bvh.traverse_packet(rays, [f32::INFINITY; PACKET], &mut |lane, hit| searches[lane].add(world, hit));
    for ((ray, sample), search) in rays.iter().zip(samples).zip(&searches) {
        let Some((receiver, site)) = search.finish(world, ray, &stage.solids_at_camera(ray)) else { continue };
        let pick = || sample.draws.lighting(0).pick;
        lamps::choose(sources, site.position, pick, |index, chance| {
            let Some(incident) = sources[index].sample_li(receiver.position, sample.light_point) else { return };
            let cosine = incident.to_light.dot(receiver.shading_normal);
            if cosine > 0.0 {
                let light = sources[index].spectrum.at(sample.wavelengths) * (incident.weight * cosine / chance);
                tally.add_direct(
                    sample.pixel,
                    stage.context(sample.wavelengths),
                    (&site, false),
                    (index, &incident),
                    light,
                );
            }
        });
    }
}
