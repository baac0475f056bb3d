//! Surfaces that give light.

use super::draws::Lighting;
use crate::accel::Hit;
use crate::geometry::{Attributes, Mesh};
use crate::light::LightSample;
use crate::math::luminance;
use crate::sampling::{Distribution1D, warp};
use crate::scene::{ShadingContext, SpawnPoint, SurfacePoint, World};
use crate::spectrum::SampledSpectrum;
use glam::{DVec3, Vec2, Vec3};
use std::collections::HashMap;
use std::f64::consts::PI;
use std::sync::Arc;

/// Picks a glowing object by its power, and a point of it evenly in the shape's own space.
#[derive(Default)]
pub struct Glow {
    /// In the order of their objects.
    emitters: Vec<Emitter>,
    powers: Distribution1D,
}

struct Emitter {
    object: u32,
    /// The areas of its mesh's triangles; `None` for the sphere.
    areas: Option<Arc<Distribution1D>>,
}

impl Emitter {
    fn area(&self) -> f64 {
        self.areas.as_ref().map_or(PI, |areas| areas.total())
    }
}

impl Glow {
    pub fn new(world: &World) -> Self {
        let mut tables = HashMap::new();
        let (mut emitters, mut powers) = (Vec::new(), Vec::new());
        for object in
            (0..world.primitives.len() as u32).filter(|&object| world.compiled_material(object).emission.is_some())
        {
            let table =
                |mesh: &Arc<Mesh>| tables.entry(Arc::as_ptr(mesh)).or_insert_with(|| Arc::new(areas(mesh))).clone();
            let emitter = Emitter { object, areas: world.primitive(object).mesh.as_ref().map(table) };
            let (material, matrix) =
                (world.material(object), world.description.objects[object as usize].transform.matrix3);
            // A flattened object has no inverse to sample by; paths find it by themselves.
            if matrix.determinant().is_normal() && emitter.area() > 0.0 {
                let stretch = [0, 1, 2]
                    .map(|axis| matrix.col(axis).cross(matrix.col((axis + 1) % 3)).length())
                    .iter()
                    .sum::<f64>();
                let brightness = luminance(material.emission.color.emission_rgb()) * material.emission_strength;
                powers.push((emitter.area() * stretch) as f32 * brightness);
                emitters.push(emitter);
            }
        }
        Self { emitters, powers: Distribution1D::new(powers) }
    }

    pub fn is_empty(&self) -> bool {
        self.powers.total() == 0.0
    }

    /// The radiance that a ray along `direction` meets at `hit`, and the pdf with which [`Self::sample`] finds it.
    #[inline]
    pub fn seen(
        &self,
        context: &ShadingContext,
        hit: &Hit,
        surface: &SurfacePoint,
        direction: Vec3,
    ) -> Option<(SampledSpectrum, f32)> {
        let radiance = radiance(context, hit.object, &surface.attributes)?;
        let index =
            self.emitters.binary_search_by_key(&hit.object, |emitter| emitter.object).ok().filter(|_| !self.is_empty());
        Some((radiance, index.map_or(0.0, |index| self.pdf(context.world, index, hit, direction))))
    }

    /// A glowing point as seen from `site`, and its radiance.
    pub fn sample(
        &self,
        context: &ShadingContext,
        site: &SpawnPoint,
        draws: &Lighting,
    ) -> Option<(LightSample, SampledSpectrum)> {
        let world = context.world;
        let (index, random) = (!self.is_empty()).then(|| self.powers.sample_discrete(draws.pick.into()))?;
        let Emitter { object, areas } = &self.emitters[index];
        let (triangle, weights, point, normal) = match areas.as_ref().zip(world.primitive(*object).mesh.as_ref()) {
            Some((areas, mesh)) => {
                let (triangle, weights) = (areas.sample_discrete(random.into()).0, warp::triangle(draws.point));
                let [a, b, c] = mesh.corners(triangle).map(|corner| corner.as_dvec3());
                (
                    triangle as u32,
                    weights,
                    a + (b - a) * f64::from(weights.x) + (c - a) * f64::from(weights.y),
                    (b - a).cross(c - a),
                )
            }
            None => {
                let normal = warp::sphere(draws.point).as_dvec3().normalize();
                (0, Vec2::ZERO, normal / 2.0, normal)
            }
        };
        let transform = &world.description.objects[*object as usize].transform;
        let normal = (transform.matrix3.inverse().transpose() * normal).try_normalize()?;
        let target = transform.transform_point3(point) - world.origin;
        let through = site.goes_through(target.as_vec3() - site.position);
        let offset: DVec3 = target - site.origin(through).as_dvec3();
        let (to_light, hit) = (
            offset.try_normalize()?.as_vec3(),
            Hit { t: offset.length(), normal, object: *object, triangle, barycentrics: weights },
        );
        let (pdf, cosine) = (self.pdf(world, index, &hit, to_light), normal.as_vec3().dot(to_light).abs());
        // The shadow ray stops short of the surface by its error and the ray's own.
        let distance =
            hit.t as f32 - (world.primitive(*object).error_bound(normal.as_vec3()) + 1e-6 * hit.t as f32) / cosine;
        let radiance = radiance(context, *object, &world.attributes(&hit))? * world.coverage(&hit);
        (distance > 0.0 && pdf.is_normal())
            .then_some((LightSample { to_light, distance, weight: 1.0 / pdf, pdf }, radiance))
    }

    fn pdf(&self, world: &World, index: usize, hit: &Hit, direction: Vec3) -> f32 {
        let (matrix, normal) =
            (world.description.objects[hit.object as usize].transform.matrix3, hit.normal.normalize());
        let stretch = matrix.determinant().abs() / (matrix.transpose() * normal).length();
        let facing_area = self.emitters[index].area() * stretch * normal.dot(direction.as_dvec3()).abs();
        self.powers.pmf(index) * (hit.t * hit.t / facing_area.max(f64::MIN_POSITIVE)).min(1e30) as f32
    }
}

#[inline]
fn radiance(context: &ShadingContext, object: u32, at: &Attributes) -> Option<SampledSpectrum> {
    let curve = context.world.compiled_material(object).emission.as_ref()?;
    Some(curve.lit(context.world.material(object).emission.texel(at), context.wavelengths))
}

fn areas(mesh: &Mesh) -> Distribution1D {
    Distribution1D::new(
        (0..mesh.triangles.len())
            .map(|triangle| mesh.corners(triangle))
            .map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0),
    )
}
