//! From a material's keys at a point to lobes.

use super::path::Path;
use super::vertex::{Matter, Vertex};
use crate::accel::Hit;
use crate::bsdf::{Bxdf, Coat, Ggx, Lobe, Reflectance, TransportMode, fresnel};
use crate::geometry::Attributes;
use crate::scene::{Boundary, SpawnPoint};
use crate::spectrum::SampledSpectrum;
use glam::Vec2;

impl Path<'_> {
    /// The vertex on the sheet or wall `contact[member]`.
    #[inline]
    pub fn sheet_vertex<'v>(&self, slot: &'v mut Option<Vertex>, contact: &[Hit], member: usize) -> &'v Vertex {
        let (vertex, at, coverage, glass) = self.opaque_vertex(slot, contact, member);
        vertex.straight = SampledSpectrum::splat(1.0 - coverage);
        if glass == 0.0 {
            return vertex;
        }
        let (world, object) = (self.context.world, vertex.object);
        let (material, wo) = (world.material(object), vertex.wo);
        let tint = world.color(object, &at, self.context.wavelengths) * glass;
        let mut ggx = Ggx::SMOOTH;
        if self.context.is_frosted(object, &at) {
            ggx = Ggx::new(material.roughness.at(&at));
            let kind = Bxdf::RoughMirror { ggx, reflectance: Reflectance::PanePass(material.ior) };
            vertex.add(Lobe { kind, weight: tint }, self.allowed);
        } else {
            vertex.straight += tint * (1.0 - fresnel::thin_dielectric(wo.z.abs(), material.ior));
        }
        vertex.add(
            Lobe::mirror(SampledSpectrum::splat(glass), Reflectance::PaneMirror(material.ior), ggx, wo),
            self.allowed,
        );
        vertex
    }

    /// The vertex on a solid's surface. Rough glass that disperses leaves the path only its hero.
    #[inline]
    pub fn boundary_vertex<'v>(
        &mut self,
        slot: &'v mut Option<Vertex>,
        contact: &[Hit],
        boundary: &Boundary,
    ) -> &'v Vertex {
        let (vertex, at, _, glass) = self.opaque_vertex(slot, contact, boundary.member);
        let (context, wo, allowed) = (self.context, vertex.wo, self.allowed);
        let mirror =
            |reflected: SampledSpectrum| Lobe { kind: Bxdf::Mirror { glass: true }, weight: reflected * glass };
        if !(boundary.bends() && context.refraction) {
            vertex.straight = context.through_boundary(contact, boundary, self.ray.direction);
            if boundary.bends() {
                vertex.add(mirror(SampledSpectrum::splat(1.0 - boundary.straight_share(wo.z.abs()))), allowed);
            }
            return vertex;
        }
        let ggx = Ggx::new(context.world.material(vertex.object).roughness.at(&at));
        let (tint, etas) = (context.boundary_tint(contact, boundary), boundary.dispersive_eta(context.wavelengths));
        let eta = etas.map_or(boundary.eta(), |etas| etas.lane(self.throughput.hero));
        if ggx.is_delta() {
            let reflected = match etas {
                Some(etas) if !self.throughput.is_hero_alone() => fresnel::dispersive(wo.z, etas),
                _ => SampledSpectrum::splat(fresnel::dielectric(wo.z, eta)),
            };
            vertex.disperses = etas.is_some();
            vertex.add(mirror(reflected), allowed);
            vertex
                .add(Lobe { kind: Bxdf::Refract { eta }, weight: tint * (SampledSpectrum::ONE - reflected) }, allowed);
        } else {
            if etas.is_some() {
                self.throughput.keep_hero();
            }
            vertex.add(Lobe::mirror(SampledSpectrum::splat(glass), Reflectance::Face(eta), ggx, wo), allowed);
            vertex.add(Lobe { kind: Bxdf::RoughRefract { ggx, eta }, weight: tint }, allowed);
        }
        vertex
    }

    /// The vertex with the lobes of all that is not glass; its attributes and coverage; and how much of it is glass.
    #[inline(always)]
    fn opaque_vertex<'v>(
        &self,
        slot: &'v mut Option<Vertex>,
        contact: &[Hit],
        member: usize,
    ) -> (&'v mut Vertex, Attributes, f32, f32) {
        let (world, hit, wo) = (self.context.world, contact[member], -self.ray.direction);
        let (material, surface) = (world.material(hit.object), world.surface(&hit, self.ray.direction));
        let at = surface.attributes;
        let coverage = material.coverage(&at);
        let glass = coverage * material.glass_share(&at);
        // Where a smooth normal turns away from the camera, the face's own keeps the outline from going black.
        let hidden = self.transport == TransportMode::Radiance && glass == 0.0 && surface.shading_normal.dot(wo) <= 0.0;
        let normal = if hidden { surface.geometric_normal } else { surface.shading_normal };
        let site = SpawnPoint::on(world, contact, member, &self.ray, surface.geometric_normal, &self.solids);
        let vertex = Vertex::place(slot, site, hit.object, Matter::Surface { hit, surface, coverage }, normal, wo);
        if glass < coverage {
            vertex.opaque = coverage - glass;
            let metal = coverage * material.metallic.at(&at);
            self.add_opaque_lobes(vertex, &at, metal, (coverage - glass - metal).max(0.0));
        }
        (vertex, at, coverage, glass)
    }

    /// glTF's metal, and its diffuse base under a gloss, in these shares.
    #[inline]
    fn add_opaque_lobes(&self, vertex: &mut Vertex, at: &Attributes, metal: f32, matte: f32) {
        let (world, wavelengths) = (self.context.world, self.context.wavelengths);
        let (material, compiled_material) = (world.material(vertex.object), world.compiled_material(vertex.object));
        let (color, specular) = (world.color(vertex.object, at, wavelengths), material.specular.at(at));
        let mut coat = None;
        if metal > 0.0 || specular > 0.0 {
            let tint = compiled_material.specular_color.lit(material.specular_color.texel(at), wavelengths);
            let (f0, roughness) =
                ((tint * fresnel::f0(material.ior)).at_most(1.0) * specular, material.roughness.at(at));
            let reflectance = Reflectance::Schlick { grazing: metal + matte * specular };
            vertex.add(
                Lobe::mirror(color * metal + f0 * matte, reflectance, Ggx::new(roughness), vertex.wo),
                self.allowed,
            );
            coat = (specular > 0.0).then(|| Coat { reflectance: Vec2::new(f0.peak(), specular), roughness });
        }
        let passed = material.diffuse_transmission.at(at);
        vertex.add(
            Lobe { kind: Bxdf::Diffuse { coat, through: false }, weight: color * (matte * (1.0 - passed)) },
            self.allowed,
        );
        if passed > 0.0 {
            let own =
                compiled_material.diffuse_transmission_color.as_ref().zip(material.diffuse_transmission_color.as_ref());
            let tint = own.map_or(color, |(curve, paint)| curve.tinted(paint.texel(at), wavelengths));
            vertex.add(
                Lobe { kind: Bxdf::Diffuse { coat, through: true }, weight: tint * (matte * passed) },
                self.allowed,
            );
        }
    }
}
