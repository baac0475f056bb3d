//! From a material at a point to its BSDF.

use super::interaction::{Interaction, InteractionKind};
use crate::accel::Hit;
use crate::bsdf::{Bxdf, EnergyLoss, Fresnel, Ggx, Lobe, LobeFlags, RoughDielectric, TransportMode, fresnel};
use crate::geometry::{Attributes, Ray};
use crate::medium::Throughput;
use crate::scene::{Boundary, ShadingContext};
use crate::spectrum::SampledSpectrum;
use glam::Vec2;

/// A ray's arrival at a contact.
#[derive(Clone, Copy)]
pub struct Arrival<'a> {
    pub context: &'a ShadingContext<'a>,
    pub ray: &'a Ray,
    pub contact: &'a [Hit],
    pub mode: TransportMode,
    /// The lobes that the path may use.
    pub lobes: LobeFlags,
}

impl Arrival<'_> {
    /// Makes `vertex` that of the thin or opaque surface `contact[member]`.
    #[inline(always)]
    pub fn shade_surface(&self, member: usize, vertex: &mut Interaction) {
        let (at, coverage, glass) = self.shade_opaque_part(member, vertex);
        vertex.null_transmittance = SampledSpectrum::splat(1.0 - coverage);
        if glass > 0.0 {
            self.add_thin_dielectric(vertex, &at, glass);
        }
    }

    /// Makes `vertex` that of a solid's `boundary`. Rough glass that disperses leaves the path only its hero.
    #[inline(always)]
    pub fn shade_boundary(&self, boundary: &Boundary, throughput: &mut Throughput, vertex: &mut Interaction) {
        let (at, _, glass) = self.shade_opaque_part(boundary.member, vertex);
        let (context, bsdf) = (self.context, &mut vertex.bsdf);
        let class = LobeFlags::TRANSLUCENT.and(LobeFlags::DELTA);
        let reflection = |share: SampledSpectrum| Lobe { weight: share * glass, bxdf: Bxdf::SpecularReflection, class };
        if !(boundary.refracts() && context.refraction) {
            vertex.null_transmittance = context.boundary_transmittance(self.contact, boundary, self.ray.direction);
            if boundary.refracts() {
                bsdf.add(reflection(SampledSpectrum::splat(1.0 - boundary.unrefracted_transmittance(bsdf.wo.z.abs()))));
            }
            return;
        }
        vertex.null_transmittance = SampledSpectrum::ZERO;
        let roughness = context.geometry.material(vertex.object).roughness.at(&at);
        let (tint, etas) =
            (context.boundary_tint(self.contact, boundary), boundary.dispersive_eta(context.wavelengths));
        let eta = etas.map_or(boundary.eta(), |etas| etas.lane(throughput.hero));
        if Ggx::new(roughness).is_delta() {
            let reflectance = match etas {
                Some(etas) if !throughput.secondary_terminated() => fresnel::dispersive(bsdf.wo.z, etas),
                _ => SampledSpectrum::splat(fresnel::dielectric(bsdf.wo.z, eta)),
            };
            vertex.disperses = etas.is_some();
            bsdf.add(reflection(reflectance));
            let weight = tint * (SampledSpectrum::ONE - reflectance);
            bsdf.add(Lobe { weight, bxdf: Bxdf::SpecularTransmission { eta }, class });
        } else {
            if etas.is_some() {
                throughput.terminate_secondary();
            }
            let bxdf = Bxdf::RoughDielectric { interface: RoughDielectric::new(roughness, eta), reflected: glass };
            bsdf.add(Lobe { weight: tint, bxdf, class: LobeFlags::of_microfacet(Ggx::new(roughness), true) });
        }
    }

    /// Starts `vertex` with the lobes of all that is not glass. Returns its attributes, its coverage, and how much is glass.
    #[inline(always)]
    fn shade_opaque_part(&self, member: usize, vertex: &mut Interaction) -> (Attributes, f32, f32) {
        let (geometry, hit, wo) = (self.context.geometry, self.contact[member], -self.ray.direction);
        let (material, surface) = (geometry.material(hit.object), geometry.surface(&hit, self.ray.direction));
        let at = surface.attributes;
        let coverage = material.coverage(&at);
        let glass = coverage * material.glass_share(&at);
        // Where a shading normal turns away from the camera, the geometric one keeps the silhouette from going black.
        let turned_away = self.mode == TransportMode::Radiance && glass == 0.0 && surface.shading_normal.dot(wo) <= 0.0;
        let normal = if turned_away { surface.geometric_normal } else { surface.shading_normal };
        vertex.spawn.set_on_surface(geometry, self.contact, member, self.ray, surface.geometric_normal);
        vertex.bsdf.reset([surface.geometric_normal, normal], wo, self.mode, self.lobes);
        (vertex.object, vertex.t, vertex.opaque) = (hit.object, hit.t as f32, coverage - glass);
        (vertex.disperses, vertex.is_reciprocal) = (false, !turned_away);
        vertex.kind = InteractionKind::Surface { hit, attributes: at, coverage };
        if glass < coverage && (self.lobes.intersects(LobeFlags::OPAQUE) || material.diffuse_transmission.value > 0.0) {
            let color = geometry.color(hit.object, &at, self.context.wavelengths);
            if material.is_lambertian() {
                vertex.bsdf.add(Lobe::lambertian(color * (coverage - glass), false));
            } else {
                let metal = coverage * material.metallic.at(&at);
                self.add_metallic_roughness(vertex, &at, color, [metal, (coverage - glass - metal).max(0.0)]);
            }
        }
        (at, coverage, glass)
    }

    /// glTF's metal, and its diffuse base under a gloss, in these shares.
    fn add_metallic_roughness(
        &self,
        vertex: &mut Interaction,
        at: &Attributes,
        color: SampledSpectrum,
        shares: [f32; 2],
    ) {
        let ([metal, dielectric], wavelengths, bsdf) = (shares, self.context.wavelengths, &mut vertex.bsdf);
        let compiled = self.context.geometry.compiled_material(vertex.object);
        let (material, mut coat) = (&compiled.source, None);
        let specular = material.specular.at(at);
        if metal > 0.0 || specular > 0.0 {
            let tint = compiled.specular_color.lit(material.specular_color.texel(at), wavelengths);
            let (f0, roughness) =
                ((tint * fresnel::f0(material.ior)).at_most(1.0) * specular, material.roughness.at(at));
            let (fresnel, ggx) = (Fresnel::Schlick { f90: metal + dielectric * specular }, Ggx::new(roughness));
            let gloss = Lobe::reflection(color * metal + f0 * dielectric, fresnel, ggx, bsdf.wo);
            bsdf.add(gloss);
            if metal > 0.0 && !ggx.is_delta() {
                // Each further bounce between microfacets is tinted by the mean Fresnel term (Kulla and Conty 2017).
                let (loss, mean) = (EnergyLoss::conductor(roughness), color + (-color + 1.0) / 21.0);
                let lost = loss.mean();
                let tint = mean * mean * (1.0 - lost) / (-mean * lost + 1.0);
                bsdf.add(Lobe::compensation(tint * metal, loss, false, gloss.class, bsdf.wo));
            }
            coat = (specular > 0.0)
                .then(|| EnergyLoss::Reflection { roughness, reflectance: Vec2::new(f0.peak(), specular) });
        }
        let wo = bsdf.wo;
        let diffuse = |weight: SampledSpectrum, transmits: bool| {
            let bare = Lobe::lambertian(weight, transmits);
            coat.map_or(bare, |loss| Lobe::compensation(weight, loss, transmits, bare.class, wo))
        };
        let transmitted = material.diffuse_transmission.at(at);
        if dielectric > 0.0 && bsdf.accepts(LobeFlags::OPAQUE) {
            bsdf.add(diffuse(color * (dielectric * (1.0 - transmitted)), false));
        }
        if transmitted > 0.0 {
            let own = compiled.diffuse_transmission_color.as_ref().zip(material.diffuse_transmission_color.as_ref());
            let tint = own.map_or(color, |(spectrum, texture)| spectrum.tinted(texture.texel(at), wavelengths));
            bsdf.add(diffuse(tint * (dielectric * transmitted), true));
        }
    }

    fn add_thin_dielectric(&self, vertex: &mut Interaction, at: &Attributes, glass: f32) {
        let (context, bsdf, white) = (self.context, &mut vertex.bsdf, SampledSpectrum::splat(glass));
        let material = context.geometry.material(vertex.object);
        let (ior, tint) = (material.ior, context.geometry.color(vertex.object, at, context.wavelengths) * glass);
        if !context.is_frosted(vertex.object, at) {
            vertex.null_transmittance += tint * (1.0 - fresnel::thin_dielectric(bsdf.wo.z.abs(), ior));
            return bsdf.add(Lobe::reflection(white, Fresnel::ThinReflection(ior), Ggx::SMOOTH, bsdf.wo));
        }
        let roughness = material.roughness.at(at);
        let (ggx, loss) = (Ggx::new(roughness), EnergyLoss::conductor(roughness));
        let reflection = Lobe::reflection(white, Fresnel::ThinReflection(ior), ggx, bsdf.wo);
        bsdf.add(Lobe::reflection(tint, Fresnel::ThinTransmission(ior), ggx, bsdf.wo));
        bsdf.add(reflection);
        // Multiply scattered light has lost its direction.
        let mean = fresnel::mean_thin_dielectric(ior);
        bsdf.add(Lobe::compensation(tint * (1.0 - mean), loss, true, reflection.class, bsdf.wo));
        bsdf.add(Lobe::compensation(white * mean, loss, false, reflection.class, bsdf.wo));
    }
}
