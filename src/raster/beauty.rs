//! Simple Lambertian shading under any shadow pass, so that beauty images differ only in their shadows.

use super::caster::{Caster, MipLevels, SlicedVolume};
use super::gbuffer::{GBuffer, RUN, UnshadowedRadiance, light_weight};
use super::noise::lattice;
use super::settings::PipelineSettings;
use crate::accel::{Hit, PACKET};
use crate::geometry::{Attributes, Ray};
use crate::images::{Image, enlarged_pixel};
use crate::light::EnvironmentLight;
use crate::parallel;
use crate::sampling::warp::{Frame, cosine_hemisphere};
use crate::scene::{HitList, Receiver, Scene};
use crate::sort;
use glam::{DVec3, Vec2, Vec3};
use smallvec::SmallVec;
use std::f32::consts::PI;

/// Pixels in one job.
const CHUNK: usize = 32 * RUN;

/// Lambertian direct light times `shadow`, which has the sensor's size, plus the unshadowed sky and emission. All of it
/// is seen through the translucent layers in front of the receiver.
pub fn shade(scene: &Scene, shadow: &Image, gbuffer: &GBuffer) -> Image {
    let radiance = cached_radiance(scene, gbuffer);
    let shaded = |pixel: usize| radiance[pixel].direct * visibility(shadow, pixel) + radiance[pixel].ambient;
    Image::opaque(shadow.width, shadow.height, parallel::tabulate(shadow.rgb.len(), shaded))
}

/// The light of one view, split so that it can be shown under any shadow pass.
pub struct Lighting {
    /// Lambertian direct light, unshadowed.
    pub direct: Vec<Vec3>,
    size: [usize; 2],
    /// All that no shadow pass changes. It may be smaller than the view.
    ambient: Vec<Vec3>,
    ambient_size: [usize; 2],
}

impl Lighting {
    pub fn new(scene: &Scene, gbuffer: &GBuffer, (ambient, ambient_size): (Vec<Vec3>, [usize; 2])) -> Self {
        let direct = match gbuffer.radiance.get() {
            Some(radiance) => radiance.iter().map(|pixel| pixel.direct).collect(),
            None => unshadowed_radiance(scene, gbuffer, |pixel| pixel.direct),
        };
        Self { direct, size: scene.camera().size, ambient, ambient_size }
    }

    pub fn ambient(&self, pixel: usize) -> Vec3 {
        match self.ambient_size == self.size {
            true => self.ambient[pixel],
            false => enlarged_pixel((&self.ambient, self.ambient_size), self.size, pixel),
        }
    }

    pub fn pixel_under(&self, shadow: &Image, pixel: usize) -> Vec3 {
        self.direct[pixel] * visibility(shadow, pixel) + self.ambient(pixel)
    }

    pub fn under(&self, shadow: &Image) -> Image {
        let shaded = |pixel: usize| self.pixel_under(shadow, pixel);
        Image::opaque(shadow.width, shadow.height, parallel::tabulate(shadow.rgb.len(), shaded))
    }
}

/// A shadow pass is 1 with no alpha where it found no lit receiver, which must not light the G-buffer's samples.
fn visibility(shadow: &Image, pixel: usize) -> Vec3 {
    shadow.rgb[pixel] * shadow.alpha[pixel]
}

pub(super) fn cached_radiance<'a>(scene: &Scene, gbuffer: &'a GBuffer) -> &'a [UnshadowedRadiance] {
    // It is computed outside the cell's lock, because work stealing could re-enter this function.
    gbuffer.radiance.get().unwrap_or_else(|| {
        let radiance = unshadowed_radiance(scene, gbuffer, |pixel| pixel);
        gbuffer.radiance.get_or_init(|| radiance)
    })
}

