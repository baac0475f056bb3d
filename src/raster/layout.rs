//! The maps of one light, fitted to the view as Unity's URP fits them: cascades, a spot's map or a cube.

use super::body::Body;
use super::job::Job;
use super::projection::{Projection, light_axes};
use super::reach::Reach;
use super::settings::{Filter, Settings};
use crate::camera::Sensor;
use crate::geometry::Bounds;
use crate::light::{Emitter, EmitterShape};
use crate::parallel;
use crate::scene::Scene;
use glam::{Vec2, Vec3};

/// Texels kept clear at a map's edge, for the widest fixed filter.
const MARGIN: f32 = 5.0;
/// The share of the shadow distance over which shadows fade.
const FADE_BORDER: f32 = 0.2;
/// A spot that is wider than this half angle, in degrees, gets a cube.
const WIDEST_SPOT: f32 = 75.0;
const CUBE_FACES: [(Vec3, &str); 6] = [
    (Vec3::X, "east"),
    (Vec3::NEG_X, "west"),
    (Vec3::Y, "up"),
    (Vec3::NEG_Y, "down"),
    (Vec3::Z, "south"),
    (Vec3::NEG_Z, "north"),
];
/// Degrees that URP adds to a cube face of up to 16, 32… texels, and further for a soft filter.
const GUARDS: [(f32, f32); 8] =
    [(43.0, 0.0), (18.55, 9.35), (8.63, 4.07), (4.13, 1.77), (2.03, 0.85), (1.0, 0.39), (0.5, 0.17), (0.25, 0.074)];

/// One map.
#[derive(Debug, Clone)]
pub struct Face {
    pub name: String,
    pub projection: Projection,
    /// Metres that casters move away from the light, and at most against their normals.
    pub depth_bias: f32,
    pub normal_bias: f32,
    /// The centre and radius of a cascade.
    sphere: Option<(Vec3, f32)>,
}

#[derive(Debug, Clone)]
pub struct Layout {
    pub faces: Vec<Face>,
    /// The tangent of a sun's angular radius, or a lamp's radius.
    pub light_size: f32,
    /// The camera's position and the shadow distance.
    fade: Option<(Vec3, f32)>,
    /// Texels at the edge of a map where receivers are not looked up.
    margin: f32,
}

impl Layout {
    /// The first map that holds `point`.
    #[inline]
    pub fn face_of(&self, point: Vec3) -> Option<usize> {
        if self.faces.len() == CUBE_FACES.len() {
            let offset = point - self.faces[0].projection.origin;
            let axis = offset.abs().max_position();
            return (offset[axis] != 0.0).then(|| 2 * axis + usize::from(offset[axis] < 0.0));
        }
        self.faces.iter().position(|face| match face.sphere {
            Some((centre, radius)) => point.distance_squared(centre) <= radius * radius,
            None => face.projection.holds(face.projection.local(point), self.margin),
        })
    }

    /// How much of the shadow is left at `point`: 0 past the shadow distance.
    #[inline]
    pub fn strength(&self, point: Vec3) -> f32 {
        let Some((camera, distance)) = self.fade else { return 1.0 };
        let faded = 1.0 - (1.0 - FADE_BORDER) * (1.0 - FADE_BORDER);
        ((1.0 - point.distance_squared(camera) / (distance * distance)) / faded).clamp(0.0, 1.0)
    }
}

