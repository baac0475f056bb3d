//! Makes the meshes and textures in `scenes/assets/`: `cargo run --release --example make_assets`.

mod cloister;
mod glassware;
mod mesh;
mod pool;
mod props;
mod tree;
mod window;

use glam::Vec2;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{Rgba, RgbaImage};
use std::error::Error;
use std::path::Path;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("scenes/assets");
    let (wood, leaves) = tree::grow();
    let meshes = [
        ("wall", window::wall()),
        ("wood", wood),
        ("leaves", leaves),
        ("tumbler", glassware::tumbler()),
        ("drink", glassware::drink()),
        ("ice", glassware::ice()),
        ("goblet", glassware::goblet()),
        ("wine", glassware::wine()),
        ("water", pool::water()),
        ("disc", props::disc()),
        ("rim", props::torus(0.012)),
        ("ring", props::torus(0.17)),
        ("prism", props::prism()),
        ("paving", props::paving()),
    ];
    for (name, mesh) in meshes {
        std::fs::write(folder.join(name).with_extension("glb"), mesh.glb())?;
    }
    let textures = [
        ("glass", window::glass()),
        ("leading", window::leading()),
        ("sprig", tree::sprig()),
        ("tiles", props::tiles()),
    ];
    for (name, texture) in textures {
        write_png(&folder.join(name), &texture)?;
    }
    cloister::write(&folder.join("cloister"))
}

fn write_png(stem: &Path, texture: &RgbaImage) -> Result<(), Box<dyn Error>> {
    let file = std::fs::File::create(stem.with_extension("png"))?;
    Ok(texture.write_with_encoder(PngEncoder::new_with_quality(file, CompressionType::Best, FilterType::Adaptive))?)
}

/// A number from 0 to 1 that depends only on `key` (SplitMix64's mixer).
fn random(key: u64) -> f32 {
    let mut bits = key.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    (bits >> 40) as f32 / (1 << 24) as f32
}

/// A texture from its sRGB colour and alpha at each point, which runs from (0, 0) at the bottom left to (1, 1).
fn paint(width: u32, height: u32, color: impl Fn(Vec2) -> [f32; 4]) -> RgbaImage {
    RgbaImage::from_fn(width, height, |x, y| {
        let point = Vec2::new((x as f32 + 0.5) / width as f32, 1.0 - (y as f32 + 0.5) / height as f32);
        Rgba(color(point).map(|channel| (channel * 255.0).round() as u8))
    })
}
