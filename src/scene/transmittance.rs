//! Shadow rays: the transmittance through alpha, smooth panes, media and index-matched boundaries.

use super::compiled_material::CompiledMaterial;
use super::contact::sort_along;
use super::geometry::SceneGeometry;
use super::primitive::{RayMask, SurfaceClass};
use super::spawn::SpawnPoint;
use crate::accel::{CONTINUE, Hit, PACKET, STOP};
use crate::bsdf::{Ggx, fresnel};
use crate::geometry::{Attributes, Ray};
use crate::light::Emitter;
use crate::medium::{MediumStack, Solid};
use crate::sampling::Rng;
use crate::simd::dispatch;
use crate::spectrum::{SampledSpectrum, SampledWavelengths};
use glam::Vec3;
use smallvec::SmallVec;

/// The geometry as one path sees it.
#[derive(Clone, Copy)]
pub struct ShadingContext<'a> {
    pub geometry: &'a SceneGeometry,
    pub wavelengths: &'static SampledWavelengths,
    /// If false, glass passes light straight, however it would have refracted or blurred it.
    pub refraction: bool,
    /// A shadow ray dimmer than this faces Russian roulette.
    pub shadow_rr_threshold: f32,
}

/// A place where the solid that fills the space changes.
pub struct Boundary<'a> {
    /// The member of the contact whose surface this is.
    pub member: usize,
    /// The other solid's surface, where two touch. It tints too.
    other: Option<usize>,
    /// What fills each side; `None` is air.
    near: Option<&'a CompiledMaterial>,
    far: Option<&'a CompiledMaterial>,
}

impl Boundary<'_> {
    /// The far index over the near one, at 587.56 nm.
    #[inline]
    pub fn eta(&self) -> f32 {
        let ior = |side: Option<&CompiledMaterial>| side.map_or(1.0, |material| material.source.ior);
        ior(self.far) / ior(self.near)
    }

    /// The same at each wavelength, if it varies.
    #[inline]
    pub fn dispersive_eta(&self, wavelengths: &SampledWavelengths) -> Option<SampledSpectrum> {
        let ior = |side: Option<&CompiledMaterial>| side.map_or(SampledSpectrum::ONE, |side| side.ior_at(wavelengths));
        self.disperses().then(|| ior(self.far) / ior(self.near))
    }

    #[inline]
    pub fn refracts(&self) -> bool {
        self.eta() != 1.0 || self.disperses()
    }

    #[inline]
    fn disperses(&self) -> bool {
        let dispersion = |side: Option<&CompiledMaterial>| side.map_or(0.0, |material| material.dispersion);
        dispersion(self.near) != dispersion(self.far) || (dispersion(self.near) != 0.0 && self.eta() != 1.0)
    }

    /// Its transmittance when refraction is off: half a slab's Fresnel loss at each face.
    pub fn unrefracted_transmittance(&self, cosine: f32) -> f32 {
        (1.0 - fresnel::thin_dielectric(cosine, self.eta().max(self.eta().recip()))).sqrt()
    }
}

impl<'a> ShadingContext<'a> {
    /// Whether a pane is rough there, so that nothing passes its glass straight.
    #[inline(always)]
    pub fn is_frosted(&self, object: u32, attributes: &Attributes) -> bool {
        let material = self.geometry.material(object);
        self.refraction && material.ior != 1.0 && !Ggx::new(material.roughness.at(attributes)).is_delta()
    }

    /// The transmittance of a thin surface along `direction`.
    #[inline(always)]
    pub fn thin_transmittance(&self, hit: &Hit, direction: Vec3) -> SampledSpectrum {
        let (material, attributes) = (self.geometry.material(hit.object), self.geometry.attributes(hit));
        let coverage = material.coverage(&attributes);
        let mut glass = coverage * material.glass_share(&attributes);
        if glass == 0.0 || self.is_frosted(hit.object, &attributes) {
            return SampledSpectrum::splat(1.0 - coverage);
        }
        if material.ior != 1.0 {
            let normal = self.geometry.surface_with(hit, direction, attributes).shading_normal;
            glass *= 1.0 - fresnel::thin_dielectric(normal.dot(direction).abs(), material.ior);
        }
        self.geometry.color(hit.object, &attributes, self.wavelengths) * glass + (1.0 - coverage)
    }

    /// The product of that over those of `hits` that exist for `mask`.
    #[inline(never)]
    pub fn layers_transmittance(&self, hits: &[Hit], direction: Vec3, mask: RayMask) -> SampledSpectrum {
        let visible = hits.iter().filter(|hit| self.geometry.primitive(hit.object).is_visible_to(mask));
        visible.fold(SampledSpectrum::ONE, |product, hit| product * self.thin_transmittance(hit, direction))
    }

