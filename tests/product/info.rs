//! `info` and `schema`.

use crate::sandbox::{FLOOR, NOON, Sandbox, assert_near, shipped};
use serde_json::{Value, json};

const TETRAHEDRON: &str = "v 0 1 0\nv 1 1 0\nv 0 2 0\nv 0 1 1\n";

fn info(sandbox: &Sandbox, scene: &str) -> Value {
    sandbox.write("scene.toml", scene);
    sandbox.ok(&["info", "scene.toml", "--json"]).json()
}

#[test]
fn instances_are_counted_in_world_space_before_auto_framing() {
    let sandbox = Sandbox::new();
    sandbox.write("one.obj", format!("{TETRAHEDRON}v 9 9 9\nf 1 2 3 4\n"));
    let objects = "object = [{ mesh = 'one.obj' }, { mesh = 'one.obj', scale = -2 }, \
                   { shape = 'sphere', scale = 4, rotate = [0, 45, 0], position = [900, 0, 0] }]";
    let info = info(&sandbox, &format!("format = 1\n{objects}"));
    assert_eq!(["triangles", "spheres", "objects", "lights"].map(|key| info[key].as_u64().unwrap()), [4, 1, 3, 0]);
    let bounds: [[f32; 3]; 2] = serde_json::from_value(info["bounds"].clone()).unwrap();
    assert_eq!((bounds, &info["likely_units"]), ([[-2.0, -4.0, -2.0], [902.0, 2.0, 2.0]], &json!("metres")));
}

#[test]
fn units_go_by_the_largest_object_that_is_not_ground() {
    for (objects, units) in [
        ("{ shape = 'quad', scale = 2000 }, { shape = 'box', scale = 8, position = [900, 4, 0] }", "metres"),
        ("{ shape = 'box', scale = [50, 180, 30] }, { shape = 'sphere', scale = 2 }", "centimetres"),
        ("{ shape = 'quad', scale = 900 }", "millimetres"),
    ] {
        assert_eq!(info(&Sandbox::new(), &format!("format = 1\nobject = [{objects}]"))["likely_units"], units);
    }
}

#[test]
fn the_sample_scene_s_materials_are_told_apart() {
    let scene = shipped("tests/fixtures/scene-format-1.toml");
    let info = Sandbox::new().ok(&["info", scene.to_str().unwrap(), "--json"]).json();
    assert_eq!((&info["lights"], &info["warnings"]), (&json!(4), &json!([])));
    for (name, kind, passed) in [
        ("chalk", "opaque", 0.0),
        ("cut", "masked", 1.0),
        ("veil", "blended", 0.75),
        ("gel", "pane", 0.6),
        ("ink", "solid", 0.25),
    ] {
        let row = info["material_details"].as_array().unwrap().iter().find(|row| row["name"] == name).unwrap();
        assert_eq!(row["kind"], kind);
        assert_near(serde_json::from_value(row["transmittance"].clone()).unwrap(), [passed; 3], 1e-3);
    }
}

#[test]
fn a_solid_that_is_open_or_flipped_is_warned_of() {
    let glass = "[material.glass]\ntransmission = 1\nthin = false\n[[object]]\nmesh = 'gem.obj'\nmaterial = 'glass'\n";
    for (faces, words) in [
        ("f 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n", "[]"),
        ("f 1 3 2\nf 1 2 4\nf 1 4 3\n", "not closed"),
        ("f 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 4 3\n", "some faces of a solid have flipped normals"),
        ("f 1 2 3\nf 1 4 2\nf 1 3 4\nf 2 4 3\n", "all point inwards"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("gem.obj", format!("{TETRAHEDRON}{faces}"));
        let warnings = info(&sandbox, &format!("{FLOOR}{NOON}{glass}"))["warnings"].to_string();
        assert!(warnings.contains(words), "{warnings}");
    }
}

#[test]
fn a_view_without_light_or_a_receiver_is_warned_of() {
    let roof = "[[object]]\nshape = 'quad'\nscale = 9\nposition = [0, 1, 0]\n";
    for (scene, words) in [
        (FLOOR.to_owned(), "no light that shines"),
        (format!("{FLOOR}{}", NOON.replace("-1", "1")), "no light reaches"),
        (format!("{FLOOR}{NOON}{roof}"), "no light reaches"),
        (format!("{FLOOR}{NOON}{roof}cast_shadows = false"), "[]"),
        (format!("{}{NOON}", FLOOR.replace("color = 1", "transmission = 1")), "no receiver"),
    ] {
        let warnings = info(&Sandbox::new(), &scene)["warnings"].to_string();
        assert!(warnings.contains(words), "{warnings}");
    }
}

#[test]
fn every_key_of_the_scene_schema_is_in_the_manual() {
    let schema = Sandbox::new().ok(&["schema", "scene"]).json();
    assert_eq!((&schema["required"], &schema["additionalProperties"]), (&json!(["format"]), &json!(false)));
    let manual = std::fs::read_to_string(shipped("docs/scenes.md")).unwrap();
    let tables = schema["definitions"].as_object().unwrap().values();
    let keys: Vec<&String> =
        tables.filter_map(|table| table["properties"].as_object()).flat_map(|keys| keys.keys()).collect();
    assert!(keys.len() > 60);
    for key in keys {
        assert!(manual.contains(&format!("`{key}`")), "{key}");
    }
}
