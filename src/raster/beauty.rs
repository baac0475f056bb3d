//! Simple shading under any shadow pass, so that all shadows can be seen on the same terms.

use super::body::Body;
use super::job::Job;
use super::noise::lattice;
use super::options::Options;
use super::receivers::Receivers;
use super::settings::{Mips, Settings};
use super::straight::Straight;
use super::surface::Reading;
use crate::geometry::Ray;
use crate::light::Dome;
use crate::picture::Picture;
use crate::sampling::warp::{Frame, cosine_hemisphere};
use crate::scene::Scene;
use glam::{DVec3, Vec2, Vec3};
use rayon::prelude::*;
use std::f32::consts::PI;

/// The radiance of one pixel.
#[derive(Debug, Clone, Copy)]
pub struct Terms {
    /// From the lights, with no shadow.
    direct: Vec3,
    /// From the sky and from emission.
    rest: Vec3,
}

/// Matte direct light times `shadow`, which has the camera's size, plus unshadowed sky and emission, all
/// seen through the transmittance of whatever is in front.
pub fn shade(scene: &Scene, shadow: &Picture, receivers: &Receivers) -> Picture {
    // Not made inside the cell: rayon could hand the thread that holds it another caller's job.
    let terms = receivers.terms.get().unwrap_or_else(|| {
        let terms = terms(scene, receivers);
        receivers.terms.get_or_init(|| terms)
    });
    let rgb = terms.par_iter().zip(&shadow.rgb).map(|(terms, shadow)| terms.direct * shadow + terms.rest).collect();
    Picture::opaque(shadow.width, shadow.height, rgb)
}

fn terms(scene: &Scene, receivers: &Receivers) -> Vec<Terms> {
    let bodies = Body::all(scene, Reading { cache: &receivers.mips, mips: Mips::Off, always_tints: false });
    let job = Job { scene, bodies: &bodies, settings: &Settings::new(&Options::default(), false), seed: 0 };
    let shader = Shader::new(&job);
    let (spp, indices) = (receivers.spp() as usize, (0..receivers.samples.len()).into_par_iter());
    let (gains, rests): (Vec<_>, Vec<_>) =
        indices.map(|index| shader.along(receivers.ray(scene.view(), index))).unzip();
    let unlit = |rests: &[Vec3]| Terms { direct: Vec3::ZERO, rest: rests.iter().sum::<Vec3>() / spp as f32 };
    let mut terms: Vec<Terms> = rests.par_chunks(spp).map(unlit).collect();
    for (light, source) in scene.sources().iter().enumerate() {
        let lighting = receivers.lighting(scene, light);
        (&mut terms, gains.par_chunks(spp), lighting.weights.par_chunks(spp)).into_par_iter().for_each(
            |(terms, gains, weights)| {
                terms.direct +=
                    source.rgb * gains.iter().zip(weights).map(|(gain, weight)| gain * weight).sum::<Vec3>();
            },
        );
    }
    terms
}

struct Shader<'a> {
    scene: &'a Scene,
    straight: Straight<'a>,
    /// Each material's colour and emitted radiance, before textures.
    paints: Vec<(Vec3, Vec3)>,
    ambient: Ambient<'a>,
}

impl<'a> Shader<'a> {
    fn new(job: &'a Job) -> Self {
        let paints = (job.scene.description().materials.iter()).map(|material| {
            (material.color.color.rgb(), material.emission.color.emission_rgb() * material.emission_strength)
        });
        let straight = Straight::new(job, |object| object.camera_visible);
        Self { scene: job.scene, straight, paints: paints.collect(), ambient: Ambient::new(job.scene) }
    }

    /// The radiance that reaches the camera for a unit of irradiance from the lights, and without any.
    fn along(&self, ray: Ray) -> (Vec3, Vec3) {
        let Some(receiver) = self.scene.receiver(&ray) else {
            return (Vec3::ZERO, self.ambient.sky(ray.direction) * self.straight.transmittance(ray, f32::INFINITY));
        };
        let seen = self.straight.transmittance(ray, receiver.distance * (1.0 - 1e-4));
        let (description, point) = (self.scene.description(), &receiver.attributes);
        let number = description.objects[receiver.object].material;
        let (material, (color, emission)) = (&description.materials[number], self.paints[number]);
        let reflected = 1.0 - material.diffuse_transmission.at(point);
        let albedo = color * material.color.texel(point) * point.color.truncate() * reflected;
        let rest = albedo * self.ambient.around(receiver.shading_normal) + emission * material.emission.texel(point);
        (seen * albedo / PI, seen * rest)
    }
}

/// The sky, and its cosine-weighted mean about each of the six axes: an ambient cube.
struct Ambient<'a> {
    color: Vec3,
    dome: Option<&'a Dome>,
    cube: [[Vec3; 2]; 3],
}

impl<'a> Ambient<'a> {
    fn new(scene: &'a Scene) -> Self {
        const DIRECTIONS: usize = 4096;
        let color = scene.description().sky.as_ref().map_or(Vec3::ZERO, |sky| sky.color.emission_rgb() * sky.intensity);
        let mut ambient = Self { color, dome: scene.world().dome.as_ref(), cube: Default::default() };
        let mean_about = |normal: Vec3| {
            let local = |index| cosine_hemisphere(lattice(index, DIRECTIONS, Vec2::splat(0.5)));
            let radiances = (0..DIRECTIONS).map(|index| ambient.sky(Frame::around(normal).to_world(local(index))));
            (radiances.map(|radiance| radiance.as_dvec3()).sum::<DVec3>() / DIRECTIONS as f64).as_vec3()
        };
        ambient.cube = Vec3::AXES.map(|axis| [mean_about(axis), mean_about(-axis)]);
        ambient
    }

    fn sky(&self, direction: Vec3) -> Vec3 {
        self.color * self.dome.map_or(Vec3::ONE, |dome| dome.texel(direction))
    }

    fn around(&self, normal: Vec3) -> Vec3 {
        (0..3).map(|axis| self.cube[axis][usize::from(normal[axis] < 0.0)] * normal[axis].powi(2)).sum()
    }
}
