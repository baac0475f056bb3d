//! Version 2 of the scene hash: the parsed content, in a form that does not depend on how an importer laid it out.
//!
//! A mesh is a multiset of triangles, each given by the values at its corners, and a scene is a multiset of lights and
//! of placed triangles. So vertex numbering, welding, the order of faces, objects and lights, and the split of a
//! surface into objects do not count. Solids are the exception: each is one medium, and the later one wins a tie.
//!
//! Users' files store this hash, so the digest of an existing scene must not change. Structs are destructured without
//! `..`, so that a new field cannot be forgotten: add it with [`FieldHasher::optional`] or [`FieldHasher::unless`].

use super::digest::{Digest, Digestible, Direction, FieldHasher, exact_bits, ordered, rounded_bits, unordered};
use crate::camera::{Camera, Lens};
use crate::geometry::Mesh;
use crate::images::{Bitmap, Texture, Wrap};
use crate::light::{Beam, IesProfile, Light, LightKind, Sky};
use crate::material::{ColorTexture, Density, FloatTexture, Material};
use crate::parallel;
use crate::scene::{Description, Object, Scene, Shape};
use crate::sort;
use crate::spectrum::Color;
use glam::{DAffine3, Vec2, Vec3, Vec4};
use indexmap::IndexMap;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128, xxh3_128_with_seed};

/// Items in one parallel job. No digest depends on it.
const GRAIN: usize = 1 << 14;

/// 32 hexadecimal digits.
pub fn scene_hash(scene: &Scene) -> String {
    let description = scene.description();
    let shapes = shape_digests(description, &|_| VertexAttributes::ALL);
    let fields = object_fields(description, &shapes, &material_digests(description, MaterialHasher::material))
        .field("camera", scene.camera())
        .optional("sky", description.sky.as_ref())
        .field("lights", unordered(scene.lights().iter().map(Digestible::digest)));
    format!("{:032x}", fields.finish())
}

/// Which of a mesh's vertex attributes count, beside its positions, normals and alpha.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct VertexAttributes {
    pub uvs: bool,
    pub colors: bool,
}

impl VertexAttributes {
    const ALL: Self = Self { uvs: true, colors: true };
}

/// The digest of each material that an object uses.
pub(super) fn material_digests(
    Description { objects, materials, .. }: &Description,
    digest: fn(&mut MaterialHasher, &Material) -> Digest,
) -> Vec<Option<Digest>> {
    let (mut digests, mut hasher) = (vec![None; materials.len()], MaterialHasher::default());
    for object in objects {
        digests[object.material].get_or_insert_with(|| digest(&mut hasher, &materials[object.material]));
    }
    digests
}

/// The digest of each object's shape, given the attributes that each material reads. A mesh is hashed once.
pub(super) fn shape_digests(description: &Description, read_by: &dyn Fn(usize) -> VertexAttributes) -> Vec<Digest> {
    let mut meshes = IndexMap::<_, _, ahash::RandomState>::default();
    let mut indices = Vec::with_capacity(description.objects.len());
    for object in &description.objects {
        indices.push(match &object.shape {
            Shape::Mesh(mesh) => Some(meshes.insert_full((Arc::as_ptr(mesh).addr(), read_by(object.material)), mesh).0),
            Shape::Sphere => None,
        });
    }
    let digests = parallel::map(&meshes, |((_, counted), mesh)| mesh_digest(mesh, *counted));
    indices.into_iter().map(|index| index.map_or("sphere".digest(), |index| digests[index])).collect()
}

/// The fields `surfaces` and `solids`.
pub(super) fn object_fields(description: &Description, shapes: &[Digest], materials: &[Option<Digest>]) -> FieldHasher {
    let objects = &description.objects;
    let digests = parallel::tabulate(objects.len(), |index| object_digest(&objects[index], shapes[index], materials));
    let (mut solids, surfaces): (Vec<_>, Vec<_>) =
        objects.iter().zip(digests).partition(|(object, _)| description.materials[object.material].is_solid());
    sort::by_key(&mut solids, |(object, _)| object.priority);
    FieldHasher::default()
        .field("surfaces", unordered(surfaces.iter().map(|&(_, digest)| digest)))
        .field("solids", ordered(solids.iter().map(|&(_, digest)| digest)))
}

