//! A naive path tracer: one channel, double precision, no BVH, no NEE, no MIS and no tables.
//! It shares no code with the product, and samples almost everything by rejection.

use super::generate::{
    LAMP_INTENSITY, Light, Material, Object, Random, RandomScene, SKY_RADIANCE, SPOT_ANGLES, SUN_INTENSITY, Shape,
};
use glam::DVec3;
use std::collections::HashMap;
use std::f64::consts::{PI, TAU};

const PANE_IOR: f64 = 1.5;
const EPSILON: f64 = 1e-9;

pub struct NaivePathTracer<'a> {
    scene: &'a RandomScene,
    random: Random,
    /// By the bits of a roughness and a relative index.
    transmitted_shares: HashMap<[u64; 2], f64>,
}

impl<'a> NaivePathTracer<'a> {
    pub fn new(scene: &'a RandomScene) -> Self {
        Self { scene, random: Random::new(7), transmitted_shares: HashMap::new() }
    }

    /// The value of the pass over a square `side` metres wide, and its standard error.
    pub fn render(&mut self, side: f64, samples: u32) -> (f64, f64) {
        let (mut light, mut bare) = (Vec::new(), Vec::new());
        for _ in 0..samples {
            let origin = self.scene.eye + DVec3::new(self.random.next() - 0.5, 0.0, self.random.next() - 0.5) * side;
            if self.scene.is_beauty {
                light.push(self.radiance(origin, DVec3::NEG_Y, false));
                bare.push(1.0);
            } else {
                let (origin, direction) = (origin.with_y(EPSILON), self.cosine_direction(DVec3::Y));
                light.push(self.radiance(origin, direction, true));
                bare.push(self.lights_along(origin, direction, f64::INFINITY));
            }
        }
        let (sum, total): (f64, f64) = (light.iter().sum(), bare.iter().sum());
        let residuals: f64 = light.iter().zip(&bare).map(|(light, bare)| (light - sum / total * bare).powi(2)).sum();
        (sum / total, residuals.sqrt() / total)
    }

    fn radiance(&mut self, mut origin: DVec3, mut direction: DVec3, mut has_turned: bool) -> f64 {
        let (scene, mut sum, mut weight) = (self.scene, 0.0, 1.0);
        loop {
            let hits = scene
                .objects
                .iter()
                .filter_map(|object| intersect(object, origin, direction).map(|(t, normal)| (t, normal, object)));
            let hit = hits.min_by(|a, b| a.0.total_cmp(&b.0));
            let (mut t, mut scattered) = (hit.map_or(f64::INFINITY, |hit| hit.0), None);
            // Absorption ends the path, as often as it would dim it.
            if let Some(Material::Solid { attenuation, scattering, anisotropy, .. }) = self.solid_at(origin) {
                let (absorption, extinction) = (-attenuation.0.ln(), scattering.0 - attenuation.0.ln());
                let flight = -(1.0 - self.random.next()).ln() / extinction;
                if flight < t {
                    (t, scattered) =
                        (flight, Some(Some(anisotropy).filter(|_| self.random.next() * extinction >= absorption)));
                }
            }
            sum += if has_turned { weight * self.lights_along(origin, direction, t) } else { 0.0 };
            let (point, before) = (origin + direction * t, direction);
            let next = match (scattered, hit) {
                (Some(anisotropy), _) => anisotropy.map(|g| self.phase_direction(direction, g)),
                (None, Some((_, outward, object))) => {
                    if let (Material::Emissive { radiance }, true) = (object.material, scene.is_beauty) {
                        sum += weight * radiance;
                    }
                    self.scatter(object, point, direction, -outward * outward.dot(direction).signum(), &mut weight)
                }
                (None, None) => {
                    let has_sky = scene.is_beauty && scene.lights.iter().any(|light| matches!(light, Light::Sky));
                    return sum + weight * SKY_RADIANCE * f64::from(has_sky);
                }
            };
            let Some(next) = next else { return sum };
            has_turned |= next != before;
            let normal = hit.filter(|_| scattered.is_none()).map_or(DVec3::ZERO, |hit| hit.1);
            (origin, direction) = (point + normal * (EPSILON * normal.dot(next).signum()), next);
        }
    }

