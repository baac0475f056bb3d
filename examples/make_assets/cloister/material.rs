//! The materials, and their glTF.

use serde_json::{Value, json};

#[derive(PartialEq)]
pub struct Material {
    pub name: &'static str,
    color: [f32; 3],
    texture: Option<&'static str>,

    /// The metres that one copy of the texture covers.
    pub tile: f32,
    kind: Kind,
}

#[derive(PartialEq)]
enum Kind {
    Matte,
    /// Alpha-tested, and lit from behind.
    Foliage,
    /// Alpha-tested, and too dense for much light to come through.
    Undergrowth,
    /// An open weave, whose threads are lit from behind.
    Cloth,
    Glass,
    /// Its glow is emitted, since light scattered so near a flame would be found only as fireflies.
    LanternGlass,
    Water,
}

const fn plain(name: &'static str, color: [f32; 3], kind: Kind) -> Material {
    Material { name, color, texture: None, tile: 1.0, kind }
}

const fn matte(name: &'static str, color: [f32; 3], texture: &'static str, tile: f32) -> Material {
    Material { texture: Some(texture), tile, ..plain(name, color, Kind::Matte) }
}

const fn sheet(name: &'static str, texture: &'static str, kind: Kind) -> Material {
    Material { texture: Some(texture), ..plain(name, [1.0; 3], kind) }
}

pub const ASHLAR: Material = matte("ashlar", [1.0; 3], "ashlar.jpg", super::BAY);
pub const VOUSSOIRS: Material = matte("voussoirs", [1.0; 3], "voussoirs.jpg", 2.0);
pub const LIMESTONE: Material = matte("limestone", [1.0, 0.92, 0.78], "stone.jpg", 1.2);
pub const FLAGSTONE: Material = matte("flagstone", [0.98, 0.93, 0.85], "stone.jpg", 1.6);
pub const TERRACOTTA: Material = matte("terracotta", [0.72, 0.27, 0.13], "stone.jpg", 0.8);
pub const TURF: Material = matte("turf", [0.13, 0.2, 0.05], "stone.jpg", 0.5);
pub const MOSAIC: Material = matte("mosaic", [1.0; 3], "mosaic.jpg", 0.8);
pub const OAK: Material = matte("oak", [0.62, 0.38, 0.2], "grain.jpg", 0.7);
pub const BARK: Material = matte("bark", [0.3, 0.24, 0.18], "grain.jpg", 0.5);
pub const IRON: Material = plain("iron", [0.035, 0.03, 0.028], Kind::Matte);
pub const PAINT: Material = plain("paint", [1.0; 3], Kind::Matte);
pub const MAPLE: Material = sheet("maple", "maple.png", Kind::Foliage);
pub const LEAVES: Material = sheet("leaves", "leaves.png", Kind::Foliage);
pub const EVERGREEN: Material = sheet("evergreen", "leaves.png", Kind::Undergrowth);
pub const RACEME: Material = sheet("wisteria", "raceme.png", Kind::Foliage);
pub const GRASS: Material = sheet("grass", "grass.png", Kind::Undergrowth);
pub const LAVENDER: Material = sheet("lavender", "lavender.png", Kind::Undergrowth);
pub const BLOSSOM: Material = sheet("blossom", "blossom.png", Kind::Undergrowth);
pub const CANVAS: Material = Material { tile: 0.6, ..sheet("canvas", "canvas.png", Kind::Cloth) };
pub const STAINED_GLASS: Material = sheet("stained glass", "glazing.png", Kind::Glass);
pub const AMBER_GLASS: Material = plain("amber glass", [1.0, 0.8, 0.5], Kind::LanternGlass);
pub const RUBY_GLASS: Material = plain("ruby glass", [0.95, 0.3, 0.14], Kind::LanternGlass);
pub const TEAL_GLASS: Material = plain("teal glass", [0.12, 0.6, 0.8], Kind::LanternGlass);
pub const WATER: Material = plain("water", [1.0; 3], Kind::Water);

pub const EXTENSIONS: [&str; 6] = [
    "KHR_materials_diffuse_transmission",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_volume",
];

impl Material {
    pub fn is_textured(&self) -> bool {
        self.texture.is_some()
    }

    /// Whether its texture is shown once, so that opposite edges must not bleed into each other.
    pub fn is_clamped(&self) -> bool {
        matches!(self.kind, Kind::Foliage | Kind::Undergrowth | Kind::Glass)
    }

    /// `texture` gives the index of the texture that reads a file.
    pub fn json(&self, mut texture: impl FnMut(&'static str) -> usize) -> Value {
        let [red, green, blue] = self.color;
        let mut material = json!({
            "name": self.name,
            "doubleSided": true,
            "pbrMetallicRoughness": { "baseColorFactor": [red, green, blue, 1], "metallicFactor": 0 },

        });
        let mut backlit = json!({ "diffuseTransmissionColorFactor": self.color });
        if let Some(file) = self.texture {
            material["pbrMetallicRoughness"]["baseColorTexture"] = json!({ "index": texture(file) });
            backlit["diffuseTransmissionColorTexture"] = json!({ "index": texture(file) });
        }

        let (alpha_mode, diffuse_transmission, transmission) = match self.kind {
            Kind::Matte => ("OPAQUE", 0.0, 0.0),
            Kind::Foliage => ("MASK", 0.35, 0.0),
            Kind::Undergrowth => ("MASK", 0.0, 0.0),
            Kind::Cloth => ("BLEND", 0.5, 0.0),
            Kind::Glass | Kind::LanternGlass | Kind::Water => ("OPAQUE", 0.0, 1.0),
        };
        material["alphaMode"] = json!(alpha_mode);
        if diffuse_transmission > 0.0 {
            backlit["diffuseTransmissionFactor"] = json!(diffuse_transmission);
            material["extensions"]["KHR_materials_diffuse_transmission"] = backlit;
        }
        if transmission > 0.0 {
            material["pbrMetallicRoughness"]["roughnessFactor"] = json!(0);
            material["extensions"]["KHR_materials_transmission"] = json!({ "transmissionFactor": transmission });
            // Panes mirror nothing: the glints of so many would be most of the noise.
            let ior = if self.kind == Kind::Water { 1.333 } else { 1.0 };
            material["extensions"]["KHR_materials_ior"] = json!({ "ior": ior });
        } else {
            material["extensions"]["KHR_materials_specular"] = json!({ "specularFactor": 0 });
        }

        if self.kind == Kind::LanternGlass {
            material["emissiveFactor"] = json!([red, 0.62 * green, 0.3 * blue]);
            material["extensions"]["KHR_materials_emissive_strength"] = json!({ "emissiveStrength": 2.5 });
        }
        if self.kind == Kind::Water {
            material["extensions"]["KHR_materials_volume"] =
                json!({ "thicknessFactor": 0.45, "attenuationColor": [0.4, 0.82, 0.85], "attenuationDistance": 1 });
        }
        material
    }
}
