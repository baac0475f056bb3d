//! How an IES profile and a cookie shape a lamp's beam.

use super::description::Beam;
use super::ies::IesProfile;
use crate::images::{Texture, Wrap};
use glam::{Mat3, Vec2, Vec3};
use std::sync::Arc;

#[derive(Debug)]
pub struct EmissionProfile {
    /// Into the lamp's axes: right, up and forward.
    to_local: Mat3,
    ies: Option<Arc<IesProfile>>,
    /// The candela of the IES profile's brightest direction, or 1.
    pub peak: f32,
    cookie: Option<Texture>,
    /// The tangent of the half angle that the cookie covers.
    spread: f32,
}

impl EmissionProfile {
    /// `outer_angle` is a spot's, in degrees.
    pub fn new(beam: &Beam, outer_angle: f64) -> Self {
        let forward = beam.direction.normalize();
        let right = forward.cross(beam.up).normalize_or(forward.any_orthonormal_vector());
        let [right, up, forward] = [right, right.cross(forward), forward].map(|axis| axis.as_vec3());
        Self {
            to_local: Mat3::from_cols(right, up, forward).transpose(),
            ies: beam.ies.clone(),
            peak: beam.ies.as_ref().map_or(1.0, |ies| ies.peak()),
            cookie: beam.cookie.clone().map(|bitmap| Texture { wrap: [Wrap::Clamp; 2], ..Texture::new(bitmap, true) }),
            spread: outer_angle.to_radians().tan() as f32,
        }
    }

    pub fn has_cookie(&self) -> bool {
        self.cookie.is_some()
    }

    /// The share of the peak intensity that leaves along `direction`, in the strongest channel.
    #[inline(never)]
    pub fn gain(&self, direction: Vec3) -> f32 {
        let measured = self.ies.as_ref().map_or(1.0, |ies| ies.at(self.to_local * direction) / self.peak);
        measured * self.texel(direction).max_element()
    }

    /// The colour that goes with [`Self::gain`]: its strongest channel is 1.
    #[inline(never)]
    pub fn tint(&self, direction: Vec3) -> Vec3 {
        let texel = self.texel(direction);
        texel / texel.max_element().max(f32::MIN_POSITIVE)
    }

    fn texel(&self, direction: Vec3) -> Vec3 {
        let Some(cookie) = &self.cookie else { return Vec3::ONE };
        let local = self.to_local * direction;
        let place = Vec2::new(local.x, -local.y) / (local.z * self.spread).max(1e-12);
        cookie.sample([place.clamp(Vec2::NEG_ONE, Vec2::ONE) * 0.5 + 0.5; 2]).truncate()
    }
}
