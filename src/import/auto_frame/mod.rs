//! Auto-framing: adds the floor, sun and camera that a model lacks. The model itself is not changed.

mod backdrop;
mod fit_camera;
#[cfg(test)]
mod tests;

use super::bounds::{WorldBounds, box_corners, loose_bounds};
use super::defaults::SUN_ANGLE;
use crate::error::{Error, Result};
use crate::geometry::Mesh;
use crate::light::{Light, LightKind, Sky};
use crate::material::{ColorTexture, Material};
use crate::math::luminance;
use crate::scene::{Description, Object, Shape};
use crate::spectrum::Color;
use glam::{DAffine3, DQuat, DVec3};
use std::f64::consts::PI;
use std::sync::Arc;

/// Elevations in degrees. A low sun and a high camera give the shadow more of the frame than the model.
const SUN_HEIGHT: f64 = 40.0;
const CAMERA_HEIGHT: f64 = 50.0;
/// Azimuths of the sunlight, in degrees from +X towards +Z. The second is used if the first meets the model edge on.
const SUN_HEADINGS: [f64; 2] = [20.0, 65.0];
/// For glass before a backdrop, the sun shines from the front instead, and the camera stays there.
const FRONT_HEADING: f64 = -50.0;
/// The shadow runs to the right of the image, and this many degrees towards the camera, clear of the model.
const SHADOW_SLANT: f64 = 30.0;
/// The floor lies this fraction of the model's size below it, so that the two are not coplanar.
const CLEARANCE: f64 = 5e-4;
/// Darker than a model without a material, which would vanish against it.
const FLOOR_GREY: f32 = 0.5;
/// With more vertices than this, the objects' boxes are framed instead.
const MOST_VERTICES: usize = 2_000_000;

/// The shadow casters.
struct Casters {
    /// Points whose convex hull approximates the casters'.
    points: Vec<DVec3>,
    extent: WorldBounds,
    /// The model's own ground, which is not counted as a caster.
    ground: Option<WorldBounds>,
}

/// Adds whatever `scene` lacks. A camera that it adds has `size` pixels.
pub fn auto_frame(scene: &mut Description, size: [usize; 2]) -> Result<()> {
    let nothing = || Error::new("it holds nothing to render").with_fix("give it at least one surface");
    let whole =
        WorldBounds::exact(&scene.objects).filter(|extent| extent.size().length() > 1e-12).ok_or_else(nothing)?;
    let casters = Casters::of(scene, whole);
    let mut added = Vec::new();
    let has_own_light = !scene.lights.is_empty() || scene.sky.is_some();
    let mut from_front = false;
    if !has_own_light {
        let [usual, front] =
            [casters.best_heading(), FRONT_HEADING.to_radians()].map(|heading| downward(heading, SUN_HEIGHT));
        from_front = backdrop::shades_glass(scene, usual, front);
        add_daylight(scene, if from_front { front } else { usual });
        added.push("a sun and sky");
    }
    let key =
        scene.lights.iter().max_by(|a, b| casters.lit_by(a).total_cmp(&casters.lit_by(b))).map(|light| light.kind);
    let heading = key
        .filter(|_| !from_front)
        .map_or(SUN_HEADINGS[0].to_radians(), |key| heading_of(light_direction(&key, casters.extent.centre())));
    let floor_level = floor_level(scene, &casters, whole, heading);
    let mut shadow = casters.shadow(key, casters.ground.map_or(floor_level, |ground| ground.max.y));
    let suffices = |ground: WorldBounds| scene.camera.is_some() || shadow.iter().all(|&point| ground.covers(point));
    let needs_floor = !casters.ground.is_some_and(suffices);
    if needs_floor && casters.ground.is_some() {
        shadow.extend(casters.shadow(key, floor_level));
    }
    let mut floor = WorldBounds::of(shadow.iter().copied().chain([whole.min, whole.max]));
    if scene.camera.is_none() {
        shadow.extend(&casters.points);
        let forward = downward(heading - (SHADOW_SLANT + 90.0).to_radians(), CAMERA_HEIGHT);
        let mut camera = fit_camera::fit_camera(&shadow, casters.extent.centre(), forward, size);
        if has_own_light {
            camera.exposure = exposure(&scene.lights, &casters, floor_level);
        }
        floor = WorldBounds::of(
            fit_camera::ground_footprint(&camera, floor_level).into_iter().chain([floor.min, floor.max]),
        );
        scene.camera = Some(camera);
        added.push("a camera");
    } else {
        let cameras = scene.camera.iter_mut().chain(scene.views.iter_mut().map(|view| &mut view.camera));
        let stops = exposure(&scene.lights, &casters, floor_level);
        cameras.filter(|camera| has_own_light && camera.exposure == 0.0).for_each(|camera| camera.exposure = stops);
        // The file's own camera may look at the horizon.
        floor = WorldBounds { min: floor.min - 2.0 * floor.size(), max: floor.max + 2.0 * floor.size() };
    }
    if needs_floor {
        add_floor(scene, floor, floor_level);
        added.insert(0, "a floor");
    }
    if !added.is_empty() {
        scene.notes.push(format!("auto-framing added {}", added.join(", ")));
    }
    Ok(())
}

