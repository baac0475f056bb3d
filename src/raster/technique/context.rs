//! What a technique is given of a scene.

use crate::raster::caster::Caster;
use crate::raster::gbuffer::GBuffer;
use crate::raster::settings::PipelineSettings;
use crate::scene::Scene;

/// The inputs that are the same for every light.
pub struct RasterContext<'a> {
    pub scene: &'a Scene,
    /// One for each of the scene's objects, including those that cast no shadow.
    pub casters: Vec<Caster<'a>>,
    pub settings: &'a PipelineSettings,
    pub seed: u64,
}

impl<'a> RasterContext<'a> {
    pub fn new(scene: &'a Scene, settings: &'a PipelineSettings, gbuffer: &GBuffer, seed: u64) -> Self {
        Self { scene, casters: Caster::all(scene, settings, &gbuffer.mip_cache), settings, seed }
    }

    pub fn shadow_casters(&self) -> impl Iterator<Item = &Caster<'a>> {
        self.casters.iter().filter(|caster| caster.object.cast_shadows)
    }
}
