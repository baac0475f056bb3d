//! Multiple importance sampling between the techniques that can make one path (Veach 1997, ch. 9):
//!
//! - path tracing, by NEE or by hitting the light;
//! - light tracing, which connects the first vertex from the camera to the camera;
//! - merging, at the first non-specular vertex from the light, if there is a near-specular one before it
//!   and the camera does not see it directly.
//!
//! The weights are our own approximation of those of Georgiev et al. 2012. In the ratios of the pdfs,
//! the geometry terms cancel, and so nearly do the BSDF pdfs of inner vertices. What is left
//! for each technique is an étendue: that of the light as the camera path finds it, against those of the pixel and of
//! the merging kernel, each times the density of photons. Lobe selection, free flights and Russian roulette are left out
//! from both ends alike. The weights are then approximate but still sum to 1, which is all that unbiasedness needs.

use super::context::RenderContext;
use super::emission::{EmissionDomains, EmissionGuide, LightId, Origin};
use super::guiding::{GuidingCell, GuidingField};
use super::interaction::Interaction;
use super::path_state::{PathState, Scattering};
use crate::bsdf::LobeFlags;
use crate::scene::RayMask;
use glam::Vec3;
use std::f32::consts::PI;

/// The techniques in use, and how many samples each takes.
#[derive(Clone, Copy)]
pub struct MisStrategies<'a> {
    pub context: &'a RenderContext<'a>,
    pub guiding: &'a GuidingField,
    pub domains: Option<&'a EmissionDomains>,
    /// With the number of photons.
    pub light_tracing: Option<(&'a EmissionGuide, f32)>,
    /// With the number of photons in a map, times the gathering paths for each pixel.
    pub merging: Option<(&'a EmissionGuide, f32)>,
    /// Scales every merging radius.
    pub radius_scale: f32,
    /// The camera paths that bounce from a pixel.
    pub camera_paths: &'a (dyn Fn(usize) -> f32 + Sync),
    /// Once this is true, techniques skip their remaining work, and the caller throws their results away.
    pub is_cancelled: &'a (dyn Fn() -> bool + Sync),
}

/// How densely each technique samples a path, up to a common factor.
#[derive(Debug, Clone, Copy)]
pub struct Densities {
    pub camera: f32,
    pub light_tracing: f32,
    pub merging: f32,
}

impl Densities {
    /// The power heuristic, for the technique with the density `own`.
    #[inline]
    pub fn weight(&self, own: f32) -> f32 {
        if own <= 0.0 {
            return 0.0;
        }
        let ratio = |density: f32| if density == own { 1.0 } else { (density / own).powi(2) };
        1.0 / (ratio(self.camera) + ratio(self.light_tracing) + ratio(self.merging))
    }

    /// The product of the light's and the camera's factors.
    #[inline]
    pub fn times(&self, other: &Self) -> Self {
        let product = |a: f32, b: f32| if a == 0.0 || b == 0.0 { 0.0 } else { a * b };
        Self {
            camera: product(self.camera, other.camera),
            light_tracing: product(self.light_tracing, other.light_tracing),
            merging: product(self.merging, other.merging),
        }
    }
}

impl MisStrategies<'_> {
    #[inline(always)]
    pub fn has_photons(&self) -> bool {
        self.light_tracing.is_some() || self.merging.is_some()
    }

    #[inline(always)]
    pub fn guide_at(&self, vertex: &Interaction) -> Option<&GuidingCell> {
        self.guiding.cell(vertex.spawn.position, vertex.spawn.normal)
    }

    /// The light's factors of the densities, for a path whose first vertex from the light has a lobe of `class`,
    /// which would sample the direction to the light with `bsdf_pdf`.
    pub fn light_densities(&self, origin: &Origin, class: LobeFlags, bsdf_pdf: f32) -> Densities {
        let density = |technique: Option<(&EmissionGuide, f32)>| {
            technique.map_or(0.0, |(guide, _)| guide.pdf(origin.domain, origin.point) * origin.density)
        };
        Densities {
            camera: origin.solid_angle + origin.nee_pmf / bsdf_pdf.max(1e-10),
            light_tracing: density(self.light_tracing),
            merging: density(self.merging.filter(|_| class.intersects(LobeFlags::NEAR_SPECULAR))),
        }
    }

    /// The camera's factor for path tracing.
    #[inline]
    pub fn camera_density(&self, pixel: usize) -> f32 {
        self.context.camera_preference * (self.camera_paths)(pixel)
    }

    /// The camera's factor for light tracing: the étendue of a pixel's paths from its first `vertex`, which leave it
    /// with this cosine and pdf.
    #[inline]
    pub fn pixel_etendue(&self, vertex: &Interaction, cosine: f32, pdf: f32) -> f32 {
        let Some((_, photons)) = self.light_tracing else { return 0.0 };
        let (to_camera, pixels_per_area) = self.context.scene.sensor().importance(vertex.spawn.position);
        let foreshortening = if vertex.is_in_medium() { 1.0 } else { to_camera.dot(vertex.spawn.normal).abs() };
        photons * cosine / (pdf * pixels_per_area * foreshortening).max(f32::MIN_POSITIVE)
    }

    /// The camera's factor for merging at a vertex of `object`, per square metre of the kernel.
    #[inline]
    pub fn kernel_etendue(&self, object: u32, is_in_medium: bool, cosine: f32, pdf: f32) -> f32 {
        let Some((_, pairs)) = self.merging else { return 0.0 };
        // In a medium the kernel is a beam, which a photon meets over about a mean free path.
        let medium = self.context.scene.geometry().compiled_material(object).medium.as_ref().filter(|_| is_in_medium);
        pairs * cosine / (pdf * medium.map_or(1.0, |medium| medium.mean_scattering)).max(f32::MIN_POSITIVE)
    }

    /// The radius of merging on or in `object`, for a camera path that has come this far.
    #[inline]
    pub fn merge_radius(&self, object: u32, is_in_medium: bool, travelled: Travelled) -> f32 {
        /// In pixel footprints, where the camera sees the vertex through glass or in a mirror.
        const SEEN: f32 = 1.5;
        /// As a fraction of the distance from the first non-specular vertex, where there is one.
        const SCATTERED: f32 = 0.06;
        /// Upper limits, as fractions of the object's size and of a medium's thickness and mean free path.
        const LARGEST: f32 = 0.03;
        const LARGEST_IN_FREE_PATHS: f32 = 0.15;
        let geometry = self.context.scene.geometry();
        let at = &geometry.placements[object as usize];
        let mut radius = match travelled.since_scattering {
            Some(length) => (SCATTERED * length).min(LARGEST * at.bounds.size().length()),
            None => SEEN * self.context.scene.sensor().footprint(travelled.total),
        };
        if let Some(medium) = geometry.compiled_material(object).medium.as_ref().filter(|_| is_in_medium) {
            let sides = [0, 1, 2].map(|axis| at.to_scene.matrix3.col(axis).length() * at.local_bounds.size()[axis]);
            let thickness = sides.into_iter().filter(|&side| side > 0.0).fold(f32::INFINITY, f32::min);
            radius = radius.min(LARGEST * thickness).min(LARGEST_IN_FREE_PATHS / medium.mean_scattering);
        }
        radius * self.radius_scale
    }
}

