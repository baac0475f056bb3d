//! The summary that `info` prints: what a file holds before auto-framing.

use super::bounds::{WorldBounds, loose_bounds};
use super::material_sampling;
use crate::bsdf::slab;
use crate::camera::Lens;
use crate::geometry::{Attributes, Mesh};
use crate::light::{Light, LightKind};
use crate::material::MaterialClass;
use crate::parallel;
use crate::scene::{Clip, CompiledMaterial, Description, Object};
use crate::spectrum::{SampledSpectrum, SampledWavelengths};
use glam::Vec3;
use serde::Serialize;

/// Counts include instances, and positions are in world space.
#[derive(Debug, Serialize)]
pub struct Summary {
    format: u32,
    pub triangles: u64,
    pub spheres: usize,
    pub objects: usize,
    pub materials: usize,
    pub lights: usize,
    /// The lowest and the highest corner.
    pub bounds: Option<[[f64; 3]; 2]>,
    /// The unit in which the largest object would be of an everyday size.
    pub likely_units: Option<&'static str>,
    pub camera: Option<&'static str>,
    pub sky: bool,
    pub material_details: Vec<MaterialSummary>,
    pub light_details: Vec<LightSummary>,
    pub views: Vec<ViewSummary>,
    pub animations: Vec<Clip>,
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct MaterialSummary {
    pub name: String,
    /// "opaque", "masked", "blended", "pane" or "solid".
    pub kind: &'static str,
    /// The mean transmittance at normal incidence; for a solid, across its first object's shortest side.
    pub transmittance: [f32; 3],
    /// Of glass.
    pub ior: Option<f32>,
    pub objects: usize,
    pub triangles: u64,
}

#[derive(Debug, Serialize)]
pub struct LightSummary {
    #[serde(rename = "type")]
    pub kind: &'static str,
    pub intensity: f32,
    pub unit: &'static str,
    pub color: [f32; 3],
    pub range: Option<f64>,
    pub cast_shadows: bool,
    /// The candela of its IES profile's brightest direction, which `intensity` multiplies.
    pub ies_peak: Option<f32>,
    pub cookie: bool,
    pub position: Option<[f64; 3]>,
    pub direction: Option<[f64; 3]>,
    /// A sun's angular diameter.
    pub angle: Option<f64>,
}

#[derive(Debug, Serialize)]
pub struct ViewSummary {
    pub name: String,
    pub position: [f64; 3],
    pub look_at: [f64; 3],
}

impl Summary {
    /// Of `scene`, with its `materials` compiled, and its `extent`.
    pub(super) fn new(scene: &Description, materials: &[CompiledMaterial], extent: Option<WorldBounds>) -> Self {
        let mut users = vec![Vec::new(); scene.materials.len()];
        scene.objects.iter().for_each(|object| users[object.material].push(object));
        let meshes = material_sampling::meshes_by_material(scene);
        let material_details =
            parallel::tabulate(users.len(), |index| describe(&materials[index], &users[index], &meshes[index]));
        Self {
            format: 1,
            triangles: material_details.iter().map(|material| material.triangles).sum(),
            spheres: scene.objects.iter().filter(|object| object.mesh().is_none()).count(),
            objects: scene.objects.len(),
            materials: scene.materials.len(),
            lights: scene.lights.len(),
            bounds: extent.map(|extent| [extent.min, extent.max].map(|corner| corner.to_array().map(|x| x + 0.0))),
            likely_units: extent.map(|extent| likely_units(&scene.objects, extent)),
            camera: scene.camera.map(|camera| match camera.lens {
                Lens::Perspective { .. } => "perspective",
                Lens::Orthographic { .. } => "orthographic",
            }),
            sky: scene.sky.is_some(),
            material_details,
            light_details: scene.lights.iter().map(describe_light).collect(),
            views: (scene.views.iter())
                .map(|it| ViewSummary {
                    name: it.name.clone(),
                    position: it.camera.position.into(),
                    look_at: it.camera.look_at.into(),
                })
                .collect(),
            animations: scene.animations.clone(),
            notes: scene.notes.clone(),
            warnings: scene.warnings.clone(),
        }
    }
}

/// Judged by the largest object other than the ground, so that a forest gets the units of its trees.
fn likely_units(objects: &[Object], whole: WorldBounds) -> &'static str {
    let upright = loose_bounds(objects).into_iter().filter(|extent| !extent.is_flat());
    match upright.map(|extent| extent.size().max_element()).reduce(f64::max).unwrap_or(whole.size().max_element()) {
        ..0.002 => "kilometres",
        ..60.0 => "metres",
        ..400.0 => "centimetres",
        _ => "millimetres",
    }
}

