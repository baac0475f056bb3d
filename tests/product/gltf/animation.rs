//! Poses, against the interpolation formulas of the glTF specification.

use super::geometry::skinned;
use super::model::{Model, SQUARE, float_bytes};
use crate::sandbox::{FLOOR, NOON, assert_near};
use serde_json::json;
use std::f32::consts::FRAC_1_SQRT_2;

/// A square from the origin to (1, 1, 0).
fn square() -> Model {
    Model::mesh(&[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]], &SQUARE)
}

/// Adds a clip of one channel, whose keys are at 1 and 3 s.
fn animated<const N: usize>(
    mut model: Model,
    name: &str,
    (node, path): (usize, &str),
    interpolation: &str,
    values: &[[f32; N]],
) -> Model {
    let input = model.accessor(&float_bytes(&[[1.0], [3.0]]), 5126, 2, "SCALAR");
    let output =
        if N == 1 { model.accessor(&float_bytes(values), 5126, values.len(), "SCALAR") } else { model.floats(values) };
    let sampler = json!({"input": input, "output": output, "interpolation": interpolation});
    let channel = json!({"sampler": 0, "target": {"node": node, "path": path}});
    model.push("animations", json!({"name": name, "samplers": [sampler], "channels": [channel]}));
    model
}

fn sliding(model: Model, name: &str, metres: f32) -> Model {
    animated(model, name, (0, "translation"), "LINEAR", &[[2.0, 0.0, 0.0], [metres, 0.0, 0.0]])
}

#[track_caller]
fn assert_highest(model: &Model, flags: &str, expected: [f32; 3]) {
    let args: Vec<_> = ["info", "model.glb", "--json"].into_iter().chain(flags.split_whitespace()).collect();
    assert_near(serde_json::from_value(model.saved().ok(&args).json()["bounds"][1].clone()).unwrap(), expected, 1e-4);
}

#[test]
fn each_interpolation_follows_the_specification_and_holds_its_ends() {
    let linear = sliding(square(), "slide", 6.0);
    for (flags, x) in [("", 1.0), ("--at 0", 3.0), ("--at 1.5", 4.0), ("--at 9", 7.0)] {
        assert_highest(&linear, flags, [x, 1.0, 0.0]);
    }
    let step = animated(square(), "grow", (0, "scale"), "STEP", &[[2.0; 3], [5.0; 3]]);
    assert_highest(&step, "--at 2.9", [2.0, 2.0, 0.0]);
    assert_highest(&step, "--at 3", [5.0, 5.0, 0.0]);
    // In-tangent, value and out-tangent of each key. Tangents are per second, and the keys are 2 s apart.
    let keys = [9.0, 2.0, 1.0, -3.0, 6.0, 9.0].map(|x| [x, 0.0, 0.0]);
    let (t, cubic) = (0.25f32, animated(square(), "swing", (0, "translation"), "CUBICSPLINE", &keys));
    let (t2, t3) = (t * t, t * t * t);
    let x =
        (2.0 * t3 - 3.0 * t2 + 1.0) * 2.0 + 2.0 * (t3 - 2.0 * t2 + t) + (3.0 * t2 - 2.0 * t3) * 6.0 - 6.0 * (t3 - t2);
    assert_highest(&cubic, "--at 1.5", [x + 1.0, 1.0, 0.0]);
}

#[test]
fn rotation_is_spherical_and_takes_the_short_way() {
    let (sin, cos) = 22.5f32.to_radians().sin_cos();
    for sign in [1.0, -1.0] {
        let keys = [[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, sign * FRAC_1_SQRT_2, sign * FRAC_1_SQRT_2]];
        assert_highest(
            &animated(square(), "turn", (0, "rotation"), "LINEAR", &keys),
            "--at 1.5",
            [cos, sin + cos, 0.0],
        );
    }
}

#[test]
fn skins_and_morphs_deform() {
    let keys = [[4.0, 1.0, 0.0], [8.0, 5.0, 0.0]];
    assert_highest(&animated(skinned(), "reach", (2, "translation"), "LINEAR", &keys), "--at 2", [6.0, 4.0, 1.0]);
    let mut model = square();
    let targets = [[2.0, 0.0, 0.0], [0.0, 0.0, 4.0]].map(|offset| json!({"POSITION": model.floats(&[offset; 4])}));
    model.primitive()["targets"] = json!(targets);
    let morphing = animated(model, "morph", (0, "weights"), "LINEAR", &[[1.0], [0.0], [0.0], [1.0]]);
    assert_highest(&morphing, "--at 1.5", [2.5, 1.0, 1.0]);
}

#[test]
fn all_clips_play_and_the_first_wins_a_shared_channel() {
    let slides = sliding(sliding(square(), "walk", 4.0), "run", 10.0);
    let model = animated(slides, "grow", (0, "scale"), "STEP", &[[2.0; 3]; 2]);
    assert_highest(&model, "--at 3", [6.0, 2.0, 0.0]);
    assert_highest(&model, "--at 3 --clip run", [11.0, 1.0, 0.0]);
    let sandbox = model.saved();
    let listed = &sandbox.ok(&["info", "model.glb", "--json"]).json()["animations"];
    assert_eq!((&listed[1]["name"], &listed[1]["seconds"]), (&json!("run"), &json!(3.0)));
    sandbox.refuses(&["info", "model.glb", "--at", "1", "--clip", "rnu"], &["rnu", "run"]);
    sandbox.refuses(&["info", "model.glb", "--clip", "run"], &["--at"]);
}

#[test]
fn a_placed_model_s_shadow_moves_with_it_in_every_renderer() {
    let placed = "[[object]]\nmesh = 'model.glb'\nrotate = [90, 0, 0]\nposition = [-3, 1, 0]\n";
    let (sandbox, scene) = (sliding(square(), "slide", 4.0).saved(), format!("{FLOOR}{NOON}{placed}"));
    for method in ["reference", "opaque", "ray-traced"] {
        // It covers 0 to 1 in both X and Z.
        let image = sandbox.render(&scene, &format!("--pass shadow --spp 4 --at 2 --method {method}"));
        assert_near(image.mean(8..12, 8..12), [0.0; 3], 0.01);
        assert_near(image.mean(0..16, 0..16), [15.0 / 16.0; 3], 0.002);
    }
}

#[test]
fn a_broken_clip_is_refused_only_when_it_plays() {
    let sound = sliding(square(), "slide", 4.0);
    for (model, words) in [
        (sound.clone().with("animations/0/samplers/0/interpolation", json!("CUBICSPLINE")), &["need 6 values"][..]),
        (sound.clone().with("animations/0/samplers/0/interpolation", json!("BEZIER")), &["BEZIER"]),
        (sound.clone().with("animations/0/channels/0/target/node", json!(7)), &["node 7"]),
        (sliding(square(), "slide", f32::NAN), &["NaN"]),
    ] {
        assert_highest(&model, "", [1.0, 1.0, 0.0]);
        model.saved().refuses(&["info", "model.glb", "--at", "2"], &[&["model.glb", "`slide`"], words].concat());
    }
}
