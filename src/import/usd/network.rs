//! A material's shader network, followed from its surface to values, textures and primvars.

use super::values::{Reader, authoring_layer, failure, numbers, texts, type_name};
use crate::error::{Error, Result};
use crate::images::Wrap;
use glam::{Affine2, Vec2, Vec4};
use openusd::sdf::{AssetPath, Path, Value};
use openusd::usd::{Attribute, Prim};

const MOST_CONNECTIONS: usize = 64;

pub enum Input {
    Absent,
    Value(Value),
    Texture(Box<TextureNode>),
    Primvar(String),
    /// The id of a node that is not evaluated.
    Unknown(String),
}

/// A `UsdUVTexture`.
pub struct TextureNode {
    pub file: AssetPath,
    /// The identifier of the layer that names it.
    pub layer: Option<String>,
    /// `None` for all of RGB.
    pub channel: Option<usize>,
    pub primvar: Option<String>,
    /// With v up.
    pub transform: Affine2,
    pub wrap: [Wrap; 2],
    pub scale: Vec4,
    pub bias: Vec4,
    /// `None` leaves it to the texture's use.
    pub srgb: Option<bool>,
}

/// The inputs of a `UsdPreviewSurface`, or what MaterialX's and OpenPBR's surfaces have in their place.
pub struct Surface {
    pub name: String,
    /// The id of its shader, if that is none of those.
    pub unknown: Option<String>,
    pub color: Input,
    pub emission: Input,
    pub metallic: Input,
    pub roughness: Input,
    pub opacity: Input,
    pub threshold: Input,
    pub ior: Input,
    pub normal: Input,
    pub transmission: Input,
    pub transmission_color: Input,
}

impl Input {
    /// A scalar is repeated.
    pub fn vector(&self) -> Option<Vec4> {
        let Self::Value(value) = self else { return None };
        let values = numbers(value.clone());
        let vector =
            Vec4::from_array([0, 1, 2, 3].map(|at| values.get(at).or(values.last()).map_or(f32::NAN, |it| *it as f32)));
        vector.is_finite().then_some(vector)
    }

    fn text(&self) -> Option<String> {
        if let Self::Value(value) = self { texts(value.clone()).pop() } else { None }
    }

    pub fn primvar(&self) -> Option<&str> {
        if let Self::Primvar(name) = self { Some(name) } else { None }
    }
}

impl Surface {
    pub fn read(reader: &Reader, path: &Path) -> Result<Self> {
        let material = reader.stage.prim(path.clone());
        let mut shader = None;
        for output in ["outputs:surface", "outputs:mtlx:surface", "outputs:mdl:surface"] {
            shader = shader.or(follow(reader, &material, output)?.shader());
        }
        let id = shader.as_ref().map(|shader| shader_id(reader, shader)).transpose()?.unwrap_or_default();
        let dialect =
            ["UsdPreviewSurface", "standard_surface", "open_pbr_surface"].iter().position(|it| id.contains(it));
        let input =
            |names: [&str; 3]| match shader.as_ref().zip(dialect).filter(|(_, dialect)| !names[*dialect].is_empty()) {
                Some((shader, dialect)) => input(reader, shader, names[dialect], 0),
                None => Ok(Input::Absent),
            };
        Ok(Self {
            name: path.name().unwrap_or_default().to_owned(),
            color: input(["diffuseColor", "base_color", "base_color"])?,
            emission: input(["emissiveColor", "", ""])?,
            metallic: input(["metallic", "metalness", "base_metalness"])?,
            roughness: input(["roughness", "specular_roughness", "specular_roughness"])?,
            opacity: input(["opacity", "opacity", "geometry_opacity"])?,
            threshold: input(["opacityThreshold", "", ""])?,
            ior: input(["ior", "specular_IOR", "specular_ior"])?,
            normal: input(["normal", "", ""])?,
            transmission: input(["", "transmission", "transmission_weight"])?,
            transmission_color: input(["", "transmission_color", "transmission_color"])?,
            unknown: dialect.is_none().then_some(id),
        })
    }

    /// The first two primvars that its textures are read by. `None` stands for the mesh's main one.
    pub fn uv_sets(&self) -> Vec<Option<&str>> {
        let inputs = [
            &self.opacity,
            &self.color,
            &self.transmission,
            &self.normal,
            &self.roughness,
            &self.metallic,
            &self.emission,
        ];
        let textures =
            inputs.into_iter().filter_map(|it| if let Input::Texture(texture) = it { Some(texture) } else { None });
        indexmap::IndexSet::<_>::from_iter(textures.map(|texture| texture.primvar.as_deref()))
            .into_iter()
            .take(2)
            .collect()
    }
}

