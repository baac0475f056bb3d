//! An analytic light in scene space, ready to be sampled.

use super::description::{Light, LightKind};
use super::profile::EmissionProfile;
use crate::geometry::{Bounds, Ray};
use crate::math::luminance;
use crate::sampling::warp::{self, Frame};
use crate::spectrum::{SampledSpectrum, SampledWavelengths, Spectrum};
use glam::{DVec3, Vec2, Vec3};
use std::f32::consts::{PI, TAU};
use std::sync::Arc;

/// Where a light is and which way it shines. Directions have unit length.
#[derive(Debug, Clone, Copy)]
pub enum EmitterShape {
    /// `sine` is that of the disc's angular radius.
    Sun { direction: Vec3, sine: f32, disc: Disc },
    /// A point, or a sphere; with a `cone`, a spot.
    Sphere { position: Vec3, radius: f32, cone: Option<Cone> },
    /// The edges are whole sides, and `position` is the centre.
    Rect { position: Vec3, direction: Vec3, edges: [Vec3; 2] },
}

/// How a round light looks from one point.
#[derive(Debug, Clone, Copy)]
pub struct Disc {
    frame: Frame,
    /// Of its angular radius; 0 if it is a delta light.
    versine: f32,
    /// Its solid angle over its projected solid angle.
    weight: f32,
    pdf: f32,
}

/// A spot's beam.
#[derive(Debug, Clone, Copy)]
pub struct Cone {
    pub direction: Vec3,
    /// One minus the cosine of each half angle, which keeps a narrow beam precise.
    inner_versine: f32,
    outer_versine: f32,
}

#[derive(Debug, Clone)]
pub struct Emitter {
    pub shape: EmitterShape,
    /// Its colour in linear sRGB, times its peak intensity.
    pub rgb: Vec3,
    /// The same by wavelength.
    spectrum: Spectrum,
    /// Infinite if it has none.
    pub range: f32,
    pub casts_shadows: bool,
    profile: Option<Arc<EmissionProfile>>,
}

/// Light that arrives at a point from one point of an [`Emitter`].
#[derive(Debug, Clone, Copy)]
pub struct LightSample {
    pub to_light: Vec3,
    /// Infinite for a sun.
    pub distance: f32,
    /// Times the emitter's colour and the receiver's cosine, an unbiased estimate of irradiance.
    pub weight: f32,
    /// Per steradian; infinite for a delta light.
    pub pdf: f32,
}

/// A light narrower than this sine is a delta light: single precision cannot tell its points apart.
const LEAST_SINE: f32 = 1e-5;

impl Cone {
    /// glTF's falloff, for light that travels along `direction`.
    pub fn falloff(&self, direction: Vec3) -> f32 {
        let width = (self.outer_versine - self.inner_versine).max(f32::MIN_POSITIVE);
        ((self.outer_versine - direction.distance_squared(self.direction) / 2.0) / width).clamp(0.0, 1.0).powi(2)
    }

    /// In radians.
    pub fn outer_angle(&self) -> f32 {
        2.0 * (self.outer_versine / 2.0).sqrt().asin()
    }
}

impl Disc {
    #[inline(always)]
    fn new(axis: Vec3, sine_squared: f32) -> Self {
        let (frame, versine) = (Frame::around(axis), warp::versine(sine_squared));
        match sine_squared < LEAST_SINE * LEAST_SINE {
            true => Self { frame, versine: 0.0, weight: 1.0, pdf: f32::INFINITY },
            false => Self { frame, versine, weight: 2.0 * versine / sine_squared, pdf: 1.0 / (TAU * versine) },
        }
    }

    #[inline(always)]
    fn sample(&self, u: Vec2) -> Vec3 {
        if self.versine == 0.0 { self.frame.z } else { self.frame.to_world(warp::cone(u, self.versine)) }
    }
}

