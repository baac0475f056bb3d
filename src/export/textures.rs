//! Packs maps into the channels in which glTF looks for them.

use super::glb::GlbBuilder;
use crate::error::Result;
use crate::images::{Bitmap, MinFilter, Texture, Wrap};
use crate::math::srgb_encode;
use crate::parallel;
use glam::{Affine2, Vec2};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::sync::Arc;

/// For R, G, B and A, the texture and channel to take it from. One with none is 1.
pub type ChannelSources<'a> = [Option<(&'a Texture, usize)>; 4];

/// Where one channel of an image comes from.
struct ChannelSource {
    /// Its transform is from the image's coordinates, not the mesh's.
    texture: Texture,
    channel: usize,
}

/// A bitmap's address, its channel, whether that is sRGB-encoded, and the bits of the transform to it.
type ChannelKey = (*const Bitmap, usize, bool, [u32; 6]);

#[derive(Default)]
pub struct TexturePacker {
    /// Each with whether its colours are sRGB-encoded.
    images: Vec<([Option<ChannelSource>; 4], bool)>,
    known_images: HashMap<([Option<ChannelKey>; 4], bool), usize>,
    known_textures: HashMap<(usize, Value), usize>,
}

impl TexturePacker {
    /// A material's reference to a texture of `channels`, with the first one's transform. Null if there are none.
    pub fn add(&mut self, glb: &mut GlbBuilder, channels: ChannelSources, srgb: bool, material: &str) -> Value {
        let Some(&(first, _)) = channels.iter().flatten().next() else { return Value::Null };
        let placement = |texture: &Texture| (texture.uv_set, texture.transform, texture.wrap);
        if channels.iter().flatten().any(|(texture, _)| placement(texture) != placement(first)) {
            glb.unsupported(
                "a colour and an alpha map with different UV mappings: they are baked into one tile",
                material,
            );
        }
        let image = self.image(channels.map(|channel| channel.map(|from| ChannelSource::new(from, first))), srgb);
        let index = *self.known_textures.entry((image, sampler(first))).or_insert_with(|| {
            let sampler = glb.push("samplers", sampler(first));
            glb.push("textures", json!({"source": image, "sampler": sampler}))
        });
        let mut reference = json!({"index": index, "texCoord": first.uv_set});
        if first.transform != Affine2::IDENTITY {
            let (scale, angle, offset) = first.transform.to_scale_angle_translation();
            let transform = json!({"offset": offset.to_array(), "rotation": -angle, "scale": scale.to_array()});
            glb.extend(&mut reference, "KHR_texture_transform", transform);
        }
        reference
    }

    fn image(&mut self, sources: [Option<ChannelSource>; 4], srgb: bool) -> usize {
        let key = sources.each_ref().map(|source| source.as_ref().map(ChannelSource::key));
        *self.known_images.entry((key, srgb)).or_insert_with(|| {
            self.images.push((sources, srgb));
            self.images.len() - 1
        })
    }

    /// Stores every image as a PNG.
    pub fn encode(self, glb: &mut GlbBuilder) -> Result<()> {
        let files = parallel::map(&self.images, |(sources, srgb)| pack(sources, *srgb).to_png());
        for png in files {
            let view = glb.view(png?, None);
            glb.push("images", json!({"bufferView": view, "mimeType": "image/png"}));
        }
        Ok(())
    }
}

fn sampler(texture: &Texture) -> Value {
    let [s, t] = texture.wrap.map(|wrap| match wrap {
        Wrap::Repeat => 10497,
        Wrap::Clamp => 33071,
        Wrap::Mirror => 33648,
    });
    let filter = if texture.nearest { MinFilter::NEAREST } else { MinFilter::LINEAR };
    let min_filter = texture.min_filter.unwrap_or(MinFilter::TRILINEAR);
    json!({"magFilter": filter.0, "minFilter": min_filter.0, "wrapS": s, "wrapT": t})
}

impl ChannelSource {
    /// For an image with the texture transform of `first`.
    fn new((texture, channel): (&Texture, usize), first: &Texture) -> Self {
        let relative = texture.transform * first.transform.inverse();
        let differs = texture.transform != first.transform && relative.is_finite();
        let transform = if differs { relative } else { Affine2::IDENTITY };
        Self { texture: Texture { transform, ..texture.clone() }, channel }
    }

    fn is_encoded(&self) -> bool {
        self.texture.srgb && self.channel < 3
    }

    fn key(&self) -> ChannelKey {
        let transform = self.texture.transform.to_cols_array().map(f32::to_bits);
        (Arc::as_ptr(&self.texture.bitmap), self.channel, self.is_encoded(), transform)
    }

    /// Its code for texel `index` of an image of `size`.
    fn code(&self, index: usize, size: [usize; 2], encoded: bool) -> u8 {
        let Texture { bitmap, transform, .. } = &self.texture;
        if [bitmap.width, bitmap.height] == size && *transform == Affine2::IDENTITY && self.is_encoded() == encoded {
            return bitmap.texels[index][self.channel];
        }
        let centre = Vec2::new((index % size[0]) as f32, (index / size[0]) as f32) + 0.5;
        let value = self.texture.sample_channel([centre / Vec2::new(size[0] as f32, size[1] as f32); 2], self.channel);
        (255.0 * if encoded { srgb_encode(value) } else { value } + 0.5) as u8
    }
}

/// An image with the highest resolution among `sources`.
fn pack(sources: &[Option<ChannelSource>; 4], srgb: bool) -> Bitmap {
    let bitmaps = sources.iter().flatten().map(|source| &source.texture.bitmap);
    let size = bitmaps.fold([1, 1], |[width, height], bitmap| [bitmap.width.max(width), bitmap.height.max(height)]);
    let code = |index, channel: usize| {
        sources[channel].as_ref().map_or(u8::MAX, |source| source.code(index, size, srgb && channel < 3))
    };
    let texels = parallel::tabulate(size[0] * size[1], |index| [0, 1, 2, 3].map(|channel| code(index, channel)));
    Bitmap::new(size[0], size[1], texels)
}