pub(super) fn transform_fields(transform: &DAffine3) -> FieldHasher {
    FieldHasher::default()
        .field("x", Direction(transform.x_axis))
        .field("y", Direction(transform.y_axis))
        .field("z", Direction(transform.z_axis))
        .field("translation", transform.translation)
}

/// The shape's digest times that of its material and placement. The product is linear in the shape, so the parts of a
/// surface sum to the whole, and an instance costs nothing per triangle.
fn object_digest(object: &Object, shape: Digest, materials: &[Option<Digest>]) -> Digest {
    let Object {
        name: _,
        shape: _,
        material,
        transform,
        priority,
        cast_shadows,
        camera_visible,
        has_single_sided_faces: _,
        motion: _,
    } = object;
    let placement = transform_fields(transform)
        .optional("material", materials[*material])
        .unless("priority", *priority, 0)
        .unless("cast_shadows", *cast_shadows, true)
        .unless("camera_visible", *camera_visible, true);
    // An odd factor is invertible modulo 2¹²⁸, so it loses none of the shape's bits.
    shape.wrapping_mul(placement.finish() | 1)
}

fn mesh_digest(Mesh { positions, triangles, normals, uvs, colors }: &Mesh, counted: VertexAttributes) -> Digest {
    // An absent attribute counts as its neutral value, which is what joining meshes fills in.
    let vertex = |index: usize| {
        let [x, y, z] = positions[index].to_array().map(exact_bits);
        let [nx, ny, nz] = normals.get(index).unwrap_or(&Vec3::ZERO).to_array().map(rounded_bits);
        let uv = |set: usize| uvs[set].get(index).filter(|_| counted.uvs).unwrap_or(&Vec2::ZERO).to_array();
        let ([u, v], [s, t]) = (uv(0).map(exact_bits), uv(1).map(exact_bits));
        let color = *colors.get(index).unwrap_or(&Vec4::ONE);
        let [r, g, b, a] = if counted.colors { color } else { Vec4::ONE.with_w(color.w) }.to_array().map(rounded_bits);
        xxh3_64([x, y, z, nx, ny, nz, u, v, s, t, r, g, b, a].map(u32::to_le_bytes).as_flattened())
    };
    let vertices = match positions.len() {
        count @ ..GRAIN => (0..count).map(vertex).collect(),
        count => parallel::tabulate(count, vertex),
    };
    let triangle = |indices: &[u32; 3]| {
        let [a, b, c] = indices.map(|index| vertices[index as usize]);
        // The winding counts, but not which corner comes first. A triangle with a repeated vertex has no area.
        let corners = [a, b, c].min([b, c, a]).min([c, a, b]);
        if a == b || b == c || c == a { 0 } else { xxh3_128(corners.map(u64::to_le_bytes).as_flattened()) }
    };
    unordered(parallel::map(triangles.chunks(GRAIN), |chunk| unordered(chunk.iter().map(triangle))))
}

impl Digestible for Camera {
    fn digest(&self) -> Digest {
        let &Self { position, look_at, up, lens, size: [width, height], exposure: _ } = self;
        let fields = match lens {
            Lens::Perspective { fov } => FieldHasher::default().field("fov", fov),
            Lens::Orthographic { height } => FieldHasher::default().field("ortho_height", height),
        };
        let fields = fields.field("position", position).field("look_at", look_at).field("up", Direction(up));
        fields.field("width", width).field("height", height).finish()
    }
}

impl Digestible for Sky {
    fn digest(&self) -> Digest {
        let Self { color, intensity, map, rotate } = self;
        let map = map.as_ref().map(|map| {
            let row = |y: usize| {
                let row = &map.rgb[y * map.width..][..map.width];
                row.iter().flat_map(Vec3::to_array).collect::<Vec<_>>().digest()
            };
            ordered(parallel::tabulate(map.height, row))
        });
        let fields = FieldHasher::default().field("color", color).field("intensity", intensity);
        fields.optional("map", map).unless("rotate", *rotate, 0.0).finish()
    }
}

