//! The Stanford polygon format (Turk 1994), text and binary.

mod header;
mod records;

use super::bitmaps::{ALPHA, TextureFiles};
use super::context::ImportContext;
use super::defaults::default_material;
use super::polygons::{Corner, MeshBuilder};
use crate::error::{Error, Result};
use crate::geometry::Mesh;
use crate::material::Material;
use crate::math::srgb_decode;
use crate::scene::{Description, Object, Shape};
use crate::spectrum::Color;
use crate::{files, limits};
use glam::{DAffine3, DVec3, Vec2, Vec3, Vec4};
use header::{Element, Scalar};
use records::{Record, RecordReader};
use std::collections::BTreeMap;
use std::path::Path;

/// The vertices, about an origin among them, so that a survey's coordinates keep their precision.
#[derive(Default)]
struct Vertices {
    origin: Option<DVec3>,
    corners: Vec<Corner>,
}

pub fn read(path: &Path, context: &mut ImportContext) -> Result<Description> {
    let bytes = files::read(path, limits::MODEL_FILE)?;
    let (header, rest) = header::split(&bytes)?;
    let count = |name: &str| header.elements.iter().filter(|it| it.name == name).map(|it| it.count).max().unwrap_or(0);
    limits::check(count("face"), limits::TRIANGLES, "faces")?;
    limits::check(count("vertex"), limits::TRIANGLES, "vertices")?;
    if count("face") == 0 && count("tristrips") == 0 {
        return Err(Error::new("it has no faces, and points cast no shadow").with_fix("mesh the point cloud first"));
    }
    let (mut reader, mut vertices) = (RecordReader { encoding: header.encoding, rest }, Vertices::default());
    let mut by_texture = BTreeMap::new();
    for element in &header.elements {
        match &*element.name {
            "vertex" => vertices.read(element, &mut reader)?,
            "face" | "tristrips" => {
                read_faces(element, &mut reader, &vertices.corners, header.textures.len(), &mut by_texture)?
            }
            _ => reader.read(element, &mut |_| Ok(()))?,
        }
    }
    let mut model = Description {
        notes: vec!["PLY has no units or axes: it is taken to be in metres, with Y up".into()],
        ..Description::default()
    };
    for (texture, builder) in by_texture {
        let mut mesh = MeshBuilder::finish(builder);
        let texture = header.textures.get(texture).filter(|_| !mesh.uvs[0].is_empty());
        let material = material(&mut mesh, texture, path, (context, &mut model))?;
        let place = DAffine3::from_translation(vertices.origin.unwrap_or_default());
        let object = Object::new(Shape::Mesh(mesh.into()), model.materials.len(), place);
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into();
        model.objects.push(Object { name, has_single_sided_faces: true, ..object });
        model.materials.push(material);
    }
    Ok(model)
}

impl Vertices {
    fn read(&mut self, element: &Element, reader: &mut RecordReader) -> Result<()> {
        let triple = |names: [&str; 3]| {
            Some([element.find(&[names[0]])?, element.find(&[names[1]])?, element.find(&[names[2]])?])
        };
        let position = triple(["x", "y", "z"]).ok_or_else(|| Error::new("its vertices have no `x`, `y` and `z`"))?;
        let (normal, color) = (triple(["nx", "ny", "nz"]), color_reader(element));
        let uv = element.find(&["s", "u", "texture_u", "texture_s"]).zip(element.find(&[
            "t",
            "v",
            "texture_v",
            "texture_t",
        ]));
        reader.read(element, &mut |record| {
            let vector = |properties: [usize; 3]| DVec3::from(properties.map(|property| record.scalar(property)));
            let point = vector(position);
            // Single precision is exact enough within a kilometre.
            let origin =
                if point.is_finite() { *self.origin.get_or_insert((point / 1024.0).round() * 1024.0) } else { point };
            self.corners.push(Corner {
                position: (point - origin).as_vec3(),
                normal: normal.map(|normal| vector(normal).as_vec3()),
                uvs: [uv.map(|(u, v)| Vec2::new(record.scalar(u) as f32, record.scalar(v) as f32)), None],
                color: color.as_ref().map(|color| color(record)),
            });
            Ok(())
        })
    }
}

