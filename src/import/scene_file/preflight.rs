//! Checks a scene file's counts and file headers against the limits, before anything is decoded or built.

use super::keys::{LightType, Override, SceneKeys};
use super::reader::SceneReader;
use crate::error::Result;
use crate::import::density::npy;
use crate::{files, limits};
use std::collections::HashSet;

impl SceneReader<'_> {
    pub(super) fn preflight(&mut self, keys: &SceneKeys) -> Result<()> {
        if let Some(last) = keys.light.last() {
            limits::check(keys.light.len(), limits::LIGHTS, "lights").map_err(|error| self.at(last, error))?;
        }
        let spots = keys.light.iter().filter(|light| light.kind == LightType::Spot);
        for name in spots.filter_map(|light| light.cookie.as_ref()) {
            self.context.bitmaps.reserve(&self.file(name, name)?)?;
        }
        let overrides = keys.object.iter().flat_map(|object| object.overrides.values());
        let changes = overrides.filter_map(Override::changes);
        let (mut grids, mut cells) = (HashSet::new(), 0);
        for material in keys.material.values().chain(changes) {
            if let Some(name) = &material.texture {
                self.texture_files(name)?
                    .paths()
                    .into_iter()
                    .try_for_each(|it| self.context.bitmaps.reserve(it).map(drop))?;
            }
            if let Some(grid) = material.density.as_ref().filter(|&grid| grids.insert(grid)) {
                cells += match &grid.file {
                    // It is sparse, and has limits of its own.
                    Some(name) if files::extension(name.as_ref()) == "vdb" => 0,
                    Some(name) => npy::cells(&self.file(name, grid)?)?,
                    None => grid.cloud_side().pow(3),
                };
                limits::check(cells, limits::DENSITY_CELLS, "cells of density")
                    .map_err(|error| self.at(grid, error))?;
            }
        }
        Ok(())
    }
}
