//! The tables of a scene file. The comments here become the JSON Schema's descriptions.

use super::value::{
    Abbe, Anisotropy, ColorValue, Coordinate, DiscAngle, FieldOfView, FixedList, Fraction, GridResolution, HalfAngle,
    ImageSide, Ior, Kelvin, Length, NoiseFrequency, NonNegative, Radius, SampleCount, Scale, SpectrumValue, Stops,
    Untagged, UntaggedVisitor, Vector,
};
use crate::import::deserializer::Spanned;
#[cfg(test)]
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de};
use std::collections::BTreeMap;
use std::marker::PhantomData;

/// A shadowref scene: right-handed, Y up, in metres and degrees. Paths are relative to the file.
#[derive(Deserialize)]
#[cfg_attr(test, derive(JsonSchema), schemars(rename = "Scene"))]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct SceneKeys {
    /// The version of the format.
    #[serde(rename = "format")]
    #[cfg_attr(test, schemars(range(min = 1, max = 1)))]
    _format: u32,
    /// Without one, the scene is auto-framed like a bare model.
    pub camera: Option<Spanned<CameraKeys>>,
    /// Further cameras, which `--camera NAME` picks. `[camera]` gives their defaults.
    #[serde(default)]
    pub view: Vec<Spanned<CameraKeys>>,
    pub render: Option<RenderKeys>,
    /// Black if absent.
    pub sky: Option<SkyKeys>,
    #[serde(default)]
    pub light: Vec<Spanned<LightKeys>>,
    /// Materials by name.
    #[serde(default)]
    pub material: BTreeMap<String, MaterialKeys>,
    #[serde(default)]
    pub object: Vec<Spanned<ObjectKeys>>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(JsonSchema), schemars(rename = "Camera"))]
#[serde(deny_unknown_fields, expecting = "a `[camera]` or `[[view]]` table")]
pub struct CameraKeys {
    /// A view's name.
    pub name: Option<Spanned<String>>,
    /// In a view, the direction that sunlight travels.
    pub sun: Option<Spanned<Vector>>,
    pub position: Option<Vector>,
    pub look_at: Option<Spanned<Vector>>,
    /// Default [0, 1, 0].
    pub up: Option<Spanned<Vector>>,
    /// The vertical field of view. Default 40.
    pub fov: Option<FieldOfView>,
    /// The height of an orthographic view, instead of `fov`.
    pub ortho_height: Option<Spanned<Length>>,
    /// Width and height in pixels. Default [960, 540].
    pub size: Option<Spanned<FixedList<ImageSide, 2>>>,
    /// Stops. It changes PNGs, never EXRs. Default 0.
    pub exposure: Option<Stops>,
    /// Keys of `position`, `look_at` and `fov`, which `--at` and `--frames` follow.
    pub path: Option<Spanned<Vec<Spanned<PathKeys>>>>,
    /// Between the keys of `path`. Default "linear".
    pub interpolation: Option<Spanned<InterpolationName>>,
}

/// What a camera or a light is at one time.
#[derive(Deserialize)]
#[cfg_attr(test, derive(JsonSchema), schemars(rename = "Key"))]
#[serde(deny_unknown_fields, expecting = "a key, such as `{ at = 0, position = [0, 1, 0] }`")]
pub struct PathKeys {
    /// Seconds.
    pub at: Coordinate,
    pub position: Option<Vector>,
    pub look_at: Option<Vector>,
    pub fov: Option<FieldOfView>,
    pub direction: Option<Vector>,
    pub intensity: Option<NonNegative>,
}

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(test, derive(JsonSchema), schemars(inline))]
#[serde(rename_all = "lowercase")]
pub enum InterpolationName {
    Step,
    Linear,
    Cubic,
}

/// Settings that flags override.
#[derive(Deserialize)]
#[cfg_attr(test, derive(JsonSchema), schemars(rename = "Render"))]
#[serde(deny_unknown_fields, expecting = "a `[render]` table")]
pub struct RenderKeys {
    /// Samples per pixel.
    pub spp: Option<SampleCount>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(JsonSchema), schemars(rename = "Sky"))]
#[serde(deny_unknown_fields, expecting = "a `[sky]` table")]
pub struct SkyKeys {
    /// Default 1.
    pub color: Option<Spanned<ColorValue>>,
    /// Radiance. Default 1.
    pub intensity: Option<NonNegative>,
    /// A latitude-longitude image (.exr or .hdr) that multiplies the colour.
    pub map: Option<Spanned<String>>,
    /// Degrees that the map is turned about +Y. Default 0.
    pub rotate: Option<Coordinate>,
    /// Whether the map's sun becomes a light, and is taken out of the map. Default false.
    pub sun: Option<Spanned<bool>>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[cfg_attr(test, derive(JsonSchema), schemars(inline))]
#[serde(rename_all = "lowercase")]
pub enum LightType {
    Sun,
    Point,
    Spot,
    Rect,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(JsonSchema), schemars(rename = "Light"))]