/// Its id, or else the file that implements it, as an MDL shader has.
fn shader_id(reader: &Reader, shader: &Prim) -> Result<String> {
    let id = reader.text(shader, "info:id")?;
    if id.is_empty() {
        for name in
            shader.property_names().map_err(failure)?.into_iter().filter(|it| it.as_str().ends_with(":sourceAsset"))
        {
            if let Some(Value::AssetPath(file)) = reader.value(&shader.attribute(name))? {
                return Ok(file.into_string());
            }
        }
    }
    Ok(id)
}

enum Source {
    /// With the attribute that has it.
    Value(Option<(Value, Attribute)>),
    /// A shader, and the name of its output.
    Output(Prim, String),
}

impl Source {
    fn shader(self) -> Option<Prim> {
        if let Self::Output(shader, _) = self { Some(shader) } else { None }
    }
}

/// Through the interfaces of materials and node graphs. One with no value leaves that of what it feeds.
fn follow(reader: &Reader, prim: &Prim, name: &str) -> Result<Source> {
    let (mut attribute, mut value) = (prim.attribute(name), None);
    for _ in 0..MOST_CONNECTIONS {
        value = reader.value(&attribute)?.map(|own| (own, attribute.clone())).or(value);
        let connections = attribute.connections().map_err(failure)?;
        let Some((owner, name)) = connections.first().and_then(Path::split_property) else {
            return Ok(Source::Value(value));
        };
        let owner = reader.stage.prim(owner);
        if let Some(output) = name.strip_prefix("outputs:").filter(|_| type_name(&owner).is_ok_and(|it| it == "Shader"))
        {
            return Ok(Source::Output(owner, output.to_owned()));
        }
        attribute = owner.attribute(name);
    }
    Err(Error::new(format!("the connections of `{name}` form a loop")))
}

/// `depth` counts the textures that it feeds.
fn input(reader: &Reader, shader: &Prim, name: &str, depth: usize) -> Result<Input> {
    let (node, output) = match follow(reader, shader, &format!("inputs:{name}"))? {
        Source::Value(value) => return Ok(value.map_or(Input::Absent, |(value, _)| Input::Value(value))),
        Source::Output(node, output) => (node, output),
    };
    let id = shader_id(reader, &node)?;
    let own = |name: &str| input(reader, &node, name, depth + 1);
    Ok(match &id {
        _ if depth > 1 => Input::Unknown(id),
        id if id.contains("UsdPrimvarReader") => own("varname")?.text().map_or(Input::Absent, Input::Primvar),
        id if depth == 0 && (id.contains("UsdUVTexture") || id.starts_with("ND_image_")) => {
            let Source::Value(Some((Value::AssetPath(file), attribute))) = follow(reader, &node, "inputs:file")? else {
                return own("fallback");
            };
            let wrap = |name: &str| {
                own(name).map(|mode| match mode.text().as_deref() {
                    Some("clamp" | "black") => Wrap::Clamp,
                    Some("mirror") => Wrap::Mirror,
                    _ => Wrap::Repeat,
                })
            };
            let (primvar, transform) = coordinates(reader, &node)?;
            Input::Texture(Box::new(TextureNode {
                file,
                layer: authoring_layer(&attribute)?,
                channel: ["r", "g", "b", "a"].iter().position(|channel| *channel == output),
                primvar,
                transform,
                wrap: [wrap("wrapS")?, wrap("wrapT")?],
                scale: own("scale")?.vector().unwrap_or(Vec4::ONE),
                bias: own("bias")?.vector().unwrap_or(Vec4::ZERO),
                srgb: own("sourceColorSpace")?.text().filter(|space| space != "auto").map(|space| space == "sRGB"),
            }))
        }
        _ => Input::Unknown(id),
    })
}

/// The primvar that feeds a texture, and any `UsdTransform2d` on the way.
fn coordinates(reader: &Reader, texture: &Prim) -> Result<(Option<String>, Affine2)> {
    let primvar = |node: &Prim, name: &str| Ok(input(reader, node, name, 1)?.primvar().map(str::to_owned));
    match follow(reader, texture, "inputs:st")?.shader() {
        Some(node) if reader.text(&node, "info:id")?.contains("UsdTransform2d") => {
            let pair = |name: &str, default: Vec2| -> Result<_> {
                Ok(input(reader, &node, name, 2)?.vector().map_or(default, |it| Vec2::new(it.x, it.y)))
            };
            let angle = pair("rotation", Vec2::ZERO)?.x.to_radians();
            let transform = Affine2::from_scale_angle_translation(
                pair("scale", Vec2::ONE)?,
                angle,
                pair("translation", Vec2::ZERO)?,
            );
            Ok((primvar(&node, "in")?, transform))
        }
        _ => Ok((primvar(texture, "st")?, Affine2::IDENTITY)),
    }
}
