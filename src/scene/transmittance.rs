//! Light that passes without turning: through alpha, panes, media, and solids that match their surroundings.

use super::compiled_material::CompiledMaterial;
use super::contact::{SpawnPoint, sort_along};
use super::primitive::{RayMask, SurfaceClass};
use super::world::World;
use crate::accel::{CONTINUE, Hit, STOP};
use crate::bsdf::{Ggx, fresnel};
use crate::geometry::{Attributes, Ray};
use crate::medium::MediumStack;
use crate::sampling::Rng;
use crate::spectrum::{SampledSpectrum, SampledWavelengths};
use glam::Vec3;
use smallvec::SmallVec;

/// A world as one path sees it.
#[derive(Clone, Copy)]
pub struct ShadingContext<'a> {
    pub world: &'a World,
    pub wavelengths: &'static SampledWavelengths,
    /// If false, glass passes light straight, however it would have bent or blurred it.
    pub refraction: bool,
    /// A shadow ray dimmer than this faces Russian roulette.
    pub shadow_rr_threshold: f32,
}

/// A place where what fills the space changes.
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
        let ior = |side: Option<&CompiledMaterial>| side.map_or(1.0, |compiled_material| compiled_material.ior);
        ior(self.far) / ior(self.near)
    }

    /// The same at each wavelength, if it varies.
    #[inline]
    pub fn dispersive_eta(&self, wavelengths: &SampledWavelengths) -> Option<SampledSpectrum> {
        let ior = |side: Option<&CompiledMaterial>| {
            side.map_or(SampledSpectrum::ONE, |compiled_material| compiled_material.ior_at(wavelengths))
        };
        self.disperses().then(|| ior(self.far) / ior(self.near))
    }

    #[inline]
    pub fn bends(&self) -> bool {
        self.eta() != 1.0 || self.disperses()
    }

    #[inline]
    fn disperses(&self) -> bool {
        let dispersion =
            |side: Option<&CompiledMaterial>| side.map_or(0.0, |compiled_material| compiled_material.dispersion);
        dispersion(self.near) != dispersion(self.far) || (dispersion(self.near) != 0.0 && self.eta() != 1.0)
    }

    /// What it passes when light is sent straight: half a slab's Fresnel loss at each face.
    pub fn straight_share(&self, cosine: f32) -> f32 {
        (1.0 - fresnel::thin_dielectric(cosine, self.eta().max(self.eta().recip()))).sqrt()
    }
}

impl<'a> ShadingContext<'a> {
    /// Whether a pane is frosted there, so that nothing passes its glass straight.
    #[inline]
    pub fn is_frosted(&self, object: u32, attributes: &Attributes) -> bool {
        let material = self.world.material(object);
        self.refraction && material.ior != 1.0 && !Ggx::new(material.roughness.at(attributes)).is_delta()
    }

    /// What a sheet passes straight along `direction`.
    #[inline]
    pub fn through_sheet(&self, hit: &Hit, direction: Vec3) -> SampledSpectrum {
        let (material, attributes) = (self.world.material(hit.object), self.world.attributes(hit));
        let coverage = material.coverage(&attributes);
        let mut glass = coverage * material.glass_share(&attributes);
        if glass == 0.0 || self.is_frosted(hit.object, &attributes) {
            return SampledSpectrum::splat(1.0 - coverage);
        }
        if material.ior != 1.0 {
            glass *= 1.0
                - fresnel::thin_dielectric(
                    self.world.surface(hit, direction).shading_normal.dot(direction).abs(),
                    material.ior,
                );
        }
        self.world.color(hit.object, &attributes, self.wavelengths) * glass + (1.0 - coverage)
    }

    /// What those of `sheets` that `mask` sees pass straight.
    #[inline(always)]
    pub fn through_sheets(&self, sheets: &[Hit], direction: Vec3, mask: RayMask) -> SampledSpectrum {
        let seen = sheets.iter().filter(|hit| self.world.primitive(hit.object).is_seen_by(mask));
        seen.fold(SampledSpectrum::ONE, |through, hit| through * self.through_sheet(hit, direction))
    }

