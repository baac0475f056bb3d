//! Errors, arrays and images across the boundary. Arrays that go out are moved, not copied.

use bytemuck::Pod;
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray3, PyUntypedArrayMethods};
use pyo3::prelude::*;
use shadowref::{Error, Image, bindings};

/// Flat: the Python half gives it its shape.
pub type Floats = Py<PyArray1<f32>>;

/// An image's rows and columns, and its colours, alphas and standard errors.
pub type Planes = ([usize; 2], Floats, Floats, Option<Floats>);

pub fn raise(error: Error) -> PyErr {
    Python::attach(|py| {
        let details = (format!("{:?}", error.kind()), error.to_string(), error.path(), error.line());
        let made = py.import("shadowref._errors").and_then(|errors| errors.call_method1("of_kind", details));
        made.map_or_else(|cause| cause, PyErr::from_value)
    })
}

pub fn floats<T: Pod>(py: Python, values: Vec<T>) -> Floats {
    // Only a vector that is aligned for SIMD cannot change its type in place.
    let flat = bytemuck::try_cast_vec(values).unwrap_or_else(|(_, values)| bytemuck::cast_slice(&values).to_vec());
    flat.into_pyarray(py).unbind()
}

pub fn planes(py: Python, image: Image) -> Planes {
    let shape = [image.height(), image.width()];
    let (rgb, alpha, stderr) = bindings::into_planes(image);
    (shape, floats(py, rgb), floats(py, alpha), stderr.map(|stderr| floats(py, stderr)))
}

/// Positions, shading normals, geometric normals and albedos; and objects.
pub type GBufferParts = ([Floats; 4], Py<PyArray1<i32>>);

pub fn gbuffer_parts(py: Python, planes: bindings::GBufferPlanes) -> GBufferParts {
    let vectors = [planes.position, planes.normal, planes.geometric_normal, planes.albedo];
    (vectors.map(|plane| floats(py, plane)), planes.object.into_pyarray(py).unbind())
}

pub fn image_from(pixels: &PyReadonlyArray3<f32>) -> PyResult<Image> {
    let (shape, values) = (pixels.shape(), pixels.as_slice()?);
    Image::from_rgb(shape[1], shape[0], values.as_chunks().0.iter().copied()).map_err(raise)
}