    /// The direction in which a path leaves a surface whose `normal` faces it; `None` if it is absorbed.
    fn scatter(
        &mut self,
        object: &Object,
        point: DVec3,
        direction: DVec3,
        normal: DVec3,
        weight: &mut f64,
    ) -> Option<DVec3> {
        let is_beauty = self.scene.is_beauty;
        match object.material {
            Material::Emissive { .. } => None,
            Material::Mirror => is_beauty.then(|| direction.reflect(normal)),
            Material::Diffuse { alpha, .. } if self.random.next() >= alpha => Some(direction),
            Material::Diffuse { color, transmitted, .. } => {
                let transmits = self.random.next() < transmitted;
                let survives = self.random.next() < color.0 && (transmits || is_beauty);
                survives.then(|| self.cosine_direction(if transmits { -normal } else { normal }))
            }
            Material::Pane { color, roughness } => {
                let pane = |cosine: f64| 2.0 * fresnel(cosine, PANE_IOR) / (1.0 + fresnel(cosine, PANE_IOR));
                let (reflected, reflectance) = match self.microfacet(direction, normal, roughness, None) {
                    Some(reflected) => (reflected, pane((reflected - direction).normalize().dot(reflected))),
                    None => (self.multiply_scattered(normal, roughness, None), pane(0.5)),
                };
                match self.random.next() < reflectance {
                    true => Some(reflected),
                    false if roughness == 0.0 => (self.random.next() < color.0).then_some(direction),
                    false => (self.random.next() < color.0).then(|| reflected.reflect(normal)),
                }
            }
            Material::Solid { .. } => {
                let sides = [1.0, -1.0].map(|side| self.solid_index_at(point + normal * (side * EPSILON)));
                let material = |side: Option<usize>| match side.map(|index| self.scene.objects[index].material) {
                    Some(Material::Solid { ior, roughness, .. }) => (ior, roughness),
                    _ => (1.0, 0.0),
                };
                let (eta, roughness) =
                    (material(sides[1]).0 / material(sides[0]).0, material(sides[0].max(sides[1])).1);
                if eta == 1.0 {
                    return Some(direction);
                }
                let next = self.microfacet(direction, normal, roughness, Some(eta)).unwrap_or_else(|| {
                    match self.random.next() < self.transmitted_share(roughness, eta) {
                        true => self.multiply_scattered(-normal, roughness, Some(1.0 / eta)),
                        false => self.multiply_scattered(normal, roughness, Some(eta)),
                    }
                });
                *weight /= if next.dot(normal) < 0.0 { eta * eta } else { 1.0 };
                Some(next)
            }
        }
    }

    /// One bounce off a GGX microfacet: a mirror, or a dielectric with the relative index `eta`. `None` if it is masked.
    fn microfacet(&mut self, direction: DVec3, normal: DVec3, roughness: f64, eta: Option<f64>) -> Option<DVec3> {
        let alpha = roughness * roughness;
        // The normal of an ellipsoid at a point that is uniform on its outline.
        let squash = |vector: DVec3| vector * alpha + normal * vector.dot(normal) * (1.0 - alpha);
        let facet = loop {
            let (view, on_sphere) = (squash(-direction).normalize(), self.uniform_direction());
            if alpha == 0.0 || (on_sphere.dot(normal) > 0.0 && self.random.next() < on_sphere.dot(view)) {
                break if alpha == 0.0 { normal } else { squash(on_sphere).normalize() };
            }
        };
        let refraction = eta.filter(|&eta| self.random.next() >= fresnel(-direction.dot(facet), eta));
        let next = refraction.map_or(direction.reflect(facet), |eta| direction.refract(facet, 1.0 / eta)).normalize();
        let lambda = |way: DVec3| ((1.0 + alpha * alpha * (way.dot(normal).powi(-2) - 1.0)).sqrt() - 1.0) / 2.0;
        let unmasked = (1.0 + lambda(direction)) / (1.0 + lambda(direction) + lambda(next));
        ((next.dot(normal) < 0.0) == refraction.is_some() && self.random.next() < unmasked).then_some(next)
    }

    /// Light leaves by each direction as often as light from there would be masked.
    fn multiply_scattered(&mut self, normal: DVec3, roughness: f64, eta: Option<f64>) -> DVec3 {
        loop {
            let direction = self.cosine_direction(normal);
            if self.microfacet(-direction, normal, roughness, eta).is_none() {
                return direction;
            }
        }
    }

    /// Multiple scattering transmits the share that single scattering does, on whichever side that is the smaller flux.
    fn transmitted_share(&mut self, roughness: f64, eta: f64) -> f64 {
        let key = [roughness, eta].map(f64::to_bits);
        if !self.transmitted_shares.contains_key(&key) {
            let [near, far] = [eta, 1.0 / eta].map(|eta| {
                let (mut masked, mut transmitted) = (1e-9, 0.0);
                for _ in 0..200_000 {
                    let direction = -self.cosine_direction(DVec3::Y);
                    match self.microfacet(direction, DVec3::Y, roughness, Some(eta)) {
                        Some(next) => transmitted += f64::from(next.y < 0.0),
                        None => masked += 1.0,
                    }
                }
                (masked, transmitted / (200_000.0 - masked))
            });
            self.transmitted_shares.insert(key, near.1.min(far.0 * far.1 * eta * eta / near.0));
        }
        self.transmitted_shares[&key]
    }

