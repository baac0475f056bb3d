//! The drivers that ship in the binary, and what each needs.

use crate::error::{Error, Result};
use crate::files;
use std::path::Path;

/// A file's name and text.
pub type Source = (&'static str, &'static str);

#[derive(Debug)]
pub struct Driver {
    pub preset: &'static str,
    pub host: Host,
    /// The version of the engine that the driver and the preset were checked against.
    pub checked: &'static str,
    pub sources: &'static [Source],
}

#[derive(Debug, Clone, Copy)]
pub enum Host {
    /// Chromium, with these npm packages. The first is the engine.
    Browser(&'static [&'static str]),
    Godot,
    Blender,
    Bevy,
}

macro_rules! source {
    ($name:literal, $path:literal) => {
        ($name, include_str!(concat!("drivers/", $path)))
    };
}

const INDEX: Source = source!("index.html", "web/index.html");
const PAGE: Source = source!("page.js", "web/page.js");
const THREE: &[Source] = &[INDEX, PAGE, source!("driver.js", "web/threejs.js")];

pub static DRIVERS: [Driver; 8] = [
    Driver { preset: "threejs", host: Host::Browser(&["three"]), checked: "0.188", sources: THREE },
    Driver { preset: "threejs-webgpu", host: Host::Browser(&["three"]), checked: "0.188", sources: THREE },
    Driver {
        preset: "babylon",
        host: Host::Browser(&["babylonjs", "babylonjs-loaders"]),
        checked: "9.28",
        sources: &[INDEX, PAGE, source!("driver.js", "web/babylon.js")],
    },
    Driver {
        preset: "playcanvas",
        host: Host::Browser(&["playcanvas"]),
        checked: "2.24",
        sources: &[INDEX, PAGE, source!("driver.js", "web/playcanvas.js")],
    },
    Driver {
        preset: "filament",
        host: Host::Browser(&["filament"]),
        checked: "1.53",
        sources: &[INDEX, PAGE, source!("driver.js", "web/filament.js")],
    },
    Driver {
        preset: "godot",
        host: Host::Godot,
        checked: "4.6",
        sources: &[source!("capture.gd", "godot/capture.gd"), source!("project.godot", "godot/project.godot")],
    },
    Driver {
        preset: "eevee",
        host: Host::Blender,
        checked: "4.5",
        sources: &[source!("capture.py", "eevee/capture.py")],
    },
    Driver {
        preset: "bevy",
        host: Host::Bevy,
        checked: "0.19",
        sources: &[source!("main.rs", "bevy/main.rs"), source!("Cargo.toml", "bevy/manifest.toml")],
    },
];

/// Writes a driver's files into `folder`.
pub fn write_sources(driver: &Driver, folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder).map_err(|cause| Error::io("make", folder, cause))?;
    driver.sources.iter().try_for_each(|(name, text)| files::write(&folder.join(name), text))
}