fn describe_light(light: &Light) -> LightSummary {
    let (kind, unit) = match light.kind {
        LightKind::Sun { .. } => ("sun", "lux"),
        LightKind::Point { .. } => ("point", "candela"),
        LightKind::Spot { .. } => ("spot", "candela"),
        LightKind::Rect { .. } => ("rect", "nits"),
    };
    LightSummary {
        kind,
        intensity: light.intensity,
        unit,
        color: light.color.emission_rgb().to_array(),
        range: light.range,
        cast_shadows: light.cast_shadows,
        ies_peak: light.beam.as_ref().and_then(|beam| beam.ies.as_ref()).map(|ies| ies.peak()),
        cookie: light.beam.as_ref().is_some_and(|beam| beam.cookie.is_some()),
        position: light.position().map(Into::into),
        direction: light.direction().map(Into::into),
        angle: if let LightKind::Sun { angle, .. } = light.kind { Some(angle) } else { None },
    }
}

fn describe(compiled: &CompiledMaterial, users: &[&Object], meshes: &[&Mesh]) -> MaterialSummary {
    let material = &compiled.source;
    let class = material.class(material_sampling::has_vertex_alpha(meshes));
    let is_solid = class == MaterialClass::Solid;
    let depth = is_solid.then(|| users.first().map_or(material.attenuation_distance, |object| shortest_side(object)));
    MaterialSummary {
        name: material.name.clone(),
        kind: class.name(),
        transmittance: transmittance(compiled, meshes, depth).max(Vec3::ZERO).to_array(),
        ior: material.has_glass().then_some(material.ior),
        objects: users.len(),
        triangles: users.iter().filter_map(|object| object.mesh()).map(|mesh| mesh.triangles.len() as u64).sum(),
    }
}

fn shortest_side(object: &Object) -> f32 {
    let own = object.mesh().map_or(Vec3::ONE, |mesh| mesh.bounds().size()).as_dvec3();
    (0..3).map(|axis| own[axis] * object.transform.matrix3.col(axis).length()).fold(f64::MAX, f64::min) as f32
}

fn transmittance(compiled: &CompiledMaterial, meshes: &[&Mesh], depth: Option<f32>) -> Vec3 {
    let material = &compiled.source;
    let points = material_sampling::sample_points(material, meshes);
    let roughness =
        points.iter().map(|point: &Attributes| material.roughness.at(point)).sum::<f32>() / points.len() as f32;
    let glass = if material.has_glass() { glass_color(compiled, roughness, depth) } else { Vec3::ZERO };
    let crossings = if depth.is_some() { 2.0 } else { 1.0 };
    let passed = points.iter().map(|point| {
        let pattern = material.color.texel(point) * point.color.truncate() * material.glass_share(point);
        Vec3::ONE.lerp(glass * pattern.powf(crossings), material.coverage(point)).as_dvec3()
    });
    (passed.sum::<glam::DVec3>() / points.len() as f64).as_vec3()
}

/// What untextured glass transmits at normal incidence: a thin pane, or a slab `depth` thick less what its medium scatters.
fn glass_color(compiled: &CompiledMaterial, roughness: f32, depth: Option<f32>) -> Vec3 {
    let material = &compiled.source;
    let Some(depth) = depth else {
        return material.color.color.rgb() * slab::pane_transmittance(roughness, material.ior);
    };
    let depth = depth * material.density.as_ref().map_or(1.0, |grid| grid.mean());
    let paths = slab::slab_paths(roughness, material.ior);
    SampledWavelengths::integrate(&|at| {
        let extinction =
            compiled.medium.as_ref().map_or(SampledSpectrum::ZERO, |it| it.absorption.at(at) + it.scattering.at(at));
        let add = |sum, &(length, share): &(f32, f32)| sum + (extinction * (-depth * length)).exp() * share;
        paths.iter().fold(SampledSpectrum::ZERO, add) * compiled.color.at(at) * compiled.color.at(at)
    })
}
