//! Loading, building and querying a scene.

use crate::convert::{Floats, GBufferParts, floats, gbuffer_parts, raise};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use serde_json::{Map, Value};
use shadowref::bindings::{self, GBufferPlanes, Vec3};
use shadowref::build::{self, Camera, Light, Material, Object, SceneBuilder, Sky};
use shadowref::{Error, Result};
use std::path::PathBuf;

#[pyclass(frozen, module = "shadowref._native")]
pub struct Scene(pub shadowref::Scene);

#[pyclass(frozen, module = "shadowref._native")]
pub struct Mesh(build::Mesh);

type Rows<'py> = PyReadonlyArray2<'py, f32>;

#[pymethods]
impl Mesh {
    #[new]
    fn new(
        positions: Rows,
        triangles: PyReadonlyArray2<u32>,
        normals: Option<Rows>,
        uvs: Option<Rows>,
        colors: Option<Rows>,
    ) -> PyResult<Self> {
        let mut mesh = build::Mesh::new(rows(&positions)?, triangles.as_slice()?.as_chunks().0).map_err(raise)?;
        if let Some(normals) = normals {
            mesh = mesh.normals(rows(&normals)?).map_err(raise)?;
        }
        if let Some(uvs) = uvs {
            mesh = mesh.uvs(rows(&uvs)?).map_err(raise)?;
        }
        if let Some(colors) = colors {
            mesh = mesh.colors(rows(&colors)?).map_err(raise)?;
        }
        Ok(Self(mesh))
    }
}

fn rows<'a, const N: usize>(array: &'a Rows) -> PyResult<&'a [[f32; N]]> {
    Ok(array.as_slice()?.as_chunks().0)
}

/// The kind of a scene file's table, its name, its keys in JSON, and an object's mesh.
type Part = (String, String, String, Option<Py<Mesh>>);

fn add(builder: SceneBuilder, (table, name, keys, mesh): Part) -> Result<SceneBuilder> {
    let keys: Map<String, Value> = serde_json::from_str(&keys).map_err(|cause| Error::new(cause.to_string()))?;
    fn filled<T>(part: T, keys: Map<String, Value>, set: fn(T, &str, Value) -> T) -> T {
        keys.into_iter().fold(part, |part, (key, value)| set(part, &key, value))
    }
    Ok(match table.as_str() {
        "camera" => builder.camera(filled(Camera::default(), keys, Camera::set)),
        "view" => builder.view(&name, filled(Camera::default(), keys, Camera::set)),
        "sky" => builder.sky(filled(Sky::default(), keys, Sky::set)),
        "light" => builder.light(filled(Light::default(), keys, Light::set)),
        "material" => builder.material(&name, filled(Material::default(), keys, Material::set)),
        _ => {
            builder.object(filled(mesh.map_or_else(Object::default, |it| Object::mesh(&it.get().0)), keys, Object::set))
        }
    })
}

fn made(py: Python, make: impl FnOnce() -> Result<shadowref::Scene> + Send) -> PyResult<Scene> {
    py.detach(make).map(Scene).map_err(raise)
}

#[pymethods]
impl Scene {
    #[staticmethod]
    fn load(py: Python, path: PathBuf, animated: bool, clip: Option<&str>) -> PyResult<Self> {
        made(py, || if animated { shadowref::Scene::load_animated(path, clip) } else { shadowref::Scene::load(path) })
    }

    #[staticmethod]
    fn from_toml(py: Python, text: &str, folder: PathBuf) -> PyResult<Self> {
        made(py, || shadowref::Scene::from_toml(text, folder))
    }

    #[staticmethod]
    fn build(py: Python, parts: Vec<Part>, folder: PathBuf) -> PyResult<Self> {
        made(py, || parts.into_iter().try_fold(SceneBuilder::new().folder(folder), add)?.build())
    }

    fn with_size(&self, py: Python, width: usize, height: usize) -> PyResult<Self> {
        made(py, || self.0.with_size(width, height))
    }

    fn with_view(&self, py: Python, camera: &str) -> PyResult<Self> {
        made(py, || self.0.with_view(camera))
    }

    fn with_sun(&self, py: Python, sun: &str) -> PyResult<Self> {
        made(py, || self.0.with_sun(sun))
    }

    fn at(&self, py: Python, seconds: f64) -> PyResult<Self> {
        made(py, || self.0.at(seconds))
    }

    fn warnings(&self, py: Python) -> Vec<String> {
        py.detach(|| self.0.warnings())
    }

    fn inventory(&self, py: Python) -> String {
        py.detach(|| bindings::inventory(&self.0).to_string())
    }

    fn gbuffer(&self, py: Python) -> GBufferParts {
        gbuffer_parts(py, py.detach(|| GBufferPlanes::new(&self.0)))
    }

    fn texture(&self, py: Python, material: usize) -> Option<([usize; 2], Floats)> {
        py.detach(|| bindings::texture(&self.0, material)).map(|(shape, texels)| (shape, floats(py, texels)))
    }

    fn triangles(&self, py: Python) -> PyResult<(Floats, Floats, Floats, Py<PyArray1<i32>>)> {
        let all = py.detach(|| bindings::triangles(&self.0)).map_err(raise)?;
        let objects = all.objects.into_pyarray(py).unbind();
        Ok((floats(py, all.positions), floats(py, all.uvs), floats(py, all.colors), objects))
    }

    /// Each ray is an origin, a direction and a length.
    fn transmittance(&self, py: Python, rays: Rows) -> PyResult<Floats> {
        let rays: &[[f32; 7]] = rows(&rays)?;
        let ray = |index: usize| (Vec3::from_slice(&rays[index]), Vec3::from_slice(&rays[index][3..]), rays[index][6]);
        Ok(floats(py, py.detach(|| bindings::transmittances(&self.0, rays.len(), ray))))
    }
}
