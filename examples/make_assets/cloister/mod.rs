//! The cloister: a kit of parts, instanced round a garden. North is −Z, and the fountain is at the origin.

mod arch;
mod column;
mod fountain;
mod garden;
mod glazing;
mod glb;
mod lantern;
mod material;
mod mesh;
mod model;
mod noise;
mod paving;
mod roof;

mod sprigs;
mod terrace;
mod textures;
mod tracery;
mod trees;
mod vault;
mod walks;
mod wall;
mod wisteria;

use image::DynamicImage;
use image::codecs::jpeg::JpegEncoder;
use model::Model;
use std::error::Error;
use std::fs::File;
use std::path::Path;

/// The side of the square grid on which the piers stand.
const BAY: f32 = 3.4;
/// From the fountain to the middle of an arcade, and of an outer wall.
const ARCADE: f32 = 2.5 * BAY;
const OUTER_WALL: f32 = ARCADE + BAY;
/// Half of a wall's thickness.
const HALF_WALL: f32 = 0.25;
const WALL_HEIGHT: f32 = 4.9;

pub fn write(folder: &Path) -> Result<(), Box<dyn Error>> {
    std::fs::create_dir_all(folder)?;
    let mut model = Model::default();
    for build in [walks::build, roof::build, paving::build, fountain::build, terrace::build] {
        build(&mut model);
    }
    for plant in [garden::plant, trees::plant, wisteria::plant] {
        plant(&mut model);
    }
    std::fs::write(folder.join("cloister.glb"), glb::encode(&model))?;
    std::fs::write(folder.join("lantern.glb"), glb::encode(&lantern::model()))?;
    // Noise is several times smaller as JPEG. What casts a shadow stays exact, as PNG.
    for (name, texture) in textures::opaque() {
        let file = File::create(folder.join(name).with_extension("jpg"))?;
        DynamicImage::from(texture).to_rgb8().write_with_encoder(JpegEncoder::new_with_quality(file, 80))?;
    }
    for (name, texture) in
        sprigs::all().into_iter().chain([("glazing", glazing::paint()), ("canvas", textures::canvas())])
    {
        crate::write_png(&folder.join(name), &texture)?;
    }
    Ok(())
}
