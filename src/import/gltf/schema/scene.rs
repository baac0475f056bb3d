//! Nodes, cameras and lights, and what `export` keeps of a scene in `extras`.

use super::{Attributes, Index};
use serde::Deserialize;
use serde::de::{DeserializeOwned, Error};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Scene {
    pub nodes: Vec<Index>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Node {
    pub name: Option<String>,
    pub children: Vec<Index>,
    pub matrix: Option<Box<[f64; 16]>>,
    pub translation: [f64; 3],
    pub rotation: [f64; 4],
    pub scale: Option<[f64; 3]>,
    pub mesh: Option<Index>,
    pub skin: Option<Index>,
    pub weights: Option<Vec<f32>>,
    pub camera: Option<Index>,
    pub extensions: NodeExtensions,
    pub extras: Extras<NodeExtras>,
}

#[derive(Default, Deserialize)]
pub struct NodeExtensions {
    #[serde(rename = "KHR_lights_punctual")]
    pub light: Option<NodeLight>,
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub instancing: Option<Instancing>,
    #[serde(rename = "KHR_node_visibility")]
    pub visibility: Option<Visibility>,
}

#[derive(Deserialize)]
pub struct NodeLight {
    pub light: Index,
}

#[derive(Deserialize)]
pub struct Instancing {
    pub attributes: Attributes,
}

#[derive(Deserialize)]
pub struct Visibility {
    pub visible: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Skin {
    pub inverse_bind_matrices: Option<Index>,
    pub joints: Vec<Index>,
}

#[derive(Deserialize)]
pub struct Camera {
    pub name: Option<String>,
    #[serde(rename = "type")]
    pub kind: CameraKind,
    pub perspective: Option<Perspective>,
    pub orthographic: Option<Orthographic>,
    #[serde(default)]
    pub extras: Extras<CameraExtras>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CameraKind {
    Perspective,
    Orthographic,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Perspective {
    pub yfov: f64,
    pub aspect_ratio: Option<f64>,
}

#[derive(Deserialize)]
pub struct Orthographic {
    pub xmag: f64,
    pub ymag: f64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct RootExtensions {
    #[serde(rename = "KHR_lights_punctual")]
    pub punctual: Lights,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Lights {
    pub lights: Vec<Light>,
}

#[derive(Deserialize)]
pub struct Light {
    #[serde(rename = "type")]
    pub kind: LightKind,
    pub color: Option<[f32; 3]>,
    pub intensity: Option<f32>,
    pub range: Option<f64>,
    #[serde(default)]
    pub spot: Spot,
    #[serde(default)]
    pub extras: Extras<LightExtras>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LightKind {
    Directional,
    Point,
    Spot,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spot {
    pub inner_cone_angle: f64,
    pub outer_cone_angle: Option<f64>,
}

/// The value of `shadowref` in `extras`, where other programs may put any JSON at all.
pub struct Extras<T>(pub Option<T>);

impl<T> Default for Extras<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for Extras<T> {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let all = serde_json::Value::deserialize(input)?;
        all.get("shadowref").map(T::deserialize).transpose().map(Self).map_err(D::Error::custom)
    }
}

#[derive(Deserialize)]
pub struct RootExtras {
    pub format: Index,
    pub sky: Option<SkyExtras>,
}

#[derive(Deserialize)]
pub struct SkyExtras {
    pub color: [f32; 3],
    pub intensity: f32,
}

#[derive(Deserialize)]
pub struct NodeExtras {
    pub priority: i32,
    pub cast_shadows: bool,
    pub camera_visible: bool,
}

#[derive(Deserialize)]
pub struct CameraExtras {
    pub size: [Index; 2],
    pub exposure: f32,
    /// The distance to the look-at point.
    pub distance: f32,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct LightExtras {
    pub angle: Option<f64>,
    pub radius: f64,
    /// The size of the rect light that a spot stands in for.
    pub rect: Option<[f64; 2]>,
    pub cast_shadows: Option<bool>,
    /// The text of an IES file, and a PNG file in Base64.
    pub ies: Option<String>,
    pub cookie: Option<String>,
}

impl LightExtras {
    pub const NONE: Self = Self { angle: None, radius: 0.0, rect: None, cast_shadows: None, ies: None, cookie: None };
}
