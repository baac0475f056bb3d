//! Version 1 of the scene hash, which release 0.1.0 stored. It is frozen: what goes in, and in which order, must not
//! change. It depends on vertex numbering and object order, so it needs the importers' revision 1.
//!
//! Structs are destructured without `..`. A field that is added later is never hashed: if it is not at its default,
//! [`scene_hash`] must return `None`, since that release cannot have rendered such a scene.

use crate::camera::{Camera, Lens};
use crate::geometry::Mesh;
use crate::images::{Bitmap, Texture, Wrap};
use crate::light::{Light, LightKind, Sky};
use crate::material::{ColorTexture, Density, FloatTexture, Material};
use crate::parallel;
use crate::scene::{Object, Scene, Shape};
use crate::spectrum::Color;
use glam::{DVec3, Vec2, Vec3, Vec4};
use sha2::{Digest, Sha256};
use std::collections::HashMap;
use std::sync::Arc;

/// 32 hexadecimal digits, if version 1 can express the scene.
pub fn scene_hash(scene: &Scene) -> Option<String> {
    let description = scene.description();
    let mut hasher = V1Hasher::default();
    hasher.camera(scene.camera());
    hasher.optional(description.sky.as_ref(), V1Hasher::sky);
    hasher.count(scene.lights().len());
    scene.lights().iter().try_for_each(|light| hasher.light(light))?;
    for object in &description.objects {
        hasher.object(object, &description.materials[object.material]);
    }
    Some(hasher.state.finalize()[..16].iter().map(|byte| format!("{byte:02x}")).collect())
}

#[derive(Default)]
struct V1Hasher {
    state: Sha256,
    /// The digests of shared parts, by address, so that instances cost nothing.
    shared: HashMap<usize, [u8; 32]>,
}

impl V1Hasher {
    fn count(&mut self, count: usize) {
        self.state.update((count as u64).to_le_bytes());
    }

    fn flags<const N: usize>(&mut self, flags: [bool; N]) {
        self.state.update(flags.map(u8::from));
    }

    fn words(&mut self, words: impl IntoIterator<Item = u32>) {
        let bytes: Vec<[u8; 4]> = words.into_iter().map(u32::to_le_bytes).collect();
        self.state.update(bytes.as_flattened());
        self.count(bytes.len());
    }

    /// A long list is hashed in blocks, side by side.
    fn list<T: Sync>(&mut self, items: &[T], add: impl Fn(&mut Self, &[T]) + Sync) {
        const BLOCK: usize = 1 << 15;
        if items.len() <= BLOCK {
            return add(self, items);
        }
        let digests = parallel::map(items.chunks(BLOCK), |block| {
            let mut hasher = Self::default();
            add(&mut hasher, block);
            hasher.state.finalize()
        });
        digests.iter().for_each(|digest| self.state.update(digest));
        self.count(items.len());
    }

    /// Adding zero makes −0 and 0 one number.
    fn exact(&mut self, values: impl IntoIterator<Item = f32>) {
        self.words(values.into_iter().map(|value| (value + 0.0).to_bits()));
    }

    /// The last bits are rounded off, since powers and sines differ there between platforms.
    fn singles(&mut self, values: impl IntoIterator<Item = f32>) {
        self.words(values.into_iter().map(|value| (value + 0.0).to_bits().wrapping_add(1 << 7) >> 8));
    }

    /// Rounded likewise.
    fn doubles(&mut self, values: impl IntoIterator<Item = f64>) {
        for value in values {
            self.state.update(((value + 0.0).to_bits().wrapping_add(1 << 19) >> 20).to_le_bytes());
        }
    }

    fn tagged(&mut self, tag: &str, vectors: &[DVec3], numbers: &[f64]) {
        self.state.update(tag);
        self.doubles(vectors.iter().flat_map(DVec3::to_array).chain(numbers.iter().copied()));
    }

    fn optional<T>(&mut self, part: Option<T>, add: impl FnOnce(&mut Self, T)) {
        self.flags([part.is_some()]);
        if let Some(part) = part {
            add(self, part);
        }
    }

    fn once<T>(&mut self, part: &T, add: impl FnOnce(&mut Self, &T)) {
        let address = std::ptr::from_ref(part).addr();
        if !self.shared.contains_key(&address) {
            let outer = std::mem::take(&mut self.state);
            add(self, part);
            self.shared.insert(address, std::mem::replace(&mut self.state, outer).finalize().into());
        }
        self.state.update(self.shared[&address]);
    }

    fn camera(&mut self, &Camera { position, look_at, up, lens, size, exposure: _ }: &Camera) {
        match lens {
            Lens::Perspective { fov } => self.tagged("perspective", &[position, look_at, up], &[fov]),
            Lens::Orthographic { height } => self.tagged("orthographic", &[position, look_at, up], &[height]),
        }
        size.into_iter().for_each(|side| self.count(side));
    }

    fn sky(&mut self, Sky { color, intensity, map, rotate }: &Sky) {
        self.color(color);
        self.singles([*intensity, *rotate]);
        self.optional(map.as_ref(), |hasher, map| {
            hasher.count(map.width);
            hasher.list(&map.rgb, |hasher, part| hasher.singles(part.iter().flat_map(Vec3::to_array)));
        });
    }