    /// The boundary that `contact` is between the solids that are active before and after it, unless they are the same.
    #[inline]
    pub fn boundary(&self, contact: &[Hit], near: Option<Solid>, far: Option<Solid>) -> Option<Boundary<'a>> {
        let member =
            |side: Option<Solid>| contact.iter().position(|hit| Some(hit.object) == side.map(|solid| solid.object));
        let material = |side: Option<Solid>| side.map(|solid| self.geometry.compiled_material(solid.object));
        let higher = member(near.max(far)).filter(|_| near != far)?;
        Some(Boundary { member: higher, other: member(near.min(far)), near: material(near), far: material(far) })
    }

    /// The tint of what crosses `boundary`, times the share of it that is glass.
    pub fn boundary_tint(&self, contact: &[Hit], boundary: &Boundary) -> SampledSpectrum {
        let faces = [boundary.member].into_iter().chain(boundary.other).map(|member| &contact[member]);
        faces.fold(SampledSpectrum::ONE, |tint, hit| {
            let attributes = self.geometry.attributes(hit);
            let glass = self.geometry.material(hit.object).glass_share(&attributes);
            tint * self.geometry.color(hit.object, &attributes, self.wavelengths) * glass
        })
    }

    /// What `boundary` passes straight along `direction`.
    pub fn boundary_transmittance(&self, contact: &[Hit], boundary: &Boundary, direction: Vec3) -> SampledSpectrum {
        match (boundary.refracts(), self.refraction) {
            (false, _) => self.boundary_tint(contact, boundary),
            (true, true) => SampledSpectrum::ZERO,
            (true, false) => {
                let cosine = self.geometry.surface(&contact[boundary.member], direction).shading_normal.dot(direction);
                self.boundary_tint(contact, boundary) * boundary.unrefracted_transmittance(cosine.abs())
            }
        }
    }
}

/// A shadow ray, ready to trace.
pub struct ShadowRay<'a> {
    pub ray: Ray,
    t_max: f32,
    /// The solids in which it starts.
    media: MediumStack,
    pub state: ShadowRayState<'a>,
}

/// Collects a transmittance from an unordered traversal. Thin surfaces multiply as they come; the rest is sorted afterwards.
pub struct ShadowRayState<'a> {
    pub context: ShadingContext<'a>,
    mask: RayMask,
    transmittance: SampledSpectrum,
    /// Solids' faces, and single-sided ones, which may be twins.
    faces: SmallVec<[Hit; 2]>,
    /// How many hits it has taken.
    pub hits: u32,
    /// Whether it crosses a heterogeneous medium, whose transmittance is only estimated.
    pub met_grid: bool,
}

impl<'a> ShadowRay<'a> {
    #[inline(always)]
    pub fn new(context: ShadingContext<'a>, ray: Ray, t_max: f32, media: MediumStack, mask: RayMask) -> Self {
        let state = ShadowRayState {
            context,
            mask,
            transmittance: SampledSpectrum::ONE,
            faces: SmallVec::new(),
            hits: 0,
            met_grid: false,
        };
        Self { ray, t_max, media, state }
    }

    /// From `spawn`, on whichever side `direction` leaves it. `media` are those of its near side.
    #[inline(always)]
    pub fn from_vertex(
        context: ShadingContext<'a>,
        (spawn, media): (&SpawnPoint, &MediumStack),
        (direction, t_max): (Vec3, f32),
        mask: RayMask,
    ) -> Self {
        let mut shadow = Self::new(context, Ray::default(), 0.0, MediumStack::default(), mask);
        shadow.restart(context, (spawn, media), (direction, t_max), spawn.transmits(direction), mask);
        shadow
    }

    /// Makes it a new ray, from the near side of `spawn`, or its far side if `transmitted`.
    /// A ray is large, so one that waits in a queue is set in place.
    #[inline(always)]
    pub fn restart(
        &mut self,
        context: ShadingContext<'a>,
        (spawn, media): (&SpawnPoint, &MediumStack),
        (direction, t_max): (Vec3, f32),
        transmitted: bool,
        mask: RayMask,
    ) {
        let state = &mut self.state;
        (self.ray, self.t_max, state.context, state.mask) = (spawn.ray(direction, transmitted), t_max, context, mask);
        (state.transmittance, state.hits, state.met_grid) = (SampledSpectrum::ONE, 0, false);
        state.faces.clear();
        if !(media.is_empty() && self.media.is_empty()) {
            self.media = media.clone();
        }
        if !spawn.contact().is_empty() {
            state.transmittance = context.layers_transmittance(spawn.skipped(transmitted), direction, mask);
            if transmitted {
                spawn.cross(context.geometry, &mut self.media);
            }
        }
    }

    /// Makes it a ray toward `emitter`, which it always reaches if that casts no shadows.
    #[inline(always)]
    pub fn toward(&mut self, emitter: &Emitter) -> &mut Self {
        if !emitter.casts_shadows {
            (self.t_max, self.media, self.state.transmittance) = (0.0, MediumStack::default(), SampledSpectrum::ONE);
        }
        self
    }

    /// The share of light that crosses it unscattered. Zero if an opaque or refracting surface lies on it.
    pub fn transmittance(&mut self, rng: &mut Rng) -> SampledSpectrum {
        self.trace(rng);
        self.finish(rng)
    }