impl Job<'_> {
    /// The maps of `source`, whose lit receivers are within `reach`.
    pub fn layout(&self, source: &Emitter, reach: &Reach) -> Layout {
        match source.shape {
            EmitterShape::Sun { direction, sine, .. } => self.sun(direction, sine / (1.0 - sine * sine).sqrt(), reach),
            EmitterShape::Sphere { position, radius, .. } => self.lamp(source, position, radius, reach),
            EmitterShape::Rect { position, edges: [a, b], .. } => {
                self.lamp(source, position, (a.cross(b).length() / std::f32::consts::PI).sqrt(), reach)
            }
        }
    }

    /// The texels that are allocated for all the scene's lights.
    pub fn texels(&self) -> u64 {
        let Settings { resolution, atlas, .. } = *self.settings;
        let casting = self.scene.emitters().iter().filter(|source| self.settings.casts(source));
        let suns = casting.filter(|source| matches!(source.shape, EmitterShape::Sun { .. })).count();
        let (cascades, map) = (self.cascades(), (resolution * resolution) as u64);
        match (atlas, self.lamp_maps) {
            (true, lamps) => suns as u64 * if cascades == 2 { map / 2 } else { map } + map * u64::from(lamps > 0),
            (false, lamps) => (suns * cascades + lamps) as u64 * map,
        }
    }

    fn cascades(&self) -> usize {
        if self.fixed_extent().is_some() { 1 } else { self.settings.cascade_ends.len() }
    }

    /// A fixed square is one map, so asking for cascades sets it aside.
    fn fixed_extent(&self) -> Option<f32> {
        self.settings.extent.filter(|_| self.settings.cascade_ends.len() == 1)
    }

    fn casters(&self) -> impl Iterator<Item = &Body<'_>> {
        self.bodies.iter().filter(|body| body.object.cast_shadows)
    }

    fn sun(&self, direction: Vec3, light_size: f32, reach: &Reach) -> Layout {
        let (settings, view, axes) = (self.settings, self.scene.sensor(), light_axes(direction));
        let side =
            if settings.atlas && self.cascades() > 1 { (settings.resolution / 2).max(8) } else { settings.resolution };
        let padding = 1.0 + 2.0 * MARGIN / side as f32;
        let (mut faces, mut margin) = (Vec::new(), 0.0);
        if let Some(width) = self.fixed_extent() {
            let centre = (axes * -self.scene.origin().as_vec3()).with_z(reach.bounds.centre().z);
            faces.push(self.sun_face(direction, centre, [width, reach.bounds.size().z], side));
            margin = settings.filter.bias_scale() - 0.5;
        } else if settings.distance.is_none() && self.cascades() == 1 {
            let (centre, size) = (reach.bounds.centre(), reach.bounds.size());
            let mut width = size.x.max(size.y).max(view.footprint(reach.view_depth)) * padding;
            if settings.filter == Filter::Pcss {
                let near = self.sun_face(direction, centre, [width, size.z], side).projection.near;
                width += (2.0 * (size.z / 2.0 - near) * light_size).min(width / 2.0);
            }
            faces.push(self.sun_face(direction, centre, [self.steady(width), size.z], side));
        } else {
            let distance = settings.distance.unwrap_or_else(|| self.steady(reach.view_depth * 1.001));
            let starts = [0.0].iter().chain(&settings.cascade_ends);
            faces.extend(starts.zip(&settings.cascade_ends).map(|(start, end)| {
                let (centre, radius) = slice_sphere(view, start * distance, end * distance);
                let face = self.sun_face(direction, axes * centre, [2.0 * radius * padding; 2], side);
                Face { sphere: Some((centre, radius)), ..face }
            }));
        }
        faces.iter_mut().zip(1..).for_each(|(face, number)| face.name = format!("cascade{number}"));
        Layout { faces, light_size, fade: settings.distance.map(|distance| (view.position, distance)), margin }
    }

    /// Snapping holds texels still only while their size is the same, so a fitted size then moves in steps.
    fn steady(&self, size: f32) -> f32 {
        if self.settings.snap { ((size.log2() * 4.0).ceil() / 4.0).exp2() } else { size }
    }

    /// The map of a box about `centre`, which is in the light's axes, deepened to hold the casters.
    fn sun_face(&self, direction: Vec3, centre: Vec3, [width, depth]: [f32; 2], side: usize) -> Face {
        let (axes, texel) = (light_axes(direction), width.max(1e-9) / side as f32);
        let across = if self.settings.snap { (centre.truncate() / texel).round() * texel } else { centre.truncate() };
        let origin = axes.transpose() * across.extend(centre.z);
        let (near, far) = (-depth / 2.0, depth / 2.0);
        let mut projection = Projection { origin, axes, perspective: false, side, scale: 1.0 / texel, near, far };
        for body in self.casters() {
            let Some((first, last)) = projection.span_of(body) else { continue };
            projection.near = projection.near.min(first);
            projection.far = projection.far.max(if body.kind.is_some() { last } else { far });
        }
        let slack = 0.01 * (projection.far - projection.near) + MARGIN * texel;
        self.face(Projection { near: projection.near - slack, far: projection.far + slack, ..projection }, texel, true)
    }

    fn face(&self, projection: Projection, texel: f32, along_normals: bool) -> Face {
        let unit = texel * self.settings.filter.bias_scale();
        let normal_bias = if along_normals { unit * self.settings.normal_bias } else { 0.0 };
        Face { name: String::new(), projection, depth_bias: unit * self.settings.depth_bias, normal_bias, sphere: None }
    }

    fn lamp(&self, source: &Emitter, origin: Vec3, light_size: f32, reach: &Reach) -> Layout {
        // Smoke is drawn from its back faces, which must not be clipped.
        let smoke = self.casters().filter(|body| body.smoke.is_some()).flat_map(Body::corners);
        let range = smoke.map(|corner| corner.distance(origin)).fold(reach.range, f32::max);
        let (side, far) = (self.lamp_side(), (range * 1.01).max(1e-9));
        let nearest = self.nearest_caster(origin, far);
        let face = |name: &str, forward: Vec3, tangent: f32, is_spot: bool| {
            // What is `nearest` away in a corner of the map is less far along its axis.
            let near = (0.99 * nearest / (1.0 + 2.0 * tangent * tangent).sqrt()).max(far / 1000.0);
            let (axes, scale) = (light_axes(forward), side as f32 / 2.0 / tangent);
            let projection = Projection { origin, axes, perspective: true, side, scale, near, far };
            Face { name: name.to_owned(), ..self.face(projection, tangent * far / side as f32, is_spot) }
        };
        let faces = if let Some((forward, half_angle)) = spot_beam(source) {
            let tangent = half_angle.max(0.01).to_radians().tan() * (1.0 + 2.0 * MARGIN / side as f32);
            vec![face("spot", forward, tangent, true)]
        } else {
            let (guard, soft) = GUARDS[(side.next_power_of_two().ilog2() as usize).clamp(4, 11) - 4];
            let fov = 90.0 + guard + if self.settings.filter == Filter::Hard { 0.0 } else { soft };
            CUBE_FACES.map(|(forward, name)| face(name, forward, (fov / 2.0).to_radians().tan(), false)).into()
        };
        Layout { faces, light_size, fade: None, margin: 0.0 }
    }

    /// In URP's atlas a lamp's tiles start at half its width, and halve until every lamp fits.
    fn lamp_side(&self) -> usize {
        if !self.settings.atlas {
            return self.settings.resolution;
        }
        let across = ((self.lamp_maps as f32).sqrt().ceil() as usize).next_power_of_two().max(2);
        (self.settings.resolution / across).max(8)
    }

    /// No caster is nearer to `lamp` than this, which is at most `range`.
    fn nearest_caster(&self, lamp: Vec3, range: f32) -> f32 {
        let gap = |bounds: Bounds| lamp.distance(lamp.max(bounds.min).min(bounds.max));
        let to_triangle = |[a, b, c]: [Vec3; 3]| {
            gap(Bounds::of([a, b, c])).max((b - a).cross(c - a).normalize_or_zero().dot(lamp - a).abs())
        };
        self.casters().fold(range, |nearest, body| {
            if gap(body.placement.bounds) >= nearest {
                return nearest;
            }
            let distances = parallel::map(parallel::ranges(body.mesh.triangles.len(), 4096), |triangles| {
                triangles.map(|index| to_triangle(body.triangle(index))).fold(nearest, f32::min)
            });
            distances.into_iter().fold(nearest, f32::min)
        })
    }
}

