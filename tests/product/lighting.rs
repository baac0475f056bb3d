//! The light under which `figure` and `compare` show each shadow, and the picture of the whole scene.

use crate::compare::{HALF, command, sheet};
use crate::sandbox::{FLOOR, NOON, Sandbox, assert_near};
use base64::prelude::{BASE64_STANDARD, Engine};
use image::RgbImage;

/// The images that an SVG embeds, in the order of the page.
pub fn embedded(sandbox: &Sandbox, name: &str) -> Vec<RgbImage> {
    let svg = sandbox.text(name);
    let data = svg.split("base64,").skip(1).map(|rest| BASE64_STANDARD.decode(rest.split('"').next().unwrap()));
    data.map(|png| image::load_from_memory(&png.unwrap()).unwrap().into_rgb8()).collect()
}

/// The mean linear colour of an sRGB image.
pub fn mean(image: &RgbImage) -> [f32; 3] {
    let linear = |code: f32| if code < 0.04045 { code / 12.92 } else { ((code + 0.055) / 1.055).powf(2.4) };
    let sum = |channel: usize| image.pixels().map(|pixel| linear(f32::from(pixel[channel]) / 255.0)).sum::<f32>();
    [0, 1, 2].map(|channel| sum(channel) / image.pixels().len() as f32)
}

/// The middle of the floor under a black veil of coverage 0.5, lit by a sun and a sky that each give it 0.5 in the open.
pub fn veiled() -> String {
    let scene = sheet(HALF).replace("ortho_height = 4", "ortho_height = 0.1\nexposure = -1");
    scene + "[sky]\ncolor = 1\nintensity = 1\n"
}

/// The veil's form factor is (4 / π) (1 / √2) atan(1 / √2) = 0.5541, so it takes half of that from the sky.
pub const VEILED_SKY: f32 = 0.5 * (1.0 - 0.5 * 0.5541);

#[test]
fn every_panel_has_the_same_occluded_sky() {
    let sandbox = Sandbox::new();
    sandbox.write("scene.toml", veiled());
    sandbox.ok(&command("figure", "--spp 32 --method opaque --method none --show beauty -o a.svg"));
    sandbox.ok(&command("compare", "--spp 32 --method opaque --method none -o out"));
    let report = |stem| image::open(sandbox.path(&format!("out/{stem}.beauty.png"))).unwrap().into_rgb8();
    for panels in [embedded(&sandbox, "a.svg"), ["reference", "01-opaque", "02-none"].map(report).to_vec()] {
        assert_eq!(panels.len(), 3);
        for (panel, sun) in panels.iter().zip([0.25, 0.0, 0.5]) {
            assert_near(mean(panel), [sun + VEILED_SKY; 3], 0.01);
        }
    }
}

#[test]
fn bounce_light_is_that_of_an_integrating_sphere() {
    // A lamp of intensity π at the centre of a sphere of radius 1 and albedo ρ gives ρ directly, and ρ / (1 − ρ) in all.
    let sandbox = Sandbox::new();
    sandbox.write(
        "scene.toml",
        "format = 1\ncamera = { position = [0, 0, 0.2], look_at = [0, 0, 1], size = [16, 16] }\n\
         material.wall = { color = 0.4 }\nobject = [{ shape = 'sphere', scale = 2, material = 'wall' }]\n\
         light = [{ type = 'point', position = [0, 0, 0], intensity = 3.14159265 }]",
    );
    sandbox.ok(&command("figure", "--spp 32 --method none --show beauty -o a.svg"));
    assert_near(mean(&embedded(&sandbox, "a.svg")[0]), [0.4 / 0.6; 3], 0.015);
}

#[test]
fn light_that_a_caster_scatters_shows_only_under_the_true_shadow() {
    let sandbox = Sandbox::new();
    let scene = sheet("color = 1\ndiffuse_transmission = 1").replace("ortho_height = 4", "ortho_height = 0.1");
    sandbox.write("scene.toml", scene);
    sandbox.ok(&command("figure", "--spp 32 --method opaque --show beauty -o a.svg"));
    let panels = embedded(&sandbox, "a.svg");
    assert_near(mean(&panels[0]), [0.5541; 3], 0.015);
    assert_eq!(mean(&panels[1]), [0.0; 3]);
}

#[test]
fn the_scenes_picture_has_a_size_and_budget_of_its_own() {
    let sandbox = Sandbox::new();
    sandbox.write("scene.toml", veiled());
    let scores = |flags: &str| sandbox.ok(&command("figure", &format!("--spp 1 --method none {flags}"))).stdout;
    assert_eq!(scores("--show shadow --scene-size 48x20 --scene-spp 256 -o a.svg"), scores("-o a.md"));
    let images = embedded(&sandbox, "a.svg");
    assert_eq!([images[0].dimensions(), images[1].dimensions()], [(48, 20), (16, 16)]);
    // 0.25 + 0.361 is the code 205. One sample would give the sky whole or halved.
    assert!(images[0].pixels().all(|pixel| pixel[1].abs_diff(205) <= 6), "{:?}", images[0]);
}

#[test]
fn a_given_picture_is_tone_mapped_only_if_it_is_linear() {
    let sandbox = Sandbox::new();
    sandbox.render(&format!("{FLOOR}{NOON}"), "--spp 16");
    RgbImage::from_pixel(3, 2, [10, 120, 250].into()).save(sandbox.path("shot.png")).unwrap();
    let figure = "--spp 1 --method none --show shadow --beauty-tone-map reinhard --beauty-exposure 2 -o a.svg";
    sandbox.ok(&command("figure", &format!("{figure} --scene-image out.exr")));
    let images = embedded(&sandbox, "a.svg");
    assert_near(mean(&images[0]), [4.0 / 5.0; 3], 0.01);
    assert_near(mean(&images[1]), [0.5; 3], 0.01);
    sandbox.ok(&command("figure", &format!("{figure} --scene-image shot.png")));
    assert_eq!(embedded(&sandbox, "a.svg")[0][(1, 1)].0, [10, 120, 250]);
    sandbox.refuses(&command("figure", "--scene-image shot.png -o shot.png"), &["not replaced"]);
    sandbox.refuses(&command("figure", "--scene-image absent.png -o b.png"), &["absent.png"]);
}