/// The length of a camera path: in all, and from its first non-specular vertex.
#[derive(Debug, Clone, Copy, Default)]
pub struct Travelled {
    pub total: f32,
    pub since_scattering: Option<f32>,
}

impl Travelled {
    #[inline(always)]
    pub fn plus(self, length: f32) -> Self {
        Self { total: self.total + length, since_scattering: self.since_scattering.map(|since| since + length) }
    }
}

/// The camera's factors of the densities, kept up along a camera path.
#[derive(Debug, Clone, Copy)]
pub struct CameraSubpath {
    pub densities: Densities,
    pub travelled: Travelled,
}

impl CameraSubpath {
    #[inline(always)]
    pub fn new(strategies: &MisStrategies, pixel: usize) -> Self {
        let camera = if strategies.has_photons() { strategies.camera_density(pixel) } else { 1.0 };
        Self { densities: Densities { camera, light_tracing: 0.0, merging: 0.0 }, travelled: Travelled::default() }
    }

    /// The factors for a path that goes on from `vertex` with the relative index `eta`, but is not merged or connected there.
    #[inline]
    pub fn through(&self, vertex: &Interaction, eta: f32) -> Densities {
        // n² × étendue is what refraction conserves.
        let scale = f32::from(vertex.is_reciprocal) / (eta * eta);
        let Densities { camera, light_tracing, merging } = self.densities;
        Densities { camera, light_tracing: light_tracing * scale, merging: merging * scale }
    }

    /// Adds `vertex`, which `path` is about to leave by `scattering`.
    pub fn extend(
        &mut self,
        strategies: &MisStrategies,
        path: &PathState,
        vertex: &Interaction,
        scattering: &Scattering,
    ) {
        let Scattering { lobe, sample, guided_pdf, .. } = scattering;
        let cosine = vertex.bsdf.cosine(vertex.bsdf.to_local(sample.wi));
        (self.densities, self.travelled) = (self.through(vertex, sample.eta), self.travelled.plus(vertex.t));
        if path.depth == 0 && vertex.is_reciprocal && lobe.class.intersects(LobeFlags::NON_DELTA) {
            self.densities.light_tracing = strategies.pixel_etendue(vertex, cosine, *guided_pdf);
        }
        if lobe.class.intersects(LobeFlags::NON_SPECULAR) {
            if path.depth > 0 {
                let (object, is_in_medium) = (vertex.object, vertex.is_in_medium());
                let radius = strategies.merge_radius(object, is_in_medium, self.travelled);
                self.densities.merging =
                    PI * radius * radius * strategies.kernel_etendue(object, is_in_medium, cosine, sample.pdf);
            }
            self.travelled.since_scattering.get_or_insert(0.0);
        }
    }
}

/// The last vertex of a camera path, from which it reaches a light.
#[derive(Debug, Clone, Copy)]
pub struct LightConnection {
    pub object: u32,
    pub position: Vec3,
    pub class: LobeFlags,
    /// The lobe's own, for the direction to the light.
    pub pdf: f32,
    /// The camera's factors, through that lobe.
    pub densities: Densities,
}

impl LightConnection {
    /// The path tracer's MIS weight against photons; `None` if no photon could have made the path.
    #[inline]
    pub fn weight(&self, strategies: &MisStrategies, light: LightId, to_light: Vec3) -> Option<f32> {
        let domains = strategies.domains.filter(|_| self.class.intersects(EmissionDomains::FIRST_LOBES))?;
        let origin = domains.origin(strategies.context, light, self.object, self.position, to_light)?;
        let densities = strategies.light_densities(&origin, self.class, self.pdf).times(&self.densities);
        Some(if densities.light_tracing + densities.merging > 0.0 { densities.weight(densities.camera) } else { 1.0 })
    }
}

/// Whether `vertex` may take light from an analytic light by a lobe of `class`, once the path has scattered.
/// What casts no shadow is lit, and reflects that light diffusely, but does nothing else to it.
#[inline(always)]
pub fn passes_on_light(path: &PathState, object: u32, class: LobeFlags) -> bool {
    class == LobeFlags::OPAQUE.and(LobeFlags::NON_SPECULAR)
        || path.context.geometry.primitive(object).is_visible_to(RayMask::Shadow)
}
