//! Simple shading under any shadow pass, so that all shadows can be seen on the same terms.

use super::body::Body;
use super::noise::lattice;
use super::options::{self as keys, Options};
use super::receivers::Receivers;
use super::settings::Mips;
use super::smoke::Smoke;
use super::surface::{Levels, Reading};
use crate::accel::{Hit, PACKET};
use crate::geometry::{Attributes, Ray};
use crate::images::Image;
use crate::light::EnvironmentLight;
use crate::parallel;
use crate::sampling::warp::{Frame, cosine_hemisphere};
use crate::scene::{HitList, Receiver, Scene};
use glam::{DVec3, Vec2, Vec3};
use smallvec::SmallVec;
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
pub fn shade(scene: &Scene, shadow: &Image, receivers: &Receivers) -> Image {
    // Not made inside the cell: rayon could hand the thread that holds it another caller's job.
    let terms = receivers.terms.get().unwrap_or_else(|| {
        let terms = terms(scene, receivers);
        receivers.terms.get_or_init(|| terms)
    });
    // Where a pass met nothing that a light faces it is 1, which must not light what our own samples met there.
    let pixel = |pixel: usize| terms[pixel].direct * shadow.rgb[pixel] * shadow.alpha[pixel] + terms[pixel].rest;
    let rgb = parallel::tabulate(terms.len(), pixel);
    Image::opaque(shadow.width, shadow.height, rgb)
}

fn terms(scene: &Scene, receivers: &Receivers) -> Vec<Terms> {
    let bodies = Body::all(scene, Reading { cache: &receivers.mips, mips: Mips::Off, always_tints: false });
    let (shader, spp) = (Shader::new(scene, &bodies), receivers.spp() as usize);
    let samples = receivers.pattern.map_rays(scene.sensor(), |rays| shader.along(rays));
    let mut terms = parallel::tabulate(samples.len() / spp, |pixel| {
        let rest = samples[pixel * spp..][..spp].iter().map(|(_, rest)| rest).sum::<Vec3>() / spp as f32;
        Terms { direct: Vec3::ZERO, rest }
    });
    for (light, source) in scene.emitters().iter().enumerate() {
        let lighting = receivers.lighting(scene, light);
        parallel::update(&mut terms, |pixel, terms| {
            let weighted = samples[pixel * spp..][..spp].iter().zip(&lighting.weights[pixel * spp..]);
            terms.direct += source.rgb * weighted.map(|((gain, _), weight)| gain * weight).sum::<Vec3>();
        });
    }
    terms
}

struct Shader<'a> {
    scene: &'a Scene,
    bodies: &'a [Body<'a>],
    /// Those that the camera sees, and the layers that each is cut into.
    smokes: Vec<&'a Smoke<'a>>,
    slices: usize,
    /// Each material's colour and emitted radiance, before textures.
    paints: Vec<(Vec3, Vec3)>,
    ambient: Ambient<'a>,
}

/// Glass, a veil or a slice of smoke, in front of a receiver.
struct Layer {
    distance: f32,
    passed: Vec3,
    emitted: Vec3,
}

impl<'a> Shader<'a> {
    fn new(scene: &'a Scene, bodies: &'a [Body<'a>]) -> Self {
        let paints = (scene.description().materials.iter()).map(|material| {
            (material.color.color.rgb(), material.emission.color.emission_rgb() * material.emission_strength)
        });
        let visible = bodies.iter().filter(|body| body.object.camera_visible);
        let smokes = visible.filter_map(|body| body.smoke.as_deref()).collect();
        let slices = Options::default().whole(&keys::SLICES);
        Self { scene, bodies, smokes, slices, paints: paints.collect(), ambient: Ambient::new(scene) }
    }

    /// For each ray, the radiance that reaches the camera for a unit of irradiance from the lights, and without any.
    fn along(&self, rays: &[Ray; PACKET]) -> [(Vec3, Vec3); PACKET] {
        let mut crossed: [HitList; PACKET] = Default::default();
        let receivers = self.scene.receivers(rays, |lane, hit| {
            let body = &self.bodies[hit.object as usize];
            if body.kind.is_some() && body.object.camera_visible {
                crossed[lane].push(*hit);
            }
        });
        std::array::from_fn(|lane| {
            let (ray, receiver) = (rays[lane], receivers[lane].as_ref());
            let (gain, rest) =
                receiver.map_or_else(|| (Vec3::ZERO, self.ambient.sky(ray.direction)), |receiver| self.matte(receiver));
            let reach = receiver.map_or(f32::INFINITY, |receiver| receiver.distance * (1.0 - 1e-4));
            let (passed, emitted) = self.in_front(ray, reach, &crossed[lane]);
            (passed * gain, passed * rest + emitted)
        })
    }

    /// The same two radiances, as they leave `receiver`.
    fn matte(&self, receiver: &Receiver) -> (Vec3, Vec3) {
        let (body, point) = (&self.bodies[receiver.object], &receiver.attributes);
        let (material, color) = (body.surface.material, self.paints[body.object.material].0);
        let reflected = 1.0 - material.diffuse_transmission.at(point);
        let albedo = color * material.color.texel(point) * point.color.truncate() * reflected;
        (albedo / PI, albedo * self.ambient.around(receiver.shading_normal) + self.emission(body, point))
    }

    /// What the layers on `ray` within `reach` pass between them, and what they send to the camera.
    fn in_front(&self, ray: Ray, reach: f32, crossed: &[Hit]) -> (Vec3, Vec3) {
        let surfaces = crossed.iter().filter(|hit| hit.t < f64::from(reach)).map(|hit| {
            let (body, point) = (&self.bodies[hit.object as usize], self.scene.attributes(hit));
            let sheet = body.face(&point, &Levels::default());
            let emitted = self.emission(body, &point) * sheet.coverage;
            Layer { distance: hit.t as f32, passed: sheet.transmittance(), emitted }
        });
        let slices = self.smokes.iter().flat_map(|smoke| smoke.slices(ray, reach, self.slices));
        let slices = slices.map(|(distance, passed)| Layer { distance, passed, emitted: Vec3::ZERO });
        let mut layers: SmallVec<[Layer; 4]> = surfaces.chain(slices).collect();
        layers.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        layers.iter().fold((Vec3::ONE, Vec3::ZERO), |(passed, emitted), layer| {
            (passed * layer.passed, emitted + passed * layer.emitted)
        })
    }

    fn emission(&self, body: &Body, point: &Attributes) -> Vec3 {
        self.paints[body.object.material].1 * body.surface.material.emission.texel(point)
    }
}

/// The sky, and its cosine-weighted mean about each of the six axes: an ambient cube.
struct Ambient<'a> {
    color: Vec3,
    dome: Option<&'a EnvironmentLight>,
    cube: [[Vec3; 2]; 3],
}

impl<'a> Ambient<'a> {
    fn new(scene: &'a Scene) -> Self {
        const DIRECTIONS: usize = 4096;
        let color = scene.description().sky.as_ref().map_or(Vec3::ZERO, |sky| sky.color.emission_rgb() * sky.intensity);
        let mut ambient = Self { color, dome: scene.environment(), cube: Default::default() };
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