impl Digestible for Light {
    fn digest(&self) -> Digest {
        let Self { kind, color, intensity, range, cast_shadows, beam, motion: _ } = self;
        let fields = FieldHasher::default().field("color", color).field("intensity", intensity);
        let fields = fields
            .optional("range", *range)
            .unless("cast_shadows", *cast_shadows, true)
            .optional("beam", beam.as_ref());
        match *kind {
            LightKind::Sun { direction, angle } => fields.field("sun", Direction(direction)).field("angle", angle),
            LightKind::Point { position, radius } => fields.field("point", position).field("radius", radius),
            LightKind::Spot { position, radius, direction, inner_angle, outer_angle } => fields
                .field("spot", position)
                .field("radius", radius)
                .field("direction", Direction(direction))
                .field("inner_angle", inner_angle)
                .field("outer_angle", outer_angle),
            LightKind::Rect { position, direction, up, size: [width, height] } => fields
                .field("rect", position)
                .field("direction", Direction(direction))
                .field("up", Direction(up))
                .field("width", width)
                .field("height", height),
        }
        .finish()
    }
}

impl Digestible for Beam {
    fn digest(&self) -> Digest {
        let Self { direction, up, ies, cookie } = self;
        let ies = ies.as_deref().map(|IesProfile { source: _, photometry, vertical, horizontal, candela }| {
            ordered([(*photometry as usize).digest(), vertical.digest(), horizontal.digest(), candela.digest()])
        });
        let cookie = cookie.as_ref().map(|bitmap| texels_digest(bitmap));
        let fields = FieldHasher::default().field("direction", Direction(*direction)).field("up", Direction(*up));
        fields.optional("ies", ies).optional("cookie", cookie).finish()
    }
}

impl Digestible for Color {
    fn digest(&self) -> Digest {
        match self {
            Self::Rgb(rgb) => FieldHasher::default().field("rgb", &rgb.to_array()[..]),
            Self::Spectrum(samples) => {
                let numbers: Vec<f32> = samples.iter().flat_map(|&(nm, value)| [nm, value]).collect();
                FieldHasher::default().field("spectrum", &numbers[..])
            }
            Self::BlackBody(kelvin) => FieldHasher::default().field("temperature", kelvin),
        }
        .finish()
    }
}

fn texels_digest(Bitmap { width, height: _, texels, precise }: &Bitmap) -> Digest {
    xxh3_128_with_seed(precise.as_ref().map_or(texels.as_flattened(), |precise| precise.bytes()), *width as u64)
}

fn texture_digest(texture: &Texture, texels: Digest) -> Digest {
    let Texture { bitmap: _, srgb, uv_set, transform, wrap, nearest, min_filter: _ } = texture;
    let [wrap_u, wrap_v] = wrap.map(|wrap| match wrap {
        Wrap::Repeat => "repeat",
        Wrap::Clamp => "clamp",
        Wrap::Mirror => "mirror",
    });
    FieldHasher::default()
        .field("texels", texels)
        .field("srgb", srgb)
        .field("uv_set", uv_set)
        .field("transform", &transform.to_cols_array()[..])
        .field("wrap_u", wrap_u)
        .field("wrap_v", wrap_v)
        .field("nearest", nearest)
        .finish()
}

/// Hashes each bitmap and density grid once, however many materials share it.
#[derive(Default)]
pub(super) struct MaterialHasher {
    /// The digest of one channel of a bitmap.
    channels: HashMap<(*const Bitmap, usize), Digest>,
    bitmaps: HashMap<*const Bitmap, Digest>,
    grids: HashMap<*const Density, Digest>,
}

