//! Emissive objects as area lights.

use super::contact::{HitList, sort_along};
use super::geometry::SceneGeometry;
use super::primitive::{RayMask, SurfaceClass};
use super::transmittance::ShadingContext;
use crate::accel::{CONTINUE, Hit};
use crate::geometry::{Attributes, Bounds, Mesh, Ray};
use crate::light::LightSample;
use crate::math::luminance;
use crate::sampling::{Distribution1D, warp};
use crate::spectrum::SampledSpectrum;
use glam::{DAffine3, DMat3, Vec2, Vec3};
use std::collections::HashMap;
use std::f64::consts::PI;
use std::sync::Arc;

/// Selects an emissive object by its power, and a point of it uniformly in the shape's own space.
#[derive(Default)]
pub struct AreaLights {
    /// In the order of their objects.
    pub lights: Vec<AreaLight>,
    powers: Distribution1D,
}

pub struct AreaLight {
    object: u32,
    to_scene: DAffine3,
    normal_matrix: DMat3,
    /// The areas of its mesh's triangles; `None` for the sphere.
    triangles: Option<Arc<Distribution1D>>,
    pub bounds: Bounds,
    /// Estimates of its area in scene space and of its luminance.
    pub area: f32,
    pub luminance: f32,
}

/// A point of an area light, as if nothing touched the light there.
pub struct AreaLightSample {
    pub sample: LightSample,
    radiance: SampledSpectrum,
    origin: Vec3,
    hit: Hit,
}

impl AreaLightSample {
    /// The sample and its radiance behind the surfaces that touch the light. It traces a ray, so it is best left to last.
    pub fn resolve(&self, context: &ShadingContext) -> Option<(LightSample, SampledSpectrum)> {
        let ray = Ray { origin: self.origin, direction: self.sample.to_light };
        let (distance, passed) = context.through_contact(&ray, &self.hit, self.sample.distance)?;
        Some((LightSample { distance, ..self.sample }, self.radiance * passed))
    }
}

impl AreaLights {
    /// `transform(object)` is from the object's own space to the world.
    pub fn new(geometry: &SceneGeometry, transform: &dyn Fn(usize) -> DAffine3) -> Self {
        let (mut tables, mut lights) = (HashMap::new(), Vec::new());
        for object in 0..geometry.primitives.len() as u32 {
            let material = geometry.compiled_material(object);
            let to_scene = DAffine3::from_translation(-geometry.origin) * transform(object as usize);
            // A flattened object has no inverse to sample by; paths find it by themselves.
            if material.emission.is_none() || !to_scene.matrix3.determinant().is_normal() {
                continue;
            }
            let table =
                |mesh: &Arc<Mesh>| tables.entry(Arc::as_ptr(mesh)).or_insert_with(|| Arc::new(areas(mesh))).clone();
            let triangles = geometry.primitive(object).mesh.as_ref().map(table);
            let column = |axis: usize| to_scene.matrix3.col(axis % 3);
            let stretch = (0..3).map(|axis| column(axis).cross(column(axis + 1)).length()).sum::<f64>() / 3.0;
            let light = AreaLight {
                object,
                to_scene,
                normal_matrix: to_scene.matrix3.inverse().transpose(),
                bounds: geometry.placements[object as usize].bounds,
                area: (triangles.as_ref().map_or(PI, |areas| areas.total()) * stretch) as f32,
                triangles,
                luminance: luminance(material.source.emission.color.emission_rgb()) * material.source.emission_strength,
            };
            lights.extend((light.area * light.luminance > 0.0).then_some(light));
        }
        Self { powers: Distribution1D::new(lights.iter().map(|light| light.area * light.luminance)), lights }
    }

    /// The light that `object` is, if it can be sampled.
    pub fn find(&self, object: u32) -> Option<usize> {
        self.lights.binary_search_by_key(&object, |light| light.object).ok()
    }

    /// A light, and what is left of `u`.
    pub fn select(&self, u: f32) -> Option<(usize, f64)> {
        (!self.lights.is_empty()).then(|| self.powers.sample_discrete(u.into()))
    }

    pub fn pmf(&self, light: usize) -> f32 {
        self.powers.pmf(light)
    }
}