    /// The radiance of the analytic lights that a ray passes before `reach`.
    fn lights_along(&self, origin: DVec3, direction: DVec3, reach: f64) -> f64 {
        let sphere = |centre: DVec3, radius: f64| {
            let along = (centre - origin).dot(direction);
            let entry = along - (radius * radius - centre.distance_squared(origin) + along * along).sqrt();
            f64::from(entry > 0.0 && entry < reach) * LAMP_INTENSITY / (PI * radius * radius)
        };
        let radiance = |light: &Light| match *light {
            Light::Sky => 0.0,
            Light::Sun { direction: heading, angle } => {
                let (sine, cosine) = (angle / 2.0).to_radians().sin_cos();
                f64::from(reach.is_infinite() && -heading.dot(direction) > cosine) * SUN_INTENSITY / (PI * sine * sine)
            }
            Light::Point { position, radius } => sphere(position, radius),
            Light::Spot { position, radius } => {
                let [inner, outer] = SPOT_ANGLES.map(|angle| angle.to_radians().cos());
                sphere(position, radius) * ((direction.y - outer) / (inner - outer)).clamp(0.0, 1.0).powi(2)
            }
            Light::Rect { position, side } => {
                let t = (position.y - origin.y) / direction.y;
                let is_within = (origin + direction * t - position).abs().max_element() < side / 2.0;
                f64::from(direction.y > 0.0 && t > 0.0 && t < reach && is_within) * LAMP_INTENSITY / (side * side)
            }
        };
        self.scene.lights.iter().map(radiance).sum()
    }

    /// The last solid that holds `point`.
    fn solid_index_at(&self, point: DVec3) -> Option<usize> {
        self.scene.objects.iter().rposition(|object| {
            let local = object.rotation().inverse() * (point - object.position) / object.scale;
            let size = if object.shape == Shape::Sphere { local.length() } else { local.abs().max_element() };
            matches!(object.material, Material::Solid { .. }) && size < 0.5
        })
    }

    fn solid_at(&self, point: DVec3) -> Option<Material> {
        self.solid_index_at(point).map(|index| self.scene.objects[index].material)
    }

    fn uniform_direction(&mut self) -> DVec3 {
        let (y, (sine, cosine)) = (self.random.between(-1.0, 1.0), (TAU * self.random.next()).sin_cos());
        DVec3::new(cosine * (1.0 - y * y).sqrt(), y, sine * (1.0 - y * y).sqrt())
    }

    fn cosine_direction(&mut self, normal: DVec3) -> DVec3 {
        (normal + self.uniform_direction()).normalize_or(normal)
    }

    fn phase_direction(&mut self, heading: DVec3, g: f64) -> DVec3 {
        loop {
            let direction = self.uniform_direction();
            if self.random.next()
                < ((1.0 - g.abs()).powi(2) / (1.0 + g * g - 2.0 * g * heading.dot(direction))).powf(1.5)
            {
                return direction;
            }
        }
    }
}

/// The distance to `object` along a ray, and its outward normal there.
fn intersect(object: &Object, origin: DVec3, direction: DVec3) -> Option<(f64, DVec3)> {
    let to_local = |vector: DVec3| object.rotation().inverse() * vector / object.scale;
    let (origin, direction) = (to_local(origin - object.position), to_local(direction));
    let (entry, exit) = match object.shape {
        Shape::Quad => {
            let t = -origin.y / direction.y;
            Some((t, t)).filter(|_| (origin + direction * t).abs().max_element() < 0.5)?
        }
        Shape::Box => {
            let (low, high) = ((-0.5 - origin) / direction, (0.5 - origin) / direction);
            (low.min(high).max_element(), low.max(high).min_element())
        }
        Shape::Sphere => {
            let middle = -origin.dot(direction) / direction.length_squared();
            let half = ((0.25 - (origin + direction * middle).length_squared()) / direction.length_squared()).sqrt();
            (middle - half, middle + half)
        }
    };
    let t = [entry, exit].into_iter().find(|&t| t > 0.0 && entry <= exit)?;
    let point = origin + direction * t;
    let normal = match object.shape {
        Shape::Quad => DVec3::Y,
        Shape::Box => DVec3::AXES[point.abs().max_position()] * point,
        Shape::Sphere => point,
    };
    Some((t, (object.rotation() * (normal / object.scale)).normalize()))
}

/// Unpolarised, from the angles of incidence and refraction.
fn fresnel(cosine: f64, eta: f64) -> f64 {
    let incident = cosine.clamp(0.0, 1.0 - 1e-12).acos();
    let refracted = (incident.sin() / eta).asin();
    let (difference, sum) = (incident - refracted, incident + refracted);
    if refracted.is_nan() {
        1.0
    } else {
        ((difference.sin() / sum.sin()).powi(2) + (difference.tan() / sum.tan()).powi(2)) / 2.0
    }
}
