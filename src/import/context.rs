//! What the importers share while one scene is read.

use super::bitmaps::BitmapCache;
use super::budget::DecodeBudgets;
use super::options::ImportOptions;
use crate::geometry::Mesh;
use crate::scene::Playback;
use std::collections::HashMap;
use std::sync::Arc;

#[derive(Default)]
pub struct ImportContext {
    pub options: ImportOptions,
    /// `None` leaves every model at rest.
    pub playback: Option<Playback>,
    pub bitmaps: BitmapCache,
    pub budgets: DecodeBudgets,
    /// Meshes that were made in code, by the names that stand for their files.
    pub meshes: HashMap<String, Arc<Mesh>>,
}

impl ImportContext {
    pub fn new(options: ImportOptions, playback: Option<Playback>) -> Self {
        Self { options, playback, bitmaps: BitmapCache::new(options), ..Self::default() }
    }
}
