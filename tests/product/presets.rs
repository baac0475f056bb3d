//! Presets do what their engines' sources say. `validation/engines` checks them against the running engines.

use crate::casters::{AMBER, AMBER_RGB, BLACK, at_noon, shadow, sheet, thing};
use crate::compare::{command, compare, named, number};
use crate::gltf::model::Model;
use crate::sandbox::{FLOOR, NOON, Sandbox, assert_near};
use serde_json::json;

const LIT: [f32; 3] = [1.0; 3];
const DARK: [f32; 3] = [0.0; 3];

fn shadow_of(model: &Model, preset: &str) -> [f32; 3] {
    let scene = format!("{FLOOR}{NOON}[[object]]\nmesh = \"model.glb\"\n");
    model.saved().render(&scene, &format!("--pass shadow --method {preset}")).middle()
}

#[test]
fn blended_materials_and_glass_cast_as_in_each_engine() {
    let blended = at_noon(&[sheet("color = [1, 0.5, 0.5]\nalpha = 0.25", 1.0)]);
    let glass = at_noon(&[sheet(AMBER, 1.0)]);
    for (preset, under_blended, under_glass) in [
        ("urp", LIT, LIT),
        ("urp-pc", LIT, LIT),
        ("urp-mobile", LIT, LIT),
        ("hdrp", DARK, DARK),
        ("unity-builtin", [0.75; 3], [7.0 / 16.0; 3]),
        ("unreal", LIT, LIT),
        ("godot", DARK, DARK),
        ("bevy", DARK, DARK),
        ("filament", DARK, DARK),
        ("playcanvas", DARK, DARK),
        ("threejs", DARK, DARK),
        ("threejs-webgpu", [0.75; 3], AMBER_RGB),
        ("babylon", LIT, DARK),
        ("eevee", [0.75; 3], DARK),
        ("wicked", [0.75, 0.375, 0.375], AMBER_RGB),
        ("urp:blended=colored,glass=colored", [0.75; 3], AMBER_RGB),
    ] {
        println!("{preset}");
        // Enough pixels to average a dither.
        assert_near(shadow(&blended, &format!("{preset} --size 64x64")).middle(), under_blended, 0.02);
        assert_near(shadow(&glass, preset).middle(), under_glass, 0.02);
    }
    // Godot's depth pre-pass cuts at 0.1.
    assert_eq!(shadow(&at_noon(&[sheet("alpha = 0.08", 1.0)]), "godot").middle(), LIT);
}

#[test]
fn only_some_alpha_tests_read_vertex_alpha() {
    let mut model = Model::sheet(json!({"alphaMode": "MASK", "doubleSided": true}));
    model.attribute("COLOR_0", &[[1.0, 1.0, 1.0, 0.1]; 4]);
    for (preset, expected) in [("threejs", DARK), ("babylon", DARK), ("bevy", DARK), ("godot", LIT)] {
        assert_eq!(shadow_of(&model, preset), expected, "{preset}");
    }
}

#[test]
fn a_sampler_without_mips_gets_none() {
    // One row in four is opaque, and the rows are far finer than the map's texels, so mips make all of it clear.
    let rows: Vec<_> = (0..1024).map(|row| [0, 0, 0, if row % 4 == 0 { 255 } else { 0 }]).collect();
    let material =
        json!({"alphaMode": "MASK", "doubleSided": true, "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}});
    let card =
        |filter: u32| Model::sheet(material.clone()).textured(1, &rows).with("samplers/0/minFilter", filter.into());
    assert_eq!(shadow_of(&card(9987), "threejs"), LIT);
    assert_near(shadow_of(&card(9728), "threejs"), [0.75; 3], 0.05);
    assert_near(shadow_of(&card(9987), "bevy"), [0.75; 3], 0.05);
}

#[test]
fn a_cutoff_for_blended_materials_leaves_masked_ones_alone() {
    let method = "urp:blended=alpha-test,cutoff=0.1";
    assert_eq!(shadow(&at_noon(&[sheet("alpha = 0.3", 1.0)]), method).middle(), DARK);
    assert_eq!(shadow(&at_noon(&[sheet("alpha = 0.3\nalpha_cutoff = 0.5", 1.0)]), method).middle(), LIT);
}

#[test]
fn cube_faces_have_their_engines_size() {
    let lamp = "[[light]]\ntype = \"point\"\nposition = [0, 3, 0]\n";
    let scene = format!("{FLOOR}{lamp}{}", thing(BLACK, "shape = \"box\"\nposition = [0, 1, 0]"));
    for (preset, side) in [("wicked", 256.0), ("bevy", 1024.0)] {
        let record = compare(&Sandbox::new(), &scene, &format!("--spp 2 --method {preset}"));
        // The floor is 3 m below the lamp, where a face spans 6 m.
        let texel = number(&named(&record, preset)["cost"]["texel_cm"]);
        assert!((600.0 / texel / side - 1.0).abs() < 0.06, "{preset}: {texel}");
    }
}

#[test]
fn a_score_says_what_its_preset_rests_on() {
    let sandbox = Sandbox::new();
    sandbox.write("scene.toml", at_noon(&[sheet(BLACK, 1.0)]));
    let run = sandbox.ok(&command("compare", "--spp 2 -m unreal -m babylon -m godot"));
    assert!(run.stderr.contains("`unreal` is modelled from source") && !run.stderr.contains("`godot`"), "{run:?}");
    assert!(run.stderr.contains("`babylon` has bias=0.001"), "{run:?}");
    assert!(sandbox.text("shadowref-out/report.html").contains("modelled from source"));
}
