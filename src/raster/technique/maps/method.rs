//! The public trait for a shadow-map method.

use super::lookup::Lookup;
use crate::raster::caster::Translucency;
use crate::raster::rasterizer::{Casting, DepthShader, Fragment};

/// A way to store translucent surfaces in a shadow map, and to read them back.
///
/// The pipeline fits the maps, rasterises and biases the casters, keeps the opaque depth map and places the filter.
/// A method defines how a translucent fragment is blended into its texel, which is a slice of [`Self::Value`], and
/// how a receiver turns the texels under the filter into visibility.
pub trait ShadowMethod: Send + Sync {
    /// The element type of a texel.
    type Value: Copy + Send + Sync;

    /// How surfaces of the kind `kind` are drawn.
    fn casting(&self, _kind: Translucency) -> Casting {
        Casting::Blended
    }

    /// Whether a [`Casting::Clipped`] fragment writes the opaque depth map.
    fn keeps(&self, _fragment: &Fragment) -> bool {
        true
    }

    /// The clear value of a texel. Empty for a method with no map of its own.
    fn clear(&self) -> Vec<Self::Value> {
        Vec::new()
    }

    /// The size of a texel on a GPU, not counting the opaque depth.
    fn bytes_per_texel(&self) -> usize {
        size_of_val(self.clear().as_slice())
    }

    /// Blends a [`Casting::Blended`] fragment into its texel. Fragments arrive in draw order, not sorted by depth.
    fn blend(&self, _texel: &mut [Self::Value], _fragment: &Fragment) {}

    /// The depth of the blocker in `texel`, if the method stores one. PCSS derives the penumbra's width from it.
    fn blocker_depth(&self, _texel: &[Self::Value]) -> Option<f32> {
        None
    }

    /// The fraction of the light, in linear RGB, that reaches a receiver.
    fn visibility(&self, lookup: &Lookup<Self::Value>) -> [f32; 3] {
        [lookup.opaque(); 3]
    }
}

impl<M: ShadowMethod> DepthShader for M {
    fn casting_of(&self, kind: Translucency) -> Casting {
        self.casting(kind)
    }

    #[inline]
    fn writes_depth(&self, fragment: &Fragment) -> bool {
        self.keeps(fragment)
    }
}