/// The maps that all the scene's lamps take between them.
pub fn lamp_maps(scene: &Scene, settings: &Settings) -> usize {
    let maps = |source: &Emitter| match source.shape {
        EmitterShape::Sun { .. } => 0,
        _ => spot_beam(source).map_or(CUBE_FACES.len(), |_| 1),
    };
    scene.emitters().iter().filter(|source| settings.casts(source)).map(maps).sum()
}

/// The axis and half angle in degrees of a spot that one map can hold.
fn spot_beam(source: &Emitter) -> Option<(Vec3, f32)> {
    let EmitterShape::Sphere { cone: Some(cone), .. } = source.shape else { return None };
    Some((cone.direction, cone.cos_outer.acos().to_degrees())).filter(|&(_, half_angle)| half_angle <= WIDEST_SPOT)
}

/// The least sphere around what the camera sees between two depths.
fn slice_sphere(view: &Sensor, near: f32, far: f32) -> (Vec3, f32) {
    let corner = Vec2::new(view.width as f32, view.height as f32).length() / 2.0;
    let stretch = if view.perspective { 1.0 + (corner * view.pixel_size).powi(2) } else { 1.0 };
    let depth = ((near + far) / 2.0 * stretch).min(far);
    (view.position + view.forward * depth, (far - depth).hypot(corner * view.footprint(far)) * 1.0001)
}