impl Casters {
    fn of(scene: &Description, whole: WorldBounds) -> Self {
        let Some((index, ground)) = own_ground(scene) else {
            return Self { points: hull_points(&scene.objects), extent: whole, ground: None };
        };
        let mut rest = scene.objects.clone();
        rest.remove(index);
        Self { points: hull_points(&rest), extent: WorldBounds::exact(&rest).unwrap_or(whole), ground: Some(ground) }
    }

    /// The casters' extent along the horizontal direction `heading`.
    fn length(&self, heading: f64) -> f64 {
        let direction = downward(heading, 0.0);
        WorldBounds::of(self.points.iter().map(|point| DVec3::splat(point.dot(direction)))).size().x
    }

    fn best_heading(&self) -> f64 {
        let [usual, other] = SUN_HEADINGS.map(f64::to_radians);
        if self.length(other + PI / 2.0) > 1.4 * self.length(usual + PI / 2.0) { other } else { usual }
    }

    /// The irradiance from `light` just under the casters.
    fn lit_by(&self, light: &Light) -> f64 {
        irradiance(light, self.extent.centre().with_y(self.extent.min.y - 0.01 * self.extent.size().length()))
    }

    /// The casters' points projected onto the plane at height `level`. The shadow of a low light is limited in length.
    fn shadow(&self, key: Option<LightKind>, level: f64) -> Vec<DVec3> {
        let is_sun = matches!(key, Some(LightKind::Sun { .. }));
        let longest = if is_sun { 6.0 } else { 1.5 } * self.extent.size().length().max(self.extent.max.y - level);
        let fall = |&point: &DVec3| {
            let direction = key
                .map(|key| light_direction(&key, point))
                .filter(|direction| direction.y < -1e-6)
                .unwrap_or(DVec3::NEG_Y);
            let run = direction.with_y(0.0) * (point.y - level).max(0.0) / -direction.y;
            point.with_y(level) + run.clamp_length_max(longest)
        };
        self.points.iter().map(fall).collect()
    }
}

/// The widest flat opaque object, if the rest of the model stands over it.
fn own_ground(scene: &Description) -> Option<(usize, WorldBounds)> {
    let extents = loose_bounds(&scene.objects);
    let area = |extent: &WorldBounds| extent.size().x * extent.size().z;
    let could_be = |&(index, extent): &(usize, &WorldBounds)| {
        let material = &scene.materials[scene.objects[index].material];
        !material.has_glass() && !material.has_alpha() && extent.is_flat()
    };
    let (index, &ground) =
        extents.iter().enumerate().filter(could_be).max_by(|a, b| area(a.1).total_cmp(&area(b.1)))?;
    let others = extents.iter().enumerate().filter(|(other, _)| *other != index);
    let rest = WorldBounds::of(others.flat_map(|(_, extent)| [extent.min, extent.max]));
    let stands = ground.covers(rest.centre()) && rest.centre().y > ground.max.y && area(&ground) > 1.2 * area(&rest);
    stands.then_some((index, ground))
}

