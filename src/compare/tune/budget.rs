//! Limits on a method's cost.

use crate::compare::method_result::MethodResult;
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
    /// In the worst view.
    pub visible: Option<f32>,
}

/// A limit that a setting is over.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct BrokenLimit {
    /// The end of its flag's name: `memory` is `--max-memory`.
    pub name: &'static str,
    pub value: f64,
    pub limit: f64,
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
            visible: None,
        };
        match target {
            Some(DeviceClass::Mobile) => limited(8, 10, 0, 4, 0.02),
            Some(DeviceClass::Desktop) => limited(128, 64, 4, 16, 0.01),
            None => Self { bytes: 256 * MIB, taps: None, rays: None, passes: None, shimmer: None, visible: None },
        }
    }

    /// Shimmer counts only if it has been measured.
    pub fn broken_by(&self, result: &MethodResult) -> Vec<BrokenLimit> {
        let (cost, count) = (result.cost.unwrap_or_default(), |limit: Option<u32>| limit.map(f64::from));
        let shimmer = result.shimmer.unwrap_or(0.0).max(result.turn_shimmer.unwrap_or(0.0));
        let amounts = [
            ("memory", cost.bytes as f64, Some(self.bytes as f64)),
            ("taps", cost.taps_per_pixel.into(), count(self.taps)),
            ("rays", cost.rays_per_pixel.into(), count(self.rays)),
            ("passes", cost.passes.into(), count(self.passes)),
            ("shimmer", shimmer, self.shimmer.map(f64::from)),
            (
                "visible",
                result.views.iter().map(|view| view.score.visible).fold(0.0, f64::max),
                self.visible.map(f64::from),
            ),
        ];
        let broken = |(name, value, limit): (_, f64, Option<f64>)| {
            Some(BrokenLimit { name, value, limit: limit.filter(|&it| value > it)? })
        };
        amounts.into_iter().filter_map(broken).collect()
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