    /// The boundary that `contact` is between the solids `before` and `after` it, unless the same one fills both sides.
    #[inline]
    pub fn boundary(
        &self,
        contact: &[Hit],
        before: &MediumStack,
        after: &MediumStack,
        mask: RayMask,
    ) -> Option<Boundary<'a>> {
        let world = self.world;
        let (near, far) = (world.active_medium(before, mask), world.active_medium(after, mask));
        if near == far {
            return None;
        }
        let mut sides = [near, far].map(|side| side.map(|object| (world.primitive(object).priority, object)));
        sides.sort();
        let [lower, higher] =
            sides.map(|side| contact.iter().position(|hit| Some(hit.object) == side.map(|side| side.1)));
        let compiled_material = |side: Option<u32>| side.map(|object| world.compiled_material(object));
        Some(Boundary { member: higher?, other: lower, near: compiled_material(near), far: compiled_material(far) })
    }

    /// The tint of what crosses `boundary`, times the share of it that is glass.
    #[inline]
    pub fn boundary_tint(&self, contact: &[Hit], boundary: &Boundary) -> SampledSpectrum {
        let face = |member: usize| {
            let (object, attributes) = (contact[member].object, self.world.attributes(&contact[member]));
            self.world.color(object, &attributes, self.wavelengths)
                * self.world.material(object).glass_share(&attributes)
        };
        boundary.other.map_or_else(|| face(boundary.member), |other| face(boundary.member) * face(other))
    }

    /// What `boundary` passes straight along `direction`.
    #[inline]
    pub fn through_boundary(&self, contact: &[Hit], boundary: &Boundary, direction: Vec3) -> SampledSpectrum {
        match (boundary.bends(), self.refraction) {
            (false, _) => self.boundary_tint(contact, boundary),
            (true, true) => SampledSpectrum::ZERO,
            (true, false) => {
                let cosine = self.world.surface(&contact[boundary.member], direction).shading_normal.dot(direction);
                self.boundary_tint(contact, boundary) * boundary.straight_share(cosine.abs())
            }
        }
    }

    /// The share of light that crosses `ray`, from within `solids` and up to `reach`, without turning.
    #[inline]
    pub fn transmittance(
        &self,
        ray: &Ray,
        reach: f32,
        solids: &MediumStack,
        mask: RayMask,
        random: &mut Rng,
    ) -> SampledSpectrum {
        if let Some(length) = self.world.hollow(solids).and_then(|hollow| hollow.room(ray)?.all_of(reach)) {
            return self.through_medium(ray, (0.0, length.into()), solids, mask, random);
        }
        self.search(ray, reach, solids, mask, random)
    }

    fn search(&self, ray: &Ray, reach: f32, solids: &MediumStack, mask: RayMask, random: &mut Rng) -> SampledSpectrum {
        let mut passage = ShadowRayState::new(mask);
        self.world.bvh.traverse_unordered(ray, reach, &mut |hit| passage.add(self, ray, hit, random));
        passage.finish(self, ray, reach, solids, random)
    }

    /// What passes whatever fills `solids`, along a `span` of `ray`.
    #[inline(always)]
    fn through_medium(
        &self,
        ray: &Ray,
        span: (f64, f64),
        solids: &MediumStack,
        mask: RayMask,
        random: &mut Rng,
    ) -> SampledSpectrum {
        let stretch = self.world.stretch(solids, mask, ray, span.0, span.1);
        stretch.map_or(SampledSpectrum::ONE, |stretch| stretch.transmittance(self.wavelengths, random))
    }

    /// The transmittance from `site`, on whichever side `direction` leaves it.
    #[inline]
    pub fn transmittance_from(
        &self,
        site: &SpawnPoint,
        direction: Vec3,
        reach: f32,
        mask: RayMask,
        random: &mut Rng,
    ) -> SampledSpectrum {
        let through = site.goes_through(direction);
        let covers = self.through_sheets(site.covers(through), direction, mask);
        covers * self.transmittance(&site.ray(direction, through), reach, site.solids(through), mask, random)
    }
}

/// Collects a transmittance from a search of the tree. Sheets multiply in any order; solids are sorted afterwards.
pub struct ShadowRayState {
    mask: RayMask,
    through: SampledSpectrum,
    faces: SmallVec<[Hit; 2]>,
}

impl ShadowRayState {
    #[inline]
    pub fn new(mask: RayMask) -> Self {
        Self { mask, through: SampledSpectrum::ONE, faces: SmallVec::new() }
    }

    /// Takes a hit, and returns the search's new reach.
    #[inline]
    pub fn add(&mut self, context: &ShadingContext, ray: &Ray, hit: &Hit, random: &mut Rng) -> f32 {
        let primitive = context.world.primitive(hit.object);
        match primitive.class {
            _ if !primitive.is_seen_by(self.mask) => return CONTINUE,
            SurfaceClass::Opaque => self.through = SampledSpectrum::ZERO,
            SurfaceClass::Thin => self.through *= context.through_sheet(hit, ray.direction),
            SurfaceClass::Volume => self.faces.push(*hit),
        }
        let chance = self.through.peak() / context.shadow_rr_threshold;
        if chance >= 1.0 {
            return CONTINUE;
        }
        let survives = chance > 0.0 && random.one() < chance;
        self.through *= if survives { 1.0 / chance } else { 0.0 };
        if survives { CONTINUE } else { STOP }
    }

    /// The transmittance of `ray`, which starts in `solids`.
    #[inline]
    pub fn finish(
        &mut self,
        context: &ShadingContext,
        ray: &Ray,
        reach: f32,
        solids: &MediumStack,
        random: &mut Rng,
    ) -> SampledSpectrum {
        if (self.faces.is_empty() && solids.is_empty()) || self.through.is_zero() {
            return self.through;
        }
        let (world, mask) = (context.world, self.mask);
        sort_along(&mut self.faces);
        let (mut through, mut solids, mut start, mut ahead) = (self.through, solids.clone(), 0.0, &self.faces[..]);
        while !ahead.is_empty() {
            let (contact, rest) = ahead.split_at(world.touching(ahead, ray));
            through *= context.through_medium(ray, (start, contact[0].t), &solids, mask, random);
            let before = (!world.solids_are_bare).then(|| solids.clone());
            contact.iter().for_each(|hit| world.cross(&mut solids, hit, ray.direction));
            if let Some(boundary) = before.and_then(|before| context.boundary(contact, &before, &solids, mask)) {
                through *= context.through_boundary(contact, &boundary, ray.direction);
                if through.is_zero() {
                    return through;
                }
            }
            (start, ahead) = (contact[0].t, rest);
        }
        // A ray that is still inside at infinity has left through a hole.
        if reach.is_finite() {
            through * context.through_medium(ray, (start, reach.into()), &solids, mask, random)
        } else {
            through
        }
    }
}