impl MaterialHasher {
    pub fn material(&mut self, material: &Material) -> Digest {
        #[rustfmt::skip]
        let Material {
            name: _, color, alpha, alpha_cutoff, transmission, thin, ior, abbe, attenuation_color,
            attenuation_distance, scattering, anisotropy, density, diffuse_transmission, diffuse_transmission_color,
            roughness, metallic, specular, specular_color, emission, emission_strength, normal_map, thickness,
            double_sided,
        } = material;
        FieldHasher::default()
            .field("color", self.color_texture(color))
            .field("alpha", self.float_texture(alpha))
            .optional("alpha_cutoff", *alpha_cutoff)
            .field("transmission", self.float_texture(transmission))
            .field("thin", thin)
            .field("ior", ior)
            .optional("abbe", *abbe)
            .field("attenuation_color", attenuation_color)
            .field("attenuation_distance", attenuation_distance)
            .field("scattering", scattering)
            .field("anisotropy", anisotropy)
            .optional("density", density.as_ref().map(|grid| self.density(grid)))
            .field("diffuse_transmission", self.float_texture(diffuse_transmission))
            .optional(
                "diffuse_transmission_color",
                diffuse_transmission_color.as_ref().map(|it| self.color_texture(it)),
            )
            .field("roughness", self.float_texture(roughness))
            .field("metallic", self.float_texture(metallic))
            .field("specular", self.float_texture(specular))
            .field("specular_color", self.color_texture(specular_color))
            .field("emission", self.color_texture(emission))
            .field("emission_strength", emission_strength)
            .optional("normal_map", normal_map.as_ref().map(|(texture, _)| self.texture(texture)))
            .optional("normal_scale", normal_map.as_ref().map(|(_, scale)| scale))
            .optional("thickness", *thickness)
            .field("double_sided", double_sided)
            .finish()
    }

    fn color_texture(&mut self, ColorTexture { color, map }: &ColorTexture) -> Digest {
        FieldHasher::default().field("color", color).optional("map", map.as_ref().map(|map| self.texture(map))).finish()
    }

    fn float_texture(&mut self, FloatTexture { value, map }: &FloatTexture) -> Digest {
        FieldHasher::default()
            .field("value", value)
            .optional("map", map.as_ref().map(|(texture, _)| self.texture(texture)))
            .optional("channel", map.as_ref().map(|(_, channel)| channel))
            .finish()
    }

    /// A texture of which only `channel` is read.
    pub fn texture_channel(&mut self, texture: &Texture, channel: usize) -> Digest {
        let bitmap = &texture.bitmap;
        let texels = self.channels.entry((Arc::as_ptr(bitmap), channel)).or_insert_with(|| match bitmap.precise {
            Some(_) => texels_digest(bitmap),
            None => {
                let codes: Vec<u8> = bitmap.texels.iter().map(|texel| texel[channel]).collect();
                xxh3_128_with_seed(&codes, bitmap.width as u64)
            }
        });
        texture_digest(texture, *texels)
    }

    fn texture(&mut self, texture: &Texture) -> Digest {
        let texels = self.bitmaps.entry(Arc::as_ptr(&texture.bitmap)).or_insert_with(|| texels_digest(&texture.bitmap));
        texture_digest(texture, *texels)
    }

    fn density(&mut self, grid: &Arc<Density>) -> Digest {
        let Density { size: [width, height, depth], values, index } = &**grid;
        *self.grids.entry(Arc::as_ptr(grid)).or_insert_with(|| {
            if let Some(index) = index {
                let brick = |(first, brick): (glam::IVec3, Range<usize>)| {
                    FieldHasher::default()
                        .field("first", &first.as_vec3().to_array()[..])
                        .field("values", &values[brick])
                        .finish()
                };
                let size = FieldHasher::default().field("width", width).field("height", height).field("depth", depth);
                return size.field("bricks", ordered(parallel::map(index.bricks(), brick))).finish();
            }
            let area = width * height;
            let slices = parallel::tabulate(values.len() / area, |z| values[z * area..][..area].digest());
            FieldHasher::default().field("width", width).field("slices", ordered(slices)).finish()
        })
    }
}