fn hull_points(objects: &[Object]) -> Vec<DVec3> {
    let sphere = Mesh::sphere(12);
    let mesh = |object| Object::mesh(object).map_or(&sphere, |mesh| mesh);
    if objects.iter().map(|object| mesh(object).positions.len()).sum::<usize>() > MOST_VERTICES {
        return box_corners(objects).flatten().collect();
    }
    let mut points = Vec::new();
    for object in objects {
        let Mesh { positions, triangles, .. } = mesh(object);
        let mut used = vec![false; positions.len()];
        triangles.as_flattened().iter().for_each(|&index| used[index as usize] = true);
        let corners = positions.iter().zip(used).filter(|(_, used)| *used);
        points.extend(corners.map(|(point, _)| object.transform.transform_point3(point.as_dvec3())));
    }
    points
}

/// The floor's height: just under the model, or lower if a flat model would hide its shadow or the camera is lower.
fn floor_level(scene: &Description, casters: &Casters, whole: WorldBounds, heading: f64) -> f64 {
    let (length, height) = (casters.length(heading), casters.extent.size().y);
    let lift = if casters.ground.is_none() && height < 0.2 * length { 0.6 * length } else { 0.0 };
    let level = whole.min.y - lift - CLEARANCE * casters.extent.size().length();
    let under_camera = scene.camera.map(|camera| camera.position.y - 0.05 * whole.size().length());
    under_camera.map_or(level, |highest| level.min(highest))
}

/// The unit vector along `heading` (radians from +X towards +Z) that falls by `degrees`.
fn downward(heading: f64, degrees: f64) -> DVec3 {
    let (fall, run) = degrees.to_radians().sin_cos();
    DVec3::new(heading.cos() * run, -fall, heading.sin() * run)
}

fn heading_of(direction: DVec3) -> f64 {
    if direction.x.hypot(direction.z) > 0.1 { direction.z.atan2(direction.x) } else { SUN_HEADINGS[0].to_radians() }
}

/// The unit direction in which a light's ray passes `point`.
fn light_direction(light: &LightKind, point: DVec3) -> DVec3 {
    match *light {
        LightKind::Sun { direction, .. } => direction,
        LightKind::Point { position, .. } | LightKind::Spot { position, .. } | LightKind::Rect { position, .. } => {
            point - position
        }
    }
    .normalize_or_zero()
}

/// The approximate irradiance on a horizontal surface at `point`.
fn irradiance(light: &Light, point: DVec3) -> f64 {
    let falloff = match light.kind {
        LightKind::Sun { .. } => 1.0,
        LightKind::Point { position, .. } | LightKind::Spot { position, .. } => {
            point.distance_squared(position).recip()
        }
        LightKind::Rect { position, size, .. } => (size[0] * size[1] / point.distance_squared(position)).min(PI),
    };
    (f64::from(light.intensity * luminance(light.color.emission_rgb()))
        * falloff
        * -light_direction(&light.kind, point).y)
        .max(0.0)
}

/// The exposure, in stops, that makes the floor as bright as under the default sun. Files use any scale for lights.
fn exposure(lights: &[Light], casters: &Casters, level: f64) -> f32 {
    let total: f64 = lights.iter().map(|light| irradiance(light, casters.extent.centre().with_y(level))).sum();
    if total.is_normal() { (PI / total).log2().clamp(-64.0, 64.0) as f32 } else { 0.0 }
}

fn add_daylight(scene: &mut Description, direction: DVec3) {
    let kind = LightKind::Sun { direction, angle: SUN_ANGLE };
    // The floor gets an irradiance of 0.85 π from the sun and 0.15 π from the sky, so its radiance equals its albedo.
    let intensity = 0.85 * PI / SUN_HEIGHT.to_radians().sin();
    scene.lights.push(Light::new(kind, Color::WHITE, intensity as f32));
    scene.sky = Some(Sky { color: Color::WHITE, intensity: 0.15, map: None, rotate: 0.0 });
}

/// A floor that reaches well beyond `span`.
fn add_floor(scene: &mut Description, span: WorldBounds, level: f64) {
    let side = 1.5 * span.size().x.max(span.size().z);
    let place = span.centre().with_y(level);
    let transform = DAffine3::from_scale_rotation_translation(DVec3::splat(side), DQuat::IDENTITY, place);
    let floor = Object::new(Shape::Mesh(Arc::new(Mesh::quad())), scene.materials.len(), transform);
    scene.objects.push(Object { name: "floor".into(), ..floor });
    let color = ColorTexture::constant(Color::flat(FLOOR_GREY));
    scene.materials.push(Material { name: "floor".into(), color, ..Material::default() });
}