/// The `part` of each pixel's.
fn unshadowed_radiance<T: Clone + Default + Send>(
    scene: &Scene,
    gbuffer: &GBuffer,
    part: fn(UnshadowedRadiance) -> T,
) -> Vec<T> {
    let casters = Caster::all(scene, &PipelineSettings::DEFAULT, &gbuffer.mip_cache);
    let (shader, spp) = (BeautyShader::new(scene, &casters), gbuffer.spp() as usize);
    let mut radiance = vec![T::default(); scene.sensor().pixel_count()];
    parallel::for_each(radiance.chunks_mut(CHUNK).enumerate(), |(chunk, radiance)| {
        let indices = chunk * CHUNK * spp..(chunk * CHUNK + radiance.len()) * spp;
        let packet = |first| shader.shade_packet(&gbuffer.pattern.packet(scene.sensor(), first));
        let samples = indices.clone().step_by(PACKET).map(packet).collect::<Vec<_>>().into_flattened();
        for (run, radiance) in radiance.chunks_mut(RUN).enumerate() {
            let bounds = &gbuffer.run_bounds[chunk * CHUNK / RUN + run];
            let emitters: Vec<_> = scene.emitters().iter().filter(|emitter| emitter.may_reach(bounds)).collect();
            for (kept, first) in radiance.iter_mut().zip((run * RUN * spp..).step_by(spp)) {
                let mut radiance = UnshadowedRadiance::default();
                for (in_pixel, [brdf, ambient, emitted]) in samples[first..][..spp].iter().enumerate() {
                    let sample = &gbuffer.samples[indices.start + first + in_pixel];
                    radiance.ambient += ambient / spp as f32;
                    radiance.emitted += emitted / spp as f32;
                    radiance.albedo += brdf * (PI / spp as f32);
                    for emitter in &emitters {
                        radiance.direct +=
                            emitter.rgb_at(sample.position) * brdf * light_weight(emitter, sample, in_pixel, spp);
                    }
                }
                *kept = part(radiance);
            }
        }
    });
    radiance
}

struct BeautyShader<'a> {
    scene: &'a Scene,
    casters: &'a [Caster<'a>],
    /// The heterogeneous media that the camera sees.
    volumes: Vec<&'a SlicedVolume<'a>>,
    /// Each material's colour and emitted radiance, before textures.
    colors: Vec<(Vec3, Vec3)>,
    ambient: AmbientCube<'a>,
}

/// A translucent surface or a slice of a medium, in front of a receiver.
struct TranslucentLayer {
    distance: f32,
    transmittance: Vec3,
    emitted: Vec3,
}