impl Emitter {
    /// `light` in a scene space whose origin is the world point `origin`.
    pub fn new(light: &Light, origin: DVec3) -> Self {
        let (place, unit) = (|point: DVec3| (point - origin).as_vec3(), |way: DVec3| way.normalize().as_vec3());
        let versine = |degrees: f64| (1.0 - degrees.to_radians().cos()) as f32;
        let shape = match light.kind {
            LightKind::Sun { direction, angle } => {
                let (direction, sine) = (unit(direction), (angle / 2.0).to_radians().sin() as f32);
                EmitterShape::Sun { direction, sine, disc: Disc::new(-direction, sine * sine) }
            }
            LightKind::Point { position, radius } => {
                EmitterShape::Sphere { position: place(position), radius: radius as f32, cone: None }
            }
            LightKind::Spot { position, radius, direction, inner_angle, outer_angle } => {
                let cone = Cone {
                    direction: unit(direction),
                    inner_versine: versine(inner_angle),
                    outer_versine: versine(outer_angle),
                };
                EmitterShape::Sphere { position: place(position), radius: radius as f32, cone: Some(cone) }
            }
            LightKind::Rect { position, direction, up, size } => {
                let across = direction.cross(up);
                let edges = [unit(across) * size[0] as f32, unit(across.cross(direction)) * size[1] as f32];
                let (position, direction) = (place(position), unit(direction));
                // A lamp set flush in a ceiling must not be hidden by it, so it stands off by its rounding error.
                let error = direction.abs().dot(position.abs() + edges[0].abs() + edges[1].abs()) * 16.0 * f32::EPSILON;
                EmitterShape::Rect { position: position + direction * error, direction, edges }
            }
        };
        let outer_angle = if let LightKind::Spot { outer_angle, .. } = light.kind { outer_angle } else { 0.0 };
        let profile = light.beam.as_ref().map(|beam| Arc::new(EmissionProfile::new(beam, outer_angle)));
        let intensity = light.intensity * profile.as_ref().map_or(1.0, |profile| profile.peak);
        Self {
            shape,
            rgb: light.color.emission_rgb() * intensity,
            spectrum: Spectrum::emission(&light.color, intensity),
            range: light.range.map_or(f32::INFINITY, |range| range as f32),
            casts_shadows: light.cast_shadows,
            profile,
        }
    }

    /// The colour of the light that arrives from the direction `to_light`.
    #[inline(always)]
    pub fn spectrum(&self, to_light: Vec3, wavelengths: &SampledWavelengths) -> SampledSpectrum {
        match &self.profile {
            None => self.spectrum.at(wavelengths),
            Some(profile) => self.spectrum.lit(profile.tint(-to_light), wavelengths),
        }
    }

    /// The same in linear sRGB, for the light from its centre to `point`.
    #[inline]
    pub fn rgb_at(&self, point: Vec3) -> Vec3 {
        match (&self.profile, self.shape) {
            (Some(profile), EmitterShape::Sphere { position, .. }) => self.rgb * profile.tint(point - position),
            _ => self.rgb,
        }
    }

    /// Whether its colour depends on the direction.
    pub fn has_cookie(&self) -> bool {
        self.profile.as_ref().is_some_and(|profile| profile.has_cookie())
    }

    /// The share of its light that its range leaves at `point`, as KHR_lights_punctual advises.
    #[inline(always)]
    pub fn range_window(&self, point: Vec3) -> f32 {
        match self.shape {
            EmitterShape::Sphere { position, .. } if self.range.is_finite() => {
                (1.0 - (position.distance_squared(point) / (self.range * self.range)).powi(2)).max(0.0)
            }
            _ => 1.0,
        }
    }

    /// Whether any of `bounds` is within its range.
    #[inline]
    pub fn may_reach(&self, bounds: &Bounds) -> bool {
        let nearest = |(centre, _): (Vec3, f32)| centre.max(bounds.min).min(bounds.max);
        !bounds.is_empty() && self.bounding_sphere().is_none_or(|sphere| self.range_window(nearest(sphere)) > 0.0)
    }

    /// Samples the point `u` of the light, as seen from `point`. `None` if it sends nothing there.
    #[inline(always)]
    pub fn sample_li(&self, point: Vec3, u: Vec2) -> Option<LightSample> {
        let window = Some(self.range_window(point)).filter(|&window| window > 0.0)?;
        let sample = self.sample_li_at_any_range(point, u)?;
        Some(LightSample { weight: sample.weight * window, ..sample })
    }

    /// The same without [`Self::range_window`].
    #[inline(always)]
    pub fn sample_li_at_any_range(&self, point: Vec3, u: Vec2) -> Option<LightSample> {
        let to_light = match self.shape {
            EmitterShape::Sun { ref disc, .. } => {
                let (to_light, Disc { weight, pdf, .. }) = (disc.sample(u), *disc);
                return Some(LightSample { to_light, distance: f32::INFINITY, weight, pdf });
            }
            EmitterShape::Sphere { position, radius, .. } => {
                let sine_squared = radius * radius / position.distance_squared(point);
                Disc::new((position - point).try_normalize()?, sine_squared).sample(u)
            }
            EmitterShape::Rect { position, edges, .. } => {
                (position + edges[0] * (u.x - 0.5) + edges[1] * (u.y - 0.5) - point).try_normalize()?
            }
        };
        self.arrival(point, to_light)
    }

