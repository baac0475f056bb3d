//! One of the scene's objects, ready to be rasterised.

use super::material::{CasterMaterial, MaterialSample, MipLevels};
use super::mips::MipCache;
use super::translucency::{Translucency, translucencies};
use super::volume::SlicedVolume;
use crate::geometry::{Attributes, Mesh};
use crate::material::Material;
use crate::raster::settings::PipelineSettings;
use crate::scene::{Object, Placement, Scene, Shape};
use glam::Vec3;
use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

/// Its silhouette is within 0.06% of the radius.
pub static SPHERE: LazyLock<Arc<Mesh>> = LazyLock::new(|| Mesh::sphere(48).into());

pub struct Caster<'a> {
    pub object: &'a Object,
    pub mesh: &'a Mesh,
    pub placement: &'a Placement,
    pub material: Arc<CasterMaterial<'a>>,
    /// `None` if it is opaque.
    pub translucency: Option<Translucency>,
    /// The Beer-Lambert transmittance through half the thickness of a homogeneous solid.
    half_transmittance: Vec3,
    pub volume: Option<Box<SlicedVolume<'a>>>,
}

impl<'a> Caster<'a> {
    /// One for each of the scene's objects.
    pub fn all(scene: &'a Scene, settings: &PipelineSettings, mip_cache: &MipCache) -> Vec<Self> {
        let mut materials = HashMap::new();
        let caster = |(index, (object, translucency)): (usize, (&'a Object, _))| {
            let placement = &scene.placements()[index];
            let source = &scene.description().materials[object.material];
            let material = materials
                .entry(object.material)
                .or_insert_with(|| Arc::new(CasterMaterial::new(source, settings, mip_cache)))
                .clone();
            let mesh = match &object.shape {
                Shape::Mesh(mesh) => &**mesh,
                Shape::Sphere => &*SPHERE,
            };
            let volume = SlicedVolume::of(scene, index, &material).map(Box::new);
            let half_thickness = if volume.is_some() { 0.0 } else { thickness(source, placement) / 2.0 };
            let half_transmittance = (-material.extinction * half_thickness).exp();
            Self { object, mesh, placement, material, translucency, half_transmittance, volume }
        };
        translucencies(scene).enumerate().map(caster).collect()
    }

    /// Whether it casts shadows and is not opaque.
    pub fn casts_translucent(&self) -> bool {
        self.object.cast_shadows && self.translucency.is_some()
    }

    /// Whether its material is the same at every point.
    pub fn is_uniform(&self) -> bool {
        !self.material.is_textured() && self.mesh.colors.is_empty()
    }

    /// The material at `point`. Each face of a homogeneous solid carries half of the solid's extinction.
    #[inline]
    pub fn sample(&self, point: &Attributes, levels: &MipLevels) -> MaterialSample {
        let sample = self.material.sample(point, levels);
        MaterialSample { tint: sample.tint * self.half_transmittance, ..sample }
    }

    /// The corners of its object-space bounding box, in scene space.
    pub fn corners(&self) -> [Vec3; 8] {
        self.placement.local_bounds.corners().map(|corner| self.placement.to_scene.transform_point3(corner))
    }

    #[inline]
    pub fn triangle(&self, triangle: usize) -> [Vec3; 3] {
        self.mesh.corners(triangle).map(|corner| self.placement.to_scene.transform_point3(corner))
    }
}

/// glTF's `thicknessFactor`, or else the object's smallest extent, in metres.
fn thickness(material: &Material, placement: &Placement) -> f32 {
    let scale = Vec3::from_array([0, 1, 2].map(|axis| placement.to_scene.matrix3.col(axis).length()));
    let smallest_extent = (placement.local_bounds.size() * scale).min_element();
    material.thickness.map_or(smallest_extent, |thickness| thickness * scale.min_element())
}
