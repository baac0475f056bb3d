//! A file's own camera and lights.

use super::model::Model;
use crate::sandbox::{Exr, assert_near};
use serde_json::{Value, json};
use std::f32::consts::{FRAC_1_SQRT_2, PI};

const FACING_DOWN: [f32; 4] = [-FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2];

/// A white matte sheet with a camera and `light` 2 m above it. The view is 4 m wide.
fn lit(light: Value) -> Model {
    let matte = json!({
        "pbrMetallicRoughness": {"metallicFactor": 0},
        "extensions": {"KHR_materials_specular": {"specularFactor": 0}},
    });
    let above = json!({"translation": [0, 3, 0], "rotation": FACING_DOWN, "scale": [5, 5, 5], "children": [2]});
    let rig = json!({"camera": 0, "extensions": {"KHR_lights_punctual": {"light": 0}}});
    Model::sheet(matte)
        .with("nodes", json!([{"mesh": 0}, above, rig]))
        .with("scenes/0/nodes", json!([0, 1]))
        .with("cameras", json!([{"type": "orthographic", "orthographic": {"xmag": 2, "ymag": 2}}]))
        .with("extensions/KHR_lights_punctual/lights", json!([light]))
}

/// The image, less what auto-framing's sky adds to it.
fn direct_light(model: Model) -> impl Fn(usize) -> [f32; 3] {
    let render = |model: Model| {
        let sandbox = model.saved();
        sandbox.ok(&["render", "model.glb", "-o", "out.exr", "--size", "21x21", "--spp", "64"]);
        Exr::read(&sandbox.path("out.exr"))
    };
    let dark = render(model.clone().with("extensions/KHR_lights_punctual/lights/0/intensity", json!(1e-6)));
    let lit = render(model);
    move |column| [0, 1, 2].map(|channel| lit.pixel(column, 10)[channel] - dark.pixel(column, 10)[channel])
}

/// The cosine of the angle from straight down at which the light meets the middle of `column`.
fn cosine(column: usize) -> f32 {
    2.0 / ((column as f32 - 10.0) * 4.0 / 21.0).hypot(2.0)
}

#[test]
fn a_directional_light_is_in_lux() {
    let seen = direct_light(lit(json!({"type": "directional", "intensity": PI, "color": [1, 0.5, 0.25]})));
    assert_near(seen(10), [1.0, 0.5, 0.25], 0.02);
}

#[test]
fn a_point_light_is_in_candela_through_either_lens() {
    let model = lit(json!({"type": "point", "intensity": 4.0 * PI}));
    let wide = json!({"type": "perspective", "perspective": {"yfov": PI / 2.0}});
    for seen in [model.clone(), model.with("cameras/0", wide)].map(direct_light) {
        [10, 20].into_iter().for_each(|column| assert_near(seen(column), [cosine(column).powi(3); 3], 0.02));
    }
}

#[test]
fn a_spot_falls_off_between_its_cones() {
    let spot = json!({"innerConeAngle": 0.2, "outerConeAngle": 0.6});
    let seen = direct_light(lit(json!({"type": "spot", "intensity": 4.0 * PI, "spot": spot})));
    for column in [10, 15, 20] {
        let falloff = ((cosine(column) - 0.6f32.cos()) / (0.2f32.cos() - 0.6f32.cos())).clamp(0.0, 1.0).powi(2);
        assert_near(seen(column), [falloff * cosine(column).powi(3); 3], 0.02);
    }
}

#[test]
fn emission_is_its_factor_times_its_strength() {
    let glowing = json!({
        "pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 1]},
        "emissiveFactor": [0.5, 0.5, 0.5],
        "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 6}},
    });
    let sandbox = lit(json!({"type": "point", "intensity": 1e-6})).with("materials/0", glowing).saved();
    sandbox.ok(&["render", "model.glb", "-o", "out.exr", "--size", "16x16", "--spp", "64"]);
    assert_near(Exr::read(&sandbox.path("out.exr")).middle(), [3.0; 3], 0.05);
}
