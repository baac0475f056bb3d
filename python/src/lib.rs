//! `shadowref._native`. The Python half checks every array's shape and type, and holds the documentation.

mod convert;
mod frame;
mod job;
mod reference;
mod scene;

use convert::{image_from, raise};
use job::{MethodArg, Reporter};
use numpy::PyReadonlyArray3;
use pyo3::prelude::*;
use shadowref::bindings;
use std::ffi::OsString;
use std::path::PathBuf;

#[global_allocator]
static ALLOCATOR: shadowref::cli::Allocator = shadowref::cli::Allocator;

/// The `shadowref` command.
#[pyfunction]
fn main(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| shadowref::cli::status_of(arguments))
}

/// What the command printed, its notes and its warnings.
#[pyfunction]
fn run_command(
    py: Python,
    words: Vec<String>,
    scene: &scene::Scene,
    methods: Vec<MethodArg>,
    reporter: Reporter,
) -> PyResult<[Vec<String>; 3]> {
    let transcript = job::run(py, reporter, |job| {
        let entries = methods.into_iter().map(|method| job.entry(method)).collect::<shadowref::Result<_>>()?;
        bindings::run_command(&words, &scene.0, entries, job.watcher.clone())
    })?;
    Ok([transcript.printed, transcript.notes, transcript.warnings])
}

#[pyfunction]
fn read_image(py: Python, path: PathBuf) -> PyResult<convert::Planes> {
    Ok(convert::planes(py, py.detach(|| shadowref::Image::read(path)).map_err(raise)?))
}

#[pyfunction]
fn write_image(py: Python, pixels: PyReadonlyArray3<f32>, path: PathBuf) -> PyResult<()> {
    let image = image_from(&pixels)?;
    py.detach(|| image.write(path)).map_err(raise)
}

#[pyfunction]
fn png(pixels: PyReadonlyArray3<f32>, exposure: f32) -> PyResult<Vec<u8>> {
    bindings::displayed_png(&image_from(&pixels)?, exposure).map_err(raise)
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        frame::Frame,
        main, png, read_image,
        reference::{Reference, render},
        run_command,
        scene::{Mesh, Scene},
        write_image,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
