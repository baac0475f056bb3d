//! Reads an environment map.

use crate::error::Result;
use crate::images::{self, Image};
use crate::scene::Description;
use glam::Vec3;
use std::path::{Path, PathBuf};

/// The map at `path`, which is called `name` in warnings, and becomes one of the sources of `scene`.
pub fn read(path: PathBuf, name: &str, scene: &mut Description) -> Result<Image> {
    let map = checked(&path, name, scene)?;
    scene.sources.push(path);
    Ok(map)
}

/// The map that a model holds as `bytes`, under `name`.
#[cfg(feature = "usd")]
pub fn embedded(bytes: &[u8], name: &str, scene: &mut Description) -> Result<Image> {
    use crate::{error::Error, files};
    let folder = tempfile::tempdir().map_err(|cause| Error::io("unpack", name.as_ref(), cause))?;
    let path = folder.path().join("sky").with_extension(files::extension(name.as_ref()));
    files::write(&path, bytes)?;
    checked(&path, name, scene).map_err(|error| Error::new(error.message_and_fix().0).within(format_args!("`{name}`")))
}

fn checked(path: &Path, name: &str, scene: &mut Description) -> Result<Image> {
    let (mut map, overflowed) = images::read_sky(path)?;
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
    Ok(map)
}
