//! Limits on a method's cost.

use crate::raster::Cost;
use serde::Serialize;

const MIB: u64 = 1 << 20;

/// The limit on each cost. `None` is no limit.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct CostBudget {
    pub bytes: u64,
    pub taps: Option<u32>,
    pub rays: Option<u32>,
    pub passes: Option<u32>,
    pub shimmer: Option<f32>,
}

/// A kind of device, as a starting point for a [`CostBudget`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum DeviceClass {
    /// 8 MiB, 10 taps, no rays, 4 passes, shimmer 0.02
    Mobile,
    /// 128 MiB, 64 taps, 4 rays, 16 passes, shimmer 0.01
    Desktop,
}

impl CostBudget {
    /// With no target, only memory is limited, which keeps the search finite.
    pub fn of(target: Option<DeviceClass>) -> Self {
        let limited = |mebibytes, taps, rays, passes, shimmer| Self {
            bytes: mebibytes * MIB,
            taps: Some(taps),
            rays: Some(rays),
            passes: Some(passes),
            shimmer: Some(shimmer),
        };
        match target {
            Some(DeviceClass::Mobile) => limited(8, 10, 0, 4, 0.02),
            Some(DeviceClass::Desktop) => limited(128, 64, 4, 16, 0.01),
            None => Self { bytes: 256 * MIB, taps: None, rays: None, passes: None, shimmer: None },
        }
    }

    /// It does not check shimmer, which takes further renders.
    pub fn admits(&self, cost: &Cost) -> bool {
        let within = |amount: f32, limit: Option<u32>| limit.is_none_or(|limit| amount <= limit as f32);
        cost.bytes <= self.bytes
            && within(cost.taps_per_pixel, self.taps)
            && within(cost.rays_per_pixel, self.rays)
            && within(cost.passes as f32, self.passes)
    }
}