    fn light(&mut self, Light { kind, color, intensity, range, cast_shadows, beam, motion: _ }: &Light) -> Option<()> {
        (range.is_none() && *cast_shadows && beam.is_none()).then_some(())?;
        match *kind {
            LightKind::Sun { direction, angle } => self.tagged("sun", &[direction], &[angle]),
            LightKind::Point { position, radius } => self.tagged("point", &[position], &[radius]),
            LightKind::Spot { position, radius, direction, inner_angle, outer_angle } => {
                self.tagged("spot", &[position, direction], &[radius, inner_angle, outer_angle]);
            }
            LightKind::Rect { position, direction, up, size } => self.tagged("rect", &[position, direction, up], &size),
        }
        self.color(color);
        self.singles([*intensity]);
        Some(())
    }

    fn object(&mut self, object: &Object, material: &Material) {
        let Object {
            name: _,
            shape,
            material: _,
            transform,
            priority,
            cast_shadows,
            camera_visible,
            has_single_sided_faces: _,
            motion: _,
        } = object;
        match shape {
            Shape::Mesh(mesh) => self.once(&**mesh, Self::mesh),
            Shape::Sphere => self.state.update("sphere"),
        }
        self.once(material, Self::material);
        self.doubles(transform.to_cols_array());
        self.state.update(priority.to_le_bytes());
        self.flags([*cast_shadows, *camera_visible]);
    }

    fn mesh(&mut self, Mesh { positions, triangles, normals, uvs, colors }: &Mesh) {
        self.list(triangles, |hasher, part| hasher.words(part.as_flattened().iter().copied()));
        self.list(positions, |hasher, part| hasher.exact(part.iter().flat_map(Vec3::to_array)));
        self.list(normals, |hasher, part| hasher.singles(part.iter().flat_map(Vec3::to_array)));
        uvs.iter().for_each(|set| self.list(set, |hasher, part| hasher.exact(part.iter().flat_map(Vec2::to_array))));
        self.list(colors, |hasher, part| hasher.singles(part.iter().flat_map(Vec4::to_array)));
    }

    fn material(&mut self, material: &Material) {
        #[rustfmt::skip]
        let Material {
            name: _, color, alpha, alpha_cutoff, transmission, thin, ior, abbe, attenuation_color,
            attenuation_distance, scattering, anisotropy, density, diffuse_transmission, diffuse_transmission_color,
            roughness, metallic, specular, specular_color, emission, emission_strength, normal_map, thickness,
            double_sided,
        } = material;
        [color, specular_color, emission].into_iter().for_each(|texture| self.color_texture(texture));
        [alpha, transmission, diffuse_transmission, roughness, metallic, specular]
            .into_iter()
            .for_each(|f| self.float_texture(f));
        [attenuation_color, scattering].into_iter().for_each(|color| self.color(color));
        [alpha_cutoff, abbe, thickness].into_iter().for_each(|value| self.singles(*value));
        self.singles([*ior, *attenuation_distance, *anisotropy, *emission_strength]);
        self.flags([*thin, *double_sided]);
        self.optional(diffuse_transmission_color.as_ref(), Self::color_texture);
        self.optional(density.as_ref(), Self::density);
        self.optional(normal_map.as_ref(), |hasher, (texture, scale)| {
            hasher.texture(texture);
            hasher.singles([*scale]);
        });
    }

    fn density(&mut self, density: &Arc<Density>) {
        self.once(&**density, |hasher, Density { size, values, index: _ }| {
            size.iter().for_each(|&cells| hasher.count(cells));
            hasher.list(values, |hasher, part| hasher.singles(part.iter().copied()));
        });
    }

    fn color_texture(&mut self, ColorTexture { color, map }: &ColorTexture) {
        self.color(color);
        self.optional(map.as_ref(), Self::texture);
    }

    fn float_texture(&mut self, FloatTexture { value, map }: &FloatTexture) {
        self.singles([*value]);
        self.optional(map.as_ref(), |hasher, (texture, channel)| {
            hasher.texture(texture);
            hasher.count(*channel);
        });
    }

    /// The three forms cannot be confused: they hold 3, an even number, and 1 value.
    fn color(&mut self, color: &Color) {
        match color {
            Color::Rgb(rgb) => self.singles(rgb.to_array()),
            Color::Spectrum(samples) => self.singles(samples.iter().flat_map(|&(nm, value)| [nm, value])),
            Color::BlackBody(kelvin) => self.singles([*kelvin]),
        }
    }

    fn texture(&mut self, Texture { bitmap, srgb, uv_set, transform, wrap, nearest, min_filter: _ }: &Texture) {
        self.once(&**bitmap, |hasher, Bitmap { width, height: _, texels, precise }| {
            precise.iter().for_each(|precise| hasher.state.update(precise.bytes()));
            hasher.count(*width);
            hasher.list(texels, |hasher, part| hasher.state.update(part.as_flattened()));
        });
        self.count(*uv_set);
        self.singles(transform.to_cols_array());
        self.flags([*srgb, *nearest]);
        wrap.iter().for_each(|&wrap| self.flags([wrap == Wrap::Clamp, wrap == Wrap::Mirror]));
    }
}
