//! Reads an environment map.

use crate::error::Result;
use crate::images::{self, Image};
use crate::scene::Description;
use glam::Vec3;
use std::path::PathBuf;

/// The map at `path`, which is called `name` in warnings, and becomes one of the sources of `scene`.
pub fn read(path: PathBuf, name: &str, scene: &mut Description) -> Result<Image> {
    let (mut map, overflowed) = images::read_sky(&path)?;
    if overflowed > 0 {
        scene.warnings.push(format!(
            "{name} overflowed in {overflowed} pixels, which are taken as 65504; its sun may be too dim"
        ));
    }
    if map.width.abs_diff(2 * map.height) > 1 {
        let (width, height) = (map.width, map.height);
        scene.warnings.push(format!("{name} is {width}×{height}, but a whole sky is twice as wide as high"));
    }
    map.rgb.iter_mut().for_each(|rgb| *rgb = rgb.max(Vec3::ZERO));
    scene.sources.push(path);
    Ok(map)
}
