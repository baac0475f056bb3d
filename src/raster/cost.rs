//! What a method would cost on a GPU, as counts rather than a frame time.

use serde::{Deserialize, Serialize};

/// What a method costs on one scene, summed over its lights.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cost {
    /// All GPU memory: the three parts below.
    pub bytes: u64,
    /// The opaque depth maps, and any moments of them.
    pub depth_bytes: u64,
    /// The method's own maps or voxels.
    pub translucent_bytes: u64,
    /// The BVH, for ray tracing.
    pub tree_bytes: u64,
    /// Render passes that draw casters from a light, blur a map, or fill voxels.
    pub passes: u32,
    /// Fragments rasterised in those passes, before any depth test.
    pub fragments: FragmentCounts,
    /// Filtered texture reads for each shaded pixel.
    pub taps_per_pixel: f32,
    /// Shadow rays for each shaded pixel.
    pub rays_per_pixel: f32,
    /// The width of a texel, perpendicular to the light, averaged over the receivers in view. `None` without a map.
    pub texel_cm: Option<f32>,
}

/// Fragments, by the kind of shader that they run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FragmentCounts {
    /// They write depth and run no shader.
    pub depth_only: u64,
    /// They run a shader that may discard them.
    pub discarding: u64,
    /// They run a shader, and read and write a colour target.
    pub blended: u64,
}

impl FragmentCounts {
    /// All three kinds.
    pub fn total(&self) -> u64 {
        self.depth_only + self.discarding + self.blended
    }

    pub(super) fn plus(self, other: Self) -> Self {
        Self {
            depth_only: self.depth_only + other.depth_only,
            discarding: self.discarding + other.discarding,
            blended: self.blended + other.blended,
        }
    }
}
