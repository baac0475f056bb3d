//! The first vertex of a camera path in the shadow pass.

use crate::accel::Hit;
use crate::bsdf::{Lobe, LobeFlags, TransportMode};
use crate::integrator::interaction::{Interaction, InteractionKind};
use crate::integrator::path_state::PathState;
use crate::scene::{ReceiverQuery, SurfacePoint};
use crate::spectrum::SampledSpectrum;
use std::f32::consts::PI;

/// Takes `path` to the receiver that `query` has found, and makes that its `vertex`. False if there is none.
#[inline(always)]
pub fn shade_receiver(query: &mut ReceiverQuery, path: &mut PathState, vertex: &mut Interaction) -> bool {
    let found = query.resolve(path.context.geometry, &path.ray, &mut path.media, &mut vertex.spawn);
    found.inspect(|(hit, surface)| set_receiver(vertex, *hit, surface)).is_some()
}

/// Makes `vertex`, whose spawn point is set, a Lambertian surface whose radiance is its irradiance.
#[inline(always)]
pub fn set_receiver(vertex: &mut Interaction, hit: Hit, surface: &SurfacePoint) {
    (vertex.object, vertex.t, vertex.disperses, vertex.is_reciprocal) = (hit.object, hit.t as f32, false, true);
    vertex.kind = InteractionKind::Surface { hit, attributes: surface.attributes, coverage: 1.0 };
    let normals = [surface.geometric_normal, surface.shading_normal];
    // Irradiance does not depend on where it is seen from.
    vertex.bsdf.reset(normals, surface.shading_normal, TransportMode::Radiance, LobeFlags::ALL);
    vertex.bsdf.add(Lobe::lambertian(SampledSpectrum::splat(PI), false));
}
