//! `export`, and the way back through the importer.

use super::model::{Model, SHEET, SQUARE, assert_geometry, image};
use crate::sandbox::{Exr, FLOOR, NOON, Sandbox, assert_near, shipped};
use serde_json::{Value, json};

/// Everything that glTF or the extras can hold, under one light of each kind.
const EVERYTHING: &str = r#"format = 1
camera = { position = [1, 5, 6], look_at = [0, 0.3, 0], up = [0.2, 1, 0], fov = 45, size = [32, 20] }
sky = { color = [0.5, 0.7, 1], intensity = 0.2 }
light = [
    { type = "sun", direction = [0.3, -1, 0.4], angle = 4, intensity = 2, color = [1, 0.9, 0.7] },
    { type = "point", position = [-2, 4, 0], radius = 0.2, intensity = 9 },
    { type = "spot", position = [2, 4, -1], direction = [-0.3, -1, 0], inner_angle = 15, outer_angle = 35, intensity = 20 },
    { type = "rect", position = [0, 4, -2], direction = [0, -1, 0.3], up = [1, 0, 0], size = [0.5, 2], intensity = 8 },
]
object = [
    { shape = "quad", material = "floor", scale = 12 },
    { shape = "quad", material = "leaf", scale = 1.5, rotate = [20, 30, 0], position = [-2, 1, 0] },
    { shape = "quad", material = "pane", scale = [-1.5, 1, 1], rotate = [0, 10, 15], position = [0, 1.5, -1] },
    { shape = "quad", material = "veil", position = [0, 1, 1.5], camera_visible = false },
    { shape = "box", material = "gem", scale = [1, 0.5, 1], position = [2, 1, 0] },
    { shape = "box", material = "metal", scale = 0.6, position = [-1, 0.4, 2], cast_shadows = false },
]
[material]
floor = { color = [0.7, 0.6, 0.5], specular = 0.5, roughness = 0.4 }
leaf = { color = [0.3, 0.8, 0.2], texture = "leaf.png", alpha_cutoff = 0.4, diffuse_transmission = 0.3 }
pane = { color = [0.9, 0.3, 0.2], transmission = 0.9, ior = 1.3 }
veil = { alpha = 0.3, texture = "leaf.png" }
gem = { transmission = 1, thin = false, abbe = 40, attenuation_color = [0.2, 0.5, 0.9], attenuation_distance = 0.7 }
metal = { color = [0.9, 0.7, 0.3], metallic = 1, roughness = 0.3, emission = [2, 0.5, 0.1] }
"#;

fn exported(sandbox: &Sandbox, scene: &str) -> (Value, String) {
    sandbox.write("scene.toml", scene);
    let run = sandbox.ok(&["export", "scene.toml", "-o", "out.glb"]);
    let bytes = std::fs::read(sandbox.path("out.glb")).unwrap();
    // An independent reader, which checks every index and required key.
    gltf::Gltf::from_slice(&bytes).unwrap();
    (serde_json::from_slice(&gltf::Glb::from_slice(&bytes).unwrap().json).unwrap(), run.stderr)
}

/// With the same seed the paths are the same, but for a few that rounding sends another way.
#[track_caller]
fn assert_same_images(sandbox: &Sandbox) {
    for pass in ["shadow", "beauty"] {
        let [before, after] = ["scene.toml", "out.glb"].map(|file| {
            sandbox.ok(&["render", file, "-o", "out.exr", "--pass", pass, "--spp", "16"]);
            Exr::read(&sandbox.path("out.exr"))
        });
        assert_eq!((before.width, before.height), (after.width, after.height));
        for channel in ["R", "G", "B"] {
            let (before, after) = (&before.channels[channel], &after.channels[channel]);
            let gap = before.iter().zip(after).map(|(a, b)| (a - b).abs()).sum::<f32>() / before.len() as f32;
            assert!(gap < 1e-3 && before.iter().any(|value| (value - before[0]).abs() > 0.1), "{pass}: {gap}");
        }
    }
}

fn with_leaf() -> Sandbox {
    let sandbox = Sandbox::new();
    let texels = [[255, 200, 0, 255], [0, 90, 0, 0], [30, 255, 90, 130], [255; 4]];
    sandbox.write("leaf.png", image(2, &texels, image::ImageFormat::Png));
    sandbox
}

#[test]
fn a_scene_renders_the_same_after_the_round_trip() {
    let sandbox = with_leaf();
    exported(&sandbox, EVERYTHING);
    assert_same_images(&sandbox);
}

