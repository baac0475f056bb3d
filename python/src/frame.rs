//! What a technique is given of one frame.

use crate::convert::{Floats, GBufferParts, floats, gbuffer_parts, raise};
use crate::scene::Scene;
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use shadowref::bindings::{self, FrameInputs, MapArrays};
use std::sync::Arc;

#[pyclass(frozen, module = "shadowref._native")]
pub struct Frame(pub Arc<FrameInputs>);

/// Its projection in JSON, its matrix, its depths, and its fragments' offsets and values.
type MapParts = (String, [[f64; 4]; 4], Floats, Py<PyArray1<u32>>, Floats);

#[pymethods]
impl Frame {
    #[new]
    fn new(py: Python, scene: &Scene, spp: Option<u32>, seed: u64) -> Self {
        Self(py.detach(|| FrameInputs::new(&scene.0, spp, seed)).into())
    }

    fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    fn scene(&self) -> Scene {
        Scene(self.0.scene.clone())
    }

    fn shape(&self) -> [usize; 3] {
        self.0.shape()
    }

    fn seed(&self) -> u64 {
        self.0.seed
    }

    fn gbuffer(&self, py: Python) -> GBufferParts {
        gbuffer_parts(py, py.detach(|| self.0.gbuffer()))
    }

    fn irradiance(&self, py: Python, light: usize) -> PyResult<Floats> {
        Ok(floats(py, py.detach(|| self.0.irradiance(light)).map_err(raise)?))
    }

    fn to_light(&self, py: Python, light: usize) -> PyResult<Floats> {
        Ok(floats(py, py.detach(|| self.0.to_light(light)).map_err(raise)?))
    }

    fn shadow_maps(
        &self,
        py: Python,
        light: usize,
        method: &str,
    ) -> PyResult<(Vec<MapParts>, Py<PyArray1<i8>>, Floats)> {
        let drawn = py.detach(|| bindings::shadow_maps(&self.0, light, method)).map_err(raise)?;
        let parts = |MapArrays { info, matrix, depth, offsets, fragments }| {
            let info = serde_json::json!(info).to_string();
            (info, matrix, floats(py, depth), offsets.into_pyarray(py).unbind(), floats(py, fragments))
        };
        let maps = drawn.maps.into_iter().map(parts).collect();
        Ok((maps, drawn.selection.into_pyarray(py).unbind(), floats(py, drawn.strength)))
    }
}