/// Integer colours are sRGB codes, and floats are linear.
fn color_reader(element: &Element) -> Option<impl Fn(&Record) -> Vec4> {
    let channel = |name: &str| element.find(&[name, &name[..1], &format!("diffuse_{name}")]);
    let (rgb, alpha) = ([channel("red")?, channel("green")?, channel("blue")?], channel("alpha"));
    let white = |property: usize| match element.properties[property].kind {
        Scalar::F32 | Scalar::F64 => 1.0,
        Scalar::U16 => 65535.0,
        _ => 255.0,
    };
    Some(move |record: &Record| {
        let value = |property: usize| (record.scalar(property) / white(property)) as f32;
        let linear =
            rgb.map(|property| if white(property) == 1.0 { value(property) } else { srgb_decode(value(property)) });
        Vec3::from(linear).extend(alpha.map_or(1.0, value))
    })
}

/// Adds the faces to a mesh for each of the file's `textures`.
fn read_faces(
    element: &Element,
    reader: &mut RecordReader,
    vertices: &[Corner],
    textures: usize,
    meshes: &mut BTreeMap<usize, MeshBuilder>,
) -> Result<()> {
    let indices = element.find(&["vertex_indices", "vertex_index"]);
    let indices = indices.ok_or_else(|| Error::new("its faces have no `vertex_indices`"))?;
    let (uvs, texture, color) = (element.find(&["texcoord"]), element.find(&["texnumber"]), color_reader(element));
    let is_strip = element.name == "tristrips";
    reader.read(element, &mut |record| {
        let (list, face_color) = (record.list(indices), color.as_ref().map(|color| color(record)));
        if let Some(index) =
            list.iter().find(|&&it| !((0.0..vertices.len() as f64).contains(&it) || is_strip && it == -1.0))
        {
            return Err(Error::new(format!(
                "it has the index {index}, and {} vertices come before it",
                vertices.len()
            )));
        }
        let corner = |at: usize| {
            let own = vertices[list[at] as usize];
            let uv = uvs.map(|uvs| {
                record.list(uvs).get(2 * at..2 * at + 2).map_or(Vec2::ZERO, |uv| Vec2::new(uv[0] as f32, uv[1] as f32))
            });
            Corner { uvs: [uv.or(own.uvs[0]), None], color: own.color.or(face_color), ..own }
        };
        let mesh = meshes.entry(texture.map_or(0, |it| record.scalar(it) as usize).min(textures)).or_default();
        if !is_strip {
            return mesh.add_face((0..list.len()).map(corner));
        }
        let mut first = 0;
        for strip in list.split(|&index| index == -1.0) {
            for at in first + 2..first + strip.len() {
                let order = if (at - first) % 2 == 0 { [at - 2, at - 1, at] } else { [at - 1, at - 2, at] };
                mesh.add_face(order.into_iter().map(corner))?;
            }
            first += strip.len() + 1;
        }
        Ok(())
    })
}

fn material(
    mesh: &mut Mesh,
    texture: Option<&String>,
    path: &Path,
    (context, model): (&mut ImportContext, &mut Description),
) -> Result<Material> {
    let mut material = default_material(texture.map_or("default", String::as_str));
    if !mesh.colors.is_empty() && mesh.colors.iter().all(|color| color.w == 0.0) {
        mesh.colors.iter_mut().for_each(|color| color.w = 1.0);
        model.notes.push("its alpha is 0 everywhere, which is not taken as opacity".into());
    }
    match texture.map(|name| TextureFiles::find(path.parent().unwrap_or(path), name).ok_or(name)) {
        Some(Ok(files)) => {
            let texture = context.bitmaps.texture(&files, true, model)?;
            material.alpha.map = context.bitmaps.has_alpha(&texture.bitmap).then(|| (texture.clone(), ALPHA));
            // MeshLab leaves its default grey on the vertices of a textured mesh.
            (material.color.map, mesh.colors) = (Some(texture), Vec::new());
        }
        Some(Err(name)) => model.warnings.push(format!("it goes without its texture `{name}`, which was not found")),
        None => {}
    }
    if material.color.map.is_some() || !mesh.colors.is_empty() {
        material.color.color = Color::WHITE;
    }
    Ok(material)
}
