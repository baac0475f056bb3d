//! One sample of the G-buffer, and a light's weighted set of them.

use crate::scene::Receiver;
use glam::{I16Vec3, Vec3};

/// The receiver that one camera ray hit.
#[derive(Debug, Clone, Copy)]
pub struct GBufferSample {
    pub position: Vec3,
    shading_normal: I16Vec3,
    geometric_normal: I16Vec3,
    object: u32,
}

impl GBufferSample {
    pub const MISS: Self =
        Self { position: Vec3::ZERO, shading_normal: I16Vec3::ZERO, geometric_normal: I16Vec3::ZERO, object: u32::MAX };

    #[inline]
    pub fn new(receiver: Receiver) -> Self {
        let (shading_normal, geometric_normal) = (pack(receiver.shading_normal), pack(receiver.geometric_normal));
        Self { position: receiver.position, shading_normal, geometric_normal, object: receiver.object as u32 }
    }

    /// A point on no surface, with the normal `normal`.
    pub fn facing(position: Vec3, normal: Vec3) -> Self {
        Self { position, shading_normal: pack(normal), geometric_normal: pack(normal), object: 0 }
    }

    #[inline]
    pub fn shading_normal(&self) -> Vec3 {
        self.shading_normal.as_vec3() / f32::from(i16::MAX)
    }

    #[inline]
    pub fn geometric_normal(&self) -> Vec3 {
        self.geometric_normal.as_vec3() / f32::from(i16::MAX)
    }

    pub fn object(&self) -> Option<usize> {
        (self.object != Self::MISS.object).then_some(self.object as usize)
    }
}

fn pack(normal: Vec3) -> I16Vec3 {
    (normal * f32::from(i16::MAX)).as_i16vec3()
}

/// The points at which one light's visibility is evaluated, in pixel order.
#[derive(Clone, Copy)]
pub struct ShadingPoints<'a> {
    pub samples: &'a [GBufferSample],
    /// Each sample's weight in its pixel. Samples with no weight are skipped.
    pub weights: &'a [f32],
    pub per_pixel: usize,
    /// Where they are only some of the image's pixels: which, and what share of them all.
    pub subset: Option<(&'a [u32], f32)>,
}

impl<'a> ShadingPoints<'a> {
    pub fn pixel_count(&self) -> usize {
        self.samples.len() / self.per_pixel
    }

    /// The index in the image of its own `pixel`.
    #[inline]
    pub fn image_pixel(&self, pixel: usize) -> usize {
        self.subset.map_or(pixel, |(pixels, _)| pixels[pixel] as usize)
    }

    /// The share of the image's pixels that pay for this light.
    pub fn screen_share(&self) -> f32 {
        self.subset.map_or(1.0, |(_, share)| share)
    }

    /// The samples of one pixel, and their weights.
    #[inline]
    pub fn pixel(&self, pixel: usize) -> (&'a [GBufferSample], &'a [f32]) {
        let indices = pixel * self.per_pixel..(pixel + 1) * self.per_pixel;
        (&self.samples[indices.clone()], &self.weights[indices])
    }
}
