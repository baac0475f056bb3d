//! Fits a light's shadow maps to the view, as Unity's URP does: cascades for a sun, a frustum for a spot, or a cube.

use super::engine_maps::EngineModel;
use super::setup::{CascadeSphere, DistanceFade, MapKind, ShadowSetup};
use crate::camera::Sensor;
use crate::geometry::Bounds;
use crate::light::{Emitter, EmitterShape};
use crate::parallel;
use crate::raster::caster::Caster;
use crate::raster::gbuffer::ReceiverBounds;
use crate::raster::rasterizer::{CUBE_FACES, LightProjection, RasterState, ShadowView, light_axes};
use crate::raster::settings::{Atlas, FilterKind, PipelineSettings};
use crate::raster::technique::context::RasterContext;
use glam::{Vec2, Vec3};

/// Texels of padding at a map's edge, for the widest fixed filter.
const MARGIN: f32 = 5.0;
/// A spot with a wider half angle than this, in degrees, gets a cube map.
const MAX_SPOT_ANGLE: f32 = 75.0;
/// The degrees that URP adds to a cube face's field of view at up to 16, 32… texels, and further for a soft filter.
const GUARD_ANGLES: [(f32, f32); 8] =
    [(43.0, 0.0), (18.55, 9.35), (8.63, 4.07), (4.13, 1.77), (2.03, 0.85), (1.0, 0.39), (0.5, 0.17), (0.25, 0.074)];

pub struct MapFitter<'a> {
    context: &'a RasterContext<'a>,
    /// The suns that cast shadows.
    suns: usize,
    /// The maps of all the lamps that cast shadows.
    pub lamp_maps: usize,
    /// How many of those are a spot's.
    spot_maps: usize,
    model: Option<EngineModel>,
}

impl<'a> MapFitter<'a> {
    pub fn new(context: &'a RasterContext<'a>, model: Option<EngineModel>) -> Self {
        let (mut suns, mut spot_maps, mut cubes) = (0, 0, 0);
        for (emitter, _) in context.scene.emitters().iter().zip(&context.casting).filter(|(_, casts)| **casts) {
            match emitter.shape {
                EmitterShape::Sun { .. } => suns += 1,
                EmitterShape::Sphere { cone: None, .. } => cubes += 1,
                _ if model.is_some() || spot_cone(emitter).is_some() => spot_maps += 1,
                _ => cubes += 1,
            }
        }
        Self { context, suns, lamp_maps: spot_maps + CUBE_FACES.len() * cubes, spot_maps, model }
    }

    /// The maps of a light for lit receivers within `bounds`. `None` if it casts no shadow or lights none.
    pub fn fit(&self, light: usize, bounds: &ReceiverBounds) -> Option<ShadowSetup> {
        let emitter = &self.context.scene.emitters()[light];
        if !self.context.casting[light] || bounds.light_space.is_empty() {
            return None;
        }
        if let Some(model) = self.model {
            let maps = model(self.context, light)?;
            return Some(ShadowSetup {
                views: maps.views.clone(),
                kind: MapKind::Engine(maps),
                light_size: 0.0,
                fade: None,
            });
        }
        Some(match emitter.shape {
            EmitterShape::Sun { direction, sine, .. } => self.sun(direction, sine / (1.0 - sine * sine).sqrt(), bounds),
            EmitterShape::Sphere { position, radius, .. } => self.lamp(light, position, radius, bounds),
            EmitterShape::Rect { position, edges: [a, b], .. } => {
                self.lamp(light, position, (a.cross(b).length() / std::f32::consts::PI).sqrt(), bounds)
            }
        })
    }

    /// The texels that are allocated for all the lights that cast.
    pub fn allocated_texels(&self) -> u64 {
        let PipelineSettings { resolution, lamp_resolution, atlas, fit, lamps, .. } = *self.context.settings;
        let [texture, lamp_texture] =
            [resolution, lamp_resolution.unwrap_or(resolution)].map(|side| (side * side) as u64);
        match atlas {
            Atlas::None => {
                let large = if lamps.spots_sized_as_suns { self.spot_maps } else { 0 };
                (self.suns * fit.cascades + large) as u64 * texture + (self.lamp_maps - large) as u64 * lamp_texture
            }
            Atlas::Grid => self.suns as u64 * texture + lamp_texture * u64::from(self.lamp_maps > 0),
            Atlas::Slots => {
                let sun_atlas = if fit.cascades > 1 { 4 * texture } else { texture };
                sun_atlas * u64::from(self.suns > 0) + 16 * lamp_texture * u64::from(self.lamp_maps > 0)
            }
            Atlas::Shared => {
                let sun_atlas = if fit.cascades == 2 { texture / 2 } else { texture };
                self.suns as u64 * sun_atlas + lamp_texture * u64::from(self.lamp_maps > 0)
            }
        }
    }