impl<'a> BeautyShader<'a> {
    fn new(scene: &'a Scene, casters: &'a [Caster<'a>]) -> Self {
        let colors = (scene.description().materials.iter()).map(|material| {
            (material.color.color.rgb(), material.emission.color.emission_rgb() * material.emission_strength)
        });
        let visible = casters.iter().filter(|caster| caster.object.camera_visible);
        let volumes = visible.filter_map(|caster| caster.volume.as_deref()).collect();
        Self { scene, casters, volumes, colors: colors.collect(), ambient: AmbientCube::new(scene) }
    }

    /// For each ray, the radiance at the camera per unit of direct irradiance, the ambient radiance, and its emitted part.
    fn shade_packet(&self, rays: &[Ray; PACKET]) -> [[Vec3; 3]; PACKET] {
        let mut crossed: [HitList; PACKET] = Default::default();
        let receivers = self.scene.receivers(rays, |lane, hit| {
            let caster = &self.casters[hit.object as usize];
            if caster.translucency.is_some() && caster.object.camera_visible {
                crossed[lane].push(*hit);
            }
        });
        std::array::from_fn(|lane| {
            let (ray, receiver) = (rays[lane], receivers[lane].as_ref());
            let sky = || [Vec3::ZERO, Vec3::ZERO, self.ambient.sky(ray.direction)];
            let [brdf, reflected, own] = receiver.map_or_else(sky, |receiver| self.lambertian(receiver));
            let t_max = receiver.map_or(f32::INFINITY, |receiver| receiver.distance * (1.0 - 1e-4));
            let (transmittance, emitted) = self.composite_layers(ray, t_max, &crossed[lane]);
            [transmittance * brdf, transmittance * (reflected + own) + emitted, transmittance * own + emitted]
        })
    }

    /// The BRDF of `receiver`, the sky that it reflects, and its emission.
    fn lambertian(&self, receiver: &Receiver) -> [Vec3; 3] {
        let (caster, point) = (&self.casters[receiver.object], &receiver.attributes);
        let (material, color) = (caster.material.source, self.colors[caster.object.material].0);
        let reflected = 1.0 - material.diffuse_transmission.at(point);
        let albedo = color * material.color.texel(point) * point.color.truncate() * reflected;
        [albedo / PI, albedo * self.ambient.mean_radiance(receiver.shading_normal), self.emission(caster, point)]
    }

    /// The transmittance of the layers on `ray` up to `t_max`, and the radiance that they emit toward the camera.
    fn composite_layers(&self, ray: Ray, t_max: f32, crossed: &[Hit]) -> (Vec3, Vec3) {
        let surfaces = crossed.iter().filter(|hit| hit.t < f64::from(t_max)).map(|hit| {
            let (caster, point) = (&self.casters[hit.object as usize], self.scene.attributes(hit));
            let sample = caster.sample(&point, &MipLevels::default());
            let emitted = self.emission(caster, &point) * sample.coverage;
            TranslucentLayer { distance: hit.t as f32, transmittance: sample.transmittance(), emitted }
        });
        let slices =
            self.volumes.iter().flat_map(|volume| volume.slices(ray, t_max, PipelineSettings::DEFAULT.casters.slices));
        let slices =
            slices.map(|(distance, transmittance)| TranslucentLayer { distance, transmittance, emitted: Vec3::ZERO });
        let mut layers: SmallVec<[TranslucentLayer; 4]> = surfaces.chain(slices).collect();
        sort::by(&mut layers, |a, b| a.distance.total_cmp(&b.distance));
        layers.iter().fold((Vec3::ONE, Vec3::ZERO), |(transmittance, emitted), layer| {
            (transmittance * layer.transmittance, emitted + transmittance * layer.emitted)
        })
    }

    fn emission(&self, caster: &Caster, point: &Attributes) -> Vec3 {
        self.colors[caster.object.material].1 * caster.material.source.emission.texel(point)
    }
}

/// The sky, and its cosine-weighted mean about each of the six axes: an ambient cube (McTaggart 2004).
struct AmbientCube<'a> {
    color: Vec3,
    environment: Option<&'a EnvironmentLight>,
    cube: [[Vec3; 2]; 3],
}

impl<'a> AmbientCube<'a> {
    fn new(scene: &'a Scene) -> Self {
        const DIRECTIONS: usize = 4096;
        let color = scene.description().sky.as_ref().map_or(Vec3::ZERO, |sky| sky.color.emission_rgb() * sky.intensity);
        let mut ambient = Self { color, environment: scene.environment(), cube: Default::default() };
        let mean_about = |normal: Vec3| {
            let local = |index| cosine_hemisphere(lattice(index, DIRECTIONS, Vec2::splat(0.5)));
            let radiances = (0..DIRECTIONS).map(|index| ambient.sky(Frame::around(normal).to_world(local(index))));
            (radiances.map(|radiance| radiance.as_dvec3()).sum::<DVec3>() / DIRECTIONS as f64).as_vec3()
        };
        ambient.cube = Vec3::AXES.map(|axis| [mean_about(axis), mean_about(-axis)]);
        ambient
    }

    fn sky(&self, direction: Vec3) -> Vec3 {
        self.color * self.environment.map_or(Vec3::ONE, |environment| environment.texel(direction))
    }

    fn mean_radiance(&self, normal: Vec3) -> Vec3 {
        (0..3).map(|axis| self.cube[axis][usize::from(normal[axis] < 0.0)] * normal[axis].powi(2)).sum()
    }
}
