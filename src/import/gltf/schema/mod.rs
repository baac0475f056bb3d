//! The part of glTF's JSON that affects an image, with the specification's defaults.
//!
//! The `gltf` crate's types lack half of the extensions, and round transforms to single precision.

pub mod animation;
mod index;
pub mod material;
pub mod scene;

pub use index::{Attributes, Index};

use crate::limits;
use serde::Deserialize;
use serde::de::{self, Deserializer, SeqAccess, Visitor};
use std::marker::PhantomData;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Root {
    pub scene: Option<Index>,
    pub scenes: Vec<scene::Scene>,
    #[serde(deserialize_with = "at_most::<{ limits::OBJECTS }, _, _>")]
    pub nodes: Vec<scene::Node>,
    pub cameras: Vec<scene::Camera>,
    pub skins: Vec<scene::Skin>,
    /// Parsed when they are needed, so that a broken one does not keep a model from loading at rest.
    pub animations: Vec<Box<serde_json::value::RawValue>>,
    pub meshes: Vec<Mesh>,
    pub accessors: Vec<Accessor>,
    pub buffer_views: Vec<View>,
    pub buffers: Vec<Buffer>,
    #[serde(deserialize_with = "at_most::<{ limits::GLTF_MATERIALS }, _, _>")]
    pub materials: Vec<material::Material>,
    #[serde(deserialize_with = "at_most::<{ limits::GLTF_MATERIALS }, _, _>")]
    pub textures: Vec<material::Texture>,
    #[serde(deserialize_with = "at_most::<{ limits::GLTF_MATERIALS }, _, _>")]
    pub images: Vec<material::ImageDef>,
    #[serde(deserialize_with = "at_most::<{ limits::GLTF_MATERIALS }, _, _>")]
    pub samplers: Vec<material::Sampler>,
    pub extensions: scene::RootExtensions,
    pub extras: scene::Extras<scene::RootExtras>,
}

/// A list of at most `N` entries, for entries that can be far smaller as text, such as `{}`, than in memory.
fn at_most<'de, const N: usize, D: Deserializer<'de>, T: Deserialize<'de>>(input: D) -> Result<Vec<T>, D::Error> {
    struct LimitedList<T>(usize, PhantomData<T>);

    impl<'de, T: Deserialize<'de>> Visitor<'de> for LimitedList<T> {
        type Value = Vec<T>;

        fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
            out.write_str("a list")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut entries: A) -> Result<Vec<T>, A::Error> {
            let mut list = Vec::new();
            while let Some(entry) = entries.next_element()? {
                if list.len() == self.0 {
                    return Err(de::Error::custom(format!("this list is longer than the limit of {}", self.0)));
                }
                list.push(entry);
            }
            Ok(list)
        }
    }

    input.deserialize_seq(LimitedList(N, PhantomData))
}

#[derive(Deserialize)]
pub struct Mesh {
    pub name: Option<String>,
    pub primitives: Vec<Primitive>,
    #[serde(default)]
    pub weights: Vec<f32>,
}

#[derive(Clone, PartialEq, Eq, Hash, Deserialize)]
pub struct Primitive {
    pub attributes: Attributes,
    pub indices: Option<Index>,
    pub material: Option<Index>,
    #[serde(default)]
    pub mode: Mode,
    #[serde(default)]
    pub targets: Vec<Attributes>,
    #[serde(default)]
    pub extensions: PrimitiveExtensions,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "Index")]
pub enum Mode {
    PointsOrLines,
    #[default]
    Triangles,
    Strip,
    Fan,
}

impl TryFrom<Index> for Mode {
    type Error = String;

    fn try_from(Index(code): Index) -> Result<Self, String> {
        match code {
            0..=3 => Ok(Self::PointsOrLines),
            4 => Ok(Self::Triangles),
            5 => Ok(Self::Strip),
            6 => Ok(Self::Fan),
            _ => Err(format!("{code} is not a primitive mode")),
        }
    }
}

#[derive(Clone, Default, PartialEq, Eq, Hash, Deserialize)]
pub struct PrimitiveExtensions {
    #[serde(rename = "KHR_draco_mesh_compression")]
    pub draco: Option<Draco>,
}

#[derive(Clone, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Draco {
    pub buffer_view: Index,
    /// Ids within the stream, not accessors.
    pub attributes: Attributes,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Accessor {
    pub buffer_view: Option<Index>,
    #[serde(default)]
    pub byte_offset: Index,
    pub component_type: Component,
    #[serde(default)]
    pub normalized: bool,
    pub count: Index,
    #[serde(rename = "type")]
    pub element: Element,
    pub sparse: Option<Sparse>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "Index")]
pub enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl TryFrom<Index> for Component {
    type Error = String;

    fn try_from(Index(code): Index) -> Result<Self, String> {
        match code {
            5120 => Ok(Self::I8),
            5121 => Ok(Self::U8),
            5122 => Ok(Self::I16),
            5123 => Ok(Self::U16),
            5125 => Ok(Self::U32),
            5126 => Ok(Self::F32),
            _ => Err(format!("{code} is not a component type")),
        }
    }
}

/// Each one's value is its number of components. Matrices smaller than 4×4 have no use here.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Element {
    Scalar = 1,
    Vec2 = 2,
    Vec3 = 3,
    Vec4 = 4,
    Mat4 = 16,
    #[serde(other)]
    Other = 0,
}

#[derive(Deserialize)]
pub struct Sparse {
    pub count: Index,
    pub indices: SparseList,
    pub values: SparseList,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SparseList {
    pub buffer_view: Index,
    #[serde(default)]
    pub byte_offset: Index,
    /// Only the indices have one.
    pub component_type: Option<Component>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct View {
    pub buffer: Index,
    #[serde(default)]
    pub byte_offset: Index,
    pub byte_length: Index,
    pub byte_stride: Option<Index>,
    #[serde(default)]
    pub extensions: ViewExtensions,
}

#[derive(Default, Deserialize)]
pub struct ViewExtensions {
    #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
    pub meshopt: Option<Meshopt>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Meshopt {
    pub buffer: Index,
    #[serde(default)]
    pub byte_offset: Index,
    pub byte_length: Index,
    pub byte_stride: Index,
    pub count: Index,
    pub mode: MeshoptMode,
    #[serde(default)]
    pub filter: MeshoptFilter,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum MeshoptMode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum MeshoptFilter {
    #[default]
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Buffer {
    pub uri: Option<String>,
    pub byte_length: Index,
}