#[test]
fn a_sheared_model_with_placed_textures_renders_the_same_after_the_round_trip() {
    let placed = json!({"KHR_texture_transform": {"offset": [0.1, 0.3], "rotation": 0.4, "scale": [2, -1]}});
    let glass = json!({"transmissionFactor": 1, "transmissionTexture": {"index": 0, "texCoord": 1}});
    let mut model = Model::sheet(json!({
        "alphaMode": "BLEND",
        "pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0, "baseColorTexture": {"index": 0, "extensions": placed}},
        "extensions": {"KHR_materials_transmission": glass},
    }));
    model.attribute("TEXCOORD_1", &[[0.0, 0.0], [0.0, 3.0], [3.0, 3.0], [3.0, 0.0]]);
    model.attribute("COLOR_0", &[[1.0; 4], [1.0, 0.2, 0.2, 1.0], [1.0, 1.0, 1.0, 0.2], [1.0; 4]]);
    let model = model.textured(2, &[[255, 0, 0, 255], [90, 255, 0, 40], [0, 0, 255, 200], [255; 4]]);
    let sandbox =
        model.with("samplers/0/wrapT", json!(33648)).with("nodes/0/rotation", json!([0, 0.6, 0, 0.8])).saved();
    exported(
        &sandbox,
        &format!("{FLOOR}{NOON}[sky]\nintensity = 0.1\n[[object]]\nmesh = \"model.glb\"\nscale = [1, 1, 0.4]\n"),
    );
    assert_same_images(&sandbox);
}

#[test]
fn instances_share_their_mesh_and_images_are_stored_once() {
    let (file, _) = exported(&with_leaf(), EVERYTHING);
    assert_eq!(file["images"].as_array().unwrap().len(), 2, "the leaf with its alpha, and without");

    let nodes: Vec<_> = (0..50).map(|height| json!({"mesh": 0, "translation": [0, height, 0]})).collect();
    let model = Model::mesh(&SHEET, &SQUARE).with("nodes", json!(nodes)).with("scenes/0/nodes", (0..50).collect());
    let sandbox = model.saved();
    let (file, _) = exported(&sandbox, &format!("{FLOOR}{NOON}[[object]]\nmesh = \"model.glb\"\n"));
    assert_eq!(file["meshes"].as_array().unwrap().len(), 2);
    assert_geometry(&sandbox, "out.glb", 102, [[-6.0, 0.0, -6.0], [6.0, 50.0, 6.0]]);
}

#[test]
fn what_gltf_cannot_hold_is_said_by_name() {
    let smoke = "[material.smoke]\ntransmission = 1\nthin = false\nior = 1\nscattering = 2\n";
    let gel = "[material.gel]\ntransmission = 1\ncolor = { spectrum = [[400, 0.1], [700, 0.9]] }\n";
    let objects =
        "[[object]]\nshape = \"sphere\"\nmaterial = \"smoke\"\n[[object]]\nshape = \"quad\"\nmaterial = \"gel\"\n";
    let (_, said) = exported(&Sandbox::new(), &format!("{FLOOR}{NOON}{smoke}{gel}{objects}"));
    for (what, name) in [("spectra", "`gel`"), ("scattering", "`smoke`"), ("true spheres", "")] {
        assert!(
            said.lines().any(|line| line.contains(&format!("cannot hold {what}")) && line.contains(name)),
            "{said}"
        );
    }
    assert!(!exported(&Sandbox::new(), &format!("{FLOOR}{NOON}")).1.contains("cannot hold"));
}

#[test]
fn a_bare_model_is_exported_auto_framed_and_never_over_itself() {
    let sandbox = Model::mesh(&SHEET, &SQUARE).saved();
    sandbox.ok(&["export", "model.glb", "-o", "framed.glb"]);
    let info = sandbox.ok(&["info", "framed.glb", "--json"]).json();
    assert!(info["triangles"].as_u64() > Some(2) && info["lights"] == 1, "{info}");
    sandbox.refuses(&["export", "model.glb", "-o", "./model.glb"], &["not replaced"]);
    sandbox.refuses(&["export", "model.glb", "-o", "model.gltf"], &[".glb"]);
}

/// The file is a floor, a hard sun, a veil of alpha 0.25 that the camera does not see, and a block that casts nothing.
#[test]
fn a_file_exported_in_format_1_still_opens() {
    let sandbox = Sandbox::new();
    sandbox.ok(&[
        "render",
        shipped("tests/fixtures/export-1.glb").to_str().unwrap(),
        "--pass",
        "shadow",
        "-o",
        "out.exr",
    ]);
    let shadow = Exr::read(&sandbox.path("out.exr"));
    assert_eq!((shadow.width, shadow.height), (16, 16));
    assert_near(shadow.middle(), [0.75; 3], 0.005);
}

#[test]
fn an_export_has_what_engines_need() {
    let (document, _) = exported(&with_leaf(), &EVERYTHING.replace("radius = 0.2,", "radius = 0.2, range = 7,"));
    for mesh in document["meshes"].as_array().unwrap() {
        assert!(mesh["primitives"][0]["attributes"]["NORMAL"].is_u64(), "{mesh}");
    }
    let lights = &document["extensions"]["KHR_lights_punctual"]["lights"];
    assert_eq!(lights[1]["range"], 7.0);
    // A perspective map cannot span 180°.
    assert!((1.0..1.4).contains(&lights[3]["spot"]["outerConeAngle"].as_f64().unwrap()), "{lights}");

    let card = Model::sheet(json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}})).textured(1, &[[9; 4]]);
    let sandbox = card.with("samplers/0/minFilter", 9729.into()).saved();
    let (document, _) = exported(&sandbox, &format!("{FLOOR}{NOON}[[object]]\nmesh = \"model.glb\"\n"));
    assert_eq!(["magFilter", "minFilter"].map(|key| &document["samplers"][0][key]), [9728, 9729]);
}
