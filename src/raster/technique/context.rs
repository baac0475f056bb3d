//! What a technique is given of a scene.

use crate::raster::caster::{Caster, MipCache};
use crate::raster::gbuffer::{FitBounds, GBuffer};
use crate::raster::settings::PipelineSettings;
use crate::scene::Scene;
use crate::sort;

/// The inputs that are the same for every light.
pub struct RasterContext<'a> {
    pub scene: &'a Scene,
    /// One for each of the scene's objects, including those that cast no shadow.
    pub casters: Vec<Caster<'a>>,
    /// For each light, whether it casts shadows in this view.
    pub casting: Vec<bool>,
    pub settings: &'a PipelineSettings,
    pub seed: u64,
}

impl<'a> RasterContext<'a> {
    /// The lamps that cast are chosen by what `fit`, or else `gbuffer`, sees of them.
    pub fn new(
        scene: &'a Scene,
        settings: &'a PipelineSettings,
        (gbuffer, fit): (&GBuffer, Option<&FitBounds>),
        seed: u64,
    ) -> Self {
        let importance = fit.map_or(&gbuffer.importance, |fit| &fit.importance);
        Self::with_importance(scene, settings, (importance, &gbuffer.mip_cache), seed)
    }

    pub fn with_importance(
        scene: &'a Scene,
        settings: &'a PipelineSettings,
        (importance, mip_cache): (&[f64], &MipCache),
        seed: u64,
    ) -> Self {
        let emitters = scene.emitters();
        let mut casting: Vec<_> = emitters.iter().map(|it| it.casts_shadows && settings.lights.include(it)).collect();
        let is_lamp = |light: &usize| casting[*light] && emitters[*light].bounding_sphere().is_some();
        let mut lamps: Vec<_> = (0..emitters.len()).filter(is_lamp).collect();
        sort::by(&mut lamps, |&a, &b| importance[b].total_cmp(&importance[a]));
        for (rank, lamp) in lamps.into_iter().enumerate() {
            casting[lamp] = importance[lamp] > 0.0 && settings.max_lamps.is_none_or(|most| rank < most);
        }
        Self { scene, casters: Caster::all(scene, settings, mip_cache), casting, settings, seed }
    }

    pub fn shadow_casters(&self) -> impl Iterator<Item = &Caster<'a>> {
        self.casters.iter().filter(|caster| caster.object.cast_shadows)
    }
}