#[serde(deny_unknown_fields, expecting = "a `[[light]]` table")]
pub struct LightKeys {
    #[serde(rename = "type")]
    pub kind: LightType,
    /// A number or RGB is relative to D65; a spectrum is scaled to unit luminance. Default 1.
    pub color: Option<Spanned<ColorValue>>,
    /// A black body at this many kelvin, instead of `color`.
    pub temperature: Option<Spanned<Kelvin>>,
    /// Lux for a sun (default π), candela for a point or spot, nits for a rect (default 1).
    pub intensity: Option<NonNegative>,
    /// Sun, spot and rect: the direction the light travels. For a point, the 0° of its `ies`: by default, down.
    pub direction: Option<Spanned<Vector>>,
    /// Sun: the disc's angular diameter; 0 is a hard light. Default 0.53.
    pub angle: Option<Spanned<DiscAngle>>,
    /// Point, spot and rect.
    pub position: Option<Spanned<Vector>>,
    /// Point and spot: above 0, a glowing sphere. Default 0.
    pub radius: Option<Spanned<Radius>>,
    /// Spot: the half angle at which the beam starts to fade. Default 0.
    pub inner_angle: Option<Spanned<HalfAngle>>,
    /// Spot: the half angle at which the beam ends. Default 45.
    pub outer_angle: Option<Spanned<HalfAngle>>,
    /// Rect: width and height.
    pub size: Option<Spanned<FixedList<Length, 2>>>,
    /// The direction of a rect's height, a cookie's top or an IES profile's 90° plane.
    /// Default [0, 1, 0], or [0, 0, -1] if it shines straight up or down.
    pub up: Option<Spanned<Vector>>,
    /// Point and spot: the distance at which it has faded to nothing. By default it has none.
    pub range: Option<Spanned<Length>>,
    /// If false, nothing blocks or tints it. Default true.
    pub cast_shadows: Option<bool>,
    /// Point and spot: an IES file, whose candela multiply `intensity`.
    pub ies: Option<Spanned<String>>,
    /// Spot: an sRGB image that multiplies the colour. Its inscribed circle is the outer cone.
    pub cookie: Option<Spanned<String>>,
    /// Keys of `position`, `direction` and `intensity`, which `--at` and `--frames` follow.
    pub path: Option<Spanned<Vec<Spanned<PathKeys>>>>,
    /// Between the keys of `path`. Default "linear".
    pub interpolation: Option<Spanned<InterpolationName>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[cfg_attr(test, derive(JsonSchema), schemars(inline))]
#[serde(rename_all = "lowercase")]
pub enum WrapName {
    Repeat,
    Clamp,
    Mirror,
}

/// The one material, with glTF's meanings. With only `color` set it is Lambertian.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Deserialize)]
#[cfg_attr(test, derive(JsonSchema), schemars(rename = "Material"))]
#[serde(deny_unknown_fields, expecting = "a material's table, as in `[material.NAME]`")]
pub struct MaterialKeys {
    /// Albedo, and the tint of what is transmitted. Default 1.
    pub color: Option<Spanned<ColorValue>>,
    /// An sRGB image that multiplies `color`; its alpha multiplies `alpha`.
    pub texture: Option<Spanned<String>>,
    /// What lies beyond the texture's edge. Default "repeat".
    pub wrap: Option<WrapName>,
    /// Coverage: the share 1 − alpha of the light passes untouched. Default 1.
    pub alpha: Option<Fraction>,
    /// If set, coverage is 1 where alpha reaches it, else 0.
    pub alpha_cutoff: Option<Fraction>,
    /// Makes a pane of what is partly covered. Fully opaque texels stay opaque, and empty ones stay holes.
    pub alpha_as_glass: Option<bool>,
    /// The share of the surface that is glass. Default 0.
    pub transmission: Option<Fraction>,
    /// A pane that bends nothing; if false, the boundary of a closed solid. Default true.
    pub thin: Option<bool>,
    /// The index of refraction at 587.56 nm; 1 makes a pure filter, or smoke. Default 1.5.
    pub ior: Option<Ior>,
    /// The Abbe number; lower disperses more. Default none.
    pub abbe: Option<Abbe>,
    /// What is left of light after `attenuation_distance` inside a solid. Default 1.
    pub attenuation_color: Option<Spanned<ColorValue>>,
    /// Default 1.
    pub attenuation_distance: Option<Length>,
    /// A solid's scattering, per metre. Default 0.
    pub scattering: Option<Spanned<ColorValue>>,
    /// The Henyey-Greenstein g of the scattering. Default 0.
    pub anisotropy: Option<Anisotropy>,
    pub density: Option<Spanned<DensityKeys>>,
    pub filter: Option<Spanned<FilterKeys>>,
    /// The share of the diffuse light that leaves on the far side. Default 0.
    pub diffuse_transmission: Option<Fraction>,
    /// Default 0.
    pub roughness: Option<Fraction>,
    /// Default 0.
    pub metallic: Option<Fraction>,
    /// The weight of the opaque part's gloss. Default 0.
    pub specular: Option<Fraction>,
    /// The colour of the light that both sides give off. Default 0.
    pub emission: Option<Spanned<ColorValue>>,
    /// Multiplies `emission`. Default 1.
    pub emission_strength: Option<NonNegative>,
}

/// Multiplies a solid's absorption and scattering from place to place. Give `file` or `noise`.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Deserialize)]
#[cfg_attr(test, derive(JsonSchema), schemars(rename = "Density"))]
#[serde(deny_unknown_fields, expecting = "{ file = … } or { noise = … }")]
pub struct DensityKeys {
    /// An OpenVDB file, or a NumPy .npy array indexed [x, y, z], that fills the shape's bounds.
    pub file: Option<String>,
    /// A cloud with about this many billows across it.
    pub noise: Option<NoiseFrequency>,
    /// Picks another cloud. Default 0.
    pub seed: Option<u32>,
    /// The cells along each side of the cloud's grid. Default 64.
    pub resolution: Option<GridResolution>,
}

impl DensityKeys {
    pub fn cloud_side(&self) -> usize {
        self.resolution.map_or(64, |cells| cells.0 as usize)
    }
}

/// Makes glass of which a sheet, face on, passes what was measured.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Deserialize)]
#[cfg_attr(test, derive(JsonSchema), schemars(rename = "Filter"))]
#[serde(deny_unknown_fields, expecting = "{ spectrum = …, thickness = … }")]
pub struct FilterKeys {
    pub spectrum: SpectrumValue,
    /// Of the measured sheet. A solid needs it.
    pub thickness: Option<Length>,
    /// Whether the data leaves out the reflection at the sheet's faces. Default false.
    pub internal: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[cfg_attr(test, derive(JsonSchema), schemars(inline))]
#[serde(rename_all = "lowercase")]
pub enum ShapeName {
    Quad,
    Box,
    Sphere,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(JsonSchema), schemars(rename = "Object"))]
#[serde(deny_unknown_fields, expecting = "an `[[object]]` table")]
pub struct ObjectKeys {
    /// What messages and exports call it.
    pub name: Option<String>,
    /// The unit square in the XZ plane, the unit cube, or the sphere of diameter 1; each is centred.
    pub shape: Option<ShapeName>,
    /// A glTF, FBX, USD, OBJ, PLY or OpenVDB file, instead of `shape`.
    pub mesh: Option<Spanned<String>>,
    /// On a mesh it replaces the file's own materials. A shape without one is 0.8 grey.
    pub material: Option<Spanned<String>>,
    /// Changes to some of a mesh's materials, by their names.
    #[serde(default, rename = "override")]
    pub overrides: BTreeMap<Spanned<String>, Override>,
    /// Whether a mesh brings its own lights. Default false.
    pub lights: Option<Spanned<bool>>,
    /// Applied first. Default 1.
    pub scale: Option<Spanned<Scale>>,
    /// Degrees about world X, then Y, then Z.
    pub rotate: Option<Vector>,
    /// Applied last.
    pub position: Option<Vector>,
    /// Where solids overlap, the higher fills the space; on a tie, the later. Default 0.
    pub priority: Option<i32>,
    /// Default true.
    pub cast_shadows: Option<bool>,
    /// Default true.
    pub camera_visible: Option<bool>,
}

/// The name of a material of the scene to use instead, or the keys to change.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[cfg_attr(test, derive(JsonSchema), schemars(untagged))]
pub enum Override {
    Replace(String),
    Change(Box<MaterialKeys>),
}

impl Override {
    pub fn changes(&self) -> Option<&MaterialKeys> {
        match self {
            Self::Replace(_) => None,
            Self::Change(keys) => Some(keys),
        }
    }
}

impl<'de> Untagged<'de> for Override {
    const EXPECTED: &'static str = "a material's name, or a table of the keys to change";

    fn text<E: de::Error>(text: &str) -> Result<Self, E> {
        Ok(Self::Replace(text.to_owned()))
    }

    fn table<D: Deserializer<'de>>(table: D) -> Result<Self, D::Error> {
        Box::deserialize(table).map(Self::Change)
    }
}

impl<'de> Deserialize<'de> for Override {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(UntaggedVisitor(PhantomData))
    }
}
