//! What every path of one render shares.

use super::sampler::WavelengthMode;
use crate::bsdf::LobeFlags;
use crate::geometry::Ray;
use crate::light::{EnvironmentLight, LightSampler};
use crate::medium::MediumStack;
use crate::scene::{AreaLights, Pass, RayMask, Scene, ShadingContext};
use crate::spectrum::SampledWavelengths;

/// What the reference computes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Options {
    pub pass: Pass,
    pub seed: u64,
    /// If false, light only goes straight.
    pub refraction: bool,
    /// If false, RGB triples multiply in place of spectra.
    pub spectral: bool,
    /// If true, beauty leaves out the light that the shadow pass measures. It needs `refraction` off, as photons ignore it.
    pub ambient_only: bool,
}

pub struct RenderContext<'a> {
    pub scene: &'a Scene,
    pub options: Options,
    pub wavelength_mode: WavelengthMode,
    /// The lobes that carry light. The shadow pass is the beauty pass with a white receiver, black opaque
    /// reflection elsewhere, and analytic lights alone.
    pub lobes: LobeFlags,
    /// The mask of camera paths after their first vertex.
    pub bounce_mask: RayMask,
    pub light_sampler: LightSampler,
    pub area_lights: AreaLights,
    pub environment: Option<&'a EnvironmentLight>,
    /// Whether a lamp lies so near a scattering medium that camera paths use equiangular sampling.
    pub has_lamp_in_medium: bool,
    /// In MIS weights, camera paths count as this many times as dense as they are, since they are stratified by pixel.
    pub camera_preference: f32,
    /// The solids around a perspective camera.
    camera_media: MediumStack,
}

impl<'a> RenderContext<'a> {
    pub fn new(scene: &'a Scene, options: Options) -> Self {
        let (geometry, is_beauty) = (scene.geometry(), options.pass == Pass::Beauty);
        let wavelength_mode =
            match (options.spectral, geometry.materials.iter().any(|material| material.dispersion != 0.0)) {
                (false, _) => WavelengthMode::Rgb,
                (true, false) => WavelengthMode::Spectral,
                (true, true) => WavelengthMode::Dispersive,
            };
        let transform = |object: usize| scene.description().objects[object].transform;
        Self {
            scene,
            options,
            wavelength_mode,
            lobes: if is_beauty { LobeFlags::ALL } else { LobeFlags::TRANSLUCENT },
            bounce_mask: if is_beauty { RayMask::All } else { RayMask::Shadow },
            light_sampler: LightSampler::new(scene.emitters()),
            area_lights: if is_beauty { AreaLights::new(geometry, &transform) } else { AreaLights::default() },
            environment: scene.environment().filter(|_| is_beauty),
            has_lamp_in_medium: has_lamp_in_medium(scene),
            camera_preference: 2.0,
            camera_media: geometry.media_at(scene.sensor().position),
        }
    }

    #[inline(always)]
    pub fn is_beauty(&self) -> bool {
        self.options.pass == Pass::Beauty
    }

    #[inline(always)]
    pub fn shading(&self, wavelengths: &'static SampledWavelengths) -> ShadingContext<'a> {
        // The shadow pass is read as numbers, so it follows light much further down.
        let shadow_rr_threshold = if self.is_beauty() { 0.1 } else { 1e-4 };
        ShadingContext {
            geometry: self.scene.geometry(),
            wavelengths,
            refraction: self.options.refraction,
            shadow_rr_threshold,
        }
    }

    /// The solids in which a camera ray starts.
    #[inline(always)]
    pub fn camera_media(&self, ray: &Ray) -> MediumStack {
        if self.scene.sensor().perspective {
            self.camera_media.clone()
        } else {
            self.scene.geometry().media_at(ray.origin)
        }
    }
}

fn has_lamp_in_medium(scene: &Scene) -> bool {
    let geometry = scene.geometry();
    let objects = geometry.primitives.iter().zip(&geometry.placements);
    let scatters: Vec<bool> = geometry.materials.iter().map(|material| material.scatters()).collect();
    let media = objects.filter(|(primitive, _)| scatters[primitive.material]).map(|(_, at)| at.bounds);
    let Some(bounds) = media.reduce(|all, one| all.union(one)).filter(|bounds| !bounds.is_empty()) else {
        return false;
    };
    let mut lamps = scene.emitters().iter().filter_map(|emitter| emitter.bounding_sphere());
    lamps.any(|(centre, _)| centre.distance(centre.clamp(bounds.min, bounds.max)) < 0.1 * bounds.size().length())
}
