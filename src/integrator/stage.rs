//! What every path of one render shares.

use super::Options;
use super::draws::Palette;
use super::glow::Glow;
use super::targets::Targets;
use crate::geometry::Ray;
use crate::light::{Emitter, EnvironmentLight};
use crate::medium::MediumStack;
use crate::scene::{Pass, Scene, ShadingContext};
use crate::spectrum::SampledWavelengths;
use glam::Vec3;

/// A light that looks larger than this from the glass, in steradians, is easily found by the camera's own paths.
const LARGE_LIGHT: f32 = 0.1;

pub struct Stage<'a> {
    pub scene: &'a Scene,
    pub options: Options,
    pub palette: Palette,
    pub glow: Glow,
    /// Whether there is a sky map or a glowing surface to sample.
    pub samples_surroundings: bool,
    pub targets: Targets,
    /// For each light, whether photons carry what is bent on its way from it, and camera paths drop that.
    pub has_photons: Vec<bool>,
    /// The solids around a perspective camera.
    eye_solids: MediumStack,
}

impl<'a> Stage<'a> {
    pub fn new(scene: &'a Scene, options: Options) -> Self {
        let targets = Targets::new(scene, options);
        // Judged from each ball's rim, since a bulb may stand at the centre of a globe.
        let rims = || {
            targets.aims.iter().flat_map(|aim| {
                Vec3::AXES.into_iter().flat_map(|axis| [aim.centre + axis * aim.radius, aim.centre - axis * aim.radius])
            })
        };
        let is_small = |source: &Emitter| rims().any(|point| source.solid_angle(point) < LARGE_LIGHT);
        let by_photons = |source| options.pass == Pass::Shadow || !options.refraction || is_small(source);
        let palette = match (
            options.spectral,
            scene.world().compiled_materials.iter().any(|compiled_material| compiled_material.dispersion != 0.0),
        ) {
            (false, _) => Palette::Rgb,
            (true, false) => Palette::Spectral,
            (true, true) => Palette::Dispersive,
        };
        let glow = if options.pass == Pass::Beauty { Glow::new(scene.world()) } else { Glow::default() };
        Self {
            samples_surroundings: !glow.is_empty()
                || scene.world().environment.as_ref().is_some_and(EnvironmentLight::is_sampled),
            palette,
            scene,
            options,
            glow,
            has_photons: scene.emitters().iter().map(by_photons).collect(),
            targets,
            eye_solids: scene.world().solids_at(scene.sensor().position),
        }
    }

    #[inline]
    pub fn context(&self, wavelengths: &'static SampledWavelengths) -> ShadingContext<'a> {
        // The shadow pass is read as numbers, so it follows light much further down.
        let shadow_rr_threshold = if self.options.pass == Pass::Beauty { 0.1 } else { 1e-4 };
        ShadingContext {
            world: self.scene.world(),
            wavelengths,
            refraction: self.options.refraction,
            shadow_rr_threshold,
        }
    }

    /// The solids in which a camera ray starts.
    #[inline]
    pub fn solids_at_camera(&self, ray: &Ray) -> MediumStack {
        if self.scene.sensor().perspective { self.eye_solids.clone() } else { self.scene.world().solids_at(ray.origin) }
    }
}