    /// Traces it alone. [`Self::finish`] then gives its transmittance.
    pub fn trace(&mut self, rng: &mut Rng) {
        let (bvh, ray, t_max) = (&self.state.context.geometry.bvh, self.ray, self.t_max);
        bvh.traverse_unordered(&ray, t_max, &mut Self::collector(std::slice::from_mut(self), rng));
    }

    /// Traces up to [`PACKET`] coherent rays together. [`Self::finish`] then gives each one's transmittance.
    pub fn trace_packet(shadows: &mut [Self], rng: &mut Rng) {
        let Some(bvh) = shadows.first().map(|first| &first.state.context.geometry.bvh) else { return };
        let (mut rays, mut t_max, count) = ([Ray::default(); PACKET], [0.0; PACKET], shadows.len());
        for (lane, shadow) in shadows.iter().enumerate() {
            (rays[lane], t_max[lane]) = (shadow.ray, shadow.t_max);
        }
        bvh.traverse_packet(&rays[..count], t_max, &mut Self::collector(shadows, rng));
    }

    #[inline(always)]
    fn collector<'s>(shadows: &'s mut [Self], rng: &'s mut Rng) -> impl FnMut(usize, &Hit) -> f32 + use<'s, 'a> {
        #[inline(always)]
        move |lane, hit| {
            let Self { ray, state, .. } = &mut shadows[lane];
            state.add(hit, ray.direction, rng)
        }
    }

    #[inline(always)]
    pub fn finish(&mut self, rng: &mut Rng) -> SampledSpectrum {
        if (self.state.faces.is_empty() && self.media.is_empty()) || self.state.transmittance.is_zero() {
            return self.state.transmittance;
        }
        self.cross_faces(rng)
    }

    #[inline(never)]
    fn cross_faces(&mut self, rng: &mut Rng) -> SampledSpectrum {
        dispatch!(self.state.context.geometry.bvh.backend, _ => self.cross_faces_in_order(rng))
    }

    #[inline(always)]
    fn cross_faces_in_order(&mut self, rng: &mut Rng) -> SampledSpectrum {
        let Self { ray, t_max, media, state: ShadowRayState { context, mask, transmittance, faces, met_grid, .. } } =
            self;
        let (geometry, mask, mut transmittance) = (context.geometry, *mask, *transmittance);
        sort_along(faces);
        let (mut start, mut ahead) = (0.0, &faces[..]);
        loop {
            let end = ahead.first().map_or(f64::from(*t_max), |hit| hit.t);
            // A ray that is still inside at infinity has left through a hole.
            if let Some(segment) = geometry.medium_segment(media, mask, ray, (start, end)).filter(|_| end.is_finite()) {
                *met_grid |= segment.grid.is_some();
                transmittance *= segment.transmittance(context.wavelengths, rng);
            }
            if ahead.is_empty() {
                return transmittance;
            }
            let (contact, near);
            ((contact, ahead), near) =
                (ahead.split_at(geometry.contact_length(ahead, ray.direction)), media.active(mask as u8));
            for hit in contact.iter().filter(|hit| geometry.primitive(hit.object).class == SurfaceClass::Thin) {
                let faces_away = geometry.primitive(hit.object).is_front(hit, ray.direction);
                if faces_away && !geometry.is_hidden_twin(hit, contact, -ray.direction) {
                    transmittance *= context.layers_transmittance(std::slice::from_ref(hit), ray.direction, mask);
                }
            }
            geometry.cross(media, contact, ray.direction);
            if !geometry.has_only_null_boundaries
                && let Some(boundary) = context.boundary(contact, near, media.active(mask as u8))
            {
                transmittance *= context.boundary_transmittance(contact, &boundary, ray.direction);
                if transmittance.is_zero() {
                    return transmittance;
                }
            }
            start = end;
        }
    }
}

impl ShadowRayState<'_> {
    /// Takes a hit, and returns the traversal's new `t_max`.
    #[inline(always)]
    fn add(&mut self, hit: &Hit, direction: Vec3, rng: &mut Rng) -> f32 {
        let primitive = self.context.geometry.primitive(hit.object);
        self.hits += 1;
        let mut passed = match primitive.class {
            _ if !primitive.is_visible_to(self.mask) => return CONTINUE,
            SurfaceClass::Opaque => SampledSpectrum::ZERO,
            SurfaceClass::Thin => self.context.thin_transmittance(hit, direction),
            SurfaceClass::Volume => {
                self.faces.push(*hit);
                return CONTINUE;
            }
        };
        if passed.is_zero() {
            self.transmittance = passed;
            return STOP;
        }
        // Of twin faces, the one toward the light counts. The other waits until it is known whether it has a twin.
        if primitive.is_single_sided && passed != SampledSpectrum::ONE {
            self.faces.push(*hit);
            if primitive.is_front(hit, direction) {
                passed = SampledSpectrum::ONE;
            }
        }
        self.transmittance *= passed;
        let survival = self.transmittance.peak() / self.context.shadow_rr_threshold;
        if survival >= 1.0 {
            return CONTINUE;
        }
        let survives = rng.one() < survival;
        self.transmittance *= if survives { 1.0 / survival } else { 0.0 };
        if survives { CONTINUE } else { STOP }
    }
}
