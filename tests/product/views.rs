//! Named views, and a model's own cameras.

use crate::compare::{HALF, command, compare, named, number, sheet};
use crate::gltf::model::Model;
use crate::sandbox::{Exr, Sandbox, assert_near};
use serde_json::{Value, json};
use std::f32::consts::FRAC_1_SQRT_2;

const VIEWS: &str = "[[view]]\nname = 'Under'\northo_height = 1\n\
    [[view]]\nname = 'beside'\nposition = [3, 0.01, 0]\nlook_at = [3, 0, 0]\northo_height = 1\n\
    [[view]]\nname = 'evening'\nposition = [3, 0.01, 0]\nlook_at = [3, 0, 0]\northo_height = 1\nsun = [3, -1, 0]\n";

fn names(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()).collect()
}

#[test]
fn a_view_takes_the_camera_s_defaults_and_may_move_the_sun() {
    let (sandbox, scene) = (Sandbox::new(), sheet(HALF) + VIEWS);
    for (flags, expected) in [
        ("", 0.875),
        ("--camera under", 0.5),
        ("--camera beside", 1.0),
        ("--camera evening", 0.5),
        ("--camera beside --sun 3,-1,0", 0.5),
        ("--camera evening --sun turn:180", 1.0),
    ] {
        for method in ["reference", "colored"] {
            let image = sandbox.render(&scene, &format!("--pass shadow --spp 16 --method {method} {flags}"));
            assert_near(image.mean(0..16, 0..16), [expected; 3], 0.01);
        }
    }
    assert_eq!(names(&sandbox.ok(&["info", "scene.toml", "--json"]).json()["views"]), ["Under", "beside", "evening"]);
}

#[test]
fn the_worst_view_is_named_and_an_unlit_one_is_left_out() {
    let sky = "[[view]]\nname = 'sky'\nposition = [0, 5, 0]\nlook_at = [0, 6, 0]\n";
    let cellar = "[[view]]\nname = 'cellar'\nposition = [-4, 0.01, 0]\nlook_at = [-4, 0, 0]\northo_height = 1\n\
        [[object]]\nshape = 'quad'\nscale = 2\nposition = [-4, 1, 0]\n";
    let (sandbox, scene) = (Sandbox::new(), sheet(HALF) + VIEWS + sky + cellar);
    let error = |flags: &str| {
        let record = compare(&sandbox, &scene, &format!("--spp 4 --method opaque {flags}"));
        number(&named(&record, "opaque")["error"])
    };
    assert_eq!(error("--camera under --camera sky --camera cellar"), error("--camera under"));
    let run = sandbox.ok(&command("compare", "--spp 4 --method none --camera all"));
    assert!(
        ["`sky`", "`cellar`"].iter().all(|name| run.stderr.contains(&format!("lit in the view {name}"))),
        "{run:?}"
    );
    assert!(run.stdout.contains("worst view") && run.stdout.contains("%  Under\n"), "{run:?}");
}

#[test]
fn bad_views_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("scene.toml", sheet(HALF) + VIEWS);
    sandbox.refuses(&command("render", "-o a.png --camera besde"), &["besde", "beside"]);
    for (views, words) in [
        ("[[view]]\nfov = 30", &["scene.toml:27", "`name`"][..]),
        ("[[view]]\nname = 'a'\n[[view]]\nname = 'a'", &["scene.toml:30", "two views"]),
        ("[[view]]\nname = 'scene'", &["scene.toml:28", "as a name"]),
        ("[[view]]\nname = 'a'\npostion = [0, 1, 0]", &["scene.toml:29", "`position`"]),
        ("[[view]]\nname = 'a'\nsun = [0, 0, 0]", &["scene.toml:29", "zero"]),
    ] {
        sandbox.write("scene.toml", sheet(HALF) + views);
        sandbox.refuses(&["info", "scene.toml"], words);
    }
}

/// A sheet under a sun, with a camera for each of `rotations` about X, and `more` nodes.
fn filmed(rotations: &[(&str, f32)], more: &[Value]) -> Sandbox {
    let turned = |sign: f32| json!([sign * FRAC_1_SQRT_2, 0, 0, FRAC_1_SQRT_2]);
    let sun = json!({"rotation": turned(-1.0), "extensions": {"KHR_lights_punctual": {"light": 0}}});
    let camera = |&(name, sign)| json!({"name": name, "camera": 0, "translation": [0, 3, 0], "rotation": turned(sign)});
    let nodes: Vec<_> =
        [&[json!({"mesh": 0}), sun], more].concat().into_iter().chain(rotations.iter().map(camera)).collect();
    Model::sheet(json!({}))
        .with("scenes/0/nodes", (0..nodes.len()).collect())
        .with("nodes", nodes.into())
        .with("cameras", json!([{"type": "perspective", "perspective": {"yfov": 0.5}}]))
        .with("extensions/KHR_lights_punctual/lights", json!([{"type": "directional"}]))
        .saved()
}

/// The share of the image that has a lit receiver, and what was said.
fn lit_share(sandbox: &Sandbox, flags: &[&str]) -> (f32, String) {
    let render = ["render", "model.glb", "-o", "out.exr", "--pass", "shadow", "--size", "8x8", "--spp", "2"];
    let said = sandbox.ok(&[&render, flags].concat()).stderr;
    (Exr::read(&sandbox.path("out.exr")).channels["A"].iter().sum::<f32>() / 64.0, said)
}

#[test]
fn a_camera_that_is_aimed_at_a_shadow_of_the_model_s_own_light_is_kept() {
    let sandbox = filmed(&[("Down", -1.0)], &[json!({"mesh": 0, "translation": [0, 5, 0]})]);
    assert_eq!(lit_share(&sandbox, &[]).0, 1.0);
    assert_eq!(Exr::read(&sandbox.path("out.exr")).mean(0..8, 0..8), [0.0; 3]);
}

#[test]
fn a_model_s_cameras_are_views_and_a_blind_first_one_is_passed_over() {
    let sandbox = filmed(&[("Up", 1.0), ("Down", -1.0)], &[]);
    assert_eq!(names(&sandbox.ok(&["info", "model.glb", "--json"]).json()["views"]), ["Up", "Down"]);
    assert_eq!(lit_share(&sandbox, &["--camera", "Up"]).0, 0.0);
    let (share, said) = lit_share(&sandbox, &[]);
    assert!(share == 1.0 && said.contains("`Down`"), "{said}");
    let (share, said) = lit_share(&filmed(&[("Up", 1.0)], &[]), &[]);
    assert!(share > 0.1 && said.contains("sees nothing"), "{share}: {said}");
}

#[test]
fn a_camera_that_sees_only_the_added_floor_is_passed_over() {
    let down = json!([-FRAC_1_SQRT_2, 0, 0, FRAC_1_SQRT_2]);
    let said =
        |x: f32| lit_share(&filmed(&[], &[json!({"camera": 0, "translation": [x, 3, 0], "rotation": down})]), &[]).1;
    let (over, beside) = (said(0.0), said(8.0));
    assert!(!over.contains("sees nothing") && beside.contains("sees nothing of it"), "{over}{beside}");
}
