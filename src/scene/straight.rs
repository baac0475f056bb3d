//! Light that passes without turning: through alpha, panes, media, and solids that match their surroundings.

use super::body::{Role, Viewer};
use super::contact::{Site, sort_along};
use super::substance::Substance;
use super::world::World;
use crate::accel::{GO_ON, Hit, STOP};
use crate::bsdf::{Ggx, fresnel};
use crate::geometry::{Attributes, Ray};
use crate::medium::SolidStack;
use crate::sampling::Random;
use crate::spectrum::{Spectrum, Wavelengths};
use glam::Vec3;
use smallvec::SmallVec;

/// A world as one path sees it.
#[derive(Clone, Copy)]
pub struct Optics<'a> {
    pub world: &'a World,
    pub wavelengths: &'static Wavelengths,
    /// If false, glass passes light straight, however it would have bent or blurred it.
    pub refraction: bool,
    /// A shadow ray dimmer than this faces Russian roulette.
    pub faint: f32,
}

/// A place where what fills the space changes.
pub struct Boundary<'a> {
    /// The member of the contact whose surface this is.
    pub member: usize,
    /// The other solid's surface, where two touch. It tints too.
    other: Option<usize>,
    /// What fills each side; `None` is air.
    near: Option<&'a Substance>,
    far: Option<&'a Substance>,
}

impl Boundary<'_> {
    /// The far index over the near one, at 587.56 nm.
    #[inline]
    pub fn eta(&self) -> f32 {
        let ior = |side: Option<&Substance>| side.map_or(1.0, |substance| substance.ior);
        ior(self.far) / ior(self.near)
    }

    /// The same at each wavelength, if it varies.
    #[inline]
    pub fn dispersive_eta(&self, wavelengths: &Wavelengths) -> Option<Spectrum> {
        let ior = |side: Option<&Substance>| side.map_or(Spectrum::ONE, |substance| substance.ior_at(wavelengths));
        self.disperses().then(|| ior(self.far) / ior(self.near))
    }

    #[inline]
    pub fn bends(&self) -> bool {
        self.eta() != 1.0 || self.disperses()
    }

    #[inline]
    fn disperses(&self) -> bool {
        let dispersion = |side: Option<&Substance>| side.map_or(0.0, |substance| substance.dispersion);
        dispersion(self.near) != dispersion(self.far) || (dispersion(self.near) != 0.0 && self.eta() != 1.0)
    }

    /// What it passes when light is sent straight: half a slab's Fresnel loss at each face.
    pub fn straight_share(&self, cosine: f32) -> f32 {
        (1.0 - fresnel::pane(cosine, self.eta().max(self.eta().recip()))).sqrt()
    }
}

impl<'a> Optics<'a> {
    /// Whether a pane is frosted there, so that nothing passes its glass straight.
    #[inline]
    pub fn is_frosted(&self, object: u32, attributes: &Attributes) -> bool {
        let material = self.world.material(object);
        self.refraction && material.ior != 1.0 && !Ggx::new(material.roughness.at(attributes)).is_smooth()
    }

    /// What a sheet passes straight along `direction`.
    #[inline]
    pub fn through_sheet(&self, hit: &Hit, direction: Vec3) -> Spectrum {
        let (material, attributes) = (self.world.material(hit.object), self.world.attributes(hit));
        let coverage = material.coverage(&attributes);
        let mut glass = coverage * material.glass_share(&attributes);
        if glass == 0.0 || self.is_frosted(hit.object, &attributes) {
            return Spectrum::flat(1.0 - coverage);
        }
        if material.ior != 1.0 {
            glass *= 1.0
                - fresnel::pane(self.world.surface(hit, direction).shading_normal.dot(direction).abs(), material.ior);
        }
        self.world.color(hit.object, &attributes, self.wavelengths) * glass + (1.0 - coverage)
    }

    /// What those of `sheets` that `viewer` sees pass straight.
    #[inline(always)]
    pub fn through_sheets(&self, sheets: &[Hit], direction: Vec3, viewer: Viewer) -> Spectrum {
        let seen = sheets.iter().filter(|hit| self.world.body(hit.object).is_seen_by(viewer));
        seen.fold(Spectrum::ONE, |through, hit| through * self.through_sheet(hit, direction))
    }