    /// What [`Self::sample_li_at_any_range`] would give if it picked the direction of `ray`; `None` if that misses.
    #[inline(always)]
    pub fn intersect(&self, ray: &Ray) -> Option<LightSample> {
        let within = |axis: Vec3, radius: f32| {
            let wide = radius * radius >= LEAST_SINE * LEAST_SINE * axis.length_squared();
            wide && axis.dot(ray.direction) > 0.0 && axis.cross(ray.direction).length_squared() < radius * radius
        };
        let hits = match self.shape {
            EmitterShape::Sun { direction, sine, .. } => within(-direction, sine),
            EmitterShape::Sphere { position, radius, .. } => within(position - ray.origin, radius),
            EmitterShape::Rect { position, direction, edges } => {
                let offset = ray.at((position - ray.origin).dot(direction) / ray.direction.dot(direction)) - position;
                edges.iter().all(|edge| offset.dot(*edge).abs() < 0.5 * edge.length_squared())
            }
        };
        if hits { self.arrival(ray.origin, ray.direction) } else { None }
    }

    /// Its bounding sphere; `None` for a sun.
    #[inline]
    pub fn bounding_sphere(&self) -> Option<(Vec3, f32)> {
        match self.shape {
            EmitterShape::Sun { .. } => None,
            EmitterShape::Sphere { position, radius, .. } => Some((position, radius)),
            EmitterShape::Rect { position, edges, .. } => Some((position, (edges[0] + edges[1]).length() / 2.0)),
        }
    }

    /// The luminous intensity at its peak; for a sun, the illuminance.
    pub fn intensity(&self) -> f32 {
        let area =
            if let EmitterShape::Rect { edges, .. } = self.shape { edges[0].length() * edges[1].length() } else { 1.0 };
        luminance(self.rgb) * area
    }

    /// Whether it is a point or a single direction, which no sampled direction can hit.
    pub fn is_delta(&self) -> bool {
        match self.shape {
            EmitterShape::Sun { disc, .. } => disc.versine == 0.0,
            EmitterShape::Sphere { radius, .. } => radius == 0.0,
            EmitterShape::Rect { .. } => false,
        }
    }

    /// About how large it looks from `point`, in steradians.
    pub fn solid_angle(&self, point: Vec3) -> f32 {
        match self.shape {
            EmitterShape::Sun { sine, .. } => PI * sine * sine,
            EmitterShape::Sphere { position, radius, .. } => {
                PI * radius * radius / position.distance_squared(point).max(1e-20)
            }
            EmitterShape::Rect { position, edges, .. } => {
                let area = edges[0].length() * edges[1].length();
                area / (position.distance_squared(point) + area / PI)
            }
        }
    }

    /// The light from the direction `to_light`, which is known to meet it.
    #[inline(always)]
    fn arrival(&self, point: Vec3, to_light: Vec3) -> Option<LightSample> {
        let (distance, (weight, pdf)) = match self.shape {
            EmitterShape::Sun { disc, .. } => (f32::INFINITY, (disc.weight, disc.pdf)),
            EmitterShape::Sphere { position, radius, cone } => {
                let (offset, squared) = (position - point, position.distance_squared(point));
                let half_chord = (radius * radius - offset.cross(to_light).length_squared()).max(0.0).sqrt();
                let Disc { weight, pdf, .. } = Disc::new(to_light, radius * radius / squared);
                let beam = cone.map_or(1.0, |cone| cone.falloff(-to_light));
                let beam = match &self.profile {
                    Some(profile) if beam > 0.0 => beam * profile.gain(-to_light),
                    _ => beam,
                };
                (offset.dot(to_light) - half_chord, (weight * beam / squared, pdf))
            }
            EmitterShape::Rect { position, direction, edges } => {
                let cosine = -to_light.dot(direction);
                let distance = (point - position).dot(direction) / cosine;
                let solid_angle = edges[0].length() * edges[1].length() * cosine / (distance * distance);
                (distance, (solid_angle, 1.0 / solid_angle))
            }
        };
        // The ray stops just short, so that a surface on which the light rests does not hide it.
        (distance > 0.0 && weight > 0.0).then_some(LightSample {
            to_light,
            distance: distance * (1.0 - 1e-6),
            weight,
            pdf,
        })
    }
}