    fn cascade_resolution(&self) -> usize {
        let PipelineSettings { resolution, atlas, fit, .. } = *self.context.settings;
        match atlas {
            Atlas::Shared | Atlas::Grid if fit.cascades > 1 => (resolution / 2).max(8),
            _ => resolution,
        }
    }

    /// In a shared atlas, a lamp's tiles start at half its width and are halved until all lamps fit.
    fn lamp_resolution(&self, is_spot: bool) -> usize {
        let PipelineSettings { resolution, lamp_resolution, atlas, lamps, .. } = *self.context.settings;
        let resolution = lamp_resolution.filter(|_| !(is_spot && lamps.spots_sized_as_suns)).unwrap_or(resolution);
        match atlas {
            Atlas::None | Atlas::Slots => resolution,
            Atlas::Shared | Atlas::Grid => {
                let tiles_per_row = ((self.lamp_maps as f32).sqrt().ceil() as usize).next_power_of_two().max(2);
                (resolution / tiles_per_row).max(8)
            }
        }
    }

    fn sun(&self, direction: Vec3, light_size: f32, bounds: &ReceiverBounds) -> ShadowSetup {
        let (RasterContext { scene, settings, .. }, axes) = (self.context, light_axes(direction));
        let (sensor, fit, receivers) = (scene.sensor(), settings.fit, bounds.light_space);
        let padding = 1.0 + 2.0 * MARGIN / self.cascade_resolution() as f32;
        let (kind, mut views) = if let Some(width) = fit.fixed_extent() {
            let centre = (axes * -scene.origin().as_vec3()).with_z(receivers.centre().z);
            let view = self.sun_view(direction, centre, [width, receivers.size().z]);
            (MapKind::Orthographic { margin: settings.filter.radius() - 0.5 }, vec![view])
        } else if fit.distance.is_none() && fit.cascades == 1 {
            let (centre, size) = (receivers.centre(), receivers.size());
            let mut width = size.x.max(size.y).max(sensor.footprint(bounds.view_depth)) * padding;
            if settings.filter.kind == FilterKind::Pcss {
                // Casters just outside the receivers' bounds still throw penumbrae onto them.
                let near = self.sun_view(direction, centre, [width, size.z]).projection.near;
                width += (2.0 * (size.z / 2.0 - near) * light_size).min(width / 2.0);
            }
            let view = self.sun_view(direction, centre, [self.stabilize(width), size.z]);
            (MapKind::Orthographic { margin: 0.0 }, vec![view])
        } else {
            let distance = fit.distance.unwrap_or_else(|| self.stabilize(bounds.view_depth * 1.001));
            let sphere = |(near, far): (f32, f32)| frustum_slice_sphere(sensor, near * distance, far * distance);
            let spheres: Vec<_> = fit.cascade_ranges().into_iter().map(sphere).collect();
            let view = |it: &CascadeSphere| self.sun_view(direction, axes * it.centre, [2.0 * it.radius * padding; 2]);
            let views = spheres.iter().map(view).collect();
            (MapKind::Cascades(spheres), views)
        };
        views.iter_mut().zip(1..).for_each(|(view, number)| view.name = format!("cascade{number}"));
        ShadowSetup { kind, views, light_size, fade: self.fade() }
    }

    fn fade(&self) -> Option<DistanceFade> {
        let (settings, camera) = (self.context.settings, self.context.scene.sensor().position);
        settings.fit.distance.map(|shadow_distance| DistanceFade { curve: settings.fade, camera, shadow_distance })
    }

    /// Snapping only holds texels still while their size is constant, so it also rounds a fitted size up to a step.
    fn stabilize(&self, size: f32) -> f32 {
        if self.context.settings.fit.snap { ((size.log2() * 4.0).ceil() / 4.0).exp2() } else { size }
    }

    /// The orthographic view of a box about the light-space point `centre`, extended in depth to hold the casters.
    fn sun_view(&self, direction: Vec3, centre: Vec3, [width, depth]: [f32; 2]) -> ShadowView {
        let (axes, resolution) = (light_axes(direction), self.cascade_resolution());
        let (texel, xy) = (width.max(1e-9) / resolution as f32, centre.truncate());
        let xy = if self.context.settings.fit.snap { (xy / texel).round() * texel } else { xy };
        let origin = axes.transpose() * xy.extend(centre.z);
        let far = depth / 2.0;
        let mut projection = LightProjection::orthographic(origin, axes, resolution, 1.0 / texel, far);
        for caster in self.context.shadow_casters() {
            let Some((first, last)) = projection.depth_bounds(caster) else { continue };
            projection.near = projection.near.min(first);
            projection.far = projection.far.max(if caster.translucency.is_some() { last } else { far });
        }
        let padding = 0.01 * (projection.far - projection.near) + MARGIN * texel;
        (projection.near, projection.far) = (projection.near - padding, projection.far + padding);
        self.biased_view(String::new(), projection, texel)
    }