    /// The boundary that `contact` is between the solids `before` and `after` it, unless the same one fills both sides.
    #[inline]
    pub fn boundary(
        &self,
        contact: &[Hit],
        before: &SolidStack,
        after: &SolidStack,
        viewer: Viewer,
    ) -> Option<Boundary<'a>> {
        let world = self.world;
        let (near, far) = (world.filler(before, viewer), world.filler(after, viewer));
        if near == far {
            return None;
        }
        let mut sides = [near, far].map(|side| side.map(|object| (world.body(object).priority, object)));
        sides.sort();
        let [lower, higher] =
            sides.map(|side| contact.iter().position(|hit| Some(hit.object) == side.map(|side| side.1)));
        let substance = |side: Option<u32>| side.map(|object| world.substance(object));
        Some(Boundary { member: higher?, other: lower, near: substance(near), far: substance(far) })
    }

    /// The tint of what crosses `boundary`, times the share of it that is glass.
    #[inline]
    pub fn boundary_tint(&self, contact: &[Hit], boundary: &Boundary) -> Spectrum {
        let face = |member: usize| {
            let (object, attributes) = (contact[member].object, self.world.attributes(&contact[member]));
            self.world.color(object, &attributes, self.wavelengths)
                * self.world.material(object).glass_share(&attributes)
        };
        boundary.other.map_or_else(|| face(boundary.member), |other| face(boundary.member) * face(other))
    }

    /// What `boundary` passes straight along `direction`.
    #[inline]
    pub fn through_boundary(&self, contact: &[Hit], boundary: &Boundary, direction: Vec3) -> Spectrum {
        match (boundary.bends(), self.refraction) {
            (false, _) => self.boundary_tint(contact, boundary),
            (true, true) => Spectrum::ZERO,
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
        solids: &SolidStack,
        viewer: Viewer,
        random: &mut Random,
    ) -> Spectrum {
        if let Some(length) = self.world.hollow(solids).and_then(|hollow| hollow.room(ray)?.all_of(reach)) {
            return self.through_medium(ray, (0.0, length.into()), solids, viewer, random);
        }
        self.search(ray, reach, solids, viewer, random)
    }

    fn search(&self, ray: &Ray, reach: f32, solids: &SolidStack, viewer: Viewer, random: &mut Random) -> Spectrum {
        let mut passage = Passage::new(viewer);
        self.world.accel.within(ray, reach, &mut |hit| passage.add(self, ray, hit, random));
        passage.finish(self, ray, reach, solids, random)
    }

    /// What passes whatever fills `solids`, along a `span` of `ray`.
    #[inline(always)]
    fn through_medium(
        &self,
        ray: &Ray,
        span: (f64, f64),
        solids: &SolidStack,
        viewer: Viewer,
        random: &mut Random,
    ) -> Spectrum {
        let stretch = self.world.stretch(solids, viewer, ray, span.0, span.1);
        stretch.map_or(Spectrum::ONE, |stretch| stretch.transmittance(self.wavelengths, random))
    }

    /// The transmittance from `site`, on whichever side `direction` leaves it.
    #[inline]
    pub fn transmittance_from(
        &self,
        site: &Site,
        direction: Vec3,
        reach: f32,
        viewer: Viewer,
        random: &mut Random,
    ) -> Spectrum {
        let through = site.goes_through(direction);
        let covers = self.through_sheets(site.covers(through), direction, viewer);
        covers * self.transmittance(&site.ray(direction, through), reach, site.solids(through), viewer, random)
    }
}

/// Collects a transmittance from a search of the tree. Sheets multiply in any order; solids are sorted afterwards.
pub struct Passage {
    viewer: Viewer,
    through: Spectrum,
    faces: SmallVec<[Hit; 2]>,
}

impl Passage {
    #[inline]
    pub fn new(viewer: Viewer) -> Self {
        Self { viewer, through: Spectrum::ONE, faces: SmallVec::new() }
    }

    /// Takes a hit, and returns the search's new reach.
    #[inline]
    pub fn add(&mut self, optics: &Optics, ray: &Ray, hit: &Hit, random: &mut Random) -> f32 {
        let body = optics.world.body(hit.object);
        match body.role {
            _ if !body.is_seen_by(self.viewer) => return GO_ON,
            Role::Wall => self.through = Spectrum::ZERO,
            Role::Sheet => self.through *= optics.through_sheet(hit, ray.direction),
            Role::Solid => self.faces.push(*hit),
        }
        let chance = self.through.peak() / optics.faint;
        if chance >= 1.0 {
            return GO_ON;
        }
        let survives = chance > 0.0 && random.one() < chance;
        self.through *= if survives { 1.0 / chance } else { 0.0 };
        if survives { GO_ON } else { STOP }
    }

    /// The transmittance of `ray`, which starts in `solids`.
    #[inline]
    pub fn finish(
        &mut self,
        optics: &Optics,
        ray: &Ray,
        reach: f32,
        solids: &SolidStack,
        random: &mut Random,
    ) -> Spectrum {
        if (self.faces.is_empty() && solids.is_empty()) || self.through.is_zero() {
            return self.through;
        }
        let (world, viewer) = (optics.world, self.viewer);
        sort_along(&mut self.faces);
        let (mut through, mut solids, mut start, mut ahead) = (self.through, solids.clone(), 0.0, &self.faces[..]);
        while !ahead.is_empty() {
            let (contact, rest) = ahead.split_at(world.touching(ahead, ray));
            through *= optics.through_medium(ray, (start, contact[0].distance), &solids, viewer, random);
            let before = (!world.solids_are_bare).then(|| solids.clone());
            contact.iter().for_each(|hit| world.cross(&mut solids, hit, ray.direction));
            if let Some(boundary) = before.and_then(|before| optics.boundary(contact, &before, &solids, viewer)) {
                through *= optics.through_boundary(contact, &boundary, ray.direction);
                if through.is_zero() {
                    return through;
                }
            }
            (start, ahead) = (contact[0].distance, rest);
        }
        // A ray that is still inside at infinity has left through a hole.
        if reach.is_finite() {
            through * optics.through_medium(ray, (start, reach.into()), &solids, viewer, random)
        } else {
            through
        }
    }
}
