//! The G-buffer as users get it: in world space, with one array for each attribute.

use super::sample_pattern::SamplePattern;
use crate::geometry::Bounds;
use crate::images::Image;
use crate::math::srgb_decode;
use crate::scene::{Receiver, Scene};
use glam::Vec3;

/// Each has a value for every sample, in pixel order, which is zero where there is no receiver.
pub struct GBufferPlanes {
    /// Just clear of the surface.
    pub position: Vec<Vec3>,
    /// The shading normal, on the camera's side.
    pub normal: Vec<Vec3>,
    /// On the camera's side.
    pub geometric_normal: Vec<Vec3>,
    /// In linear sRGB.
    pub albedo: Vec<Vec3>,
    /// An index into the objects, or −1.
    pub object: Vec<i32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum GBufferPass {
    Position,
    Normal,
    Albedo,
}

impl GBufferPlanes {
    /// At the pixels' centres.
    pub fn new(scene: &Scene) -> Self {
        Self::with_pattern(scene, SamplePattern::CENTRE)
    }

    pub(in crate::raster) fn with_pattern(scene: &Scene, pattern: SamplePattern) -> Self {
        let sample = |it: Receiver| {
            ([scene.world_position(&it), it.shading_normal, it.geometric_normal, scene.albedo(&it)], it.object as i32)
        };
        let samples = pattern.map_rays(scene.sensor(), |rays| {
            scene.receivers(rays, |_, _| {}).map(|receiver| receiver.map_or(([Vec3::ZERO; 4], -1), sample))
        });
        let [position, normal, geometric_normal, albedo] =
            [0, 1, 2, 3].map(|plane| samples.iter().map(|sample| sample.0[plane]).collect());
        Self { position, normal, geometric_normal, albedo, object: samples.iter().map(|sample| sample.1).collect() }
    }
}

impl GBufferPass {
    pub const ALL: [Self; 3] = [Self::Position, Self::Normal, Self::Albedo];

    pub fn name(self) -> &'static str {
        ["position", "normal", "albedo"][self as usize]
    }

    /// Its alpha is 1 where there is a receiver.
    pub fn render(self, scene: &Scene) -> Image {
        let (GBufferPlanes { position, normal, albedo, object, .. }, [width, height]) =
            (GBufferPlanes::new(scene), scene.camera().size);
        let rgb = match self {
            Self::Position => position,
            Self::Normal => normal,
            Self::Albedo => albedo,
        };
        Image { width, height, rgb, alpha: object.iter().map(|&it| f32::from(it >= 0)).collect(), stderr: None }
    }

    /// Maps the values of `image` to the codes of a format that has no negative ones, and returns the range of those.
    pub fn remap(self, image: &mut Image) -> Option<Bounds> {
        let seen = image.rgb.iter().zip(&image.alpha).filter(|(_, alpha)| **alpha > 0.0).map(|(value, _)| *value);
        let range = match self {
            Self::Position => Some(Bounds::of(seen)).filter(|range| !range.is_empty())?,
            Self::Normal => Bounds { min: Vec3::NEG_ONE, max: Vec3::ONE },
            Self::Albedo => return None,
        };
        // A flat floor's rounding errors are not stretched over the whole range.
        let size = range.size().max(Vec3::splat((1e-3 * range.size().max_element()).max(f32::MIN_POSITIVE)));
        for (value, alpha) in image.rgb.iter_mut().zip(&image.alpha) {
            *value = ((*value - range.min) / size * alpha).map(srgb_decode);
        }
        Some(Bounds { max: range.min + size, ..range })
    }
}