    /// `texel` is the width in metres that the biases are scaled by.
    fn biased_view(&self, name: String, projection: LightProjection, texel: f32) -> ShadowView {
        let PipelineSettings { bias, filter, depth_format, .. } = *self.context.settings;
        let filter = if projection.perspective { filter.of_lamps() } else { filter };
        let unit = texel * filter.radius();
        let state = RasterState { format: depth_format, slope_bias: bias.slope, constant_bias: 1.0 };
        ShadowView { name, projection, depth_bias: unit * bias.depth, normal_bias: unit * bias.normal, state }
    }

    fn lamp(&self, light: usize, origin: Vec3, light_size: f32, bounds: &ReceiverBounds) -> ShadowSetup {
        let (RasterContext { scene, settings, .. }, emitter) = (self.context, &self.context.scene.emitters()[light]);
        // A sliced medium is drawn from its back faces, which the far plane must not clip.
        let media = self.context.shadow_casters().filter(|caster| caster.volume.is_some()).flat_map(Caster::corners);
        let range = media.map(|corner| corner.distance(origin)).fold(bounds.lamp_distance, f32::max);
        let far = settings.lamps.range_of(scene, light).unwrap_or(range * 1.01).max(1e-9);
        let resolution = self.lamp_resolution(spot_cone(emitter).is_some());
        let nearest = self.nearest_caster(origin, far);
        let view = |name: &str, forward: Vec3, tan_half_fov: f32| {
            // A caster in a corner of the frustum has a smaller z than its distance from the lamp.
            let near = (0.99 * nearest / (1.0 + 2.0 * tan_half_fov * tan_half_fov).sqrt()).max(far / 1000.0);
            let (axes, scale) = (light_axes(forward), resolution as f32 / 2.0 / tan_half_fov);
            let projection = LightProjection::perspective(origin, axes, resolution, scale, [near, far]);
            self.biased_view(name.to_owned(), projection, tan_half_fov * far / resolution as f32)
        };
        let (kind, views) = if let Some((forward, half_angle)) = spot_cone(emitter) {
            let tan_half_fov = half_angle.max(0.01).to_radians().tan() * (1.0 + 2.0 * MARGIN / resolution as f32);
            (MapKind::Spot, vec![view("spot", forward, tan_half_fov)])
        } else {
            let (guard, soft) = GUARD_ANGLES[(resolution.next_power_of_two().ilog2() as usize).clamp(4, 11) - 4];
            let fov = 90.0 + guard + if self.context.settings.filter.kind == FilterKind::Hard { 0.0 } else { soft };
            // URP gives point lights no normal bias.
            let face = |(forward, name)| ShadowView {
                normal_bias: 0.0,
                ..view(name, forward, (fov / 2.0).to_radians().tan())
            };
            (MapKind::Cube, CUBE_FACES.map(face).into())
        };
        ShadowSetup { kind, views, light_size, fade: self.fade().filter(|_| settings.fade.fades_lamps) }
    }

    /// A lower bound on the distance from `lamp` to any caster, and at most `range`.
    fn nearest_caster(&self, lamp: Vec3, range: f32) -> f32 {
        let to_box = |bounds: Bounds| lamp.distance(lamp.max(bounds.min).min(bounds.max));
        let to_triangle = |[a, b, c]: [Vec3; 3]| {
            to_box(Bounds::of([a, b, c])).max((b - a).cross(c - a).normalize_or_zero().dot(lamp - a).abs())
        };
        self.context.shadow_casters().fold(range, |nearest, caster| {
            if to_box(caster.placement.bounds) >= nearest {
                return nearest;
            }
            let distances = parallel::map(parallel::ranges(caster.mesh.triangles.len(), 4096), |triangles| {
                triangles.map(|index| to_triangle(caster.triangle(index))).fold(nearest, f32::min)
            });
            distances.into_iter().fold(nearest, f32::min)
        })
    }
}

/// The axis and half angle in degrees of a spot light that is narrow enough for one map.
fn spot_cone(emitter: &Emitter) -> Option<(Vec3, f32)> {
    let EmitterShape::Sphere { cone: Some(cone), .. } = emitter.shape else { return None };
    Some((cone.direction, cone.outer_angle().to_degrees())).filter(|&(_, half_angle)| half_angle <= MAX_SPOT_ANGLE)
}

/// The smallest sphere around the view frustum between two depths, whose size is rotation-invariant (Valient 2008).
fn frustum_slice_sphere(sensor: &Sensor, near: f32, far: f32) -> CascadeSphere {
    let corner = Vec2::new(sensor.width as f32, sensor.height as f32).length() / 2.0;
    let stretch = if sensor.perspective { 1.0 + (corner * sensor.pixel_size).powi(2) } else { 1.0 };
    let depth = ((near + far) / 2.0 * stretch).min(far);
    let radius = (far - depth).hypot(corner * sensor.footprint(far)) * 1.0001;
    CascadeSphere { centre: sensor.position + sensor.forward * depth, radius }
}