impl AreaLight {
    /// Samples a point and its radiance. `select` picks the triangle, and `origin(point)` is where rays to it start.
    pub fn sample_li(
        &self,
        context: &ShadingContext,
        (select, u): (f64, Vec2),
        origin: &dyn Fn(Vec3) -> Vec3,
    ) -> Option<AreaLightSample> {
        let (geometry, primitive) = (context.geometry, context.geometry.primitive(self.object));
        let (triangle, barycentrics, point, normal) = match self.triangles.as_ref().zip(primitive.mesh.as_ref()) {
            Some((areas, mesh)) => {
                let (triangle, at) = (areas.sample_discrete(select).0, warp::triangle(u));
                let [a, b, c] = mesh.corners(triangle).map(|corner| corner.as_dvec3());
                (triangle as u32, at, a + (b - a) * f64::from(at.x) + (c - a) * f64::from(at.y), (b - a).cross(c - a))
            }
            None => {
                let normal = warp::sphere(u).as_dvec3().normalize();
                (0, Vec2::ZERO, normal / 2.0, normal)
            }
        };
        let normal = (self.normal_matrix * normal).try_normalize()? * f64::from(primitive.handedness);
        let target = self.to_scene.transform_point3(point);
        let origin = origin(target.as_vec3());
        let offset = target - origin.as_dvec3();
        let to_light = offset.try_normalize()?.as_vec3();
        let hit = Hit { t: offset.length(), normal, object: self.object, triangle, barycentrics };
        let (pdf, cosine) = (self.pdf_li(&hit, to_light), normal.as_vec3().dot(to_light).abs());
        // The shadow ray stops short of the surface by its error and the ray's own.
        let distance = hit.t as f32 - (primitive.error_bound(normal.as_vec3()) + 1e-6 * hit.t as f32) / cosine;
        let radiance = context.emission(self.object, &geometry.attributes(&hit))? * geometry.coverage(&hit);
        let sample = LightSample { to_light, distance, weight: 1.0 / pdf, pdf };
        (distance > 0.0 && pdf.is_normal() && !radiance.is_zero()).then_some(AreaLightSample {
            sample,
            radiance,
            origin,
            hit,
        })
    }

    /// The pdf per steradian with which [`Self::sample_li`] finds `hit` along `direction`.
    pub fn pdf_li(&self, hit: &Hit, direction: Vec3) -> f32 {
        let (matrix, normal) = (self.to_scene.matrix3, hit.normal.normalize());
        let stretch = matrix.determinant().abs() / (matrix.transpose() * normal).length();
        let own_area = self.triangles.as_ref().map_or(PI, |areas| areas.total());
        let projected_area = own_area * stretch * normal.dot(direction.as_dvec3()).abs();
        (hit.t * hit.t / projected_area.max(f64::MIN_POSITIVE)).min(1e30) as f32
    }
}

impl ShadingContext<'_> {
    /// The radiance that `object` emits at a point.
    #[inline(always)]
    pub fn emission(&self, object: u32, at: &Attributes) -> Option<SampledSpectrum> {
        let material = self.geometry.compiled_material(object);
        Some(material.emission.as_ref()?.lit(material.source.emission.texel(at), self.wavelengths))
    }

    /// Where a shadow `ray` to the emitter at `target` must stop, at most at `distance`, and the transmittance of the
    /// surfaces that touch the emitter there. `None` if they hide it. A path that hits it must find the same.
    fn through_contact(&self, ray: &Ray, target: &Hit, distance: f32) -> Option<(f32, SampledSpectrum)> {
        let (geometry, mut hits) = (self.geometry, HitList::new());
        let (emitter, end) = (geometry.primitive(target.object), 2.0 * target.t as f32 - distance);
        let visit: &mut dyn FnMut(usize, &Hit) -> f32 = &mut |_, hit| {
            hits.extend((geometry.coverage(hit) > 0.0).then_some(*hit));
            CONTINUE
        };
        let start = f64::from(distance - geometry.contact_distance).max(0.0);
        geometry.bvh.traverse_ordered(ray, start, end + geometry.contact_distance, visit);
        let is_target =
            |hit: &Hit| hit.object == target.object && (emitter.mesh.is_none() || hit.triangle == target.triangle);
        // At a triangle's very edge, the rounded ray can miss it.
        if !hits.iter().any(is_target) {
            return Some((distance, SampledSpectrum::ONE));
        }
        sort_along(&mut hits);
        let mut ahead = &mut hits[..];
        while let Some(first) = ahead.first().map(|hit| hit.t as f32) {
            let contact;
            (contact, _, ahead) = geometry.split_contact(ahead, ray.direction);
            let Some(member) = contact.iter().position(is_target) else { continue };
            let distance = distance.min(first * (1.0 - 1e-6));
            let class = |hit: &Hit| geometry.primitive(hit.object).class;
            let layers = &contact[..contact[..member].partition_point(|hit| class(hit) != SurfaceClass::Volume)];
            let is_overridden = || {
                let mut media = geometry.media_at(ray.at(distance));
                let near = media.active(RayMask::All as u8);
                geometry.cross(&mut media, contact, ray.direction);
                self.boundary(contact, near, media.active(RayMask::All as u8))
                    .is_none_or(|boundary| contact[boundary.member].object != target.object)
            };
            let is_hidden = layers.iter().any(|hit| class(hit) == SurfaceClass::Opaque)
                || (emitter.class == SurfaceClass::Volume && is_overridden());
            return (!is_hidden).then(|| (distance, self.layers_transmittance(layers, ray.direction, RayMask::All)));
        }
        // It is a hidden twin.
        None
    }
}

fn areas(mesh: &Mesh) -> Distribution1D {
    let triangles = (0..mesh.triangles.len()).map(|triangle| mesh.corners(triangle));
    Distribution1D::new(triangles.map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0))
}
